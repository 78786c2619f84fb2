/* The registers and flags that an instruction leaves, where the real CPU does not run it. */
#include "engine/arch/x86_64/instruction.h"

#include <string.h>

enum {
    RESULT_FLAGS = CARRY_FLAG | PARITY_FLAG | ADJUST_FLAG | ZERO_FLAG | SIGN_FLAG | OVERFLOW_FLAG
};

static void set_register(uint64_t *target, size_t size, uint64_t value)
{
    if (size == sizeof(uint32_t))
        *target = 0;
    memcpy(target, &value, size);
}

void instruction_set_result(struct saved_registers *registers,
                            const struct instruction *instruction, uint64_t value)
{
    uint64_t *target = &registers->general[instruction->result_register];
    if (instruction->result_bytes && instruction->result_is_high_byte)
        ((uint8_t *)target)[1] = (uint8_t)value;
    else
        set_register(target, instruction->result_bytes, value);
}

static void set_flags(struct saved_registers *registers, uint64_t which, uint64_t flags)
{
    registers->flags = (registers->flags & ~which) | (flags & which);
}

void instruction_set_carry_alone(struct saved_registers *registers)
{
    set_flags(registers, RESULT_FLAGS, CARRY_FLAG);
}

static uint64_t flags_of(enum update_kind kind, size_t size, uint64_t left, uint64_t right,
                         bool carry)
{
    uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    uint64_t result = kind == UPDATE_AND  ? left & right
                      : kind == UPDATE_OR ? left | right
                                          : left ^ right;
    uint64_t carries = 0; /* out of each bit; borrows for a subtraction */
    if (kind == UPDATE_ADD) {
        result = left + right + carry;
        carries = (left & right) | ((left | right) & ~result);
    } else if (kind == UPDATE_SUB) {
        result = left - right - carry;
        carries = (~left & right) | ((~left | right) & result);
    }
    return (carries & sign ? CARRY_FLAG : 0U) |
           ((carries ^ carries << 1) & sign ? OVERFLOW_FLAG : 0U) | (carries << 1 & ADJUST_FLAG) |
           (result & sign ? SIGN_FLAG : 0U) | (result & (2 * sign - 1) ? 0U : ZERO_FLAG) |
           (__builtin_parity((uint8_t)result) ? 0U : PARITY_FLAG);
}

static void finish_compare_exchange(struct saved_registers *registers,
                                    const struct instruction *instruction, engine_word found)
{
    uint64_t *general = registers->general;
    size_t size = instruction->size;
    if (instruction->flags == FLAGS_ARITHMETIC) {
        set_flags(registers, RESULT_FLAGS,
                  flags_of(UPDATE_SUB, size, general[RAX], (uint64_t)found, false));
        if (!(registers->flags & ZERO_FLAG))
            set_register(&general[RAX], size, (uint64_t)found);
        return;
    }
    set_flags(registers, ZERO_FLAG, found == instruction->expected ? ZERO_FLAG : 0);
    if (found != instruction->expected) {
        set_register(&general[RAX], size / 2, (uint64_t)found);
        set_register(&general[RDX], size / 2, (uint64_t)(found >> size * 4));
    }
}

void instruction_finish_locked(struct saved_registers *registers,
                               const struct instruction *instruction, engine_word found)
{
    uint64_t value = (uint64_t)found, operand = (uint64_t)instruction->operand;
    enum update_kind update = instruction->update;
    bool carry = instruction->flags == FLAGS_WITH_CARRY && registers->flags & CARRY_FLAG;
    if (instruction->kind == INSTRUCTION_COMPARE_EXCHANGE)
        finish_compare_exchange(registers, instruction, found);
    else if (instruction->kind == INSTRUCTION_NEGATE)
        set_flags(registers, RESULT_FLAGS,
                  flags_of(UPDATE_SUB, instruction->size, 0, value, false));
    else if (instruction->flags == FLAGS_BIT)
        set_flags(registers, CARRY_FLAG,
                  (value & (update == UPDATE_AND ? ~operand : operand)) != 0);
    else if (instruction->flags != FLAGS_KEPT)
        set_flags(registers,
                  instruction->flags == FLAGS_BUT_CARRY ? RESULT_FLAGS & ~CARRY_FLAG : RESULT_FLAGS,
                  flags_of(update, instruction->size, value, operand - carry, carry));
    instruction_set_result(registers, instruction, value);
}
