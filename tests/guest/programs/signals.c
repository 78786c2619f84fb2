/* Signals. Each case leaves the actions and the mask as it found them. */
#define _GNU_SOURCE 1
#include "cases.h"
#include "waiting.h"

#include <errno.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>

static atomic_int handled;
static siginfo_t latest;
static pthread_t handler_thread;
static sigset_t handler_mask;

static void note(int number, siginfo_t *info, void *context)
{
    assert(number == info->si_signo && context);
    latest = *info;
    handler_thread = pthread_self();
    pthread_sigmask(SIG_BLOCK, NULL, &handler_mask);
    handled++;
}

static void catch_with(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaddset(&action.sa_mask, SIGHUP);
    handled = 0;
    assert(sigaction(number, &action, NULL) == 0);
}

static bool is_pending(int number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number);
}

static void refuses_bad_arguments(void)
{
    sigset_t set = only(SIGUSR1);
    struct sigaction action = {.sa_handler = SIG_IGN};
    assert(FAILS(sigaction(SIGKILL, &action, NULL), EINVAL));
    assert(FAILS(sigaction(0, NULL, &action), EINVAL) &&
           FAILS(sigaction(32, NULL, &action), EINVAL));
    assert(signal(SIGSTOP, SIG_IGN) == SIG_ERR && errno == EINVAL);
    assert(FAILS(sigprocmask(99, &set, NULL), EINVAL) && pthread_sigmask(99, &set, NULL) == EINVAL);
    assert(FAILS(raise(-1), EINVAL) && FAILS(kill(getpid(), 65), EINVAL));
    assert(FAILS(sigtimedwait(&set, NULL, &(struct timespec){0, -1}), EINVAL));
    assert(FAILS(sigtimedwait(&set, NULL, &(struct timespec){0, 0}), EAGAIN));
    assert(FAILS(sigaltstack(&(stack_t){.ss_sp = &set, .ss_size = 100}, NULL), ENOMEM));
    assert(FAILS(setitimer(7, &(struct itimerval){0}, NULL), EINVAL));
    assert(FAILS(clock_getres(99, NULL), EINVAL));
    assert(clock_nanosleep(CLOCK_THREAD_CPUTIME_ID, 0, &(struct timespec){0}, NULL) == EINVAL);
}

static void blocked_signals_wait(void)
{
    catch_with(SIGUSR1, note, 0);
    mask(SIG_BLOCK, SIGUSR1);
    assert(raise(SIGUSR1) == 0 && raise(SIGUSR1) == 0 && handled == 0 && is_pending(SIGUSR1));
    mask(SIG_UNBLOCK, SIGUSR1);
    assert(handled == 1 && !is_pending(SIGUSR1));
    assert(latest.si_code == SI_TKILL && latest.si_pid == getpid() && latest.si_uid == getuid());
    assert(sigismember(&handler_mask, SIGUSR1) && sigismember(&handler_mask, SIGHUP));

    mask(SIG_BLOCK, SIGUSR1);
    assert(kill(getpid(), SIGUSR1) == 0 && is_pending(SIGUSR1));
    assert(signal(SIGUSR1, SIG_IGN) != SIG_ERR && !is_pending(SIGUSR1));
    mask(SIG_UNBLOCK, SIGUSR1);
}

static void flags_are_heeded(void)
{
    struct sigaction now;
    catch_with(SIGUSR1, note, (int)(SA_RESETHAND | SA_NODEFER));
    assert(raise(SIGUSR1) == 0 && handled == 1 && !sigismember(&handler_mask, SIGUSR1));
    assert(sigaction(SIGUSR1, NULL, &now) == 0 && now.sa_handler == SIG_DFL);
}

static void real_time_signals_queue(void)
{
    sigset_t both = only(SIGRTMIN);
    sigaddset(&both, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &both, NULL);
    for (int i = 0; i < 4; i++)
        assert(sigqueue(getpid(), SIGRTMIN + 1 - i % 2, (union sigval){.sival_int = i}) == 0);
    static const int order[] = {1, 3, 0, 2};
    for (int i = 0; i < 4; i++) {
        siginfo_t info;
        assert(sigwaitinfo(&both, &info) == SIGRTMIN + i / 2);
        assert(info.si_code == SI_QUEUE && info.si_value.sival_int == order[i]);
    }
    assert(FAILS(sigtimedwait(&both, NULL, &(struct timespec){0, 1000000}), EAGAIN));
    sigprocmask(SIG_UNBLOCK, &both, NULL);
}

static void *spin_until_handled(void *unused)
{
    mask(SIG_UNBLOCK, SIGUSR1);
    while (!handled)
        continue;
    return unused;
}

static void reaches_the_thread_that_accepts_it(void)
{
    catch_with(SIGUSR1, note, 0);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t thread = start(spin_until_handled, NULL);
    let_others_block();
    assert(kill(getpid(), SIGUSR1) == 0 && pthread_join(thread, NULL) == 0);
    assert(handler_thread == thread && latest.si_code == SI_USER);
    mask(SIG_UNBLOCK, SIGUSR1);
}

static void *wait_for_signal(void *unused)
{
    int number = 0;
    sigset_t set = only(SIGTERM);
    assert(sigwait(&set, &number) == 0 && number == SIGTERM);
    return unused;
}

static void sigwait_takes_a_fatal_signal(void)
{
    mask(SIG_BLOCK, SIGTERM);
    pthread_t thread = start(wait_for_signal, NULL);
    assert(kill(getpid(), SIGTERM) == 0 && pthread_join(thread, NULL) == 0);
    mask(SIG_UNBLOCK, SIGTERM);
}

static pthread_t main_thread;

static void *signal_main(void *unused)
{
    assert(pthread_kill(main_thread, SIGUSR1) == 0);
    return unused;
}

static void sigsuspend_loses_nothing(void)
{
    sigset_t none, after;
    sigemptyset(&none);
    catch_with(SIGUSR1, note, SA_RESTART);
    mask(SIG_BLOCK, SIGUSR1);
    pthread_t thread = start(signal_main, NULL);
    assert(FAILS(sigsuspend(&none), EINTR) && handled == 1);
    assert(sigprocmask(SIG_SETMASK, &none, &after) == 0 && sigismember(&after, SIGUSR1));
    pthread_join(thread, NULL);
}

static atomic_bool enough;
static sem_t semaphore;

/* One signal may come before the call that it is meant for, so there are many. */
static void *pester_main(void *posts)
{
    for (int i = 0; posts ? i < 3 : !enough; i++) {
        let_others_block();
        pthread_kill(main_thread, SIGUSR1);
    }
    if (posts)
        sem_post(&semaphore);
    return NULL;
}

static void calls_fail_with_eintr(void)
{
    catch_with(SIGUSR1, note, 0);
    sem_init(&semaphore, 0, 0);
    enough = false;
    pthread_t thread = start(pester_main, NULL);
    struct timespec left = {0};
    assert(FAILS(nanosleep(&(struct timespec){1000, 0}, &left), EINTR));
    assert(left.tv_sec > 900 && left.tv_sec <= 1000);
    assert(sleep(1000) > 900 && FAILS(pause(), EINTR) && FAILS(sem_wait(&semaphore), EINTR));
    enough = true;
    pthread_join(thread, NULL);
}

static void calls_restart(void)
{
    catch_with(SIGUSR1, note, SA_RESTART);
    sem_init(&semaphore, 0, 0);
    pthread_t thread = start(pester_main, &semaphore);
    assert(sem_wait(&semaphore) == 0 && pthread_join(thread, NULL) == 0 && handled > 0);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static int stage;
static bool main_has_arrived;

static void *wait_in_every_way(void *unused)
{
    assert(pthread_mutex_lock(&mutex) == 0 && stage == 1);
    for (stage = 2; stage == 2;)
        assert(pthread_cond_wait(&condition, &mutex) == 0);
    pthread_mutex_unlock(&mutex);
    pthread_barrier_wait(&barrier);
    assert(main_has_arrived);
    return unused;
}

static void interrupt(pthread_t thread)
{
    let_others_block();
    handled = 0;
    pthread_kill(thread, SIGUSR1);
    while (!handled)
        sched_yield();
}

static void other_waits_run_handlers_and_go_on(void)
{
    catch_with(SIGUSR1, note, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_mutex_lock(&mutex);
    pthread_t thread = start(wait_in_every_way, NULL);
    interrupt(thread);
    for (stage = 1; stage == 1; pthread_mutex_lock(&mutex)) {
        pthread_mutex_unlock(&mutex);
        interrupt(thread);
    }
    stage = 3;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    interrupt(thread);
    pthread_t other = start(signal_main, NULL);
    assert(pthread_join(other, NULL) == 0);
    main_has_arrived = true;
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}

static sigjmp_buf escape;
static char alternate[1 << 16];

static void jump_out(int number, siginfo_t *info, void *context)
{
    stack_t stack;
    assert(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK);
    assert((uintptr_t)&stack - (uintptr_t)alternate < sizeof alternate);
    assert(FAILS(sigaltstack(&stack, NULL), EPERM));
    note(number, info, context);
    siglongjmp(escape, number);
}

static void jumps_out_of_handlers(void)
{
    assert(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL) == 0);
    catch_with(SIGUSR1, jump_out, SA_ONSTACK);
    while (handled < 300)
        if (sigsetjmp(escape, true) == 0)
            _exit(raise(SIGUSR1) + 1);

    catch_with(SIGALRM, jump_out, SA_ONSTACK);
    if (sigsetjmp(escape, true) == 0) {
        ualarm(1000, 0);
        for (;;)
            pause();
    }

    static int *volatile nowhere = (int *)8;
    catch_with(SIGSEGV, jump_out, SA_ONSTACK);
    if (sigsetjmp(escape, true) == 0)
        *nowhere = 1;
    assert(handled == 1 && latest.si_addr == nowhere && latest.si_code == SEGV_MAPERR);
    signal(SIGSEGV, SIG_DFL);

    catch_with(SIGABRT, jump_out, SA_ONSTACK);
    if (sigsetjmp(escape, true) == 0)
        abort();
    signal(SIGABRT, SIG_DFL);
    assert(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static void alarms_ring(void)
{
    struct itimerval now;
    catch_with(SIGALRM, note, 0);
    assert(alarm(1000) == 0 && alarm(0) > 900 && alarm(0) == 0);
    assert(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL) == 0);
    while (handled < 3)
        continue;
    assert(setitimer(ITIMER_REAL, &(struct itimerval){0}, &now) == 0);
    assert(now.it_interval.tv_usec == 1000 && latest.si_code == SI_KERNEL);
}

static void timers_count_overruns(void)
{
    timer_t timer;
    siginfo_t info;
    sigset_t set = only(SIGRTMIN);
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN, .sigev_value.sival_int = 7};
    mask(SIG_BLOCK, SIGRTMIN);
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    assert(timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL) == 0);
    usleep(10500);
    assert(sigwaitinfo(&set, &info) == SIGRTMIN && info.si_code == SI_TIMER);
    assert(info.si_value.sival_int == 7 && info.si_overrun >= 9);
    assert(timer_getoverrun(timer) == info.si_overrun);
    assert(timer_delete(timer) == 0 && FAILS(timer_delete(timer), EINVAL));
    signal(SIGRTMIN, SIG_IGN);
    mask(SIG_UNBLOCK, SIGRTMIN);
    signal(SIGRTMIN, SIG_DFL);
}

static void post(union sigval value)
{
    sem_post(value.sival_ptr);
}

static void timers_start_threads(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = post,
                             .sigev_value.sival_ptr = &semaphore};
    sem_init(&semaphore, 0, 0);
    assert(timer_create(CLOCK_REALTIME, &event, &timer) == 0);
    assert(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL) == 0);
    assert(sem_wait(&semaphore) == 0 && timer_delete(timer) == 0);
}

static void leave_thread(int number)
{
    (void)number;
    pthread_exit(NULL); // NOLINT(bugprone-signal-handler)
}

static void *spins_until_the_alarm(void *lock)
{
    mask(SIG_UNBLOCK, SIGALRM);
    ualarm(5000, 0);
    pthread_spin_lock(lock);
    abort();
}

static void an_alarm_breaks_a_cycle(void)
{
    static pthread_spinlock_t lock;
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    pthread_spin_lock(&lock);
    signal(SIGALRM, leave_thread);
    mask(SIG_BLOCK, SIGALRM);
    assert(pthread_join(start(spins_until_the_alarm, (void *)&lock), NULL) == 0);
    mask(SIG_UNBLOCK, SIGALRM);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(an_alarm_breaks_a_cycle),
                                             CASE(refuses_bad_arguments),
                                             CASE(blocked_signals_wait),
                                             CASE(flags_are_heeded),
                                             CASE(real_time_signals_queue),
                                             CASE(reaches_the_thread_that_accepts_it),
                                             CASE(sigwait_takes_a_fatal_signal),
                                             CASE(sigsuspend_loses_nothing),
                                             CASE(calls_fail_with_eintr),
                                             CASE(calls_restart),
                                             CASE(other_waits_run_handlers_and_go_on),
                                             CASE(jumps_out_of_handlers),
                                             CASE(alarms_ring),
                                             CASE(timers_count_overruns),
                                             CASE(timers_start_threads)};
    main_thread = pthread_self();
    return RUN_CASES(argc, argv, cases);
}
