/* The fast path. A quiet access is a plain one that takes its time, but is no step.
 *
 * The invariant: as a step it would find no fault, and any access that would race with it races
 * with a step that the shadow has seen. So no other thread can tell when it was made. That holds
 * for bytes that the thread has a permit for, which it gets in two ways:
 *
 * - Where races end the run, by a step on those bytes. That step stands for its repeats.
 * - While it is the only thread of its case, for live memory whose past it is ordered after. Every
 *   later thread comes after it too.
 *
 * A thread loses its permits whenever it releases, as it does to start a thread. It loses those for
 * memory that is freed, that a race is let pass on, or that another thread uses after the shadow
 * has forgotten an access to it.
 *
 * Only a thread at work is quiet, and only while the search for spins rests. So short stretches
 * keep all their steps for reports, and a parked loop has shown all that it reads.
 *
 * A stack that no other thread has touched needs no permit, but is given them for speed. Races on
 * it are not seen until the first such touch. */
#ifndef A5DES_ENGINE_STEPS_QUIET_H
#define A5DES_ENGINE_STEPS_QUIET_H

#include "engine/memory/permits.h"
#include "engine/schedule/process.h"
#include "engine/wait/spin.h"

/* At least one access in so many is a step, so that any loop can be stopped. */
enum { QUIET_ACCESSES_IN_A_ROW_MAX = 1024 };

void quiet_reset(void);
/* For an access that has come through a gate. If it is quiet, takes its time and gives true. */
bool quiet_takes(struct thread *thread, uintptr_t address, size_t size, bool writes);
void quiet_go_on(struct thread *thread);
void quiet_give_back(void);

/* The next access is to be a step. Due when the thread stops running, or is interrupted. */
static inline void quiet_stop(void)
{
    if (unlikely(gate_quiet.left))
        quiet_give_back();
}

/* A forked child may outlive its parent, and then meet a process that has yet to start. */
static inline bool quiet_is_alone(const struct thread *thread)
{
    const struct test_case *test_case = thread->process->test_case;
    return test_case->live_threads == 1 && test_case->live_processes == 1 &&
           !thread->process->is_child;
}

/* A lone thread's relaxed store, as fills a queue's slots, is no more than a plain write. */
static inline bool quiet_counts_as_plain(const struct thread *thread, enum step_kind kind,
                                         enum step_order order)
{
    return kind == STEP_STORE && order == ORDER_RELAXED && quiet_is_alone(thread);
}

/* Private caches and scripted pauses act on every access. */
static inline void quiet_count_work(struct thread *thread)
{
    if (machine.has_quiet_accesses && !thread->cache && (machine.races || quiet_is_alone(thread)))
        spin_add_work(thread->spin, 1);
}

static inline void quiet_after_plain_step(struct thread *thread)
{
    quiet_count_work(thread);
    if (unlikely(spin_is_at_work(thread->spin)))
        quiet_go_on(thread);
}

static inline void quiet_end_work(struct thread *thread)
{
    if (unlikely(spin_is_at_work(thread->spin))) {
        quiet_stop();
        thread->spin->plain_reads = 0; /* ends a rest that only the work had earned */
    }
    thread->spin->work = 0;
}

#endif
