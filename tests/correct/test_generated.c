/* Properties that hold for every program which generated.c makes up. */
#include "../engine/harness.h"
#include "search/strategies/search.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROGRAMS = 60, OUTCOMES = 256 };
enum { SWEPT_SEEDS = 20, BATCH_SEEDS = 100, SEEDS_MAX = 40000 };

static struct trial trial_of(int64_t program, uint64_t seed, struct search *search)
{
    return (struct trial){.program = "generated",
                          .amount = program,
                          .strategy = "portfolio",
                          .search = search,
                          .seed = seed,
                          .memory = MEMORY_SC};
}

/* Each program has some of its seeds tried alone, and between them they have all. */
static bool is_tried_alone(int64_t program, uint64_t seed)
{
    return ((uint64_t)program + seed) % 7 == 0;
}

/* This comes first, so that each child starts from an engine that has made no run. */
static void a_seed_has_one_digest_alone_and_in_a_sweep(void **state)
{
    (void)state;
    uint64_t(*alone)[SWEPT_SEEDS + 1] = mmap(NULL, PROGRAMS * sizeof *alone, PROT_READ | PROT_WRITE,
                                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(alone, MAP_FAILED);
    for (int64_t program = 0; program < PROGRAMS; program++) {
        for (uint64_t seed = 1; seed <= SWEPT_SEEDS; seed++) {
            if (is_tried_alone(program, seed) && fork() == 0) {
                alone[program][seed] = run_trial(trial_of(program, seed, NULL))->digest;
                _exit(0);
            }
            wait(NULL);
        }
    }
    for (int64_t program = 0; program < PROGRAMS; program++) {
        struct search *search = search_new("portfolio");
        for (uint64_t seed = 1; seed <= SWEPT_SEEDS; seed++) {
            uint64_t digest = run_passing(trial_of(program, seed, search))->digest;
            if (is_tried_alone(program, seed) && digest != alone[program][seed])
                fail_msg("program %" PRId64 ", seed %" PRIu64 ": two digests", program, seed);
        }
        search_free(search);
    }
}

static const char *const strategies[] = {"random", "pct", "pos", "delay"};
enum { STRATEGIES = sizeof strategies / sizeof *strategies };

struct side {
    bool never_parks;
    uint64_t seeds, steps;
    bool has_shown[OUTCOMES];
};

static void run_batch(int64_t program, struct side *side)
{
    struct search *search = search_new(strategies[side->seeds / BATCH_SEEDS % STRATEGIES]);
    for (int i = 0; i < BATCH_SEEDS; i++) {
        struct trial trial = trial_of(program, ++side->seeds, search);
        trial.never_parks = side->never_parks;
        const struct run_result *result = run_passing(trial);
        int64_t outcome = printed_number(result);
        assert_in_range(outcome, 0, OUTCOMES - 1);
        side->has_shown[outcome] = true;
        side->steps += result->steps;
    }
    search_free(search);
}

/* Gives how many outcomes there are. A side is run further while it lacks one of the other's. */
static int compare_outcomes(int64_t program, struct side sides[2])
{
    int count = 0;
    for (int outcome = 0; outcome < OUTCOMES; outcome++) {
        count += sides[0].has_shown[outcome];
        if (sides[0].has_shown[outcome] == sides[1].has_shown[outcome])
            continue;
        struct side *lacking = &sides[sides[0].has_shown[outcome]];
        if (lacking->seeds >= SEEDS_MAX)
            fail_msg("program %" PRId64 " shows outcome %d only with parking %s", program, outcome,
                     lacking->never_parks ? "on" : "off");
        run_batch(program, lacking);
        outcome = -1;
        count = 0;
    }
    return count;
}

static void parking_changes_no_set_of_outcomes(void **state)
{
    (void)state;
    int outcomes = 0;
    int64_t saved_steps = 0;
    for (int64_t program = 0; program < PROGRAMS; program++) {
        struct side sides[] = {{.never_parks = false}, {.never_parks = true}};
        for (int batch = 0; batch < 2 * STRATEGIES; batch++)
            run_batch(program, &sides[batch % 2]);
        saved_steps += (int64_t)sides[1].steps - (int64_t)sides[0].steps;
        outcomes += compare_outcomes(program, sides);
    }
    /* Or else there was little to compare. */
    assert_true(outcomes > 2 * PROGRAMS);
    assert_true(saved_steps > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_has_one_digest_alone_and_in_a_sweep),
        cmocka_unit_test(parking_changes_no_set_of_outcomes),
    };
    return cmocka_run_group_tests(tests, open_engine, NULL);
}
