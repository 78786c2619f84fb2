#include "fibers.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define LIES_AT(field, offset) _Static_assert(offsetof(ucontext_t, field) == (offset), #field)

LIES_AT(uc_mcontext.gregs[REG_R12], CONTEXT_R12);
LIES_AT(uc_mcontext.gregs[REG_RIP], CONTEXT_RIP);
LIES_AT(uc_mcontext.fpregs, CONTEXT_FLOATING_POINTER);
LIES_AT(uc_sigmask, CONTEXT_MASK);
LIES_AT(__fpregs_mem.mxcsr, CONTEXT_MXCSR);

void __a5des_fiber_start(void);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
__attribute__((weak, visibility("hidden"))) void makecontext(ucontext_t *context,
                                                             void (*function)(void), int count, ...)
{
    enum { ARGUMENTS_IN_REGISTERS = 6, STACK_ALIGNMENT = 16 };
    size_t words = (size_t)(count > ARGUMENTS_IN_REGISTERS ? count : ARGUMENTS_IN_REGISTERS);
    uintptr_t top = (uintptr_t)context->uc_stack.ss_sp + context->uc_stack.ss_size;
    greg_t *stack = (greg_t *)((top - words * sizeof *stack) / STACK_ALIGNMENT * STACK_ALIGNMENT);
    va_list arguments;
    va_start(arguments, count);
    /* Whole words, as in glibc, so that a pointer can be passed. */
    for (int i = 0; i < count; i++)
        stack[i] = va_arg(arguments, greg_t);
    va_end(arguments);

    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RSP] = (greg_t)stack;
    registers[REG_RIP] = (greg_t)__a5des_fiber_start;
    registers[REG_R12] = (greg_t)function;
    registers[REG_RBX] = (greg_t)context->uc_link;
    registers[REG_RBP] = 0; /* ends the chain of frames */
}
