/* Memory that lasts for one run. */
#ifndef A5DES_ENGINE_BASE_ARENA_H
#define A5DES_ENGINE_BASE_ARENA_H

#include <stddef.h>
#include <stdint.h>

#define OUT_OF_MEMORY_MESSAGE "out of memory; raise the limit on memory, or simulate fewer threads"

/* When the system has no more memory, the handler ends the run. With none, the process ends. */
void arena_on_exhaustion(void (*handler)(void));
_Noreturn void arena_exhausted(void);

void arena_reset(void);
void *arena_take(size_t size); /* not zeroed; engine_allocate is */
void *arena_grow(const void *items, uint32_t *capacity, size_t item_size);

/* For small blocks that only steps need. Once the run has ended, their pages can be given back. */
void *arena_take_for_shadow(size_t size);
void arena_discard_shadow(void);

/* Memory that outlives runs. Both call arena_exhausted when the system has none. */
void *lasting_allocate(size_t size);
void *lasting_resize(void *block, size_t size);

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        uint32_t count, capacity;                                                                  \
    }

/* Gives the address of a new last item, which the caller sets. Earlier items may move. */
#define VECTOR_PUSH(vector)                                                                        \
    ((vector).count == (vector).capacity                                                           \
         ? (void)((vector).items = arena_grow((vector).items, &(vector).capacity,                  \
                                              sizeof(__typeof__(*(vector).items))))                \
         : (void)0,                                                                                \
     &(vector).items[(vector).count++])

#endif
