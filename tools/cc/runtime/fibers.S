/* getcontext and its kin, but for makecontext (fibers_make.c). glibc's would make real system calls.
 * A fiber's accesses are simply those of the thread that runs it. */
/* Offsets in a ucontext_t, which fibers_make.c checks. */
#include "fibers.h"

#define SIG_BLOCK 0
#define SIG_SETMASK 2

    .text

.macro function name
    .weak \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

/* Into the context at rdi, as it will be when this function has returned. */
.macro save_registers
    mov %rbx, CONTEXT_RBX(%rdi)
    mov %rbp, CONTEXT_RBP(%rdi)
    mov %r12, CONTEXT_R12(%rdi)
    mov %r13, CONTEXT_R13(%rdi)
    mov %r14, CONTEXT_R14(%rdi)
    mov %r15, CONTEXT_R15(%rdi)
    mov (%rsp), %rax
    mov %rax, CONTEXT_RIP(%rdi)
    lea 8(%rsp), %rax
    mov %rax, CONTEXT_RSP(%rdi)
    lea CONTEXT_FLOATING(%rdi), %rax
    mov %rax, CONTEXT_FLOATING_POINTER(%rdi)
    fnstcw CONTEXT_FLOATING(%rdi)
    stmxcsr CONTEXT_MXCSR(%rdi)
.endm

/* pthread_sigmask(how, rsi, rdx), with a frame for backtraces; keeps rsi. */
.macro change_mask how
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    push %rsi
    push %rsi
    .cfi_adjust_cfa_offset 16
    mov $\how, %edi
    call pthread_sigmask@PLT
    mov (%rsp), %rsi
    leave
    .cfi_adjust_cfa_offset -24
    .cfi_restore %rbp
.endm

function getcontext
    save_registers
    xor %esi, %esi
    lea CONTEXT_MASK(%rdi), %rdx
    change_mask SIG_BLOCK
    ret
end_function getcontext

function swapcontext
    save_registers
    lea CONTEXT_MASK(%rdi), %rdx
    jmp .Lswitch
end_function swapcontext

function setcontext
    mov %rdi, %rsi
    xor %edx, %edx
.Lswitch:
    add $CONTEXT_MASK, %rsi
    change_mask SIG_SETMASK
    sub $CONTEXT_MASK, %rsi
    fldcw CONTEXT_FLOATING(%rsi)
    ldmxcsr CONTEXT_MXCSR(%rsi)
    mov CONTEXT_RBX(%rsi), %rbx
    mov CONTEXT_RBP(%rsi), %rbp
    mov CONTEXT_R12(%rsi), %r12
    mov CONTEXT_R13(%rsi), %r13
    mov CONTEXT_R14(%rsi), %r14
    mov CONTEXT_R15(%rsi), %r15
    mov CONTEXT_RSP(%rsi), %rsp
    xor %eax, %eax
    jmp *CONTEXT_RIP(%rsi)
end_function setcontext

/* Where a new fiber starts: its function is in r12, its successor in rbx, and its arguments on its
 * stack. */
function __a5des_fiber_start
    .cfi_undefined %rip
    .irp register, rdi, rsi, rdx, rcx, r8, r9
    pop %\register
    .endr
    call *%r12
    mov %rbx, %rdi
    test %rbx, %rbx
    jnz setcontext
    call exit@PLT
end_function __a5des_fiber_start

    .section .note.GNU-stack, "", @progbits
