/* A worker process polls a mailbox. If its parent is killed before it writes SHUTDOWN, the worker
 * uses a whole CPU for ever.
 *
 *   orphan-worker-spins [remedy=none|watch-parent|know-parent]
 */
#define _GNU_SOURCE 1
#include "support.h"

#include <stdatomic.h>

/* Assumed. */
#define WORKER_START_UP_NS (2 * MILLISECOND)
#define TASK_NS MILLISECOND
#define BETWEEN_TASKS_NS (5 * MILLISECOND)

enum { TASKS = 4, POLLS_BETWEEN_CHECKS = 1000, UNWATCHED = -1 };
enum state { IDLE, TASK_READY, SHUTDOWN };

struct mailbox {
    atomic_int state;
    atomic_int parent; /* its process id */
};

static void give_tasks(struct mailbox *mailbox)
{
    atomic_store(&mailbox->parent, getpid());
    for (int i = 0; i < TASKS; i++) {
        atomic_store(&mailbox->state, TASK_READY);
        while (atomic_load(&mailbox->state) != IDLE)
            sleep_ns(100 * MICROSECOND);
        sleep_ns(BETWEEN_TASKS_NS);
    }
    atomic_store(&mailbox->state, SHUTDOWN);
}

/* Also gives SHUTDOWN when `parent`, unless UNWATCHED, is no longer our parent. */
static int await_command(struct mailbox *mailbox, pid_t parent)
{
    for (int polls = 0;;) {
        int state = atomic_load(&mailbox->state);
        if (state != IDLE)
            return state;
        if (parent != UNWATCHED && ++polls == POLLS_BETWEEN_CHECKS) {
            polls = 0;
            if (getppid() != parent)
                return SHUTDOWN;
        }
    }
}

static void serve(struct mailbox *mailbox, char **arguments)
{
    work(WORKER_START_UP_NS);
    pid_t parent = UNWATCHED;
    /* If the parent is dead already, this reads the id of init, which never changes. */
    if (option_is(arguments, "remedy", "watch-parent"))
        parent = getppid();
    /* The parent's own word, which a forked child would have from before the fork. */
    if (option_is(arguments, "remedy", "know-parent"))
        parent = atomic_load(&mailbox->parent);
    while (await_command(mailbox, parent) == TASK_READY) {
        work(TASK_NS);
        atomic_store(&mailbox->state, IDLE);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    struct team team = team_join(argv, 2, sizeof(struct mailbox));
    NAME_MEMORY(team.shared, sizeof(struct mailbox), "mailbox", "struct mailbox");
    if (team.rank == 0)
        give_tasks(team.shared);
    else
        serve(team.shared, argv);
    return team_leave(&team, true);
}
