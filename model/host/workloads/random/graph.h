/* The random graph's generator. All that it does follows from its seed and the settings, never from
 * the schedule, until a fatal error ends a round.
 *
 * It is a correct program but for the errors that it plans: it adds the edges that the runtime does
 * not derive, and keeps what each open scope holds within the rings. So any other failure is the
 * runtime's. */
#ifndef A5DES_HOST_RANDOM_GRAPH_H
#define A5DES_HOST_RANDOM_GRAPH_H

#include "core/adapter.h"
#include "core/launch.h"
#include "host/mix.h"
#include "host/settings.h"
#include "host/workloads/stock.h"

enum { RANDOM_SIDE = 8, RANDOM_HISTORY_MAX = 4, RANDOM_BUFFERS_MAX = 12, RANDOM_DEPTH_MAX = 5 };
enum { RANDOM_WAITING_MAX = 64, RANDOM_STEP_NS = 100 };

enum random_kernel {
    RANDOM_QUICK,
    RANDOM_MEDIUM,
    RANDOM_SLOW,
    RANDOM_EVEN, /* always takes the same time, so that its tasks end together */
    RANDOM_ASYNC,
    RANDOM_ASYNC_FULL, /* with as many conditions as a task may have */
    RANDOM_GATE,       /* outlasts the submits of a burst */
    RANDOM_LONG,       /* outlasts several pauses, but no timeout */
    RANDOM_PATIENT,    /* two of these outlast a timeout */
    RANDOM_UPSTREAM,   /* has upstream's calling convention */
    RANDOM_CULPRIT,    /* declared by the error that needs it */
    RANDOM_LAST = RT_KERNELS_MAX - 1,
};

/* Sets of lanes. */
enum { RANDOM_AIC = 1, RANDOM_AIV = 2, RANDOM_AIV1 = 4, RANDOM_BOTH_AIVS = 6, RANDOM_MIX = 7 };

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

/* A round's leanings. An even mix of everything seldom goes far in any one direction. Odds are
 * "one in so many". */
struct random_style {
    uint32_t lanes; /* of most tasks, or 0 for any */
    int32_t kernel; /* of most tasks, or RT_NO_KERNEL for any */
    uint32_t early_odds, blocks_odds, async_odds, chain_odds;
    bool short_scopes; /* so that slots are reused soon */
    uint32_t pace_ns;  /* the orchestrator's longest time between two steps */
};

struct random_graph {
    uint64_t state;
    bool retires; /* tasks end and leave their rings while others are submitted */
    bool large;   /* its bursts pass the default sizes of the runtime's lists */
    /* With long waits, the shortest timeout; or else 0. */
    int64_t timeout_ns;

    /* Of the round. */
    struct rt_orchestrator *rt;
    struct random_style style;
    bool patient;
    uint32_t tasks, async_tasks;
    uint64_t recent_tasks[4];
    uint64_t recent_async_tasks[RANDOM_WAITING_MAX];
    uint32_t ring_tasks[RT_RINGS];
    uint32_t depth;
    bool manual[RANDOM_DEPTH_MAX + 1];
    struct random_cost held[RT_RINGS]; /* since the oldest open scope of the ring began */
    struct random_buffer buffers[RANDOM_BUFFERS_MAX]; /* those of outer scopes first */
    uint32_t buffer_count;
    void *flags; /* RANDOM_FLAG_BYTES for each task */
};
enum { RANDOM_FLAG_BYTES = 16 };

static inline uint32_t random_below(struct random_graph *graph, uint32_t bound)
{
    graph->state = mix(graph->state);
    return (uint32_t)(graph->state % bound);
}

static inline bool random_one_in(struct random_graph *graph, uint32_t odds)
{
    return random_below(graph, odds) == 0;
}

#define RANDOM_PICK(graph, type, ...)                                                              \
    ((type[]){__VA_ARGS__})[random_below(graph, COUNT_OF(((type[]){__VA_ARGS__})))]

static inline uint32_t random_ring_size(enum host_option_id option, uint32_t ring)
{
    return (uint32_t)setting_of_ring(option, ring);
}

/* --- scopes.c --- */

uint32_t random_ring(const struct random_graph *graph);
/* False, and takes nothing, if the current scope could then deadlock its ring. */
bool random_reserve(struct random_graph *graph, struct random_cost cost);
void random_begin_scope(struct random_graph *graph, bool manual);
void random_end_scope(struct random_graph *graph);
/* Leaves a scope that is full. */
void random_renew_scope(struct random_graph *graph);
/* Ends every scope, and begins automatic ones down to that depth. */
void random_enter_depth(struct random_graph *graph, uint32_t depth);
void random_add_buffer(struct random_graph *graph, const struct rt_tensor *whole);

/* --- task.c --- */

/* Every task goes through one of these two, which reserve nothing. */
uint64_t random_submit(struct random_graph *graph, const struct rt_task *task);
uint64_t random_allocate(struct random_graph *graph, const struct rt_arg *output);
/* One with so many units of heap. */
uint64_t random_allocate_units(struct random_graph *graph, uint32_t units);
/* A task with that kernel in those lanes. */
struct rt_task random_task_of(uint32_t lanes, int32_t kernel);
/* How many blocks in those lanes the device can run at once. */
uint32_t random_room(uint32_t lanes);
/* What a task with conditions must wait for, so that not too many wait at once; or RT_NO_TASK. */
uint64_t random_async_predecessor(const struct random_graph *graph);
void random_note_async(struct random_graph *graph, uint64_t task);

/* A task with a predicate: it takes `flag` as an input, and this is what must become of it. */
struct random_guard {
    struct rt_tensor *flag;
    struct rt_predicate predicate;
    enum workload_outcome outcome;
};

/* Makes up a task. `guard` may be NULL. False if it did not fit. */
bool random_submit_any(struct random_graph *graph, const struct random_guard *guard);
/* Makes up arguments and edges for a task of that shape, in a new scope if need be. */
uint64_t random_submit_like(struct random_graph *graph, const struct rt_task *shape);

/* --- values.c. Each gives false if the scope had no room. --- */

bool random_allocate_tensor(struct random_graph *graph);
bool random_pass_value(struct random_graph *graph);

/* --- extremes.c --- */

bool random_burst(struct random_graph *graph);
/* Goes up to one of the runtime's limits, and no further. */
void random_reach_limit(struct random_graph *graph);
/* Takes `extra` more than all of the last ring's dependency pool. */
bool random_can_fill_pool(const struct random_graph *graph);
void random_fill_pool(struct random_graph *graph, uint32_t extra);
/* Takes `extra` more than all of an empty tensormap. */
bool random_can_fill_tensormap(const struct random_graph *graph);
void random_fill_tensormap(struct random_graph *graph, uint32_t extra);

/* --- long_waits.c. All need long waits, and the last two an idle device. --- */

/* Until everything has happened that waits for no long kernel. */
void random_pause(const struct random_graph *graph);
void random_check_policy(struct random_graph *graph);
void random_try_patience(struct random_graph *graph);

/* --- upstream.c --- */

/* At the start of each round, and at the end of one that has succeeded. */
void random_begin_upstream(void);
void random_judge_upstream(const struct rt_result *result);
/* False if the scope had no room. */
bool random_submit_upstream(struct random_graph *graph);
/* For kernels in that convention. `count` may be above what the list holds. */
void random_await_upstream(int64_t *args, struct rt_upstream_condition condition, uint32_t count);
void random_fail_upstream(int64_t *args, uint32_t code);

/* --- views.c --- */

void random_check_views(struct random_graph *graph);

#endif
