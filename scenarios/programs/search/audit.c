/* An audit is wrong, but only shows it when it runs after both transfers. Nobody is joined, so the
 * end of main can also cut it short. */
#include "threads.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int balance = 10, expected;
static bool deposited, withdrawn;

static void *audit(void *unused)
{
    pthread_mutex_lock(&lock);
    if (deposited && withdrawn)
        assert(balance == expected);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *deposit(void *unused)
{
    pthread_mutex_lock(&lock);
    balance += 5;
    deposited = true;
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *withdraw(void *unused)
{
    pthread_mutex_lock(&lock);
    balance -= 3;
    withdrawn = true;
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    expected = is_fixed(argc, argv) ? 10 + 5 - 3 : 10 - 5 - 3;
    start(1, audit);
    start(1, deposit);
    start(1, withdraw);
    return 0;
}
