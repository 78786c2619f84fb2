#include "engine/arch/arch.h"

#include <string.h>
#include <ucontext.h>

__attribute__((used)) struct crossing *gate_crossing;
__attribute__((used)) engine_function gate_targets[ENGINE_GATES_MAX];

void context_start(void);

void *context_create(void *top, void (*start)(void))
{
    /* As context_switch pops them: r15, r14, r13, r12, rbx, rbp and the return address. */
    enum { RBX = 4, RETURN_ADDRESS = PRESERVED_REGISTERS, WORDS };
    engine_function *frame = (engine_function *)top - WORDS;
    memset((void *)frame, 0, WORDS * sizeof *frame);
    frame[RBX] = start;
    frame[RETURN_ADDRESS] = context_start;
    return (void *)frame;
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
