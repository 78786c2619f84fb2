/* four_rounds.c without its rounds: what a seed costs for a process and a thread. */
#include <pthread.h>

static void *answer(void *unused)
{
    return unused;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, answer, NULL);
    return pthread_join(other, NULL);
}
