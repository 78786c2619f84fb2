/* Runs the litmus test that is its input, and hands back the outcome. */
#include "litmus.h"

#include <a5des.h>
#include <pthread.h>
#include <stddef.h>

static const struct litmus *test;
static struct outcome outcome;
/* Two of them share a word. */
static _Alignas(8) int variables[VARIABLES];

static int load(const int *variable, struct operation operation)
{
    if (operation.style == PLAIN)
        return *variable;
    if (operation.style == VOLATILE)
        return *(const volatile int *)variable;
    return __atomic_load_n(variable, operation.order);
}

static void store(int *variable, struct operation operation)
{
    if (operation.style == PLAIN)
        *variable = operation.value;
    else if (operation.style == VOLATILE)
        *(volatile int *)variable = operation.value;
    else
        __atomic_store_n(variable, operation.value, operation.order);
}

static void make_noise(struct operation operation)
{
    enum { EVENTS = 60, LOCATIONS = 254 };
    static long own[THREADS_MAX][LOCATIONS];
    for (size_t i = 0; operation.noise == MANY_EVENTS && i < EVENTS; i++)
        __atomic_load_n(&own[operation.thread][0], __ATOMIC_SEQ_CST);
    for (size_t i = 0; operation.noise == MANY_LOCATIONS && i < LOCATIONS; i++)
        __atomic_store_n(&own[operation.thread][i], 1, __ATOMIC_RELAXED);
}

static int perform(struct operation operation)
{
    int *variable = &variables[operation.variable];
    int found = operation.expected;
    make_noise(operation);
    switch (operation.kind) {
    case LOAD:
        return load(variable, operation);
    case STORE:
        store(variable, operation);
        return 0;
    case SWAP:
        return __atomic_exchange_n(variable, operation.value, operation.order);
    case ADD:
        return __atomic_fetch_add(variable, ADDEND, operation.order);
    case COMPARE_EXCHANGE:
        __atomic_compare_exchange_n(variable, &found, operation.value, false, operation.order,
                                    operation.failure_order);
        return found;
    default:
        __atomic_thread_fence(operation.order);
        return 0;
    }
}

static void perform_range(size_t thread, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (test->operations[i].thread == thread)
            outcome.read[i] = (uint8_t)perform(test->operations[i]);
}

static void *run_thread(void *thread)
{
    perform_range((size_t)thread, 0, test->count);
    return NULL;
}

int main(void)
{
    size_t size;
    test = a5des_input(LITMUS_INPUT, &size);
    pthread_t threads[THREADS_MAX] = {0};
    perform_range(0, 0, test->early);
    for (size_t i = 1; i < test->threads; i++)
        pthread_create(&threads[i], NULL, run_thread, (void *)i);
    perform_range(0, test->early, test->count);
    for (size_t i = 1; i < test->threads; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < VARIABLES; i++)
        outcome.left[i] = (uint8_t)__atomic_load_n(&variables[i], __ATOMIC_RELAXED);
    a5des_artifact(LITMUS_OUTCOME, &outcome, sizeof outcome);
    return 0;
}
