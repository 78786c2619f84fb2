#include "engine/wait/recheck.h"

#include "engine/schedule/stack.h"
#include "engine/wait/burst.h"
#include "engine/wait/memory_hash.h"
#include "engine/wait/polled.h"

enum {
    /* A loop is rechecked after this part of its wait so far, but no sooner than these. The less
     * that we saw it read, the likelier it reads something else. */
    RECHECK_DIVISOR = 16,
    BLIND_MIN_NS = 10000,
    PLAIN_MIN_NS = 100000,
    ATOMIC_MIN_NS = 1000000,
    /* A few polled words are compared at every switch. More are once that is a small part of the
     * cost, or before this much time passes. */
    FEW_WORDS = 16,
    STEPS_FOR_A_WORD = 8,
    UNCOMPARED_MAX_NS = 100000,
    /* The bytes that a run may hash grow with its steps and with the length of a wait. */
    FIRST_HASHED_BYTES = 2 << 20,
    HASHED_BYTES_FOR_A_STEP = 32,
    WAITED_NS_FOR_A_BYTE = 128,
    UNSEEN_COUNT_FACTOR = 1024, /* once hashing has proved to be needed */
    /* Past this much in a last look, only one thread is hashed for each loop in the code. */
    LAST_LOOK_BYTES = 32 << 20,
    FULL_BUDGETS_FOR_A_LOOP = 3,
};

/* The parked threads of a case. */
struct parking {
    VECTOR(struct thread *) threads;
    uint64_t words; /* that they poll */
    struct alarm alarm;
    int64_t alarm_ns, compared_ns;
    /* Steps: at which the words were compared, at which a thread that was not being rechecked had
     * run, at which one had done something new, and at which the last look began. */
    uint64_t compared_at, ran_at, news_at, last_look_at;
};

static struct {
    struct parking *cases;
    uint64_t hashed_bytes, hash_cost;
    bool found_unseen_count;
} rechecks;

void rechecks_reset(void)
{
    rechecks = (__typeof__(rechecks)){0};
}

static struct parking *parking_of(const struct test_case *test_case)
{
    if (unlikely(!rechecks.cases))
        rechecks.cases = engine_allocate(machine.spec->case_count * sizeof *rechecks.cases);
    return &rechecks.cases[test_case->index];
}

/* --- Turns --- */

static bool wants_hash(const struct spin *spin)
{
    if (spin->recheck.must_hash)
        return true;
    uint64_t allowed = FIRST_HASHED_BYTES + machine.steps * HASHED_BYTES_FOR_A_STEP +
                       (uint64_t)time_max(0, machine.now - spin->began_ns) / WAITED_NS_FOR_A_BYTE;
    if (rechecks.found_unseen_count)
        return rechecks.hashed_bytes <= allowed * UNSEEN_COUNT_FACTOR;
    return (!spin->recheck.was_hashed || !spin_polled(spin->thread)->count) &&
           rechecks.hashed_bytes + 2 * rechecks.hash_cost <= allowed;
}

static uint64_t hash_memory(void)
{
    uint64_t hash = memory_hash_process(&rechecks.hash_cost);
    rechecks.hashed_bytes += rechecks.hash_cost;
    return hash;
}

static int64_t next_due_ns(const struct spin *spin)
{
    int64_t share_ns = (machine.now - spin->began_ns) / RECHECK_DIVISOR;
    if (!spin->polls_atomics)
        return time_add(machine.now,
                        time_max(share_ns, spin->polled.count ? PLAIN_MIN_NS : BLIND_MIN_NS));
    /* These take turns, so that a hundred idle workers cost no more than one. */
    int64_t sharers = parking_of(spin->thread->process->test_case)->threads.count + 1;
    return time_add(machine.now, time_multiply(time_max(share_ns, ATOMIC_MIN_NS), sharers));
}

bool recheck_is_due(const struct thread *thread)
{
    const struct spin *spin = thread->spin;
    if (spin->recheck.must_hash)
        return true;
    return !spin->recheck.was_hashed && machine.now - spin->began_ns >= ATOMIC_MIN_NS &&
           wants_hash(spin);
}

void recheck_begin_turn(struct thread *thread)
{
    struct recheck *recheck = &thread->spin->recheck;
    recheck->hashes = wants_hash(thread->spin);
    recheck->is_asked = false;
    if (recheck->hashes)
        recheck->memory = hash_memory();
}

void recheck_end_turn(struct thread *thread, bool repeated)
{
    struct recheck *recheck = &thread->spin->recheck;
    if (repeated && (!recheck->hashes || recheck->memory == hash_memory())) {
        recheck->was_hashed |= recheck->hashes;
        recheck->must_hash = false;
        recheck->doubt = 0;
        return;
    }
    rechecks.found_unseen_count |= repeated;
    thread->spin->only_repeats = recheck->was_hashed = false;
    recheck->doubted_turns = recheck->doubt = 2 * recheck->doubt + 1;
}

/* --- Waking --- */

static void ask(struct thread *thread)
{
    thread->spin->recheck.is_asked = true;
    polled_unpark(thread);
}

static void plan(struct parking *parking, int64_t due_ns)
{
    if (due_ns != TIME_NEVER && (!parking->alarm.place || due_ns < parking->alarm_ns))
        agenda_set(&parking->alarm, parking->alarm_ns = due_ns);
}

/* Waking a thread moves the last one into its place, so these lists are walked backwards. */
static void ask_those_due(struct alarm *alarm)
{
    struct parking *parking = CONTAINER_OF(alarm, struct parking, alarm);
    int64_t next_ns = TIME_NEVER;
    for (uint32_t i = parking->threads.count; i-- > 0;) {
        struct spin *spin = parking->threads.items[i]->spin;
        struct recheck *recheck = &spin->recheck;
        if (recheck->due_ns <= machine.now) {
            if (parking->ran_at > recheck->parked_at ||
                (!recheck->was_hashed && wants_hash(spin))) {
                ask(spin->thread);
                continue;
            }
            recheck->due_ns = next_due_ns(spin);
        }
        next_ns = time_min(next_ns, recheck->due_ns);
    }
    plan(parking, next_ns);
}

void recheck_add(struct thread *thread, bool repeats)
{
    struct parking *parking = parking_of(thread->process->test_case);
    struct recheck *recheck = &thread->spin->recheck;
    /* A recheck has no switch points, and an exact run's loops are roused anyway. */
    repeats &= !machine.is_exact || !thread->spin->polls_atomics;
    recheck->due_ns = repeats ? next_due_ns(thread->spin) : TIME_NEVER;
    recheck->is_asked = false;
    recheck->parked_at = machine.steps;
    recheck->place = parking->threads.count;
    *VECTOR_PUSH(parking->threads) = thread;
    parking->words += thread->spin->polled.count;
    parking->alarm.ring = ask_those_due;
    plan(parking, recheck->due_ns);
}

void recheck_remove(struct thread *thread)
{
    struct parking *parking = parking_of(thread->process->test_case);
    struct thread *last = parking->threads.items[--parking->threads.count];
    last->spin->recheck.place = thread->spin->recheck.place;
    parking->threads.items[last->spin->recheck.place] = last;
    parking->words -= thread->spin->polled.count;
    if (!parking->threads.count)
        agenda_cancel(&parking->alarm);
}

/* Another process's memory may not be in place, so its loops have to wait for their rechecks. */
static void compare_words(struct parking *parking, const struct process *process)
{
    parking->compared_at = machine.steps;
    parking->compared_ns = machine.now;
    for (uint32_t i = parking->threads.count; i-- > 0;) {
        struct thread *thread = parking->threads.items[i];
        uintptr_t address = thread->process == process ? polled_find_unseen_write(thread->spin) : 0;
        if (address)
            spin_wake(thread, address);
    }
}

void recheck_note_stop(struct thread *thread)
{
    struct parking *parking = parking_of(thread->process->test_case);
    const struct spin *spin = thread->spin;
    if (!spin->only_repeats)
        parking->news_at = machine.steps;
    if (!spin->only_repeats || spin->count.turns || spin->clock_read_at)
        parking->ran_at = machine.steps;
    if (parking->words &&
        (parking->words <= FEW_WORDS ||
         machine.steps - parking->compared_at >= parking->words * STEPS_FOR_A_WORD ||
         (thread->suspended && agenda_next_time() - parking->compared_ns > UNCOMPARED_MAX_NS)))
        compare_words(parking, thread->process);
}

/* --- The last look --- */

static uintptr_t loop_of(const struct thread *thread)
{
    return hash_mix(thread->step.pc, thread->stack->first_sp - thread->crossing.guest_sp);
}

/* How many threads before this one are parked in the same loop, up to a few. */
static uint32_t rank_in_its_loop(const struct parking *parking, uint32_t place)
{
    uint32_t rank = 0;
    for (uint32_t i = 0; i < place && rank < FULL_BUDGETS_FOR_A_LOOP; i++)
        rank += loop_of(parking->threads.items[i]) == loop_of(parking->threads.items[place]);
    return rank;
}

bool recheck_all(const struct test_case *test_case)
{
    struct parking *parking = parking_of(test_case);
    uint64_t bytes = 0;
    bool any = parking->threads.count > 0;
    parking->last_look_at = machine.steps;
    for (uint32_t i = parking->threads.count; i-- > 0;) {
        struct thread *thread = parking->threads.items[i];
        /* If one thread's count runs out, that is news, and the next gets its budget. */
        uint32_t rank = rank_in_its_loop(parking, i);
        if (rank < FULL_BUDGETS_FOR_A_LOOP && burst_was_cut_short(thread))
            thread->spin->count.has_full_budget = true;
        bytes += 2 * (rechecks.hash_cost ? rechecks.hash_cost : FIRST_HASHED_BYTES);
        thread->spin->recheck.must_hash =
            !thread->spin->count.turns && (rank == 0 || bytes <= LAST_LOOK_BYTES);
        ask(thread);
    }
    return any;
}

bool recheck_confirms_hang(const struct test_case *test_case)
{
    const struct parking *parking = parking_of(test_case);
    return (parking->last_look_at && parking->news_at <= parking->last_look_at) ||
           !recheck_all(test_case);
}
