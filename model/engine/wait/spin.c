#include "engine/wait/spin.h"

#include "engine/base/hash.h"
#include "engine/memory/cache.h"
#include "engine/schedule/stack.h"
#include "engine/wait/burst.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/memory_hash.h"
#include "engine/wait/polled.h"
#include "engine/wait/recheck.h"
#include "engine/wait/stall.h"
#include "engine/wait/timed_waits.h"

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
    /* An exact run leaves loops to its strategy for so many iterations, and so many idle ones. */
    EXACT_REPEATS = 256,
    EXACT_IDLE_TURNS = 2,
    /* Short waits on the clock are looked at less often than INTERVAL_DIVISOR says. */
    SHORT_INTERVAL_DIVISOR = 8,
    SHORT_INTERVAL_MIN_NS = 100,
    SHORT_INTERVAL_MAX_NS = 16000,
    /* After this many plain reads in a row without parking, the search rests: for this many times
     * as long as it looked, or for as long as the thread has been at work. */
    SUSPECTED_READS_MAX = 1 << 15,
    REST_FACTOR = 32,
};

void spins_reset(void)
{
    bursts_reset();
    rechecks_reset();
    stalls_reset();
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
    /* Nobody knows where a fiber's stack ends. Its first page will do, until it is rechecked. */
    uintptr_t sp = thread->crossing.guest_sp;
    uintptr_t end =
        is_on_own_stack(thread, sp) ? thread->stack->first_sp : (sp | ((1U << PAGE_SHIFT) - 1)) + 1;
    return polled_hash_private_state(thread->spin, memory_hash_words(sp, end));
}

static void take_snapshot(const struct thread *thread, struct anchor *anchor)
{
    anchor->registers = hash_registers(thread);
    anchor->state = hash_state(thread);
    anchor->has_snapshot = true;
    anchor->snapshot_at = machine_epoch();
    anchor->snapshot_accesses = spin_accesses(thread);
}

static bool is_in_snapshot_state(const struct thread *thread, const struct anchor *anchor)
{
    return anchor->has_snapshot && anchor->registers == hash_registers(thread) &&
           anchor->state == hash_state(thread);
}

/* A loop that has long been counting is compared only in the turn after a snapshot. */
static bool repeats_snapshot(const struct thread *thread, const struct anchor *anchor)
{
    return (anchor->repeats < COMPARED_REPEATS || anchor->snapshot_at >= anchor->matched_at) &&
           is_in_snapshot_state(thread, anchor);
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
    spin->count = (struct count){.skipped_before = spin->skipped};
    spin->recheck.anchor = NULL;
}

static void arm(struct spin *spin)
{
    spin->armed = true;
    spin->synchronises = spin->has_earlier = false;
    spin->clock_read_at = spin->idle_turns = 0;
    spin->path = spin->parked_path = 0;
    spin->bare.pc = spin->pause.pc = 0;
    spin->bare.patience = spin->pause.patience = FIRST_PATIENCE;
    spin->began_ns = spin->interval_base_ns = machine.now;
    spin->recheck = (struct recheck){0};
    start_afresh(spin);
}

void spin_disarm(struct thread *thread)
{
    struct spin *spin = thread->spin;
    /* Nothing that it polled has changed, so it was the clock that ended the loop. */
    if (spin->woke_by_clock && spin->earlier.count && polled_are_current(spin) &&
        !polled_changed_since_parking(spin))
        diagnosis_note_expired_spin(thread);
    spin_stop_running_ahead(spin);
    spin->armed = spin->woke_by_clock = spin->only_repeats = false;
    spin->recheck.anchor = NULL;
    int32_t suspected_reads = spin->plain_reads - UNSUSPECTED_READS;
    int64_t rest =
        time_max(spin_is_at_work(spin) ? spin->work : 0, REST_FACTOR * (int64_t)suspected_reads);
    spin->plain_reads = (int32_t)-rest;
}

/* A loop of plain accesses alone will still be there at the next look, so the first are short. */
static bool has_looked_enough(const struct spin *spin)
{
    int64_t reads_max = SUSPECTED_READS_MAX;
    if (spin_checks_work(spin))
        reads_max = time_min(reads_max, time_max(WORK_MIN, spin->work / REST_FACTOR));
    return spin->plain_reads > reads_max;
}

/* Without this, a thread that only writes would never get a rest. */
void spin_plain_write(struct thread *thread)
{
    if (!spin_checks_work(thread->spin))
        return;
    thread->spin->plain_reads++;
    if (has_looked_enough(thread->spin))
        spin_disarm(thread);
}

uint32_t spin_take_rest(struct spin *spin, uint32_t wanted)
{
    uint32_t taken = (uint32_t)time_min(wanted, time_max(0, -spin->plain_reads));
    spin->plain_reads += (int32_t)taken;
    spin_add_work(spin, taken);
    return taken;
}

static int64_t clock_interval(int64_t waited_ns)
{
    int64_t short_ns = time_min(waited_ns / SHORT_INTERVAL_DIVISOR, SHORT_INTERVAL_MAX_NS);
    return time_max(waited_ns / INTERVAL_DIVISOR, time_max(short_ns, SHORT_INTERVAL_MIN_NS));
}

/* The thread is at the anchor in the snapshot's state, and will take one more turn by itself. */
static void begin_recheck(struct thread *thread, struct anchor *anchor, uint64_t turn_accesses)
{
    struct spin *spin = thread->spin;
    spin->running_ahead = true;
    spin->recheck.anchor = anchor;
    spin->recheck.path = spin->path;
    spin->recheck.accesses_max = spin_accesses(thread) + 2 * turn_accesses + FIRST_PATIENCE;
    recheck_begin_turn(thread);
}

static void park_until_change(struct thread *thread, struct anchor *anchor, bool for_one_sleep)
{
    struct spin *spin = thread->spin;
    bool on_clock = spin->clock_read_at > anchor->snapshot_at;
    uint64_t turn_accesses = spin_accesses(thread) - anchor->snapshot_accesses;
    spin_stop_running_ahead(spin);
    int64_t deadline_ns = for_one_sleep ? machine.now : spin->deadline_ns;
    if (on_clock) {
        /* Another way back to the same loop is another wait. */
        if (spin->path != spin->parked_path)
            spin->interval_base_ns = machine.now;
        deadline_ns = time_min(deadline_ns,
                               machine.now + clock_interval(machine.now - spin->interval_base_ns));
    } else {
        uint64_t state = hash_mix(anchor->registers, anchor->state);
        spin->only_repeats &= state == spin->stopped_state;
        spin->recheck.was_hashed &= state == spin->stopped_state;
        spin->stopped_state = state;
    }
    spin->parked_path = spin->path;
    spin->path = 0;
    bool repeats_forever = on_clock && !for_one_sleep && spin->deadline_ns == TIME_NEVER &&
                           machine.now - spin->interval_base_ns > CLOCK_WAIT_MAX_NS;
    timed_waits_park(thread, anchor->snapshot_at);
    bool changed = polled_park(thread, TIME_NEVER, deadline_ns, repeats_forever);
    timed_waits_resume(thread, false);
    spin->woke_by_clock = !changed && on_clock;
    spin->idle_turns = changed ? 0 : spin->idle_turns;

    spin->plain_reads =
        spin->plain_reads < UNSUSPECTED_READS ? spin->plain_reads : UNSUSPECTED_READS;

    polled_set parked_on = spin->polled;
    spin->polled = spin->earlier;
    spin->earlier = parked_on;
    spin->has_earlier = true;
    start_afresh(spin);
    anchor->has_snapshot = true;
    anchor->snapshot_at = machine_epoch();
    anchor->snapshot_accesses = spin_accesses(thread);
    anchor->patience = 2 * anchor->length + FIRST_PATIENCE;
    /* A loop on the clock must first come to repeat again, at the new time. */
    if (!changed && (for_one_sleep || (!on_clock && spin->recheck.is_asked)))
        begin_recheck(thread, anchor, turn_accesses);
}

/* The thread seems to have repeated itself. */
static enum spin_outcome settle(struct thread *thread, struct anchor *anchor)
{
    struct spin *spin = thread->spin;
    bool on_clock = spin->clock_read_at > anchor->snapshot_at;
    bool rechecks = spin->recheck.doubt || (on_clock && recheck_is_due(thread));
    if (!rechecks || spin->manner == SPIN_SLEEPING) {
        park_until_change(thread, anchor, rechecks);
        return SPIN_WAS_PARKED;
    }
    begin_recheck(thread, anchor, spin_accesses(thread) - anchor->snapshot_accesses);
    anchor->snapshot_accesses = spin_accesses(thread);
    spin->clock_frozen = on_clock;
    return SPIN_RAN_AHEAD;
}

static bool probes_clock(struct spin *spin, struct anchor *anchor)
{
    uint32_t limit = spin->manner == SPIN_BARE ? BARE_PROBES : PAUSE_PROBES;
    if (spin->manner == SPIN_SLEEPING || spin->clock_read_at <= anchor->matched_at ||
        anchor->probes == limit || (machine.is_exact && anchor->matches < EXACT_REPEATS)) {
        if (spin->clock_frozen)
            spin_stop_running_ahead(spin);
        return false;
    }
    anchor->probes++;
    spin->clock_frozen = spin->running_ahead = true;
    return true;
}

static bool has_seen_unhooked_write(const struct thread *thread)
{
    /* What a private cache shows is not what memory holds. */
    return !thread->cache && polled_find_unseen_write(thread->spin);
}

static uint32_t mark_of(const struct thread *thread, const struct anchor *anchor)
{
    return anchor == &thread->spin->bare ? 1 : 2;
}

static uint32_t repeats_before_bursts(const struct spin *spin)
{
    if (machine.is_exact)
        return EXACT_REPEATS;
    return spin->manner == SPIN_BARE ? BARE_REPEATS : PAUSE_REPEATS;
}

/* The thread is back at its anchor. */
static enum spin_outcome iterate(struct thread *thread, struct anchor *anchor)
{
    struct spin *spin = thread->spin;
    thread->crossing.marks |= mark_of(thread, anchor);
    anchor->length = anchor->misses;
    anchor->misses = 0;
    bool idle = repeats_snapshot(thread, anchor);
    if (idle && spin->recheck.doubted_turns) {
        spin->recheck.doubted_turns--;
        idle = false;
    }
    /* A line that it polls may be lost in the end, or never. */
    if (idle && thread->cache && !spin->only_repeats)
        cache_maybe_evict(thread);
    if (!polled_are_current(spin) || (idle && has_seen_unhooked_write(thread))) {
        start_afresh(spin);
        spin->woke_by_clock = false;
        spin->idle_turns = 0;
        take_snapshot(thread, anchor);
        return SPIN_GO_ON;
    }
    if (idle && machine.is_exact && spin->idle_turns < EXACT_IDLE_TURNS) {
        spin->idle_turns++;
        return SPIN_GO_ON;
    }
    if (idle)
        return settle(thread, anchor);

    bool probing = probes_clock(spin, anchor);
    uint32_t turn_began_at = anchor->matched_at;
    anchor->matched_at = machine_epoch();
    anchor->matches++;
    if (probing || !anchor->has_snapshot || !(anchor->matches & (anchor->matches - 1)))
        take_snapshot(thread, anchor);
    if (probing)
        return SPIN_RAN_AHEAD;

    anchor->repeats += !spin->grew && spin->trail - anchor->trail == anchor->stride;
    anchor->stride = spin->trail - anchor->trail;
    anchor->trail = spin->trail;
    spin->grew = false;
    if (!spin->synchronises || anchor->repeats < repeats_before_bursts(spin))
        return SPIN_GO_ON;
    timed_waits_park(thread, turn_began_at);
    enum spin_outcome outcome = burst_take_turn(thread, anchor->repeats >= COMPARED_REPEATS);
    timed_waits_resume(thread, false);
    if (outcome != SPIN_WAS_PARKED)
        return outcome;
    if (!polled_are_current(spin))
        start_afresh(spin);
    else if (anchor->repeats >= COMPARED_REPEATS)
        take_snapshot(thread, anchor); /* Its count may have stopped. */
    return outcome;
}

/* Two steps of one library call look alike, as its progress lies on the engine's stack. */
static bool is_at(const struct thread *thread, const struct anchor *anchor)
{
    return anchor->pc == thread->step.pc && anchor->address == thread->step.address &&
           anchor->sp == thread->crossing.guest_sp && anchor->locks == thread->spin->locks &&
           !(thread->crossing.marks & mark_of(thread, anchor));
}

/* A thread is never parked holding a lock that its loop lets go of. */
static bool moves_here(struct thread *thread, struct anchor *anchor)
{
    if (anchor->pc && thread->spin->locks >= anchor->locks) {
        if (++anchor->misses <= anchor->patience)
            return false;
        if (anchor->patience < PATIENCE_MAX)
            anchor->patience *= 2;
    }
    thread->crossing.marks |= mark_of(thread, anchor);
    anchor->pc = thread->step.pc;
    anchor->address = thread->step.address;
    anchor->sp = thread->crossing.guest_sp;
    anchor->locks = thread->spin->locks;
    anchor->misses = 0;
    forget_iterations(anchor);
    return true;
}

/* Gives whether the step is one in the middle of a recheck, and so needs no further look. */
static bool goes_on_rechecking(struct thread *thread)
{
    struct spin *spin = thread->spin;
    struct anchor *anchor = spin->recheck.anchor;
    bool repeated = is_at(thread, anchor) && is_in_snapshot_state(thread, anchor);
    if (!repeated && spin_accesses(thread) <= spin->recheck.accesses_max)
        return true;
    spin->recheck.anchor = NULL;
    recheck_end_turn(thread, repeated);
    if (!repeated)
        start_afresh(spin);
    else if (spin->recheck.path)
        spin->path = spin->recheck.path;
    anchor->matched_at = anchor->snapshot_at;
    return false;
}

static bool arrive(struct thread *thread)
{
    struct spin *spin = thread->spin;
    struct anchor *anchor = &spin->bare;
    if (unlikely(spin->recheck.anchor) && goes_on_rechecking(thread))
        return false;
    if (anchor->pc && is_at(thread, anchor)) {
        spin->manner = SPIN_BARE;
        return iterate(thread, anchor) == SPIN_WAS_PARKED;
    }
    /* Its visits to the anchor may be among the accesses that are skipped. */
    if (spin->debt_ns < spin->skips_until_ns)
        return false;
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
    struct spin *spin = thread->spin;
    if (!spin->armed)
        arm(spin);
    if (!has_looked_enough(spin) && !machine.spec->never_parks)
        return arrive(thread);
    spin_disarm(thread);
    return false;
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
    if (unlikely(machine.spec->never_parks))
        return false;
    note_synchronising_step(thread);
    return arrive(thread);
}

bool spin_pause(struct thread *thread, enum spin_manner manner, int64_t period_ns)
{
    struct spin *spin = thread->spin;
    if (machine.spec->never_parks)
        return false;
    note_synchronising_step(thread);
    spin->count.yields += manner == SPIN_YIELDING && spin->running_ahead;
    if (spin->recheck.anchor && goes_on_rechecking(thread)) {
        if (manner == SPIN_SLEEPING)
            spin_stop_running_ahead(spin);
        return spin->running_ahead;
    }
    spin->bare.pc = 0;
    spin->manner = manner;
    spin->period_ns = time_max(1, period_ns);
    if (spin->pause.pc && is_at(thread, &spin->pause)) {
        if (iterate(thread, &spin->pause) != SPIN_GO_ON)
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
    spin->count.clock_reads += spin->running_ahead;
    /* A burst that is cut short has seen a time that never came, and must not see it go back. */
    if (!spin->clock_frozen || now_ns - spin->clock_ns > FROZEN_CLOCK_MAX_NS)
        spin->clock_ns = time_max(spin->clock_ns, now_ns);
    return spin->clock_ns;
}

void spin_note_deadline(struct thread *thread, int64_t deadline_ns)
{
    thread->spin->deadline_ns = time_min(thread->spin->deadline_ns, deadline_ns);
}
