/* The gates of plain accesses. A quiet one returns at once: see steps/quiet.h. */
    .intel_syntax noprefix
    .text

/* The layouts of struct quiet_gate and struct permit. */
#define LEFT gate_quiet
#define PERMITS gate_quiet + 8
#define HOLDER gate_quiet + 16
#define COST_NS gate_quiet + 24
#define CLOCK_NS gate_quiet + 32
#define PERMIT_LINE 0
#define PERMIT_HOLDER 8
#define PERMIT_read 16
#define PERMIT_write 24

/* It touches no stack, and leaves nothing of the engine's in a register. */
.macro quiet_gate kind, bytes_at, size
    .globl gate_\kind\()_\size
    .hidden gate_\kind\()_\size
    .type gate_\kind\()_\size, @function
    .p2align 6
gate_\kind\()_\size:
    .cfi_startproc
    cmp qword ptr [rip + LEFT], 0
    je gate_void
    /* As permit_place does. */
    mov rax, rdi
    shr rax, 6
    mov rcx, rdi
    shr rcx, 22
    imul ecx, ecx, 0x61C88647
    shr ecx, 16
    add ecx, eax
    movzx ecx, cx
    shl ecx, 5
    add rcx, [rip + PERMITS]
    cmp rax, [rcx + PERMIT_LINE]
    jne gate_void
    mov rax, [rip + HOLDER]
    cmp rax, [rcx + PERMIT_HOLDER]
    jne gate_void
    /* An access that runs into the next line finds zeroes shifted in. */
    mov rax, [rcx + \bytes_at]
    mov ecx, edi
    shr rax, cl
    not eax
    test eax, (1 << \size) - 1
    jnz gate_void
    dec qword ptr [rip + LEFT]
    mov rax, [rip + COST_NS]
    mov rcx, [rip + CLOCK_NS]
    add [rcx], rax
    xor eax, eax
    xor ecx, ecx
    ret
    .cfi_endproc
    .size gate_\kind\()_\size, . - gate_\kind\()_\size
.endm

.irp size, 1, 2, 4, 8, 16
    quiet_gate read, PERMIT_read, \size
    quiet_gate write, PERMIT_write, \size
.endr

    .section .note.GNU-stack, "", @progbits
