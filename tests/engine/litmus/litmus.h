/* A litmus test as a table, which the guest runs and the enumerators read. */
#ifndef A5DES_TESTS_ENGINE_LITMUS_LITMUS_H
#define A5DES_TESTS_ENGINE_LITMUS_LITMUS_H

#include <stdbool.h>
#include <stdint.h>

#define LITMUS_INPUT "litmus"
#define LITMUS_OUTCOME "outcome"

enum { THREADS_MAX = 4, OPERATIONS_MAX = 13, VARIABLES = 3, ADDEND = 16 };

enum operation_kind { LOAD, STORE, SWAP, ADD, COMPARE_EXCHANGE, FENCE };
/* Numbered as the compiler numbers them. */
enum order { RELAXED, ACQUIRE = 2, RELEASE, ACQ_REL, SEQ_CST };
/* How a relaxed load or store is written. */
enum style { ATOMIC, VOLATILE, PLAIN };

/* What a thread does to variables of its own before an operation: enough `seq_cst` loads, or stores
 * to enough locations, to fill the engine's records. */
enum noise { NO_NOISE, MANY_EVENTS, MANY_LOCATIONS };

struct operation {
    uint8_t kind, style, order, failure_order, noise;
    uint8_t thread, variable, value, expected;
};

/* Thread 0 is `main`. It does its first `early` operations, starts the other threads, does the rest
 * of its own, and joins them. The operations are sorted by thread. */
struct litmus {
    uint8_t threads, early, count;
    struct operation operations[OPERATIONS_MAX];
};

/* What each operation read, or 0, and what is left in each variable. */
struct outcome {
    uint8_t read[OPERATIONS_MAX], left[VARIABLES];
};

static inline bool operation_reads(const struct operation *operation)
{
    return operation->kind != STORE && operation->kind != FENCE;
}

#endif
