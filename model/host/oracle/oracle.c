#include "host/data.h"
#include "host/oracle/pool.h"
#include "host/oracle/task.h"
#include "port/machine.h"

enum { SCOPE_DEPTH_MAX = 128, FIRST_SLOT_COUNT = 8 };

struct ring {
    struct oracle_task **slots; /* grows to the window as tasks come */
    uint32_t slot_count, window;
    uint32_t next;                 /* the counter of the next task */
    uint32_t oldest;               /* no task before this one is live */
    uint64_t free_begin, free_end; /* heap addresses that hold no live byte */
};

struct core {
    uint64_t last_end;
    uint64_t last_task;
};

static struct ring rings[ORACLE_RINGS];
static struct core cores[ORACLE_CORES_MAX];
static uint32_t cluster_count;
static uint64_t events;
static uint64_t open_scopes[SCOPE_DEPTH_MAX], scopes_opened;
static uint32_t scope_depth;
static struct oracle_counts counts;
static bool dispatch_waits, tasks_kept;

void oracle_begin_round(uint32_t round, uint32_t clusters, const uint32_t windows[ORACLE_RINGS])
{
    for (uint32_t ring = 0; ring < ORACLE_RINGS; ring++)
        rings[ring] = (struct ring){.window = windows[ring]};
    cluster_count = clusters;
    scope_depth = 0;
    counts = (struct oracle_counts){0};
    dispatch_waits = tasks_kept = false;
    reference_begin_round(round);
}

void oracle_restrict(bool serial, bool keeps_tasks)
{
    dispatch_waits = serial;
    tasks_kept = keeps_tasks;
}

void oracle_end_orchestration(void)
{
    machine_lock();
    dispatch_waits = false;
    machine_unlock();
}

void oracle_end_round(void)
{
    pool_clear();
}

void oracle_begin_scope(void)
{
    if (scope_depth + 1 == SCOPE_DEPTH_MAX)
        workload_fail("the runtime opened more than %d scopes", SCOPE_DEPTH_MAX - 1);
    open_scopes[++scope_depth] = ++scopes_opened;
}

void oracle_end_scope(void)
{
    if (scope_depth > 0)
        scope_depth--;
}

bool task_scope_is_open(const struct oracle_task *task)
{
    return task->scope_depth <= scope_depth && open_scopes[task->scope_depth] == task->scope;
}

static struct oracle_task **slot_of(const struct ring *ring, uint32_t counter)
{
    return &ring->slots[counter & (ring->window - 1)];
}

struct oracle_task *task_find(uint64_t id)
{
    if (id >> 32 >= ORACLE_RINGS || (uint32_t)id >= rings[id >> 32].next)
        return NULL;
    struct oracle_task *task = *slot_of(&rings[id >> 32], (uint32_t)id);
    return task->request.id == id ? task : NULL;
}

/* NULL for a task whose slot and heap are free to reuse. */
static const char *why_live(const struct oracle_task *task)
{
    if (!task->ended)
        return "it had not ended";
    if (task_scope_is_open(task))
        return "its scope was open";
    return task->holds > 0 ? "a consumer still needed it" : NULL;
}

/* Looks through the live tasks only when the piece leaves the stretch known to be free. */
static void check_heap(struct ring *ring, const struct oracle_task *task)
{
    uint64_t begin = task->request.heap_address;
    uint64_t end = begin + task->request.heap_bytes;
    if (begin == end)
        return;
    if (begin < ring->free_begin || end > ring->free_end) {
        ring->free_end = UINT64_MAX;
        for (uint32_t counter = ring->oldest; counter != ring->next; counter++) {
            const struct oracle_task *other = *slot_of(ring, counter);
            uint64_t other_begin = other->request.heap_address;
            uint64_t other_end = other_begin + other->request.heap_bytes;
            if (other_begin == other_end || other_end <= begin || !why_live(other))
                continue;
            if (other_begin < end)
                workload_fail(TASK_FORMAT " was given heap bytes of " TASK_FORMAT " while %s",
                              TASK_PARTS(task), TASK_PARTS(other), why_live(other));
            if (other_begin < ring->free_end)
                ring->free_end = other_begin;
        }
    }
    ring->free_begin = end;
}

static void free_task(struct oracle_task *task)
{
    reference_drop_outputs(task);
    pool_give(task->blocks, task->request.blocks * sizeof *task->blocks);
    pool_give(task->transfer_counter, sizeof *task->transfer_counter);
    pool_give(task, sizeof *task);
}

static void take_slot(struct ring *ring, struct oracle_task *task)
{
    if (ring->next == ring->slot_count && ring->slot_count < ring->window) {
        uint32_t count = ring->slot_count ? 2 * ring->slot_count : FIRST_SLOT_COUNT;
        ring->slots =
            pool_grow(ring->slots, ring->slot_count * sizeof(void *), count * sizeof(void *));
        ring->slot_count = count;
    }
    while (ring->oldest != ring->next && !why_live(*slot_of(ring, ring->oldest)))
        ring->oldest++;
    check_heap(ring, task);

    struct oracle_task **slot = slot_of(ring, ring->next);
    if (*slot && why_live(*slot))
        workload_fail(TASK_FORMAT " was given the slot of " TASK_FORMAT " while %s",
                      TASK_PARTS(task), TASK_PARTS(*slot), why_live(*slot));
    if (*slot && !(*slot)->completed)
        workload_fail(TASK_FORMAT " was given the slot of " TASK_FORMAT ", which never completed",
                      TASK_PARTS(task), TASK_PARTS(*slot));
    if (*slot)
        free_task(*slot);
    *slot = task;
    ring->next++;
}

struct oracle_task *oracle_add_task(const struct oracle_request *request)
{
    machine_lock();
    uint64_t ring = request->id >> 32;
    if (ring >= ORACLE_RINGS || (uint32_t)request->id != rings[ring].next)
        workload_fail(ID_FORMAT " was numbered out of turn", ID_PARTS(request->id));
    struct oracle_task *task = pool_take(sizeof *task);
    task->request = *request;
    task->scope_depth = scope_depth;
    task->scope = open_scopes[scope_depth];
    task->parts_left =
        request->blocks * (uint32_t)__builtin_popcount(request->slots) + request->transfers;
    task->ended = task->completed = request->allocation;
    if (request->slots)
        task->blocks = pool_take(request->blocks * sizeof *task->blocks);
    if (request->transfers) {
        task->transfer_counter = pool_take(sizeof *task->transfer_counter);
        data_store_counter(task->transfer_counter, 0);
    }
    take_slot(&rings[ring], task);
    machine_unlock();
    return task;
}

/* Once a producer's scope has ended, the runtime is free to have consumed it already. */
void task_add_producer(struct oracle_task *task, uint64_t id, bool held)
{
    struct oracle_task *other = task_find(id);
    held = held && other && task_scope_is_open(other);
    if (!other || other == task || task->ended || (other->ended && !held))
        return;
    if (task->producers && task->producers->id == id && task->producers->held >= held)
        return;
    struct producer *producer = pool_take(sizeof *producer);
    *producer = (struct producer){task->producers, id, held};
    task->producers = producer;
    other->holds += held;
}

void oracle_add_dependency(struct oracle_task *task, uint64_t producer, bool retains)
{
    machine_lock();
    task_add_producer(task, producer, retains);
    machine_unlock();
}

void oracle_publish_task(uint64_t id)
{
    machine_lock();
    const struct oracle_task *task = task_find(id);
    counts.published++;
    counts.completed += task && task->request.allocation;
    machine_unlock();
}

static void check_producers(const struct oracle_task *task, const char *deed)
{
    for (const struct producer *producer = task->producers; producer; producer = producer->next) {
        const struct oracle_task *other = task_find(producer->id);
        if (other && !other->ended)
            workload_fail(TASK_FORMAT " %s before its producer, " TASK_FORMAT ", had ended",
                          TASK_PARTS(task), deed, TASK_PARTS(other));
    }
}

static void end_task(struct oracle_task *task)
{
    task->ended = true;
    while (task->producers) {
        struct producer *producer = task->producers;
        task->producers = producer->next;
        if (producer->held)
            task_find(producer->id)->holds--;
        pool_give(producer, sizeof *producer);
    }
    reference_drop_accesses(task);
}

static void check_placement(struct oracle_task *task, const struct oracle_subtask *subtask)
{
    if (subtask->slot >= ORACLE_SLOTS || !(task->request.slots >> subtask->slot & 1) ||
        subtask->block >= task->request.blocks)
        workload_fail("core %u ran block %u, slot %u of " TASK_FORMAT ", which has no such subtask",
                      subtask->core, subtask->block, subtask->slot, TASK_PARTS(task));
    if (subtask->kernel != (uint32_t)task->request.kernels[subtask->slot])
        workload_fail("core %u ran kernel %u for " TASK_FORMAT, subtask->core, subtask->kernel,
                      TASK_PARTS(task));
    struct block_state *block = &task->blocks[subtask->block];
    if (block->started >> subtask->slot & 1)
        workload_fail("core %u ran block %u of " TASK_FORMAT " a second time", subtask->core,
                      subtask->block, TASK_PARTS(task));
    bool cube = subtask->core < cluster_count;
    if (cube != (subtask->slot == 0))
        workload_fail("core %u ran a kernel of " TASK_FORMAT " meant for the other kind of core",
                      subtask->core, TASK_PARTS(task));
    uint32_t cluster = cube ? subtask->core : (subtask->core - cluster_count) / 2;
    if (block->started && block->cluster != cluster)
        workload_fail("block %u of " TASK_FORMAT " was split between clusters %u and %u",
                      subtask->block, TASK_PARTS(task), block->cluster, cluster);
    block->cluster = (uint8_t)cluster;
    block->started |= (uint8_t)(1U << subtask->slot);
}

struct oracle_task *oracle_start_subtask(const struct oracle_subtask *subtask)
{
    machine_lock();
    struct oracle_task *task = task_find(subtask->task);
    if (!task)
        workload_fail("core %u ran " ID_FORMAT ", which holds no slot", subtask->core,
                      ID_PARTS(subtask->task));
    check_placement(task, subtask);
    if (task->skipped)
        workload_fail("core %u ran " TASK_FORMAT " after it was skipped", subtask->core,
                      TASK_PARTS(task));
    if (task->request.description.outcome == WORKLOAD_MUST_SKIP)
        workload_fail(TASK_FORMAT " ran although its predicate is false", TASK_PARTS(task));
    task->started++;
    task->cores[subtask->core / 64] |= (uint64_t)1 << subtask->core % 64;
    if (!task->first_start) {
        task->first_start = ++events;
        check_producers(task, "started");
    }
    const struct core *core = &cores[subtask->core];
    if (task->request.sync_start && task->request.blocks > 1 && core->last_end > task->first_start)
        workload_fail("the blocks of " TASK_FORMAT " did not start together: block %u waited on "
                      "core %u for " ID_FORMAT,
                      TASK_PARTS(task), subtask->block, subtask->core, ID_PARTS(core->last_task));
    machine_unlock();
    return task;
}

void oracle_check_arguments(const struct oracle_task *task, const struct oracle_subtask *subtask,
                            uint64_t hash)
{
    if (hash != task->request.arguments_hash)
        workload_fail("core %u ran " TASK_FORMAT " with other arguments than were submitted",
                      subtask->core, TASK_PARTS(task));
}

const struct oracle_request *oracle_request_of(const struct oracle_task *task)
{
    return &task->request;
}

void oracle_end_subtask(struct oracle_task *task, const struct oracle_subtask *subtask)
{
    machine_lock();
    cores[subtask->core] = (struct core){++events, subtask->task};
    if (--task->parts_left == 0)
        end_task(task);
    machine_unlock();
}

void *oracle_transfer_counter(struct oracle_task *task)
{
    return task->transfer_counter;
}

void oracle_end_transfer(struct oracle_task *task)
{
    machine_lock();
    if (--task->parts_left == 0)
        end_task(task);
    machine_unlock();
}

static struct oracle_task *find_incomplete(uint64_t id, const char *deed)
{
    struct oracle_task *task = task_find(id);
    if (!task || task->completed)
        workload_fail(ID_FORMAT " %s when it was already complete, or not yet submitted",
                      ID_PARTS(id), deed);
    return task;
}

void oracle_ready_task(uint64_t id)
{
    machine_lock();
    struct oracle_task *task = find_incomplete(id, "became ready");
    check_producers(task, "became ready");
    counts.ready += !task->ready;
    task->ready = true;
    machine_unlock();
}

static void check_staging(const struct oracle_task *task)
{
    for (const struct producer *producer = task->producers; producer; producer = producer->next) {
        const struct oracle_task *other = task_find(producer->id);
        if (other && !other->ended && !other->request.allows_early)
            workload_fail(TASK_FORMAT " was staged early, which its producer, " TASK_FORMAT
                                      ", does not allow",
                          TASK_PARTS(task), TASK_PARTS(other));
    }
}

/* A stray subtask is left for the core that runs it to report. */
void oracle_dispatch_subtask(uint64_t id, bool gated)
{
    machine_lock();
    struct oracle_task *task = task_find(id);
    if (dispatch_waits)
        workload_fail(ID_FORMAT " was dispatched during serial orchestration", ID_PARTS(id));
    if (task && gated)
        check_staging(task);
    if (task)
        task->dispatched++;
    counts.dispatched++;
    counts.gated += gated;
    machine_unlock();
}

void oracle_skip_task(uint64_t id)
{
    machine_lock();
    struct oracle_task *task = find_incomplete(id, "was skipped");
    if (!task->request.predicated || task->request.description.outcome == WORKLOAD_MUST_RUN)
        workload_fail(TASK_FORMAT " was skipped without a false predicate", TASK_PARTS(task));
    if (task->first_start)
        workload_fail(TASK_FORMAT " was skipped after it had started", TASK_PARTS(task));
    task->skipped = true;
    machine_unlock();
}

bool oracle_complete_task(uint64_t id)
{
    machine_lock();
    struct oracle_task *task = find_incomplete(id, "was completed");
    bool skipped = task->skipped;
    if (!skipped && task->parts_left > 0)
        workload_fail(TASK_FORMAT " was completed before %u of its parts had ended",
                      TASK_PARTS(task), task->parts_left);
    if (!task->ended) {
        check_producers(task, "was completed");
        end_task(task);
    }
    task->completed = true;
    counts.ready -= task->ready;
    counts.completed++;
    machine_unlock();
    return skipped;
}

void oracle_reclaim_task(uint64_t id)
{
    machine_lock();
    const struct oracle_task *task = task_find(id);
    if (tasks_kept)
        workload_fail(ID_FORMAT " was reclaimed, though tasks are to be kept", ID_PARTS(id));
    if (task && why_live(task))
        workload_fail(TASK_FORMAT " was reclaimed while %s", TASK_PARTS(task), why_live(task));
    machine_unlock();
}

uint64_t oracle_check_round(void)
{
    uint64_t tasks = 0;
    for (const struct ring *ring = rings; ring < rings + ORACLE_RINGS; ring++) {
        for (uint32_t slot = 0; slot < ring->slot_count && ring->slots[slot]; slot++) {
            const struct oracle_task *task = ring->slots[slot];
            if (!task->completed)
                workload_fail("the runtime reported success, but " TASK_FORMAT " never %s",
                              TASK_PARTS(task), task->first_start ? "completed" : "ran");
        }
        tasks += ring->next;
    }
    reference_check_results();
    return tasks;
}

struct oracle_counts oracle_counts(void)
{
    machine_lock();
    struct oracle_counts now = counts;
    machine_unlock();
    return now;
}

struct oracle_progress oracle_progress_of(uint64_t id)
{
    machine_lock();
    const struct oracle_task *task = task_find(id);
    struct oracle_progress progress = {.completed = true};
    if (task)
        progress = (struct oracle_progress){task->dispatched, task->started, task->completed};
    machine_unlock();
    return progress;
}

bool oracle_has_run_on(uint64_t id, uint32_t core)
{
    const struct oracle_task *task = task_find(id);
    return task && core < ORACLE_CORES_MAX && task->cores[core / 64] >> core % 64 & 1;
}
