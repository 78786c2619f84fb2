/* A workload that a scenario wrote out, as tools/workload compiles it and the guest runs it.
 *
 * Loops and expressions are gone by then: a script is the plain sequence of calls to make. Every
 * field is one number, in base 128 from the lowest digit, with the top bit set on all bytes but
 * the last. A text is its bytes and a NUL. Scripts are never stored, so they have no version.
 *
 *     script    trusted, tensor slots, most dependencies of a task, times of subtasks,
 *               commands..., SCRIPT_END
 *     layout    type, rank, then a length and a stride for each axis
 *     view      slot, layout, offset, version, manual_dep
 *     element   view, an index for each axis
 *     argument  kind, then a view; or for an output: slot, layout, filled, fill value
 */
#ifndef A5DES_HOST_SCRIPT_H
#define A5DES_HOST_SCRIPT_H

#include "core/orchestration.h"

#define SCRIPT_INPUT "workload"

enum script_command {
    SCRIPT_END,
    SCRIPT_KERNEL,      /* id, name, duration, spread, hangs, conditions, transfer, invalid */
    SCRIPT_TENSOR,      /* slot, name, layout */
    SCRIPT_SCOPE_BEGIN, /* mode */
    SCRIPT_SCOPE_END,
    /* These add to the task that the next SCRIPT_SUBMIT or SCRIPT_ALLOCATE ends. */
    SCRIPT_ARGUMENT,  /* argument */
    SCRIPT_AFTER,     /* task id, wait only */
    SCRIPT_PREDICATE, /* element, comparison, constant */
    SCRIPT_DESCRIBE,  /* timed, duration, spread, stores, value, outcome, a count of times, those */
    SCRIPT_SUBMIT,    /* three kernel ids plus one, blocks, sync start, early dispatch */
    SCRIPT_ALLOCATE,
    SCRIPT_READ,     /* element, checked, expected value, the tensor as written */
    SCRIPT_WRITE,    /* element, value */
    SCRIPT_COMPUTE,  /* duration */
    SCRIPT_FATAL,    /* code, message */
    SCRIPT_MEASURED, /* makespan, kernel time, clusters, schedulers */
};

enum { SCRIPT_DIGIT_BITS = 7, SCRIPT_MORE_DIGITS = 1 << SCRIPT_DIGIT_BITS };

/* Runs the script that is the process's input SCRIPT_INPUT. */
void script_orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs);

#endif
