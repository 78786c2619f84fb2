/* Sender and receiver take turns by a flag. The receiver takes its own round's number for the
 * number of the message, though either may have skipped a round. */
#include "threads.h"

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int rounds, message, sent, received;
static bool full;

static void *send_all(void *unused)
{
    for (int round = 0; round < rounds; round++) {
        pthread_mutex_lock(&lock);
        if (!full)
            message = fixed ? sent++ : round;
        full = true;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *receive_all(void *unused)
{
    for (int round = 0; round < rounds; round++) {
        pthread_mutex_lock(&lock);
        if (full)
            assert(message == (fixed ? received++ : round));
        full = false;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    rounds = size_argument(argc, argv, 7);
    start(1, send_all);
    start(1, receive_all);
    return join_all();
}
