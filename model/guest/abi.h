/* What the code that `a5des cc` links into every guest (tools/cc/runtime) and the loader agree on.
 * Besides this, a guest's import NAME is bound to its own export __a5des_NAME if it has one. */
#ifndef A5DES_GUEST_ABI_H
#define A5DES_GUEST_ABI_H

#include <stdint.h>

enum { GUEST_ABI_VERSION = 1 };

#define GUEST_DESCRIPTOR_SYMBOL "__a5des_guest"
#define GUEST_HELPER_PREFIX "__a5des_"
/* Constants from this symbol on are the C++ library's. Guests of the first release lack it. */
#define GUEST_LIBRARY_CONSTANTS_SYMBOL "__a5des_library_constants"
/* See include/a5des-unobserved.h. */
#define GUEST_UNOBSERVED_PREFIX "__a5des_unobserved_"

struct guest_descriptor {
    uint64_t version;
    int (*main)(int argc, char **argv, char **environment);
    /* Code from here on is the C++ library's, whose own synchronisation we cannot see. */
    void (*library_code)(void);
};

#endif
