#include "sweep/workers/worker.h"

#include "report/races.h"
#include "session/budget.h"
#include "session/callers.h"
#include "support/clock.h"
#include "support/isolate.h"
#include "support/options/command.h"
#include "sweep/tally/exploration.h"
#include "sweep/tally/unfinished.h"
#include "sweep/workers/interrupt.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* At most this much work is lost with a worker, and a new kind of failure is sent at once. */
#define PIECE_NS INT64_C(50000000)

struct worker {
    const struct sweep *sweep;
    int channel;
    struct tally *piece;
    struct seed_span done;
    int64_t send_by_ns, began_cpu_ns;
    struct exploration
        explored;            /* as of the last run that ended; of no runs for other strategies */
    struct tally *described; /* each key with the lowest seed for which a description was sent */
    GHashTable *named_races; /* the same, for races that runs go on after */
};

static struct worker_state *own_state;

static bool must_stop(void)
{
    return atomic_load(&own_state->order) == WORKER_STOP_RUN && atomic_load(&own_state->in_run);
}

static void send_message(int channel, struct worker_message header, const void *body, size_t size)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_byte_array_append(message, (const guint8 *)&header, sizeof header);
    g_byte_array_append(message, body, (guint)size);
    if (!channel_send(channel, message->data, message->len))
        _exit(STATUS_OK);
}

static void start_piece(struct worker *worker, uint64_t first)
{
    tally_free(worker->piece);
    worker->piece = tally_new();
    worker->done = (struct seed_span){first, first};
    worker->send_by_ns = coarse_now_ns() + PIECE_NS;
    worker->began_cpu_ns = cpu_time_ns();
}

static _Noreturn void refuse(int channel, const struct problem *problem)
{
    send_message(channel, (struct worker_message){.kind = WORKER_REFUSES}, problem,
                 sizeof *problem);
    _exit(STATUS_BAD_INPUT);
}

static void send_json(int channel, struct worker_message header, const json_t *object)
{
    char *text = json_dumps(object, JSON_COMPACT);
    g_assert(text);
    send_message(channel, header, text, strlen(text));
    free(text);
}

static void send_piece(struct worker *worker, bool idle)
{
    json_auto_t *object = json_object();
    if (worker->explored.runs > 0)
        worker->piece->exploration =
            exploration_to_json(&worker->explored, worker->sweep->simulation);
    tally_to_json(worker->piece, worker->done.first, object);
    struct worker_message header = {idle ? WORKER_IS_IDLE : WORKER_GOES_ON, worker->done,
                                    cpu_time_ns() - worker->began_cpu_ns};
    send_json(worker->channel, header, object);
    start_piece(worker, worker->done.end);
}

static void send_stopped_run(struct worker *worker, const struct run_result *result)
{
    uint64_t seed = worker->done.end;
    struct worker_message header = {WORKER_WAS_STOPPED,
                                    .cpu_ns = cpu_time_ns() - worker->began_cpu_ns};
    worker->began_cpu_ns = cpu_time_ns() - PIECE_NS; /* what the finished runs may have taken */
    if (tally_runs(worker->piece) > 0)
        send_piece(worker, false);
    json_auto_t *run = unfinished_describe(worker->sweep->simulation, seed, result);
    send_json(worker->channel, header, run);
}

struct seed_run {
    struct simulation *simulation;
    uint64_t seed;
};

static const struct run_result *repeat(void *self, const struct observer *observer)
{
    const struct seed_run *run = self;
    return simulation_observe_seed(run->simulation, run->seed, observer);
}

/* May run the seed again, after which `result` is gone. */
static json_t *describe(const struct sweep *sweep, uint64_t seed, const struct run_result *result)
{
    struct view_run run = {.self = &(struct seed_run){sweep->simulation, seed}, .repeat = repeat};
    struct run_result room;
    result = simulation_with_memory(sweep->simulation, result);
    return sweep->judge.describe(sweep->judge.context, sweep->simulation, seed,
                                 callers_of_race(result, &run, &room));
}

/* Gives whether the run is the first of its group that this worker has met. */
static bool add_to_group(struct worker *worker, uint64_t key, uint64_t seed,
                         const struct run_result *result)
{
    const struct sweep *sweep = worker->sweep;
    struct group group = {.key = key, .count = 1, .seed = seed};
    const struct group *known = tally_find_group(worker->described, key);
    bool is_new = !known || seed < known->seed;
    if (is_new) {
        tally_add_group(worker->described, group);
        /* A key that a full tally turns away is in no report. */
        is_new = tally_find_group(worker->described, key) != NULL;
    }
    if (is_new)
        group.description = describe(sweep, seed, result);
    tally_add_group(worker->piece, group);
    return is_new;
}

/* A race is reported as its lowest seed has it, and only the guests' memory names its variable. */
static bool has_unnamed_race(struct worker *worker, uint64_t seed, const struct run_result *result)
{
    bool found = false;
    for (uint32_t i = 0; result->lacks_memory && i < result->race_count; i++) {
        g_autofree char *key = race_key_in_run(result, &result->races[i]);
        void *named_at = NULL;
        if (g_hash_table_lookup_extended(worker->named_races, key, NULL, &named_at) &&
            GPOINTER_TO_SIZE(named_at) < seed)
            continue;
        g_hash_table_insert(worker->named_races, g_steal_pointer(&key), GSIZE_TO_POINTER(seed));
        found = true;
    }
    return found;
}

static void run_span(struct worker *worker, struct seed_span span)
{
    const struct sweep *sweep = worker->sweep;
    const struct judge *judge = &sweep->judge;
    start_piece(worker, span.first);
    for (uint64_t seed = span.first;; seed++) {
        atomic_store_explicit(&own_state->seed, seed, memory_order_relaxed);
        atomic_store_explicit(&own_state->in_run, true, memory_order_relaxed);
        const struct run_result *result = simulation_run_seed(sweep->simulation, seed, NULL);
        atomic_store_explicit(&own_state->in_run, false, memory_order_relaxed);
        if (budget_cut_off(result)) {
            send_stopped_run(worker, result);
            return;
        }
        struct problem problem;
        if (!simulation_check_platform(sweep->simulation, result, &problem))
            refuse(worker->channel, &problem);
        bool has_new_race = has_unnamed_race(worker, seed, result);
        if (has_new_race)
            result = simulation_with_memory(sweep->simulation, result);
        tally_add_run(worker->piece, sweep->simulation, seed, result);
        worker->done.end = seed + 1;
        if (simulation_exploration(sweep->simulation))
            worker->explored = *simulation_exploration(sweep->simulation);

        uint64_t key = judge->key(judge->context, result);
        bool is_new = key && add_to_group(worker, key, seed, result);
        bool idle = seed + 1 == span.end || worker->explored.is_over ||
                    atomic_load(&own_state->order) != WORKER_GO_ON ||
                    (key && judge->settled && judge->settled(judge->context, worker->piece));
        if (idle || is_new || has_new_race || coarse_now_ns() >= worker->send_by_ns)
            send_piece(worker, idle);
        if (idle)
            return;
    }
}

void worker_serve(const struct sweep *sweep, int channel, struct worker_state *state)
{
    own_state = state;
    engine_stop_when(must_stop);
    interrupt_release(true);
    struct problem problem;
    if (!simulation_open(sweep->simulation, &problem))
        refuse(channel, &problem);
    simulation_expect_many_runs(sweep->simulation);
    struct worker worker = {.sweep = sweep,
                            .channel = channel,
                            .described = tally_new(),
                            .named_races =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    GByteArray *request = g_byte_array_new();
    while (channel_receive(channel, request)) {
        struct seed_span span;
        g_assert(request->len == sizeof span);
        memcpy(&span, request->data, sizeof span);
        g_byte_array_set_size(request, 0);
        if (span.first == span.end)
            break;
        run_span(&worker, span);
    }
    simulation_end_many_runs(sweep->simulation);
    _exit(STATUS_OK);
}
