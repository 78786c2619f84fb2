/* The engine's short cuts change nothing in a run. */
#include "harness.h"

#include "search/strategies/search.h"

#include <glib.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { SEEDS = 24 };

static void add_stack(GString *text, const struct backtrace *stack)
{
    for (uint32_t i = 0; i < stack->count; i++)
        g_string_append_printf(text, " %" PRIxPTR, stack->pc[i]);
}

static void add_result(GString *text, const struct run_result *run)
{
    g_string_append_printf(text, "\n%" PRIx64 " %" PRIu64 " %" PRIu64 " %s %s [%s]", run->digest,
                           run->steps, run->handovers, verdict_name(run->verdict), run->message,
                           run->output);
    for (uint32_t i = 0; i < run->evidence_count; i++)
        add_stack(g_string_append(text, run->evidence[i].role), &run->evidence[i].stack);
    for (uint32_t i = 0; i < run->thread_count; i++)
        add_stack(g_string_append(text, run->threads[i].name), &run->threads[i].stack);
    for (uint32_t i = 0; i < run->process_count; i++)
        g_string_append(text, run->processes[i].name);
    for (uint32_t i = 0; i < run->module_count; i++)
        g_string_append(g_string_append(text, run->modules[i].name), run->modules[i].path);
    for (uint32_t i = 0; i < run->milestone_count; i++)
        g_string_append(text, run->milestones[i].name);
    for (uint32_t i = 0; i < run->input_file_count; i++)
        g_string_append(text, run->input_files[i]->path);
}

/* One search makes all the runs, so that what it learns from each counts too. */
static char *sweep(struct trial trial, bool repeats, uint32_t *forked)
{
    GString *text = g_string_new(NULL);
    trial.search = search_new(trial.strategy);
    for (trial.seed = 1; trial.seed <= SEEDS; trial.seed++) {
        const struct run_result *result = run_trial(trial);
        *forked += result->lacks_memory;
        if (repeats && result->lacks_memory && trial.seed % 4 == 0)
            result = engine_repeat_here();
        add_result(text, result);
    }
    search_free(trial.search);
    return g_string_free(text, FALSE);
}

/* Gives how many runs were made in a fork. The snapshot goes first, to find nothing loaded. */
static uint32_t compare_with_start(struct trial trial, bool repeats)
{
    uint32_t forked = 0;
    struct trial short_cut = trial;
    short_cut.snapshot = snapshot_new(SNAPSHOT_ALWAYS);
    short_cut.skips_actors = true;
    g_autofree char *from_snapshot = sweep(short_cut, repeats, &forked);
    snapshot_free(short_cut.snapshot);
    g_autofree char *from_start = sweep(trial, false, &forked);
    assert_string_equal(from_snapshot, from_start);
    return forked;
}

static void a_run_from_a_snapshot_is_the_run_from_the_start(void **state)
{
    (void)state;
    static const char *const programs[] = {"containers", "files", "libraries", "processes"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        struct trial trial = {.program = programs[i], .strategy = "portfolio"};
        assert_in_range(compare_with_start(trial, false), SEEDS - 2, SEEDS);
        run_passing(trial);
    }
}

static void the_same_holds_for_other_strategies_and_models(void **state)
{
    (void)state;
    struct trial trial = {.program = "sometimes-races", .strategy = "timed"};
    assert_int_equal(compare_with_start(trial, true), SEEDS);
    trial.strategy = "portfolio";
    assert_in_range(compare_with_start(trial, true), SEEDS / 2, SEEDS);
    trial.strategy = "starve";
    assert_in_range(compare_with_start(trial, true), SEEDS / 3, SEEDS);
    trial.strategy = "surw";
    trial.races_off = true;
    trial.memory = MEMORY_WEAK;
    assert_in_range(compare_with_start(trial, true), SEEDS / 2, SEEDS);
}

/* A fork for one run is reaped at once, and so shows in the usage of children. The twin stays. */
static void the_physical_runs_of_portfolio_go_to_a_twin(void **state)
{
    (void)state;
    struct trial trial = {.program = "containers", .snapshot = snapshot_new(SNAPSHOT_ALWAYS)};
    trial.search = search_new("portfolio");
    uint32_t physical = 0;
    for (trial.seed = 1; trial.seed <= SEEDS; trial.seed++) {
        struct rusage before, after;
        getrusage(RUSAGE_CHILDREN, &before);
        const struct run_result *result = run_passing(trial);
        getrusage(RUSAGE_CHILDREN, &after);
        assert_true(result->lacks_memory);
        assert_int_equal(after.ru_minflt == before.ru_minflt, result->physical);
        physical += result->physical;
    }
    assert_true(physical > 1);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), 0);
    snapshot_free(trial.snapshot);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    search_free(trial.search);
}

static void a_run_that_opens_a_new_library_is_made_here(void **state)
{
    (void)state;
    struct trial trial = {.program = "new-library", .strategy = "random"};
    assert_in_range(compare_with_start(trial, false), 0, 2);
}

static void a_run_without_choices_needs_no_fork(void **state)
{
    (void)state;
    assert_int_equal(compare_with_start((struct trial){"alone", .strategy = "pct"}, false), 0);
}

static void actors_change_nothing_in_an_unphysical_run(void **state)
{
    (void)state;
    uint32_t forked = 0;
    struct trial trial = {.program = "containers", .strategy = "portfolio"};
    g_autofree char *with_actors = sweep(trial, false, &forked);
    trial.skips_actors = true;
    g_autofree char *without = sweep(trial, false, &forked);
    assert_string_equal(with_actors, without);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_from_a_snapshot_is_the_run_from_the_start),
        cmocka_unit_test(the_same_holds_for_other_strategies_and_models),
        cmocka_unit_test(the_physical_runs_of_portfolio_go_to_a_twin),
        cmocka_unit_test(a_run_that_opens_a_new_library_is_made_here),
        cmocka_unit_test(a_run_without_choices_needs_no_fork),
        cmocka_unit_test(actors_change_nothing_in_an_unphysical_run),
    };
    return cmocka_run_group_tests(tests, open_engine, NULL);
}
