#include "harness.h"

#include <simgrid/actor.h>
#include <simgrid/host.h>
#include <string.h>

static int64_t duration(struct trial trial)
{
    return run_passing(trial)->virtual_ns;
}

static void cpus_are_shared_fairly(void **state)
{
    (void)state;
    for (uint32_t copies = 2; copies <= 16; copies *= 2)
        assert_near(
            duration((struct trial){.program = "compute", .amount = SECONDS, .copies = copies}),
            copies * SECONDS / 2, 10);
    struct load_spec load = {.threads = 3};
    assert_near(
        duration((struct trial){.program = "compute", .amount = SECONDS, .cpus = 1, .load = load}),
        4 * SECONDS, 10);
    load.yields = true;
    assert_near(
        duration((struct trial){.program = "compute", .amount = SECONDS, .cpus = 1, .load = load}),
        SECONDS, 10);
}

/* Rotations are skipped arithmetically in the first, and gone through one by one in the second. */
static void skipping_turns_changes_no_time(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 24; seed++) {
        struct trial trial = {.program = "compute",
                              .amount = (int64_t)(seed * 37 % 11 + 2) * 300 * MS,
                              .host = seed % 2 ? "container" : NULL,
                              .copies = (uint32_t)(seed * 5 % 13 + 1),
                              .seed = seed};
        int64_t whole_ns = duration(trial);
        trial.program = "compute-in-pieces";
        assert_near(duration(trial), whole_ns, 10);
    }
}

static void a_quota_throttles_all_cpus(void **state)
{
    (void)state;
    struct trial trial = {.program = "compute", .amount = 10 * SECONDS, .host = "container"};
    for (trial.copies = 1; trial.copies <= 16; trial.copies *= 2)
        assert_near(duration(trial), (trial.copies < 2 ? 2 : trial.copies) * 5 * SECONDS, 10);
}

static void each_process_has_its_own_device(void **state)
{
    (void)state;
    assert_near(duration((struct trial){
                    .program = "compute", .amount = SECONDS, .host = "device", .copies = 24}),
                SECONDS, 10);
}

static void affinity_keeps_threads_on_their_cpu(void **state)
{
    (void)state;
    assert_near(duration((struct trial){.program = "pinned", .amount = SECONDS}), 2 * SECONDS, 10);
}

static void the_runner_limits_cases(void **state)
{
    (void)state;
    struct trial trial = {.program = "compute",
                          .amount = SECONDS,
                          .copies = 6,
                          .cpus = 6,
                          .max_parallel = 2,
                          .case_timeout_ns = 3 * SECONDS / 2};
    assert_near(duration(trial), 3 * SECONDS, 10);

    trial.cpus = 1;
    const struct run_result *result = run_trial(trial);
    assert_int_equal(result->verdict, VERDICT_TIMEOUT);
    assert_int_equal(result->status, 124);
    assert_true(result->cases[0].hung && result->cases[1].hung && !result->cases[2].hung);
}

static uint32_t count_late(struct trial trial, uint64_t seeds, int64_t late_ns)
{
    uint32_t count = 0;
    for (trial.seed = 1; trial.seed <= seeds; trial.seed++)
        count += printed_number(run_passing(trial)) > late_ns;
    return count;
}

static void sleeps_end_late_as_the_host_says(void **state)
{
    (void)state;
    struct trial trial = {.program = "oversleep", .amount = SECONDS};
    assert_int_equal(count_late(trial, 100, 0), 100);
    assert_int_equal(count_late(trial, 100, 51 * US), 0);
    trial.host = "stretching";
    assert_int_equal(count_late(trial, 100, SECONDS), 100);
    assert_int_equal(count_late(trial, 100, 2001 * MS), 0);
    /* The CPU is stolen for a tenth of the time: 200 expected, with a deviation of 13. */
    trial.host = "stolen";
    assert_in_range(count_late(trial, 2000, MS), 145, 255);
}

static void a_sleeper_preempts_only_a_demoted_spinner(void **state)
{
    (void)state;
    struct trial trial = {.program = "oversleep",
                          .amount = SECONDS,
                          .host = "demoting",
                          .load = {.host = "demoting", .threads = 1}};
    assert_int_equal(count_late(trial, 50, 100 * US), 0);
    trial.amount = MS;
    assert_int_equal(count_late(trial, 50, 100 * US), 50);
}

static enum delay_cause cause_of_expiry(struct trial trial)
{
    const struct run_result *result = run_trial(trial);
    assert_int_equal(result->verdict, VERDICT_ASSERTION);
    assert_int_equal(result->expired_wait_count, 1);
    assert_int_equal(result->expired_waits[0].wait.awaited, 1);
    return result->expired_waits[0].wait.cause;
}

static void a_timeout_tells_slow_from_starved(void **state)
{
    (void)state;
    struct trial trial = {.program = "deadline"};
    assert_int_equal(cause_of_expiry(trial), DELAY_SLOW);
    trial.load.threads = 12;
    assert_int_equal(cause_of_expiry(trial), DELAY_STARVED);
}

static void a_transfer_follows_the_route(void **state)
{
    (void)state;
    assert_near(printed_number(run_passing((struct trial){.program = "transfer", .amount = 98000})),
                100 * US, 5);
}

static void check_actor(void *self, const struct trace_event *event)
{
    if (event->kind != TRACE_STEP ||
        (event->step.kind != STEP_UPDATE && event->step.kind != STEP_JOIN))
        return;
    const struct thread_info *thread = &engine_result_so_far()->threads[event->step.thread];
    bool fits = strcmp(sg_actor_self_get_name(), thread->name) == 0 &&
                strcmp(sg_host_self_get_name(), engine_platform()->hosts[thread->host].name) == 0;
    *(int *)self += fits;
}

static void actors_bear_the_names_of_their_threads(void **state)
{
    (void)state;
    int fitting_steps = 0;
    struct observer observer = {.self = &fitting_steps, .event = check_actor};
    run_passing((struct trial){.program = "named-threads", .amount = 5, .observer = &observer});
    assert_int_equal(fitting_steps, 20);
    run_passing((struct trial){.program = "named-threads", .amount = 2000});
    assert_in_range(sg_actor_count(), 1, 2100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpus_are_shared_fairly),
        cmocka_unit_test(skipping_turns_changes_no_time),
        cmocka_unit_test(a_quota_throttles_all_cpus),
        cmocka_unit_test(each_process_has_its_own_device),
        cmocka_unit_test(affinity_keeps_threads_on_their_cpu),
        cmocka_unit_test(the_runner_limits_cases),
        cmocka_unit_test(sleeps_end_late_as_the_host_says),
        cmocka_unit_test(a_sleeper_preempts_only_a_demoted_spinner),
        cmocka_unit_test(a_timeout_tells_slow_from_starved),
        cmocka_unit_test(a_transfer_follows_the_route),
        cmocka_unit_test(actors_bear_the_names_of_their_threads),
    };
    return cmocka_run_group_tests(tests, open_engine, NULL);
}
