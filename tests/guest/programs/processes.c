/* Two processes of one case. The parent kills its child, which holds a robust mutex. */
#include "cases.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct shared {
    pthread_mutex_t mutex;
    atomic_bool ready;
    pid_t parent, child;
};

static int own_global;

static struct shared *map(int file)
{
    return mmap(NULL, sizeof(struct shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

static void parent(void)
{
    assert(own_global++ == 0);
    int file = shm_open("/shared", O_RDWR | O_CREAT | O_EXCL, 0600);
    assert(file >= 0 && ftruncate(file, sizeof(struct shared)) == 0);
    struct shared *shared = map(file);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shared->mutex, &attributes);
    shared->parent = getpid();
    shared->ready = 1;

    sem_wait(sem_open("/locked", O_CREAT, 0600, 0));
    assert(kill(shared->child, 0) == 0 && kill(shared->child, SIGKILL) == 0);
    assert(pthread_mutex_lock(&shared->mutex) == EOWNERDEAD);
    assert(kill(shared->child, 0) == -1 && errno == ESRCH);
}

static void child(void)
{
    assert(own_global++ == 0);
    int file = -1;
    while ((file = shm_open("/shared", O_RDWR, 0)) < 0)
        continue;
    for (struct stat status = {0}; status.st_size == 0;)
        fstat(file, &status);
    struct shared *shared = map(file);
    while (!shared->ready)
        continue;
    assert(getppid() == shared->parent);
    shared->child = getpid();
    pthread_mutex_lock(&shared->mutex);
    sem_post(sem_open("/locked", O_CREAT, 0600, 0));
    pause();
}

static void orphan(void)
{
    while (getppid() != 1)
        continue;
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(parent), CASE(child), CASE(orphan)};
    return RUN_CASES(argc, argv, cases);
}
