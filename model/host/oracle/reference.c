/* The sequential reference. Submit order is the sequential order, so at each submit it knows which
 * writes the task must see and what they will hold.
 *
 * A written region's data is one checksum, kept apart from the tensor so that a tensor's pages are
 * never touched. A write overwrites the checksums of the regions that it covers, as it would their
 * bytes; a task that runs too early or too late therefore reads another value. Where the graph is
 * trusted, each write has a checksum of its own, and only the promised ones are read. */
#include <stddef.h>

#include "host/data.h"
#include "host/mix.h"
#include "host/oracle/pool.h"
#include "host/oracle/task.h"
#include "port/machine.h"

/* The writing subtask reads every input. The others sample them. */
enum { SAMPLED_READS_MAX = 2, BUCKET_COUNT = 256 };

struct checksum {
    uint64_t value;
    struct checksum *next;
};

/* The latest write of a region. */
struct version {
    struct region region;
    uint64_t writer;
    uint64_t *checksum; /* NULL where the writer may never run, and so only orders others */
    uint64_t expected;
    bool tracked; /* the runtime must find it by a lookup */
};

struct buffer {
    struct buffer *next;
    uint64_t address;
    const char *name;
    struct version **versions; /* by their first byte */
    uint32_t count, capacity;
    uint64_t longest; /* no version's last byte is further than this from its first */
    struct checksum *checksums;
    uint64_t *initial; /* what the host put there, until a task overwrites all `bytes` of it */
    uint64_t bytes;
};

struct access {
    struct access *next;
    uint64_t *checksum;
    uint64_t expected; /* of a read */
    uint64_t writer;   /* of a read */
    const char *name;
    uint32_t argument;
    bool overwritten; /* by this task, so only its writing subtask may read it */
};

/* One argument of the task that is being submitted. */
struct planning {
    struct oracle_task *task;
    const struct oracle_use *use;
    uint32_t argument;
    struct buffer *buffer;
    bool trusted;
};

static struct buffer **externals; /* BUCKET_COUNT chains */
static uint64_t round_salt;
static bool graph_trusted;

void reference_begin_round(uint32_t round)
{
    externals = pool_take(BUCKET_COUNT * sizeof(void *));
    round_salt = mix(round);
    graph_trusted = false;
}

void oracle_trust_graph(void)
{
    graph_trusted = true;
}

static uint64_t output_of(const struct oracle_task *task, uint32_t argument, uint64_t input_sum)
{
    return mix(mix(round_salt + task->request.id) + input_sum + argument);
}

static struct buffer *buffer_in(struct buffer **chain, uint64_t address)
{
    for (struct buffer *buffer = *chain; buffer; buffer = buffer->next) {
        if (buffer->address == address)
            return buffer;
    }
    struct buffer *buffer = pool_take(sizeof *buffer);
    buffer->address = address;
    buffer->next = *chain;
    *chain = buffer;
    return buffer;
}

static struct buffer *external_buffer(uint64_t address)
{
    return buffer_in(&externals[mix(address) % BUCKET_COUNT], address);
}

static uint64_t *new_checksum(struct buffer *buffer)
{
    struct checksum *checksum = pool_take(sizeof *checksum);
    checksum->next = buffer->checksums;
    buffer->checksums = checksum;
    return &checksum->value;
}

/* The index of the first version that starts at `first` or later. */
static uint32_t first_version_from(const struct buffer *buffer, uint64_t first)
{
    uint32_t low = 0;
    uint32_t high = buffer->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (buffer->versions[middle]->region.first < first)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* No version before this one can overlap the region. */
static uint32_t first_version_near(const struct buffer *buffer, const struct region *region)
{
    return first_version_from(
        buffer, region->first > buffer->longest ? region->first - buffer->longest : 0);
}

static struct version *add_version(struct buffer *buffer, const struct region *region)
{
    if (buffer->count == buffer->capacity) {
        uint32_t capacity = buffer->capacity ? 2 * buffer->capacity : 2;
        buffer->versions = pool_grow(buffer->versions, buffer->capacity * sizeof(void *),
                                     capacity * sizeof(void *));
        buffer->capacity = capacity;
    }
    struct version *version = pool_take(sizeof *version);
    version->region = *region;
    uint32_t index = buffer->count++;
    for (; index > 0 && buffer->versions[index - 1]->region.first > region->first; index--)
        buffer->versions[index] = buffer->versions[index - 1];
    buffer->versions[index] = version;
    if (region->last - region->first > buffer->longest)
        buffer->longest = region->last - region->first;
    return version;
}

void oracle_name_buffer(uint64_t address, uint64_t bytes, const char *name)
{
    machine_lock();
    struct buffer *buffer = external_buffer(address);
    buffer->name = name;
    buffer->bytes = bytes;
    if (!graph_trusted) {
        buffer->initial = new_checksum(buffer);
        data_store_checksum(buffer->initial, 0);
    }
    machine_unlock();
}

static struct access *add_access(struct access **list, const struct planning *plan,
                                 uint64_t *checksum)
{
    struct access *access = pool_take(sizeof *access);
    access->next = *list;
    access->checksum = checksum;
    access->name = plan->buffer->name;
    access->argument = plan->argument;
    *list = access;
    return access;
}

static bool holds(const struct oracle_task *task, uint64_t id)
{
    for (const struct producer *producer = task->producers; producer; producer = producer->next) {
        if (producer->id == id && producer->held)
            return true;
    }
    return false;
}

/* Also links the task to the buffer's creator. NULL for a buffer whose data cannot be checked. */
static struct buffer *find_buffer(struct oracle_task *task, const struct oracle_use *use,
                                  uint32_t argument)
{
    if (use->kind == USE_CREATE)
        return buffer_in(&task->outputs, use->address);
    if (use->creator == ORACLE_NO_TASK)
        return use->address ? external_buffer(use->address) : NULL;
    struct oracle_task *creator = task_find(use->creator);
    bool in_scope = creator && task_scope_is_open(creator);
    if (!in_scope && !graph_trusted)
        workload_fail("argument %u of " TASK_FORMAT " was made by " ID_FORMAT
                      ", whose scope has ended, so its memory may be another task's",
                      argument, TASK_PARTS(task), ID_PARTS(use->creator));
    if (!task->request.manual_scope)
        task_add_producer(task, use->creator, true);
    else if (!holds(task, use->creator))
        return graph_trusted || use->kind == USE_MENTION
                   ? NULL
                   : buffer_in(&creator->outputs, use->address);
    return in_scope ? buffer_in(&creator->outputs, use->address) : NULL;
}

/* Returns the sum of what the task should read there. */
static uint64_t plan_reads(const struct planning *plan)
{
    const struct buffer *buffer = plan->buffer;
    const struct region *region = &plan->use->region;
    bool looks_up = !plan->task->request.manual_scope && !plan->use->manual;
    uint64_t sum = 0;
    if (buffer->initial && !plan->trusted && plan->task->request.slots)
        add_access(&plan->task->reads, plan, buffer->initial)->writer = ORACLE_NO_TASK;
    for (uint32_t i = first_version_near(buffer, region);
         i < buffer->count && buffer->versions[i]->region.first <= region->last; i++) {
        const struct version *version = buffer->versions[i];
        if (!region_overlaps(region, &version->region))
            continue;
        bool found = looks_up && version->tracked;
        if (found)
            task_add_producer(plan->task, version->writer, false);
        bool promised = found || version->writer == plan->use->creator;
        if (!version->checksum || !plan->task->request.slots || (plan->trusted && !promised))
            continue;
        struct access *read = add_access(&plan->task->reads, plan, version->checksum);
        read->expected = version->expected;
        read->writer = version->writer;
        sum += version->expected;
    }
    return sum;
}

static bool surely_runs(const struct oracle_request *request)
{
    return request->slots &&
           (!request->predicated || request->description.outcome == WORKLOAD_MUST_RUN);
}

static void overwrite(const struct planning *plan, uint64_t *checksum)
{
    bool written = false;
    for (struct access *write = plan->task->writes; write; write = write->next) {
        if (write->checksum == checksum) {
            write->argument = plan->argument;
            written = true;
        }
    }
    if (!written)
        add_access(&plan->task->writes, plan, checksum);
    for (struct access *read = plan->task->reads; read; read = read->next)
        read->overwritten |= read->checksum == checksum;
}

static bool covers_buffer(const struct region *region, const struct buffer *buffer)
{
    struct region whole;
    region_init(&whole, 0, buffer->bytes);
    return region_covers(region, &whole);
}

/* Drops the versions that the write covers. Returns a checksum that it overwrites, or NULL. */
static uint64_t *supersede(const struct planning *plan, bool runs)
{
    struct buffer *buffer = plan->buffer;
    const struct region *region = &plan->use->region;
    uint64_t *overwritten = NULL;
    if (buffer->initial && runs && !plan->trusted && covers_buffer(region, buffer)) {
        overwritten = buffer->initial;
        overwrite(plan, overwritten);
        buffer->initial = NULL;
    }
    uint32_t kept = first_version_from(buffer, region->first);
    for (uint32_t i = kept; i < buffer->count; i++) {
        struct version *version = buffer->versions[i];
        if ((version->checksum && !runs) || !region_covers(region, &version->region)) {
            buffer->versions[kept++] = version;
            continue;
        }
        if (version->checksum && !plan->trusted) {
            overwritten = version->checksum;
            overwrite(plan, overwritten);
        }
        pool_give(version, sizeof *version);
    }
    buffer->count = kept;
    return overwritten;
}

static void plan_write(const struct planning *plan, uint64_t input_sum)
{
    struct oracle_task *task = plan->task;
    const struct oracle_use *use = plan->use;
    /* Nothing is known of who touches which part of a tensor whose edges the user makes. */
    if (use->manual && use->kind != USE_CREATE)
        return;
    bool runs = surely_runs(&task->request);
    uint64_t *checksum = supersede(plan, runs);
    if (runs && !checksum) {
        checksum = new_checksum(plan->buffer);
        add_access(&task->writes, plan, checksum);
    }
    struct version *version = add_version(plan->buffer, &use->region);
    version->writer = task->request.id;
    version->checksum = checksum;
    version->expected = output_of(task, plan->argument, input_sum);
    version->tracked = use->kind != USE_CREATE && !task->request.manual_scope;
}

void oracle_add_uses(struct oracle_task *task, const struct oracle_use *uses, uint32_t count)
{
    machine_lock();
    struct planning plans[ORACLE_USES_MAX];
    uint64_t input_sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct oracle_use *use = &uses[i];
        plans[i] = (struct planning){task, use, i, find_buffer(task, use, i),
                                     graph_trusted || use->manual};
        if (plans[i].buffer && (use->kind == USE_READ || use->kind == USE_UPDATE))
            input_sum += plan_reads(&plans[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct oracle_use *use = &uses[i];
        if (use->kind == USE_READ || use->kind == USE_MENTION)
            continue;
        if (plans[i].buffer)
            plan_write(&plans[i], input_sum);
        if (task->request.description.stores && !task->stored_element && use->address) {
            task->stored_element = (void *)(uintptr_t)(use->address + use->region.first);
            task->stored_bytes = use->element_bytes;
        }
    }
    machine_unlock();
}

static void check_access_after(uint64_t id, const char *deed)
{
    const struct oracle_task *task = task_find(id);
    if (task && !task->ended)
        workload_fail("the orchestrator %s a tensor before its writer, " TASK_FORMAT ", had ended",
                      deed, TASK_PARTS(task));
}

void oracle_access(const struct oracle_use *use)
{
    machine_lock();
    const char *deed = use->kind == USE_READ ? "read" : "wrote";
    check_access_after(use->creator, deed);
    struct oracle_task *creator = task_find(use->creator);
    if (creator && creator->holds > 0 && use->kind != USE_READ)
        workload_fail("the orchestrator wrote an output of " TASK_FORMAT
                      " while a consumer still needed it",
                      TASK_PARTS(creator));
    const struct buffer *buffer =
        creator ? buffer_in(&creator->outputs, use->address) : external_buffer(use->address);
    for (uint32_t i = first_version_near(buffer, &use->region);
         i < buffer->count && buffer->versions[i]->region.first <= use->region.last; i++) {
        const struct version *version = buffer->versions[i];
        if (version->tracked && !use->manual && region_overlaps(&use->region, &version->region))
            check_access_after(version->writer, deed);
    }
    machine_unlock();
}

bool oracle_is_writer(const struct oracle_task *task, const struct oracle_subtask *subtask)
{
    uint64_t pick = mix(task->request.id);
    uint32_t slot = (uint32_t)(pick >> 32) % ORACLE_SLOTS;
    while (!(task->request.slots >> slot & 1))
        slot = (slot + 1) % ORACLE_SLOTS;
    return subtask->slot == slot && subtask->block == (uint32_t)pick % task->request.blocks;
}

static _Noreturn void fail_read(const struct oracle_task *task, const struct access *read)
{
    const char *name = read->name ? read->name : "a task's output";
    const struct oracle_task *writer = task_find(read->writer);
    if (writer && !writer->ended)
        workload_fail(TASK_FORMAT " read argument %u (%s) before " TASK_FORMAT
                                  " had written it: no dependency orders the two",
                      TASK_PARTS(task), read->argument, name, TASK_PARTS(writer));
    workload_fail(TASK_FORMAT " read a wrong checksum in argument %u (%s): it was overwritten too "
                              "early, or its latest write had not arrived",
                  TASK_PARTS(task), read->argument, name);
}

/* The lists of a task that has started do not change, so these two need no lock. */
void oracle_read_inputs(struct oracle_task *task, const struct oracle_subtask *subtask)
{
    bool writer = oracle_is_writer(task, subtask);
    uint32_t reads = 0;
    for (const struct access *read = task->reads; read; read = read->next) {
        if (!writer && read->overwritten)
            continue;
        if (!writer && reads++ == SAMPLED_READS_MAX)
            break;
        uint64_t value = data_load_checksum(read->checksum);
        if (value != read->expected)
            fail_read(task, read);
        if (writer)
            task->input_sum += value;
    }
}

void oracle_write_outputs(const struct oracle_task *task)
{
    for (const struct access *write = task->writes; write; write = write->next)
        data_store_checksum(write->checksum, output_of(task, write->argument, task->input_sum));
    if (task->stored_element)
        data_store_element(task->stored_element, task->stored_bytes,
                           task->request.description.value);
}

static void check_buffer(const struct buffer *buffer)
{
    for (uint32_t i = 0; i < buffer->count; i++) {
        const struct version *version = buffer->versions[i];
        if (version->checksum && data_load_checksum(version->checksum) != version->expected)
            workload_fail("%s does not hold, from byte %" PRIu64 ", what " ID_FORMAT
                          " wrote last in sequential order",
                          buffer->name ? buffer->name : "an external tensor", version->region.first,
                          ID_PARTS(version->writer));
    }
}

void reference_check_results(void)
{
    for (uint32_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        for (const struct buffer *buffer = externals[bucket]; buffer; buffer = buffer->next)
            check_buffer(buffer);
    }
}

uint64_t oracle_result_bytes(void)
{
    uint64_t bytes = 0;
    for (uint32_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        for (const struct buffer *buffer = externals[bucket]; buffer; buffer = buffer->next)
            bytes += buffer->count > 0 ? buffer->bytes : 0;
    }
    return bytes;
}

static void drop_list(struct access **list)
{
    while (*list) {
        struct access *access = *list;
        *list = access->next;
        pool_give(access, sizeof *access);
    }
}

void reference_drop_accesses(struct oracle_task *task)
{
    drop_list(&task->reads);
    drop_list(&task->writes);
}

/* Only once the runtime has reused the task's slot. A correct runtime has by then ordered every
 * access to these checksums before the orchestrator, so they can serve other tasks. */
void reference_drop_outputs(struct oracle_task *task)
{
    while (task->outputs) {
        struct buffer *buffer = task->outputs;
        task->outputs = buffer->next;
        for (uint32_t i = 0; i < buffer->count; i++)
            pool_give(buffer->versions[i], sizeof(struct version));
        pool_give(buffer->versions, buffer->capacity * sizeof(void *));
        while (buffer->checksums) {
            struct checksum *checksum = buffer->checksums;
            buffer->checksums = checksum->next;
            pool_give(checksum, sizeof *checksum);
        }
        pool_give(buffer, sizeof *buffer);
    }
}
