/* The smallest useful guest: two threads pass a value back and forth four times, by spinning. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 4 };

static atomic_int asked, answered;
static int value;

static void await(atomic_int *flag, int round)
{
    while (atomic_load_explicit(flag, memory_order_acquire) != round)
        continue;
}

static void *answer(void *unused)
{
    for (int round = 1; round <= ROUNDS; round++) {
        await(&asked, round);
        value++;
        atomic_store_explicit(&answered, round, memory_order_release);
    }
    return unused;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, answer, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        atomic_store_explicit(&asked, round, memory_order_release);
        await(&answered, round);
    }
    pthread_join(other, NULL);
    assert(value == ROUNDS);
    return 0;
}
