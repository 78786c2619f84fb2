/* Runs that a time budget has to cut off: all of them, or with an argument one in 64. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_long total;

static void *add_for_long(void *unused)
{
    for (long i = 0; i < 1000000000; i++)
        total++;
    return unused;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "rarely") == 0 && rand() % 64 != 0)
        return 0;
    pthread_t other;
    pthread_create(&other, NULL, add_for_long, NULL);
    pthread_join(other, NULL);
}
