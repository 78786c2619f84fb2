/* first-hits GUEST SEEDS ARGUMENT...: for tools/long/coverage. The guest hands over a byte for each
 * of its probes. This runs it on a5 under `portfolio` and `weak`, and prints for each probe the
 * first seed that set it, or 0. The status is 1 if a run fails. */
#include "session/recipe_options.h"
#include "session/simulation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void note_hits(const struct run_result *run, uint64_t seed, GArray *first_seeds)
{
    for (uint32_t i = 0; i < run->artifact_count; i++) {
        const struct artifact *hits = &run->artifacts[i];
        if (strcmp(hits->name, "hits") != 0)
            continue;
        g_array_set_size(first_seeds, (guint)hits->size);
        for (size_t probe = 0; probe < hits->size; probe++)
            if (((const char *)hits->data)[probe] && !g_array_index(first_seeds, uint64_t, probe))
                g_array_index(first_seeds, uint64_t, probe) = seed;
    }
}

static struct simulation *open_guest(const char *guest, char **arguments, struct problem *problem)
{
    struct recipe *recipe = recipe_new(guest);
    g_strfreev(recipe->guest_arguments);
    recipe->guest_arguments = g_strdupv(arguments);
    bool valid = recipe_set_option(recipe, "platform", "a5", problem) &&
                 recipe_set_option(recipe, "strategy", "portfolio", problem) &&
                 recipe_set_option(recipe, "memory", "weak", problem);
    struct simulation *simulation = valid ? simulation_prepare(recipe, problem) : NULL;
    recipe_free(recipe);
    return simulation && simulation_open(simulation, problem) ? simulation : NULL;
}

int main(int argc, char **argv)
{
    struct problem problem;
    int64_t seeds = 0;
    if (argc < 3) {
        fputs("usage: first-hits GUEST SEEDS ARGUMENT...\n", stderr);
        return STATUS_BAD_INPUT;
    }
    if (!parse_value(argv[2], VALUE_INTEGER, POSITIVE, &seeds, &problem))
        return problem_report(&problem);
    struct simulation *simulation = open_guest(argv[1], argv + 3, &problem);
    if (!simulation)
        return problem_report(&problem);

    g_autoptr(GArray) first_seeds = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    for (uint64_t seed = 1; seed <= (uint64_t)seeds; seed++) {
        const struct run_result *run = simulation_run_seed(simulation, seed, NULL);
        if (run->verdict != VERDICT_PASS) {
            fprintf(stderr, "seed %" PRIu64 " failed: %s\n", seed, run->message);
            return STATUS_FAILURE;
        }
        note_hits(run, seed, first_seeds);
    }
    for (guint probe = 0; probe < first_seeds->len; probe++)
        printf("%" PRIu64 "\n", g_array_index(first_seeds, uint64_t, probe));
    return STATUS_OK;
}
