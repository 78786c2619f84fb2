/* Races that are not reported, because the guest has said that it means them, or because its
 * assembly has left C's memory model. */
#ifndef A5DES_GUEST_HOOKS_TOLERATED_H
#define A5DES_GUEST_HOOKS_TOLERATED_H

#include "engine/kernel.h"

#include <glib.h>

void tolerated_begin_run(void);
/* For guest_layer.tolerates_race. */
bool tolerates_race(const struct step *step, const struct evidence *earlier);

/* The access at this return address is in a function that was compiled without hooks. */
void tolerate_site(uintptr_t pc);
void tolerate_memory(const void *address, size_t size);
/* The running thread's accesses between these two calls, which nest. */
void tolerate_begin(void);
void tolerate_end(void);

/* A word that assembly exchanges or tests and sets. Such a lock is often polled and released by
 * plain accesses beside a compiler barrier, which is right on x86. So those order as x86's do. */
void lock_word_add(const void *address);
extern GHashTable *lock_words; /* NULL while there are none */

static inline bool is_lock_word(const void *address)
{
    return G_UNLIKELY(lock_words) && g_hash_table_contains(lock_words, address);
}

#endif
