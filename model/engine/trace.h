/* What an observer is told during a run. The engine stores no trace: to look at a run, run it
 * again with an observer. Events come in the order of their effects. One thread's times never go
 * back, but threads on different CPUs may be out of step by a few memory latencies. */
#ifndef A5DES_ENGINE_TRACE_H
#define A5DES_ENGINE_TRACE_H

#include "engine/step.h"

enum thread_state {
    THREAD_RUNNING,  /* taking steps or computing */
    THREAD_SPINNING, /* parked in a polling loop; it burns its turns, which are not told singly */
    THREAD_STARVED,  /* has something to do, and no CPU to do it on */
    THREAD_ASLEEP,   /* waits for time to pass, also between polls or in a scripted pause */
    THREAD_BLOCKED,  /* waits for another thread, off the CPU */
    THREAD_ENDED,
    THREAD_STATE_COUNT,
};

enum trace_kind {
    TRACE_STEP,
    TRACE_STATE,
    TRACE_WAKE, /* `step.thread` ended the spin or the wait of `other`, through `step.address` */
    TRACE_RUN_QUEUE,  /* `value` threads are now on or queued for `cpu` */
    TRACE_OUTPUT,     /* `text`, `value` bytes long, written to descriptor `other` */
    TRACE_COUNTER,    /* a guest's counter `text` is now `value`, out of `capacity` if not 0 */
    TRACE_SPAN_BEGIN, /* the thread starts the work called `text`, with id `value` */
    TRACE_SPAN_END,
};

#define NO_CPU UINT32_MAX

struct trace_event {
    enum trace_kind kind;
    int64_t time_ns;
    uint64_t index;   /* the number of the run's latest step, counting from 1 */
    struct step step; /* the thread's latest or pending step; thread is NO_THREAD for none */
    uint32_t cpu;     /* an index into run_result.cpus, or NO_CPU */

    /* TRACE_STEP: the value read or written, up to 8 bytes. Steps that write plainly or through
     * volatile are told once the value is there, which is still before the next event. */
    uint64_t value;
    /* TRACE_STEP: who wrote what was read, or last released the lock (NO_THREAD for nobody), with
     * that step's number modulo 2^32; for a spawn or a join, the other thread. */
    uint32_t other;
    uint32_t other_index;
    bool stale;      /* TRACE_STEP: a newer value existed */
    uint64_t digest; /* TRACE_STEP: of the run up to here */

    struct backtrace stack; /* TRACE_STEP */

    enum thread_state state; /* TRACE_STATE */
    uint64_t capacity;
    const char *text; /* valid during the call only */
};

struct observer {
    void *self;
    void (*event)(void *self, const struct trace_event *event);
};

const char *thread_state_name(enum thread_state state);

#endif
