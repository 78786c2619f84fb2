/* The configuration, and how it divides the runtime's memory. */
#include "core/orchestrator.h"

#define MILLISECOND_NS ((int64_t)1000000)
/* Over a century, and small enough to add to any reading of the clock. */
#define TIMEOUT_MAX_NS (INT64_MAX / 2)

struct rt_config rt_config_default(void)
{
    struct rt_config config = {
        .cluster_count = RT_CLUSTERS_MAX,
        .aicpu_thread_count = RT_SCHEDULERS_MAX + 1,
        .tensormap_size = 65536,
        .scheduler_timeout_ns = 10000 * MILLISECOND_NS,
        .exit_timeout_ns = 1000 * MILLISECOND_NS,
        .reclaim_timeout_ns = 500 * MILLISECOND_NS,
        .tensor_timeout_ns = 15000 * MILLISECOND_NS,
    };
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        config.rings[ring] = (struct rt_ring_config){
            .task_window = 16384, .dep_pool = 16384, .heap_size = (uint64_t)256 << 20};
    return config;
}

static bool is_timeout(int64_t duration_ns)
{
    return duration_ns > 0 && duration_ns <= TIMEOUT_MAX_NS;
}

const char *rt_config_problem(const struct rt_config *config)
{
    if (config->cluster_count < 1 || config->cluster_count > RT_CLUSTERS_MAX)
        return "there must be 1 to 36 clusters";
    if (config->aicpu_thread_count < 2 || config->aicpu_thread_count > RT_SCHEDULERS_MAX + 1)
        return "there must be 2 to 5 AICPU threads";
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        struct rt_ring_config sizes = config->rings[ring];
        uint32_t window = sizes.task_window;
        if (window < 4 || window > RT_WINDOW_MAX || (window & (window - 1)) != 0)
            return "a task window must be a power of two from 4 to 16777216";
        if (sizes.dep_pool < 4)
            return "a dependency pool must have at least 4 entries";
        if (sizes.heap_size < RT_HEAP_ALIGNMENT || sizes.heap_size >> 48 != 0)
            return "a heap must have at least 1024 bytes, and under 256 TiB";
    }
    if (config->tensormap_size < 1)
        return "the tensormap must have at least 1 record";
    if (!is_timeout(config->scheduler_timeout_ns) || !is_timeout(config->exit_timeout_ns) ||
        !is_timeout(config->reclaim_timeout_ns) || !is_timeout(config->tensor_timeout_ns))
        return "a timeout must be above 0 and under a century";
    if (config->initial_token > RT_TOKEN_MAX)
        return "the initial token must be under 0x7FFFFFF0";
    if (config->waiting_tasks_max > RT_WAITING_TASKS_MAX)
        return "at most 64 tasks can wait for conditions";
    return NULL;
}

enum part {
    PART_RUNTIME,
    PART_ORCHESTRATOR,
    PART_SLOTS,
    PART_CELLS,
    PART_RECORDS,
    PART_WAITS,
    PART_EDGES,
    PART_TENSORS = PART_EDGES + RT_RINGS,
    PARTS = PART_TENSORS + RT_RINGS,
};
_Static_assert((int)PARTS == (int)RT_MEMORY_PARTS, "launch.h counts the parts");

#define PART(name, type, count) ((struct rt_memory_part){name, #type, 0, sizeof(type) * (count)})

static uint32_t slot_count(const struct rt_config *config)
{
    uint32_t count = 0;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        count += config->rings[ring].task_window;
    return count;
}

/* The least power of two that holds every slot. */
static uint32_t queue_capacity(const struct rt_config *config)
{
    return 1U << (32 - __builtin_clz(slot_count(config) - 1));
}

static uint32_t waiting_tasks_max(const struct rt_config *config)
{
    return config->waiting_tasks_max ? config->waiting_tasks_max : RT_WAITING_TASKS_MAX;
}

/* Of one scheduler's list. */
static size_t wait_capacity(const struct rt_config *config)
{
    return (size_t)waiting_tasks_max(config) * RT_CONDITIONS_MAX;
}

void rt_memory_parts(const struct rt_config *config, struct rt_memory_part parts[RT_MEMORY_PARTS])
{
    static const char *const edges[RT_RINGS] = {"edges0", "edges1", "edges2", "edges3"};
    static const char *const tensors[RT_RINGS] = {"tensors0", "tensors1", "tensors2", "tensors3"};
    parts[PART_RUNTIME] = PART("runtime", struct rt_runtime, 1);
    parts[PART_ORCHESTRATOR] = PART("orchestrator", struct rt_orchestrator, 1);
    parts[PART_SLOTS] = PART("slots", struct rt_slot, slot_count(config));
    parts[PART_CELLS] = PART("cells", uint64_t, (size_t)RT_QUEUES * queue_capacity(config));
    parts[PART_RECORDS] = PART("records", struct rt_record, config->tensormap_size);
    parts[PART_WAITS] = PART("waits", struct rt_wait, RT_SCHEDULERS_MAX * wait_capacity(config));
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        struct rt_ring_config sizes = config->rings[ring];
        parts[PART_EDGES + ring] = PART(edges[ring], struct rt_edge, sizes.dep_pool);
        parts[PART_TENSORS + ring] =
            PART(tensors[ring], struct rt_tensor, (size_t)RT_TENSORS_MAX * sizes.task_window);
    }
    size_t offset = 0;
    for (uint32_t part = 0; part < PARTS; part++) {
        parts[part].offset = offset;
        offset += (parts[part].size + PORT_CACHE_LINE - 1) / PORT_CACHE_LINE * PORT_CACHE_LINE;
    }
}

size_t rt_memory_size(const struct rt_config *config)
{
    struct rt_memory_part parts[PARTS];
    rt_memory_parts(config, parts);
    return parts[PARTS - 1].offset + parts[PARTS - 1].size;
}

static void *at(struct rt_runtime *rt, const struct rt_memory_part *part)
{
    return (char *)rt + part->offset;
}

void rt_lay_out(struct rt_runtime *rt, struct rt_launch *launch)
{
    const struct rt_config *config = &launch->config;
    struct rt_memory_part parts[PARTS];
    rt_memory_parts(config, parts);
    struct rt_orchestrator *orchestrator = at(rt, &parts[PART_ORCHESTRATOR]);
    struct rt_slot *slots = at(rt, &parts[PART_SLOTS]);
    struct rt_wait *waits = at(rt, &parts[PART_WAITS]);
    _Atomic uint64_t *cells = at(rt, &parts[PART_CELLS]);
    uint32_t capacity = queue_capacity(config);

    rt->launch = launch;
    rt->orchestrator = orchestrator;
    rt->slots = slots;
    for (size_t scheduler = 0; scheduler < RT_SCHEDULERS_MAX; scheduler++)
        rt->waits[scheduler] = waits + scheduler * wait_capacity(config);
    rt->waiting_tasks_max = waiting_tasks_max(config);
    rt->unreleased_max = config->unreleased_max ? config->unreleased_max : RT_UNRELEASED_DEFAULT;
    for (size_t queue = 0; queue < RT_QUEUES; queue++) {
        rt->queues[queue].cells = cells + queue * capacity;
        rt->queues[queue].mask = capacity - 1;
    }

    orchestrator->runtime = rt;
    orchestrator->config = config;
    orchestrator->tensormap.records = at(rt, &parts[PART_RECORDS]);
    orchestrator->tensormap.capacity = config->tensormap_size;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        struct rt_ring_config sizes = config->rings[ring];
        rt->rings[ring].slots = slots;
        rt->rings[ring].mask = sizes.task_window - 1;
        slots += sizes.task_window;
        orchestrator->stores[ring] = (struct rt_store){
            .ring = &rt->rings[ring],
            .number = ring,
            .tensors = at(rt, &parts[PART_TENSORS + ring]),
            .heap = {.size = sizes.heap_size},
            .heap_address = launch->heaps[ring],
            .edges = at(rt, &parts[PART_EDGES + ring]),
            .edge_capacity = sizes.dep_pool,
        };
    }
}
