/* Calls that keep the registers that a function may otherwise change: see instruction.h. */
    .text

#define COMPONENTS 0xE7 /* x87, SSE, AVX and AVX-512 */
#define AREA_BYTES 2688
#define HEADER 512
#define X87_TOP 0x3800 /* in the status word; 0 while its stack is empty */
#define SSE_BYTES (16 * 16 + 8)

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

    .globl call_keeping_sse
    .type call_keeping_sse, @function
call_keeping_sse:
    .cfi_startproc
    fnstsw %ax
    test $X87_TOP, %ax
    jnz call_keeping_vectors
    sub $SSE_BYTES, %rsp
    .cfi_adjust_cfa_offset SSE_BYTES
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\number, 16 * \number(%rsp)
    .endr
    call *%rsi
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * \number(%rsp), %xmm\number
    .endr
    add $SSE_BYTES, %rsp
    .cfi_adjust_cfa_offset -SSE_BYTES
    ret
    .cfi_endproc
    .size call_keeping_sse, . - call_keeping_sse

    .section .note.GNU-stack, "", @progbits
