#include "search/replay/record.h"
#include "search/rng.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { THREADS = 4, QUESTIONS = 300, NO_CHANGE = QUESTIONS };

static bool any_begin(void *self, uint64_t seed)
{
    *(struct rng *)self = rng_seeded(seed);
    return seed % 2;
}

static uint64_t any_draw(void *self, const struct choice *choice)
{
    return rng_below(self, choice->bound);
}

static uint32_t any_pick(void *self, const struct step *const *enabled, uint32_t count,
                         uint32_t running)
{
    (void)enabled;
    (void)running;
    return rng_index(self, count);
}

static int64_t any_hold(void *self, const struct step *step, int64_t now_ns)
{
    (void)step;
    (void)now_ns;
    return (int64_t)rng_below(self, 3) * 1000000;
}

static bool any_interleaves(void *self, const struct step *step)
{
    (void)step;
    return rng_one_in(self, 2);
}

static uint64_t ask(const struct strategy *strategy, const struct step *steps, uint32_t question)
{
    const struct step *enabled[THREADS] = {&steps[0], &steps[1], &steps[2], &steps[3]};
    struct choice wide = {CHOICE_GUEST, .bound = UINT64_MAX},
                  narrow = {CHOICE_STALE, 3, .step = &steps[1]};
    switch (question % 5) {
    case 0:
        return strategy->pick(strategy->self, enabled, THREADS, THREADS);
    case 1:
        return strategy->draw(strategy->self, &wide);
    case 2:
        return strategy->draw(strategy->self, &narrow);
    case 3:
        return (uint64_t)strategy->hold(strategy->self, &steps[2], 0);
    default:
        return strategy->interleaves(strategy->self, &steps[3]);
    }
}

/* Stands in for a guest, which from question `change` on takes one more step than before. Gives a
 * hash of the answers. */
static uint64_t interview(const struct strategy *strategy, uint64_t seed, uint32_t questions,
                          uint32_t change)
{
    uint64_t hash = strategy->begin(strategy->self, seed);
    for (uint32_t question = 0; question < questions; question++) {
        struct step steps[THREADS];
        for (uint32_t thread = 0; thread < THREADS; thread++)
            steps[thread] = (struct step){
                .thread = thread, .kind = STEP_LOAD, .ordinal = question + (question >= change)};
        hash = rng_combine(hash, ask(strategy, steps, question));
    }
    return hash;
}

static struct record *recorded(uint64_t seed, uint64_t *hash)
{
    struct rng rng;
    struct strategy any = {.self = &rng,
                           .begin = any_begin,
                           .draw = any_draw,
                           .pick = any_pick,
                           .hold = any_hold,
                           .interleaves = any_interleaves};
    struct record *record = record_new();
    *hash = interview(record_from(record, &any), seed, QUESTIONS, NO_CHANGE);
    assert_int_equal(*hash, interview(&any, seed, QUESTIONS, NO_CHANGE));
    return record;
}

static void stored_choices_play_back(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t hash;
        struct record *record = recorded(seed, &hash);
        g_autoptr(GBytes) bytes = record_encode(record);
        const char *problem;
        struct record *copy =
            record_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &problem);
        assert_non_null(copy);
        for (int round = 0; round < 2; round++) {
            assert_int_equal(interview(record_play(copy), seed + 1, QUESTIONS, NO_CHANGE), hash);
            assert_null(record_misfit(copy));
        }
        struct record_counts kept = record_counts(record), played = record_counts(copy);
        assert_int_equal(kept.choices, QUESTIONS);
        assert_true(kept.stale_reads > 0 && kept.holds > 0);
        assert_memory_equal(&kept, &played, sizeof kept);
        record_free(copy);
        record_free(record);
    }
}

static void another_run_is_a_misfit(void **state)
{
    (void)state;
    uint64_t hash;
    struct record *record = recorded(1, &hash);
    interview(record_play(record), 1, QUESTIONS, 100);
    assert_int_equal(record_misfit(record)->choice, 101);
    assert_int_equal(record_misfit(record)->step.ordinal, 101);

    interview(record_play(record), 1, QUESTIONS - 1, NO_CHANGE);
    assert_int_equal(record_misfit(record)->choice, QUESTIONS);
    assert_non_null(strstr(record_misfit(record)->reason, "left over"));

    interview(record_play(record), 1, QUESTIONS + 1, NO_CHANGE);
    assert_int_equal(record_misfit(record)->choice, QUESTIONS + 1);
    assert_non_null(strstr(record_misfit(record)->reason, "went on"));
    record_free(record);
}

static void assert_refused(const uint8_t *bytes, size_t size)
{
    const char *problem = NULL;
    assert_null(record_decode(bytes, size, &problem));
    assert_non_null(problem);
}

static void damage_is_refused(void **state)
{
    (void)state;
    uint64_t hash;
    struct record *record = recorded(2, &hash);
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(record_encode(record));
    for (size_t size = 0; size < bytes->len; size++)
        assert_refused(bytes->data, size);
    for (size_t bit = 0; bit < 8 * (size_t)bytes->len; bit++) {
        bytes->data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        assert_refused(bytes->data, bytes->len);
        bytes->data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    g_byte_array_append(bytes, (const guint8 *)"", 1);
    assert_refused(bytes->data, bytes->len);
    record_free(record);
}

static uint32_t last_pick(void *self, const struct step *const *enabled, uint32_t count,
                          uint32_t running)
{
    (void)self;
    (void)enabled;
    return running == 0 ? count - 1 : 0;
}

static void only_a_thread_that_could_go_on_is_forced_off(void **state)
{
    (void)state;
    struct rng rng;
    struct strategy other = {.self = &rng, .begin = any_begin, .pick = last_pick};
    struct record *record = record_new();
    const struct strategy *strategy = record_from(record, &other);
    struct step steps[] = {{.thread = 0, .kind = STEP_STORE}, {.thread = 1, .kind = STEP_YIELD}};
    const struct step *enabled[] = {&steps[0], &steps[1]};
    strategy->begin(strategy->self, 0);
    assert_int_equal(strategy->pick(strategy->self, enabled, 2, 2), 0); /* after a block */
    assert_int_equal(strategy->pick(strategy->self, enabled, 2, 0), 1); /* forced */
    assert_int_equal(strategy->pick(strategy->self, enabled, 2, 1), 0); /* after a yield */
    assert_int_equal(record_counts(record).forced_switches, 1);
    record_free(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_choices_play_back),
        cmocka_unit_test(another_run_is_a_misfit),
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(only_a_thread_that_could_go_on_is_forced_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
