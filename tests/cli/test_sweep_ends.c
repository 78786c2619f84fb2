/* What becomes of runs that are cut off, and of failures that do not repeat. */
#include "support/paths.h"
#include "sweep/confirm.h"
#include "sweep/output/report.h"
#include "sweep/tally/unfinished.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static uint64_t failures_after_cutting_off(uint64_t steps, int64_t cpu_ns)
{
    struct tally *tally = tally_new();
    tally_add_run(tally, NULL, 1, &(struct run_result){.steps = 1000});
    json_auto_t *stopped = json_pack("[{s:{s:i, s:o}, s:{}, s:o}]", "entry", "seed", 2, "steps",
                                     json_count(steps), "group", "cpu_ns", json_integer(cpu_ns));
    unfinished_add(tally, stopped, 100, true);
    assert_non_null(unfinished_find(tally->unfinished, 2));
    assert_int_equal(tally->verdicts[VERDICT_PASS], 1);
    uint64_t failures = tally_failures(tally);
    tally_free(tally);
    return failures;
}

static void only_a_run_far_longer_than_the_others_fails(void **state)
{
    (void)state;
    assert_int_equal(failures_after_cutting_off(9000, 900), 0);
    assert_int_equal(failures_after_cutting_off(11000, 900), 1);
    assert_int_equal(failures_after_cutting_off(5, 1100), 1);
}

static void a_failure_that_does_not_repeat_is_marked(void **state)
{
    (void)state;
    installed_prefix_set(BUILD_FOLDER);
    struct problem problem;
    struct recipe *recipe = recipe_new(BUILD_FOLDER "/tests/cli/failures.so");
    struct simulation *simulation = simulation_prepare(recipe, &problem);
    assert_non_null(simulation);

    struct tally *tally = tally_new();
    json_t *claimed = json_pack("{s:s, s:o}", "verdict", "crash", "digest", json_hash(1));
    tally_add_group(tally, (struct group){7, 1, 1, claimed});
    confirm_failures(simulation, tally);
    struct text text = text_new(NULL);
    sweep_add_doubt(&text, claimed);
    g_autofree char *said = text_take(&text);
    assert_true(is_unrepeated(claimed));
    assert_non_null(strstr(said, "another run, with the verdict pass"));

    tally_free(tally);
    simulation_free(simulation);
    recipe_free(recipe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_run_far_longer_than_the_others_fails),
        cmocka_unit_test(a_failure_that_does_not_repeat_is_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
