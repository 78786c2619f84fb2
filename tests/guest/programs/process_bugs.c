/* The usual bugs of programs that fork. A second argument mends each. */
#define _GNU_SOURCE 1
#include "cases.h"
#include "children.h"

#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>

static bool is_fixed;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

static struct shared {
    pthread_mutex_t locks[2];
    pthread_cond_t condition;
    pthread_barrier_t barrier;
    pthread_rwlock_t rwlock;
    sem_t semaphore;
    atomic_int flag;
    int plain;
} * shared;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void *logs(void *unused)
{
    lock();
    unlock();
    return unused;
}

static void lock_held_across_fork(void)
{
    if (is_fixed)
        pthread_atfork(lock, unlock, unlock);
    pthread_t thread = start(logs, NULL);
    assert(status_of(in_child(lock)) == 0 && pthread_join(thread, NULL) == 0);
}

static volatile sig_atomic_t reaped;

static void does_nothing(void)
{
}

static void reap(int number)
{
    (void)number;
    while (waitpid(-1, NULL, WNOHANG) > 0) {
        reaped++;
        if (!is_fixed)
            break;
    }
}

static void sigchld_merges(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGCHLD, reap);
    mask(SIG_BLOCK, SIGCHLD);
    in_child(does_nothing);
    in_child(does_nothing);
    while (reaped < 2)
        sigsuspend(&none);
}

static void sigchld_comes_before_pause(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGCHLD, reap);
    if (is_fixed)
        mask(SIG_BLOCK, SIGCHLD);
    in_child(does_nothing);
    while (!reaped)
        is_fixed ? sigsuspend(&none) : pause();
}

static void reads_to_the_end(void)
{
    if (is_fixed)
        close(ends[1]);
    while (read(ends[0], (char[1]){0}, 1) > 0)
        continue;
}

static void pipe_stays_open(void)
{
    assert(pipe(ends) == 0);
    pid_t child = in_child(reads_to_the_end);
    assert(close(ends[1]) == 0 && status_of(child) == 0);
}

static void writes_much(void)
{
    static char much[100000];
    assert(write(ends[1], much, sizeof much) == sizeof much);
}

static void waits_before_it_reads(void)
{
    static char much[100000];
    assert(pipe(ends) == 0);
    pid_t child = in_child(writes_much);
    for (close(ends[1]); is_fixed && read(ends[0], much, sizeof much) > 0;)
        continue;
    assert(status_of(child) == 0);
}

static void take_both(int first)
{
    pthread_mutex_lock(&shared->locks[first]);
    pthread_mutex_lock(&shared->locks[!first]);
    pthread_mutex_unlock(&shared->locks[!first]);
    pthread_mutex_unlock(&shared->locks[first]);
}

static void takes_both(void)
{
    take_both(0);
}

static void share_locks(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&shared->locks[0], &attributes);
    pthread_mutex_init(&shared->locks[1], &attributes);
}

static void lock_order(void)
{
    share_locks();
    pid_t child = in_child(takes_both);
    take_both(!is_fixed);
    assert(status_of(child) == 0);
}

static void mutex_is_not_shared(void)
{
    if (is_fixed)
        share_locks();
    pid_t child = in_child(takes_both);
    takes_both();
    assert(status_of(child) == 0);
}

static void announces(void)
{
    pthread_mutex_lock(&shared->locks[0]);
    shared->plain = 1;
    pthread_cond_signal(&shared->condition);
    pthread_mutex_unlock(&shared->locks[0]);
}

static void condition_is_not_shared(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setpshared(&attributes, is_fixed);
    pthread_cond_init(&shared->condition, &attributes);
    share_locks();
    in_child(announces);
    for (pthread_mutex_lock(&shared->locks[0]); !shared->plain;)
        pthread_cond_wait(&shared->condition, &shared->locks[0]);
    pthread_mutex_unlock(&shared->locks[0]);
}

static void posts(void)
{
    sem_post(&shared->semaphore);
}

static void semaphore_is_not_shared(void)
{
    sem_init(&shared->semaphore, is_fixed, 0);
    in_child(posts);
    sem_wait(&shared->semaphore);
}

static void meets(void)
{
    pthread_barrier_wait(&shared->barrier);
}

static void barrier_is_not_shared(void)
{
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, is_fixed);
    pthread_barrier_init(&shared->barrier, &attributes, 2);
    in_child(meets);
    meets();
}

static void reads_under_the_lock(void)
{
    pthread_rwlock_rdlock(&shared->rwlock);
}

static void rwlock_is_not_shared(void)
{
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, is_fixed);
    pthread_rwlock_init(&shared->rwlock, &attributes);
    pthread_rwlock_wrlock(&shared->rwlock);
    pid_t child = in_child(reads_under_the_lock);
    let_others_block();
    pthread_rwlock_unlock(&shared->rwlock);
    assert(status_of(child) == 0);
}

static void wakes(void)
{
    shared->flag = 1;
    syscall(SYS_futex, &shared->flag, is_fixed ? FUTEX_WAKE : FUTEX_WAKE_PRIVATE, 1);
}

static void futex_is_not_shared(void)
{
    in_child(wakes);
    while (!shared->flag)
        syscall(SYS_futex, &shared->flag, FUTEX_WAIT, 0, NULL);
}

static void counts(void)
{
    shared->plain++;
}

static void race_in_shared_memory(void)
{
    pid_t child = in_child(counts);
    if (is_fixed)
        status_of(child);
    counts();
    wait(NULL);
}

static void crashes_before_it_answers(void)
{
    assert(is_fixed);
    shared->flag = 1;
}

static void polls_for_a_dead_child(void)
{
    in_child(crashes_before_it_answers);
    while (!shared->flag)
        sched_yield();
}

static void leads_a_group(void)
{
    setpgid(0, 0);
    pause_for_ever();
}

static void group_is_not_yet_made(void)
{
    pid_t child = in_child(leads_a_group);
    if (is_fixed)
        setpgid(child, child);
    assert(killpg(child, SIGTERM) == 0 && status_of(child) == SIGTERM);
}

static void leave(int number)
{
    (void)number;
    _exit(0);
}

static void handles_termination(void)
{
    signal(SIGTERM, leave);
    mask(SIG_UNBLOCK, SIGTERM);
    pause_for_ever();
}

static void handler_is_not_yet_set(void)
{
    if (is_fixed)
        mask(SIG_BLOCK, SIGTERM);
    pid_t child = in_child(handles_termination);
    assert(kill(child, SIGTERM) == 0 && status_of(child) == 0);
}

static void leaves(void)
{
    is_fixed ? _exit(0) : exit(0);
}

static void buffer_is_written_twice(void)
{
    FILE *file = tmpfile();
    fputs("once", file);
    assert(status_of(in_child(leaves)) == 0 && fflush(file) == 0 && ftell(file) == 4);
}

/* Not a bug of the test: its runner sees only the first process. */
static void survives_its_children(void)
{
    status_of(in_child(abort));
    in_child(pause_for_ever);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(lock_held_across_fork),      CASE(sigchld_merges),
        CASE(sigchld_comes_before_pause), CASE(pipe_stays_open),
        CASE(waits_before_it_reads),      CASE(lock_order),
        CASE(mutex_is_not_shared),        CASE(condition_is_not_shared),
        CASE(semaphore_is_not_shared),    CASE(barrier_is_not_shared),
        CASE(rwlock_is_not_shared),       CASE(futex_is_not_shared),
        CASE(race_in_shared_memory),      CASE(polls_for_a_dead_child),
        CASE(group_is_not_yet_made),      CASE(handler_is_not_yet_set),
        CASE(buffer_is_written_twice),    CASE(survives_its_children)};
    assert(argc > 1);
    is_fixed = argc > 2;
    shared = map_shared(sizeof *shared);
    return RUN_CASES(argc, argv, cases);
}
