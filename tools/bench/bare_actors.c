/* The floor under any simulator on SimGrid: two actors that do nothing but hand over by semaphore.
 * Prints the seconds that the hand-overs took, without SimGrid's start.
 *
 *   bench-bare-actors PLATFORM HANDOVERS
 */
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ACTORS = 2 };

static sg_sem_t turns[ACTORS];
static long long turns_each;

static void take_turns(int self)
{
    for (long long turn = 0; turn < turns_each; turn++) {
        sg_sem_acquire(turns[self]);
        sg_sem_release(turns[1 - self]);
    }
}

static void actor_main(int argc, char **argv)
{
    static int started;
    (void)argc;
    (void)argv;
    take_turns(started++);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    turns_each = argc == 3 ? strtoll(argv[2], NULL, 10) / ACTORS : 0;
    if (turns_each < 1) {
        fputs("usage: bench-bare-actors PLATFORM HANDOVERS\n", stderr);
        return 2;
    }
    /* As the engine sets them. */
    char *arguments[] = {argv[0],
                         "--log=root.threshold:critical",
                         "--cfg=contexts/factory:raw",
                         "--cfg=contexts/stack-size:32",
                         "--cfg=contexts/guard-size:0",
                         NULL};
    int count = sizeof arguments / sizeof *arguments - 1;
    simgrid_init(&count, arguments);
    simgrid_load_platform(argv[1]);
    sg_host_t *hosts = sg_host_list();
    for (int actor = 0; actor < ACTORS; actor++) {
        turns[actor] = sg_sem_init(actor == 0);
        sg_actor_start(sg_actor_init("actor", hosts[0]), actor_main, 0, NULL);
    }
    free(hosts);

    double start = seconds();
    simgrid_run();
    printf("%.6f\n", seconds() - start);
    return 0;
}
