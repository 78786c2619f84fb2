/* What a run of the runtime hands back, in the artifact RECORDS_ARTIFACT of each device's process.
 * The process's input RECORDS_INPUT is one byte, an enum records_wanted. It changes no digest.
 *
 * The artifact is a sequence of records in the order of their events, so it is whole up to a
 * failure. Each starts with a record_header and is a multiple of 8 bytes long. Task ids and tokens
 * start afresh at each record_round. */
#ifndef A5DES_HOST_RECORDS_H
#define A5DES_HOST_RECORDS_H

#include <stdint.h>

#define RECORDS_INPUT "record"
#define RECORDS_ARTIFACT "records"
#define RECORD_NO_TASK UINT64_MAX

enum { RECORD_RANK_MAX = 5, RECORD_NAME_SIZE = 128 };

enum records_wanted { RECORDS_NONE, RECORDS_OF_LAST_ROUND, RECORDS_OF_EVERY_ROUND };

enum record_kind {
    RECORD_ROUND,     /* record_round */
    RECORD_KERNEL,    /* record_kernel */
    RECORD_TASK,      /* record_task */
    RECORD_DISPATCH,  /* record_subtask: a scheduler is about to write the token */
    RECORD_START,     /* record_subtask: the kernel starts */
    RECORD_END,       /* record_subtask: the kernel returns */
    RECORD_FINISH,    /* record_subtask: the scheduler has seen that */
    RECORD_COMPLETED, /* record_completed */
    RECORD_PHASE,     /* record_phase */
    RECORD_MEASURED,  /* record_measured */
};

struct record_header {
    uint32_t kind;
    uint32_t size; /* of the whole record */
    int64_t time_ns;
};

struct record_round {
    struct record_header header;
    uint32_t round; /* from 0 */
    uint32_t clusters, schedulers;
    uint32_t reserved;
};

/* Comes before the first task that uses the kernel, and holds for all later rounds. */
struct record_kernel {
    struct record_header header;
    int32_t id;
    uint32_t reserved;
    char name[RECORD_NAME_SIZE]; /* ends with a NUL */
};

enum record_task_flag {
    RECORD_TASK_ALLOCATION = 1,
    RECORD_TASK_MANUAL_SCOPE = 2,
    RECORD_TASK_EARLY_RESOLVE = 4,
    RECORD_TASK_SYNC_START = 8,
    RECORD_TASK_PREDICATED = 16,
};

/* Followed by `tensor_count` record_tensor and then `dependency_count` record_dependency. The
 * header's time is when the task had its slot and heap. */
struct record_task {
    struct record_header header;
    uint64_t id;
    int32_t kernels[3]; /* AIC, AIV0, AIV1; -1 for none */
    uint32_t blocks;
    uint32_t flags;
    uint32_t tensor_count, dependency_count;
    uint32_t reserved;
};

struct record_tensor {
    uint64_t address, buffer_bytes;
    uint64_t creator; /* or RECORD_NO_TASK */
    uint64_t offset;  /* in elements, like shape and strides */
    uint64_t shape[RECORD_RANK_MAX], strides[RECORD_RANK_MAX];
    uint32_t version;
    uint8_t kind, type; /* the core's argument kind and element type */
    uint8_t rank, manual_dep;
};

struct record_dependency {
    uint64_t producer;
    uint32_t retains;
    uint32_t reserved;
};

struct record_subtask {
    struct record_header header;
    uint64_t task;
    uint32_t core, token;
    uint32_t slot, block; /* RECORD_START and RECORD_END only; slot 0 is AIC, 1 AIV0, 2 AIV1 */
};

/* Allocations have none: they are complete from birth. */
struct record_completed {
    struct record_header header;
    uint64_t task;
    uint32_t skipped; /* its predicate was false */
    uint32_t scheduler;
};

enum record_phase_kind {
    /* A scheduler's. Polls that find nothing lie between them. */
    RECORD_PHASE_COMPLETE,
    RECORD_PHASE_DISPATCH,
    /* The orchestrator's. The first spans all the others, and a submit spans its waits. */
    RECORD_PHASE_ORCHESTRATE,
    RECORD_PHASE_SUBMIT,
    RECORD_PHASE_AWAIT_TENSOR,
    RECORD_PHASE_AWAIT_TASK_WINDOW,
    RECORD_PHASE_AWAIT_HEAP,
    RECORD_PHASE_AWAIT_DEP_POOL,
    RECORD_PHASE_AWAIT_TENSORMAP,
    RECORD_PHASE_KINDS,
};

/* A stretch of an AICPU thread's time. It ends at the header's time. */
struct record_phase {
    struct record_header header;
    int64_t began_ns;
    uint64_t task; /* of a submit */
    uint32_t kind, thread;
    uint32_t tasks, subtasks; /* how many a scheduler handled */
    uint32_t ring;            /* that a wait is for */
    uint32_t reserved;
};

/* What a real device took for the same graph. */
struct record_measured {
    struct record_header header;
    int64_t makespan_ns, kernel_ns;
    uint32_t clusters, schedulers; /* 0 if unknown */
};

#endif
