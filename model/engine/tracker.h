/* What a strategy must be told if it is to know which orders of steps differ. It needs an exact
 * run (see run_spec), and being told changes nothing in that run.
 *
 * A transition is all that a thread does from one turn to the next. Two transitions that use no
 * resource in conflicting ways have the same effect in either order. */
#ifndef A5DES_ENGINE_TRACKER_H
#define A5DES_ENGINE_TRACKER_H

#include "engine/result.h"

enum resource {
    RESOURCE_MEMORY, /* and the locks, conditions and the like that lie there */
    /* These four are by a lock's address. */
    RESOURCE_LOCK_STATE, /* which only a try can see */
    RESOURCE_TAKING,
    RESOURCE_RELEASE,
    RESOURCE_READERS_RELEASE,
    /* These two are by thread. */
    RESOURCE_THREAD_END,
    RESOURCE_PROGRESS, /* that a call keeps on the engine's side */

    RESOURCE_CLOCK,
    RESOURCE_TIMERS,
    RESOURCE_SYSTEM, /* whatever else the C library and the kernel keep */
    RESOURCE_THREAD_LIST,
    RESOURCE_EVERYTHING, /* conflicts even with a transition that uses nothing */
};

enum use_kind {
    USE_READ,
    USE_ADD, /* a change that commutes with others of its kind */
    USE_WRITE,
    USE_ARRIVE, /* the thread's next transition cannot begin while the resource is withheld */
    USE_AWAIT,  /* this one could not have come before the resource's earlier additions */
};

struct use {
    enum resource resource;
    enum use_kind kind;
    uintptr_t address;
    size_t size;
    bool is_local;  /* a plain write to the thread's own stack */
    bool is_futile; /* an update that leaves the value as it was */
};

/* Ways in which a run can hide other executions. */
enum gap {
    GAP_PRIVATE_CACHE,
    GAP_SCRIPTED_PAUSE,
    GAP_WRITERS_FIRST, /* readers give way to a writer that has only begun to wait */
    GAP_COUNTED_LOOP,
    GAP_HIDDEN_STATE, /* a loop that seemed to repeat itself came to an end */
    GAP_STORE_BUFFER, /* a store left its buffer at a time that the strategy had no say in */
    GAP_LATENESS,     /* a timer was out of reach only because others had used the bound up */
    GAP_LONG_RUN,
    GAP_RANDOM_NUMBER,
    GAP_LIMIT,
    GAP_UNREPEATED,
    GAP_COUNT,
};

/* A store is named by the number of its step. */
struct tracker {
    void *self;
    /* A transition has ended. Told before each `pick`, and also where one thread is enabled. With
     * none, time is about to jump. */
    void (*turn)(void *self, const struct step *const *enabled, uint32_t count, uint32_t running);
    void (*used)(void *self, const struct use *use);
    /* The thread that stands before this step has been started or woken. */
    void (*woke)(void *self, const struct step *step);
    /* The running thread's next step ends the run with a pass. */
    void (*leaves)(void *self);

    /* The write that was told last has gone into the thread's store buffer instead. */
    void (*buffered)(void *self, uint32_t store);
    /* It can no longer be missed. If `is_premature`, hardware could have kept it for longer. */
    void (*flushed)(void *self, uint32_t store, bool is_premature);

    void (*gap)(void *self, enum gap gap);
    void (*ended)(void *self, enum verdict verdict);
};

/* Where a thread stands between two transitions. */
struct standing {
    uint64_t site, state; /* hashes: of its next step, and of its stack and registers */
    /* `site` is 0 for a step that is a switch point only when an alarm is due. */
    uint64_t calls; /* that it has made, hooks included */
    uint32_t locks; /* that it holds */
};

/* Gives false if it has ended. */
bool engine_standing(uint32_t thread, struct standing *standing);
bool engine_is_parked(uint32_t thread);
/* When its timer ends, if the thread is enabled only as that is early. Otherwise TIME_NEVER. */
int64_t engine_early_timer(uint32_t thread);

/* Whether, under `tso`, the thread's store buffer is emptied before this step has its effect. */
static inline bool step_drains(const struct step *step)
{
    switch (step->kind) {
    case STEP_STORE:
    case STEP_FENCE:
        return step->order == ORDER_SEQ_CST;
    case STEP_UPDATE:
    case STEP_LOCK:
    case STEP_UNLOCK:
    case STEP_WAIT:
    case STEP_SIGNAL:
    case STEP_SPAWN:
    case STEP_SLEEP:
    case STEP_CALL:
        return true;
    default:
        return false;
    }
}

#endif
