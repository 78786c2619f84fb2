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
    return NULL;
}

/* Offsets into the memory. */
struct layout {
    size_t orchestrator, slots, records, waits, cells;
    size_t tensors[RT_RINGS], edges[RT_RINGS];
    size_t size;
    uint32_t queue_capacity;
};

enum { WAITS_PER_SCHEDULER = RT_WAITING_TASKS_MAX * RT_CONDITIONS_MAX };

static size_t append(struct layout *layout, size_t count, size_t size)
{
    size_t offset = layout->size;
    layout->size += (count * size + PORT_CACHE_LINE - 1) / PORT_CACHE_LINE * PORT_CACHE_LINE;
    return offset;
}

static struct layout divide_memory(const struct rt_config *config)
{
    uint32_t slots = 0;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        slots += config->rings[ring].task_window;
    struct layout layout = {.queue_capacity = 1U << (32 - __builtin_clz(slots - 1))};

    append(&layout, 1, sizeof(struct rt_runtime));
    layout.orchestrator = append(&layout, 1, sizeof(struct rt_orchestrator));
    layout.slots = append(&layout, slots, sizeof(struct rt_slot));
    layout.cells = append(&layout, (size_t)RT_QUEUES * layout.queue_capacity, sizeof(uint64_t));
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        struct rt_ring_config sizes = config->rings[ring];
        layout.edges[ring] = append(&layout, sizes.dep_pool, sizeof(struct rt_edge));
        layout.tensors[ring] =
            append(&layout, sizes.task_window, RT_TENSORS_MAX * sizeof(struct rt_tensor));
    }
    layout.records = append(&layout, config->tensormap_size, sizeof(struct rt_record));
    layout.waits = append(&layout, RT_SCHEDULERS_MAX, WAITS_PER_SCHEDULER * sizeof(struct rt_wait));
    return layout;
}

size_t rt_memory_size(const struct rt_config *config)
{
    return divide_memory(config).size;
}

static void *at(struct rt_runtime *rt, size_t offset)
{
    return (char *)rt + offset;
}

void rt_lay_out(struct rt_runtime *rt, struct rt_launch *launch)
{
    const struct rt_config *config = &launch->config;
    struct layout layout = divide_memory(config);
    struct rt_orchestrator *orchestrator = at(rt, layout.orchestrator);
    struct rt_slot *slots = at(rt, layout.slots);
    struct rt_wait *waits = at(rt, layout.waits);
    _Atomic uint64_t *cells = at(rt, layout.cells);

    rt->launch = launch;
    rt->orchestrator = orchestrator;
    rt->slots = slots;
    for (size_t scheduler = 0; scheduler < RT_SCHEDULERS_MAX; scheduler++)
        rt->waits[scheduler] = waits + scheduler * WAITS_PER_SCHEDULER;
    for (size_t queue = 0; queue < RT_QUEUES; queue++) {
        rt->queues[queue].cells = cells + queue * layout.queue_capacity;
        rt->queues[queue].mask = layout.queue_capacity - 1;
    }

    orchestrator->runtime = rt;
    orchestrator->config = config;
    orchestrator->tensormap.records = at(rt, layout.records);
    orchestrator->tensormap.capacity = config->tensormap_size;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        struct rt_ring_config sizes = config->rings[ring];
        rt->rings[ring].slots = slots;
        rt->rings[ring].mask = sizes.task_window - 1;
        slots += sizes.task_window;
        orchestrator->stores[ring] = (struct rt_store){
            .ring = &rt->rings[ring],
            .number = ring,
            .tensors = at(rt, layout.tensors[ring]),
            .heap = {.size = sizes.heap_size},
            .heap_address = launch->heaps[ring],
            .edges = at(rt, layout.edges[ring]),
            .edge_capacity = sizes.dep_pool,
        };
    }
}
