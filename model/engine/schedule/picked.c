/* The scheduler of unphysical runs: the strategy picks among the enabled threads, and time jumps
 * when there are none, or as timers.h says. */
#include "engine/base/compiler.h"
#include "engine/base/time_math.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/timers.h"
#include "engine/schedule/track.h"

/* A shorter computation may end at any point among other threads' steps. A longer one always takes
 * its time, so that it can outlast a timeout. */
enum { TIMELESS_WORK_MAX_NS = 10000000 };
enum { STORE_DELAY_NS = 100000 };

static VECTOR(const struct step *) enabled; /* sorted by thread */
static uint32_t early_count;                /* of those, the ones whose timers have yet to end */
static uint64_t steps_since_jump;           /* but for those of computations */
static bool must_rouse;                     /* see rouse_parked_threads */

static void begin_run(void)
{
    enabled = (__typeof__(enabled)){0};
    early_count = 0;
    must_rouse = false;
    steps_since_jump = 0;
    timers_reset();
}

static uint32_t enabled_place(uint32_t id)
{
    uint32_t low = 0, high = enabled.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (enabled.items[middle]->thread < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_enabled_at(const struct thread *thread, uint32_t place)
{
    return place < enabled.count && enabled.items[place] == &thread->step;
}

static void list(struct thread *thread)
{
    uint32_t place = enabled_place(thread->step.thread);
    (void)VECTOR_PUSH(enabled);
    const struct step **items = enabled.items;
    for (uint32_t i = enabled.count - 1; i > place; i--)
        items[i] = items[i - 1];
    items[place] = &thread->step;
}

static void list_early(struct thread *thread)
{
    thread->timer.state = TIMER_EARLY;
    agenda_cancel(&thread->alarm);
    early_count++;
    must_rouse |= machine.is_exact && !thread->suspension.rouse;
    list(thread);
}

static void drop_timer(struct thread *thread)
{
    early_count -= thread->timer.state == TIMER_EARLY;
    thread->timer.state = TIMER_NONE;
}

static void enable(struct thread *thread)
{
    if (thread->timer.state != TIMER_EARLY)
        list(thread);
    drop_timer(thread);
    thread_set_state(thread, THREAD_RUNNING);
    TRACK(woke, &thread->step);
}

static void disable(struct thread *thread)
{
    drop_timer(thread);
    uint32_t place = enabled_place(thread->step.thread);
    if (!is_enabled_at(thread, place))
        return;
    const struct step **items = enabled.items;
    for (enabled.count--; place < enabled.count; place++)
        items[place] = items[place + 1];
}

/* 0 unless it ends a sleep or a timed wait. */
static int64_t alarm_slack(struct alarm *alarm)
{
    if (alarm->ring != thread_ring)
        return 0;
    const struct thread *thread = CONTAINER_OF(alarm, struct thread, alarm);
    return thread->suspension.work_ns ? 0 : thread->host->property[HOST_TIMER_SLACK];
}

static bool ends_timer(struct alarm *alarm)
{
    return alarm->ring == thread_ring &&
           !CONTAINER_OF(alarm, struct thread, alarm)->suspension.rouse;
}

/* When a timer ends or may end, a parked loop could be at any of its steps. That matters to an
 * exact run. */
static void rouse_parked_threads(void)
{
    must_rouse = false;
    for (uint32_t id = 0; id < machine.threads.count; id++) {
        struct thread *thread = machine_thread(id);
        if (thread->suspended && thread->suspension.rouse)
            thread->suspension.rouse(thread);
    }
}

/* Sleeps that end within the timer's slack of one another end together, so that they can race. */
static void jump_to_next_alarm(void)
{
    int64_t time_ns = agenda_next_time();
    struct alarm *alarm = dispatch_take_alarm();
    machine.now = time_max(machine.now, time_add(time_ns, alarm_slack(alarm)));
    steps_since_jump = 0;
    if (machine.is_exact && ends_timer(alarm))
        rouse_parked_threads();
    alarm->ring(alarm);
}

static void ring_due_alarms(void)
{
    while (agenda_next_time() <= machine.now) {
        struct alarm *alarm = dispatch_take_alarm();
        alarm->ring(alarm);
    }
}

static struct thread *pick(const struct thread *from)
{
    uint32_t count = enabled.count, picked = 0;
    if (count > 1 || machine.strategy.tracker) {
        uint32_t running = from && !from->suspended ? enabled_place(from->step.thread) : count;
        if (from && !is_enabled_at(from, running))
            running = count;
        TRACK(turn, enabled.items, count, running);
        if (count > 1)
            picked = machine.strategy.pick(machine.strategy.self, enabled.items, count, running);
        assert(picked < count);
    }
    return machine_thread(enabled.items[picked]->thread);
}

/* Until then, nobody can be late. */
static int64_t first_due_ns(void)
{
    int64_t due_ns = enabled.count == early_count ? agenda_next_time() : machine.now;
    for (uint32_t i = 0; due_ns > machine.now && i < enabled.count; i++)
        due_ns = time_min(due_ns, machine_thread(enabled.items[i]->thread)->timer.end_ns);
    return due_ns;
}

static void end_timer_early(struct thread *thread)
{
    machine.now = time_max(machine.now, first_due_ns());
    timers_be_late_for(thread);
    steps_since_jump = 0;
    thread_ring(&thread->alarm);
    ring_due_alarms();
}

static struct thread *next(const struct thread *from)
{
    for (;;) {
        ring_due_alarms();
        /* In another order of the steps, others could have been late even now. */
        if (enabled.count || machine.is_exact)
            timers_review(list_early);
        if (must_rouse) {
            rouse_parked_threads();
            continue;
        }
        if (!enabled.count) {
            TRACK(turn, NULL, 0, 0);
            jump_to_next_alarm();
            continue;
        }
        struct thread *thread = pick(from);
        if (thread->timer.state == TIMER_EARLY)
            end_timer_early(thread);
        /* Unless an alarm has killed its process meanwhile. */
        if (thread->state != THREAD_ENDED) {
            horizon.time_ns = agenda_next_time();
            return thread;
        }
    }
}

static void set_timer(struct thread *thread, int64_t time_ns)
{
    /* Whether a short computation takes its time has been chosen already. */
    int64_t work_ns = thread->suspension.work_ns;
    if (!work_ns || work_ns > TIMELESS_WORK_MAX_NS)
        timers_add(thread, time_ns);
    horizon.time_ns = machine.now; /* for the timer to be reviewed before the next step */
}

/* Time passes only so that a thread which never waits cannot hold up a timer for ever: by a
 * nanosecond a step, and faster once nobody has waited for a long while. A computation never
 * goes faster, or it would outlast time limits that it keeps natively. */
static void pass(int64_t cost_ns)
{
    enum { SLOW_STEPS = 1 << 22, FAST_TICK_NS = 100 };
    (void)cost_ns;
    machine.now += ++steps_since_jump < SLOW_STEPS ? UNPHYSICAL_STEP_NS : FAST_TICK_NS;
}

static void offer(struct thread *thread, int64_t cost_ns)
{
    if (step_is_computing(thread->step.kind))
        machine.now += UNPHYSICAL_STEP_NS;
    else
        pass(cost_ns);
    if (enabled.count > 1 || machine.now >= horizon.time_ns)
        dispatch(thread);
    else
        TRACK(turn, enabled.items, 1, 0);
}

static enum work_plan plan_work(int64_t duration_ns)
{
    return duration_ns > TIMELESS_WORK_MAX_NS || choose(CHOICE_WORK, 2) ? WORK_SUSPENDS
                                                                        : WORK_TAKES_NO_TIME;
}

static int64_t suspend(struct thread *thread, const struct suspension *how)
{
    disable(thread);
    return how->work_ns ? time_min(how->deadline_ns, time_add(machine.now, how->work_ns))
                        : how->deadline_ns;
}

static int64_t cost_ns(const struct host *host, enum host_property cost)
{
    (void)host;
    (void)cost;
    return 0;
}

static int64_t sleep_ns(const struct host *host, int64_t duration_ns)
{
    (void)host;
    return duration_ns;
}

static int64_t lateness_ns(const struct host *host)
{
    (void)host;
    return 0;
}

static int64_t store_delay_ns(const int64_t *property)
{
    (void)property;
    return STORE_DELAY_NS;
}

static int64_t cpu_time_ns(const struct thread *thread)
{
    int64_t time_in_ns[THREAD_STATE_COUNT];
    thread_times(thread, time_in_ns);
    return time_in_ns[THREAD_RUNNING] + time_in_ns[THREAD_SPINNING];
}

static uint64_t choose_waiter(uint32_t count)
{
    return choose(CHOICE_WAKE, count);
}

struct scheduler picked_scheduler(void)
{
    return (struct scheduler){.begin_run = begin_run,
                              .next = next,
                              .offer = offer,
                              .pass = pass,
                              .plan_work = plan_work,
                              .suspend = suspend,
                              .resume = enable,
                              .ring = enable,
                              .remove = disable,
                              .set_timer = set_timer,
                              .cost_ns = cost_ns,
                              .sleep_ns = sleep_ns,
                              .lateness_ns = lateness_ns,
                              .store_delay_ns = store_delay_ns,
                              .cpu_time_ns = cpu_time_ns,
                              .choose_waiter = choose_waiter,
                              .skips_futile_turns = true};
}
