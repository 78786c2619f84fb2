#include "host/workloads/random/errors.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/failure.h"
#include "host/oracle/oracle.h"
#include "port/machine.h"

/* The error may come at any moment of a slow kernel. */
enum { DELAY_MAX_NS = 60000, FILLED_WINDOW_MAX = 8 };
/* The timeouts that are not to expire are so many times the one that is. */
enum { OTHER_TIMEOUTS = 8 };

enum timeout { NO_TIMEOUT, SCHEDULER_TIMEOUT, EXIT_TIMEOUT, RECLAIM_TIMEOUT, TENSOR_TIMEOUT };

struct error_kind {
    const char *name;
    uint32_t weight;
    void (*provoke)(struct random_graph *graph);                       /* or NULL */
    void (*plan)(struct random_graph *graph, struct round_plan *plan); /* or NULL */
    bool (*is_possible)(const struct random_graph *graph);             /* NULL if it always is */
    enum timeout timeout; /* the one that is to expire */
};

/* What the round must come to. */
static struct expectation {
    const struct error_kind *kind; /* NULL if it is to succeed */
    int32_t orchestrator_code, scheduler_code;
    bool scheduler_code_optional; /* the orchestrator's error may end the round first */
    uint64_t doomed_task;         /* never completes; or RT_NO_TASK */
    uint64_t second_doomed_task;  /* runs beside that one; or RT_NO_TASK */
    uint64_t dropped_task;        /* never starts; or RT_NO_TASK */
    bool nothing_runs;
    enum rt_stall_class stall;
    bool orchestration_done;
    int64_t timeout_ns, began_ns;
} expected;

/* --- Errors that come at once --- */

static void report_fatal(struct random_graph *graph)
{
    int32_t code = RANDOM_PICK(graph, int32_t, -3, 0, 1, RT_ERROR_EXPLICIT_ORCH_FATAL, 42);
    workload_compute(1 + random_below(graph, RANDOM_PICK(graph, uint32_t, 3000, DELAY_MAX_NS)));
    rt_report_fatal(graph->rt, code, random_one_in(graph, 2) ? "the workload gives up" : NULL);
    expected.orchestrator_code = code > 0 ? code : RT_ERROR_EXPLICIT_ORCH_FATAL;
}

static void call_badly(struct random_graph *graph)
{
    expected.orchestrator_code = (int32_t)random_call_badly(graph);
}

static void submit_bad_kernel(struct random_graph *graph)
{
    expected.scheduler_code = random_submit_bad_kernel(graph, &expected.doomed_task);
    expected.scheduler_code_optional = random_one_in(graph, 6);
    if (expected.scheduler_code_optional)
        report_fatal(graph);
}

static bool has_small_window(const struct random_graph *graph)
{
    return graph->retires &&
           random_ring_size(HOST_OPTION_TASK_WINDOW, RT_RINGS - 1) <= FILLED_WINDOW_MAX;
}

/* Submits as many tasks as the last ring holds, and one more. Those from `split` on are in a scope
 * of their own. */
static void overfill_window(struct random_graph *graph, const struct rt_task *first, uint32_t split,
                            void (*change_scope)(struct random_graph *graph))
{
    random_enter_depth(graph, RT_RINGS - 1);
    for (uint32_t i = 0; i < random_ring_size(HOST_OPTION_TASK_WINDOW, RT_RINGS - 1); i++) {
        if (rt_is_fatal(graph->rt))
            workload_fail("a ring refused a task while it still had a slot");
        if (i == split)
            change_scope(graph);
        random_submit(graph, i == 0 ? first : &(struct rt_task){.kernels = RT_DUMMY});
    }
}

static void nest_scope(struct random_graph *graph)
{
    random_begin_scope(graph, false);
}

static void overfill_scopes(struct random_graph *graph)
{
    bool nested = random_one_in(graph, 2);
    overfill_window(graph, &(struct rt_task){.kernels = RT_AIV(RANDOM_MEDIUM)},
                    nested ? 1 + random_below(graph, 3) : UINT32_MAX, nest_scope);
    expected.orchestrator_code = nested ? RT_ERROR_FLOW_CONTROL_DEADLOCK : RT_ERROR_SCOPE_DEADLOCK;
}

static bool retires(const struct random_graph *graph)
{
    return graph->retires;
}

static void overfill_heap(struct random_graph *graph)
{
    random_enter_depth(graph, 1);
    random_allocate_units(graph, 1);
    /* The second would wrap to nothing if it were rounded up. */
    struct rt_tensor output = stock_output(RT_UINT8, 1, 1);
    output.buffer_size =
        RANDOM_PICK(graph, uint64_t, UINT64_MAX,
                    (uint64_t)setting_of_ring(HOST_OPTION_HEAP, 1) - RT_HEAP_ALIGNMENT + 1);
    random_allocate(graph, (struct rt_arg[]){rt_output(&output)});
    expected.orchestrator_code = RT_ERROR_HEAP_RING_DEADLOCK;
}

static void misreport_core(struct random_graph *graph, struct round_plan *plan)
{
    plan->misreporting_core = (int32_t)random_below(graph, plan->config.cluster_count * RT_LANES);
    plan->thread_fails = expected.nothing_runs = true;
}

static void spoil_config(struct random_graph *graph, struct round_plan *plan)
{
    random_spoil_config(graph, &plan->config);
    plan->config_refused = plan->thread_fails = expected.nothing_runs = true;
}

/* --- Errors that need long waits --- */

static bool waits_long(const struct random_graph *graph)
{
    return graph->timeout_ns != 0 && graph->retires;
}

/* The schedulers stop at once, and do not see out what was submitted. */
static void abandon_work(struct random_graph *graph)
{
    /* An earlier task behind the long one could fill the ring, and delay the error. */
    random_pause(graph);
    random_enter_depth(graph, 1);
    struct rt_task task = {RT_AIC(RANDOM_LONG), .allow_early_resolve = random_one_in(graph, 2)};
    struct rt_dependency producer = {.task = random_submit(graph, &task)};
    task = (struct rt_task){RT_AIV(RANDOM_QUICK), .dependencies = &producer, .dependency_count = 1};
    expected.dropped_task = random_submit(graph, &task);
    random_pause(graph);
    report_fatal(graph);
}

static struct rt_task overlong_task(struct random_graph *graph, uint32_t lanes)
{
    workload_declare_kernel(
        RANDOM_CULPRIT,
        &(struct workload_kernel){"overlong", .duration_ns = graph->timeout_ns / 2 * 3});
    struct rt_task task = random_task_of(lanes, RANDOM_CULPRIT);
    task.allow_early_resolve = random_one_in(graph, 2);
    return task;
}

static void stall_kernel(struct random_graph *graph)
{
    uint32_t lanes = 1 + random_below(graph, RANDOM_MIX);
    struct rt_task task = overlong_task(graph, lanes);
    task.block_count = 1 + random_below(graph, random_room(lanes));
    expected.doomed_task = random_submit_like(graph, &task);
    expected.scheduler_code = RT_ERROR_SCHEDULER_TIMEOUT;
    expected.stall = RT_STALL_RUNNING;
}

/* The pauses keep other tasks from taking their cores. */
static void stall_two_kernels(struct random_graph *graph)
{
    random_enter_depth(graph, 1);
    random_reserve(graph, (struct random_cost){.tasks = 2});
    random_pause(graph);
    struct rt_task task = overlong_task(graph, RANDOM_AIC);
    expected.doomed_task = random_submit(graph, &task);
    task = overlong_task(graph, RANDOM_AIV);
    task.block_count = 2;
    expected.second_doomed_task = random_submit(graph, &task);
    random_pause(graph);
    expected.scheduler_code = RT_ERROR_SCHEDULER_TIMEOUT;
    expected.stall = RT_STALL_RUNNING;
}

static void stall_condition(struct random_graph *graph)
{
    expected.doomed_task = random_submit_endless_wait(graph);
    expected.scheduler_code = RT_ERROR_SCHEDULER_TIMEOUT;
    expected.stall = RT_STALL_READY;
}

/* A scheduler whose clock began before the last submit needs a second turn to see that all is
 * still. */
static void stall_orchestrator(struct random_graph *graph)
{
    workload_compute(graph->timeout_ns / 2 * 5);
    expected.scheduler_code = RT_ERROR_SCHEDULER_TIMEOUT;
    expected.stall = RT_STALL_ORCHESTRATOR;
}

static void await_overlong_task(struct random_graph *graph)
{
    random_enter_depth(graph, 1);
    struct rt_tensor output = stock_output(RT_INT32, 1, 1);
    struct rt_task task = overlong_task(graph, RANDOM_AIV);
    task.args = (struct rt_arg[]){rt_output(&output)};
    task.arg_count = 1;
    expected.doomed_task = random_submit(graph, &task);
    if (random_one_in(graph, 2))
        rt_get_tensor_data(graph->rt, &output, (uint32_t[]){0, 0});
    else
        rt_set_tensor_data(graph->rt, &output, (uint32_t[]){0, 0}, 1);
    expected.orchestrator_code = RT_ERROR_TENSOR_WAIT_TIMEOUT;
}

static void renew_last_scope(struct random_graph *graph)
{
    random_enter_depth(graph, RT_RINGS - 1);
}

static void block_window(struct random_graph *graph)
{
    random_pause(graph);
    struct rt_task task = overlong_task(graph, RANDOM_AIC);
    overfill_window(graph, &task, 1, renew_last_scope);
    expected.orchestrator_code = RT_ERROR_FLOW_CONTROL_DEADLOCK;
}

static void exceed_heap(struct random_graph *graph)
{
    random_enter_depth(graph, 1);
    random_allocate_units(graph,
                          (uint32_t)(setting_of_ring(HOST_OPTION_HEAP, 1) / RT_HEAP_ALIGNMENT) + 1);
    expected.orchestrator_code = RT_ERROR_HEAP_RING_DEADLOCK;
}

static void exceed_pool(struct random_graph *graph)
{
    random_fill_pool(graph, 1);
    expected.orchestrator_code = RT_ERROR_DEP_POOL_OVERFLOW;
}

static void exceed_tensormap(struct random_graph *graph)
{
    random_fill_tensormap(graph, 1);
    expected.orchestrator_code = RT_ERROR_TENSORMAP_OVERFLOW;
}

static void fail_a_thread(struct random_graph *graph, struct round_plan *plan)
{
    (void)graph;
    plan->thread_fails = true;
}

static void exit_late(struct random_graph *graph)
{
    struct rt_task task = overlong_task(graph, RANDOM_AIV);
    expected.doomed_task = random_submit_like(graph, &task);
    random_pause(graph);
    report_fatal(graph);
}

/* --- The round --- */

static const struct error_kind kinds[] = {
    {"a reported error", 10, .provoke = report_fatal},
    {"a bad call", 10, .provoke = call_badly},
    {"a bad kernel", 10, .provoke = submit_bad_kernel},
    {"full scopes", 2, overfill_scopes, .is_possible = has_small_window},
    {"a heap that a scope fills", 1, overfill_heap, .is_possible = retires},
    {"a core with a false id", 1, .plan = misreport_core},
    {"a bad configuration", 2, .plan = spoil_config},
    {"an error behind a long kernel", 1, abandon_work, .is_possible = waits_long},
    {"an overlong kernel", 4, stall_kernel, .timeout = SCHEDULER_TIMEOUT},
    {"two overlong kernels", 2, stall_two_kernels, .timeout = SCHEDULER_TIMEOUT},
    {"an endless condition", 2, stall_condition, .timeout = SCHEDULER_TIMEOUT},
    {"a stuck orchestrator", 1, stall_orchestrator, .timeout = SCHEDULER_TIMEOUT},
    {"a tensor that comes late", 1, await_overlong_task, .timeout = TENSOR_TIMEOUT},
    {"a blocked ring", 1, block_window, NULL, has_small_window, RECLAIM_TIMEOUT},
    {"an output above the heap's size", 1, exceed_heap, .timeout = RECLAIM_TIMEOUT},
    {"too many edges", 2, exceed_pool, NULL, random_can_fill_pool, RECLAIM_TIMEOUT},
    {"too many writes", 1, exceed_tensormap, NULL, random_can_fill_tensormap, RECLAIM_TIMEOUT},
    {"a core that exits late", 1, exit_late, fail_a_thread, .timeout = EXIT_TIMEOUT},
};

static const struct error_kind *draw_kind(struct random_graph *graph)
{
    enum { WEIGHT_MAX = 10 };
    for (;;) {
        const struct error_kind *kind = &kinds[random_below(graph, COUNT_OF(kinds))];
        if (random_below(graph, WEIGHT_MAX) < kind->weight &&
            (kind->timeout == NO_TIMEOUT || waits_long(graph)) &&
            (!kind->is_possible || kind->is_possible(graph)))
            return kind;
    }
}

static void set_timeouts(struct rt_config *config, enum timeout expiring, int64_t timeout_ns)
{
    int64_t *const timeouts[] = {
        [SCHEDULER_TIMEOUT] = &config->scheduler_timeout_ns,
        [EXIT_TIMEOUT] = &config->exit_timeout_ns,
        [RECLAIM_TIMEOUT] = &config->reclaim_timeout_ns,
        [TENSOR_TIMEOUT] = &config->tensor_timeout_ns,
    };
    for (enum timeout timeout = SCHEDULER_TIMEOUT; timeout <= TENSOR_TIMEOUT; timeout++)
        *timeouts[timeout] = timeout == expiring ? timeout_ns : OTHER_TIMEOUTS * timeout_ns;
}

void random_plan_error(struct random_graph *graph, struct round_plan *plan)
{
    expected = (struct expectation){.doomed_task = RT_NO_TASK,
                                    .second_doomed_task = RT_NO_TASK,
                                    .dropped_task = RT_NO_TASK,
                                    .timeout_ns = graph->timeout_ns,
                                    .began_ns = machine_timestamp()};
    bool is_last = workload_round() + 1 == setting(HOST_OPTION_ROUNDS);
    if (random_one_in(graph, 4) || is_last || !setting(HOST_OPTION_ERRORS) ||
        setting(HOST_OPTION_HUNG_CORE) != HOST_OPTION_UNSET)
        return;
    expected.kind = draw_kind(graph);
    printf("random: round %u is to fail by %s\n", workload_round(), expected.kind->name);
    plan->fails = true;
    if (expected.kind->timeout != NO_TIMEOUT)
        set_timeouts(&plan->config, expected.kind->timeout, graph->timeout_ns);
    if (expected.kind->plan)
        expected.kind->plan(graph, plan);
}

bool random_error_is_planned(void)
{
    return expected.kind != NULL;
}

void random_provoke_error(struct random_graph *graph)
{
    if (expected.kind->provoke)
        expected.kind->provoke(graph);
    if (expected.orchestrator_code != RT_OK && !rt_is_fatal(graph->rt))
        workload_fail("the runtime went on after %s", expected.kind->name);
}

static void check_refused(uint64_t task, const struct rt_tensor *output)
{
    if (task != RT_NO_TASK || output->buffer != 0 || output->creator != RT_NO_TASK)
        workload_fail("after a fatal error, a submit gave a task, or an output with a buffer");
}

/* After a fatal error every call is harmless, even a bad one, and the first code stays. */
void random_check_aftermath(struct random_graph *graph)
{
    struct rt_orchestrator *rt = graph->rt;
    expected.orchestration_done = !rt_is_fatal(rt);
    if (expected.orchestration_done)
        return;
    int32_t word = 1;
    const uint32_t origin[] = {0};
    struct rt_tensor tensor = rt_tensor_make((uintptr_t)&word, RT_INT32, 1, (uint32_t[]){1});
    rt_set_tensor_data(rt, &tensor, origin, 2);
    if (word != 1 || rt_get_tensor_data(rt, &tensor, origin) != 0)
        workload_fail("the orchestrator accessed a tensor after a fatal error");

    tensor.creator = 0;
    struct rt_tensor other = tensor;
    check_refused(rt_submit(rt, &(struct rt_task){RT_DUMMY, ARGS(rt_output(&tensor))}), &tensor);
    check_refused(rt_alloc_tensors(rt, (struct rt_arg[]){rt_output(&other)}, 1), &other);
    rt_get_tensor_data(rt, NULL, origin);
    rt_scope_begin(rt, RT_SCOPE_MANUAL + 1);
    rt_scope_end(rt);
    if (expected.orchestrator_code != RT_OK && random_one_in(graph, 2))
        rt_report_fatal(rt, expected.orchestrator_code + 1, "a second error");
}

static void check_codes(const struct rt_result *result)
{
    int32_t orchestrator = result->orch_error_code, scheduler = result->sched_error_code;
    if (orchestrator == expected.orchestrator_code &&
        (scheduler == expected.scheduler_code ||
         (scheduler == RT_OK && expected.scheduler_code_optional)))
        return;
    if (scheduler == RT_ERROR_SCHEDULER_TIMEOUT && expected.scheduler_code != scheduler) {
        struct rt_result stalled = *result;
        stalled.orch_error_code = RT_OK;
        failure_of_runtime(&stalled, false);
    }
    workload_fail("%s should give orch_error_code=%d sched_error_code=%d, but gave %d and %d",
                  expected.kind->name, expected.orchestrator_code, expected.scheduler_code,
                  orchestrator, scheduler);
}

/* The device was at rest, so the watchdog's counts add up. */
static void check_stall(const struct rt_stall *stall, struct oracle_counts counts)
{
    uint32_t running = expected.stall == RT_STALL_RUNNING;
    running += expected.second_doomed_task != RT_NO_TASK;
    uint32_t waiting = counts.published - counts.completed - counts.ready;
    if (stall->detail != expected.stall || stall->completed != counts.completed ||
        stall->total != counts.published || stall->running != running ||
        stall->ready != counts.ready - running || stall->waiting != waiting ||
        stall->orchestration_done != expected.orchestration_done)
        workload_fail("the watchdog reported detail=%d completed=%u/%u running=%u ready=%u "
                      "waiting=%u orch_done=%d, where %d %u/%u %u %u %u %d was so",
                      (int)stall->detail, stall->completed, stall->total, stall->running,
                      stall->ready, stall->waiting, stall->orchestration_done, (int)expected.stall,
                      counts.completed, counts.published, running, counts.ready - running, waiting,
                      expected.orchestration_done);
    /* Tasks at the gate could keep others from the cores. */
    if (expected.stall == RT_STALL_READY && counts.gated == 0 && counts.ready != 1)
        workload_fail("a task's condition that never holds kept other tasks from completing");
    /* A scheduler whose own cores only wait at the gate may be the first to report. */
    bool may_name_none = !running || (counts.gated > 0 && setting(HOST_OPTION_AICPU_THREADS) > 2);
    bool names_none = stall->stuck_core == -1 && stall->stuck_task == RT_NO_TASK;
    bool names_culprit = running &&
                         (stall->stuck_task == expected.doomed_task ||
                          stall->stuck_task == expected.second_doomed_task) &&
                         oracle_has_run_on(stall->stuck_task, (uint32_t)stall->stuck_core);
    if (!names_culprit && !(names_none && may_name_none))
        workload_fail("the watchdog wrongly reported stuck_task_id=%" PRId64 " stuck_core=%d",
                      (int64_t)stall->stuck_task, stall->stuck_core);
}

static void check_duration(void)
{
    int64_t elapsed_ns = machine_timestamp() - expected.began_ns;
    bool timed = expected.kind->timeout != NO_TIMEOUT;
    int64_t earliest_ns = timed ? expected.timeout_ns : 0;
    int64_t latest_ns = (timed ? OTHER_TIMEOUTS / 2 : 1) * expected.timeout_ns;
    if (elapsed_ns < earliest_ns || elapsed_ns >= latest_ns)
        workload_fail("%s ended the round %s", expected.kind->name,
                      elapsed_ns < earliest_ns ? "before its timeout"
                                               : "only after a timeout that should play no part");
}

void random_judge_error(const struct rt_result *result)
{
    struct oracle_counts counts = oracle_counts();
    check_codes(result);
    if (expected.stall != RT_STALL_NONE)
        check_stall(&result->stall, counts);
    if (expected.timeout_ns != 0)
        check_duration();
    if (result->completed_tasks != counts.completed)
        workload_fail("the runtime counted %u completed tasks, where %u were",
                      result->completed_tasks, counts.completed);
    if (expected.doomed_task != RT_NO_TASK && oracle_progress_of(expected.doomed_task).completed)
        workload_fail("a task was completed in spite of %s", expected.kind->name);
    if ((expected.nothing_runs && counts.dispatched != 0) ||
        (expected.dropped_task != RT_NO_TASK && oracle_progress_of(expected.dropped_task).started))
        workload_fail("a task ran after %s", expected.kind->name);
}
