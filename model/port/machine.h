/* What the host program needs from the machine under it, beyond POSIX threads. The sim port
 * answers with a5des.h and the threads port with the C library. */
#ifndef A5DES_PORT_MACHINE_H
#define A5DES_PORT_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The host gives one to each core's thread. */
struct port_core {
    uint32_t index; /* logical */
    uint32_t physical_id;
    bool misreports; /* it tells its scheduler a physical id that no core has */
};

struct machine_settings {
    bool yields[2];           /* by enum port_wait */
    int64_t hung_physical_id; /* this core never acknowledges its exit; or -1 */
};

void machine_open(const struct machine_settings *settings);

enum machine_unit { MACHINE_AICPU, MACHINE_AICORE };

/* Whether AICPUs and AICores are cores of their own, rather than threads of the host. */
bool machine_is_hardware(void);
/* Where the threads that the caller creates from now on will run. */
void machine_place_on(enum machine_unit unit);
void machine_place_on_host(void);
/* The first call of such a thread. It waits for the launch to arrive. */
void machine_enter_aicpu(void);
void machine_enter_aicore(const struct port_core *core);

/* Work that takes a real runtime longer than the core's own steps take. */
enum machine_cost {
    MACHINE_COST_SUBMIT,
    MACHINE_COST_DISPATCH, /* of a task by one scheduler */
    MACHINE_COST_SUBTASK,  /* and of each core that it goes to */
    MACHINE_COST_COMPLETE,
    MACHINE_COST_IDLE_PASS,
    MACHINE_COSTS,
};
/* Spends the time that the platform gives for it, on an AICPU thread. */
void machine_pay(enum machine_cost cost);
/* The same for a core's way from its acknowledgement into a kernel. */
void machine_enter_kernel(const struct port_core *core);

/* Waits for so many bytes to cross between the host and the device. */
void machine_copy(uint64_t bytes);

/* Never a step, so that records change no run. */
int64_t machine_timestamp(void);
uint64_t machine_random(uint64_t bound);
void machine_compute(int64_t duration_ns);
/* Keeps a CPU busy for ever. */
_Noreturn void machine_hang(void);

/* A kernel's tensors travel through the core's transfer pipes, not through its data cache. */
void machine_begin_bulk_access(void);
void machine_end_bulk_access(const struct port_core *core);

/* Guards the host's bookkeeping. Race detectors cannot see this lock, so it hides no missing
 * synchronisation in the core. */
void machine_lock(void);
void machine_unlock(void);

enum machine_failure { MACHINE_RUNTIME_ERROR, MACHINE_WRONG_RESULT };
_Noreturn void machine_fail(enum machine_failure failure, int status, const char *message);

const void *machine_input(const char *name, size_t *size);

/* These are as in a5des.h, and do nothing natively. */
void machine_note_error(void);
void machine_artifact(const char *name, const void *data, size_t size);
void machine_name_thread(const char *group, const char *name);
void machine_name_memory(const volatile void *address, size_t size, const char *name,
                         const char *type);
void machine_milestone(const char *name);
void machine_counter(const char *name, uint64_t value, uint64_t capacity);
void machine_span_begin(const char *name, uint64_t id);
void machine_span_end(void);

#endif
