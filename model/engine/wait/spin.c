#include "engine/wait/spin.h"

#include "engine/base/hash.h"
#include "engine/memory/cache.h"
#include "engine/schedule/stack.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/polled.h"

enum {
    /* An anchor that the thread does not come back to moves on, ever more patiently, so that it
     * ends up inside any loop of up to this many polls (Brent's cycle search). */
    FIRST_PATIENCE = 4,
    PATIENCE_MAX = 4096,
    /* An early snapshot saves a poll, and so a choice; it is worth hashing a stack this small. */
    SHALLOW_STACK_BYTES = 512,
    /* Iterations with the clock held still, to tell a loop on the clock from one with a count. */
    BARE_PROBES = 8,
    PAUSE_PROBES = 3,
    FROZEN_CLOCK_MAX_NS = 10000,
    /* Iterations before a loop counts as counted, and before its state is no longer compared. */
    BARE_REPEATS = 64,
    PAUSE_REPEATS = 16,
    COMPARED_REPEATS = 4096,
    /* A wait is looked at again after this part of its length so far, so it ends 1.6 % late at
     * worst. Short waits on the clock are looked at less often. */
    INTERVAL_DIVISOR = 64,
    SHORT_INTERVAL_DIVISOR = 8,
    SHORT_INTERVAL_MIN_NS = 100,
    SHORT_INTERVAL_MAX_NS = 16000,
    BURST_MIN_NS = 1000,
};

/* The budgets within which a counted loop's timing is exact. */
enum {
    WAIT_BUDGET_STEPS = 1 << 24,
    CLOCK_WAIT_BUDGET_STEPS = 1 << 18, /* the clock will end it, and on time */
    RUN_BUDGET_STEPS = 1 << 26,
    LATE_WAIT_BUDGET_STEPS = 1 << 16, /* once the run's is used up */
    WAIT_BUDGET_SLEEPS = 1 << 20,
    OUTRUN_BURST_STEPS = 256,
};
#define CLOCK_WAIT_MAX_NS (INT64_C(30) * 24 * 3600 * 1000000000)

enum outcome { GO_ON, RAN_AHEAD, WAS_PARKED };

static uint64_t run_burst_steps;
static bool timing_approximate;

void spins_reset(void)
{
    run_burst_steps = 0;
    timing_approximate = false;
}

bool spins_were_approximate(void)
{
    return timing_approximate;
}

const char *spin_name(enum spin_manner manner)
{
    static const char *const names[] = {"spin", "yielding spin", "sleeping poll"};
    return names[manner];
}

static uint64_t hash_registers(const struct thread *thread)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < PRESERVED_REGISTERS; i++)
        hash = hash_mix(hash, thread->crossing.preserved[i]);
    return hash;
}

static uint64_t hash_state(const struct thread *thread)
{
    /* Two chains, since one multiplication must wait for the last. */
    uint64_t even = 0, odd = 0;
    for (const uint64_t *word = (const uint64_t *)thread->crossing.guest_sp;
         (uintptr_t)word < thread->stack->first_sp; word += 2) {
        even = hash_mix(even, word[0]);
        odd = hash_mix(odd, word[1]);
    }
    return polled_hash_private_state(thread->spin, hash_mix(hash_mix(0, even), odd));
}

static void take_snapshot(const struct thread *thread, struct anchor *anchor)
{
    anchor->registers = hash_registers(thread);
    anchor->state = hash_state(thread);
    anchor->has_snapshot = true;
    anchor->snapshot_at = machine_epoch();
}

static bool repeats_snapshot(const struct thread *thread, const struct anchor *anchor)
{
    return anchor->has_snapshot && anchor->repeats < COMPARED_REPEATS &&
           anchor->registers == hash_registers(thread) && anchor->state == hash_state(thread);
}

static void forget_iterations(struct anchor *anchor)
{
    anchor->has_snapshot = false;
    anchor->matches = anchor->repeats = anchor->probes = 0;
    anchor->matched_at = machine_epoch();
}

/* A snapshot is good only while the polled set covers all that was read since. */
static void start_afresh(struct spin *spin)
{
    spin_stop_running_ahead(spin);
    polled_clear(spin);
    forget_iterations(&spin->bare);
    forget_iterations(&spin->pause);
    spin->paid_ns = 0;
    spin->ahead_steps = spin->burst_steps = 0;
}

static void arm(struct spin *spin)
{
    spin->armed = true;
    spin->synchronises = spin->has_earlier = false;
    spin->clock_read_at = 0;
    spin->path = spin->parked_path = 0;
    spin->bare.pc = spin->pause.pc = 0;
    spin->bare.patience = spin->pause.patience = FIRST_PATIENCE;
    spin->began_ns = spin->interval_base_ns = machine.now;
    start_afresh(spin);
}

void spin_disarm(struct thread *thread)
{
    struct spin *spin = thread->spin;
    /* Nothing that it polled has changed, so it was the clock that ended the loop. */
    if (spin->woke_by_clock && spin->earlier.count && polled_are_current(spin))
        diagnosis_note_expired_spin(thread);
    spin_stop_running_ahead(spin);
    spin->armed = spin->woke_by_clock = false;
}

/* Gives whether something that it polls has changed. */
static bool park(struct thread *thread, int64_t work_ns, int64_t deadline_ns, bool repeats_forever)
{
    struct spin *spin = thread->spin;
    bool sleeps = spin->manner == SPIN_SLEEPING;
    if (sleeps && deadline_ns != TIME_NEVER)
        deadline_ns = spin_next_poll(machine.now, spin->period_ns, deadline_ns);
    polled_watch(thread);
    spin->parked = true;
    thread_suspend(thread, &(struct suspension){.state = sleeps ? THREAD_ASLEEP : THREAD_SPINNING,
                                                .what = spin_name(spin->manner),
                                                .work_ns = sleeps ? 0 : work_ns,
                                                .yields = spin->manner == SPIN_YIELDING,
                                                .repeats_forever = repeats_forever,
                                                .deadline_ns = deadline_ns,
                                                .awaited = NO_THREAD,
                                                .ended = spin_stop_watching});
    spin->parked = false;
    return !polled_are_current(spin);
}

static int64_t clock_interval(int64_t waited_ns)
{
    int64_t short_ns = time_min(waited_ns / SHORT_INTERVAL_DIVISOR, SHORT_INTERVAL_MAX_NS);
    return time_max(waited_ns / INTERVAL_DIVISOR, time_max(short_ns, SHORT_INTERVAL_MIN_NS));
}

static void park_until_change(struct thread *thread, struct anchor *anchor)
{
    struct spin *spin = thread->spin;
    bool on_clock = spin->clock_read_at > anchor->snapshot_at;
    spin_stop_running_ahead(spin);
    int64_t deadline_ns = spin->deadline_ns;
    if (on_clock) {
        /* Another way back to the same loop is another wait. */
        if (spin->path != spin->parked_path)
            spin->interval_base_ns = machine.now;
        deadline_ns = time_min(deadline_ns,
                               machine.now + clock_interval(machine.now - spin->interval_base_ns));
    }
    spin->parked_path = spin->path;
    spin->path = 0;
    bool repeats_forever = on_clock && spin->deadline_ns == TIME_NEVER &&
                           machine.now - spin->interval_base_ns > CLOCK_WAIT_MAX_NS;
    spin->woke_by_clock = !park(thread, TIME_NEVER, deadline_ns, repeats_forever) && on_clock;

    polled_set parked_on = spin->polled;
    spin->polled = spin->earlier;
    spin->earlier = parked_on;
    spin->has_earlier = true;
    start_afresh(spin);
    anchor->has_snapshot = true;
    anchor->snapshot_at = machine_epoch();
    anchor->patience = 2 * anchor->length + FIRST_PATIENCE;
}

static bool has_outrun_budget(const struct spin *spin)
{
    uint64_t budget = spin->clock_read_at ? CLOCK_WAIT_BUDGET_STEPS : WAIT_BUDGET_STEPS;
    if (run_burst_steps > RUN_BUDGET_STEPS)
        budget = LATE_WAIT_BUDGET_STEPS;
    return spin->ahead_steps > budget;
}

static bool is_endless(const struct spin *spin)
{
    return spin->deadline_ns == TIME_NEVER &&
           (!spin->clock_read_at || machine.now - spin->began_ns > CLOCK_WAIT_MAX_NS);
}

static enum outcome count_sleeps(struct thread *thread, const struct anchor *anchor)
{
    struct spin *spin = thread->spin;
    if (anchor->repeats < WAIT_BUDGET_SLEEPS)
        return GO_ON;
    timing_approximate = true;
    int64_t until_ns = machine.now + (machine.now - spin->began_ns) / INTERVAL_DIVISOR;
    park(thread, 0, time_min(until_ns, spin->deadline_ns), is_endless(spin));
    return WAS_PARKED;
}

static bool burst_is_over(const struct spin *spin, int64_t interval_ns)
{
    if (!has_outrun_budget(spin))
        return spin->debt_ns >= interval_ns;
    bool awaits_clock = spin->clock_read_at && spin->clock_read_at <= spin->burst_began_at;
    return spin->burst_steps >= (awaits_clock ? LATE_WAIT_BUDGET_STEPS : OUTRUN_BURST_STEPS);
}

static enum outcome count_polls(struct thread *thread)
{
    struct spin *spin = thread->spin;
    spin->running_ahead = true;
    if (spin->manner == SPIN_YIELDING)
        spin_run_ahead(thread, spin->period_ns);
    int64_t interval_ns = time_max(BURST_MIN_NS, spin->paid_ns / INTERVAL_DIVISOR);
    if (!burst_is_over(spin, interval_ns))
        return RAN_AHEAD;

    bool outrun = has_outrun_budget(spin);
    int64_t work_ns = time_max(spin->debt_ns, interval_ns);
    timing_approximate |= outrun;
    run_burst_steps += spin->burst_steps;
    spin->ahead_steps += spin->burst_steps;
    spin->paid_ns += work_ns;
    spin->debt_ns = 0;
    spin->burst_steps = 0;
    bool changed = park(thread, work_ns, spin->deadline_ns, outrun && is_endless(spin));
    spin->burst_began_at = machine_epoch();
    if (changed)
        start_afresh(spin);
    return WAS_PARKED;
}

static bool probes_clock(struct spin *spin, struct anchor *anchor)
{
    uint32_t limit = spin->manner == SPIN_BARE ? BARE_PROBES : PAUSE_PROBES;
    if (spin->manner == SPIN_SLEEPING || spin->clock_read_at <= anchor->matched_at ||
        anchor->probes == limit) {
        if (spin->clock_frozen)
            spin_stop_running_ahead(spin);
        return false;
    }
    anchor->probes++;
    spin->clock_frozen = spin->running_ahead = true;
    return true;
}

/* The thread is back at its anchor. */
static enum outcome iterate(struct thread *thread, struct anchor *anchor)
{
    struct spin *spin = thread->spin;
    anchor->length = anchor->misses;
    anchor->misses = 0;
    bool idle = repeats_snapshot(thread, anchor);
    /* A line that it polls may be lost in the end, or never. */
    if (idle && thread->cache)
        cache_maybe_evict(thread);
    if (!polled_are_current(spin)) {
        start_afresh(spin);
        spin->woke_by_clock = false;
        take_snapshot(thread, anchor);
        return GO_ON;
    }
    if (idle) {
        park_until_change(thread, anchor);
        return WAS_PARKED;
    }

    bool probing = probes_clock(spin, anchor);
    anchor->matched_at = machine_epoch();
    anchor->matches++;
    if (probing || !anchor->has_snapshot || !(anchor->matches & (anchor->matches - 1)))
        take_snapshot(thread, anchor);
    if (probing)
        return RAN_AHEAD;

    anchor->repeats += !spin->grew && spin->trail - anchor->trail == anchor->stride;
    anchor->stride = spin->trail - anchor->trail;
    anchor->trail = spin->trail;
    spin->grew = false;
    if (!spin->synchronises ||
        anchor->repeats < (spin->manner == SPIN_BARE ? BARE_REPEATS : PAUSE_REPEATS))
        return GO_ON;
    return spin->manner == SPIN_SLEEPING ? count_sleeps(thread, anchor) : count_polls(thread);
}

static bool is_at(const struct thread *thread, const struct anchor *anchor)
{
    return anchor->pc == thread->step.pc && anchor->address == thread->step.address &&
           anchor->sp == thread->crossing.guest_sp && anchor->locks == thread->spin->locks;
}

/* A thread is never parked holding a lock that its loop lets go of. */
static bool moves_here(const struct thread *thread, struct anchor *anchor)
{
    if (anchor->pc && thread->spin->locks >= anchor->locks) {
        if (++anchor->misses <= anchor->patience)
            return false;
        if (anchor->patience < PATIENCE_MAX)
            anchor->patience *= 2;
    }
    anchor->pc = thread->step.pc;
    anchor->address = thread->step.address;
    anchor->sp = thread->crossing.guest_sp;
    anchor->locks = thread->spin->locks;
    anchor->misses = 0;
    forget_iterations(anchor);
    return true;
}

static bool arrive(struct thread *thread)
{
    struct spin *spin = thread->spin;
    struct anchor *anchor = &spin->bare;
    if (anchor->pc && is_at(thread, anchor)) {
        spin->manner = SPIN_BARE;
        return iterate(thread, anchor) == WAS_PARKED;
    }
    bool was_ours = anchor->pc && (anchor->repeats >= BARE_REPEATS || anchor->probes);
    if (!moves_here(thread, anchor))
        return false;
    if (was_ours)
        spin_stop_running_ahead(spin);
    if (!machine.scheduler.times_every_step &&
        thread->stack->first_sp - anchor->sp <= SHALLOW_STACK_BYTES)
        take_snapshot(thread, anchor);
    return false;
}

bool spin_arrive_plainly(struct thread *thread)
{
    if (!thread->spin->armed)
        arm(thread->spin);
    return arrive(thread);
}

static void note_synchronising_step(struct thread *thread)
{
    struct spin *spin = thread->spin;
    if (!spin->armed)
        arm(spin);
    spin->plain_reads = 0;
    spin->synchronises = true;
    spin->path = spin->path * 31 + thread->step.pc;
}

bool spin_poll(struct thread *thread)
{
    note_synchronising_step(thread);
    return arrive(thread);
}

bool spin_pause(struct thread *thread, enum spin_manner manner, int64_t period_ns)
{
    struct spin *spin = thread->spin;
    note_synchronising_step(thread);
    spin->bare.pc = 0;
    spin->manner = manner;
    spin->period_ns = time_max(1, period_ns);
    if (spin->pause.pc && is_at(thread, &spin->pause)) {
        if (iterate(thread, &spin->pause) != GO_ON)
            return true;
    } else if (moves_here(thread, &spin->pause)) {
        start_afresh(spin);
        take_snapshot(thread, &spin->pause);
    }
    spin_stop_running_ahead(spin);
    return false;
}

void spin_note_unlock(struct thread *thread)
{
    struct spin *spin = thread->spin;
    spin->locks -= spin->locks > 0;
    spin->bare.has_snapshot &= spin->locks >= spin->bare.locks;
    spin->pause.has_snapshot &= spin->locks >= spin->pause.locks;
    if (spin->locks < spin->pause.locks)
        spin->pause.repeats = 0;
}

int64_t spin_read_clock(struct thread *thread)
{
    struct spin *spin = thread->spin;
    int64_t now_ns = machine.now + spin->debt_ns;
    spin->clock_read_at = machine_epoch();
    /* A burst that is cut short has seen a time that never came, and must not see it go back. */
    if (!spin->clock_frozen || now_ns - spin->clock_ns > FROZEN_CLOCK_MAX_NS)
        spin->clock_ns = time_max(spin->clock_ns, now_ns);
    return spin->clock_ns;
}

void spin_note_deadline(struct thread *thread, int64_t deadline_ns)
{
    thread->spin->deadline_ns = time_min(thread->spin->deadline_ns, deadline_ns);
}
