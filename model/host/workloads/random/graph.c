/* The random workload: it draws the settings, and then each round's style and steps. */
#include "host/workloads/random/graph.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/workloads/random/errors.h"
#include "port/machine.h"

/* A larger graph might not fit the default rings unless tasks retire. */
enum { UNRETIRED_TASKS_MAX = 1000 };

static struct random_graph the_graph;

static void draw_modes(struct random_graph *graph)
{
    bool sized = setting_is_given(HOST_OPTION_TASK_WINDOW) || setting_is_given(HOST_OPTION_HEAP) ||
                 setting_is_given(HOST_OPTION_DEP_POOL) || setting_is_given(HOST_OPTION_TENSORMAP);
    bool all_fits = !sized && setting(HOST_OPTION_TASKS) <= UNRETIRED_TASKS_MAX;
    setting_suggest(HOST_OPTION_SERIAL_ORCHESTRATION, random_one_in(graph, 16) && all_fits);
    setting_suggest(HOST_OPTION_KEEP_TASKS, random_one_in(graph, 32) && all_fits);
    setting_suggest(HOST_OPTION_LAUNCH_ORDER, random_below(graph, 2));
    graph->retires = !setting(HOST_OPTION_SERIAL_ORCHESTRATION) && !setting(HOST_OPTION_KEEP_TASKS);
}

static void draw_sizes(struct random_graph *graph)
{
    graph->large = random_one_in(graph, 128);
    uint32_t to_wrap = random_below(graph, RANDOM_PICK(graph, uint32_t, 3, 8));
    setting_suggest(HOST_OPTION_INITIAL_TOKEN,
                    random_one_in(graph, 2) ? RT_TOKEN_MAX - to_wrap : 0);
    if (!graph->large) {
        setting_suggest(HOST_OPTION_UNRELEASED, RANDOM_PICK(graph, int64_t, 1, 2, 3, 256, 256));
        setting_suggest(HOST_OPTION_WAITING_TASKS, RANDOM_PICK(graph, int64_t, 1, 2, 2, 64));
    }
    if (graph->large || !graph->retires)
        return;
    setting_suggest(HOST_OPTION_TENSORMAP, RANDOM_PICK(graph, int64_t, 6, 8, 16, 1024));
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        setting_suggest_for_ring(HOST_OPTION_TASK_WINDOW, ring,
                                 RANDOM_PICK(graph, int64_t, 4, 4, 4, 8, 8, 64));
        setting_suggest_for_ring(HOST_OPTION_HEAP, ring,
                                 RANDOM_PICK(graph, int64_t, 6, 7, 12, 64) * RT_HEAP_ALIGNMENT);
        setting_suggest_for_ring(HOST_OPTION_DEP_POOL, ring,
                                 RANDOM_PICK(graph, int64_t, 7, 16, 16, 24, 40, 512));
    }
}

static int64_t shortest_timeout(void)
{
    static const enum host_option_id others[] = {
        HOST_OPTION_RECLAIM_TIMEOUT, HOST_OPTION_TENSOR_TIMEOUT, HOST_OPTION_DEINIT_TIMEOUT};
    int64_t shortest_ns = setting(HOST_OPTION_SCHEDULER_TIMEOUT);
    for (uint32_t i = 0; i < COUNT_OF(others); i++)
        if (setting(others[i]) != HOST_OPTION_UNSET && setting(others[i]) < shortest_ns)
            shortest_ns = setting(others[i]);
    return shortest_ns;
}

static void print_settings(void)
{
    static const enum host_option_id drawn[] = {
        HOST_OPTION_GRAPH_SEED, HOST_OPTION_CLUSTERS,     HOST_OPTION_AICPU_THREADS,
        HOST_OPTION_ROUNDS,     HOST_OPTION_TASK_WINDOW,  HOST_OPTION_INITIAL_TOKEN,
        HOST_OPTION_UNRELEASED, HOST_OPTION_WAITING_TASKS};
    char line[256];
    int length = 0;
    for (uint32_t i = 0; i < COUNT_OF(drawn); i++) {
        const struct host_option *option = &host_options[drawn[i]];
        for (uint32_t ring = 0; ring < (option->per_ring ? RT_RINGS : 1); ring++)
            length += snprintf(line + length, sizeof line - (size_t)length, "%s%s%s%" PRId64,
                               ring ? "" : " ", ring ? "" : option->name, ring ? "," : "=",
                               setting_of_ring(drawn[i], ring));
    }
    printf("random:%s%s%s\n", line,
           setting(HOST_OPTION_SERIAL_ORCHESTRATION) ? " serial-orchestration=on" : "",
           setting(HOST_OPTION_KEEP_TASKS) ? " keep-tasks=on" : "");
}

static void prepare(void)
{
    if (setting(HOST_OPTION_GRAPH_SEED) == HOST_OPTION_UNSET)
        setting_suggest(HOST_OPTION_GRAPH_SEED, (int64_t)machine_random(UINT32_MAX));
    struct random_graph *graph = &the_graph;
    graph->state = (uint64_t)setting(HOST_OPTION_GRAPH_SEED);
    /* Past 32, a set of clusters no longer fits a word of 32 bits. */
    bool wide = random_one_in(graph, 256);
    setting_suggest(HOST_OPTION_CLUSTERS,
                    wide ? RT_CLUSTERS_MAX - random_below(graph, 3) : 1 + random_below(graph, 4));
    setting_suggest(HOST_OPTION_AICPU_THREADS, 2 + random_below(graph, RT_SCHEDULERS_MAX));
    setting_suggest(HOST_OPTION_ROUNDS, wide ? 1 : RANDOM_PICK(graph, int64_t, 1, 2, 2, 2, 3));
    draw_modes(graph);
    draw_sizes(graph);
    /* One time for all kernels would undo those that are meant to be long. */
    if (setting(HOST_OPTION_LONG_WAITS) && !setting_is_given(HOST_OPTION_KERNEL_TIME) &&
        !setting_is_given(HOST_OPTION_KERNEL_SPREAD))
        graph->timeout_ns = shortest_timeout();
    print_settings();
    if (random_one_in(graph, 4))
        random_check_views(graph);
}

static struct random_style draw_style(struct random_graph *graph)
{
    struct random_style style;
    style.lanes = RANDOM_PICK(graph, uint32_t, 0, 0, 0, 0, RANDOM_AIC, RANDOM_AIV, RANDOM_MIX);
    style.kernel = RANDOM_PICK(graph, int32_t, RT_NO_KERNEL, RT_NO_KERNEL, RANDOM_QUICK,
                               RANDOM_MEDIUM, RANDOM_EVEN);
    style.early_odds = RANDOM_PICK(graph, uint32_t, 1, 1, 2, 2, 8);
    style.blocks_odds = RANDOM_PICK(graph, uint32_t, 1, 3, 3, 12);
    style.async_odds = RANDOM_PICK(graph, uint32_t, 2, 12, 12, 40);
    style.chain_odds = RANDOM_PICK(graph, uint32_t, 1, 4, 4);
    style.short_scopes = random_one_in(graph, 3);
    style.pace_ns = RANDOM_PICK(graph, uint32_t, 1, 1, 8000);
    return style;
}

static void plan_round(struct round_plan *plan)
{
    struct random_graph *graph = &the_graph;
    *graph = (struct random_graph){
        .state = mix((uint64_t)setting(HOST_OPTION_GRAPH_SEED)) + workload_round(),
        .retires = graph->retires,
        .large = graph->large,
        .timeout_ns = graph->timeout_ns,
    };
    graph->style = draw_style(graph);
    random_plan_error(graph, plan);
    graph->patient =
        random_one_in(graph, 12) && !plan->fails && graph->timeout_ns && graph->retires;
    if (graph->patient)
        plan->config.scheduler_timeout_ns = plan->config.reclaim_timeout_ns =
            plan->config.tensor_timeout_ns = graph->timeout_ns;
}

static void declare_kernels(int64_t timeout_ns)
{
    const struct workload_kernel kernels[] = {
        [RANDOM_QUICK] = {.name = "quick"},
        [RANDOM_MEDIUM] = {"medium", .duration_ns = 3000, .spread_ns = 2000},
        [RANDOM_SLOW] = {"slow", .duration_ns = 40000, .spread_ns = 30000},
        [RANDOM_EVEN] = {"even", .duration_ns = 10000},
        [RANDOM_ASYNC] = {"async", .duration_ns = 1000, .conditions = 2, .transfer_ns = 10000},
        [RANDOM_ASYNC_FULL] = {"async-full", .conditions = RT_CONDITIONS_MAX,
                               .transfer_ns = 100000},
        [RANDOM_GATE] = {"gate", .duration_ns = 2 * HOST_MILLISECOND},
        [RANDOM_LONG] = {"long", .duration_ns = timeout_ns / 4},
        [RANDOM_PATIENT] = {"patient", .duration_ns = timeout_ns / 5 * 3},
    };
    for (uint32_t id = 0; id < COUNT_OF(kernels); id++)
        workload_declare_kernel((int32_t)id, &kernels[id]);
}

/* False if the scope had no room for the step. */
static bool take_step(struct random_graph *graph)
{
    if (graph->style.short_scopes && random_one_in(graph, 2))
        random_renew_scope(graph);
    switch (random_below(graph, 16)) {
    case 0:
    case 1:
        if (graph->depth < RANDOM_DEPTH_MAX)
            random_begin_scope(graph, random_one_in(graph, 6));
        return true;
    case 2:
        if (graph->depth > 0)
            random_end_scope(graph);
        return true;
    case 3:
        return random_allocate_tensor(graph);
    case 4:
        return random_pass_value(graph);
    case 5:
        if (random_one_in(graph, graph->large ? 1 : 6))
            return random_burst(graph);
        if (random_one_in(graph, 8))
            random_reach_limit(graph);
        return true;
    case 6:
        return random_one_in(graph, 2) ? random_submit_upstream(graph)
                                       : random_submit_any(graph, NULL);
    default:
        return random_submit_any(graph, NULL);
    }
}

static void take_steps(struct random_graph *graph, uint32_t tasks)
{
    while (graph->tasks < tasks && !rt_is_fatal(graph->rt)) {
        /* The simulator cannot see this file's writes. Without this it would take steps that only
         * read the runtime for a spin. */
        workload_compute(RANDOM_STEP_NS + random_below(graph, graph->style.pace_ns));
        if (!take_step(graph))
            random_renew_scope(graph);
    }
}

/* What needs an idle device or an empty tensormap. */
static void open_round(struct random_graph *graph)
{
    bool checks_policy = setting(HOST_OPTION_POLICY) && graph->timeout_ns && graph->retires;
    if (graph->patient)
        random_try_patience(graph);
    else if (random_one_in(graph, 6) && checks_policy)
        random_check_policy(graph);
    else if (random_one_in(graph, 12) && random_can_fill_tensormap(graph))
        random_fill_tensormap(graph, 0);
    random_enter_depth(graph, 0);
}

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    struct random_graph *graph = &the_graph;
    graph->rt = rt;
    declare_kernels(graph->timeout_ns);
    random_begin_upstream();
    if (rt_available_cluster_count(rt) != random_room(RANDOM_AIC) ||
        rt_available_aiv_count(rt) != random_room(RANDOM_AIV))
        workload_fail("the runtime miscounts the device's clusters or AIVs");
    static const char *const names[] = {"x", "y", "z"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        struct rt_tensor whole = stock_external(names[i], RT_FLOAT32, RANDOM_SIDE, RANDOM_SIDE);
        random_add_buffer(graph, &whole);
    }
    uint32_t tasks = (uint32_t)setting(HOST_OPTION_TASKS);
    graph->flags = workload_buffer("flags", ((uint64_t)tasks + 1) * RANDOM_FLAG_BYTES);

    if (random_error_is_planned()) {
        take_steps(graph, random_below(graph, tasks + 1));
        random_provoke_error(graph);
    } else if (tasks > 0) {
        open_round(graph);
    }
    take_steps(graph, tasks);
    /* The runtime ends the scopes that are left open. */
    if (random_one_in(graph, 2))
        random_enter_depth(graph, 0);
    random_check_aftermath(graph);
}

static void judge_round(const struct rt_result *result)
{
    (random_error_is_planned() ? random_judge_error : random_judge_upstream)(result);
}

const struct workload random_workload = {"random",          prepare,    orchestrate,
                                         .transfers = true, plan_round, judge_round};
