/* A long set-up, and then a lost update among eight threads: something to shrink.
 *
 *   late_bug ROUNDS_OF_SET_UP
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { THREADS = 8, ADDITIONS = 20, TABLE_SIZE = 4096 };

static unsigned table[TABLE_SIZE];
static atomic_uint total;

static void *add(void *unused)
{
    for (int i = 0; i < ADDITIONS; i++)
        total = total + 1 + table[i] % 2;
    return unused;
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        for (unsigned i = 1; i < TABLE_SIZE; i++)
            table[i] += 3 * table[i - 1] + 2;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert(total == THREADS * ADDITIONS);
    return 0;
}
