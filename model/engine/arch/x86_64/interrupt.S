/* Entering and leaving guest code other than by a call and its return. */
    .intel_syntax noprefix
    .text

/* Called by a gate, on the engine's stack. Runs gate_on_attention, and keeps the call's arguments
 * and its target. */
    .globl gate_attend
    .hidden gate_attend
    .type gate_attend, @function
gate_attend:
    .cfi_startproc
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push \register
    .cfi_adjust_cfa_offset 8
    .endr
    mov rsi, [rip + gate_on_attention]
    call call_keeping_vectors
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop \register
    .cfi_adjust_cfa_offset -8
    .endr
    ret
    .cfi_endproc
    .size gate_attend, . - gate_attend

/* void gate_jump(const struct guest_registers *to, uintptr_t value)
 * The value serves as a result and as an argument alike. */
    .globl gate_jump
    .hidden gate_jump
    .type gate_jump, @function
gate_jump:
    .cfi_startproc
    .cfi_undefined rip
    mov rbx, [rdi]
    mov rbp, [rdi + 8]
    mov r12, [rdi + 16]
    mov r13, [rdi + 24]
    mov r14, [rdi + 32]
    mov r15, [rdi + 40]
    mov r11, [rdi + 56]
    mov rsp, [rdi + 48]
    mov rax, rsi
    mov rdi, rsi
    .irp register, ecx, edx, esi, r8d, r9d, r10d
    xor \register, \register
    .endr
    jmp r11
    .cfi_endproc
    .size gate_jump, . - gate_jump

/* Where arch_call_after_signal makes the processor go on. The stack holds every register of the
 * faulting code, and rdi and rsi are an argument and a function. Only iretq can set the last three
 * registers at once. */
    .globl fault_detour
    .hidden fault_detour
    .type fault_detour, @function
fault_detour:
    .cfi_startproc
    .cfi_undefined rip
    cld
    call call_keeping_vectors
    .irp register, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx
    pop \register
    .endr
    iretq
    .cfi_endproc
    .size fault_detour, . - fault_detour

    .section .note.GNU-stack, "", @progbits
