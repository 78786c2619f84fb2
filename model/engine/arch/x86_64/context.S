/* All that moves between stacks, for x86-64 and the System V calling convention. */
    .intel_syntax noprefix
    .text

/* The layout of struct crossing. */
#define SAVED_RBX 0
#define SAVED_RBP 8
#define SAVED_R12 16
#define SAVED_R13 24
#define SAVED_R14 32
#define SAVED_R15 40
#define GUEST_SP 48
#define ENGINE_SP 56
#define SLOT 64
#define DEPTH 72
#define ATTENTION 80

#define STACK_ARGUMENT_BYTES 512
#define RED_ZONE_BYTES 128
#define EXCEPTION_FLAGS 0x3F

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro push_preserved
    .irp register, rbp, rbx, r12, r13, r14, r15
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
    .endr
.endm

.macro pop_preserved
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop \register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
    .endr
.endm

/* A guest may spill any register, so it must find nothing of the engine's in them. */
.macro clear registers:vararg
    .irp register, \registers
    xor \register, \register
    .endr
.endm

/* void context_switch(void **from, void *to) */
function context_switch
    push_preserved
    sub rsp, 8
    .cfi_adjust_cfa_offset 8
    stmxcsr [rsp]
    fnstcw [rsp + 4]
    /* Raised x87 flags cannot be put back cheaply. Programs read them together with SSE's. */
    fnstsw ax
    and eax, EXCEPTION_FLAGS
    jz 1f
    or [rsp], eax
    fnclex
1:  mov eax, [rsp]
    movzx ecx, word ptr [rsp + 4]
    mov [rdi], rsp
    mov rsp, rsi
    cmp eax, [rsp]
    je 2f
    ldmxcsr [rsp]
2:  cmp cx, [rsp + 4]
    je 3f
    fldcw [rsp + 4]
3:  add rsp, 8
    .cfi_adjust_cfa_offset -8
    pop_preserved
    ret
end_function context_switch

/* The first return address of a new context: calls the function that rbx holds. */
function context_start
    .cfi_undefined rip
    call rbx
    ud2
end_function context_start

/* A gate is entered with its slot in r10 and the guest's arguments untouched. */
.macro gate name, copies_arguments, result_words
function \name
    mov r11, [rip + gate_crossing]
    mov [r11 + SAVED_RBX], rbx
    mov [r11 + SAVED_RBP], rbp
    mov [r11 + SAVED_R12], r12
    mov [r11 + SAVED_R13], r13
    mov [r11 + SAVED_R14], r14
    mov [r11 + SAVED_R15], r15
    mov [r11 + GUEST_SP], rsp
    mov [r11 + SLOT], r10
    push rbx
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset rbx, 0
    lea rbx, [rip + gate_targets]
    mov r10, [rbx + r10 * 8]
    mov rbx, rsp
    .cfi_def_cfa_register rbx
    mov rsp, [r11 + ENGINE_SP]
    cmp dword ptr [r11 + ATTENTION], 0
    jne 9f
8:
.if \copies_arguments
    sub rsp, STACK_ARGUMENT_BYTES
    xor r11d, r11d
    /* Arguments lie below the caller's frame pointer, and a fiber's stack may end just above it. */
    sub rbp, rbx
1:  movups xmm15, [rbx + r11 + 16]
    movaps [rsp + r11], xmm15
    add r11d, 16
    cmp r11d, STACK_ARGUMENT_BYTES
    jae 2f
    cmp r11, rbp
    jb 1b
2:  add rbp, rbx
.endif
    call r10
    .cfi_remember_state
    mov rsp, rbx
    .cfi_def_cfa_register rsp
    pop rbx
    .cfi_adjust_cfa_offset -8
    .cfi_restore rbx
    clear ecx, esi, edi, r8d, r9d, r10d, r11d
.if \result_words < 2
    clear edx
.endif
.if \result_words < 1
    clear eax
.endif
    ret
    .cfi_restore_state
9:  call gate_attend
    jmp 8b
end_function \name
.endm

gate gate_void, 0, 0
gate gate_value, 0, 1
gate gate_pair, 0, 2
gate gate_variadic, 1, 2

/* uintptr_t gate_call_guest(uintptr_t function, uintptr_t first, uintptr_t second, uintptr_t third)
 * Gates that the callee passes use the engine's stack below this frame. */
function gate_call_guest
    push_preserved
    mov rbx, rsp
    .cfi_def_cfa_register rbx
    mov r11, [rip + gate_crossing]
    lea r10, [rsp - 8]
    mov [r11 + ENGINE_SP], r10
    mov r10, [r11 + GUEST_SP]
    sub r10, RED_ZONE_BYTES
    and r10, -16
    mov rsp, r10
    mov r10, rdi
    mov rdi, rsi
    mov rsi, rdx
    mov rdx, rcx
    clear eax, ecx, ebp, r8d, r9d, r11d, r12d, r13d, r14d, r15d
    call r10
    /* The return address is the host's, and differs from one process to the next. */
    mov qword ptr [rsp - 8], 0
    mov r11, [rip + gate_crossing]
    cmp qword ptr [r11 + DEPTH], 0
    je 1f
    mov rsp, rbx
    .cfi_def_cfa_register rsp
    pop_preserved
    ret
1:  .cfi_undefined rip
    mov rdi, rax
    mov rsi, rsp
    mov rsp, [r11 + ENGINE_SP]
    call [rip + gate_on_inherited_return]
end_function gate_call_guest

    .section .note.GNU-stack, "", @progbits
