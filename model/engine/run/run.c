/* One run, from clearing the last one to its result. */
#include "engine/run/run.h"

#include "engine/base/time_math.h"
#include "engine/memory/address_space.h"
#include "engine/memory/cache.h"
#include "engine/memory/call_stacks.h"
#include "engine/memory/findings.h"
#include "engine/memory/models/model.h"
#include "engine/run/artifacts.h"
#include "engine/run/children.h"
#include "engine/run/crash.h"
#include "engine/run/notes.h"
#include "engine/run/runner.h"
#include "engine/run/threads.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/gate.h"
#include "engine/schedule/modules.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/timed/timed.h"
#include "engine/schedule/track.h"
#include "engine/schedule/transfers.h"
#include "engine/schedule/verdict.h"
#include "engine/simgrid/actors.h"
#include "engine/steps/stepping.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/liveness.h"
#include "engine/wait/timed_waits.h"

struct machine machine;

static bool physical, out_of_memory, paused;

static void reset_parts(void)
{
    address_spaces_reset();
    shadow_reset(); /* before the arena, which holds its list of pages */
    arena_reset();
    agenda_reset();
    actors_reset();
    threads_reset();
    stacks_reset();
    hosts_reset();
    timed_reset();
    transfers_reset();
    observe_reset();
    verdict_reset();
    order_reset();
    model_reset();
    caches_reset();
    call_stacks_reset();
    findings_reset();
    spins_reset();
    quiet_reset();
    diagnosis_reset();
    timed_waits_reset();
    time_reset();
    notes_reset();
    artifacts_reset();
    module_table_reset();
    runner_reset();
    machine = (struct machine){0};
    out_of_memory = paused = false;
}

static void set_up(void)
{
    step_alarm();
    gate_on_attention = step_interrupt_call;
    children_begin_run();
    if (machine.spec->guests->begin_run)
        machine.spec->guests->begin_run();
    machine.scheduler.begin_run();
    runner_start();
}

static void before_switch(struct thread *from)
{
    quiet_stop();
    cache_withdraw();
    liveness_check_stopped(from);
}

static void run_out_of_memory(void)
{
    /* Nothing more may be allocated, and what was being changed may be half done. */
    machine.observer = NULL;
    out_of_memory = true;
    verdict_end(VERDICT_LIMIT, 1, OUT_OF_MEMORY_MESSAGE);
}

static void describe_thread(struct thread *thread, struct thread_info *info)
{
    *info = (struct thread_info){.name = thread_name(thread),
                                 .group = thread->group,
                                 .entry = thread->entry,
                                 .process = thread->process->index,
                                 .parent = thread->parent,
                                 .host = thread->host->index,
                                 .state = thread->state,
                                 .started_ns = thread->account.started_ns,
                                 .ended_ns = thread->account.ended_ns,
                                 .steps = thread->step.ordinal};
    thread_times(thread, info->time_in_ns);
    engine_thread_stack(thread->step.thread, &info->stack_begin, &info->stack_end);
    if (thread->state != THREAD_ENDED) {
        address_space_enter(thread->process);
        gate_backtrace(thread, &info->stack);
    }
    diagnosis_describe_wait(thread, &info->wait);
}

static void list_threads(struct run_result *result)
{
    static struct thread_info *threads;
    threads = lasting_resize(threads, machine.threads.count * sizeof *threads);
    for (uint32_t id = 0; id < machine.threads.count; id++)
        describe_thread(machine_thread(id), &threads[id]);
    /* Whoever looks at the guests' memory next means that of the running or the failed thread. */
    struct thread *shown = result->failed_thread == NO_THREAD
                               ? dispatch_carrier()
                               : machine_thread(result->failed_thread);
    if (shown)
        address_space_enter(shown->process);
    result->threads = threads;
    result->thread_count = machine.threads.count;
}

static void describe_machine(struct run_result *result)
{
    const struct run_spec *spec = machine.spec;
    const int64_t *property = engine_platform()->hosts[0].property;
    int64_t quota_ns = physical && !spec->cpus ? property[HOST_QUOTA] : 0;
    result->quota_millicpus = (uint32_t)(quota_ns * PER_MILLE / property[HOST_QUOTA_PERIOD]);
    result->load_threads = 0;
    for (uint32_t i = 0; physical && i < spec->load_count; i++)
        result->load_threads += spec->loads[i].threads;
}

static struct run_result *fill_result(bool in_detail)
{
    static struct run_result result;
    verdict_fill_result(&result);
    result.digest = machine.digest;
    result.virtual_ns = time_max(machine.now, machine.latest_ns);
    result.steps = machine.steps;
    result.handovers = dispatch_handovers();
    result.physical = physical;
    result.memory = machine.memory;
    result.timing_approximate = spins_were_approximate();
    describe_machine(&result);
    diagnosis_fill_result(&result);
    timed_waits_fill_result(&result);
    runner_fill_result(&result);
    notes_fill_result(&result);
    result.threads_started = machine.threads.count;
    findings_fill_result(&result);
    result.thread_count = result.cpu_count = 0;
    if (in_detail || (result.race_count && !out_of_memory)) {
        list_threads(&result);
        timed_list_cpus(&result);
    }
    return &result;
}

__attribute__((used)) const struct run_result *engine_result_so_far(void)
{
    struct run_result *result = fill_result(true);
    artifacts_fill_result(result);
    return result;
}

static const struct run_result *conclude(void)
{
    if (machine.access_pending)
        step_finish_access();
    cache_withdraw();
    TRACK(ended, verdict_so_far());
    machine.strategy.tracker = NULL;
    bool in_detail =
        (verdict_so_far() != VERDICT_PASS || machine.observer || children_have_crashed()) &&
        !out_of_memory;
    machine.now = time_max(machine.now, machine.latest_ns);
    if (in_detail)
        timed_catch_up();
    struct run_result *result = fill_result(in_detail);
    /* Unpacking and reading them takes about as much memory as the shadow did. */
    if (artifacts_are_packed())
        arena_discard_shadow();
    artifacts_fill_result(result);
    result->digest = machine.digest =
        hash_mix(machine.digest, (uint64_t)result->verdict << 32 | (uint32_t)result->status);
    return result;
}

static const struct run_result *come_back(void)
{
    arena_on_exhaustion(NULL);
    return paused ? NULL : conclude();
}

void run_pause(void)
{
    paused = true;
    dispatch_pause();
}

const struct run_result *run_go_on(void)
{
    crash_guard();
    paused = false;
    arena_on_exhaustion(run_out_of_memory);
    dispatch_go_on();
    return come_back();
}

const struct run_result *run_from_start(const struct run_spec *spec,
                                        const struct strategy *strategy, bool is_physical)
{
    crash_guard();
    reset_parts();
    machine.spec = spec;
    machine.observer = spec->observer;
    machine.races = spec->races && !spec->suppressor;
    machine.keeps_stacks = spec->lists_races || (spec->races && spec->suppressor);
    machine.is_exact = spec->is_exact;
    machine.pause_count = spec->pause_count;
    machine.has_quiet_accesses = !spec->steps_every_access && !spec->is_exact && !spec->pause_count;
    machine.memory = spec->memory == MEMORY_DEFAULT ? engine_memory_model() : spec->memory;
    machine.volatiles = spec->volatiles;
    if (spec->volatiles == VOLATILE_DEFAULT)
        machine.volatiles = machine.memory == MEMORY_WEAK ? VOLATILE_RELAXED : VOLATILE_ORDERED;
    physical = is_physical;
    machine.skips_actors = spec->skips_actors && !physical;
    machine.strategy = *strategy;
    machine.scheduler = physical ? timed_scheduler(&machine.strategy) : picked_scheduler();
    machine.tells_sources = machine.observer || machine.strategy.saw;

    arena_on_exhaustion(run_out_of_memory);
    dispatch_run(&(struct dispatch_hooks){set_up, before_switch, address_space_switch});
    return come_back();
}
