/* Two threads add to one counter, with a lock if there is an argument. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int counter;

static void *add(void *locked)
{
    if (locked)
        pthread_mutex_lock(&lock);
    counter = counter + 1;
    if (locked)
        pthread_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t other;
    void *locked = argc > 1 ? argv[1] : NULL;

    pthread_create(&other, NULL, add, locked);
    add(locked);
    pthread_join(other, NULL);
    printf("counted %d\n", counter);
    return counter != 2;
}
