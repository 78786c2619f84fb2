/* The steps of marked instructions: see guest/instruction_abi.h. They order as on x86, where a load
 * acquires, a store releases, and a locked update is a full fence.
 *
 * Locked updates and moves to memory are made by the engine, and the real CPU skips them. It runs
 * any other access itself, straight after the step. */
#include "engine/arch/x86_64/instruction.h"
#include "guest/hooks/tolerated.h"
#include "guest/instruction_abi.h"
#include "guest/libc/calls.h"

static engine_word negate(void *address, size_t size)
{
    for (;;) {
        engine_word guess = 0;
        memcpy(&guess, address, size);
        if (engine_compare_exchange(address, size, guess, -guess, ORDER_SEQ_CST, ORDER_SEQ_CST) ==
            guess)
            return guess;
    }
}

static engine_word update(const struct instruction *instruction)
{
    void *address = instruction->address;
    size_t size = instruction->size;
    engine_word found = 0;
    if (instruction->takes_lock)
        lock_word_add(address);
    if (instruction->kind == INSTRUCTION_UPDATE)
        found =
            engine_update(address, size, instruction->update, instruction->operand, ORDER_SEQ_CST);
    else if (instruction->kind == INSTRUCTION_NEGATE)
        found = negate(address, size);
    else
        found = engine_compare_exchange(address, size, instruction->expected, instruction->operand,
                                        ORDER_SEQ_CST, ORDER_SEQ_CST);
    engine_order_fully();
    return found;
}

/* Without the lock prefix, another thread's store can fall between the two, and be lost. */
static void load_and_store(const struct instruction *instruction)
{
    engine_word found = engine_load(instruction->address, instruction->size, ORDER_ACQUIRE);
    engine_ordered_write(instruction->address, instruction->size);
    memcpy(instruction->address, &found, instruction->size);
}

static void access_plainly(const struct instruction *instruction)
{
    /* In the order of the compiler's hooks for a copy, which the engine keeps together. */
    if (instruction->address)
        engine_write(instruction->address, instruction->size);
    if (instruction->source)
        observe_read(instruction->source, instruction->size);
}

static void load(const struct instruction *instruction)
{
    if (!modules_is_constant(this_process()->modules, (uintptr_t)instruction->address))
        engine_ordered_read(instruction->address, instruction->size);
}

static void call_kernel(struct saved_registers *registers, const struct instruction *instruction)
{
    uint64_t *general = registers->general;
    int *error_number = &libc_locals()->error_number;
    int kept = *error_number;
    long result = sim_syscall((long)general[RAX], general[RDI], general[RSI], general[RDX],
                              general[R10], general[R8], general[R9]);
    general[RAX] = (uint64_t)(result == -1 ? -*error_number : result);
    general[RCX] = registers->pc + instruction->length;
    general[R11] = registers->flags;
    *error_number = kept;
}

static void give_pair(struct saved_registers *registers, uint64_t value)
{
    registers->general[RAX] = (uint32_t)value;
    registers->general[RDX] = value >> 32;
}

static uint64_t random_word(void)
{
    uint64_t high = engine_random(UINT64_C(1) << 32);
    return high << 32 | engine_random(UINT64_C(1) << 32);
}

/* In the real CPU's place. */
static void simulate(struct saved_registers *registers, const struct instruction *instruction)
{
    enum { X87_AND_SSE = 3 };
    switch (instruction->kind) {
    case INSTRUCTION_STORE:
        engine_store(instruction->address, instruction->size, instruction->operand, ORDER_RELEASE);
        break;
    case INSTRUCTION_UPDATE:
    case INSTRUCTION_NEGATE:
    case INSTRUCTION_COMPARE_EXCHANGE:
        instruction_finish_locked(registers, instruction, update(instruction));
        break;
    case INSTRUCTION_PAUSE:
        engine_spin_hint();
        break;
    case INSTRUCTION_CLOCK:
        give_pair(registers, (uint64_t)engine_clock());
        break;
    case INSTRUCTION_CLOCK_AND_CPU:
        give_pair(registers, (uint64_t)engine_clock());
        registers->general[RCX] = engine_cpu();
        break;
    case INSTRUCTION_CPU:
        instruction_set_result(registers, instruction, engine_cpu());
        break;
    case INSTRUCTION_RANDOM:
        instruction_set_result(registers, instruction, random_word());
        instruction_set_carry_alone(registers);
        break;
    case INSTRUCTION_IDENTIFY:
        engine_fence(ORDER_SEQ_CST);
        instruction_identify(registers, engine_cpu(), engine_cpu_count());
        break;
    case INSTRUCTION_ENABLED_STATE:
        give_pair(registers, X87_AND_SSE);
        break;
    case INSTRUCTION_SYSTEM_CALL:
        call_kernel(registers, instruction);
        break;
    case INSTRUCTION_THREAD_POINTER:
        instruction_set_result(registers, instruction, sim_pthread_self());
        break;
    default:
        stop_unsupported(instruction->name);
    }
    registers->pc += instruction->length;
}

static void take_step(struct saved_registers *registers)
{
    struct instruction instruction = instruction_decode(registers);
    if (registers->mark_flags & MARK_MAY_RACE)
        tolerate_site(registers->pc);
    switch (instruction.kind) {
    case INSTRUCTION_OTHER:
        break;
    case INSTRUCTION_LOAD:
        load(&instruction);
        break;
    case INSTRUCTION_OTHER_STORE:
        engine_ordered_write(instruction.address, instruction.size);
        break;
    case INSTRUCTION_LOAD_AND_STORE:
        load_and_store(&instruction);
        break;
    case INSTRUCTION_PLAIN:
        access_plainly(&instruction);
        if (registers->mark_flags & MARK_MAY_RACE)
            engine_end_stretch();
        break;
    case INSTRUCTION_FENCE:
        engine_fence(instruction.order);
        break;
    default:
        simulate(registers, &instruction);
    }
}

static void instruction_step(struct saved_registers *registers)
{
    /* The engine takes the gate's return address for the step's place. */
    uintptr_t *return_address = (uintptr_t *)registers - 1;
    uintptr_t kept = *return_address;
    *return_address = registers->pc;
    /* A loop whose count the engine cannot see must never seem to repeat itself. */
    if (registers->mark_flags & MARK_VECTOR_STATE)
        registers->spare = engine_step_index();
    if (registers->mark_flags & MARK_SSE_ALONE)
        call_keeping_sse(registers, take_step);
    else
        call_keeping_vectors(registers, take_step);
    registers->spare = 0;
    *return_address = kept;
}

const struct import instruction_imports[] = {
    IMPORT_AS(MARK_FUNCTION "_step", instruction_step, GATE_VOID),
    {0},
};
