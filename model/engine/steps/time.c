/* The clock, and the calls that let time pass. */
#include "engine/base/time_math.h"
#include "engine/memory/models/model.h"
#include "engine/processes.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/timed/timed.h"
#include "engine/schedule/transfers.h"
#include "engine/steps/stepping.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/timed_waits.h"

static int64_t clock_seen_ns; /* the latest time that any thread was shown */

void time_reset(void)
{
    clock_seen_ns = 0;
}

int64_t engine_now(void)
{
    return machine.now;
}

/* What the clock shows does not depend on the order of steps, so it is no switch point. */
static struct thread *take_clock_step(void)
{
    struct thread *thread = step_announce(STEP_CLOCK, 0, 0, ORDER_RELAXED);
    if (!spin_poll(thread)) {
        if (machine.scheduler.times_every_step || machine.now >= horizon.time_ns)
            step_offer(thread, step_call_cost(thread));
        else
            step_pass(thread, step_call_cost(thread));
    }
    /* Another CPU may have run a little ahead, and shown a later time already. */
    machine.now = clock_seen_ns = time_max(machine.now, clock_seen_ns);
    step_commit(thread, 0);
    return thread;
}

int64_t engine_clock(void)
{
    struct thread *thread = take_clock_step();
    int64_t time_ns = spin_read_clock(thread);
    timed_waits_note_clock(thread, time_ns);
    observe_step(thread, (uint64_t)time_ns, NO_THREAD, 0);
    return time_ns;
}

bool engine_time_reached(int64_t deadline_ns)
{
    struct thread *thread = take_clock_step();
    int64_t now_ns = machine.now + thread->spin->debt_ns;
    bool reached = now_ns >= deadline_ns;
    observe_step(thread, reached, NO_THREAD, 0);
    if (!reached) {
        spin_note_deadline(thread, deadline_ns);
        thread->steps->last_in_time_ns = now_ns;
    } else if (thread->steps->last_in_time_ns && deadline_ns > thread->steps->last_in_time_ns &&
               deadline_ns != thread->steps->expired_deadline_ns) {
        thread->steps->expired_deadline_ns = deadline_ns;
        diagnosis_note_expired_spin(thread);
    }
    return reached;
}

bool engine_test_deadline(int64_t deadline_ns)
{
    bool reached = engine_time_reached(deadline_ns);
    timed_waits_test(machine.current, deadline_ns, reached);
    return reached;
}

int64_t engine_cpu_time(bool whole_process)
{
    struct thread *thread = take_clock_step();
    int64_t total_ns = thread->spin->debt_ns;
    spin_read_clock(thread);
    for (struct thread *member = thread->process->threads; member;
         member = member->next_in_process) {
        if (member == thread || whole_process)
            total_ns += machine.scheduler.cpu_time_ns(member);
    }
    observe_step(thread, (uint64_t)total_ns, NO_THREAD, 0);
    return total_ns;
}

int64_t engine_thread_cpu_time(uint32_t thread)
{
    return machine.scheduler.cpu_time_ns(machine_thread(thread));
}

static void commit_quietly(struct thread *thread, int64_t duration_ns)
{
    step_commit(thread, 0);
    observe_step(thread, (uint64_t)duration_ns, NO_THREAD, 0);
}

/* It changes nothing, so it is no switch point either. */
void engine_spin_hint(void)
{
    enum { PAUSE_NS = 30 }; /* x86's takes from about 10 to about 140 cycles, by the model */
    struct thread *thread = step_announce(STEP_COMPUTE, 0, 0, ORDER_RELAXED);
    if (!spin_poll(thread)) {
        if (machine.scheduler.times_every_step || machine.now >= horizon.time_ns)
            step_offer(thread, PAUSE_NS);
        else
            step_pass(thread, PAUSE_NS);
    }
    commit_quietly(thread, PAUSE_NS);
}

static void yield(struct thread *thread)
{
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
    timed_yield(thread, cost_ns);
}

void engine_yield(void)
{
    struct thread *thread = step_announce(STEP_YIELD, 0, 0, ORDER_RELAXED);
    timed_waits_yield(thread);
    yield(thread);
    timed_waits_resume(thread, false);
}

static void let_time_pass(struct thread *thread, struct suspension how)
{
    thread->step.kind = STEP_RESUME;
    for (;;) {
        int64_t cpu_ns = how.work_ns ? machine.scheduler.cpu_time_ns(thread) : 0;
        if (step_suspend(thread, how) != WAIT_INTERRUPTED)
            break;
        if (how.work_ns && how.work_ns != TIME_NEVER)
            how.work_ns = time_max(1, how.work_ns + cpu_ns - machine.scheduler.cpu_time_ns(thread));
        if (step_interrupt_wait(thread))
            break;
    }
    commit_quietly(thread, 0);
}

static void sleep_for(struct thread *thread, int64_t duration_ns)
{
    model_drain(thread);
    let_time_pass(thread, (struct suspension){.state = THREAD_ASLEEP,
                                              .what = "sleep",
                                              .deadline_ns = time_add(machine.now, duration_ns),
                                              .awaited = NO_THREAD});
}

void engine_sleep(int64_t duration_ns)
{
    struct thread *thread = step_announce(STEP_SLEEP, 0, 0, ORDER_RELAXED);
    int64_t actual_ns = machine.scheduler.sleep_ns(thread->host, time_max(0, duration_ns));
    if (spin_pause(thread, SPIN_SLEEPING, actual_ns)) {
        commit_quietly(thread, duration_ns);
        thread->crossing.has_waited = true;
        if (thread->crossing.attention.interrupted)
            step_interrupt_wait(thread);
        return;
    }
    /* It empties the store buffer, so others must be able to get in before it. */
    if (machine.scheduler.times_every_step || (machine.is_exact && machine.memory != MEMORY_SC))
        step_offer(thread, step_call_cost(thread));
    else
        step_pass(thread, 0);
    commit_quietly(thread, duration_ns);
    sleep_for(thread, actual_ns);
}

void engine_compute(int64_t duration_ns)
{
    struct thread *thread = step_announce(STEP_COMPUTE, 0, 0, ORDER_RELAXED);
    spin_progress(thread);
    step_offer(thread, thread->step_ns);
    commit_quietly(thread, duration_ns);
    if (duration_ns <= 0)
        return;
    enum work_plan plan = machine.scheduler.plan_work(duration_ns);
    if (plan == WORK_IS_DONE) {
        thread->step.kind = STEP_RESUME;
        commit_quietly(thread, 0);
    } else if (plan == WORK_SUSPENDS) {
        const char *what = duration_ns == TIME_NEVER ? "endless computation" : NULL;
        let_time_pass(thread, (struct suspension){.state = THREAD_RUNNING,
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
    if (thread->spin->running_ahead)
        thread->spin->debt_ns += duration_ns;
    else if (machine.scheduler.times_every_step)
        machine.now += duration_ns;
}

void engine_transfer(const char *host, uint64_t bytes)
{
    struct thread *thread = machine.current;
    uint32_t index = host_find(host);
    engine_step(STEP_CALL, NULL);
    if (index == NO_HOST || index == thread->host->index)
        return;
    model_drain(thread);
    thread->step.kind = STEP_RESUME;
    transfer_wait(thread, index, bytes);
    commit_quietly(thread, 0);
}

uint64_t engine_random(uint64_t bound)
{
    spin_progress(machine.current);
    return choose(CHOICE_GUEST, bound);
}
