/* Upstream's trace files, as they stand, whatever their layout. */
#ifndef A5DES_WORKLOAD_IMPORT_TRACES_H
#define A5DES_WORKLOAD_IMPORT_TRACES_H

#include "workload/import/json_stream.h"
#include "workload/record/submits.h"

/* --- deps.json --- */

struct deps_arg {
    enum rt_arg_kind kind;
    uint32_t position; /* what edges call it */
    /* For all but outputs. The buffer's address and size are those of the file's tensor. */
    struct rt_tensor view;
    uint64_t tensor_id;
    bool has_corner; /* an old layout: `view.strides` holds an offset for each axis at first */
    bool has_type;
};

struct deps_task {
    uint64_t id;
    int32_t kernels[RT_LANES];
    uint32_t blocks; /* 0 if the file does not say */
    bool has_kernels, manual, early_dispatch;
    uint32_t first_arg, arg_count;
};

struct deps_edge {
    uint64_t producer, consumer;
    enum edge_kind kind;
    int32_t arg; /* -1 for none */
    bool retains;
};

struct deps {
    GArray *tasks, *args, *edges;
    /* How many arguments had to be mended. */
    uint32_t unknown_types, unknown_tensors, empty_views;
};

/* Call deps_clear after a failure too. */
bool deps_read(const struct trace_file *file, struct deps *deps, struct problem *problem);
void deps_clear(struct deps *deps);

/* --- The swimlane --- */

struct core_row {
    uint64_t task;
    double start, duration; /* in nanoseconds, once the file is read; from any origin */
    uint32_t core;
    int32_t kernel; /* RT_NO_KERNEL except in the joined layout */
    bool on_aic;
};

struct swimlane {
    GArray *rows;
    GArray *submits, *skips; /* task ids: in submit order, and with a false predicate */
    bool has_scheduler_phases;
    uint32_t clusters, schedulers; /* 0 if the file does not say */
};

bool swimlane_read(const struct trace_file *file, struct swimlane *swimlane,
                   struct problem *problem);
void swimlane_clear(struct swimlane *swimlane);

/* --- The name map --- */

struct name_map {
    char *kernels[RT_KERNELS_MAX]; /* or NULL */
    bool names_kernels;            /* and not the host's callables */
};

bool name_map_read(const struct trace_file *file, struct name_map *map, struct problem *problem);
void name_map_clear(struct name_map *map);

#endif
