#include "harness.h"

static const char *const idle_loops[] = {
    "bare",     "volatile", "yielding",    "yielding-with-lock-held",
    "sleeping", "swapping", "under-mutex", "scanning",
};
static const char *const strategies[] = {"timed", "random"};

#define FOR_EACH(item, list) for (const char *const *item = list; item < *(&(list) + 1); item++)

static void an_idle_loop_costs_the_same_however_long_it_waits(void **state)
{
    (void)state;
    FOR_EACH(strategy, strategies)
    FOR_EACH(loop, idle_loops)
    {
        struct trial trial = {.program = *loop, .amount = 100 * SECONDS, .strategy = *strategy};
        const struct run_result *result = run_passing(trial);
        assert_in_range(result->virtual_ns, trial.amount, trial.amount + MS);
        assert_in_range(result->steps, 1, 2000);
        assert_false(result->timing_approximate);
    }
}

static void a_loop_that_nobody_can_end_is_a_livelock(void **state)
{
    (void)state;
    FOR_EACH(strategy, strategies)
    FOR_EACH(loop, idle_loops)
    {
        const struct run_result *result = run_trial(
            (struct trial){.program = *loop, .strategy = *strategy, .case_timeout_ns = SECONDS});
        assert_int_equal(result->verdict, VERDICT_LIVELOCK);
        assert_int_not_equal(result->evidence[0].address, 0);
        assert_in_range(result->virtual_ns, 0, MS);
    }
}

static void ignore_event(void *self, const struct trace_event *event)
{
    (void)self;
    (void)event;
}

static void a_spin_burns_its_slices_and_a_yield_does_not(void **state)
{
    (void)state;
    struct trial trial = {.program = "bare", .amount = SECONDS, .cpus = 1, .load.threads = 1};
    const struct observer observer = {.event = ignore_event};
    trial.observer = &observer;
    assert_near(run_passing(trial)->threads[0].time_in_ns[THREAD_SPINNING], SECONDS / 2, 30);
    trial.program = "yielding";
    assert_in_range(run_passing(trial)->threads[0].time_in_ns[THREAD_SPINNING], 1, 2 * MS);
}

static void a_loop_on_the_clock_ends_on_time(void **state)
{
    static const char *const loops[] = {"self-clock", "self-clock-yielding", "self-deadline",
                                        "self-clock-now-and-then", "far-deadline"};
    (void)state;
    FOR_EACH(strategy, strategies)
    FOR_EACH(loop, loops)
    {
        struct trial trial = {.program = *loop, .amount = SECONDS, .strategy = *strategy};
        uint64_t short_steps = run_passing(trial)->steps;
        trial.amount *= 100;
        const struct run_result *result = run_passing(trial);
        assert_in_range(result->virtual_ns, 100 * SECONDS, 102 * SECONDS);
        assert_in_range(result->steps, 1, 2 * short_steps);
    }
}

static void a_short_wait_after_a_long_one_is_short(void **state)
{
    (void)state;
    struct trial trial = {.program = "self-long-then-short", .amount = 100 * SECONDS};
    assert_in_range(printed_number(run_passing(trial)), MS, MS + 20 * US);
}

static void a_counted_loop_takes_the_time_of_its_polls(void **state)
{
    (void)state;
    struct trial trial = {.program = "self-counted", .amount = 8000};
    int64_t short_ns = run_passing(trial)->virtual_ns;
    trial.amount *= 100;
    const struct run_result *result = run_passing(trial);
    assert_near(result->virtual_ns, 100 * short_ns, 20);
    assert_false(result->timing_approximate);

    trial.program = "self-counted-with-clock";
    trial.amount = 10000;
    assert_in_range(run_passing(trial)->virtual_ns, 300 * US, 500 * US);
}

static void a_count_of_polls_follows_the_wait(void **state)
{
    static const char *const loops[] = {"counting-in-register", "counting-in-memory"};
    (void)state;
    FOR_EACH(loop, loops)
    {
        struct trial trial = {.program = *loop, .amount = 2 * MS};
        int64_t short_polls = printed_number(run_passing(trial));
        trial.amount *= 4;
        assert_near(printed_number(run_passing(trial)), 4 * short_polls, 80);
    }
}

static void past_its_budget_a_counted_loop_says_so(void **state)
{
    (void)state;
    struct trial trial = {.program = "counting-in-register", .amount = 100 * SECONDS};
    const struct run_result *result = run_passing(trial);
    assert_true(result->timing_approximate);
    assert_in_range(result->virtual_ns, trial.amount, trial.amount + MS);
    trial.amount = 0;
    assert_int_equal(run_trial(trial)->verdict, VERDICT_LIVELOCK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_loop_costs_the_same_however_long_it_waits),
        cmocka_unit_test(a_loop_that_nobody_can_end_is_a_livelock),
        cmocka_unit_test(a_spin_burns_its_slices_and_a_yield_does_not),
        cmocka_unit_test(a_loop_on_the_clock_ends_on_time),
        cmocka_unit_test(a_short_wait_after_a_long_one_is_short),
        cmocka_unit_test(a_counted_loop_takes_the_time_of_its_polls),
        cmocka_unit_test(a_count_of_polls_follows_the_wait),
        cmocka_unit_test(past_its_budget_a_counted_loop_says_so),
    };
    return cmocka_run_group_tests(tests, open_engine, NULL);
}
