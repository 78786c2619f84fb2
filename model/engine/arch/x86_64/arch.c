#include "engine/arch/arch.h"

#include <string.h>
#include <ucontext.h>

__attribute__((used)) struct crossing *gate_crossing;
__attribute__((used)) struct quiet_gate gate_quiet;
__attribute__((used)) engine_function gate_targets[ENGINE_GATES_MAX];
__attribute__((used)) void (*gate_on_attention)(void *unused);
__attribute__((used)) void (*gate_on_inherited_return)(uintptr_t result, uintptr_t sp);

void context_start(void);

/* What context_switch leaves on a stack. */
struct saved_context {
    uint32_t sse_mode;
    uint16_t x87_mode, x87_status;
    engine_function r15, r14, r13, r12, rbx, rbp, return_address;
};

void *context_create(void *top, void (*start)(void))
{
    enum { SSE_DEFAULT = 0x1F80, X87_DEFAULT = 0x037F };
    struct saved_context *context = (struct saved_context *)top - 1;
    *context = (struct saved_context){.sse_mode = SSE_DEFAULT,
                                      .x87_mode = X87_DEFAULT,
                                      .rbx = start,
                                      .return_address = context_start};
    return context;
}

void context_inherit_mode(void *context)
{
    struct saved_context *saved = context;
    saved->sse_mode = _mm_getcsr();
    __asm__ volatile("fnstcw %0" : "=m"(saved->x87_mode));
}

void arch_write_stub(uint8_t code[STUB_BYTES], uint32_t slot, const engine_function *entry)
{
    static const uint8_t load_r10d[] = {0x41, 0xBA}, jump_through_rip[] = {0xFF, 0x25};
    uint8_t *next = mempcpy(code, load_r10d, sizeof load_r10d);
    next = mempcpy(next, &slot, sizeof slot);
    next = mempcpy(next, jump_through_rip, sizeof jump_through_rip);
    int32_t distance = (int32_t)((const uint8_t *)entry - (next + sizeof distance));
    memcpy(next, &distance, sizeof distance);
}

struct interrupted arch_interrupted(const void *signal_context)
{
    const greg_t *registers = ((const ucontext_t *)signal_context)->uc_mcontext.gregs;
    return (struct interrupted){(uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP],
                                (uintptr_t)registers[REG_RBP]};
}

bool arch_jumps_to_itself(uintptr_t pc)
{
    const uint8_t *code = (const uint8_t *)pc;
    return code[0] == 0xEB && code[1] == 0xFE;
}
