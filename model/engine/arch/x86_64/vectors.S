/* void call_keeping_vectors(struct saved_registers *registers, void (*function)(registers)) */
    .text

#define COMPONENTS 0xE7 /* x87, SSE, AVX and AVX-512 */
#define AREA_BYTES 2688
#define HEADER 512

    .globl call_keeping_vectors
    .type call_keeping_vectors, @function
call_keeping_vectors:
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $AREA_BYTES, %rsp
    and $-64, %rsp
    xor %edx, %edx
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov %rdx, HEADER + \offset(%rsp)
    .endr
    mov $COMPONENTS, %eax
    xsave (%rsp)
    emms /* a function expects the x87 stack to be empty */
    call *%rsi
    mov $COMPONENTS, %eax
    xor %edx, %edx
    xrstor (%rsp)
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size call_keeping_vectors, . - call_keeping_vectors

    .section .note.GNU-stack, "", @progbits
