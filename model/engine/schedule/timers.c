#include "engine/schedule/timers.h"

#include "engine/base/time_math.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/track.h"

static struct {
    VECTOR(struct thread *) unasked; /* and some whose timers have ended */
    int64_t earliest_ns;
    int64_t left_ns; /* of the run's lateness */
} timers;

void timers_reset(void)
{
    timers = (__typeof__(timers)){.earliest_ns = TIME_NEVER, .left_ns = machine.spec->lateness_ns};
}

void timers_add(struct thread *thread, int64_t end_ns)
{
    if (!machine.spec->lateness_ns)
        return;
    track(RESOURCE_TIMERS, USE_READ, 0);
    if (!thread->timer.is_listed)
        *VECTOR_PUSH(timers.unasked) = thread;
    thread->timer = (struct timer){TIMER_UNASKED, end_ns, .is_listed = true};
    timers.earliest_ns = time_min(timers.earliest_ns, end_ns);
}

/* In another order, the same timers might have ended with nobody late. */
static void track_used_up_lateness(int64_t reach_ns)
{
    int64_t full_reach_ns = time_add(machine.now, machine.spec->lateness_ns);
    for (uint32_t i = 0; i < timers.unasked.count; i++) {
        const struct timer *timer = &timers.unasked.items[i]->timer;
        if (timer->state == TIMER_UNASKED && timer->end_ns > reach_ns &&
            timer->end_ns <= full_reach_ns)
            TRACK(gap, GAP_LATENESS);
    }
}

void timers_review(void (*show)(struct thread *thread))
{
    int64_t reach_ns = time_add(machine.now, timers.left_ns);
    if (machine.strategy.tracker)
        track_used_up_lateness(reach_ns);
    if (timers.earliest_ns > reach_ns)
        return;
    timers.earliest_ns = TIME_NEVER;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < timers.unasked.count; i++) {
        struct thread *thread = timers.unasked.items[i];
        struct timer *timer = &thread->timer;
        timer->is_listed = timer->state == TIMER_UNASKED && timer->end_ns > reach_ns;
        if (timer->is_listed) {
            timers.unasked.items[kept++] = thread;
            timers.earliest_ns = time_min(timers.earliest_ns, timer->end_ns);
        } else if (timer->state == TIMER_UNASKED) {
            struct choice choice = {.kind = CHOICE_LATE, .bound = 2, .step = &thread->step};
            timer->state = TIMER_NONE;
            if (choose_for(&choice))
                show(thread);
        }
    }
    timers.unasked.count = kept;
}

void timers_be_late_for(const struct thread *thread)
{
    track(RESOURCE_TIMERS, USE_WRITE, 0);
    track(RESOURCE_CLOCK, USE_ADD, 0);
    timers.left_ns -= time_max(0, thread->timer.end_ns - machine.now);
    machine.now = time_max(machine.now, thread->timer.end_ns);
}
