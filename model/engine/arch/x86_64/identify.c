/* The simulated CPU's answers to cpuid. It has x86-64-v2 and the instructions that we simulate, and
 * no more, so that a guest chooses the same code on every real machine. */
#include "engine/arch/x86_64/instruction.h"

#include <cpuid.h>
#include <string.h>

#define EXTENDED UINT32_C(0x80000000)

enum {
    LEAF_VENDOR = 0,
    LEAF_FEATURES = 1,
    LEAF_MORE_FEATURES = 7,
    LEAF_TOPOLOGY = 0xB,
    LEAF_CLOCK_RATIO = 0x15,
    CACHE_LINE_BYTES = 64,
    FAMILY_6 = 0x600,
    FEATURE_FPU = 1,
    FEATURE_TSC = 1 << 4,
    FEATURE_CLFLUSH = 1 << 19,
    FEATURE_SYSCALL = 1 << 11,
    FEATURE_RDTSCP = 1 << 27,
    FEATURE_INVARIANT_TSC = 1 << 8,
    TICKS_IN_A_SECOND = 1000000000,
    ADDRESS_BITS = 48 << 8 | 46, /* virtual and physical */
};

struct answer {
    uint32_t eax, ebx, ecx, edx;
};

static struct answer features(uint32_t cpu)
{
    return (struct answer){FAMILY_6, cpu << 24 | CACHE_LINE_BYTES / 8 << 8,
                           bit_SSE3 | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 |
                               bit_POPCNT | bit_RDRND,
                           FEATURE_FPU | FEATURE_TSC | bit_CMPXCHG8B | bit_CMOV | FEATURE_CLFLUSH |
                               bit_MMX | bit_FXSAVE | bit_SSE | bit_SSE2};
}

/* One thread in each core, and all the cores in one package. */
static struct answer topology(uint32_t level, uint32_t cpu, uint32_t cpu_count)
{
    enum { CORE_NUMBER_BITS = 12 };
    if (level > 1)
        return (struct answer){.ecx = level & UINT8_MAX, .edx = cpu};
    return (struct answer){level ? CORE_NUMBER_BITS : 0, level ? cpu_count : 1,
                           (level + 1) << 8 | level, cpu};
}

static struct answer ask(uint32_t leaf, uint32_t subleaf, uint32_t cpu, uint32_t cpu_count)
{
    static const char brand[3 * sizeof(struct answer)] = "a5des virtual CPU @ 1.00GHz";
    struct answer answer = {0};
    switch (leaf) {
    case LEAF_VENDOR:
        return (struct answer){LEAF_CLOCK_RATIO, signature_INTEL_ebx, signature_INTEL_ecx,
                               signature_INTEL_edx};
    case LEAF_FEATURES:
        return features(cpu);
    case LEAF_MORE_FEATURES:
        return (struct answer){.ebx = subleaf ? 0 : bit_RDSEED};
    case LEAF_TOPOLOGY:
        return topology(subleaf, cpu, cpu_count);
    case LEAF_CLOCK_RATIO:
        return (struct answer){1, 1, TICKS_IN_A_SECOND, 0};
    case EXTENDED:
        return (struct answer){.eax = EXTENDED + 8};
    case EXTENDED + 1:
        return (struct answer){.ecx = bit_LAHF_LM,
                               .edx = FEATURE_SYSCALL | FEATURE_RDTSCP | bit_LM};
    case EXTENDED + 2:
    case EXTENDED + 3:
    case EXTENDED + 4:
        memcpy(&answer, brand + (leaf - EXTENDED - 2) * sizeof answer, sizeof answer);
        return answer;
    case EXTENDED + 6:
        return (struct answer){.ecx = CACHE_LINE_BYTES};
    case EXTENDED + 7:
        return (struct answer){.edx = FEATURE_INVARIANT_TSC};
    case EXTENDED + 8:
        return (struct answer){.eax = ADDRESS_BITS};
    default:
        return answer;
    }
}

void instruction_identify(struct saved_registers *registers, uint32_t cpu, uint32_t cpu_count)
{
    uint64_t *general = registers->general;
    struct answer answer = ask((uint32_t)general[RAX], (uint32_t)general[RCX], cpu, cpu_count);
    general[RAX] = answer.eax;
    general[RBX] = answer.ebx;
    general[RCX] = answer.ecx;
    general[RDX] = answer.edx;
}
