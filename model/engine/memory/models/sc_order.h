/* RC11's rule for `seq_cst`: the order that those accesses and fences force on one another, its
 * relation psc, has no cycle. That order need not be the one in which they are executed.
 *
 * The events of the current generation are kept, each with all that come before it. A new event
 * happens before nothing, so only an access that goes before later versions of its location can
 * close a cycle, and it is not offered such a place. When room runs out, or an access is made that
 * the history cannot follow, a new generation begins, which comes after all earlier ones. That
 * only ever forbids more. */
#ifndef A5DES_ENGINE_MEMORY_MODELS_SC_ORDER_H
#define A5DES_ENGINE_MEMORY_MODELS_SC_ORDER_H

#include "engine/memory/models/history.h"

/* What an access comes before, by going before some versions: through their writes, and through
 * the reads of them. */
struct sc_later {
    uint64_t by_writes, by_reads;
    bool closed_by_writes, closed_by_reads; /* an event of an earlier generation */
};

/* The running thread's access, at one of the places where it could go. */
struct sc_access {
    const struct thread *thread;
    struct location *location;
    struct version *follows; /* what it reads, or overwrites */
    bool writes, is_seq_cst;
    const struct stamp *acquired; /* or NULL */
    struct sc_later later;
};

void sc_order_reset(void);
/* Without any, only `seq_cst` accesses have a part in the order. */
bool sc_order_has_fences(void);
void sc_order_make_room(void); /* for one access */
void sc_order_close_generation(void);

void sc_order_go_before(struct sc_later *later, const struct version *version);
bool sc_order_allows(const struct sc_access *access);
/* `written` is NULL for a load. */
void sc_order_add_access(const struct sc_access *access, struct version *written);
void sc_order_add_fence(struct thread *thread);

/* Due before a location loses its first version, and before it is removed. */
void sc_order_drop_first(struct location *location);
void sc_order_drop_location(const struct location *location);

#endif
