/* Task graphs on their way into and out of a run: the compiler of written workloads, the graph
 * that a run of the runtime leaves behind, and upstream's trace files.
 * A call that gives false or NULL has filled `problem` and has left no file. */
#ifndef A5DES_WORKLOAD_WORKLOAD_H
#define A5DES_WORKLOAD_WORKLOAD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct problem;
struct run_result;
struct xml_element;

/* --- In --- */

/* Compiles a <workload> that has child elements. The runtime's guest runs the bytes when it is
 * given them as the input WORKLOAD_INPUT and the argument --workload=script. */
#define WORKLOAD_INPUT "workload"
GBytes *workload_compile(const struct xml_element *workload, struct problem *problem);

/* --- Out. These need a run that kept its records: see host/records.h. Each describes the last
 * round of one device: the one that failed, or else the first. --- */

/* --deps: upstream's deps.json. */
bool workload_write_deps(const struct run_result *run, const char *path, struct problem *problem);
/* --swimlane: upstream's chip_swimlane_records.json, and the kernels' names beside it. */
bool workload_write_swimlane(const struct run_result *run, const char *path,
                             struct problem *problem);

/* Where those names go, for the caller to g_free; NULL if the swimlane's path is no NAME.json. */
char *workload_name_map_path(const char *swimlane_path);

enum task_kind { TASK_AIC, TASK_AIV, TASK_MIX, TASK_DUMMY, TASK_ALLOCATION };

enum task_state {
    TASK_WAITING, /* for a producer */
    TASK_READY,   /* its producers are done, and none of it has started */
    TASK_RUNNING, /* started, and not complete */
    TASK_SKIPPED, /* its predicate was false */
    TASK_DONE,
};

/* In the order in which the core finds them. */
enum edge_kind { EDGE_EXPLICIT, EDGE_CREATOR, EDGE_TENSORMAP };

const char *task_kind_name(enum task_kind kind);
const char *task_state_name(enum task_state state);
const char *edge_kind_name(enum edge_kind kind);

#define TASK_NEVER INT64_MAX

struct graph_task {
    uint64_t id;      /* the ring in the high half, that ring's counter in the low half */
    const char *name; /* its kernels' names, joined by "+"; or "dummy" or "allocation" */
    enum task_kind kind;
    enum task_state state; /* when the run ended */
    uint32_t blocks;
    uint32_t subtasks, subtasks_ended;
    int64_t submitted_ns, started_ns, ended_ns; /* TASK_NEVER for not yet */
    bool critical; /* on the chain of latest producers that leads to the last task to end */
};

/* One for each pair of tasks, of the kind that was found first. */
struct graph_edge {
    uint32_t producer, consumer; /* indices into the tasks */
    enum edge_kind kind;
    bool critical;
};

struct task_graph {
    uint32_t process;
    struct graph_task *tasks; /* in submit order, so producers come first */
    uint32_t task_count;
    struct graph_edge *edges; /* ordered by consumer */
    uint32_t edge_count;
    GStringChunk *names;
};

/* NULL when the run recorded no task. The graph outlives the run_result. */
struct task_graph *task_graph_of_run(const struct run_result *run);
void task_graph_free(struct task_graph *graph);

#endif
