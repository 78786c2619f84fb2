/* fork and wait. Signals go only to this program's own children. */
#define _GNU_SOURCE 1
#include "cases.h"
#include "children.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>

static struct shared {
    atomic_int turn;
    int plain;
    pid_t pid;
    sem_t semaphore;
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} * shared;

enum { LARGE_BYTES = 3 << 20, TURNS = 4 };
static int global;
static _Thread_local int thread_local_number;

/* Four processes take turns, and each must find its own values at the same addresses. */
static void memory_is_private(void)
{
    int *small = calloc(1, sizeof *small), *large = calloc(1, LARGE_BYTES);
    int *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int on_stack = 0;
    int *volatile places[] = {&global,   &thread_local_number,
                              &on_stack, small,
                              large,     large + LARGE_BYTES / sizeof(int) - 1,
                              mapped};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        *places[i] = -1;
    shared->turn = 0;
    pid_t first = fork(), second = fork();
    int rank = (first == 0) * 2 + (second == 0);
    for (int turn = 0; turn < TURNS; turn++) {
        while (shared->turn != turn * 4 + rank)
            sched_yield();
        for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
            assert(*places[i] == (turn ? shared->turn - 4 : -1));
            *places[i] = shared->turn;
        }
        shared->turn++;
    }
    free(small);
    free(large);
    assert(second == 0 || status_of(second) == 0);
    if (rank)
        _exit(0);
    assert(status_of(first) == 0);
}

static pthread_key_t key;
static char trail[8];

static void inherits_the_rest_in_child(void)
{
    sigset_t set;
    assert(getppid() == shared->pid && getpid() != shared->pid && gettid() == getpid());
    assert(pthread_getspecific(key) == &key && pthread_key_delete(key) == 0);
    assert(strcmp(getenv("NAME"), "parent") == 0 && setenv("NAME", "child", true) == 0);
    assert(sigprocmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, SIGUSR1));
    assert(sigpending(&set) == 0 && !sigismember(&set, SIGUSR1) && alarm(0) == 0);
    assert(pthread_kill(pthread_self(), 0) == 0);
    shared->plain = rand();
}

static void inherits_the_rest(void)
{
    shared->pid = getpid();
    pthread_key_create(&key, NULL);
    pthread_setspecific(key, &key);
    setenv("NAME", "parent", true);
    srand(5);
    mask(SIG_BLOCK, SIGUSR1);
    raise(SIGUSR1);
    alarm(1000);
    assert(status_of(in_child(inherits_the_rest_in_child)) == 0);
    assert(shared->plain == rand() && pthread_setspecific(key, NULL) == 0 && alarm(0) > 0);
    assert(strcmp(getenv("NAME"), "parent") == 0);
    signal(SIGUSR1, SIG_IGN);
    mask(SIG_UNBLOCK, SIGUSR1);
}

static void exits_with_three(void)
{
    exit(256 + 3);
}

static void crashes(void)
{
    static int *volatile nowhere;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

static void touches_past_the_end(void)
{
    int file = memfd_create("short", 0);
    assert(ftruncate(file, 1) == 0);
    volatile char *bytes = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    bytes[4095] = 1;
    bytes[4096] = 1;
}

static void statuses_say_how_it_ended(void)
{
    assert(status_of(in_child(exits_with_three)) == W_EXITCODE(3, 0));
    assert(WTERMSIG(status_of(in_child(abort))) == SIGABRT);
    assert(WTERMSIG(status_of(in_child(crashes))) == SIGSEGV);
    assert(WTERMSIG(status_of(in_child(touches_past_the_end))) == SIGBUS);

    siginfo_t info;
    pid_t child = in_child(pause_for_ever);
    assert(waitpid(child, NULL, WNOHANG) == 0 && kill(child, SIGTERM) == 0);
    assert(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) == 0 && info.si_pid == child);
    assert(info.si_code == CLD_KILLED && info.si_status == SIGTERM && kill(child, 0) == 0);
    assert(wait(NULL) == child && FAILS(kill(child, 0), ESRCH) && FAILS(wait(NULL), ECHILD));
    assert(FAILS(waitpid(-1, NULL, 0x100), EINVAL) && FAILS(waitid(P_ALL, 0, &info, 0), EINVAL));
}

static void follows_turns(void)
{
    for (;;)
        if (shared->turn == 1)
            shared->turn = 2;
}

static void stops_and_continues(void)
{
    int status = 0;
    shared->turn = 0;
    pid_t child = in_child(follows_turns);
    assert(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child);
    assert(WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP);
    shared->turn = 1;
    let_others_block();
    assert(shared->turn == 1 && kill(child, SIGCONT) == 0);
    assert(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    while (shared->turn != 2)
        sched_yield();
    assert(kill(child, SIGSTOP) == 0 && kill(child, SIGKILL) == 0 && status_of(child) == SIGKILL);
}

static void await_state(pid_t child, char wanted)
{
    char path[32], state = 0, parent[16] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", child);
    while (state != wanted) {
        usleep(100);
        FILE *file = fopen(path, "r");
        assert(file && fscanf(file, "%*s %*s %c %15s", &state, parent) == 2 && fclose(file) == 0);
    }
    assert(strtol(parent, NULL, 10) == getpid());
}

static void proc_shows_their_state(void)
{
    char path[32];
    pid_t child = in_child(pause_for_ever);
    await_state(child, 'S');
    kill(child, SIGSTOP);
    await_state(child, 'T');
    kill(child, SIGKILL);
    await_state(child, 'Z');
    snprintf(path, sizeof path, "/proc/%d", child);
    assert(access(path, F_OK) == 0 && wait(NULL) == child && FAILS(access(path, F_OK), ENOENT));
}

static void leads_a_session(void)
{
    assert(setsid() == getpid() && getsid(0) == getpid() && getpgrp() == getpid());
    assert(FAILS(setsid(), EPERM) && FAILS(setpgid(0, 0), EPERM));
}

static void groups_are_signalled_together(void)
{
    pid_t leader = in_child(pause_for_ever), member = in_child(pause_for_ever);
    assert(getpgid(leader) == getpgrp() && FAILS(setpgid(member, leader), EPERM));
    assert(setpgid(leader, 0) == 0 && setpgid(member, leader) == 0 && getpgid(member) == leader);
    assert(FAILS(waitpid(0, NULL, WNOHANG), ECHILD) && killpg(leader, SIGKILL) == 0);
    assert(waitpid(-leader, NULL, 0) + waitpid(-leader, NULL, 0) == leader + member);
    assert(status_of(in_child(leads_a_session)) == 0);
}

enum polling { SPINS, YIELDS, SLEEPS };
static enum polling polling;

static void outlives_its_parent(void)
{
    while (getppid() == shared->pid)
        if (polling != SPINS)
            polling == YIELDS ? sched_yield() : usleep(100);
    sem_post(&shared->semaphore);
}

static void leaves_an_orphan(void)
{
    shared->pid = getpid();
    in_child(outlives_its_parent);
    let_others_block();
}

static void orphans_go_on(void)
{
    sem_init(&shared->semaphore, true, 0);
    for (polling = SPINS; polling <= SLEEPS; polling++)
        assert(status_of(in_child(leaves_an_orphan)) == 0 && sem_wait(&shared->semaphore) == 0);
}

static volatile sig_atomic_t ended_child;

static void note_child(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    assert(info->si_code == CLD_EXITED && info->si_status == 3);
    ended_child = info->si_pid;
}

static void the_parent_is_signalled(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = note_child, .sa_flags = SA_SIGINFO},
              NULL);
    mask(SIG_BLOCK, SIGCHLD);
    pid_t child = in_child(exits_with_three);
    assert(FAILS(sigsuspend(&none), EINTR) && ended_child == child && wait(NULL) == child);
    mask(SIG_UNBLOCK, SIGCHLD);

    signal(SIGCHLD, SIG_IGN);
    in_child(exits_with_three);
    assert(FAILS(wait(NULL), ECHILD));
    signal(SIGCHLD, SIG_DFL);
}

static void counts_under_the_lock(void)
{
    pthread_mutex_lock(&shared->mutex);
    shared->plain++;
    pthread_cond_signal(&shared->condition);
    pthread_mutex_unlock(&shared->mutex);
}

static void dies_with_the_lock(void)
{
    pthread_mutex_lock(&shared->mutex);
}

static void shared_locks_work(void)
{
    pthread_mutexattr_t for_mutex;
    pthread_condattr_t for_condition;
    pthread_mutexattr_init(&for_mutex);
    pthread_mutexattr_setpshared(&for_mutex, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&for_mutex, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shared->mutex, &for_mutex);
    pthread_condattr_init(&for_condition);
    pthread_condattr_setpshared(&for_condition, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&shared->condition, &for_condition);
    shared->plain = 0;
    pid_t first = in_child(counts_under_the_lock), second = in_child(counts_under_the_lock);
    for (pthread_mutex_lock(&shared->mutex); shared->plain < 2;)
        pthread_cond_wait(&shared->condition, &shared->mutex);
    pthread_mutex_unlock(&shared->mutex);
    assert(status_of(first) == 0 && status_of(second) == 0);
    assert(status_of(in_child(dies_with_the_lock)) == 0);
    assert(pthread_mutex_lock(&shared->mutex) == EOWNERDEAD);
}

static pthread_mutex_t private_mutex = PTHREAD_MUTEX_INITIALIZER;

static void *forks_and_returns(void *of_main)
{
    pid_t child = fork();
    if (child == 0) {
        assert(pthread_mutex_trylock(&private_mutex) == EBUSY && (*(int *)of_main)++ == 42);
        return NULL;
    }
    assert(status_of(child) == 0);
    return NULL;
}

static void another_thread_can_fork(void)
{
    int on_stack = 42;
    pthread_mutex_lock(&private_mutex);
    assert(pthread_join(start(forks_and_returns, &on_stack), NULL) == 0 && on_stack == 42);
    pthread_mutex_unlock(&private_mutex);
}

static void *scribbles(void *unused)
{
    for (int i = 0; i < 20; i++)
        global = i;
    return unused;
}

static void starts_a_thread(void)
{
    global = 0;
    assert(pthread_join(start(scribbles, NULL), NULL) == 0 && global == 19);
}

static void copies_do_not_race(void)
{
    pthread_t thread = start(scribbles, NULL);
    assert(status_of(in_child(starts_a_thread)) == 0 && pthread_join(thread, NULL) == 0);
}

static void vfork_waits(void)
{
    pid_t child = vfork(); // NOLINT(clang-analyzer-*)
    if (child == 0)
        _exit(4);
    assert(status_of(child) == W_EXITCODE(4, 0));
}

#define HANDLER(name, letter, action)                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        trail[strlen(trail)] = letter;                                                             \
        action;                                                                                    \
    }
HANDLER(prepare_first, 'a', pthread_mutex_lock(&private_mutex))
HANDLER(prepare_second, 'b', )
HANDLER(finish_first, 'c', pthread_mutex_unlock(&private_mutex))
HANDLER(parent_second, 'd', )
HANDLER(child_second, 'e', )

static void checks_handlers(void)
{
    assert(strcmp(trail, "bace") == 0 && pthread_mutex_trylock(&private_mutex) == 0);
}

/* Last, since handlers cannot be taken back. */
static void handlers_run_in_order(void)
{
    pthread_atfork(prepare_first, finish_first, finish_first);
    pthread_atfork(prepare_second, parent_second, child_second);
    assert(status_of(in_child(checks_handlers)) == 0 && strcmp(trail, "bacd") == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(memory_is_private),
                                             CASE(inherits_the_rest),
                                             CASE(statuses_say_how_it_ended),
                                             CASE(stops_and_continues),
                                             CASE(proc_shows_their_state),
                                             CASE(groups_are_signalled_together),
                                             CASE(orphans_go_on),
                                             CASE(the_parent_is_signalled),
                                             CASE(shared_locks_work),
                                             CASE(another_thread_can_fork),
                                             CASE(copies_do_not_race),
                                             CASE(vfork_waits),
                                             CASE(handlers_run_in_order)};
    pid_t child = fork();
    if (child == 0)
        return 5;
    assert(status_of(child) == W_EXITCODE(5, 0));
    shared = map_shared(sizeof *shared);
    return RUN_CASES(argc, argv, cases);
}
