/* Two threads take two locks in opposite orders. */
#include "threads.h"

static bool fixed;
static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
static int balance;

static void *deposit(void *unused)
{
    pthread_mutex_lock(&left);
    pthread_mutex_lock(&right);
    balance++;
    pthread_mutex_unlock(&right);
    pthread_mutex_unlock(&left);
    return unused;
}

static void *withdraw(void *unused)
{
    pthread_mutex_lock(fixed ? &left : &right);
    pthread_mutex_lock(fixed ? &right : &left);
    balance--;
    pthread_mutex_unlock(&left);
    pthread_mutex_unlock(&right);
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    start(1, deposit);
    start(1, withdraw);
    return join_all();
}
