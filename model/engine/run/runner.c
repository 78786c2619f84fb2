#include "engine/run/runner.h"

#include "engine/base/time_math.h"
#include "engine/memory/address_space.h"
#include "engine/run/threads.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/modules.h"
#include "engine/schedule/track.h"
#include "engine/schedule/verdict.h"
#include "engine/wait/liveness.h"
#include "engine/wait/pause.h"

static struct {
    VECTOR(struct process *) processes;
    struct test_case *cases;
    struct case_info *case_infos;
    uint32_t cases_started, cases_running;
    struct alarm time_limit;
} runner;

void runner_reset(void)
{
    runner = (__typeof__(runner)){0};
}

void runner_fill_result(struct run_result *result)
{
    static struct process_info *infos;
    static uint32_t capacity;
    if (runner.processes.count > capacity) {
        infos = lasting_resize(infos, runner.processes.capacity * sizeof *infos);
        capacity = runner.processes.capacity;
    }
    for (uint32_t i = 0; i < runner.processes.count; i++)
        infos[i] = runner.processes.items[i]->info;
    result->processes = infos;
    result->process_count = runner.processes.count;
    module_table_report(result);
    result->cases = runner.case_infos;
    result->case_count = runner.case_infos ? machine.spec->case_count : 0;
}

static struct host *host_of(struct process *process)
{
    uint32_t index = host_find(process->spec->host);
    return host_get(index == NO_HOST ? 0 : index, process);
}

static void process_main(void *argument)
{
    const struct process *process = argument;
    machine.spec->guests->main(process->spec->program);
}

static void start_process(struct alarm *alarm)
{
    struct process *process = CONTAINER_OF(alarm, struct process, start_alarm);
    process->info.started_ns = machine.now;
    process->test_case->progress_sources--;
    struct thread *thread = thread_create(process, host_of(process), NULL, process_main, process,
                                          (struct stack_request){0});
    thread_ring(&thread->alarm);
}

static void kill_process(struct process *process)
{
    while (process->replacement)
        process = process->replacement;
    if (process->ended)
        return;
    process->info.killed = true;
    runner_end_process(process, -9);
}

static void kill_on_time(struct alarm *alarm)
{
    struct process *process = CONTAINER_OF(alarm, struct process, kill_alarm);
    process->test_case->progress_sources--;
    kill_process(process);
    if (!process->test_case->progress_sources)
        liveness_check(process->test_case);
}

static void plan(struct process *process, struct alarm *alarm, int64_t delay_ns)
{
    agenda_set(alarm, time_min(TIME_NEVER - 1, time_add(machine.now, delay_ns)));
    process->test_case->progress_sources++;
}

static void call_off(struct process *process, struct alarm *alarm)
{
    process->test_case->progress_sources -= alarm->place != 0;
    agenda_cancel(alarm);
}

struct process *runner_process(uint32_t index)
{
    assert(index < runner.processes.count);
    return runner.processes.items[index];
}

struct process *runner_add_process(struct test_case *test_case, const struct process_spec *spec)
{
    if (runner.processes.count == ENGINE_PROCESSES_MAX)
        verdict_end(VERDICT_LIMIT, 1, "more than %d processes in one run", ENGINE_PROCESSES_MAX);
    struct process *process = engine_allocate(sizeof *process);
    process->index = runner.processes.count;
    process->spec = spec;
    process->test_case = test_case;
    process->start_alarm.ring = start_process;
    process->kill_alarm.ring = kill_on_time;
    process->info = (struct process_info){.name = spec->name,
                                          .case_index = test_case->index,
                                          .started_ns = TIME_NEVER,
                                          .ended_ns = TIME_NEVER,
                                          .parent = NO_PROCESS};
    return *VECTOR_PUSH(runner.processes) = process;
}

static void launch_process(struct test_case *test_case, const struct process_spec *spec, bool alone)
{
    struct process *process = runner_add_process(test_case, spec);
    test_case->live_processes++;

    int64_t spread_ns = host_of(process)->property[HOST_PROCESS_START_SPREAD];
    int64_t lag_ns =
        machine.scheduler.times_every_step && !alone ? choose_between(0, spread_ns) : 0;
    plan(process, &process->start_alarm, time_add(spec->start_after_ns, lag_ns));
    if (spec->killed) {
        uint64_t span_ns = (uint64_t)time_max(0, spec->kill_latest_ns - spec->kill_earliest_ns);
        plan(process, &process->kill_alarm,
             spec->kill_earliest_ns + (int64_t)choose(CHOICE_GUEST, span_ns + 1));
    }
}

static _Noreturn void time_out(const char *message)
{
    for (uint32_t i = 0; i < runner.cases_started; i++)
        runner.case_infos[i].hung = runner.cases[i].live_processes > 0;
    verdict_end(VERDICT_TIMEOUT, STATUS_TIMED_OUT, "%s", message);
}

static void case_timed_out(struct alarm *alarm)
{
    (void)alarm;
    time_out("a case has reached its time limit");
}

static void run_timed_out(struct alarm *alarm)
{
    (void)alarm;
    time_out("the whole run has reached its time limit");
}

static void start_case(void)
{
    const struct run_spec *run = machine.spec;
    uint32_t index = runner.cases_started++;
    const struct case_spec *spec = &run->cases[index];
    struct test_case *test_case = &runner.cases[index];
    assert(spec->process_count > 0);
    test_case->index = index;
    test_case->info = &runner.case_infos[index];
    test_case->first_process = runner.processes.count;
    test_case->pauses = pauses_create();
    runner.case_infos[index].started_ns = machine.now;
    runner.cases_running++;
    for (uint32_t i = 0; i < spec->process_count; i++)
        launch_process(test_case, &spec->processes[i],
                       run->case_count == 1 && spec->process_count == 1);
    test_case->time_limit.ring = case_timed_out;
    if (run->case_timeout_ns)
        agenda_set(&test_case->time_limit, time_add(machine.now, run->case_timeout_ns));
}

static void start_waiting_cases(void)
{
    const struct run_spec *run = machine.spec;
    while (runner.cases_started < run->case_count &&
           (!run->max_parallel || runner.cases_running < run->max_parallel))
        start_case();
    if (!runner.cases_running)
        verdict_pass();
}

void runner_start(void)
{
    const struct run_spec *run = machine.spec;
    runner.cases = engine_allocate(run->case_count * sizeof *runner.cases);
    runner.case_infos = arena_take(run->case_count * sizeof *runner.case_infos);
    for (uint32_t i = 0; i < run->case_count; i++)
        runner.case_infos[i] =
            (struct case_info){run->cases[i].name, TIME_NEVER, TIME_NEVER, false};
    runner.time_limit.ring = run_timed_out;
    if (run->timeout_ns)
        agenda_set(&runner.time_limit, run->timeout_ns);
    start_waiting_cases();
}

static void clear_away(struct process *process, int status)
{
    if (process->live_threads || runner.processes.count > 1)
        track_everything();
    process->info.status = status;
    process->info.ended_ns = machine.now;
    process->ended = true;
    call_off(process, &process->start_alarm);
    if (!process->replacement)
        call_off(process, &process->kill_alarm);
    address_space_enter(process);
    threads_end_all(process);
    if (machine.spec->guests->process_ended)
        machine.spec->guests->process_ended(process->index);
    address_space_end(process);
    if (dispatch_carrier())
        address_space_enter(dispatch_carrier()->process);
}

/* The runner does not wait for orphans. */
static void end_leftovers(const struct test_case *test_case)
{
    for (uint32_t i = test_case->first_process; i < runner.processes.count; i++) {
        struct process *process = runner.processes.items[i];
        if (process->test_case != test_case)
            continue;
        call_off(process, &process->kill_alarm);
        if (!process->ended) {
            process->info.killed = process->info.abandoned = true;
            clear_away(process, -SIGKILL);
        }
    }
}

void runner_end_process(struct process *process, int status)
{
    struct process_info *info = &process->info;
    if (status && !info->killed && info->verdict == VERDICT_PASS) {
        info->status = status;
        info->ended_ns = machine.now;
        engine_fail(VERDICT_EXIT_STATUS, status, "%s exited with status %d", info->name, status);
    }
    clear_away(process, status);

    struct test_case *test_case = process->test_case;
    if (process->is_child || process->replacement || --test_case->live_processes)
        return;
    end_leftovers(test_case);
    agenda_cancel(&test_case->time_limit);
    runner.case_infos[test_case->index].ended_ns = machine.now;
    runner.cases_running--;
    start_waiting_cases();
}

void engine_process_exit(int status)
{
    struct thread *thread = machine.current;
    const struct tracker *tracker = machine.strategy.tracker;
    if (tracker && !status && runner.processes.count == 1 && machine.spec->case_count == 1)
        tracker->leaves(tracker->self);
    engine_step(STEP_EXIT, NULL);
    if (!status)
        thread_exit(thread, HOST_PROCESS_END_COST);
    runner_end_process(thread->process, status);
    dispatch(thread);
    __builtin_unreachable();
}

void engine_process_kill(uint32_t process)
{
    struct thread *thread = machine.current;
    engine_step(STEP_CALL, NULL);
    kill_process(runner_process(process));
    if (thread->state == THREAD_ENDED)
        dispatch(thread);
}

uint32_t engine_process(void)
{
    return machine.current->process->index;
}

uint32_t engine_case(void)
{
    return machine.current->process->test_case->index;
}

uint32_t engine_parent_process(void)
{
    const struct process *process = machine.current->process;
    int32_t parent = process->spec->parent;
    return parent < 0 ? NO_PROCESS : process->test_case->first_process + (uint32_t)parent;
}

void engine_set_image(const char *path, uintptr_t base, size_t size)
{
    struct process_info *info = &machine.current->process->info;
    info->image_path = path;
    info->image_base = base;
    info->image_size = size;
}
