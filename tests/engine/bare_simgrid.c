/* What SimGrid itself makes of a platform, for comparison with guest_platform.c.
 *
 *   bare_simgrid PLATFORM JOB...
 *
 * A job is FROM,TO,START_US,AMOUNT: so many bytes to send, or within one host so many microseconds
 * to compute. Prints when each ends, in microseconds. */
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct job {
    sg_host_t from, to;
    double start_us, amount, end_us;
} jobs[64];

static void run_job(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    struct job *job = sg_actor_self_get_data();
    sg_actor_sleep_for(job->start_us / 1e6);
    if (job->from == job->to)
        sg_actor_execute(job->amount / 1e6 * sg_host_get_speed(job->from));
    else
        sg_host_sendto(job->from, job->to, job->amount);
    job->end_us = simgrid_get_clock() * 1e6;
}

int main(int argc, char **argv)
{
    char *options[] = {"bare_simgrid",
                       "--log=root.threshold:error",
                       "--cfg=network/model:CM02",
                       "--cfg=network/crosstraffic:no",
                       "--cfg=network/TCP-gamma:1e40",
                       NULL};
    simgrid_init(&(int){5}, options);
    simgrid_load_platform(argv[1]);
    for (int i = 0; i < argc - 2; i++) {
        struct job *job = &jobs[i];
        job->from = sg_host_by_name(strsep(&argv[i + 2], ","));
        job->to = sg_host_by_name(strsep(&argv[i + 2], ","));
        job->start_us = strtod(strsep(&argv[i + 2], ","), NULL);
        job->amount = strtod(argv[i + 2], NULL);
        sg_actor_t actor = sg_actor_init("job", job->from);
        sg_actor_set_data(actor, job);
        sg_actor_start(actor, run_job, 0, NULL);
    }
    simgrid_run();
    for (int i = 0; i < argc - 2; i++)
        printf("%.0f\n", jobs[i].end_us);
}
