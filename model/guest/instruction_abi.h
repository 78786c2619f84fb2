/* How an instruction that has no hook of the compiler's becomes a step. `a5des cc` assembles this
 * mark before it (tools/cc/assembler):
 *
 *     lea -128(%rsp), %rsp       past the red zone
 *     push $FLAGS
 *     call __a5des_instruction   tools/cc/runtime/instruction.S
 *
 * That saves the registers and calls __a5des_instruction_step (hooks/instructions.c), which finds
 * the instruction at the return address. */
#ifndef A5DES_GUEST_INSTRUCTION_ABI_H
#define A5DES_GUEST_INSTRUCTION_ABI_H

#define MARK_FUNCTION "__a5des_instruction"

/* In place of a mark, this displacement in a nop says that the next instruction is meant to go
 * unseen. */
enum { MARK_MEANT_UNSEEN = 0xA5DE5 };

enum mark_flags {
    /* Its function was compiled without hooks, as under no_sanitize: report no race on it. */
    MARK_MAY_RACE = 1,
    /* Its function does arithmetic in vector registers, which the search for spins cannot see. */
    MARK_VECTOR_STATE = 2,
    /* Its file was compiled for SSE alone, whose registers are much quicker to save. */
    MARK_SSE_ALONE = 4,
};

#endif
