/* Splits the GNU assembler's input for x86-64 into statements. */
#ifndef A5DES_CC_ASSEMBLER_STATEMENTS_H
#define A5DES_CC_ASSEMBLER_STATEMENTS_H

#include <glib.h>
#include <stdbool.h>

/* An instruction, a directive or the use of a macro, without its labels and comments. */
struct statement {
    size_t offset;        /* in the text */
    const char *name;     /* its first word, in lower case */
    const char *operands; /* the rest */
    const char *label;    /* the last that stands before it, or NULL */
    bool inline_assembly; /* it lies between a compiler's #APP and #NO_APP */
};

struct statements {
    GArray *list; /* of struct statement */
    GStringChunk *words;
};

struct statements statements_read(const char *text);
void statements_clear(struct statements *statements);

#endif
