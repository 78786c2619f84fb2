/* A parent hands a sleep of 0.2 s to each of three forked workers in turn, and checks in two ways
 * that they ran in parallel: by the total time, and by whether the three sleeps overlap.
 *
 *   parallel-wall-time [check=both|time|overlap]
 */
#define _GNU_SOURCE 1
#include "support.h"

#include <sched.h>
#include <stdatomic.h>

#define SLEEP_NS (200 * MILLISECOND)
#define TOTAL_NS_MAX (480 * MILLISECOND)
/* Fitted, to the total of 0.203 s that was reported for Linux. */
#define DISPATCH_NS (1400 * MICROSECOND)
/* Assumed: how long the parent prepares the test, and how often it looks for results. */
#define PREPARATION_NS_MIN (50 * MILLISECOND)
#define PREPARATION_NS_MAX (60 * MILLISECOND)
#define RESULT_POLL_NS (100 * MICROSECOND)

enum { WORKERS = 3 };
enum state { ABSENT, IDLE, TASK_READY, TASK_DONE, SHUTDOWN };

struct mailbox {
    _Alignas(64) atomic_int state;
    int64_t posted_ns, started_ns, ended_ns;
};

static int64_t now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static void spin_until(struct mailbox *mailbox, enum state wanted)
{
    while (atomic_load(&mailbox->state) != (int)wanted)
        continue;
}

static void serve(struct mailbox *mailbox)
{
    atomic_store(&mailbox->state, IDLE);
    spin_until(mailbox, TASK_READY);
    mailbox->started_ns = now_ns();
    SPAN_BEGIN("task");
    sleep_ns(SLEEP_NS);
    SPAN_END();
    mailbox->ended_ns = now_ns();
    atomic_store(&mailbox->state, TASK_DONE);
    spin_until(mailbox, SHUTDOWN);
}

static void dispatch(struct mailbox *mailbox)
{
    SPAN_BEGIN("dispatch");
    mailbox->posted_ns = now_ns();
    atomic_store(&mailbox->state, TASK_READY);
    sched_yield();
    work(DISPATCH_NS);
    SPAN_END();
}

static void collect(struct mailbox *mailbox)
{
    while (atomic_load(&mailbox->state) != TASK_DONE)
        sleep_ns(RESULT_POLL_NS);
}

static double seconds(int64_t duration_ns)
{
    return (double)duration_ns / (double)SECOND;
}

/* Prints when each worker was started and ended, and gives whether all were at work at once. */
static bool report_workers(const struct mailbox *mailboxes, int64_t start_ns)
{
    int64_t last_start_ns = INT64_MIN;
    int64_t first_end_ns = INT64_MAX;
    for (int i = 0; i < WORKERS; i++) {
        const struct mailbox *mailbox = &mailboxes[i];
        printf("worker %d: dispatched %.3f, started %.3f, ended %.3f\n", i + 1,
               seconds(mailbox->posted_ns - start_ns), seconds(mailbox->started_ns - start_ns),
               seconds(mailbox->ended_ns - start_ns));
        last_start_ns = mailbox->started_ns > last_start_ns ? mailbox->started_ns : last_start_ns;
        first_end_ns = mailbox->ended_ns < first_end_ns ? mailbox->ended_ns : first_end_ns;
    }
    return last_start_ns < first_end_ns;
}

static bool test(struct mailbox *mailboxes, char **arguments)
{
    work(random_between(PREPARATION_NS_MIN, PREPARATION_NS_MAX));
    for (int i = 0; i < WORKERS; i++)
        spin_until(&mailboxes[i], IDLE);

    MILESTONE("dispatching");
    int64_t start_ns = now_ns();
    for (int i = 0; i < WORKERS; i++)
        dispatch(&mailboxes[i]);
    for (int i = 0; i < WORKERS; i++)
        collect(&mailboxes[i]);
    int64_t total_ns = now_ns() - start_ns;
    MILESTONE("collected");

    bool overlapped = report_workers(mailboxes, start_ns);
    bool in_time = total_ns < TOTAL_NS_MAX;
    printf("total %.3f s: time bound %s, overlap check %s\n", seconds(total_ns),
           in_time ? "holds" : "fails", overlapped ? "holds" : "fails");
    for (int i = 0; i < WORKERS; i++)
        atomic_store(&mailboxes[i].state, SHUTDOWN);
    return (in_time || option_is(arguments, "check", "overlap")) &&
           (overlapped || option_is(arguments, "check", "time"));
}

int main(int argc, char **argv)
{
    (void)argc;
    struct mailbox *mailboxes = map_shared(WORKERS * sizeof *mailboxes);
    NAME_MEMORY(mailboxes, WORKERS * sizeof *mailboxes, "mailboxes", "struct mailbox");
    for (int i = 0; i < WORKERS; i++) {
        pid_t pid = fork();
        require(pid >= 0, "fork");
        if (pid == 0) {
            serve(&mailboxes[i]);
            _exit(0);
        }
    }
    bool passed = test(mailboxes, argv);
    return children_passed() && passed ? 0 : 1;
}
