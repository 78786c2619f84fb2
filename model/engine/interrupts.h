/* What signals, cancellation and long jumps are built on. As kernel.h, it is for the guest layer.
 *
 * An interrupted thread runs guest_layer.interrupted before its next call into the engine, or
 * within the wait that it is in. There it is between two steps, and may run any guest code. */
#ifndef A5DES_ENGINE_INTERRUPTS_H
#define A5DES_ENGINE_INTERRUPTS_H

#include "engine/kernel.h"

#include <ucontext.h>

/* Any time. Does nothing to a thread that has ended. */
void engine_interrupt(uint32_t id);
/* While this is on, guest_layer.interrupted also runs before each of the thread's calls. */
void engine_trap_calls(uint32_t id, bool on);
/* Whether the thread has blocked or slept since the guest made the present call. */
bool engine_call_has_waited(void);

/* --- Timers --- */

/* `ring` runs between threads, so it may use only the calls marked "Any time". A timer belongs to
 * the running thread's case, which has not hung while the timer is set. It lasts for the run. */
struct engine_timer *engine_timer_create(void (*ring)(void *argument), void *argument);
void engine_timer_set(struct engine_timer *timer, int64_t time_ns); /* any time; TIME_NEVER stops */

/* --- Leaving a call other than by returning --- */

/* A place to go on from, laid out as the start of a jmp_buf. */
struct guest_registers {
    uintptr_t preserved[6], sp, pc;
};

/* A call that the guest has made. */
struct guest_call {
    struct guest_registers caller; /* as they will be when it returns */
    uintptr_t engine_sp, depth;
};

void engine_get_call(struct guest_call *call);
/* Abandons all that has been called from within `call`, which becomes the present call again. The
 * thread must then leave by one of the next two functions, or end. */
void engine_unwind_to(const struct guest_call *call);
/* Abandons the present call, and returns `value` to another place. */
_Noreturn void engine_jump(const struct guest_registers *to, uintptr_t value);
/* Abandons the present call, as though the guest had called `function` instead. */
_Noreturn void engine_divert(uintptr_t function, uintptr_t argument);

/* As engine_call_guest, on the stack below `top`. */
void engine_call_handler(uintptr_t top, uintptr_t function, uintptr_t first, uintptr_t second,
                         uintptr_t third);
/* The highest address below a caller's frame that a handler may use. */
uintptr_t engine_free_stack_top(const struct guest_registers *caller);
void engine_describe_registers(const struct guest_registers *registers, mcontext_t *context);

#endif
