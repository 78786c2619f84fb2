/* Does the jobs that bare_simgrid.c does, each in a thread. A negative amount is so many steps. */
#include "programs.h"

static struct job {
    const char *from, *to;
    int64_t start_us, amount, end_us;
    pthread_t thread;
    atomic_long steps;
} jobs[64];

static void *run_job(void *argument)
{
    struct job *job = argument;
    if (job->start_us)
        nap(job->start_us * 1000 - now());
    for (long i = job->amount; i < 0; i++)
        atomic_store_explicit(&job->steps, i, memory_order_relaxed);
    if (strcmp(job->from, job->to) == 0)
        a5des_compute(job->amount * 1000);
    else
        a5des_transfer(job->to, (uint64_t)job->amount);
    job->end_us = now() / 1000;
    return NULL;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < argc - 1; i++) {
        struct job *job = &jobs[i];
        job->from = strsep(&argv[i + 1], ",");
        job->to = strsep(&argv[i + 1], ",");
        job->start_us = strtoll(strsep(&argv[i + 1], ","), NULL, 10);
        job->amount = strtoll(argv[i + 1], NULL, 10);
        a5des_place_threads(job->from);
        pthread_create(&job->thread, NULL, run_job, job);
    }
    for (int i = 0; i < argc - 1; i++) {
        pthread_join(jobs[i].thread, NULL);
        print(jobs[i].end_us);
    }
}
