/* Kernels that make a scheduler raise a fatal error. */
#include "host/workloads/random/errors.h"

#include "host/data.h"

/* What each subtask of the culprit does. */
static struct misdeed {
    struct rt_condition condition;
    uint32_t conditions[RT_LANES];
    uint32_t claimed_conditions; /* or 0 */
    uint32_t error;              /* or 0 */
    struct rt_upstream_condition upstream_condition;
} misdeed;

/* It stays 0. */
static uint32_t word;

static void misbehave(const struct rt_call *call)
{
    data_await(call, misdeed.condition, misdeed.conditions[call->lane]);
    if (misdeed.claimed_conditions)
        data_claim_conditions(call, misdeed.claimed_conditions);
    if (misdeed.error) {
        data_fail(call, misdeed.error);
        data_fail(call, misdeed.error + 1); /* the first one counts */
    }
}

static void declare_culprit(uint32_t conditions, uint32_t at_least)
{
    misdeed = (struct misdeed){{(uintptr_t)&word, at_least, RT_CONDITION_COUNTER},
                               .conditions = {conditions, conditions, conditions}};
    workload_declare_kernel(RANDOM_CULPRIT,
                            &(struct workload_kernel){"culprit", .duration_ns = 3000,
                                                      .spread_ns = 3000, .body = misbehave});
}

static void misbehave_upstream(int64_t *args)
{
    random_await_upstream(args, misdeed.upstream_condition, misdeed.conditions[0]);
    random_fail_upstream(args, misdeed.error);
}

/* Its one condition, of that kind, never comes true. */
static void declare_upstream_culprit(uint32_t kind)
{
    misdeed = (struct misdeed){.conditions = {1},
                               .upstream_condition = {(uintptr_t)&word, kind == RT_UPSTREAM_SDMA,
                                                      kind == RT_UPSTREAM_COUNTER, .kind = kind}};
    workload_declare_kernel(RANDOM_CULPRIT,
                            &(struct workload_kernel){"culprit", .duration_ns = 3000,
                                                      .upstream_body = misbehave_upstream});
}

static uint64_t submit_culprit(struct random_graph *graph, uint32_t lanes)
{
    struct rt_task task = random_task_of(lanes, RANDOM_CULPRIT);
    task.allow_early_resolve = random_one_in(graph, 2);
    return random_submit_like(graph, &task);
}

uint64_t random_submit_endless_wait(struct random_graph *graph)
{
    if (random_one_in(graph, 2))
        declare_upstream_culprit(random_one_in(graph, 2) ? RT_UPSTREAM_COUNTER : RT_UPSTREAM_SDMA);
    else
        declare_culprit(1, 1);
    return submit_culprit(graph, 1 + random_below(graph, RANDOM_MIX));
}

/* The list is full of tasks with the most conditions when one more comes, in two parts. */
static void overfill_waits(struct random_graph *graph)
{
    declare_culprit(1, 1);
    misdeed.conditions[RT_LANE_AIC] = RT_CONDITIONS_MAX;
    random_enter_depth(graph, 1);
    for (int64_t left = setting(HOST_OPTION_WAITING_TASKS); left >= 0; left--) {
        struct rt_task task = random_task_of(left ? RANDOM_AIC : RANDOM_BOTH_AIVS, RANDOM_CULPRIT);
        random_reserve(graph, (struct random_cost){.tasks = 1});
        random_submit(graph, &task);
    }
}

static int32_t pick_upstream_misdeed(struct random_graph *graph)
{
    declare_upstream_culprit(RT_UPSTREAM_SDMA);
    switch (random_below(graph, 4)) {
    case 0:
        misdeed.upstream_condition.kind = RT_UPSTREAM_URMA;
        return RT_ERROR_ASYNC_COMPLETION_INVALID;
    case 1:
        misdeed.upstream_condition.post = RANDOM_PICK(graph, uint64_t, 0, (uint64_t)UINT32_MAX + 1);
        return RT_ERROR_ASYNC_COMPLETION_INVALID;
    case 2:
        misdeed.conditions[0] = RT_CONDITIONS_MAX + 1;
        return RT_ERROR_ASYNC_WAIT_OVERFLOW;
    default:
        misdeed.error = 77;
        return (int32_t)misdeed.error;
    }
}

static int32_t pick_misdeed(struct random_graph *graph, uint32_t *lanes)
{
    if (random_one_in(graph, 5))
        return pick_upstream_misdeed(graph);
    declare_culprit(1, 0);
    switch (random_below(graph, 8)) {
    case 0:
        misdeed.condition.kind = RT_CONDITION_EVENT + 1;
        return RT_ERROR_ASYNC_COMPLETION_INVALID;
    case 1:
        misdeed.condition.address = RANDOM_PICK(graph, uint64_t, 0, (uintptr_t)&word + 2);
        return RT_ERROR_ASYNC_COMPLETION_INVALID;
    case 2:
        declare_culprit(RT_CONDITIONS_MAX + 1, 0);
        return RT_ERROR_ASYNC_WAIT_OVERFLOW;
    case 3:
        *lanes = RANDOM_BOTH_AIVS;
        declare_culprit(RT_CONDITIONS_MAX / 2, 0);
        misdeed.conditions[RT_LANE_AIV1]++;
        return RT_ERROR_ASYNC_REGISTRATION_FAILED;
    case 4:
        misdeed.claimed_conditions =
            RANDOM_PICK(graph, uint32_t, RT_CONDITIONS_MAX + 1, UINT32_MAX);
        return RT_ERROR_ASYNC_REGISTRATION_FAILED;
    default:
        declare_culprit(random_below(graph, 2), 0);
        misdeed.error = RANDOM_PICK(graph, uint32_t, RT_ERROR_ASYNC_COMPLETION_INVALID, 77,
                                    INT32_MAX, (uint32_t)INT32_MAX + 1);
        return misdeed.error > INT32_MAX ? RT_ERROR_ASYNC_COMPLETION_INVALID
                                         : (int32_t)misdeed.error;
    }
}

int32_t random_submit_bad_kernel(struct random_graph *graph, uint64_t *task)
{
    /* A scope holds at least three tasks. */
    if (random_one_in(graph, 4) && setting(HOST_OPTION_WAITING_TASKS) < 3) {
        overfill_waits(graph);
        return RT_ERROR_ASYNC_WAIT_OVERFLOW;
    }
    uint32_t lanes = 1 + random_below(graph, RANDOM_MIX);
    int32_t code = pick_misdeed(graph, &lanes);
    *task = submit_culprit(graph, lanes);
    return code;
}
