/* The vocabulary that guests, strategies and observers share. */
#ifndef A5DES_ENGINE_STEP_H
#define A5DES_ENGINE_STEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Threads, processes and cases are numbered from 0 in the order of their start. */
#define NO_THREAD UINT32_MAX
#define NO_PROCESS UINT32_MAX
#define TIME_NEVER INT64_MAX

enum step_kind {
    STEP_START, /* a thread's first step */
    STEP_READ,  /* plain */
    STEP_WRITE, /* plain */
    STEP_LOAD,  /* atomic or volatile */
    STEP_STORE, /* atomic or volatile */
    STEP_UPDATE,
    STEP_FENCE,
    STEP_LOCK,
    STEP_UNLOCK,
    STEP_WAIT,   /* looks at a condition, semaphore, barrier or futex, and may block on it */
    STEP_SIGNAL, /* changes one */
    STEP_RESUME, /* goes on after a wait, a sleep or a computation */
    STEP_SPAWN,
    STEP_JOIN,
    STEP_YIELD,
    STEP_SLEEP,
    STEP_CLOCK,
    STEP_COMPUTE,
    STEP_CACHE,
    STEP_FREE,
    STEP_CALL, /* any other call into the engine */
    STEP_EXIT, /* of a thread or a process */
    STEP_KIND_COUNT,
};

/* Numbered as the compiler numbers them. */
enum step_order {
    ORDER_RELAXED,
    ORDER_CONSUME,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SEQ_CST,
};

/* What a thread is about to do. Guest addresses repeat from run to run, so they serve as stable
 * ids; the engine leaves them out of the digest. */
struct step {
    uint32_t thread;
    enum step_kind kind;
    uintptr_t pc;      /* a return address in the guest: look up pc - 1 */
    uintptr_t address; /* the object, or 0 */
    uint32_t size;
    enum step_order order;
    uint64_t ordinal; /* how many steps this thread has taken before */
};

enum { BACKTRACE_FRAMES_MAX = 12 };

/* Return addresses in guest code, innermost first: look up pc - 1. */
struct backtrace {
    uint32_t count;
    uintptr_t pc[BACKTRACE_FRAMES_MAX];
    uintptr_t frame[BACKTRACE_FRAMES_MAX]; /* the frame pointer there; 0 if unknown */
    uintptr_t sp;                          /* the stack pointer at the first; 0 if unknown */
};

static inline bool step_writes(enum step_kind kind)
{
    return kind == STEP_WRITE || kind == STEP_STORE || kind == STEP_UPDATE || kind == STEP_LOCK ||
           kind == STEP_UNLOCK || kind == STEP_WAIT || kind == STEP_SIGNAL || kind == STEP_FREE;
}

/* Whether it is among those that a computation is made of, which neither wait nor signal. */
static inline bool step_is_computing(enum step_kind kind)
{
    return kind == STEP_READ || kind == STEP_WRITE || kind == STEP_FREE;
}

static inline bool order_acquires(enum step_order order)
{
    return order != ORDER_RELAXED && order != ORDER_RELEASE;
}

static inline bool order_releases(enum step_order order)
{
    return order >= ORDER_RELEASE;
}

const char *step_kind_name(enum step_kind kind);

#endif
