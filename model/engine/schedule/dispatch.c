#include "engine/schedule/dispatch.h"

#include "engine/cpus/cpu.h"
#include "engine/cpus/load.h"
#include "engine/cpus/quota.h"
#include "engine/memory/cache.h"
#include "engine/run/verdict.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/thread.h"
#include "engine/simgrid/actor.h"
#include "engine/wait/liveness.h"

#include <stdlib.h>

static void *driver_context;
/* The thread whose stack we stand on, even while no thread is current. */
static struct thread *carrier;

static struct alarm *take_alarm(void)
{
    struct alarm *alarm = agenda_next();
    if (!alarm)
        verdict_end(VERDICT_LIMIT, STATUS_TIMED_OUT, "virtual time has run out, after 292 years");
    agenda_cancel(alarm);
    return alarm;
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
    int64_t earned_ns = time_min(++machine.stints / STINTS_FOR_A_NANOSECOND, LONG_RUN_LOOKAHEAD_NS);
    return time_max(2 * host->property[HOST_MEMORY_LATENCY], earned_ns);
}

static void start_stint(struct cpu *cpu)
{
    const struct host *host = cpu->host;
    machine.running_cpu = cpu;
    machine.lookahead_ns = noise_below(lookahead_bound(host));
    machine.horizon = time_min(time_add(agenda_next_time(), machine.lookahead_ns),
                               machine.now + cpu->head->turn_left_ns);
    machine.horizon = time_min(machine.horizon, quota_next_stop(host, machine.now));
    if (host->property[HOST_STEAL_INTERVAL])
        machine.horizon = time_min(machine.horizon, cpu->theft_begin_ns);
}

static struct thread *run_cpu(struct cpu *cpu)
{
    cpu_advance(cpu, cpu->due);
    struct thread *thread = cpu->head;
    assert(thread && !thread->work_left_ns);
    if (thread->load) {
        load_rest(thread);
        return NULL;
    }
    if (thread->suspended)
        thread_finish_work(thread);
    if (is_stolen(cpu)) {
        thread_set_state(thread, THREAD_STARVED);
        cpu_withhold(cpu, cpu->theft_end_ns - machine.now);
        return NULL;
    }
    start_stint(cpu);
    return thread;
}

static struct thread *next_physical(void)
{
    for (;;) {
        int64_t time_ns = agenda_next_time();
        struct alarm *alarm = take_alarm();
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

static uint32_t enabled_place(uint32_t id)
{
    uint32_t low = 0, high = machine.enabled.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (machine.enabled.items[middle]->thread < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_enabled_at(const struct thread *thread, uint32_t place)
{
    return place < machine.enabled.count && machine.enabled.items[place] == &thread->step;
}

void dispatch_enable(struct thread *thread)
{
    uint32_t place = enabled_place(thread->step.thread);
    (void)VECTOR_PUSH(machine.enabled);
    const struct step **items = machine.enabled.items;
    for (uint32_t i = machine.enabled.count - 1; i > place; i--)
        items[i] = items[i - 1];
    items[place] = &thread->step;
}

void dispatch_disable(struct thread *thread)
{
    uint32_t place = enabled_place(thread->step.thread);
    if (!is_enabled_at(thread, place))
        return;
    const struct step **items = machine.enabled.items;
    for (machine.enabled.count--; place < machine.enabled.count; place++)
        items[place] = items[place + 1];
}

/* Sleeps that end within the timer's slack of one another end together, so that they can race. */
static void jump_to_next_alarm(void)
{
    int64_t time_ns = agenda_next_time();
    struct alarm *alarm = take_alarm();
    machine.now = time_max(machine.now, time_add(time_ns, thread_alarm_slack(alarm)));
    machine.steps_at_jump = machine.steps;
    alarm->ring(alarm);
}

static struct thread *next_picked(const struct thread *from)
{
    while (agenda_next_time() <= machine.now || !machine.enabled.count) {
        if (agenda_next_time() <= machine.now) {
            struct alarm *alarm = take_alarm();
            alarm->ring(alarm);
        } else {
            jump_to_next_alarm();
        }
    }
    machine.horizon = agenda_next_time();

    uint32_t count = machine.enabled.count, picked = 0;
    if (count > 1) {
        uint32_t running = from ? enabled_place(from->step.thread) : count;
        if (from && !is_enabled_at(from, running))
            running = count;
        picked =
            machine.strategy.pick(machine.strategy.self, machine.enabled.items, count, running);
        assert(picked < count);
    }
    return machine_thread(machine.enabled.items[picked]->thread);
}

static void hand_over(void **from_context, struct thread *to)
{
    if (!to->actor)
        to->actor = actor_take(to->host->index);
    carrier = to;
    gate_crossing = &to->crossing;
    machine.result.handovers += !actor_is_running(to->actor);
    actor_switch(from_context, to->actor, to->context);
}

static struct thread *choose_next(const struct thread *from)
{
    struct thread *next = machine.physical ? next_physical() : next_picked(from);
    thread_set_state(next, THREAD_RUNNING);
    return next;
}

void dispatch(struct thread *from)
{
    machine.current = NULL;
    machine.latest_ns = time_max(machine.latest_ns, machine.now);
    cache_withdraw();
    struct cpu *cpu = machine.running_cpu;
    if (cpu) {
        machine.running_cpu = NULL;
        cpu_plan(cpu);
    }
    if (!from->process->test_case->progress_sources)
        liveness_check(from->process->test_case);
    else if (from->suspended && !from->can_progress_alone && !from->spin.parked)
        liveness_check_main_thread(from->process);

    struct thread *next = choose_next(from);
    if (next != from) {
        if (from->state == THREAD_ENDED)
            thread_release(from);
        hand_over(&from->context, next);
    }
    machine.current = from;
}

void dispatch_preempt(struct thread *thread)
{
    struct cpu *cpu = thread->cpu;
    cpu_catch_up(cpu);
    if (!thread->turn_left_ns)
        cpu_end_turn(cpu);
    bool throttled = cpu->host->quota_ns && quota_time_of(cpu->host, cpu->time) > machine.now;
    if (cpu->head != thread || throttled)
        thread_set_state(thread, THREAD_STARVED);
    dispatch(thread);
}

void dispatch_offer(struct thread *thread)
{
    if (machine.enabled.count > 1 || machine.now >= machine.horizon)
        dispatch(thread);
}

bool dispatch_stands_on(const struct thread *thread)
{
    return thread == carrier;
}

static void (*begin_run)(void);

static void start_first_thread(void)
{
    void *abandoned;
    begin_run();
    hand_over(&abandoned, choose_next(NULL));
}

/* Setting up has a context of its own, so that it can end the run as any thread can. */
void dispatch_run(void (*set_up)(void))
{
    static _Alignas(16) char stack[256 << 10];
    carrier = NULL;
    begin_run = set_up;
    context_switch(&driver_context, context_create(stack + sizeof stack, start_first_thread));
}

void dispatch_end_run(void)
{
    void *abandoned;
    machine.current = NULL;
    context_switch(&abandoned, driver_context);
    abort();
}
