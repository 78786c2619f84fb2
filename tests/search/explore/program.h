/* A small program of atomics, locks, waits and spins, as a table that the guest runs and the
 * abstract machine reads. */
#ifndef A5DES_TESTS_SEARCH_EXPLORE_PROGRAM_H
#define A5DES_TESTS_SEARCH_EXPLORE_PROGRAM_H

#include <stdint.h>

#define PROGRAM_INPUT "program"

enum { THREADS_MAX = 4, OPERATIONS_MAX = 8, VARIABLES = 2, LOCKS = 2 };

enum operation_kind {
    LOAD,
    STORE,
    ADD,
    COMPARE_EXCHANGE, /* from 0 */
    FENCE,
    SLEEP,
    SKIP_IF_ZERO, /* a load, which may leave out the next operation */
    /* Each of these loops until a variable is not 0. */
    SPIN,
    SPIN_YIELDING,
    SPIN_SLEEPING,
    SPIN_ON_EITHER,
    SPIN_UNDER_LOCK,
    /* Until it is not `value`, which a swap then leaves there. */
    SPIN_SWAPPING,
    POST,
    TAKE,
    TRY_TAKE,
    SIGNAL,
    BROADCAST,
    /* Lock 0 is a mutex, and lock 1 a read-write lock. A failed try leaves out all up to the
     * unlock, which is `value` operations on. */
    LOCK,
    LOCK_SHARED,
    TRY_LOCK,
    UNLOCK,
    WAIT, /* with the mutex */
    TIMED_WAIT,
};

struct operation {
    uint8_t kind, object, value;
};

/* Thread 0 is `main`. It starts the others, does its own operations, and joins them. */
struct program {
    uint8_t threads, counts[THREADS_MAX];
    struct operation operations[THREADS_MAX][OPERATIONS_MAX];
};

/* One more than each finished operation gave. The variables are left as 0 by a run that hangs. */
struct outcome {
    uint8_t results[THREADS_MAX][OPERATIONS_MAX], left[VARIABLES], has_ended;
};

#endif
