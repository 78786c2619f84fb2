/* The search for a threshold, on failure rates that are known. */
#include "support/hash.h"
#include "threshold/search.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BOUND 0.001

typedef double rate_function(double value);

struct answer {
    int64_t value; /* -1 for none */
    enum goal goal;
    bool crosses, turns;
    uint64_t runs;
};

/* Each value fails at seeds of its own, which is the hardest case for a claim. */
static bool fails(uint64_t trial, int64_t position, uint64_t seed, double rate)
{
    uint64_t hash = hash_mix(hash_mix(hash_mix(hash_mix(1, trial), (uint64_t)position), seed), 0);
    return (double)(hash >> 11) < rate * 0x1p53;
}

static struct answer search_for(const char *param, rate_function *rate, uint64_t trial)
{
    struct axis axis;
    assert_true(axis_read(&axis, param, NULL, &(struct problem){0}));
    struct threshold_search search = threshold_search_new(&axis, BOUND, GOAL_BY_THE_ENDS, 0);
    uint64_t total = 0, runs = 0;
    for (struct probe *probe; (probe = threshold_next(&search, &runs));) {
        assert_in_range(runs, probe->runs + 1, search.most_seeds);
        double chance = rate((double)probe->position);
        for (; probe->runs < runs; total++)
            probe->failures += fails(trial, probe->position, ++probe->runs, chance);
    }
    struct threshold_outcome outcome = threshold_outcome(&search);
    struct answer answer = {outcome.value ? outcome.value->position : -1, outcome.goal,
                            outcome.beyond != NULL, outcome.turn != NULL, total};
    threshold_search_clear(&search);
    axis_clear(&axis);
    return answer;
}

static double cliff_at;

static double rising_cliff(double value)
{
    return value > cliff_at ? 0.5 : 0;
}

static double falling_cliff(double value)
{
    return value < cliff_at ? 0.5 : 0;
}

static void finds_every_cliff_with_one_proof(void **state)
{
    (void)state;
    for (int64_t at = 2; at < 200; at++) {
        cliff_at = (double)at;
        struct answer up = search_for("n=1..200", rising_cliff, 1);
        struct answer down = search_for("n=1..200", falling_cliff, 1);
        assert_true(up.value == at && up.goal == GOAL_LARGEST && up.crosses && !up.turns);
        assert_true(down.value == at && down.goal == GOAL_SMALLEST && down.crosses && !down.turns);
        assert_true(up.runs < 5000 && down.runs < 5000);
    }
    cliff_at = 1234567;
    assert_in_range(search_for("t=0s..1h", falling_cliff, 1).value, 1234567, 1234567 * 103 / 100);
}

static void knows_a_range_with_no_crossing(void **state)
{
    (void)state;
    cliff_at = 1e12;
    struct answer count = search_for("n=1..8", rising_cliff, 1);
    struct answer time = search_for("t=1s..8s", rising_cliff, 1);
    assert_true(count.value == 8 && !count.crosses);
    assert_true(time.value == 1000000000 && !time.crosses);
    assert_int_equal(search_for("n=1..8", falling_cliff, 1).value, -1);
}

/* It crosses the bound at 691 ms. */
static double long_tail(double value)
{
    return exp(-value / 1e8);
}

/* The same way round as a count's, and too low for a first look to see. */
static double faint_rise(double value)
{
    return value > 5e9 ? 0.004 : 0;
}

static void is_seldom_wrong_and_never_far_off(void **state)
{
    (void)state;
    enum { TRIALS = 200 };
    uint32_t wrong = 0, turns = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        struct answer answer = search_for("t=1ms..10s", long_tail, trial);
        assert_true(long_tail((double)answer.value) > BOUND / 20);
        wrong += long_tail((double)answer.value) > BOUND;
        turns += answer.turns;
    }
    assert_in_range(wrong, 0, TRIALS / 20);
    assert_in_range(turns, 0, TRIALS / 50);
    assert_in_range(search_for("t=1s..9s", faint_rise, 1).value, 4850000000, 5000000000);
}

static double peak(double value)
{
    return value > 40 && value < 60 ? 0.3 : 0;
}

static double dip(double value)
{
    return 0.3 - peak(value);
}

static double level(double value)
{
    return value < 10 ? 0 : 0.3;
}

static void says_when_the_rate_turns(void **state)
{
    (void)state;
    struct answer answer = search_for("n=0..100", peak, 1);
    assert_true(answer.turns && answer.value == 40);
    answer = search_for("n=0..100", dip, 1);
    assert_true(answer.turns && answer.value == 59);
    for (uint64_t trial = 0; trial < 100; trial++)
        assert_false(search_for("n=0..100", level, trial).turns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_every_cliff_with_one_proof),
        cmocka_unit_test(knows_a_range_with_no_crossing),
        cmocka_unit_test(is_seldom_wrong_and_never_far_off),
        cmocka_unit_test(says_when_the_rate_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
