/* What one instruction of a guest is about to do. */
#ifndef A5DES_ENGINE_ARCH_X86_64_INSTRUCTION_H
#define A5DES_ENGINE_ARCH_X86_64_INSTRUCTION_H

#include "engine/kernel.h"

/* As instructions number them. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, REGISTER_COUNT = 16 };

enum {
    CARRY_FLAG = 1 << 0,
    PARITY_FLAG = 1 << 2,
    ADJUST_FLAG = 1 << 4,
    ZERO_FLAG = 1 << 6,
    SIGN_FLAG = 1 << 7,
    DIRECTION_FLAG = 1 << 10,
    OVERFLOW_FLAG = 1 << 11,
};

/* As tools/cc/runtime/instruction.S pushes them, beneath the gate's return address. */
struct saved_registers {
    uint64_t general[REGISTER_COUNT];
    uint64_t spare;
    uint64_t flags;
    uintptr_t pc;
    uint64_t mark_flags;
};

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_LOAD,
    INSTRUCTION_STORE,       /* of `operand` */
    INSTRUCTION_OTHER_STORE, /* of a value that is not known before it */
    INSTRUCTION_LOAD_AND_STORE,
    INSTRUCTION_PLAIN,  /* a block's copy or fill, or the store of a condition */
    INSTRUCTION_UPDATE, /* locked, as are the next two */
    INSTRUCTION_NEGATE,
    INSTRUCTION_COMPARE_EXCHANGE,
    INSTRUCTION_FENCE,
    INSTRUCTION_PAUSE,
    INSTRUCTION_CLOCK,
    INSTRUCTION_CLOCK_AND_CPU,
    INSTRUCTION_CPU,
    INSTRUCTION_RANDOM,
    INSTRUCTION_IDENTIFY,
    INSTRUCTION_ENABLED_STATE,
    INSTRUCTION_SYSTEM_CALL,
    INSTRUCTION_THREAD_POINTER,
    INSTRUCTION_UNSUPPORTED,
};

/* How a locked instruction sets the flags. */
enum flags_rule {
    FLAGS_KEPT,
    FLAGS_ARITHMETIC,
    FLAGS_WITH_CARRY, /* the same, where the operand includes the carry flag */
    FLAGS_BUT_CARRY,
    FLAGS_BIT,
    FLAGS_PAIR_EQUAL,
};

struct instruction {
    enum instruction_kind kind;
    const char *name;
    uint32_t length;
    void *address;      /* for a plain one, what it writes, or NULL */
    const void *source; /* what a plain one reads, or NULL */
    size_t size;
    enum update_kind update;
    bool takes_lock;       /* an exchange or a test-and-set, as spin locks use */
    enum step_order order; /* of a fence */
    engine_word operand, expected;
    uint32_t result_register, result_bytes;
    bool result_is_high_byte;
    enum flags_rule flags;
};

/* Of the instruction at registers->pc. */
struct instruction instruction_decode(const struct saved_registers *registers);
/* Gives the value to the instruction's result register, if it has one, as the CPU would. */
void instruction_set_result(struct saved_registers *registers,
                            const struct instruction *instruction, uint64_t value);
/* Sets the registers and flags as a locked instruction does that finds this value. */
void instruction_finish_locked(struct saved_registers *registers,
                               const struct instruction *instruction, engine_word found);
/* The flags of a successful rdrand. */
void instruction_set_carry_alone(struct saved_registers *registers);
/* cpuid, for a CPU that is the same on every real one. */
void instruction_identify(struct saved_registers *registers, uint32_t cpu, uint32_t cpu_count);

/* Calls the function, and leaves every vector and floating-point register as it was. */
void call_keeping_vectors(struct saved_registers *registers,
                          void (*function)(struct saved_registers *registers));
/* The same where the caller can have values only in xmm0 to xmm15 and on the x87 stack. */
void call_keeping_sse(struct saved_registers *registers,
                      void (*function)(struct saved_registers *registers));

#endif
