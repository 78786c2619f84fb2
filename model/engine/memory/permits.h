/* The bytes that a thread may use without the shadow's hearing of it. steps/quiet.h says when that
 * is sound. A permit may be lost at any time, which costs only a step. */
#ifndef A5DES_ENGINE_MEMORY_PERMITS_H
#define A5DES_ENGINE_MEMORY_PERMITS_H

#include "engine/base/compiler.h"
#include "engine/memory/clocks.h"

enum { LINE_BYTES = 64 };

extern uint32_t permit_tables_in_use; /* a bit for each that may hold a permit */

void permits_reset(void);
/* Shows the gates the running thread's permits. Due before the next two. */
void permits_present(struct thread *thread);
/* `bytes` has a bit for each byte of the line. What may be written may be read. */
void permits_grant(uintptr_t line, uint64_t bytes, bool writes);
bool permits_cover(uintptr_t line, uint64_t bytes, bool writes);

/* Takes from all threads what they have in the range. */
void permits_revoke(uintptr_t address, size_t size);
/* Takes from the other threads what conflicts with the running one's access. */
void permits_revoke_conflicting(uintptr_t word, uint32_t mask, bool writes);
/* The running step races on this word. Nobody keeps a permit for it, and the step earns none. */
void permits_note_race(uintptr_t word);

static inline void permits_revoke_all_of(struct thread *thread)
{
    if (unlikely(thread->order->permit_holder))
        thread->order->permit_holder = gate_quiet.holder = 0;
}

static inline uintptr_t line_of(uintptr_t address)
{
    return address / LINE_BYTES * LINE_BYTES;
}

/* A bit for each byte of the line that lies in the range, which must reach into it. */
static inline uint64_t line_bytes(uintptr_t line, uintptr_t begin, uintptr_t end)
{
    uint64_t from_begin = UINT64_MAX << (begin > line ? begin - line : 0);
    return end - line < LINE_BYTES ? from_begin & ~(UINT64_MAX << (end - line)) : from_begin;
}

#endif
