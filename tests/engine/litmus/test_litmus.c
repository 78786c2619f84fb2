/* Holds each memory model to its definition, on generated litmus tests. An argument multiplies
 * their number. */
#include "every_run.h"
#include "oracle.h"

#include "engine/engine.h"
#include "guest/guest.h"
#include "search/strategies/search.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SWEEP_SEEDS_MIN = 200, SWEEP_SEEDS_MAX = 20000, SWEEP_PERCENT_MIN = 99 };

struct model {
    const char *name;
    enum memory_model memory;
    GHashTable *(*outcomes)(const struct litmus *test);
    enum style style;
    uint32_t enumerated_tests, swept_tests, explored_tests;
};

/* What the runs of one test have shown. */
struct trial {
    struct litmus test;
    GHashTable *allowed, *seen;
    struct guest_input input;
    struct guest_program program;
    struct process_spec process;
    struct case_spec test_case;
    struct run_spec spec;
};

struct totals {
    uint64_t runs, allowed, seen, allowed_beyond_sc, seen_beyond_sc;
};

static const struct guest *guest;
static uint32_t scale = 1;

static void trial_begin(struct trial *trial, const struct model *model, struct litmus test)
{
    static const char *const arguments[] = {"litmus", NULL};
    *trial = (struct trial){
        .test = test,
        .allowed = model->outcomes(&test),
        .seen = outcomes_new(),
        .input = {LITMUS_INPUT, &trial->test, sizeof test},
        .program = {.guest = guest,
                    .arguments = arguments,
                    .inputs = &trial->input,
                    .input_count = 1},
        .process = {.name = "litmus", .program = &trial->program, .parent = -1},
        .test_case = {"litmus", &trial->process, 1},
        .spec = {.guests = &guest_layer,
                 .cases = &trial->test_case,
                 .case_count = 1,
                 .memory = model->memory,
                 .races = model->style != PLAIN},
    };
}

static void trial_run(struct trial *trial, struct totals *totals)
{
    const struct run_result *result = engine_run(&trial->spec);
    totals->runs++;
    if (result->verdict != VERDICT_PASS)
        fail_msg("%s: %s", verdict_name(result->verdict), result->message);
    const struct outcome *outcome = result->artifacts[0].data;
    if (outcomes_add(trial->seen, outcome) && !g_hash_table_contains(trial->allowed, outcome))
        fail_msg("forbidden: %s", litmus_describe(&trial->test, outcome));
}

static void trial_run_all(struct trial *trial, struct totals *totals)
{
    struct every_run runs;
    struct strategy strategy = every_run_begin(&runs, trial->test.threads);
    trial->spec.strategy = &strategy;
    do
        trial_run(trial, totals);
    while (every_run_advance(&runs));
    trial->spec.strategy = NULL;
}

static bool trial_is_complete(const struct trial *trial)
{
    return g_hash_table_size(trial->seen) == g_hash_table_size(trial->allowed);
}

static void trial_free(struct trial *trial)
{
    g_hash_table_unref(trial->allowed);
    g_hash_table_unref(trial->seen);
}

static void trial_end(struct trial *trial, struct totals *totals)
{
    g_autoptr(GHashTable) sc = outcomes_of_sc(&trial->test);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, trial->allowed);
    for (gpointer outcome; g_hash_table_iter_next(&iterator, &outcome, NULL);) {
        bool seen = g_hash_table_contains(trial->seen, outcome);
        bool beyond_sc = !g_hash_table_contains(sc, outcome);
        totals->allowed++;
        totals->seen += seen;
        totals->allowed_beyond_sc += beyond_sc;
        totals->seen_beyond_sc += beyond_sc && seen;
        g_autofree char *missed = seen ? NULL : litmus_describe(&trial->test, outcome);
        if (missed)
            print_message("missed: %s\n", missed);
    }
    trial_free(trial);
}

static void report(const struct model *model, uint32_t tests, struct totals totals)
{
    print_message("%s: %u tests, %" PRIu64 " runs, %" PRIu64 " of %" PRIu64 " outcomes; beyond sc, "
                  "%" PRIu64 " of %" PRIu64 "\n",
                  model->name, tests, totals.runs, totals.seen, totals.allowed,
                  totals.seen_beyond_sc, totals.allowed_beyond_sc);
    assert_int_equal(totals.allowed_beyond_sc > 0, model->memory != MEMORY_SC);
}

static void the_choices_give_exactly_the_models_outcomes(void **state)
{
    enum { ACCESSES_MAX = 6 };
    const struct model *model = *state;
    struct totals totals = {0};
    uint32_t tests = model->enumerated_tests * scale;
    for (uint32_t seed = 1; seed <= tests; seed++) {
        struct trial trial;
        trial_begin(&trial, model, litmus_generate(seed, ACCESSES_MAX, model->style));
        trial_run_all(&trial, &totals);
        trial_end(&trial, &totals);
    }
    report(model, tests, totals);
    assert_int_equal(totals.seen, totals.allowed);
}

static void explore_shows_every_outcome_and_no_other(void **state)
{
    enum { ACCESSES_MAX = 7 };
    const struct model *model = *state;
    struct totals totals = {0};
    uint32_t tests = model->explored_tests * scale;
    for (uint32_t seed = 1; seed <= tests; seed++) {
        struct trial trial;
        trial_begin(&trial, model, litmus_generate(seed, ACCESSES_MAX, model->style));
        struct search *search = search_new(SEARCH_EXPLORE);
        for (trial.spec.is_exact = true; !search_exploration(search)->is_over;) {
            trial.spec.seed++;
            trial.spec.strategy = search_prepare(search, &trial.spec);
            trial_run(&trial, &totals);
        }
        /* With races, plain stores are buffered too, and the guest's own are of mixed sizes. */
        uint32_t gaps = search_exploration(search)->gaps;
        assert_int_equal(gaps & ~(model->style == PLAIN ? 1U << GAP_STORE_BUFFER : 0), 0);
        search_free(search);
        if (gaps)
            trial_free(&trial);
        else
            trial_end(&trial, &totals);
    }
    report(model, tests, totals);
    assert_int_equal(totals.seen, totals.allowed);
}

static void full_records_allow_nothing_more(void **state)
{
    enum { ACCESSES_MAX = 5 };
    const struct model *model = *state;
    struct totals totals = {0};
    for (uint32_t seed = 1; seed <= model->enumerated_tests * scale; seed++) {
        struct litmus test = litmus_generate(seed, ACCESSES_MAX, model->style);
        test.operations[seed / 2 % test.count].noise = seed % 2 ? MANY_EVENTS : MANY_LOCATIONS;
        struct trial trial;
        trial_begin(&trial, model, test);
        trial_run_all(&trial, &totals);
        trial_free(&trial);
    }
}

static void sweeps_show_nearly_all_of_them_and_no_other(void **state)
{
    enum { ACCESSES_MAX = 7 };
    const struct model *model = *state;
    struct totals totals = {0};
    uint32_t tests = model->swept_tests * scale;
    for (uint32_t seed = 1; seed <= tests; seed++) {
        struct trial trial;
        trial_begin(&trial, model, litmus_generate(~seed, ACCESSES_MAX, model->style));
        struct search *search = search_new("portfolio");
        while (trial.spec.seed < (trial_is_complete(&trial) ? SWEEP_SEEDS_MIN : SWEEP_SEEDS_MAX)) {
            trial.spec.seed++;
            trial.spec.strategy = search_prepare(search, &trial.spec);
            trial_run(&trial, &totals);
        }
        search_free(search);
        trial_end(&trial, &totals);
    }
    report(model, tests, totals);
    assert_true(100 * totals.seen >= SWEEP_PERCENT_MIN * totals.allowed);
}

int main(int argc, char **argv)
{
    static struct model sc = {"sc", MEMORY_SC, outcomes_of_sc, VOLATILE, 30, 20, 100};
    static struct model racy_sc = {"sc, with races", MEMORY_SC, outcomes_of_sc, PLAIN, 0, 0, 100};
    static struct model tso = {"tso", MEMORY_TSO, outcomes_of_tso, VOLATILE, 200, 100, 200};
    static struct model racy_tso = {
        "tso, with races", MEMORY_TSO, outcomes_of_tso, PLAIN, 0, 40, 50};
    static struct model weak = {"weak", MEMORY_WEAK, outcomes_of_rc11, VOLATILE, 200, 60, 0};
    scale = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_choices_give_exactly_the_models_outcomes, &sc),
        cmocka_unit_test_prestate(the_choices_give_exactly_the_models_outcomes, &tso),
        cmocka_unit_test_prestate(the_choices_give_exactly_the_models_outcomes, &weak),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &sc),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &racy_sc),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &tso),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &racy_tso),
        cmocka_unit_test_prestate(full_records_allow_nothing_more, &tso),
        cmocka_unit_test_prestate(full_records_allow_nothing_more, &weak),
        cmocka_unit_test_prestate(sweeps_show_nearly_all_of_them_and_no_other, &sc),
        cmocka_unit_test_prestate(sweeps_show_nearly_all_of_them_and_no_other, &tso),
        cmocka_unit_test_prestate(sweeps_show_nearly_all_of_them_and_no_other, &racy_tso),
        cmocka_unit_test_prestate(sweeps_show_nearly_all_of_them_and_no_other, &weak),
    };
    char *cause;
    const char *remedy;
    engine_open(PLATFORM);
    guest = guest_open(GUEST, &cause, &remedy);
    return guest ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
