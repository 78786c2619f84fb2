/* A complete exploration shows every outcome of a generated program, and no other. The arguments
 * are how many programs to try, and the first one's seed. */
#include "oracle.h"

#include "guest/guest.h"
#include "search/explore/explore.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Few programs need more runs, and they would take most of the time. */
enum { RUNS_MAX = 1500, COMPLETE_PERCENT_MIN = 85 };

struct setting {
    enum memory_model memory;
    int preemptions;
};

static const struct guest *guest;
static uint32_t programs = 150, first_seed = 1;

static GHashTable *explore(const struct program *table, const struct setting *setting,
                           struct exploration *state)
{
    static const char *const arguments[] = {"explore", NULL};
    struct guest_input input = {PROGRAM_INPUT, table, sizeof *table};
    struct guest_program program = {
        .guest = guest, .arguments = arguments, .inputs = &input, .input_count = 1};
    struct process_spec process = {.name = "explore", .program = &program, .parent = -1};
    struct case_spec test_case = {"explore", &process, 1};
    struct run_spec spec = {.guests = &guest_layer,
                            .cases = &test_case,
                            .case_count = 1,
                            .memory = setting->memory,
                            .races = true,
                            .lateness_ns = ENGINE_LATENESS_DEFAULT_NS,
                            .is_exact = true,
                            .skips_actors = true};
    struct explorer *explorer =
        explorer_new((struct explore_bounds){(uint32_t)setting->preemptions, EXPLORE_UNBOUNDED});
    GHashTable *outcomes = byte_set_new();
    while (!explorer_state(explorer)->is_over && ++spec.seed <= RUNS_MAX) {
        spec.strategy = explorer_prepare(explorer, &spec);
        const struct run_result *result = engine_run(&spec);
        const struct outcome *outcome = *(const struct outcome *const *)result->artifacts[0].data;
        bool hangs = result->verdict == VERDICT_DEADLOCK || result->verdict == VERDICT_LIVELOCK;
        if (outcome->has_ended ? result->verdict != VERDICT_PASS : !hangs)
            fail_msg("%s\n%s", result->message, program_describe(table, outcome));
        byte_set_add(outcomes, outcome, sizeof *outcome);
    }
    *state = *explorer_state(explorer);
    explorer_free(explorer);
    return outcomes;
}

static bool includes(GHashTable *set, GHashTable *part, const struct program *program,
                     uint32_t seed, const char *otherwise)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, part);
    for (gpointer outcome; g_hash_table_iter_next(&iterator, &outcome, NULL);) {
        if (!g_hash_table_contains(set, outcome)) {
            g_autofree char *text = program_describe(program, g_bytes_get_data(outcome, NULL));
            print_message("seed %u, %s:\n%s\n", seed, otherwise, text);
            return false;
        }
    }
    return true;
}

static void explore_shows_every_outcome_and_no_other(void **given)
{
    const struct setting *setting = *given;
    bool has_buffers = setting->memory == MEMORY_TSO;
    uint32_t complete = 0, wrong = 0, gaps = 0;
    uint64_t runs = 0, executions = 0, outcomes = 0;
    for (uint32_t seed = first_seed; seed < first_seed + programs; seed++) {
        struct program program = program_generate(seed);
        struct exploration state;
        g_autoptr(GHashTable) seen = explore(&program, setting, &state);
        g_autoptr(GHashTable) allowed = machine_outcomes(&program, has_buffers, -1);
        wrong += !includes(allowed, seen, &program, seed, "forbidden");
        gaps |= state.gaps;
        if (!state.is_over || state.gaps)
            continue;
        g_autoptr(GHashTable) wanted =
            state.has_reached_preemptions
                ? machine_outcomes(&program, has_buffers, setting->preemptions)
                : g_hash_table_ref(allowed);
        wrong += !includes(seen, wanted, &program, seed, "missed");
        complete++;
        runs += state.runs;
        executions += state.executions;
        outcomes += g_hash_table_size(wanted);
    }
    print_message("%u of %u complete, in %" PRIu64 " runs for %" PRIu64 " executions and %" PRIu64
                  " outcomes; gaps %#x\n",
                  complete, programs, runs, executions, outcomes, gaps);
    assert_int_equal(wrong, 0);
    assert_true(100 * complete >= COMPLETE_PERCENT_MIN * programs);
}

int main(int argc, char **argv)
{
    static struct setting sc = {MEMORY_SC, -1}, tso = {MEMORY_TSO, -1};
    static struct setting sc_0 = {MEMORY_SC, 0}, sc_2 = {MEMORY_SC, 2}, tso_1 = {MEMORY_TSO, 1};
    programs = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : programs;
    first_seed = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &sc),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &tso),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &sc_0),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &sc_2),
        cmocka_unit_test_prestate(explore_shows_every_outcome_and_no_other, &tso_1),
    };
    char *cause;
    const char *remedy;
    engine_open(PLATFORM);
    guest = guest_open(GUEST, &cause, &remedy);
    return guest ? cmocka_run_group_tests(tests, NULL, NULL) : EXIT_FAILURE;
}
