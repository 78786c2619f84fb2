/* What the mark before an instruction calls: see guest/instruction_abi.h. The words that it pushes
 * are a struct saved_registers. They lie on the guest's stack, where the search for spins sees
 * them: no compiler has saved a loop's count for this call. */
    .text
    .weak __a5des_instruction_step /* null in a native run */

#define ABOVE_RETURN_ADDRESS 136 /* the mark's flags and the red zone */
#define SAVED_BYTES 144

    .globl __a5des_instruction
    .hidden __a5des_instruction
    .type __a5des_instruction, @function
__a5des_instruction:
    .cfi_startproc
    .cfi_def_cfa_offset 8 + ABOVE_RETURN_ADDRESS
    .cfi_offset %rip, -8 - ABOVE_RETURN_ADDRESS
    pushfq
    .cfi_adjust_cfa_offset 8
    cmpq $0, __a5des_instruction_step@GOTPCREL(%rip)
    je 1f
    push $0
    .cfi_adjust_cfa_offset 8
    .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    lea SAVED_BYTES + 8 + ABOVE_RETURN_ADDRESS(%rsp), %rax
    mov %rax, 32(%rsp) /* the instruction's own rsp */
    cld
    mov %rsp, %rdi
    call *__a5des_instruction_step@GOTPCREL(%rip)
    /* rsi takes the saved rsp, and then its own value. */
    .irp register, rax, rcx, rdx, rbx, rsi, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    add $8, %rsp
    .cfi_adjust_cfa_offset -8
1:  popfq
    .cfi_adjust_cfa_offset -8
    ret $ABOVE_RETURN_ADDRESS
    .cfi_endproc
    .size __a5des_instruction, . - __a5des_instruction

    .section .note.GNU-stack, "", @progbits
