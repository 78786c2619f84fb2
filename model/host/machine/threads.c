/* The machine of the native program: this one. Compiled without ThreadSanitizer. */
#include "port/machine.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/mix.h"
#include "host/script.h"
#include "port/port.h"

static atomic_flag lock = ATOMIC_FLAG_INIT;

bool machine_is_hardware(void)
{
    return false;
}

int64_t machine_timestamp(void)
{
    return port_now_ns();
}

uint64_t machine_random(uint64_t bound)
{
    return mix((uint64_t)port_now_ns()) % bound;
}

void machine_compute(int64_t duration_ns)
{
    int64_t deadline_ns = port_now_ns() + duration_ns;
    while (!port_time_reached(deadline_ns))
        continue;
}

void machine_hang(void)
{
    for (;;)
        continue;
}

void machine_lock(void)
{
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
        sched_yield();
}

void machine_unlock(void)
{
    atomic_flag_clear_explicit(&lock, memory_order_release);
}

/* Other threads are still running, so no exit handler may. */
void machine_fail(enum machine_failure failure, int status, const char *message)
{
    fflush(stdout);
    fprintf(stderr, "%s, status %d: %s\n",
            failure == MACHINE_WRONG_RESULT ? "wrong-result" : "runtime-error", status, message);
    _Exit(EXIT_FAILURE);
}

/* A compiled workload comes on standard input. There are no other inputs. */
const void *machine_input(const char *name, size_t *size)
{
    static char *script;
    static size_t script_size;
    *size = 0;
    if (strcmp(name, SCRIPT_INPUT) != 0)
        return NULL;
    if (!script) {
        FILE *copy = open_memstream(&script, &script_size);
        for (int byte; copy && (byte = getchar()) != EOF;)
            fputc(byte, copy);
        if (!copy || fclose(copy) != 0)
            machine_fail(MACHINE_RUNTIME_ERROR, -1, "the host is out of memory");
    }
    *size = script_size;
    return script_size > 0 ? script : NULL;
}

/* The rest means something only under the simulator. */

void machine_place_on(enum machine_unit unit)
{
    (void)unit;
}

void machine_place_on_host(void)
{
}

void machine_copy(uint64_t bytes)
{
    (void)bytes;
}

void machine_enter_aicpu(void)
{
}

void machine_enter_aicore(const struct port_core *core)
{
    (void)core;
}

void machine_pay(enum machine_cost cost)
{
    (void)cost;
}

void machine_enter_kernel(const struct port_core *core)
{
    (void)core;
}

void machine_begin_bulk_access(void)
{
}

void machine_end_bulk_access(const struct port_core *core)
{
    (void)core;
}

void machine_artifact(const char *name, const void *data, size_t size)
{
    (void)name, (void)data, (void)size;
}

void machine_name_thread(const char *group, const char *name)
{
    (void)group, (void)name;
}

void machine_name_memory(const volatile void *address, size_t size, const char *name,
                         const char *type)
{
    (void)address, (void)size, (void)name, (void)type;
}

void machine_note_error(void)
{
}

void machine_milestone(const char *name)
{
    (void)name;
}

void machine_counter(const char *name, uint64_t value, uint64_t capacity)
{
    (void)name, (void)value, (void)capacity;
}

void machine_span_begin(const char *name, uint64_t id)
{
    (void)name, (void)id;
}

void machine_span_end(void)
{
}
