/* The clock, and the calls that let time pass. */
#include "engine/cpus/cpu.h"
#include "engine/cpus/host.h"
#include "engine/memory/store_history.h"
#include "engine/run/diagnosis.h"
#include "engine/run/observe.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/stepping.h"
#include "engine/schedule/thread.h"
#include "engine/simgrid/actor.h"

/* Without a CPU model, a shorter computation may end at any point among other threads' steps. A
 * longer one always takes its time, so that it can outlast a timeout. */
enum { TIMELESS_WORK_MAX_NS = 10000000 };

int64_t engine_now(void)
{
    return machine.now;
}

/* What the clock shows does not depend on the order of steps, so it is no switch point. */
static struct thread *take_clock_step(void)
{
    struct thread *thread = step_announce(STEP_CLOCK, 0, 0, ORDER_RELAXED);
    if (!spin_poll(thread)) {
        if (machine.physical || machine.now >= machine.horizon)
            step_offer(thread, step_call_cost(thread));
        else
            step_pass(thread, step_call_cost(thread));
    }
    /* Another CPU may have run a little ahead, and shown a later time already. */
    machine.now = machine.clock_seen_ns = time_max(machine.now, machine.clock_seen_ns);
    step_commit(thread, 0);
    return thread;
}

int64_t engine_clock(void)
{
    struct thread *thread = take_clock_step();
    int64_t time_ns = spin_read_clock(thread);
    observe_step(thread, (uint64_t)time_ns, NO_THREAD, 0);
    return time_ns;
}

bool engine_time_reached(int64_t deadline_ns)
{
    struct thread *thread = take_clock_step();
    int64_t now_ns = machine.now + thread->spin.debt_ns;
    bool reached = now_ns >= deadline_ns;
    observe_step(thread, reached, NO_THREAD, 0);
    if (!reached) {
        spin_note_deadline(thread, deadline_ns);
        thread->last_in_time_ns = now_ns;
    } else if (thread->last_in_time_ns && deadline_ns > thread->last_in_time_ns &&
               deadline_ns != thread->expired_deadline_ns) {
        thread->expired_deadline_ns = deadline_ns;
        diagnosis_note_expired_wait(thread, spin_name(thread->spin.manner), thread->spin.began_ns);
    }
    return reached;
}

static int64_t cpu_time_of(const struct thread *thread)
{
    if (machine.physical)
        return thread->cpu_ns;
    int64_t time_in_ns[THREAD_STATE_COUNT];
    thread_times(thread, time_in_ns);
    return time_in_ns[THREAD_RUNNING] + time_in_ns[THREAD_SPINNING];
}

int64_t engine_cpu_time(bool whole_process)
{
    struct thread *thread = take_clock_step();
    int64_t total_ns = thread->spin.debt_ns;
    spin_read_clock(thread);
    for (struct thread *member = thread->process->threads; member;
         member = member->next_in_process) {
        if (member != thread && !whole_process)
            continue;
        if (member->cpu)
            cpu_catch_up(member->cpu);
        total_ns += cpu_time_of(member);
    }
    observe_step(thread, (uint64_t)total_ns, NO_THREAD, 0);
    return total_ns;
}

static void commit_quietly(struct thread *thread, int64_t duration_ns)
{
    step_commit(thread, 0);
    observe_step(thread, (uint64_t)duration_ns, NO_THREAD, 0);
}

void engine_yield(void)
{
    struct thread *thread = step_announce(STEP_YIELD, 0, 0, ORDER_RELAXED);
    struct cpu *cpu = thread->cpu;
    bool alone = cpu && cpu->count == 1;
    int64_t cost_ns = alone ? step_call_cost(thread) : thread->host->property[HOST_YIELD_COST];
    if (spin_pause(thread, SPIN_YIELDING, cost_ns)) {
        commit_quietly(thread, 0);
        return;
    }
    if (!cpu || alone) {
        step_offer(thread, cost_ns);
        commit_quietly(thread, 0);
        return;
    }
    commit_quietly(thread, 0);
    int64_t spread_ns = time_scale(cost_ns, thread->host->property[HOST_JITTER]);
    machine.now += cost_ns - spread_ns + noise_below(2 * spread_ns);
    thread->turn_left_ns = 0;
    dispatch_preempt(thread);
}

static void let_time_pass(struct thread *thread, const struct suspension *how)
{
    thread->step.kind = STEP_RESUME;
    thread_suspend(thread, how);
    commit_quietly(thread, 0);
}

static void sleep_for(struct thread *thread, const char *what, int64_t duration_ns)
{
    stale_drain(thread);
    let_time_pass(thread, &(struct suspension){.state = THREAD_ASLEEP,
                                               .what = what,
                                               .deadline_ns = time_add(machine.now, duration_ns),
                                               .awaited = NO_THREAD});
}

static int64_t stretch(const struct host *host, int64_t duration_ns)
{
    const int64_t *property = host->property;
    if (!machine.physical)
        return duration_ns;
    int64_t factor =
        choose_between(property[HOST_SLEEP_STRETCH_MIN], property[HOST_SLEEP_STRETCH_MAX]);
    return time_add(time_scale(duration_ns, factor), choose_between(0, property[HOST_TIMER_SLACK]));
}

void engine_sleep(int64_t duration_ns)
{
    struct thread *thread = step_announce(STEP_SLEEP, 0, 0, ORDER_RELAXED);
    int64_t actual_ns = stretch(thread->host, time_max(0, duration_ns));
    if (spin_pause(thread, SPIN_SLEEPING, actual_ns)) {
        commit_quietly(thread, duration_ns);
        return;
    }
    if (machine.physical)
        step_offer(thread, step_call_cost(thread));
    else
        step_tick();
    commit_quietly(thread, duration_ns);
    sleep_for(thread, "sleep", actual_ns);
}

void engine_compute(int64_t duration_ns)
{
    struct thread *thread = step_announce(STEP_COMPUTE, 0, 0, ORDER_RELAXED);
    spin_progress(thread);
    step_offer(thread, thread->step_ns);
    commit_quietly(thread, duration_ns);
    if (duration_ns <= 0)
        return;
    if (machine.physical && duration_ns < machine.horizon - machine.now) {
        machine.now += duration_ns;
        thread->step.kind = STEP_RESUME;
        commit_quietly(thread, 0);
    } else if (machine.physical || duration_ns > TIMELESS_WORK_MAX_NS || choose(CHOICE_WORK, 2)) {
        const char *what = duration_ns == TIME_NEVER ? "endless computation" : NULL;
        let_time_pass(thread, &(struct suspension){.state = THREAD_RUNNING,
                                                   .what = what,
                                                   .work_ns = duration_ns,
                                                   .deadline_ns = TIME_NEVER,
                                                   .awaited = NO_THREAD});
    }
}

void engine_charge(int64_t duration_ns)
{
    struct thread *thread = machine.current;
    if (duration_ns <= 0)
        return;
    if (thread->spin.running_ahead)
        thread->spin.debt_ns += duration_ns;
    else if (machine.physical)
        machine.now += duration_ns;
}

void engine_transfer(const char *host, uint64_t bytes)
{
    struct thread *thread = machine.current;
    uint32_t index = host_find(host);
    engine_step(STEP_CALL, NULL);
    if (index != NO_HOST && index != thread->host->index)
        sleep_for(thread, "transfer", simgrid_transfer_ns(thread->host->index, index, bytes));
}

uint64_t engine_random(uint64_t bound)
{
    spin_progress(machine.current);
    return choose(CHOICE_GUEST, bound);
}
