/* Code in a guest that synchronises, or reads the real machine, without taking a step. It comes
 * from objects that `a5des cc` did not compile, or compiled unobserved. */
#ifndef A5DES_CC_UNSEEN_H
#define A5DES_CC_UNSEEN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct unseen {
    const char *function;    /* as the symbol table has it; these two last for good */
    const char *instruction; /* the first such, as "lock xadd" */
    uintptr_t offset;        /* of the function, in the loaded file */
    bool reads_machine;
};

/* A struct unseen for each such function, in order of address. The C++ library is left out, since
 * the simulator allows for it. A file that cannot be read has none. */
GArray *unseen_find(const char *path);
/* Tells of them on standard error. */
void unseen_warn(const char *path);

#endif
