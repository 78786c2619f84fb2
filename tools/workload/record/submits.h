/* A sequence of submits, and the edges that the core's tensormap derives from it when no task ever
 * retires. That is what upstream's deps.json holds. */
#ifndef A5DES_WORKLOAD_RECORD_SUBMITS_H
#define A5DES_WORKLOAD_RECORD_SUBMITS_H

#include "core/launch.h"
#include "workload/workload.h"

#include <stdio.h>

enum { TASKS_MAX = 1 << 21, ARGUMENT_KINDS = RT_NO_DEP + 1 };
enum { NAME_MAP_KERNEL_LEVEL = 2 }; /* the level of a name map whose ids are those of kernels */
#define TENSOR_BYTES_MAX (INT64_C(1) << 36)
#define NO_INDEX UINT32_MAX

/* As a workload spells them. Each list ends with NULL. */
extern const char *const element_type_names[RT_TYPE_COUNT + 1];
extern const char *const argument_kind_names[ARGUMENT_KINDS + 1];
extern const char *const lane_names[RT_LANES + 1];
/* As deps.json spells them. Its element types are ours in capitals. */
extern const char *const upstream_argument_names[ARGUMENT_KINDS + 1];

static inline uint64_t task_id(uint32_t ring, uint32_t counter)
{
    return (uint64_t)ring << 32 | counter;
}

static inline uint64_t heap_rounded(uint64_t bytes)
{
    return (bytes + RT_HEAP_ALIGNMENT - 1) / RT_HEAP_ALIGNMENT * RT_HEAP_ALIGNMENT;
}

bool tensor_is_dense(const struct rt_tensor *tensor);
/* From the buffer's start to the end of the view's last element; UINT64_MAX if that overflows. */
uint64_t tensor_reach_bytes(const struct rt_tensor *tensor);

struct submit_arg {
    struct rt_tensor tensor;
    enum rt_arg_kind kind;
};

struct submit {
    uint64_t id;
    int32_t kernels[RT_LANES];
    uint32_t blocks;
    bool allocation, manual, early_dispatch;
    uint32_t first_arg, arg_count;
    uint32_t first_dependency, dependency_count;
};

struct submits {
    GArray *tasks;           /* of struct submit */
    GArray *args;            /* of struct submit_arg */
    GArray *dependencies;    /* of struct rt_dependency */
    GArray *rings[RT_RINGS]; /* the index of each task, by its counter */
};

void submits_init(struct submits *submits);
void submits_clear(struct submits *submits);
/* The task must be the next of its ring. The two calls after it add to the latest task. */
void submits_add(struct submits *submits, struct submit task);
void submits_add_arg(struct submits *submits, struct submit_arg arg);
void submits_add_dependency(struct submits *submits, struct rt_dependency dependency);
/* The task's index, or NO_INDEX. */
uint32_t submits_find(const struct submits *submits, uint64_t id);

static inline struct submit *submit_at(const struct submits *submits, uint32_t index)
{
    return &g_array_index(submits->tasks, struct submit, index);
}

static inline struct submit_arg *submit_arg_at(const struct submits *submits, uint32_t task,
                                               uint32_t arg)
{
    return &g_array_index(submits->args, struct submit_arg,
                          submit_at(submits, task)->first_arg + arg);
}

uint32_t lanes_used(const int32_t kernels[RT_LANES]);

struct derived_edge {
    uint32_t producer, consumer; /* indices of tasks */
    enum edge_kind kind;
    bool first;   /* no earlier edge joins these two */
    bool retains; /* the producer lives until the consumer is released */
    uint32_t arg; /* the consumer's, unless the edge is explicit */
    /* For an edge from the tensormap: the producer's write, and whether the argument covers it. */
    const struct rt_tensor *written;
    bool covered;
};

/* Visits every edge in the core's order, and so by consumer. A pair can come many times. */
void submits_derive(const struct submits *submits,
                    void (*visit)(void *context, const struct derived_edge *edge), void *context);

/* As upstream's deps.json. */
void submits_print(const struct submits *submits, FILE *out);

#endif
