/* The orchestration that an import pieces together. Each stage below adds to it, in this order. */
#ifndef A5DES_WORKLOAD_IMPORT_GRAPH_H
#define A5DES_WORKLOAD_IMPORT_GRAPH_H

#include "host/options.h"
#include "workload/import/import.h"
#include "workload/import/traces.h"

/* A task of the file, or an allocation that it leaves out. */
struct node {
    uint64_t id;
    struct deps_task *task; /* NULL for an allocation */
    /* A task's index in the file. An allocation comes just before the task of this index, and can
     * move as far forward as `earliest`. */
    uint32_t position, earliest;
    uint32_t rank;                   /* its place in the final order */
    uint32_t first_edge, edge_count; /* the file's edges to it */
    uint32_t output_room;            /* outputs for which no buffer has been found */
    uint32_t first_buffer;           /* the lowest of those found, or NO_INDEX */
    uint32_t scope;                  /* the one that it stands in */
    bool skipped;                    /* its predicate is false */
    int64_t *subtask_ns; /* as in the attribute `times`; NULL if no row shows the task */
};

struct edge {
    uint32_t producer, consumer; /* nodes */
    enum edge_kind kind;
    int32_t arg;
    bool retains;
};

/* An external tensor, or one life of a heap address. */
struct buffer {
    uint64_t address, size;
    uint32_t creator;       /* a node, or NO_INDEX */
    uint32_t next;          /* the creator's next by address, or NO_INDEX */
    uint32_t last_user;     /* a task, or NO_INDEX */
    uint32_t number;        /* among the external tensors, or among its creator's outputs */
    struct rt_tensor whole; /* as the scenario declares it */
};

/* Listed in the order in which they open. The first is the runtime's own. */
struct scope {
    uint32_t begin, end; /* ranks */
    uint32_t depth;
    bool manual;
};

struct kernel {
    bool used;
    int64_t duration_ns, spread_ns;
    char *name;
};

struct graph {
    const struct import_request *request;
    struct import_result *result;
    struct problem *problem;
    struct deps deps;
    struct swimlane swimlane; /* its arrays are NULL without the file */
    struct name_map name_map;

    struct node *nodes; /* the file's tasks in their order, then the allocations */
    uint32_t node_count, task_count;
    uint32_t *rings[RT_RINGS]; /* nodes by counter */
    uint32_t ring_sizes[RT_RINGS];
    uint32_t *order;    /* nodes by rank */
    struct edge *edges; /* by consumer, and then as in the file */

    struct kernel kernels[RT_KERNELS_MAX];
    uint32_t clusters;
    int64_t longest_ns; /* of any subtask */
    double serial_ns;   /* of all of them */

    GArray *buffers;
    uint32_t *arg_buffers; /* by the file's argument; NO_INDEX for an output */
    GArray *scopes;

    /* By rank. An argument's `buffer` is an index of `buffers`, or NO_INDEX for an output that
     * nothing uses. */
    struct submits submits;

    char *settings[HOST_OPTION_COUNT]; /* the defaults of the scenario's parameters, or NULL */
};

bool find_nodes(struct graph *graph);     /* nodes.c: ids, edges and allocations */
bool find_kernels(struct graph *graph);   /* kernels.c: what the swimlane and name map add */
void time_subtasks(struct graph *graph);  /* durations.c */
void find_buffers(struct graph *graph);   /* buffers.c: who made each tensor */
void find_scopes(struct graph *graph);    /* scopes.c */
void shape_buffers(struct graph *graph);  /* shapes.c */
void match_edges(struct graph *graph);    /* edges.c: the submits, with the file's pairs exactly */
void find_limits(struct graph *graph);    /* limits.c: ring sizes and timeouts */
void write_scenario(struct graph *graph); /* scenario.c */

void guess(struct graph *graph, const char *format, ...) PRINTF_LIKE(2);

struct phrase {
    char text[64];
};
/* "1 task", "2,048 tasks" */
struct phrase counted(uint64_t count, const char *noun);
/* "r2t17" for task 17 of ring 2 */
struct phrase task_name(uint64_t id);

/* The node, or NO_INDEX. */
uint32_t find_node(const struct graph *graph, uint64_t id);
/* Fills `order` and each node's rank from the positions. */
void order_nodes(struct graph *graph);

static inline struct buffer *buffer_at(const struct graph *graph, uint32_t index)
{
    return &g_array_index(graph->buffers, struct buffer, index);
}

static inline struct deps_arg *deps_arg_at(const struct graph *graph, uint32_t index)
{
    return &g_array_index(graph->deps.args, struct deps_arg, index);
}

#endif
