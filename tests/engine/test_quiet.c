#include "harness.h"

enum { SEEDS = 4, TURNS = 1000000 };

static void a_computation_takes_its_time_but_few_steps(void **state)
{
    (void)state;
    static const char *const programs[] = {"compute", "compute-twice"};
    for (size_t i = 0; i < 2; i++) {
        struct trial trial = {.program = programs[i], .amount = TURNS, .cpus = 1};
        struct run_result quiet = *run_passing(trial);
        int64_t printed = printed_number(&quiet);
        trial.steps_every_access = true;
        const struct run_result *stepped = run_passing(trial);
        assert_true(stepped->steps > UINT64_C(2) * TURNS);
        assert_true(quiet.steps < stepped->steps / 20);
        assert_int_equal(quiet.virtual_ns, stepped->virtual_ns);
        assert_int_equal(printed, printed_number(stepped));
    }
}

static void only_a_lone_thread_is_quiet_where_races_go_on(void **state)
{
    (void)state;
    struct trial trial = {.program = "compute", .amount = TURNS / 4, .races_off = true};
    for (trial.memory = MEMORY_SC; trial.memory <= MEMORY_WEAK; trial.memory++)
        assert_true(run_passing(trial)->steps < TURNS / 20);
    trial.program = "compute-twice";
    trial.memory = MEMORY_SC;
    assert_true(run_passing(trial)->steps > TURNS / 2);
}

static void relaxed_stores_of_a_lone_thread_are_quiet_and_seen(void **state)
{
    (void)state;
    struct trial trial = {.program = "fill-slots", .amount = TURNS / 4, .strategy = "random"};
    for (trial.memory = MEMORY_SC; trial.memory <= MEMORY_WEAK; trial.memory++) {
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_PASS), SEEDS);
        assert_true(run_passing(trial)->steps < TURNS / 20);
    }
}

static void ignore_event(void *self, const struct trace_event *event)
{
    (void)self;
    (void)event;
}

static void an_observer_changes_nothing(void **state)
{
    (void)state;
    struct trial trial = {.program = "compute-twice", .amount = TURNS / 10};
    uint64_t digest = run_passing(trial)->digest;
    trial.observer = &(struct observer){.event = ignore_event};
    assert_int_equal(run_passing(trial)->digest, digest);
}

/* A turn is three accesses. At 100 ns each, the first run would take two seconds. */
static void a_computation_keeps_its_time_limit_in_an_unphysical_run(void **state)
{
    (void)state;
    struct trial trial = {
        .program = "compute-in-time", .amount = INT64_C(8) * TURNS, .strategy = "random"};
    assert_in_range(run_passing(trial)->virtual_ns, 24 * MS, 25 * MS);
    trial.steps_every_access = true;
    trial.amount /= 4;
    assert_in_range(run_passing(trial)->virtual_ns, 6 * MS, 7 * MS);
}

static void one_access_after_long_work_still_races(void **state)
{
    (void)state;
    static const char *const programs[] = {"released", "read-then-written", "ignored",
                                           "alone-again", "after-start"};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        struct trial trial = {.program = programs[i], .strategy = "random"};
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_PASS), SEEDS);
        trial.amount = 1;
        assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_DATA_RACE), SEEDS);
        assert_true(run_trial(trial)->steps < 20000);
    }
}

static void a_read_that_the_shadow_has_forgotten_still_races(void **state)
{
    (void)state;
    struct trial trial = {.program = "forgotten"};
    assert_true(run_passing(trial)->steps < TURNS / 10);
    trial.amount = 1;
    assert_int_equal(count_verdicts(trial, SEEDS, VERDICT_DATA_RACE), SEEDS);
}

static void note_foreign_read(void *self, const struct trace_event *event)
{
    *(uint32_t *)self += event->kind == TRACE_STEP && event->step.kind == STEP_READ &&
                         event->other == 1 && event->value == 1;
}

static void the_first_read_of_anothers_result_is_a_step(void **state)
{
    (void)state;
    uint32_t reads = 0;
    struct observer observer = {.self = &reads, .event = note_foreign_read};
    const struct run_result *result =
        run_trial((struct trial){.program = "check", .observer = &observer});
    assert_int_equal(result->verdict, VERDICT_ASSERTION);
    assert_int_equal(reads, 1);
}

static void a_lone_thread_is_held_to_its_blocks(void **state)
{
    (void)state;
    static const enum verdict verdicts[] = {VERDICT_PASS, VERDICT_OUT_OF_BOUNDS,
                                            VERDICT_USE_AFTER_FREE, VERDICT_OUT_OF_BOUNDS,
                                            VERDICT_OUT_OF_BOUNDS};
    struct trial trial = {.program = "block"};
    for (; trial.amount < (int64_t)(sizeof verdicts / sizeof *verdicts); trial.amount++) {
        const struct run_result *result = run_trial(trial);
        assert_int_equal(result->verdict, verdicts[trial.amount]);
        assert_true(result->steps < 20000);
    }
}

static void a_wait_after_work_is_parked(void **state)
{
    (void)state;
    const struct run_result *result = run_trial((struct trial){.program = "plain-wait"});
    assert_int_equal(result->verdict, VERDICT_LIVELOCK);
    assert_true(result->steps < 20000);
}

static void a_signal_arrives_at_the_same_turn(void **state)
{
    (void)state;
    struct trial trial = {.program = "signal"};
    int64_t turns = printed_number(run_passing(trial));
    trial.steps_every_access = true;
    assert_int_equal(printed_number(run_passing(trial)), turns);
}

static void random_programs_end_as_if_every_access_were_a_step(void **state)
{
    (void)state;
    enum { PROGRAMS = 50 };
    uint32_t races = 0;
    struct trial trial = {.program = "random"};
    for (; trial.amount < PROGRAMS; trial.amount++) {
        trial.strategy = trial.amount % 2 ? "timed" : "random";
        trial.steps_every_access = false;
        struct run_result quiet = *run_trial(trial);
        trial.steps_every_access = true;
        const struct run_result *stepped = run_trial(trial);
        assert_int_equal(quiet.verdict, stepped->verdict);
        races += quiet.verdict == VERDICT_DATA_RACE;
    }
    assert_in_range(races, PROGRAMS / 5, PROGRAMS - PROGRAMS / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_computation_takes_its_time_but_few_steps),
        cmocka_unit_test(only_a_lone_thread_is_quiet_where_races_go_on),
        cmocka_unit_test(relaxed_stores_of_a_lone_thread_are_quiet_and_seen),
        cmocka_unit_test(an_observer_changes_nothing),
        cmocka_unit_test(a_computation_keeps_its_time_limit_in_an_unphysical_run),
        cmocka_unit_test(one_access_after_long_work_still_races),
        cmocka_unit_test(a_read_that_the_shadow_has_forgotten_still_races),
        cmocka_unit_test(the_first_read_of_anothers_result_is_a_step),
        cmocka_unit_test(a_lone_thread_is_held_to_its_blocks),
        cmocka_unit_test(a_wait_after_work_is_parked),
        cmocka_unit_test(a_signal_arrives_at_the_same_turn),
        cmocka_unit_test(random_programs_end_as_if_every_access_were_a_step),
    };
    return cmocka_run_group_tests(tests, open_engine, NULL);
}
