#include "harness.h"

#include "guest/guest.h"
#include "search/strategies/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { COPIES_MAX = 64 };

static const struct guest *guest;

int open_engine(void **state)
{
    char *cause;
    const char *remedy;
    (void)state;
    engine_open(PLATFORM);
    guest = guest_open(GUEST, &cause, &remedy);
    return guest ? 0 : -1;
}

const struct run_result *run_trial(struct trial trial)
{
    /* A snapshot goes on using these. */
    static char amount[32];
    static const char *arguments[4] = {"guest", NULL, amount};
    static struct guest_program program;
    static struct process_spec process;
    static struct case_spec cases[COPIES_MAX];
    static struct load_spec load;
    snprintf(amount, sizeof amount, "%" PRId64, trial.amount);
    arguments[1] = trial.program;
    load = trial.load;
    program = (struct guest_program){.guest = guest, .arguments = arguments};
    process = (struct process_spec){
        .name = trial.program, .program = &program, .host = trial.host, .parent = -1};
    for (size_t i = 0; i < COPIES_MAX; i++)
        cases[i] = (struct case_spec){trial.program, &process, 1};
    struct run_spec spec = {.seed = trial.seed ? trial.seed : 1,
                            .guests = &guest_layer,
                            .observer = trial.observer,
                            .snapshot = trial.snapshot,
                            .skips_actors = trial.skips_actors,
                            .cases = cases,
                            .case_count = trial.copies ? trial.copies : 1,
                            .max_parallel = trial.max_parallel,
                            .case_timeout_ns = trial.case_timeout_ns,
                            .loads = &load,
                            .load_count = trial.load.threads > 0,
                            .cpus = trial.cpus,
                            .memory = trial.memory,
                            .races = !trial.races_off,
                            .steps_every_access = trial.steps_every_access,
                            .never_parks = trial.never_parks};
    struct search *search =
        trial.search ? NULL : search_new(trial.strategy ? trial.strategy : "timed");
    spec.strategy = search_prepare(search ? search : trial.search, &spec);
    const struct run_result *result = engine_run(&spec);
    search_free(search);
    return result;
}

static void expect_pass(struct trial trial, const struct run_result *result)
{
    if (result->verdict != VERDICT_PASS)
        fail_msg("%s, seed %" PRIu64 ": %s: %s", trial.program, trial.seed,
                 verdict_name(result->verdict), result->message);
}

const struct run_result *run_passing(struct trial trial)
{
    const struct run_result *result = run_trial(trial);
    expect_pass(trial, result);
    return result;
}

int64_t printed_number(const struct run_result *result)
{
    assert_true(result->output_size > 0);
    return strtoll(result->output, NULL, 10);
}

uint32_t count_verdicts(struct trial trial, uint64_t seeds, enum verdict verdict)
{
    uint32_t count = 0;
    for (trial.seed = 1; trial.seed <= seeds; trial.seed++) {
        const struct run_result *result = run_trial(trial);
        if (result->verdict == verdict)
            count++;
        else
            expect_pass(trial, result);
    }
    return count;
}
