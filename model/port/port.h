/* All that the runtime core needs from the machine. A port implements every function here.
 *
 * Registers and flags order nothing by themselves: the core puts a barrier wherever it needs one.
 * A port may make them stronger. The file is in the common subset of C11 and C++17. */
#ifndef A5DES_PORT_H
#define A5DES_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The AICore compiler marks device functions, and pointers into global memory. */
#ifndef PORT_AICORE
#define PORT_AICORE
#endif
#ifndef PORT_GM
#define PORT_GM
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct rt_call;
struct rt_task;
struct rt_tensor;

/* Why a thread spins. A port may yield for one reason and not for the other. */
enum port_wait { PORT_WAIT_STARTUP, PORT_WAIT_WORK };

/* --- On an AICPU thread --- */

/* One core's registers. Both are 0 at power-on and keep their values from round to round. */
struct port_window;
struct port_window *port_window(uint32_t physical_id);
void port_dispatch_write(struct port_window *window, uint32_t value); /* the low half */
void port_doorbell_write(struct port_window *window, uint64_t value); /* both halves */
uint32_t port_status_read(struct port_window *window);

/* Reads a word that a core sets with port_core_flag_write. */
uint32_t port_flag_read(const volatile uint32_t *flag);

void port_store_barrier(void); /* a release fence that covers registers too */
void port_load_barrier(void);  /* an acquire fence that covers registers too */

int64_t port_now_ns(void);
bool port_time_reached(int64_t deadline_ns);
void port_spin(enum port_wait reason);

/* One line of the device log, without its newline. */
__attribute__((format(printf, 1, 2))) void port_log(const char *format, ...);

/* --- On an AICore --- */

/* Whatever the port needs to know about the calling core. */
struct port_core;
PORT_AICORE uint32_t port_core_physical_id(struct port_core *core);
PORT_AICORE uint64_t port_core_dispatch_read(struct port_core *core);
PORT_AICORE void port_core_status_write(struct port_core *core, uint32_t value);

/* An ordinary store, through the core's cache, to a word that an AICPU thread polls. */
PORT_AICORE void port_core_flag_write(PORT_GM volatile uint32_t *flag, uint32_t value);

/* The cache holds whole lines, and neither call orders anything. */
#define PORT_CACHE_LINE 64
PORT_AICORE void port_core_invalidate(void); /* every line */
PORT_AICORE void port_core_write_back(PORT_GM const volatile void *address, size_t size);
PORT_AICORE void port_core_barrier(void); /* an acquire and release fence */

PORT_AICORE void port_core_spin(enum port_wait reason);

/* Runs the kernel that call->kernel names, to its end. */
PORT_AICORE void port_core_run(struct port_core *core, PORT_GM const struct rt_call *call);

/* --- Profiling, on AICPU threads. Each event is reported before any other thread can act on it.
 * A port may ignore them all. Pointers are good only during the call. --- */

enum port_phase {
    PORT_PHASE_CORES_GREETED, /* by each scheduler, once all have greeted their cores */
    PORT_PHASE_ORCHESTRATION_BEGUN,
    PORT_PHASE_SCOPE_BEGUN, /* the outermost scope too */
    PORT_PHASE_SUBMIT_BEGUN,
    PORT_PHASE_SCOPE_ENDED,
    PORT_PHASE_ORCHESTRATION_ENDED,
    PORT_PHASE_CORES_STOPPED, /* by each scheduler */
};
void port_trace_phase(enum port_phase phase);

/* The task has taken slot `index mod window` of its ring and these heap bytes, and its outputs have
 * their addresses. Its edges follow. An allocation has no kernels and only outputs. */
enum port_submit { PORT_SUBMIT_AUTO, PORT_SUBMIT_MANUAL, PORT_SUBMIT_ALLOCATION };
void port_trace_submit(uint64_t task, const struct rt_task *description, enum port_submit kind,
                       uint64_t heap_address, uint64_t heap_size);

/* Each time that a rule names a producer, finished or not, so a pair can repeat. For an explicit
 * edge `index` counts the task's dependencies; for the others, its arguments. `written` is the
 * producer's recorded write, or NULL if the edge is not from the tensormap. */
enum port_edge { PORT_EDGE_EXPLICIT, PORT_EDGE_CREATOR, PORT_EDGE_COVERED, PORT_EDGE_OVERLAP };
void port_trace_edge(uint64_t producer, uint64_t consumer, enum port_edge source, uint32_t index,
                     const struct rt_tensor *written);

enum port_task_event {
    PORT_TASK_SUBMITTED, /* all its edges have been reported */
    PORT_TASK_READY,
    PORT_TASK_SKIPPED,   /* its predicate was false; it completes as a dummy does */
    PORT_TASK_COMPLETED, /* not for an allocation, which is complete from birth */
    PORT_TASK_RECLAIMED, /* the orchestrator may now reuse its slot and heap bytes */
};
void port_trace_task(uint64_t task, enum port_task_event event);

/* The orchestrator has finished waiting, and is about to read or write one element. */
void port_trace_access(const struct rt_tensor *tensor, uint64_t address, bool writes);

/* `core` is a logical index. Tokens count each core's subtasks, by default from 1. */
void port_trace_dispatch(uint64_t task, uint32_t core, uint32_t token, bool gated);
void port_trace_finish(uint32_t core, uint32_t token);

/* Whenever the amount in use changes. The tensormap is shared, and reported as ring 0. */
enum port_resource { PORT_USE_TASKS, PORT_USE_HEAP, PORT_USE_EDGES, PORT_USE_TENSORMAP };
void port_trace_use(enum port_resource resource, uint32_t ring, uint64_t used);

#ifdef __cplusplus
}
#endif

#endif
