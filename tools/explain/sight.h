/* What only several events together tell of a step. */
#ifndef A5DES_EXPLAIN_SIGHT_H
#define A5DES_EXPLAIN_SIGHT_H

#include "engine/trace.h"

#include <glib.h>

/* All zero for an event that is no step. */
struct glimpse {
    uint64_t source; /* the write that the step read, or the signal that it waited for */
    uint64_t news;   /* the source, if it is another thread's and later than any that it knew of */
    /* The engine does not tell the turns that a computing thread takes on a shared CPU. After a
     * computation, this is how long it was kept off the CPU. */
    int64_t preempted_ns;
    int64_t starved_ns; /* since the thread's previous step, with `preempted_ns` */
};

/* For g_array_unref. */
GArray *sights_new(void);
/* To be given every event of a run. */
struct glimpse sights_follow(GArray *sights, const struct trace_event *event);
/* The least that a computation still under way has been kept off the CPU. */
int64_t sights_preempted_so_far(GArray *sights, uint32_t thread, int64_t now_ns);

#endif
