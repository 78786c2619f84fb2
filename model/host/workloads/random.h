/* The random graph's generator. random.c picks the settings, scopes and steps, and random_task.c
 * makes up one task. The graph follows from its seed and the settings, never from the schedule.
 *
 * It is always a correct program: it adds the edges that the runtime does not derive, and keeps
 * what each open scope holds within the rings. So any failure is the runtime's. */
#ifndef A5DES_HOST_RANDOM_H
#define A5DES_HOST_RANDOM_H

#include "core/launch.h"
#include "host/mix.h"
#include "host/workloads/stock.h"

enum { RANDOM_SIDE = 8, RANDOM_HISTORY_MAX = 4, RANDOM_BUFFERS_MAX = 12, RANDOM_DEPTH_MAX = 5 };
enum { RANDOM_QUICK, RANDOM_MEDIUM, RANDOM_SLOW, RANDOM_ASYNC };

struct random_access {
    struct rt_tensor view;
    uint64_t task;
    bool writes, tracked;
};

struct random_buffer {
    struct rt_tensor whole;
    uint32_t depth;                                   /* of the scope that made it */
    struct random_access history[RANDOM_HISTORY_MAX]; /* since it was last written whole */
    uint32_t history_count;
    uint32_t recorded_writes; /* that the tensormap may still hold */
};

/* What tasks take from a ring. */
struct random_cost {
    uint64_t tasks, heap_bytes, edges, records;
};

struct random_graph {
    struct rt_orchestrator *rt;
    uint64_t state;
    uint32_t tasks, async_tasks;
    uint64_t recent_tasks[4];
    uint32_t depth;
    bool manual[RANDOM_DEPTH_MAX + 1];
    struct random_cost held[RT_RINGS]; /* since the oldest open scope of the ring began */
    struct random_buffer buffers[RANDOM_BUFFERS_MAX]; /* those of outer scopes first */
    uint32_t buffer_count;
};

static inline uint32_t random_below(struct random_graph *graph, uint32_t bound)
{
    graph->state = mix(graph->state);
    return (uint32_t)(graph->state % bound);
}

static inline bool random_one_in(struct random_graph *graph, uint32_t odds)
{
    return random_below(graph, odds) == 0;
}

/* False, and takes nothing, if the current scope could then deadlock its ring. */
bool random_reserve(struct random_graph *graph, struct random_cost cost);
void random_note_task(struct random_graph *graph, uint64_t task);
void random_add_buffer(struct random_graph *graph, const struct rt_tensor *whole);

/* A task with a predicate: it takes `flag` as an input, and this is what must become of it. */
struct random_guard {
    struct rt_tensor *flag;
    struct rt_predicate predicate;
    enum workload_outcome outcome;
};

/* `guard` may be NULL. False if the task that it made up did not fit. */
bool random_submit_task(struct random_graph *graph, const struct random_guard *guard);

#endif
