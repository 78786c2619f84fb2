/* A worker holds a job under a lease, which it renews between pieces of work. A supervisor that
 * finds the lease expired takes the worker for dead, and does the job itself.
 *
 * A piece takes 30 ms of CPU time and the lease lasts 100 ms, which looks ample. On a host that has
 * under a third of its speed it is not, and the job is committed twice.
 *
 *   remedy=none    the worker commits whatever became of its lease
 *   remedy=fence   whoever commits must still hold the job, and checks that in the same step
 */
#include "support.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#define PIECE_NS (30 * MILLISECOND)
#define LEASE_NS (100 * MILLISECOND)
enum { PIECES = 40 };
enum holder { WORKER, SUPERVISOR, COMMITTED };

static bool fences;
static _Atomic int64_t lease_end_ns;
static atomic_int holder = WORKER, commits;

static void renew_lease(void)
{
    lease_end_ns = clock_ns(CLOCK_MONOTONIC) + LEASE_NS;
}

static void commit(int committer)
{
    if (!fences)
        holder = COMMITTED;
    else if (!atomic_compare_exchange_strong(&holder, &committer, COMMITTED))
        return;
    int earlier_commits = commits++;
    assert(earlier_commits == 0);
}

static void *run_worker(void *unused)
{
    for (int piece = 0; piece < PIECES; piece++) {
        work(PIECE_NS);
        renew_lease();
    }
    commit(WORKER);
    return unused;
}

static void supervise(void)
{
    while (holder == WORKER && clock_ns(CLOCK_MONOTONIC) < lease_end_ns)
        sleep_ns(10 * MILLISECOND);
    int expected = WORKER;
    if (atomic_compare_exchange_strong(&holder, &expected, SUPERVISOR)) {
        MILESTONE("lease expired");
        puts("the lease has expired");
        work(PIECES * PIECE_NS);
        commit(SUPERVISOR);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    fences = option_is(argv, "remedy", "fence");
    renew_lease();
    pthread_t worker;
    pthread_create(&worker, NULL, run_worker, NULL);
    supervise();
    pthread_join(worker, NULL);
    assert(commits == 1);
    return 0;
}
