/* The parent's side of a sweep: hands out spans of seeds, and gathers what comes back. */
#include "sweep/sweep.h"

#include "search/strategies/search.h"
#include "support/clock.h"
#include "support/isolate.h"
#include "support/options/command.h"
#include "sweep/tally/unfinished.h"
#include "sweep/workers/interrupt.h"
#include "sweep/workers/pieces.h"
#include "sweep/workers/progress.h"
#include "sweep/workers/worker.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Spans are sized to take about this long: enough to hide the cost of handing them out. */
#define SPAN_NS INT64_C(40000000)
/* Past the budget, runs get this long to end, so that one which does not stands out. */
#define GRACE_NS (100 * MILLISECOND_NS)
/* The least that a sweep's first run gets, since starting the workers takes some of it. */
#define FIRST_RUN_NS (1000 * MILLISECOND_NS)
/* A worker whose run has not stopped this long after it was told to is killed. */
#define STOPPING_NS (3000 * MILLISECOND_NS)
enum { TRIES_MAX = 3, POLL_MS = 20 };

struct worker {
    pid_t pid; /* 0 while it has no worker */
    int channel;
    struct seed_span left; /* what the worker has yet to deliver */
    uint64_t span_size;
    int64_t given_ns;
    bool ignored_stop;
};

struct pool {
    const struct sweep *sweep;
    struct worker *workers;
    struct worker_state *states; /* one for each worker */
    uint64_t next_seed;
    GArray *fatal_seeds; /* what each killed worker was running */
    struct pieces pieces;
    struct progress progress;
    json_t *stopped;        /* what unfinished_describe gave for each run that was cut off */
    int64_t longest_cpu_ns; /* of a piece */
    enum sweep_end end;     /* SWEEP_COMPLETE for as long as the sweep goes on */
};

static bool is_empty(struct seed_span span)
{
    return span.first >= span.end;
}

static void refuse(struct pool *pool, const struct problem *problem)
{
    progress_erase(&pool->progress);
    command_refuse(problem);
    pool->end = SWEEP_REFUSED;
}

static void refuse_for_errno(struct pool *pool)
{
    struct problem problem;
    problem_set(&problem, NOWHERE, "cannot start a worker: %s", strerror(errno));
    problem_remedy(&problem, "try a smaller -j");
    refuse(pool, &problem);
}

/* Whole blocks, and ever fewer towards the end, so that the workers finish together. */
static struct seed_span take_span(struct pool *pool, uint64_t wanted)
{
    uint64_t first = pool->next_seed;
    uint64_t end = pool->pieces.cutoff;
    if (first >= end)
        return (struct seed_span){0};
    uint64_t size = MAX(MIN(wanted, (end - first) / pool->sweep->jobs / 2), 1);
    const char *strategy = simulation_strategy(pool->sweep->simulation);
    pool->next_seed = MIN(search_block_last(strategy, first + size - 1), end - 1) + 1;
    return (struct seed_span){first, pool->next_seed};
}

static bool start_worker(struct pool *pool, struct worker *worker)
{
    pid_t pid = isolate_fork(&worker->channel);
    if (pid < 0) {
        refuse_for_errno(pool);
        return false;
    }
    if (pid == 0)
        worker_serve(pool->sweep, worker->channel, &pool->states[worker - pool->workers]);
    worker->pid = pid;
    return true;
}

/* A worker that was killed keeps its span, and a new process goes on with that. */
static void hand_out(struct pool *pool, struct worker *worker)
{
    if (worker->pid && !is_empty(worker->left))
        return;
    if (is_empty(worker->left))
        worker->left = take_span(pool, worker->span_size);
    atomic_store(&pool->states[worker - pool->workers].seed, worker->left.first);
    if (is_empty(worker->left) || (!worker->pid && !start_worker(pool, worker)))
        return;
    worker->span_size = worker->left.end - worker->left.first;
    worker->given_ns = coarse_now_ns();
    channel_send(worker->channel, &worker->left, sizeof worker->left); /* a death shows in poll */
}

/* One that is idle is left to end by itself, so that it can reap its own processes. */
static void dismiss(const struct pool *pool, const struct worker *worker)
{
    struct seed_span none = {0};
    if (pool->end != SWEEP_COMPLETE || !is_empty(worker->left) ||
        !channel_send(worker->channel, &none, sizeof none))
        kill(worker->pid, SIGKILL);
    isolate_reap(worker->pid, worker->channel);
}

static uint32_t count_deaths(struct pool *pool, uint64_t seed)
{
    g_array_append_val(pool->fatal_seeds, seed);
    uint32_t deaths = 0;
    for (guint i = 0; i < pool->fatal_seeds->len; i++)
        deaths += g_array_index(pool->fatal_seeds, uint64_t, i) == seed;
    return deaths;
}

static void note_stopped(struct pool *pool, struct worker *worker, json_t *run)
{
    json_array_append_new(pool->stopped, run);
    worker->left.first = worker->left.end;
}

static void bury(struct pool *pool, struct worker *worker)
{
    int status = isolate_reap(worker->pid, worker->channel);
    worker->pid = 0;
    worker->left.end = MIN(worker->left.end, pool->pieces.cutoff);
    if (is_empty(worker->left))
        return;
    uint64_t seed = atomic_load(&pool->states[worker - pool->workers].seed);
    if (interrupt_signal() || pool->end != SWEEP_COMPLETE) {
        json_t *run = unfinished_describe(pool->sweep->simulation, seed, NULL);
        json_put(run, "cpu_ns", json_integer(worker->ignored_stop ? INT64_MAX : 0));
        note_stopped(pool, worker, run);
        return;
    }
    progress_erase(&pool->progress);
    if (WIFSIGNALED(status) && count_deaths(pool, seed) < TRIES_MAX) {
        fprintf(stderr, "a5des: note: a worker was killed (SIG%s); its seeds are run again\n",
                sigabbrev_np(WTERMSIG(status)));
        return;
    }
    g_autofree char *command = recipe_command(simulation_recipe(pool->sweep->simulation), seed);
    fprintf(stderr, "a5des: error: the sweep stops at seed %" PRIu64 ", %s\n  try it alone: %s\n",
            seed, WIFSIGNALED(status) ? "on which every worker was killed" : "which has no verdict",
            command);
    bool refused = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_BAD_INPUT;
    pool->end = refused ? SWEEP_REFUSED : SWEEP_LOST_SEED;
}

static void receive(struct pool *pool, struct worker *worker)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    if (!channel_receive(worker->channel, message)) {
        bury(pool, worker);
        return;
    }
    struct worker_message header;
    memcpy(&header, message->data, sizeof header);
    const char *body = (const char *)message->data + sizeof header;
    if (header.kind == WORKER_REFUSES) {
        struct problem problem;
        memcpy(&problem, body, sizeof problem);
        refuse(pool, &problem);
        return;
    }
    json_auto_t *object = json_loadb(body, message->len - sizeof header, 0, NULL);
    if (header.kind == WORKER_WAS_STOPPED) {
        json_put(object, "cpu_ns", json_integer(header.cpu_ns));
        note_stopped(pool, worker, json_incref(object));
        return;
    }
    pool->longest_cpu_ns = MAX(pool->longest_cpu_ns, header.cpu_ns);
    struct tally *tally = tally_from_json(object);
    g_assert(tally);
    pool->progress.branches_left = json_get_count(tally->exploration, "branches_left");
    pieces_add(&pool->pieces, header.done, tally);

    worker->left.first = header.kind == WORKER_IS_IDLE ? worker->left.end : header.done.end;
    if (header.kind == WORKER_IS_IDLE) {
        int64_t took_ns = MAX(coarse_now_ns() - worker->given_ns, SPAN_NS / 4);
        worker->span_size = worker->span_size * SPAN_NS / (uint64_t)took_ns;
    }
}

static void wait_for_workers(struct pool *pool)
{
    uint32_t jobs = pool->sweep->jobs;
    g_autofree struct pollfd *watched = g_new(struct pollfd, jobs + 1);
    for (uint32_t i = 0; i < jobs; i++)
        watched[i] =
            (struct pollfd){pool->workers[i].pid ? pool->workers[i].channel : -1, POLLIN, 0};
    watched[jobs] = (struct pollfd){interrupt_signal() ? -1 : interrupt_watch(), POLLIN, 0};
    poll(watched, jobs + 1, POLL_MS);
    for (uint32_t i = 0; i < jobs && pool->end < SWEEP_LOST_SEED; i++)
        if (watched[i].revents)
            receive(pool, &pool->workers[i]);
}

static void supervise(struct pool *pool)
{
    const struct sweep *sweep = pool->sweep;
    while (pool->end == SWEEP_COMPLETE && !pieces_are_whole(&pool->pieces, sweep->seeds.first)) {
        int64_t now_ns = coarse_now_ns();
        bool out_of_time = sweep->budget_ns &&
                           now_ns - pool->progress.began_ns >= sweep->budget_ns &&
                           pool->next_seed > sweep->seeds.first;
        if (interrupt_signal() || out_of_time) {
            pool->end = interrupt_signal() ? SWEEP_INTERRUPTED : SWEEP_OUT_OF_TIME;
            return;
        }
        progress_show(&pool->progress, pool->pieces.runs, pool->pieces.failures, now_ns);
        for (uint32_t i = 0; i < sweep->jobs && pool->end == SWEEP_COMPLETE; i++)
            hand_out(pool, &pool->workers[i]);
        wait_for_workers(pool);
    }
}

/* Gives whether any worker has yet to answer for the seeds that it has begun. */
static bool give_order(struct pool *pool, enum worker_order order, bool kills)
{
    bool busy = false;
    for (uint32_t i = 0; i < pool->sweep->jobs; i++) {
        struct worker *worker = &pool->workers[i];
        atomic_store(&pool->states[i].order, order);
        if (!worker->pid || is_empty(worker->left))
            continue;
        busy = true;
        if (kills && atomic_load(&pool->states[i].in_run)) {
            worker->ignored_stop = true;
            kill(worker->pid, SIGKILL);
        }
    }
    return busy;
}

/* Gathers every run that has finished, and the state of those that have not. */
static void wind_down(struct pool *pool, uint64_t earlier_runs)
{
    int64_t grace_end_ns = coarse_now_ns() + GRACE_NS;
    int64_t kill_ns = INT64_MAX;
    while (pool->end < SWEEP_LOST_SEED) {
        int64_t now_ns = coarse_now_ns();
        bool awaits_first = earlier_runs + pool->pieces.runs == 0 &&
                            now_ns - pool->progress.began_ns < FIRST_RUN_NS;
        if (interrupt_signal())
            pool->end = SWEEP_INTERRUPTED;
        if (interrupt_signal() || (now_ns >= grace_end_ns && !awaits_first))
            kill_ns = MIN(kill_ns, now_ns + STOPPING_NS);
        if (!give_order(pool, kill_ns == INT64_MAX ? WORKER_FINISH_RUN : WORKER_STOP_RUN,
                        now_ns >= kill_ns))
            break;
        wait_for_workers(pool);
    }
    if (pool->end == SWEEP_OUT_OF_TIME && pieces_are_whole(&pool->pieces, pool->sweep->seeds.first))
        pool->end = SWEEP_COMPLETE;
    for (size_t i = json_array_size(pool->stopped); i-- > 0;) {
        const json_t *entry = json_object_get(json_array_get(pool->stopped, i), "entry");
        if (json_get_count(entry, "seed") >= pool->pieces.cutoff)
            json_array_remove(pool->stopped, i);
    }
}

enum sweep_end sweep_run(const struct sweep *sweep, struct tally *tally)
{
    if (is_empty(sweep->seeds))
        return SWEEP_COMPLETE;
    interrupt_watch();
    size_t shared_size = sweep->jobs * sizeof(struct worker_state);
    struct pool pool = {
        .sweep = sweep,
        .workers = g_new0(struct worker, sweep->jobs),
        .stopped = json_array(),
        .states =
            mmap(NULL, shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
        .next_seed = sweep->seeds.first,
        .fatal_seeds = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .pieces = pieces_new(&sweep->judge, sweep->seeds),
        .progress =
            progress_new(sweep->label, sweep->seeds.end - sweep->seeds.first, coarse_now_ns()),
    };
    if (pool.states == MAP_FAILED) {
        refuse_for_errno(&pool);
    } else {
        supervise(&pool);
        if (pool.end != SWEEP_COMPLETE)
            wind_down(&pool, tally_runs(tally));
        munmap(pool.states, shared_size);
    }
    progress_erase(&pool.progress);

    for (struct worker *worker = pool.workers; worker < pool.workers + sweep->jobs; worker++)
        if (worker->pid)
            dismiss(&pool, worker);
    g_free(pool.workers);
    g_array_unref(pool.fatal_seeds);
    pieces_finish(&pool.pieces, tally);
    unfinished_add(tally, pool.stopped, pool.longest_cpu_ns, pool.end == SWEEP_OUT_OF_TIME);
    json_decref(pool.stopped);
    const struct judge *judge = &sweep->judge;
    bool settled = judge->settled && judge->settled(judge->context, tally);
    return pool.end == SWEEP_COMPLETE && settled ? SWEEP_SETTLED : pool.end;
}

static uint64_t shard_boundary(struct seed_span seeds, const char *strategy, uint32_t index,
                               uint32_t count)
{
    if (index == count)
        return seeds.end;
    uint64_t size = seeds.end - seeds.first;
    uint64_t even = seeds.first + size / count * index + size % count * index / count;
    return MAX(search_block_first(strategy, even), seeds.first);
}

struct seed_span sweep_shard(struct seed_span seeds, const char *strategy, uint32_t index,
                             uint32_t count)
{
    return (struct seed_span){shard_boundary(seeds, strategy, index - 1, count),
                              shard_boundary(seeds, strategy, index, count)};
}

int sweep_status(enum sweep_end end, int status)
{
    if (end == SWEEP_REFUSED)
        return STATUS_BAD_INPUT;
    if (end == SWEEP_LOST_SEED)
        return STATUS_BUG;
    return end == SWEEP_INTERRUPTED ? interrupt_status() : status;
}
