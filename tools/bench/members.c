/* Sweeps a guest with `portfolio`, and prints each member's share of the CPU time.
 *
 *   bench-members PLATFORM GUEST SEEDS */
#include "engine/engine.h"
#include "guest/guest.h"
#include "search/strategies/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MEMBERS_MAX = 32 };

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static size_t member_of(uint64_t seed)
{
    size_t index = 0;
    while (strcmp(search_names[index], search_member("portfolio", seed)) != 0)
        index++;
    return index;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: bench-members PLATFORM GUEST SEEDS\n", stderr);
        return 2;
    }
    char *cause;
    const char *remedy, *arguments[] = {"guest", NULL};
    engine_open(argv[1]);
    struct guest_program program = {.guest = guest_open(argv[2], &cause, &remedy),
                                    .arguments = arguments};
    if (!program.guest) {
        fprintf(stderr, "%s: %s; %s\n", argv[2], cause, remedy);
        return 2;
    }
    struct process_spec process = {.name = "guest", .program = &program, .parent = -1};
    struct case_spec test_case = {"guest", &process, 1};
    struct run_spec spec = {.guests = &guest_layer,
                            .skips_actors = true,
                            .cases = &test_case,
                            .case_count = 1,
                            .races = true};
    struct search *search = search_new("portfolio");
    double seconds[MEMBERS_MAX] = {0}, total = 0;
    uint64_t seeds = strtoull(argv[3], NULL, 10);
    for (spec.seed = 1; spec.seed <= seeds; spec.seed++) {
        double began = cpu_seconds();
        spec.strategy = search_prepare(search, &spec);
        const struct run_result *result = engine_run(&spec);
        if (result->verdict != VERDICT_PASS) {
            fprintf(stderr, "%s: %s\n", argv[2], result->message);
            return 1;
        }
        double spent = cpu_seconds() - began;
        seconds[member_of(spec.seed)] += spent;
        total += spent;
    }
    for (size_t i = 0; search_names[i]; i++)
        if (seconds[i] > 0)
            printf("%s %.3f %.6f\n", search_names[i], seconds[i] / total, seconds[i]);
    search_free(search);
    return 0;
}
