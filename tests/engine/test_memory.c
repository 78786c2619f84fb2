#include "harness.h"
#include "pattern.h"
#include "precautions.h"

enum { SEEDS = 200 };

static void a_race_needs_only_one_missing_fence(void **state)
{
    (void)state;
    struct trial trial = {.program = "fences", .strategy = "random"};
    for (trial.amount = 0; trial.amount <= BY_BOTH; trial.amount++)
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_DATA_RACE),
                         trial.amount == BY_BOTH ? 0 : SEEDS);

    trial.amount = 0;
    const struct run_result *result = run_trial(trial);
    assert_int_equal(result->evidence_count, 2);
    assert_int_equal(result->evidence[0].thread, 2);
    assert_int_equal(result->evidence[1].thread, 1);
    assert_int_equal(result->evidence[0].address, result->evidence[1].address);
    assert_string_equal(result->evidence[1].role, "earlier write");
}

static void plain_data_goes_stale_only_in_weak_memory(void **state)
{
    (void)state;
    struct trial trial = {.program = "fences", .strategy = "random", .races_off = true};
    for (trial.memory = MEMORY_SC; trial.memory <= MEMORY_WEAK; trial.memory++)
        for (trial.amount = 0; trial.amount <= BY_BOTH; trial.amount++)
            assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_ASSERTION) > 0,
                             trial.memory == MEMORY_WEAK && trial.amount != BY_BOTH);
}

static void a_private_cache_needs_write_back_and_invalidation(void **state)
{
    (void)state;
    struct trial trial = {
        .program = "caches", .host = "device", .races_off = true, .memory = MEMORY_SC};
    for (trial.amount = 0; trial.amount <= BY_BOTH; trial.amount++)
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_ASSERTION) > 0,
                         trial.amount != BY_BOTH);
    trial.host = "plain";
    trial.amount = 0;
    assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_ASSERTION), 0);
}

static void a_write_back_wipes_a_neighbours_bytes(void **state)
{
    (void)state;
    struct trial trial = {.program = "one-line", .host = "device"};
    assert_true(count_verdicts(trial, SEEDS, VERDICT_ASSERTION) > SEEDS / 2);
    trial.host = "plain";
    assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_ASSERTION), 0);
}

static void atomics_of_different_sizes_synchronise_where_they_overlap(void **state)
{
    (void)state;
    struct trial trial = {.strategy = "random"};
    for (trial.memory = MEMORY_SC; trial.memory <= MEMORY_WEAK; trial.memory++) {
        for (trial.amount = 1; trial.amount <= 2; trial.amount++) {
            trial.program = "wide-to-narrow";
            assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_PASS), SEEDS);
            trial.program = "narrow-to-wide";
            assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_PASS), SEEDS);
        }
        trial.program = "neighbour";
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_DATA_RACE), SEEDS);
    }
}

static void seq_cst_holds_across_atomics_of_any_size(void **state)
{
    (void)state;
    struct trial trial = {.program = "dekker", .strategy = "random"};
    for (trial.memory = MEMORY_TSO; trial.memory <= MEMORY_WEAK; trial.memory++)
        for (trial.amount = 1; trial.amount <= 2; trial.amount++)
            assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_PASS), SEEDS);
}

static void a_weak_compare_exchange_fails_for_no_reason_only_in_weak_memory(void **state)
{
    (void)state;
    struct trial trial = {.program = "weak-exchange", .strategy = "random"};
    for (trial.memory = MEMORY_SC; trial.memory <= MEMORY_WEAK; trial.memory++)
        for (trial.amount = 0; trial.amount <= 1; trial.amount++)
            assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_ASSERTION) > 0,
                             trial.memory == MEMORY_WEAK && trial.amount == 0);
}

static void a_poller_comes_to_see_every_store(void **state)
{
    (void)state;
    struct trial trial = {.program = "stalled-writers", .strategy = "portfolio"};
    for (trial.memory = MEMORY_TSO; trial.memory <= MEMORY_WEAK; trial.memory++)
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_PASS), SEEDS);
}

static void a_deadlock_shows_its_cycle(void **state)
{
    (void)state;
    struct trial trial = {.program = "lock-order", .strategy = "random", .amount = 1};
    assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_DEADLOCK), 0);

    trial.amount = 0;
    const struct run_result *result;
    do {
        assert_true(++trial.seed < SEEDS);
        result = run_trial(trial);
    } while (result->verdict == VERDICT_PASS);
    assert_int_equal(result->verdict, VERDICT_DEADLOCK);
    assert_int_equal(result->threads[1].wait.awaited, 2);
    assert_int_equal(result->threads[2].wait.awaited, 1);
    assert_int_equal(result->threads[0].wait.cause, DELAY_STUCK);
}

struct tally {
    uint64_t steps;
    int64_t latest_ns[3];
};

static void tally_event(void *self, const struct trace_event *event)
{
    struct tally *tally = self;
    if (event->kind != TRACE_STEP)
        return;
    assert_int_equal(event->index, ++tally->steps);
    assert_true(event->time_ns >= tally->latest_ns[event->step.thread]);
    tally->latest_ns[event->step.thread] = event->time_ns;
}

static void an_observer_sees_every_step_and_changes_none(void **state)
{
    static const char *const programs[] = {"fences", "caches", "one-line", "lock-order"};
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct trial trial = {.program = programs[seed % 4],
                              .strategy = seed % 3 ? "random" : "timed",
                              .host = "device",
                              .memory = MEMORY_WEAK,
                              .races_off = seed % 5 != 0,
                              .seed = seed};
        uint64_t digest = run_trial(trial)->digest;
        struct tally tally = {0};
        trial.observer = &(struct observer){&tally, tally_event};
        const struct run_result *result = run_trial(trial);
        assert_int_equal(result->digest, digest);
        assert_int_equal(tally.steps, result->steps);
    }
}

static size_t checked_pattern(const struct run_result *result)
{
    assert_int_equal(result->artifact_count, 1);
    const uint8_t *bytes = result->artifacts[0].data;
    size_t size = 0;
    while (size < result->artifacts[0].size && bytes[size] == pattern_at(size))
        size++;
    assert_int_equal(size, result->artifacts[0].size);
    return size;
}

static void look_at_pattern(void *size, const struct trace_event *event)
{
    if (event->kind == TRACE_OUTPUT)
        *(size_t *)size = checked_pattern(engine_result_so_far());
}

static void a_long_artifact_comes_back_as_it_was_written(void **state)
{
    (void)state;
    struct trial trial = {.program = "long-artifact", .amount = 1200003};
    const struct run_result *result = run_passing(trial);
    uint64_t digest = result->digest;
    assert_int_equal(checked_pattern(result), trial.amount);

    size_t halfway = 0;
    trial.observer = &(struct observer){&halfway, look_at_pattern};
    result = run_passing(trial);
    assert_near((int64_t)halfway, trial.amount / 2, 1);
    assert_int_equal(checked_pattern(result), trial.amount);
    assert_int_equal(result->digest, digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_needs_only_one_missing_fence),
        cmocka_unit_test(plain_data_goes_stale_only_in_weak_memory),
        cmocka_unit_test(a_private_cache_needs_write_back_and_invalidation),
        cmocka_unit_test(a_write_back_wipes_a_neighbours_bytes),
        cmocka_unit_test(atomics_of_different_sizes_synchronise_where_they_overlap),
        cmocka_unit_test(seq_cst_holds_across_atomics_of_any_size),
        cmocka_unit_test(a_weak_compare_exchange_fails_for_no_reason_only_in_weak_memory),
        cmocka_unit_test(a_poller_comes_to_see_every_store),
        cmocka_unit_test(a_long_artifact_comes_back_as_it_was_written),
        cmocka_unit_test(a_deadlock_shows_its_cycle),
        cmocka_unit_test(an_observer_sees_every_step_and_changes_none),
    };
    return cmocka_run_group_tests(tests, open_engine, NULL);
}
