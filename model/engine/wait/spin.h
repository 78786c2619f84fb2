/* Finds polling loops, and takes them off the simulator's hands.
 *
 * A thread that comes back to a step with the same stack and preserved registers, having changed
 * nothing shared and read nothing that has changed since, seems only to repeat itself. It is parked
 * on what it read, and recheck.h makes up for what the hooks do not show. A loop that reads the
 * clock is parked for growing intervals. A loop whose state never repeats has a count: see burst.h.
 */
#ifndef A5DES_ENGINE_WAIT_SPIN_H
#define A5DES_ENGINE_WAIT_SPIN_H

#include "engine/base/compiler.h"
#include "engine/memory/shadow.h"

#include <stdbool.h>

struct polled {
    struct cell *cell;
    uintptr_t address;
    uint64_t word;  /* what it held when first read, or when the thread was parked */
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
    uint64_t snapshot_accesses; /* see spin_accesses */
    uint32_t locks;
    uint32_t misses, patience; /* other steps since it matched, and how many before it moves */
    uint32_t length;           /* of the last iteration, in such steps */
    uint32_t matches, repeats, probes;
    uint64_t trail, stride; /* at the last match, and what that iteration added */
};

enum spin_manner { SPIN_BARE, SPIN_YIELDING, SPIN_SLEEPING };

enum { POLLED_FILTER_WORDS = 4, UNSUSPECTED_READS = 64 };
/* A thread is at work after the first of these. The second bounds a rest. */
enum { WORK_MIN = 1024, WORK_MAX = 1 << 24 };

/* What a counted loop has done so far in one wait. */
struct count {
    uint64_t turns;
    uint64_t steps, skipped_before; /* `skipped_before` is spin.skipped at the wait's start */
    uint64_t clock_reads, yields;
    uint64_t booked_native_ns; /* how much of it counts towards the run's budget already */
    int64_t paid_ns;           /* CPU time of the bursts that are over */
    uint64_t burst_began_steps;
    uint32_t burst_began_at;
    bool has_full_budget;
};

/* A turn that a parked loop takes to show that it still repeats. */
struct recheck {
    struct anchor *anchor; /* NULL unless one is under way */
    uint64_t accesses_max; /* by then it must be back at the anchor */
    uint64_t memory;       /* a hash, if `hashes` */
    uint64_t path;         /* the spin's, to which the turn must not add */
    bool hashes;

    bool is_asked;      /* it was woken for one */
    bool must_hash;     /* a hang is about to be reported */
    bool was_hashed;    /* a turn of this wait has been seen to change nothing at all */
    uint32_t place;     /* among the case's parked threads */
    int64_t due_ns;     /* of the next */
    uint64_t parked_at; /* a step */
    /* For so many turns that seem to repeat it is not believed, since the last did not. */
    uint64_t doubted_turns, doubt;
};

struct spin {
    struct thread *thread;
    bool armed; /* it has polled since it last made progress; all below is valid only then */
    bool running_ahead, polls_atomics;
    uint64_t trail;         /* the sum of the addresses that it has read without watching them */
    int32_t plain_reads;    /* since it last synchronised; below 0 while the search rests */
    uint32_t work;          /* plain accesses in a row that could have been quiet; valid always */
    int64_t debt_ns;        /* CPU time of the burst under way */
    int64_t skips_until_ns; /* see spin_skips */
    uint64_t skipped;       /* valid always */
    uint32_t locks;         /* that it holds; valid always */

    bool grew, synchronises, clock_frozen, parked, watching, woke_by_clock, has_earlier;
    /* It has done nothing new since it was parked for good, at `stopped_ns` and in that state. */
    bool only_repeats;
    int64_t stopped_ns;
    uint64_t stopped_state;
    polled_set polled, earlier; /* `earlier` is what it last parked on */
    uint64_t filter[POLLED_FILTER_WORDS];
    uint32_t checked_at, clock_read_at, idle_turns;
    struct anchor bare, pause; /* a loop that yields or sleeps is parked there */

    enum spin_manner manner;
    int64_t period_ns, deadline_ns;
    int64_t began_ns, interval_base_ns, clock_ns;
    uint64_t path, parked_path;
    struct count count;
    struct recheck recheck;

    /* For timed_waits.c, and valid always. */
    struct recent_waits *recent_waits;
    int64_t reading_ns; /* of the clock, if it has tested no deadline since */
    bool has_reading;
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
void spin_allow_skips(const struct thread *thread, const struct cell *cell);
bool spin_skips_access(struct thread *thread, uintptr_t address, size_t size, enum step_kind kind);
void spin_disarm(struct thread *thread);
void spin_plain_write(struct thread *thread); /* by a thread at work */
/* Gives how many of so many accesses the search can do without, and counts them as work. */
uint32_t spin_take_rest(struct spin *spin, uint32_t wanted);
int64_t spin_read_clock(struct thread *thread);
void spin_note_deadline(struct thread *thread, int64_t deadline_ns);
void spin_note_unlock(struct thread *thread);

void spin_wake(struct thread *thread, uintptr_t address); /* parked or not */
void spin_stop_watching(struct thread *thread);
/* What the thread is waiting on, or was when it last parked. */
const polled_set *spin_polled(const struct thread *thread);
const char *spin_name(enum spin_manner manner);

static inline bool spin_is_at_work(const struct spin *spin)
{
    return spin->work >= WORK_MIN;
}

static inline void spin_add_work(struct spin *spin, uint32_t accesses)
{
    spin->work = spin->work + accesses < WORK_MAX ? spin->work + accesses : WORK_MAX;
}

static inline bool spin_is_resting(const struct spin *spin)
{
    return spin_is_at_work(spin) && spin->plain_reads < 0;
}

/* Whether a thread at work is being checked for a loop of plain accesses alone. */
static inline bool spin_checks_work(const struct spin *spin)
{
    return spin_is_at_work(spin) && spin->plain_reads >= 0 && !(spin->armed && spin->synchronises);
}

static inline bool spin_yields(const struct spin *spin)
{
    return spin->armed && spin->pause.pc && spin->manner == SPIN_YIELDING;
}

static inline void spin_progress(struct thread *thread)
{
    if (thread->spin->armed || unlikely(spin_is_at_work(thread->spin)))
        spin_disarm(thread);
    else if (thread->spin->plain_reads > 0)
        thread->spin->plain_reads = 0;
}

/* How many accesses and calls the thread has made, as steps or not. */
static inline uint64_t spin_accesses(const struct thread *thread)
{
    return thread->step.ordinal + thread->spin->skipped;
}

/* Due before an access is announced. Nobody else runs during a burst, so an access that the burst
 * has made before has no further effect. True: it takes its time, but is no step. */
static inline bool spin_skips(struct thread *thread, const void *address, size_t size,
                              enum step_kind kind)
{
    return unlikely(thread->spin->debt_ns < thread->spin->skips_until_ns) &&
           spin_skips_access(thread, (uintptr_t)address, size, kind);
}

/* What the thread reads next may differ, although memory has not changed. */
static inline void spin_spoil(struct thread *thread)
{
    thread->view_changed = true;
    thread->spin->skips_until_ns = 0;
}

/* Only unoptimised code waits on a plain variable, so plain reads are long given the benefit of
 * the doubt. */
static inline bool spin_plain_read(struct thread *thread)
{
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
    if (!thread->spin->polls_atomics || !machine.races || thread->spin->locks || thread->cache) {
        spin_add_polled(thread, cell, address, false);
        return;
    }
    thread->spin->trail += address;
    if (unlikely(thread->spin->skips_until_ns))
        spin_allow_skips(thread, cell);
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
    thread->spin->count.steps++;
}

#endif
