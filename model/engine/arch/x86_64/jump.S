/* setjmp and longjmp. glibc's would mix a secret of the host process into the guest's buffer. */
    .text

    .globl guest_set_jump
    .type guest_set_jump, @function
guest_set_jump:
    mov %rbx, 0(%rdi)
    mov %rbp, 8(%rdi)
    mov %r12, 16(%rdi)
    mov %r13, 24(%rdi)
    mov %r14, 32(%rdi)
    mov %r15, 40(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 48(%rdi)
    mov (%rsp), %rax
    mov %rax, 56(%rdi)
    xor %eax, %eax
    ret
    .size guest_set_jump, . - guest_set_jump

    .globl guest_long_jump_once
    .type guest_long_jump_once, @function
guest_long_jump_once:
    mov $1, %esi
    .globl guest_long_jump
    .type guest_long_jump, @function
guest_long_jump:
    xor %eax, %eax
    cmp $1, %esi
    adc %esi, %eax /* 0 becomes 1 */
    mov 0(%rdi), %rbx
    mov 8(%rdi), %rbp
    mov 16(%rdi), %r12
    mov 24(%rdi), %r13
    mov 32(%rdi), %r14
    mov 40(%rdi), %r15
    mov 48(%rdi), %rsp
    jmp *56(%rdi)
    .size guest_long_jump, . - guest_long_jump

    .section .note.GNU-stack, "", @progbits
