/* Pipes and counters, and the calls that wait for them. */
#include "show.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

static char block[100000];

static void pipes(void)
{
    int ends[2], unread = 0;
    SHOW(pipe2(ends, O_NONBLOCK));
    SHOW_READ(ends[0]);
    SHOW(fcntl(ends[1], F_SETPIPE_SZ, 60000));
    SHOW(write(ends[1], block, sizeof block));
    SHOW(write(ends[1], block, 1));
    SHOW(events(ends[1]));
    SHOW(read(ends[0], block, 4095) + events(ends[1]));
    SHOW(read(ends[0], block, 1) + events(ends[1]));
    SHOW(ioctl(ends[0], FIONREAD, &unread) + unread);
    SHOW(lseek(ends[0], 0, SEEK_SET));
    SHOW(close(ends[1]) + events(ends[0]));
    SHOW(read(ends[0], block, sizeof block));
    SHOW_READ(ends[0]);
    SHOW(close(ends[0]) + pipe(ends));
    SHOW(close(ends[0]) + events(ends[1]));
    SHOW(write(ends[1], "x", 1));
    close(ends[1]);
}

static int handed_over;

static void *write_to_named_pipe(void *path)
{
    int end = open(path, O_WRONLY);
    handed_over = 7;
    assert(write(end, block, sizeof block) == sizeof block);
    close(end);
    return NULL;
}

/* The pipe alone orders the accesses to `handed_over`. */
static void named_pipe(void)
{
    SHOW(mkfifo("named", 0600));
    SHOW(open("named", O_WRONLY | O_NONBLOCK));
    pthread_t writer = start(write_to_named_pipe, "named");
    int end = open("named", O_RDONLY);
    char piece[30000];
    long total = 0;
    for (ssize_t size; (size = read(end, piece, sizeof piece)) > 0;)
        total += size;
    SHOW(total + handed_over);
    SHOW(pthread_join(writer, NULL) + close(end));
}

static void counters(void)
{
    eventfd_t value = 0;
    int counter = eventfd(2, EFD_NONBLOCK), semaphore = eventfd(2, EFD_SEMAPHORE);
    SHOW(eventfd_write(counter, 3) + eventfd_read(counter, &value));
    SHOW(value);
    SHOW_READ(counter);
    SHOW(write(counter, "short", 5));
    SHOW(eventfd_write(counter, UINT64_MAX - 1) + events(counter));
    SHOW(eventfd_write(counter, 1));
    SHOW(eventfd_read(semaphore, &value) + events(semaphore));
    SHOW(value);

    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct itimerspec setting = {.it_value = {1000, 0}};
    SHOW(timerfd_settime(timer, 0, &setting, NULL) + events(timer));
    SHOW(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, &setting));
    SHOW(setting.it_value.tv_sec > 900);
    SHOW(read(timer, &value, sizeof value));
    SHOW(value);
    SHOW(close(counter) + close(semaphore) + close(timer));
}

static int watch(int epoll, int operation, int descriptor, uint32_t wanted)
{
    return epoll_ctl(epoll, operation, descriptor, &(struct epoll_event){wanted, {0}});
}

static long collect(int epoll, int milliseconds)
{
    struct epoll_event event = {0};
    return epoll_wait(epoll, &event, 1, milliseconds) < 0 ? -1 : (long)event.events;
}

static void *write_byte(void *descriptor)
{
    assert(write(*(int *)descriptor, "x", 1) == 1);
    return NULL;
}

static void epolls(void)
{
    int ends[2], epoll = epoll_create1(0), outer = epoll_create(1);
    SHOW(pipe(ends));
    SHOW(watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN));
    SHOW(watch(epoll, EPOLL_CTL_ADD, ends[0], EPOLLIN) + collect(epoll, 1));
    SHOW(watch(epoll, EPOLL_CTL_ADD, ends[0], EPOLLIN));
    SHOW(watch(outer, EPOLL_CTL_ADD, epoll, EPOLLIN));
    SHOW(watch(epoll, EPOLL_CTL_ADD, outer, EPOLLIN));
    pthread_t writer = start(write_byte, &ends[1]);
    SHOW(collect(outer, -1));
    SHOW(pthread_join(writer, NULL) + collect(epoll, 0) + collect(epoll, 0));
    SHOW(watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN | EPOLLET) + collect(epoll, 0));
    SHOW(collect(epoll, 0));
    SHOW(write(ends[1], "y", 1) + collect(epoll, 0));
    SHOW(watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN | EPOLLONESHOT) + collect(epoll, 0));
    SHOW(close(ends[1]) + collect(epoll, 0));
    SHOW(watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN) + collect(epoll, 0));
    SHOW(close(ends[0]) + collect(epoll, 0));
    SHOW(close(epoll) + close(outer));
}

static void selects(void)
{
    int ends[2];
    fd_set reads, writes;
    SHOW(pipe(ends));
    FD_ZERO(&reads);
    FD_SET(ends[0], &reads);
    FD_SET(ends[1], &reads);
    writes = reads;
    SHOW(select(ends[1] + 1, &reads, &writes, NULL, NULL));
    SHOW(FD_ISSET(ends[0], &reads) + 2 * FD_ISSET(ends[1], &writes));
    FD_SET(ends[0], &reads);
    SHOW(select(ends[1] + 1, &reads, NULL, NULL, &(struct timeval){0, 1000}));
    SHOW(close(ends[0]) + close(ends[1]) + events(ends[0]));
    SHOW(select(ends[1] + 1, NULL, &writes, NULL, NULL));
}

static void do_nothing(int number)
{
    (void)number;
}

/* The signal is pending before each call, and only the call's own mask lets it in. */
static void masks(void)
{
    sigset_t blocked, none;
    sigemptyset(&none);
    blocked = none;
    sigaddset(&blocked, SIGUSR1);
    signal(SIGUSR1, do_nothing);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    int epoll = epoll_create1(0);
    SHOW(raise(SIGUSR1) + ppoll(NULL, 0, NULL, &none));
    SHOW(raise(SIGUSR1) + pselect(0, NULL, NULL, NULL, NULL, &none));
    SHOW(raise(SIGUSR1) + epoll_pwait(epoll, &(struct epoll_event){0}, 1, -1, &none));
    SHOW(sigprocmask(SIG_SETMASK, &none, &blocked) + sigismember(&blocked, SIGUSR1));
    close(epoll);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(pipes),  CASE(named_pipe), CASE(counters),
                                             CASE(epolls), CASE(selects),    CASE(masks)};
    signal(SIGPIPE, SIG_IGN);
    return RUN_CASES(argc, argv, cases);
}
