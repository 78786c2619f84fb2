/* The scheduler of physical runs: the thread whose CPU is furthest behind runs next. */
#include "engine/schedule/timed/timed.h"

#include "engine/base/compiler.h"
#include "engine/base/profile.h"
#include "engine/base/time_math.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/timed/load.h"
#include "engine/schedule/timed/placement.h"
#include "engine/schedule/timed/quota.h"

static struct {
    VECTOR(struct cpu *) cpus;
    int64_t stints; /* stretches that a thread has run in one go */
} timed;

void timed_reset(void)
{
    timed = (__typeof__(timed)){0};
    running_cpu = NULL;
}

static void add_host(struct host *host)
{
    host->cpus = engine_allocate(host->cpu_count * sizeof *host->cpus);
    for (uint32_t core = 0; core < host->cpu_count; core++) {
        struct cpu *cpu = &host->cpus[core];
        cpu->host = host;
        cpu->core = core;
        cpu->index = timed.cpus.count;
        *VECTOR_PUSH(timed.cpus) = cpu;
    }
    if (host->quota_ns)
        host->period_phase_ns = choose_between(0, host->property[HOST_QUOTA_PERIOD] - 1);
}

void timed_catch_up(void)
{
    for (uint32_t i = 0; i < timed.cpus.count; i++)
        cpu_catch_up(timed.cpus.items[i]);
}

void timed_list_cpus(struct run_result *result)
{
    static struct cpu_info *infos;
    infos = lasting_resize(infos, timed.cpus.count * sizeof *infos);
    for (uint32_t i = 0; i < timed.cpus.count; i++) {
        const struct cpu *cpu = timed.cpus.items[i];
        infos[i] = (struct cpu_info){cpu->host->index, cpu->core, cpu->host->owner, cpu->busy_ns};
    }
    result->cpus = infos;
    result->cpu_count = timed.cpus.count;
}

static void begin_run(void)
{
    noise_reset();
    for (uint32_t i = 0; i < machine.spec->load_count; i++)
        load_start(&machine.spec->loads[i]);
}

static void leave(void)
{
    struct cpu *cpu = running_cpu;
    if (cpu) {
        running_cpu = NULL;
        cpu_plan(cpu);
    }
}

/* Thefts are drawn only around moments at which a CPU runs code, which a memoryless gap allows. */
static bool is_stolen(struct cpu *cpu)
{
    const int64_t *property = cpu->host->property;
    if (!property[HOST_STEAL_INTERVAL])
        return false;
    while (cpu->theft_end_ns <= machine.now) {
        int64_t from_ns = machine.now - property[HOST_STEAL_MAX];
        if (cpu->theft_end_ns)
            from_ns = time_max(from_ns, cpu->theft_end_ns);
        cpu->theft_begin_ns = from_ns + choose_exponential(property[HOST_STEAL_INTERVAL]);
        cpu->theft_end_ns = cpu->theft_begin_ns +
                            choose_between(property[HOST_STEAL_MIN], property[HOST_STEAL_MAX]);
    }
    return cpu->theft_begin_ns <= machine.now;
}

/* A thread may run ahead of the other CPUs by about the time that their stores need to reach it.
 * That spares a hand-over at every step, and varies how CPUs interleave. In a long run, where
 * nanoseconds matter less and hand-overs more, the lead grows to a few microseconds. */
static int64_t lookahead_bound(const struct host *host)
{
    enum { STINTS_FOR_A_NANOSECOND = 16, LONG_RUN_LOOKAHEAD_NS = 2000 };
    int64_t earned_ns = time_min(++timed.stints / STINTS_FOR_A_NANOSECOND, LONG_RUN_LOOKAHEAD_NS);
    return time_max(2 * host->property[HOST_MEMORY_LATENCY], earned_ns);
}

static void start_stint(struct cpu *cpu)
{
    const struct host *host = cpu->host;
    running_cpu = cpu;
    /* A lone thread has nobody to be ahead of, and its start is then the same for every seed. */
    horizon.lookahead_ns = machine.threads.count > 1 ? noise_below(lookahead_bound(host)) : 0;
    horizon.time_ns = time_min(time_add(agenda_next_time(), horizon.lookahead_ns),
                               machine.now + cpu->head->use.turn_left_ns);
    if (host_can_stop(host)) {
        cpu->stood_ns = machine.now - service_now(host);
        horizon.time_ns = time_min(horizon.time_ns, quota_next_stop(host, machine.now));
    }
    if (host->property[HOST_STEAL_INTERVAL])
        horizon.time_ns = time_min(horizon.time_ns, cpu->theft_begin_ns);
}

static struct thread *run_cpu(struct cpu *cpu)
{
    cpu_advance(cpu, cpu->due);
    struct thread *thread = cpu->head;
    assert(thread && !thread->use.work_left_ns);
    if (thread->use.load) {
        load_rest(thread);
        return NULL;
    }
    if (thread->suspended) {
        thread_end_suspension(thread, true);
        cpu_stop_yielding(thread);
    }
    if (is_stolen(cpu)) {
        thread_set_state(thread, THREAD_STARVED);
        cpu_withhold(cpu, cpu->theft_end_ns - machine.now);
        return NULL;
    }
    start_stint(cpu);
    return thread;
}

static struct thread *next(const struct thread *from)
{
    (void)from;
    for (;;) {
        int64_t time_ns = agenda_next_time();
        struct alarm *alarm = dispatch_take_alarm();
        machine.now = time_ns;
        if (alarm->ring) {
            alarm->ring(alarm);
            continue;
        }
        struct thread *thread = run_cpu(CONTAINER_OF(alarm, struct cpu, alarm));
        if (thread)
            return thread;
    }
}

static void preempt(struct thread *thread)
{
    struct cpu *cpu = thread->cpu;
    cpu_catch_up(cpu);
    if (!thread->use.turn_left_ns)
        cpu_end_turn(cpu);
    /* A host that is only slow does not show as starving its threads at every tick. */
    int64_t soon_ns = machine.now + (cpu->host->profile ? PROFILE_TICK_NS : 0);
    bool throttled = host_can_stop(cpu->host) && quota_time_of(cpu->host, cpu->time) > soon_ns;
    if (cpu->head != thread || throttled)
        thread_set_state(thread, THREAD_STARVED);
    dispatch(thread);
}

static void hold_if_asked(struct thread *thread)
{
    int64_t hold_ns = machine.strategy.hold(machine.strategy.self, &thread->step, machine.now);
    if (hold_ns > 0)
        thread_suspend(thread, &(struct suspension){.state = THREAD_STARVED,
                                                    .deadline_ns = time_add(machine.now, hold_ns),
                                                    .awaited = NO_THREAD});
}

static void offer(struct thread *thread, int64_t cost_ns)
{
    machine.now += cost_ns;
    if (machine.strategy.hold)
        hold_if_asked(thread);
    if (machine.now >= horizon.time_ns)
        preempt(thread);
}

void timed_yield(struct thread *thread, int64_t cost_ns)
{
    int64_t spread_ns = time_scale(cost_ns, thread->host->property[HOST_JITTER]);
    machine.now += cost_ns - spread_ns + noise_below(2 * spread_ns);
    thread->use.turn_left_ns = 0;
    preempt(thread);
}

static void pass(int64_t cost_ns)
{
    machine.now += cost_ns;
}

static enum work_plan plan_work(int64_t duration_ns)
{
    if (duration_ns >= horizon.time_ns - machine.now)
        return WORK_SUSPENDS;
    machine.now += duration_ns;
    return WORK_IS_DONE;
}

static int64_t suspend(struct thread *thread, const struct suspension *how)
{
    if (how->work_ns)
        cpu_burn(thread, how->work_ns, how->yields);
    else
        placement_leave(thread);
    return how->deadline_ns;
}

/* Gives false for a thread that has yet to find a CPU. */
static bool rouse(struct thread *thread)
{
    if (thread->cpu)
        cpu_rouse(thread);
    bool on_cpu = thread->cpu && thread->cpu->head == thread;
    thread_set_state(thread, on_cpu ? THREAD_RUNNING : THREAD_STARVED);
    return thread->cpu != NULL;
}

static int64_t cost_ns(const struct host *host, enum host_property cost)
{
    return choose_around(host->property[cost], host);
}

static void resume(struct thread *thread)
{
    if (!rouse(thread))
        agenda_set(&thread->alarm, machine.now + cost_ns(thread->host, HOST_WAKE_LATENCY));
}

static void ring(struct thread *thread)
{
    if (!rouse(thread))
        placement_arrive(thread);
}

static void remove_thread(struct thread *thread)
{
    if (thread->cpu)
        placement_leave(thread);
}

static int64_t lateness_ns(const struct host *host)
{
    return choose_between(0, host->property[HOST_TIMER_SLACK]);
}

static int64_t sleep_ns(const struct host *host, int64_t duration_ns)
{
    int64_t factor = choose_between(host->property[HOST_SLEEP_STRETCH_MIN],
                                    host->property[HOST_SLEEP_STRETCH_MAX]);
    return time_add(time_scale(duration_ns, factor), lateness_ns(host));
}

static int64_t store_delay_ns(const int64_t *property)
{
    return property[HOST_MEMORY_LATENCY];
}

static int64_t cpu_time_ns(const struct thread *thread)
{
    if (thread->cpu)
        cpu_catch_up(thread->cpu);
    return thread->use.cpu_ns;
}

/* Linux wakes the one that has waited longest. */
static uint64_t choose_waiter(uint32_t count)
{
    (void)count;
    return 0;
}

struct scheduler timed_scheduler(const struct strategy *strategy)
{
    return (struct scheduler){.begin_run = begin_run,
                              .add_host = add_host,
                              .leave = leave,
                              .next = next,
                              .offer = offer,
                              .pass = pass,
                              .plan_work = plan_work,
                              .suspend = suspend,
                              .resume = resume,
                              .ring = ring,
                              .remove = remove_thread,
                              .cost_ns = cost_ns,
                              .sleep_ns = sleep_ns,
                              .lateness_ns = lateness_ns,
                              .store_delay_ns = store_delay_ns,
                              .cpu_time_ns = cpu_time_ns,
                              .choose_waiter = choose_waiter,
                              .times_every_step = true,
                              .runs_freely = !strategy->hold};
}
