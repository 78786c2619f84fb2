/* Finds polling loops, and takes them off the simulator's hands.
 *
 * A thread that comes back to a step with the same stack and preserved registers, having changed
 * nothing shared and read nothing that has changed since, can only repeat itself. It is parked on
 * what it read. A loop that reads the clock is parked for growing intervals. A loop whose state
 * never repeats has a count: it runs ahead in bursts, and then burns the time that they took. */
#ifndef A5DES_ENGINE_WAIT_SPIN_H
#define A5DES_ENGINE_WAIT_SPIN_H

#include "engine/memory/shadow.h"

#include <stdbool.h>

struct polled {
    struct cell *cell;
    uintptr_t address;
    uint32_t epoch; /* of the first read, or of the thread's own latest write */
    bool written;   /* the thread keeps private state there */
    bool synchronising;
    /* While the thread is parked, among the cell's watchers. */
    struct thread *thread;
    struct watcher watcher;
};

typedef VECTOR(struct polled) polled_set;

/* The step at which the thread's state is compared from one iteration to the next. */
struct anchor {
    uintptr_t pc, address, sp; /* pc is 0 for none */
    uint64_t registers, state; /* hashes */
    bool has_snapshot;
    uint32_t snapshot_at, matched_at;
    uint32_t locks;
    uint32_t misses, patience; /* other steps since it matched, and how many before it moves */
    uint32_t length;           /* of the last iteration, in such steps */
    uint32_t matches, repeats, probes;
    uint64_t trail, stride; /* at the last match, and what that iteration added */
};

enum spin_manner { SPIN_BARE, SPIN_YIELDING, SPIN_SLEEPING };

enum { POLLED_FILTER_WORDS = 4 };

struct spin {
    struct thread *thread;
    bool armed; /* it has polled since it last made progress; all below is valid only then */
    bool running_ahead, polls_atomics;
    uint64_t trail; /* the sum of the addresses that it has read without watching them */
    uint32_t plain_reads;
    uint32_t locks; /* that it holds; valid always */

    bool grew, synchronises, clock_frozen, parked, watching, woke_by_clock, has_earlier;
    polled_set polled, earlier; /* `earlier` is what it last parked on */
    uint64_t filter[POLLED_FILTER_WORDS];
    uint32_t checked_at, clock_read_at, burst_began_at;
    struct anchor bare, pause; /* a loop that yields or sleeps is parked there */

    enum spin_manner manner;
    int64_t period_ns, deadline_ns;
    int64_t began_ns, interval_base_ns, clock_ns;
    int64_t debt_ns, paid_ns; /* CPU time of the burst under way, and of those before */
    uint64_t burst_steps, ahead_steps;
    uint64_t path, parked_path;
};

void spins_reset(void);
bool spins_were_approximate(void); /* whether a counted loop outran its budget */

/* Due before the offer of a step that may be a poll. True: it was parked, and may go straight on.
 */
bool spin_poll(struct thread *thread);
bool spin_arrive_plainly(struct thread *thread);
/* The same before a yield or a sleep. True: that is taken care of. */
bool spin_pause(struct thread *thread, enum spin_manner manner, int64_t period_ns);

void spin_add_polled(struct thread *thread, struct cell *cell, uintptr_t address, bool written);
void spin_disarm(struct thread *thread);
int64_t spin_read_clock(struct thread *thread);
void spin_note_deadline(struct thread *thread, int64_t deadline_ns);
void spin_note_unlock(struct thread *thread);

void spin_wake(struct thread *thread, uintptr_t address); /* parked or not */
void spin_stop_watching(struct thread *thread);
/* What the thread is waiting on, or was when it last parked. */
const polled_set *spin_polled(const struct thread *thread);
const char *spin_name(enum spin_manner manner);

static inline void spin_progress(struct thread *thread)
{
    thread->spin->plain_reads = 0;
    if (thread->spin->armed)
        spin_disarm(thread);
}

/* What the thread reads next may differ, although memory has not changed. */
static inline void spin_spoil(struct thread *thread)
{
    thread->view_changed = true;
}

/* Only unoptimised code waits on a plain variable, so plain reads are long given the benefit of
 * the doubt. */
static inline bool spin_plain_read(struct thread *thread)
{
    enum { UNSUSPECTED_READS = 64 };
    return ++thread->spin->plain_reads > UNSUSPECTED_READS && spin_arrive_plainly(thread);
}

static inline void spin_note_read(struct thread *thread, struct cell *cell, uintptr_t address)
{
    if (thread->spin->armed)
        spin_add_polled(thread, cell, address, false);
}

/* Where races end the run, plain data that a loop reads beside atomics and outside locks cannot
 * change unnoticed, so it needs no watching. */
static inline void spin_note_plain_read(struct thread *thread, struct cell *cell, uintptr_t address)
{
    if (!thread->spin->armed)
        return;
    if (thread->spin->polls_atomics && machine.races && !thread->spin->locks && !thread->cache)
        thread->spin->trail += address;
    else
        spin_add_polled(thread, cell, address, false);
}

static inline void spin_note_write(struct thread *thread, struct cell *cell, uintptr_t address,
                                   bool shared)
{
    if (shared)
        spin_progress(thread);
    else if (thread->spin->armed)
        spin_add_polled(thread, cell, address, true);
}

static inline void spin_run_ahead(struct thread *thread, int64_t cost_ns)
{
    thread->spin->debt_ns += cost_ns;
    thread->spin->burst_steps++;
}

#endif
