#include "programs.h"

static atomic_int flag;

static void compute(void)
{
    a5des_compute(amount);
}

static void compute_in_pieces(void)
{
    for (int i = 0; i < 1000; i++)
        a5des_compute(amount / 1000);
}

static void oversleep(void)
{
    int64_t begin_ns = now();
    nap(amount);
    print(now() - begin_ns - amount);
}

static void compute_on_first_cpu(void)
{
    cpu_set_t first = {0};
    CPU_SET(0, &first);
    sched_setaffinity(0, sizeof first, &first);
    assert(sched_getcpu() == 0);
    compute();
}

static void pinned(void)
{
    together(compute_on_first_cpu, compute_on_first_cpu);
}

static void late_signal(void)
{
    flag = 0;
    a5des_compute(SECONDS);
    flag = 1;
}

static void wait_with_deadline(void)
{
    start(late_signal);
    while (!flag && !a5des_time_reached(SECONDS / 2))
        sched_yield();
    assert(flag);
}

static void transfer(void)
{
    int64_t begin_ns = now();
    a5des_transfer("device", (uint64_t)amount);
    print(now() - begin_ns);
}

static void take_a_name(void)
{
    char name[16];
    snprintf(name, sizeof name, "n%" PRIu64, a5des_random(1000000));
    pthread_setname_np(pthread_self(), name);
    flag++;
}

static void named_threads(void)
{
    a5des_place_threads("device");
    for (int i = 0; i < amount; i++)
        together(take_a_name, take_a_name);
}

int main(int argc, char **argv)
{
    static const struct program programs[] = {
        {"compute", compute},
        {"compute-in-pieces", compute_in_pieces},
        {"oversleep", oversleep},
        {"pinned", pinned},
        {"deadline", wait_with_deadline},
        {"transfer", transfer},
        {"named-threads", named_threads},
    };
    return argc == 3 ? run_named(programs, argv) : 2;
}
