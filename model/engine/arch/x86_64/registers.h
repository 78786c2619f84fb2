/* What the engine compiles in of x86-64. Include arch.h, not this. */
#ifndef A5DES_ENGINE_ARCH_X86_64_REGISTERS_H
#define A5DES_ENGINE_ARCH_X86_64_REGISTERS_H

#include <emmintrin.h>
#include <stdint.h>

enum { PRESERVED_REGISTERS = 6, FRAME_POINTER_REGISTER = 1, STUB_BYTES = 16 };
/* A function may use this much below the stack pointer. */
enum { RED_ZONE_BYTES = 128 };

/* Four numbers that one instruction works on. */
typedef uint32_t quad __attribute__((vector_size(16), may_alias));

/* A bit for each of the four that a comparison has set. */
static inline uint32_t quad_bits(quad compared)
{
    return (uint32_t)_mm_movemask_ps((__m128)compared);
}

#endif
