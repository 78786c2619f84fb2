/* The one source of a run's choices. A run is a function of its guests, its run_spec without the
 * seed, and the answers to `pick`, `hold`, `draw` and `interleaves`; a strategy that records
 * those can be replaced by one that plays them back. */
#ifndef A5DES_ENGINE_STRATEGY_H
#define A5DES_ENGINE_STRATEGY_H

#include "engine/step.h"

enum choice_kind {
    CHOICE_TIMING,      /* how long a thing takes */
    CHOICE_PLACEMENT,   /* which CPU, and where in its queue */
    CHOICE_WAKE,        /* which waiter a signal wakes; 0 is the oldest */
    CHOICE_STALE,       /* which store a load sees; 0 is the newest */
    CHOICE_EVICTION,    /* 0 keeps a private cache as it is; n evicts its nth line */
    CHOICE_WORK,        /* unphysical runs: 0 ends a computation as a step, 1 lets its time pass */
    CHOICE_GUEST,       /* a guest's own random number, or the moment of a kill */
    CHOICE_STORE_ORDER, /* which store a store overwrites; 0 is the one made just before it */
    CHOICE_SPURIOUS,    /* 1 lets a weak compare-exchange fail, or the like happen, for no reason */
    CHOICE_LATE,        /* 1 lets `step`, which waits for a timer, be picked while others can run */
    CHOICE_KIND_COUNT,
};

/* 0 is always the plainest answer. Any strategy should give CHOICE_TIMING, CHOICE_PLACEMENT and
 * CHOICE_GUEST uniformly, since rates depend on it; the others it may bias as it likes. */
struct choice {
    enum choice_kind kind;
    uint64_t bound;          /* the answer is below this; at least 2 */
    const struct step *step; /* the running thread's latest step, or NULL when none runs */
    /* For a tracker, under `tso`: the store that each answer stands for, and the one that is to
     * overwrite it, or 0 if it is to be read. */
    const uint32_t *stores;
    uint32_t placed_store;
};

struct run_spec;

struct strategy {
    void *self;

    /* Prepares a run. True makes it physical: the CPU model then says who runs, and `hold` is
     * asked. False leaves that to `pick`, and time jumps when no thread can run or when a
     * thread is picked that waits for a timer. */
    bool (*begin)(void *self, uint64_t seed);

    uint64_t (*draw)(void *self, const struct choice *choice);

    /* Gives an index into `enabled`, which is sorted by thread and has two entries or more.
     * `running` is the index of the thread that took the last step, or `count` when that thread
     * cannot go on. A spinning thread is not enabled until what it polls changes, and a loop with
     * a count soon waits for time to pass, so no spin can starve the others. */
    uint32_t (*pick)(void *self, const struct step *const *enabled, uint32_t count,
                     uint32_t running);

    /* All that follow may be NULL. */

    /* For how long to keep the thread off every CPU before this step; 0 for not at all. */
    int64_t (*hold)(void *self, const struct step *step, int64_t now_ns);

    /* Whether `pick` is asked before this plain access. It is before every other step whose order
     * can matter, which leaves out reads of the clock and most fences. Plain
     * accesses count in `ordinal` either way. NULL means never. */
    bool (*interleaves)(void *self, const struct step *step);

    /* The step is being taken. Not called for plain accesses that do not interleave. */
    void (*taken)(void *self, const struct step *step);

    void (*spawned)(void *self, uint32_t parent, uint32_t child); /* parent may be NO_THREAD */

    /* The step races with an earlier access. Told even when races do not end the run. */
    void (*raced)(void *self, const struct step *step, uintptr_t earlier_pc);

    /* The load or read, of a kind given to `taken`, saw the write at `write_pc` (0: no write). */
    void (*saw)(void *self, const struct step *step, uint32_t writer, uintptr_t write_pc);

    /* Only for a run that follows from its seed alone, and from which nothing is learnt. Gives the
     * strategy for another such seed, so that any fork of the process can make that run. */
    const struct strategy *(*make_anew)(void *self, const struct run_spec *spec);

    const struct tracker *tracker;
};

#endif
