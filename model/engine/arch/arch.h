/* All that depends on the processor. Each processor has a folder beside this file. */
#ifndef A5DES_ENGINE_ARCH_ARCH_H
#define A5DES_ENGINE_ARCH_ARCH_H

#include "engine/kernel.h"

#ifdef __x86_64__
#include "engine/arch/x86_64/registers.h"
#else
#error "a5des runs only on x86-64"
#endif

/* What a gate notes of its caller. context.S depends on the layout. */
struct crossing {
    uintptr_t preserved[PRESERVED_REGISTERS];
    uintptr_t guest_sp; /* points at the return address */
    uintptr_t engine_sp;
    uint16_t slot;
    /* The gate clears these two as it stores the slot, so they are of the present call alone. */
    bool has_waited;
    uint32_t marks;
    uintptr_t depth; /* calls of guest code that are under way, and can return to this thread */
    /* Any of these makes a gate run gate_on_attention first. They outlast the call. */
    struct {
        bool interrupted, traps_calls;
        uint16_t is_tracked;
    } attention;
};
_Static_assert(ENGINE_GATES_MAX <= UINT16_MAX, "a slot must fit");

extern struct crossing *gate_crossing; /* the running thread's */
extern engine_function gate_targets[ENGINE_GATES_MAX];
extern void (*gate_on_attention)(void *unused);
/* A guest function has returned, with its stack pointer at `sp`, from a call that another thread
 * made before a fork. It must not return. */
extern void (*gate_on_inherited_return)(uintptr_t result, uintptr_t sp);

/* What a thread may do quietly in one line of memory: a bit for each byte. */
struct permit {
    uint64_t line; /* its address over 64 */
    uint64_t holder, readable, writable;
};

enum { PERMITS_IN_TABLE = 1 << 16 };

/* Neighbouring lines have neighbouring places, and regions that are far apart do not collide. */
static inline uint16_t permit_place(uintptr_t address)
{
    return (uint16_t)((address >> 6) + ((uint32_t)(address >> 22) * UINT32_C(0x61C88647) >> 16));
}

/* What the gates of plain accesses go by. quiet.S depends on this layout and that of a permit. */
extern struct quiet_gate {
    uint64_t left; /* how many more may be quiet; the rest is valid only while some may */
    struct permit *permits;
    uint64_t holder;
    int64_t cost_ns, *clock_ns;
} gate_quiet;

/* Prepares a context that calls `start`, which never returns, on the stack below `top`. Each
 * context has its own floating-point mode: the default, or else that of the caller. */
void *context_create(void *top, void (*start)(void));
void context_inherit_mode(void *context);
void context_switch(void **from, void *to);

/* The code behind each kind of gate, and the way back into the guest. */
void gate_void(void);
void gate_value(void);
void gate_pair(void);
void gate_variadic(void);
void gate_read_1(void), gate_read_2(void), gate_read_4(void), gate_read_8(void), gate_read_16(void);
void gate_write_1(void), gate_write_2(void), gate_write_4(void), gate_write_8(void),
    gate_write_16(void);
uintptr_t gate_call_guest(uintptr_t function, uintptr_t first, uintptr_t second, uintptr_t third);
struct guest_registers;
_Noreturn void gate_jump(const struct guest_registers *to, uintptr_t value);
/* Writes code that passes `slot` to the function in `*entry`. */
void arch_write_stub(uint8_t code[STUB_BYTES], uint32_t slot, const engine_function *entry);

/* Where a signal found the processor. */
struct interrupted {
    uintptr_t pc, sp, frame;
};

struct interrupted arch_interrupted(const void *signal_context);
void arch_copy_preserved(const void *signal_context, struct crossing *crossing);
/* Once the signal's handler has returned, `function` runs on the stack below `top`. The interrupted
 * code then goes on with all its registers. */
void arch_call_after_signal(void *signal_context, uintptr_t top, void (*function)(void *argument),
                            void *argument);
bool arch_jumps_to_itself(uintptr_t pc);

#endif
