/* The oracle judges the core from outside, in every run. It is told what the orchestrator asked for
 * and what the cores did, works out the dependencies for itself, and calls workload_fail unless:
 *
 * - each subtask runs exactly once, on a core of its kind, and a block within one cluster;
 * - no task starts before its producers have ended, or completes before it has ended;
 * - a kernel gets the arguments that were submitted;
 * - a task is staged early only if its producers allow that;
 * - the blocks of a sync-start task start together: none has to wait for its core;
 * - no slot or heap byte is reused while its task is unfinished, in an open scope, or needed by
 *   an unfinished consumer;
 * - every checksum that a kernel reads is the one that a sequential run would have given it.
 *
 * This folder is compiled unobserved: it takes no steps and orders nothing. */
#ifndef A5DES_HOST_ORACLE_H
#define A5DES_HOST_ORACLE_H

#include "host/oracle/region.h"
#include "host/workload.h"

enum { ORACLE_RINGS = 4, ORACLE_SLOTS = 3, ORACLE_CORES_MAX = 108, ORACLE_USES_MAX = 32 };
#define ORACLE_NO_TASK UINT64_MAX

struct oracle_task;

/* --- The host, while no other thread runs --- */

void oracle_begin_round(uint32_t round, uint32_t clusters, const uint32_t windows[ORACLE_RINGS]);
/* For this round: nothing is dispatched during orchestration; no task is reclaimed. */
void oracle_restrict(bool serial, bool keeps_tasks);
/* After a round that reported success: every task is done, and the results are right. Returns the
 * number of tasks. */
uint64_t oracle_check_round(void);
/* The size of the named buffers that tasks wrote to. */
uint64_t oracle_result_bytes(void);
void oracle_end_round(void);

/* --- The orchestrator --- */

/* See workload_trust_graph. */
void oracle_trust_graph(void);
void oracle_name_buffer(uint64_t address, uint64_t bytes, const char *name);
void oracle_begin_scope(void);
void oracle_end_scope(void);
void oracle_end_orchestration(void);

struct oracle_request {
    uint64_t id;
    const char *name;
    uint32_t slots; /* bit s for a kernel in slot s */
    int32_t kernels[ORACLE_SLOTS];
    uint32_t blocks;
    bool allocation, manual_scope, sync_start, predicated, allows_early;
    bool transfers; /* its outputs arrive after its kernels have returned */
    int64_t transfer_ns;
    uint64_t heap_address, heap_bytes;
    uint64_t arguments_hash;
    struct workload_task description;
};

enum use_kind { USE_READ, USE_CREATE, USE_UPDATE, USE_OVERWRITE, USE_MENTION };

/* One tensor argument. */
struct oracle_use {
    enum use_kind kind;
    bool manual;
    uint32_t element_bytes;
    uint64_t address; /* of the buffer */
    uint64_t creator;
    struct region region;
};

/* A submit is these three calls in this order, all before the task can be dispatched. */
struct oracle_task *oracle_add_task(const struct oracle_request *request);
void oracle_add_dependency(struct oracle_task *task, uint64_t producer, bool retains);
void oracle_add_uses(struct oracle_task *task, const struct oracle_use *uses, uint32_t count);
/* The runtime has accepted the task. */
void oracle_publish_task(uint64_t id);

/* The orchestrator is about to read or write the region itself. */
void oracle_access(const struct oracle_use *use);
/* The runtime now holds the task's slot and heap bytes to be free. */
void oracle_reclaim_task(uint64_t id);

/* --- The cores --- */

struct oracle_subtask {
    uint64_t task;
    uint32_t block, slot, core, kernel;
};

struct oracle_task *oracle_start_subtask(const struct oracle_subtask *subtask);
void oracle_check_arguments(const struct oracle_task *task, const struct oracle_subtask *subtask,
                            uint64_t hash);
const struct oracle_request *oracle_request_of(const struct oracle_task *task);
/* One subtask of each task, picked by the task's id, writes its outputs. */
bool oracle_is_writer(const struct oracle_task *task, const struct oracle_subtask *subtask);
void oracle_read_inputs(struct oracle_task *task, const struct oracle_subtask *subtask);
void oracle_write_outputs(const struct oracle_task *task);
void oracle_end_subtask(struct oracle_task *task, const struct oracle_subtask *subtask);
/* For a task that `transfers`: a word that is 0 at first and lives as long as the task. */
void *oracle_transfer_counter(struct oracle_task *task);
void oracle_end_transfer(struct oracle_task *task);

/* --- The schedulers --- */

void oracle_ready_task(uint64_t id);
void oracle_dispatch_subtask(uint64_t id, bool gated);
void oracle_skip_task(uint64_t id);
/* Returns whether it had been skipped. */
bool oracle_complete_task(uint64_t id);

/* --- For a workload's own checks --- */

/* The round's tasks so far. `ready` leaves out the completed ones, but not those that run. */
struct oracle_counts {
    uint32_t published, ready, completed;
    uint32_t dispatched, gated; /* subtasks */
};
struct oracle_counts oracle_counts(void);

/* A task whose slot has been reused is only `completed`. */
struct oracle_progress {
    uint32_t dispatched, started; /* subtasks */
    bool completed;
};
struct oracle_progress oracle_progress_of(uint64_t id);
/* Whether a subtask of it has started there. False once its slot has been reused. */
bool oracle_has_run_on(uint64_t id, uint32_t core);

#endif
