#include "engine/arch/x86_64/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
    CACHE_ENTRIES = 512,
    /* In glibc's block at the thread pointer, the words that point to the block itself. */
    SELF_POINTER_OFFSET = 0,
    THREAD_HANDLE_OFFSET = 16,
};

/* It follows from the bytes alone, so it holds for any guest and any run. */
struct decoded {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static const struct decoded *decode(uintptr_t pc)
{
    static struct decoded cache[CACHE_ENTRIES];
    struct decoded *entry = &cache[pc % CACHE_ENTRIES];
    const uint8_t *code = (const uint8_t *)pc;
    if (entry->instruction.length && memcmp(entry->bytes, code, entry->instruction.length) == 0)
        return entry;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, sizeof entry->bytes,
                                             &entry->instruction, entry->operands))) {
        entry->instruction.length = 0;
        return NULL;
    }
    memcpy(entry->bytes, code, entry->instruction.length);
    return entry;
}

static uint32_t register_number(ZydisRegister name)
{
    return (uint32_t)(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) -
                      ZYDIS_REGISTER_RAX);
}

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

/* Its upper bits are those of the enclosing register. */
static uint64_t register_value(const struct saved_registers *registers, ZydisRegister name)
{
    uint32_t number = register_number(name);
    return number < REGISTER_COUNT ? registers->general[number] >> (is_high_byte(name) ? 8 : 0) : 0;
}

static bool is_integer(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ||
           (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            register_number(operand->reg.value) < REGISTER_COUNT);
}

static uint64_t integer_value(const struct saved_registers *registers,
                              const ZydisDecodedOperand *operand)
{
    if (!is_integer(operand))
        return 0;
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE
               ? operand->imm.value.u
               : register_value(registers, operand->reg.value);
}

static char *effective_address(const struct saved_registers *registers,
                               const struct decoded *decoded, const ZydisDecodedOperand *memory)
{
    uint64_t base = memory->mem.base == ZYDIS_REGISTER_RIP
                        ? registers->pc + decoded->instruction.length
                        : register_value(registers, memory->mem.base);
    uint64_t address = base + register_value(registers, memory->mem.index) * memory->mem.scale +
                       (uint64_t)memory->mem.disp.value;
    return (char *)(decoded->instruction.address_width == 32 ? (uint32_t)address : address);
}

static void describe_without_memory(const struct decoded *decoded, struct instruction *result)
{
    static const struct {
        ZydisMnemonic mnemonic;
        enum instruction_kind kind;
        enum step_order order;
    } table[] = {
        {ZYDIS_MNEMONIC_PAUSE, .kind = INSTRUCTION_PAUSE},
        {ZYDIS_MNEMONIC_MFENCE, INSTRUCTION_FENCE, ORDER_SEQ_CST},
        {ZYDIS_MNEMONIC_LFENCE, INSTRUCTION_FENCE, ORDER_ACQUIRE},
        {ZYDIS_MNEMONIC_SFENCE, INSTRUCTION_FENCE, ORDER_RELEASE},
        {ZYDIS_MNEMONIC_RDTSC, .kind = INSTRUCTION_CLOCK},
        {ZYDIS_MNEMONIC_RDTSCP, .kind = INSTRUCTION_CLOCK_AND_CPU},
        {ZYDIS_MNEMONIC_RDPID, .kind = INSTRUCTION_CPU},
        {ZYDIS_MNEMONIC_RDRAND, .kind = INSTRUCTION_RANDOM},
        {ZYDIS_MNEMONIC_RDSEED, .kind = INSTRUCTION_RANDOM},
        {ZYDIS_MNEMONIC_CPUID, .kind = INSTRUCTION_IDENTIFY},
        {ZYDIS_MNEMONIC_XGETBV, .kind = INSTRUCTION_ENABLED_STATE},
        {ZYDIS_MNEMONIC_SYSCALL, .kind = INSTRUCTION_SYSTEM_CALL},
        {ZYDIS_MNEMONIC_RDFSBASE, .kind = INSTRUCTION_THREAD_POINTER},
        {ZYDIS_MNEMONIC_WRFSBASE, .kind = INSTRUCTION_UNSUPPORTED},
        {ZYDIS_MNEMONIC_SYSENTER, .kind = INSTRUCTION_UNSUPPORTED},
        {ZYDIS_MNEMONIC_RDPMC, .kind = INSTRUCTION_UNSUPPORTED},
        {ZYDIS_MNEMONIC_XBEGIN, .kind = INSTRUCTION_UNSUPPORTED},
        {ZYDIS_MNEMONIC_UMWAIT, .kind = INSTRUCTION_UNSUPPORTED},
        {ZYDIS_MNEMONIC_TPAUSE, .kind = INSTRUCTION_UNSUPPORTED},
    };
    enum { SYSTEM_CALL_INTERRUPT = 0x80 };
    ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (table[i].mnemonic == mnemonic) {
            result->kind = table[i].kind;
            result->order = table[i].order;
        }
    }
    if (mnemonic == ZYDIS_MNEMONIC_INT && decoded->operands[0].imm.value.u == SYSTEM_CALL_INTERRUPT)
        result->kind = INSTRUCTION_UNSUPPORTED;
}

static void describe_string(const struct saved_registers *registers, const struct decoded *decoded,
                            struct instruction *result)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    size_t element = instruction->operand_width / 8U;
    /* How far a search or a comparison goes depends on the data; only its first element is sure. */
    bool searches = instruction->attributes & (ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    size_t count = registers->general[RCX];
    if (!(instruction->attributes & ZYDIS_ATTRIB_HAS_REP))
        count = !searches || count;
    result->kind = count ? INSTRUCTION_PLAIN : INSTRUCTION_OTHER;
    result->size = count * element;
    size_t before = registers->flags & DIRECTION_FLAG ? result->size - element : 0;
    for (int i = 0; i < instruction->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        char *begin = effective_address(registers, decoded, operand) - before;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            result->address = begin;
        else
            result->source = begin;
    }
}

/* A bit's number in a register is signed, and reaches beyond the operand. */
static void locate_bit(const ZydisDecodedOperand *number, struct instruction *result)
{
    unsigned bits = (unsigned)result->size * 8;
    if (number->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        int64_t bit = (int64_t)((uint64_t)result->operand << (64 - bits)) >> (64 - bits);
        result->address = (char *)result->address + ((bit >> 3) & -(int64_t)result->size);
    }
    result->operand = (engine_word)1 << (result->operand % bits);
}

static void describe_compare_exchange(const struct saved_registers *registers,
                                      ZydisMnemonic mnemonic, struct instruction *result)
{
    const uint64_t *general = registers->general;
    result->kind = INSTRUCTION_COMPARE_EXCHANGE;
    result->expected = general[RAX];
    if (mnemonic != ZYDIS_MNEMONIC_CMPXCHG)
        result->flags = FLAGS_PAIR_EQUAL;
    if (mnemonic == ZYDIS_MNEMONIC_CMPXCHG8B) {
        result->expected = general[RDX] << 32 | (uint32_t)general[RAX];
        result->operand = general[RCX] << 32 | (uint32_t)general[RBX];
    } else if (mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B) {
        result->expected = (engine_word)general[RDX] << 64 | general[RAX];
        result->operand = (engine_word)general[RCX] << 64 | general[RBX];
    }
}

static void describe_locked(const struct saved_registers *registers, ZydisMnemonic mnemonic,
                            struct instruction *result)
{
    engine_word carry = registers->flags & CARRY_FLAG;
    engine_word operand = result->operand;
    result->takes_lock = mnemonic == ZYDIS_MNEMONIC_XCHG || mnemonic == ZYDIS_MNEMONIC_CMPXCHG ||
                         mnemonic == ZYDIS_MNEMONIC_BTS;
    const struct {
        ZydisMnemonic mnemonic;
        enum update_kind update;
        engine_word operand;
        enum flags_rule flags;
    } table[] = {
        {ZYDIS_MNEMONIC_XCHG, UPDATE_SWAP, operand, FLAGS_KEPT},
        {ZYDIS_MNEMONIC_XADD, UPDATE_ADD, operand, FLAGS_ARITHMETIC},
        {ZYDIS_MNEMONIC_ADD, UPDATE_ADD, operand, FLAGS_ARITHMETIC},
        {ZYDIS_MNEMONIC_ADC, UPDATE_ADD, operand + carry, FLAGS_WITH_CARRY},
        {ZYDIS_MNEMONIC_INC, UPDATE_ADD, 1, FLAGS_BUT_CARRY},
        {ZYDIS_MNEMONIC_SUB, UPDATE_SUB, operand, FLAGS_ARITHMETIC},
        {ZYDIS_MNEMONIC_SBB, UPDATE_SUB, operand + carry, FLAGS_WITH_CARRY},
        {ZYDIS_MNEMONIC_DEC, UPDATE_SUB, 1, FLAGS_BUT_CARRY},
        {ZYDIS_MNEMONIC_AND, UPDATE_AND, operand, FLAGS_ARITHMETIC},
        {ZYDIS_MNEMONIC_BTR, UPDATE_AND, ~operand, FLAGS_BIT},
        {ZYDIS_MNEMONIC_OR, UPDATE_OR, operand, FLAGS_ARITHMETIC},
        {ZYDIS_MNEMONIC_BTS, UPDATE_OR, operand, FLAGS_BIT},
        {ZYDIS_MNEMONIC_XOR, UPDATE_XOR, operand, FLAGS_ARITHMETIC},
        {ZYDIS_MNEMONIC_BTC, UPDATE_XOR, operand, FLAGS_BIT},
        {ZYDIS_MNEMONIC_NOT, UPDATE_XOR, ~(engine_word)0, FLAGS_KEPT},
    };
    if (mnemonic != ZYDIS_MNEMONIC_XCHG && mnemonic != ZYDIS_MNEMONIC_XADD)
        result->result_bytes = 0;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (table[i].mnemonic == mnemonic) {
            result->kind = INSTRUCTION_UPDATE;
            result->update = table[i].update;
            result->operand = table[i].operand;
            result->flags = table[i].flags;
            return;
        }
    }
    result->flags = FLAGS_ARITHMETIC;
    if (mnemonic == ZYDIS_MNEMONIC_NEG)
        result->kind = INSTRUCTION_NEGATE;
    else
        describe_compare_exchange(registers, mnemonic, result);
}

/* "lock addl $0, (%rsp)" is a cheaper mfence. The word is nobody's, and may be another variable. */
static bool is_fence_on_stack(const ZydisDecodedOperand *memory, const struct instruction *locked)
{
    return memory->mem.base == ZYDIS_REGISTER_RSP && locked->kind == INSTRUCTION_UPDATE &&
           (locked->update == UPDATE_ADD || locked->update == UPDATE_OR) && !locked->operand;
}

static void describe_thread_access(const struct decoded *decoded, struct instruction *result)
{
    uintptr_t offset = (uintptr_t)result->address;
    bool identifies = decoded->instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
                      decoded->operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                      decoded->operands[1].mem.segment == ZYDIS_REGISTER_FS &&
                      (offset == SELF_POINTER_OFFSET || offset == THREAD_HANDLE_OFFSET);
    result->kind = identifies ? INSTRUCTION_THREAD_POINTER : INSTRUCTION_UNSUPPORTED;
    result->name = "an access through the thread pointer";
}

static void describe_access(const struct saved_registers *registers, const struct decoded *decoded,
                            const ZydisDecodedOperand *memory, struct instruction *result)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    const ZydisDecodedOperand *other = &decoded->operands[memory == decoded->operands];
    bool reads = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    bool writes = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    result->address = effective_address(registers, decoded, memory);
    result->size = memory->size / 8U;
    result->operand = integer_value(registers, other);
    if (instruction->meta.category == ZYDIS_CATEGORY_BITBYTE)
        locate_bit(other, result);

    if (memory->mem.segment == ZYDIS_REGISTER_FS || memory->mem.segment == ZYDIS_REGISTER_GS) {
        describe_thread_access(decoded, result);
    } else if (instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
               instruction->mnemonic == ZYDIS_MNEMONIC_XCHG) {
        describe_locked(registers, instruction->mnemonic, result);
        if (is_fence_on_stack(memory, result) && other->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            *result = (struct instruction){INSTRUCTION_FENCE, .order = ORDER_SEQ_CST};
    } else if (instruction->meta.category == ZYDIS_CATEGORY_SETCC) {
        result->kind = INSTRUCTION_PLAIN;
    } else if (instruction->mnemonic == ZYDIS_MNEMONIC_MOV && writes && is_integer(other)) {
        result->kind = INSTRUCTION_STORE;
    } else if (writes) {
        result->kind = reads ? INSTRUCTION_LOAD_AND_STORE : INSTRUCTION_OTHER_STORE;
    } else if (reads) {
        result->kind = INSTRUCTION_LOAD;
    }
}

/* Hints touch nothing, and what a masked access touches is not its operand's size. */
static bool touches_its_operand(const struct decoded *decoded)
{
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    ZydisInstructionCategory category = instruction->meta.category;
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    return category != ZYDIS_CATEGORY_PREFETCH && category != ZYDIS_CATEGORY_WIDENOP &&
           instruction->avx.mask.mode <= ZYDIS_MASK_MODE_DISABLED && !strstr(name, "maskmov") &&
           strncmp(name, "cl", 2) != 0;
}

struct instruction instruction_decode(const struct saved_registers *registers)
{
    const struct decoded *decoded = decode(registers->pc);
    if (!decoded)
        return (struct instruction){.kind = INSTRUCTION_OTHER};
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    struct instruction result = {.name = ZydisMnemonicGetString(instruction->mnemonic),
                                 .length = instruction->length};
    const ZydisDecodedOperand *memory = NULL;
    for (int i = 0; i < instruction->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
            memory = operand;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_integer(operand)) {
            result.result_register = register_number(operand->reg.value);
            result.result_is_high_byte = is_high_byte(operand->reg.value);
            result.result_bytes = operand->size / 8U;
        }
    }
    if (instruction->meta.category == ZYDIS_CATEGORY_STRINGOP)
        describe_string(registers, decoded, &result);
    else if (!memory)
        describe_without_memory(decoded, &result);
    else if (touches_its_operand(decoded))
        describe_access(registers, decoded, memory, &result);
    return result;
}
