/* The border between guest code and the engine, and the contexts on our side of it. */
#ifndef A5DES_ENGINE_SCHEDULE_GATE_H
#define A5DES_ENGINE_SCHEDULE_GATE_H

#include "engine/result.h"

/* The engine's part of the fixed address space, below the guest layer's. */
#define SPACE_BEGIN ((uintptr_t)0x200000000000)
#define GATES_BEGIN SPACE_BEGIN
#define STACKS_BEGIN (SPACE_BEGIN + ((uintptr_t)1 << 30))

enum { PRESERVED_REGISTERS = 6, FRAME_POINTER_REGISTER = 1 };

/* What a gate notes of its caller. context.S depends on the layout. */
struct crossing {
    uintptr_t preserved[PRESERVED_REGISTERS];
    uintptr_t guest_sp; /* points at the return address */
    uintptr_t engine_sp;
    uintptr_t slot;
};

extern struct crossing *gate_crossing; /* the running thread's */

/* Prepares a context that calls `start`, which never returns, on the stack below `top`. */
void *context_create(void *top, void (*start)(void));
void context_switch(void **from, void *to);

struct thread;
void gate_backtrace(const struct thread *thread, struct backtrace *stack);
void gate_backtrace_from(const struct thread *thread, uintptr_t pc, uintptr_t frame,
                         struct backtrace *stack);

/* Maps zeroed memory at a fixed address, or ends the run with `limit`. */
void *space_map(uintptr_t address, size_t size);

#endif
