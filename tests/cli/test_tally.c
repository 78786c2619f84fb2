/* Why a sweep's report cannot depend on how its seeds were shared out. */
#include "search/strategies/search.h"
#include "sweep/workers/pieces.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SEEDS = 6000, PARTS = 7 };

/* Two runs in three fail, for more causes than a tally keeps. */
static void add_seed(struct tally *tally, uint64_t seed)
{
    struct run_result result = {
        .verdict = seed % 3 ? VERDICT_ASSERTION : VERDICT_PASS,
        .digest = seed * seed,
        .virtual_ns = INT64_MAX - (int64_t)seed,
        .steps = seed,
    };
    tally_add_run(tally, NULL, seed, &result);
    if (result.verdict != VERDICT_PASS)
        tally_add_group(tally, (struct group){1 + seed * 7919 % (2 * TALLY_GROUPS_MAX), 1, seed,
                                              json_pack("{s:o}", "verdict", json_count(seed))});
}

static struct tally *tally_of(uint64_t first, uint64_t end)
{
    struct tally *tally = tally_new();
    for (uint64_t seed = first; seed < end; seed++)
        add_seed(tally, seed);
    return tally;
}

static json_t *to_json(struct tally *tally)
{
    json_t *object = json_object();
    tally_to_json(tally, 0, object);
    tally_free(tally);
    return object;
}

static void any_split_merges_into_the_whole(void **state)
{
    (void)state;
    json_auto_t *whole = to_json(tally_of(0, SEEDS));
    assert_int_equal(json_array_size(json_object_get(whole, "groups")), TALLY_GROUPS_MAX);
    assert_int_equal(json_get_integer(json_object_get(whole, "virtual_time"), "mean_ns"),
                     INT64_MAX - SEEDS / 2);

    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    struct tally *parts[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = tally_new();
    for (uint64_t seed = SEEDS; seed-- > 0;)
        add_seed(parts[g_rand_int_range(rng, 0, PARTS)], seed);
    struct tally *merged = tally_new();
    for (size_t i = 0; i < PARTS; i++) {
        json_auto_t *sent = to_json(parts[i]);
        struct tally *received = tally_from_json(sent);
        assert_non_null(received);
        tally_merge(merged, received);
        tally_free(received);
    }
    json_auto_t *again = to_json(merged);
    assert_true(json_equal(whole, again));
}

static bool has_failed(const void *context, const struct tally *tally)
{
    (void)context;
    return tally->groups->len > 0;
}

static void a_later_failure_waits_for_the_seeds_before_it(void **state)
{
    (void)state;
    struct judge judge = {.settled = has_failed};
    struct pieces pieces = pieces_new(&judge, (struct seed_span){3, 100});
    pieces_add(&pieces, (struct seed_span){6, 8}, tally_of(6, 8));
    pieces_add(&pieces, (struct seed_span){4, 5}, tally_of(4, 5));
    pieces_add(&pieces, (struct seed_span){5, 6}, tally_of(5, 6));
    assert_false(pieces_are_whole(&pieces, 3));
    pieces_add(&pieces, (struct seed_span){3, 4}, tally_of(3, 4));
    assert_true(pieces_are_whole(&pieces, 3));

    struct tally *tally = tally_new();
    pieces_finish(&pieces, tally);
    json_auto_t *gathered = to_json(tally);
    json_auto_t *expected = to_json(tally_of(3, 5));
    assert_true(json_equal(gathered, expected));
}

static void shards_cover_the_seeds_in_whole_blocks(void **state)
{
    (void)state;
    const struct seed_span spans[] = {{0, 1}, {1, 1001}, {37, 250}, {0, (uint64_t)INT64_MAX + 1}};
    for (const char *const *strategy = search_names; *strategy; strategy++) {
        for (size_t i = 0; i < G_N_ELEMENTS(spans); i++) {
            for (uint32_t count = 1; count < 40; count++) {
                uint64_t next = spans[i].first;
                for (uint32_t index = 1; index <= count; index++) {
                    struct seed_span shard = sweep_shard(spans[i], *strategy, index, count);
                    assert_true(shard.first == next && shard.end >= next);
                    assert_true(next == spans[i].first ||
                                next == search_block_first(*strategy, next));
                    next = shard.end;
                }
                assert_int_equal(next, spans[i].end);
            }
        }
    }
}

/* Worked out from the formula of the Wilson score interval. */
static void intervals_have_their_known_values(void **state)
{
    (void)state;
    assert_true(rate_interval(0, 30).low == 0);
    assert_float_equal((float)rate_interval(0, 30).high, 0.1135F, 0.0001F);
    assert_float_equal((float)rate_interval(50, 100).low, 0.4038F, 0.0001F);
    assert_float_equal((float)rate_interval(50, 100).high, 0.5962F, 0.0001F);
    assert_true(rate_interval(5, 5).high == 1);
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void percentiles_are_the_true_ones_to_three_digits(void **state)
{
    (void)state;
    static int64_t times[SEEDS];
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    struct distribution parts[PARTS] = {0}, whole = {0}, merged = {0};
    for (size_t i = 0; i < SEEDS; i++) {
        times[i] = i ? (int64_t)g_rand_int(rng) << 31 >> g_rand_int_range(rng, 0, 63) : INT64_MAX;
        distribution_add(&whole, times[i]);
        distribution_add(&parts[g_rand_int_range(rng, 1, PARTS)], times[i]);
    }
    for (size_t i = 0; i < PARTS; i++) {
        json_auto_t *sent = distribution_to_json(&parts[i], json_object());
        struct distribution received = {0};
        assert_true(distribution_add_json(&received, sent));
        distribution_merge(&merged, &received);
    }
    json_auto_t *expected = distribution_to_json(&whole, json_object());
    json_auto_t *found = distribution_to_json(&merged, json_object());
    assert_true(json_equal(found, expected));

    qsort(times, SEEDS, sizeof *times, compare_times);
    for (uint32_t permille = 1; permille <= 1000; permille++) {
        int64_t true_ns = times[SEEDS * permille / 1000 - 1];
        assert_true(llabs(distribution_permille(&whole, permille) - true_ns) <= true_ns / 200);
    }
    json_put(found, "count", json_count(SEEDS - 1));
    assert_false(distribution_add_json(&merged, found));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_merges_into_the_whole),
        cmocka_unit_test(a_later_failure_waits_for_the_seeds_before_it),
        cmocka_unit_test(shards_cover_the_seeds_in_whole_blocks),
        cmocka_unit_test(percentiles_are_the_true_ones_to_three_digits),
        cmocka_unit_test(intervals_have_their_known_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
