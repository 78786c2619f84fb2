/* Between the registers of a signal's context and those of a guest's call. */
#include "engine/arch/arch.h"
#include "engine/interrupts.h"

#include <string.h>

void fault_detour(void);

/* In the order of struct crossing. */
static const int preserved[PRESERVED_REGISTERS] = {REG_RBX, REG_RBP, REG_R12,
                                                   REG_R13, REG_R14, REG_R15};

void engine_describe_registers(const struct guest_registers *registers, mcontext_t *context)
{
    for (size_t i = 0; i < PRESERVED_REGISTERS; i++)
        context->gregs[preserved[i]] = (greg_t)registers->preserved[i];
    context->gregs[REG_RSP] = (greg_t)registers->sp;
    context->gregs[REG_RIP] = (greg_t)registers->pc;
}

void arch_copy_preserved(const void *signal_context, struct crossing *crossing)
{
    const greg_t *registers = ((const ucontext_t *)signal_context)->uc_mcontext.gregs;
    for (size_t i = 0; i < PRESERVED_REGISTERS; i++)
        crossing->preserved[i] = (uintptr_t)registers[preserved[i]];
}

void arch_call_after_signal(void *signal_context, uintptr_t top, void (*function)(void *argument),
                            void *argument)
{
    /* As fault_detour pops them. */
    struct frame {
        _Alignas(16) greg_t general[REG_RSP];
        greg_t pc, code_segment, flags, sp, stack_segment;
    } *frame = (struct frame *)(top / 16 * 16) - 1;
    greg_t *registers = ((ucontext_t *)signal_context)->uc_mcontext.gregs;
    *frame = (struct frame){
        .pc = registers[REG_RIP], .flags = registers[REG_EFL], .sp = registers[REG_RSP]};
    memcpy(frame->general, registers, sizeof frame->general);
    __asm__("mov %%cs, %0\nmov %%ss, %1" : "=r"(frame->code_segment), "=r"(frame->stack_segment));

    registers[REG_RIP] = (greg_t)fault_detour;
    registers[REG_RSP] = (greg_t)frame;
    registers[REG_RDI] = (greg_t)argument;
    registers[REG_RSI] = (greg_t)function;
}
