/* OpenMP. With no argument, the correct cases, whose output does not depend on the schedule. */
#include "../guest/programs/cases.h"

#include <omp.h>
#include <pthread.h>

enum { THREADS = 3, COUNT = 11 };

static int cells[COUNT], total;

static void expect_cells(int value)
{
    for (int i = 0; i < COUNT; i++)
        assert(cells[i] == value);
}

#define PRAGMA(text) _Pragma(#text)

/* Upwards, downwards, unsigned and empty; each reads what other threads wrote in the last. */
#define LOOPS(...)                                                                                 \
    do {                                                                                           \
        int last = 0;                                                                              \
        memset(cells, 0, sizeof cells);                                                            \
        PRAGMA(omp parallel for schedule(__VA_ARGS__) lastprivate(last))                           \
        for (int i = 0; i < COUNT; i++)                                                            \
            last = ++cells[i] + i;                                                                 \
        assert(last == COUNT);                                                                     \
        PRAGMA(omp parallel)                                                                       \
        {                                                                                          \
            PRAGMA(omp for schedule(__VA_ARGS__))                                                  \
            for (long i = 3 * COUNT - 5; i > -3; i -= 3)                                           \
                cells[(i + 2) / 3]++;                                                              \
            PRAGMA(omp for schedule(__VA_ARGS__) nowait)                                           \
            for (unsigned long long i = huge; i < huge + COUNT; i++)                               \
                cells[i - huge]++;                                                                 \
            PRAGMA(omp for schedule(__VA_ARGS__))                                                  \
            for (int i = last; i < COUNT; i++)                                                     \
                cells[0]++;                                                                        \
        }                                                                                          \
        expect_cells(3);                                                                           \
    } while (0)

static unsigned long long huge = 1ULL << 63;

static void loops(void)
{
    LOOPS(static);
    LOOPS(static, 2);
    LOOPS(dynamic);
    LOOPS(monotonic : dynamic, 4);
    LOOPS(guided, 2);
    LOOPS(auto);
    omp_set_schedule(omp_sched_static, 3);
    LOOPS(runtime);
}

#define ORDERED(...)                                                                               \
    do {                                                                                           \
        total = -1;                                                                                \
        PRAGMA(omp parallel for ordered schedule(__VA_ARGS__))                                     \
        for (int i = 0; i < COUNT; i++) {                                                          \
            if (i % 4 == 1)                                                                        \
                continue;                                                                          \
            PRAGMA(omp ordered)                                                                    \
            {                                                                                      \
                assert(total < i);                                                                 \
                total = i;                                                                         \
            }                                                                                      \
        }                                                                                          \
    } while (0)

static void ordered(void)
{
    ORDERED(static);
    ORDERED(static, 1);
    ORDERED(dynamic);
    ORDERED(guided);
    ORDERED(runtime);
}

static void reductions(void)
{
    long sum = 0;
    double product = 1;
    long double wide = 0;
    int most = 0;
#pragma omp parallel for reduction(+ : sum, wide) reduction(* : product) reduction(max : most)
    for (int i = 1; i <= COUNT; i++) {
        sum += i;
        wide += i;
        product *= 2;
        most = i > most ? i : most;
    }
    printf("%ld %.0Lf %.0f %d\n", sum, wide, product, most);
}

static void exclusion(void)
{
    int plain = 0, named = 0, locked = 0, nested = 0;
    float counted = 0;
    omp_lock_t lock;
    omp_nest_lock_t nestable;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nestable);
#pragma omp parallel
    {
#pragma omp critical
        plain++;
#pragma omp critical(name)
        named++;
#pragma omp atomic
        counted += 1;
        while (!omp_test_lock(&lock))
            continue;
        locked++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nestable);
        assert(omp_test_nest_lock(&nestable) == 2);
        omp_unset_nest_lock(&nestable);
        nested++;
        omp_unset_nest_lock(&nestable);
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nestable);
    printf("%d %d %.0f %d %d\n", plain, named, counted, locked, nested);
}

static void division(void)
{
    memset(cells, 0, sizeof cells);
#pragma omp parallel
    {
        int copied = 0;
#pragma omp sections
        {
#pragma omp section
            cells[0]++;
#pragma omp section
            cells[1]++;
        }
#pragma omp single nowait
        cells[2] += cells[0];
#pragma omp master
        cells[3] += cells[1];
#pragma omp barrier
#pragma omp single copyprivate(copied)
        copied = cells[2] + cells[3];
        assert(copied == 2);
    }
#pragma omp parallel sections
    {
#pragma omp section
        cells[0]++;
#pragma omp section
        cells[1]++;
    }
    assert(cells[0] == 2 && cells[1] == 2);
}

static int fibonacci(int n)
{
    int first = n, second = 0;
    if (n >= 2) {
#pragma omp task shared(first) final(n < 3)
        first = fibonacci(n - 1);
#pragma omp task shared(second) untied if (n % 2)
        second = fibonacci(n - 2);
#pragma omp taskwait
    }
    return first + second;
}

static void tasks(void)
{
    memset(cells, 0, sizeof cells);
#pragma omp parallel
#pragma omp single
    {
        printf("%d\n", fibonacci(6));
#pragma omp taskgroup
        for (int i = 0; i < COUNT; i++) {
#pragma omp task
#pragma omp task
            cells[i]++;
        }
        expect_cells(1);
#ifndef __clang__
#pragma omp taskloop grainsize(3)
#endif
        for (int i = 0; i < COUNT; i++)
            cells[i]++;
        for (int i = 0; i < 2 * COUNT; i++) {
#pragma omp task depend(inout : cells[i / 2])
            cells[i / 2]++;
        }
#pragma omp task
        total = -2;
    }
    expect_cells(4);
    assert(total == -2);
}

static void dependences(void)
{
    int source = 0, left = 0, right = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : source)
        source = 1;
#pragma omp task depend(in : source) depend(out : left)
        left = source + 1;
#pragma omp task depend(in : source) depend(mutexinoutset : right)
        right = source + 2;
#pragma omp task depend(out : source)
        source = 10;
#pragma omp task depend(in : left, right, source) if (0)
        printf("%d\n", source + left + right);
    }
}

static int own;
#pragma omp threadprivate(own)

static void teams(void)
{
    own = 10;
#pragma omp parallel copyin(own)
    own += omp_get_thread_num();
#pragma omp parallel
    assert(own == 10 + omp_get_thread_num() && omp_in_parallel());
#pragma omp parallel if (own < 0)
    printf("%d %d %d\n", omp_get_num_threads(), omp_get_level(), omp_in_parallel());
    for (int levels = 1; levels <= 2; levels++) {
        omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2)
#pragma omp parallel
        if (omp_get_ancestor_thread_num(1) == 1 && omp_get_thread_num() == 0)
            printf("%d %d %d %d\n", omp_get_num_threads(), omp_get_active_level(),
                   omp_get_team_size(1), omp_get_team_size(3));
    }
}

static void *use_own_team(void *unused)
{
    omp_set_num_threads(2);
    reductions();
    return unused;
}

static void other_thread(void)
{
    pthread_t other;
    pthread_create(&other, NULL, use_own_team, NULL);
    pthread_join(other, NULL);
    assert(omp_get_max_threads() == THREADS && omp_get_num_procs() > 0);
}

/* --- Faults --- */

static void lacks_reduction(void)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < COUNT; i++)
        total += i;
}

static void does_not_wait(void)
{
#pragma omp parallel
    {
#pragma omp single nowait
        total = 1;
        cells[omp_get_thread_num()] = total;
    }
}

static void races_between_barriers(void)
{
#pragma omp parallel
    {
#pragma omp barrier
        total++;
#pragma omp barrier
    }
}

static void names_differ(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp critical(one)
        total++;
    } else {
#pragma omp critical(other)
        total--;
    }
}

static void lacks_taskwait(void)
{
#pragma omp parallel
#pragma omp single
    {
#pragma omp task
        total = 1;
        cells[0] = total;
    }
}

static void writes_its_input(void)
{
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : total)
        total++;
    }
}

static void wait_for_team(void)
{
#pragma omp barrier
}

static void waits_in_critical(void)
{
#pragma omp parallel
#pragma omp critical
    wait_for_team();
}

int main(int argc, char **argv)
{
    static const struct test_case correct[] = {
        CASE(loops), CASE(ordered),     CASE(reductions), CASE(exclusion),   CASE(division),
        CASE(tasks), CASE(dependences), CASE(teams),      CASE(other_thread)};
    static const struct test_case faults[] = {CASE(lacks_reduction),        CASE(does_not_wait),
                                              CASE(races_between_barriers), CASE(names_differ),
                                              CASE(lacks_taskwait),         CASE(writes_its_input),
                                              CASE(waits_in_critical)};
    omp_set_num_threads(THREADS);
    return argc == 2 ? RUN_CASES(argc, argv, faults) : RUN_CASES(argc - 1, argv + 1, correct);
}
