/* What the two halves of the oracle share: oracle.c follows tasks, and reference.c their data. */
#ifndef A5DES_HOST_ORACLE_TASK_H
#define A5DES_HOST_ORACLE_TASK_H

#include <inttypes.h>

#include "host/oracle/oracle.h"

#define ID_FORMAT "task %" PRIu32 " of ring %" PRIu32
#define ID_PARTS(id) (uint32_t)(id), (uint32_t)((id) >> 32)
#define TASK_FORMAT ID_FORMAT " (%s)"
#define TASK_PARTS(task) ID_PARTS((task)->request.id), (task)->request.name

struct producer {
    struct producer *next;
    uint64_t id;
    bool held; /* its slot and heap must outlast the consumer */
};

struct block_state {
    uint8_t started; /* a bit for each slot */
    uint8_t cluster;
};

struct oracle_task {
    struct oracle_request request;
    uint32_t scope_depth;
    uint64_t scope;
    uint32_t holds;
    uint32_t parts_left;          /* subtasks, and the transfer */
    uint64_t first_start;         /* in the order of the cores' events; 0 for not yet */
    uint32_t dispatched, started; /* subtasks */
    uint64_t cores[(ORACLE_CORES_MAX + 63) / 64]; /* a bit for each on which it has started */
    bool ready, skipped, ended, completed;
    struct block_state *blocks;
    struct producer *producers;
    uint64_t *transfer_counter;

    struct buffer *outputs;
    struct access *reads, *writes;
    uint64_t input_sum;
    void *stored_element;
    uint32_t stored_bytes;
};

/* NULL once its slot has been reused. */
struct oracle_task *task_find(uint64_t id);
bool task_scope_is_open(const struct oracle_task *task);
void task_add_producer(struct oracle_task *task, uint64_t id, bool held);

void reference_begin_round(uint32_t round);
void reference_check_results(void);
void reference_drop_accesses(struct oracle_task *task);
void reference_drop_outputs(struct oracle_task *task);

#endif
