/* One run, from clearing the last one to its result. */
#include "engine/cpus/cpu.h"
#include "engine/cpus/host.h"
#include "engine/cpus/load.h"
#include "engine/memory/store_history.h"
#include "engine/run/crash.h"
#include "engine/run/diagnosis.h"
#include "engine/run/notes.h"
#include "engine/run/runner.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/stepping.h"
#include "engine/schedule/thread.h"
#include "engine/simgrid/actor.h"

#include <string.h>

struct machine machine;

static void clear_last_run(void)
{
    for (uint32_t id = 0; id < machine.threads.count; id++) {
        const struct thread *thread = machine_thread(id);
        if (thread->stack)
            stack_clean(thread->stack, thread->stack_low);
    }
    shadow_reset();
    arena_reset();
    agenda_reset();
    actors_reset();
    stacks_reset();
    order_reset();

    observe_reset();
    notes_reset();
    /* The evidence is long, and its count says how much of it holds. */
    memset(&machine, 0, offsetof(struct machine, result.evidence));
    machine.result.evidence_count = 0;
}

static void set_up(void)
{
    const struct run_spec *spec = machine.spec;
    step_alarm();
    stale_reset();
    if (spec->guests->begin_run)
        spec->guests->begin_run();
    if (machine.physical) {
        noise_begin();
        for (uint32_t i = 0; i < spec->load_count; i++)
            load_start(&spec->loads[i]);
    }
    runner_start();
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
                                 .started_ns = thread->started_ns,
                                 .ended_ns = thread->ended_ns,
                                 .steps = thread->step.ordinal};
    thread_times(thread, info->time_in_ns);
    engine_thread_stack(thread->step.thread, &info->stack_begin, &info->stack_end);
    if (thread->state != THREAD_ENDED)
        gate_backtrace(thread, &info->stack);
    diagnosis_describe_wait(thread, &info->wait);
}

static void list_threads_and_cpus(struct run_result *result)
{
    static struct thread_info *threads;
    static struct cpu_info *cpus;
    threads = lasting_resize(threads, machine.threads.count * sizeof *threads);
    cpus = lasting_resize(cpus, machine.cpus.count * sizeof *cpus);
    for (uint32_t id = 0; id < machine.threads.count; id++)
        describe_thread(machine_thread(id), &threads[id]);
    for (uint32_t i = 0; i < machine.cpus.count; i++) {
        const struct cpu *cpu = machine.cpus.items[i];
        cpus[i] = (struct cpu_info){cpu->host->index, cpu->core, cpu->host->owner, cpu->busy_ns};
    }
    result->threads = threads;
    result->thread_count = machine.threads.count;
    result->cpus = cpus;
    result->cpu_count = machine.cpus.count;
}

static void describe_machine(struct run_result *result)
{
    const struct run_spec *spec = machine.spec;
    const int64_t *property = engine_platform()->hosts[0].property;
    int64_t quota_ns = machine.physical && !spec->cpus ? property[HOST_QUOTA] : 0;
    result->quota_millicpus = (uint32_t)(quota_ns * PER_MILLE / property[HOST_QUOTA_PERIOD]);
    result->load_threads = 0;
    for (uint32_t i = 0; machine.physical && i < spec->load_count; i++)
        result->load_threads += spec->loads[i].threads;
}

static void list_expired_waits(struct run_result *result)
{
    const struct process *process = result->failed_thread == NO_THREAD
                                        ? machine.last_to_give_up
                                        : machine_thread(result->failed_thread)->process;
    result->expired_waits = process ? process->expired_waits : NULL;
    result->expired_wait_count = process ? process->expired_wait_count : 0;
}

static struct run_result *fill_result(bool in_detail)
{
    struct run_result *result = &machine.result;
    result->message = result->message ? result->message : "";
    result->digest = machine.digest;
    result->virtual_ns = time_max(machine.now, machine.latest_ns);
    result->steps = machine.steps;
    result->physical = machine.physical;
    result->memory = machine.memory;
    describe_machine(result);
    list_expired_waits(result);
    result->processes = machine.process_infos.items;
    result->process_count = machine.process_infos.count;
    result->cases = machine.case_infos;
    result->case_count = machine.case_infos ? machine.spec->case_count : 0;
    notes_fill_result(result);
    result->thread_count = result->cpu_count = 0;
    if (in_detail)
        list_threads_and_cpus(result);
    return result;
}

__attribute__((used)) const struct run_result *engine_snapshot(void)
{
    return fill_result(true);
}

static const struct run_result *conclude(void)
{
    enum verdict verdict = machine.result.verdict;
    bool in_detail = (verdict != VERDICT_PASS || machine.observer) && !machine.out_of_memory;
    machine.now = time_max(machine.now, machine.latest_ns);
    for (uint32_t i = 0; in_detail && i < machine.cpus.count; i++)
        cpu_catch_up(machine.cpus.items[i]);
    machine.digest =
        hash_mix(machine.digest, (uint64_t)verdict << 32 | (uint32_t)machine.result.status);
    return fill_result(in_detail);
}

const struct run_result *engine_run(const struct run_spec *spec)
{
    crash_guard();
    clear_last_run();
    machine.spec = spec;
    machine.observer = spec->observer;
    machine.races = spec->races;
    machine.pause_count = spec->pause_count;
    machine.memory = spec->memory == MEMORY_DEFAULT ? hosts_memory_model() : spec->memory;
    machine.physical = spec->strategy->begin(spec->strategy->self, spec->seed);
    /* A strategy may choose its functions for each run. */
    machine.strategy = *spec->strategy;
    machine.plainly_timed = machine.physical && !machine.strategy.hold;
    machine.tells_sources = machine.observer || machine.strategy.saw;
    machine.result.failed_thread = NO_THREAD;

    machine.running = true;
    dispatch_run(set_up);
    machine.running = false;
    return conclude();
}
