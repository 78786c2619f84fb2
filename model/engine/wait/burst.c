#include "engine/wait/burst.h"

#include "engine/base/hash.h"
#include "engine/memory/models/model.h"
#include "engine/wait/polled.h"

/* A wait's budget is the time that its turns would take natively, at the very least. */
enum {
    WAIT_BUDGET_NS = 110000000,
    SKIPPED_ACCESSES_IN_A_NS = 4,
    STEP_NS = 2,
    CLOCK_READ_NS = 12,
    YIELD_NS = 100,
    WAIT_BUDGET_SLEEPS = 1 << 23,
};

/* Most loops that get far are waits, whose count nobody needs. So these get less, until nothing
 * else is left to happen. */
enum {
    CLOCK_WAIT_ACCESSES = 1 << 18, /* the clock will end it, and on time */
    RUN_BUDGET_NS = 130000000,
    LATE_WAIT_ACCESSES = 1 << 16, /* once the run's budget is used up */
    FIRST_SLEEPS = 1 << 20,
};
/* Short sleeps that add up to less than this may be a slow program's way to wait. */
#define SLEPT_ENOUGH_NS (INT64_C(11) * 60 * 1000000000)

enum { BURST_MIN_NS = 1000, OUTRUN_BURST_STEPS = 256, SKIPPING_MAX_NS = 100000 };
enum { SKIP_PLACES = 512 };

/* An access that the burst has made as a step. */
struct skip {
    uintptr_t pc, address;
    uint64_t stretch;
    uint32_t size;
    enum step_kind kind;
    bool begins_turn;
};

static struct skip skips[SKIP_PLACES];
static uint64_t stretch; /* numbers the stretches of skipping; it only ever goes up */
static uint64_t run_native_ns;
static bool timing_approximate;

void bursts_reset(void)
{
    run_native_ns = 0;
    timing_approximate = false;
}

bool spins_were_approximate(void)
{
    return timing_approximate;
}

/* --- Skipping --- */

/* An access lies in this place or in its neighbour. */
static uint64_t skip_place(uintptr_t pc, uintptr_t address)
{
    return hash_mix(pc, address << 16) % SKIP_PLACES;
}

static bool is_skip_of(const struct skip *skip, uintptr_t pc, uintptr_t address,
                       enum step_kind kind)
{
    return skip->pc == pc && skip->address == address && skip->kind == kind &&
           skip->stretch == stretch;
}

void spin_allow_skips(const struct thread *thread, const struct cell *cell)
{
    const struct step *step = &thread->step;
    const struct anchor *anchor = &thread->spin->bare;
    if (thread->view_changed || model_affects_load(cell) ||
        step->address % WORD_BYTES + step->size > WORD_BYTES)
        return;
    uint64_t place = skip_place(step->pc, step->address);
    place ^= skips[place].stretch == stretch;
    bool begins_turn = thread->spin->manner == SPIN_BARE && step->pc == anchor->pc &&
                       step->address == anchor->address;
    skips[place] =
        (struct skip){step->pc, step->address, stretch, step->size, step->kind, begins_turn};
}

bool spin_skips_access(struct thread *thread, uintptr_t address, size_t size, enum step_kind kind)
{
    uintptr_t pc = *(const uintptr_t *)thread->crossing.guest_sp;
    uint64_t place = skip_place(pc, address);
    if (!is_skip_of(&skips[place], pc, address, kind) &&
        !is_skip_of(&skips[place ^= 1], pc, address, kind))
        return false;
    if (skips[place].size != size)
        return false;
    struct spin *spin = thread->spin;
    spin->count.turns += skips[place].begins_turn;
    spin->debt_ns += thread->step_ns;
    spin->skipped++;
    return true;
}

static void begin_skipping(struct thread *thread, int64_t until_ns)
{
    struct spin *spin = thread->spin;
    /* Caches and scripted pauses act on every access, and without races so do store buffers. */
    if (thread->cache || machine.pause_count || (!machine.races && machine.memory != MEMORY_SC))
        return;
    stretch += !spin->skips_until_ns;
    spin->skips_until_ns = time_min(until_ns, spin->debt_ns + SKIPPING_MAX_NS);
}

/* --- Budgets --- */

static uint64_t skipped_accesses(const struct spin *spin)
{
    return spin->skipped - spin->count.skipped_before;
}

static uint64_t native_ns(const struct spin *spin)
{
    const struct count *count = &spin->count;
    return skipped_accesses(spin) / SKIPPED_ACCESSES_IN_A_NS + count->steps * STEP_NS +
           count->clock_reads * CLOCK_READ_NS + count->yields * YIELD_NS;
}

static bool has_used_full_budget(const struct spin *spin)
{
    if (spin->manner != SPIN_SLEEPING)
        return native_ns(spin) > WAIT_BUDGET_NS;
    return spin->count.turns >= WAIT_BUDGET_SLEEPS ||
           (spin->count.turns >= FIRST_SLEEPS &&
            time_multiply((int64_t)spin->count.turns, spin->period_ns) >= SLEPT_ENOUGH_NS);
}

static bool has_outrun_budget(const struct spin *spin)
{
    if (has_used_full_budget(spin))
        return true;
    if (spin->count.has_full_budget)
        return false;
    if (spin->manner == SPIN_SLEEPING)
        return spin->count.turns >= FIRST_SLEEPS;
    uint64_t accesses = spin->count.steps + skipped_accesses(spin);
    return (spin->clock_read_at && accesses > CLOCK_WAIT_ACCESSES) ||
           (run_native_ns > RUN_BUDGET_NS && accesses > LATE_WAIT_ACCESSES);
}

bool burst_has_used_budget(const struct thread *thread)
{
    return has_used_full_budget(thread->spin);
}

bool burst_was_cut_short(const struct thread *thread)
{
    const struct spin *spin = thread->spin;
    return spin->count.turns && has_outrun_budget(spin) && !has_used_full_budget(spin);
}

static bool is_endless(const struct spin *spin)
{
    return spin->deadline_ns == TIME_NEVER &&
           (!spin->clock_read_at || machine.now - spin->began_ns > CLOCK_WAIT_MAX_NS);
}

/* --- Turns --- */

static enum spin_outcome count_sleeps(struct thread *thread)
{
    struct spin *spin = thread->spin;
    if (!has_outrun_budget(spin))
        return SPIN_GO_ON;
    timing_approximate = true;
    int64_t until_ns = machine.now + (machine.now - spin->began_ns) / INTERVAL_DIVISOR;
    polled_park(thread, 0, time_min(until_ns, spin->deadline_ns), is_endless(spin));
    return SPIN_WAS_PARKED;
}

/* A loop that reads the clock only now and then must get as far as that. */
static bool short_burst_is_over(const struct spin *spin)
{
    bool awaits_clock = spin->clock_read_at && spin->clock_read_at <= spin->count.burst_began_at;
    return spin->count.steps - spin->count.burst_began_steps >=
           (awaits_clock ? LATE_WAIT_ACCESSES : OUTRUN_BURST_STEPS);
}

static void end_burst(struct thread *thread, int64_t interval_ns, bool outrun)
{
    struct spin *spin = thread->spin;
    struct count *count = &spin->count;
    int64_t work_ns = time_max(spin->debt_ns, interval_ns);
    timing_approximate |= outrun;
    run_native_ns += native_ns(spin) - count->booked_native_ns;
    count->booked_native_ns = native_ns(spin);
    count->burst_began_steps = count->steps;
    count->paid_ns += work_ns;
    spin->debt_ns = spin->skips_until_ns = 0;
    polled_park(thread, work_ns, spin->deadline_ns, outrun && is_endless(spin));
    /* No step of a burst is offered, so this is where the thread can be held. */
    if (machine.strategy.hold && machine.scheduler.times_every_step && !outrun)
        machine.scheduler.offer(thread, 0);
    count->burst_began_at = machine_epoch();
}

enum spin_outcome burst_take_turn(struct thread *thread, bool may_skip)
{
    struct spin *spin = thread->spin;
    spin->count.turns++;
    if (spin->manner == SPIN_SLEEPING)
        return count_sleeps(thread);
    spin->running_ahead = true;
    if (spin->manner == SPIN_YIELDING)
        spin_run_ahead(thread, spin->period_ns);
    int64_t interval_ns = time_max(BURST_MIN_NS, spin->count.paid_ns / INTERVAL_DIVISOR);
    bool outrun = has_outrun_budget(spin);
    if (outrun ? short_burst_is_over(spin) : spin->debt_ns >= interval_ns) {
        end_burst(thread, interval_ns, outrun);
        return SPIN_WAS_PARKED;
    }
    if (may_skip && !outrun)
        begin_skipping(thread, interval_ns);
    return SPIN_RAN_AHEAD;
}
