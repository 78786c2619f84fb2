/* The fixed address space. Gates and stacks lie below the guest layer's part. */
#ifndef A5DES_ENGINE_BASE_SPACE_H
#define A5DES_ENGINE_BASE_SPACE_H

#include "engine/kernel.h"

#define SPACE_BEGIN ((uintptr_t)0x200000000000)
#define GATES_BEGIN SPACE_BEGIN
#define ENGINE_STACKS_BEGIN (SPACE_BEGIN + ((uintptr_t)1 << 30))
#define STACKS_BEGIN (SPACE_BEGIN + ((uintptr_t)4 << 30))
enum { STACK_SLOT_BYTES = 256 << 20 };

/* Maps zeroed memory at a fixed address, or calls arena_exhausted. */
void *space_map(uintptr_t address, size_t size);

static inline bool is_guest_address(uintptr_t address)
{
    return address - SPACE_BEGIN < ENGINE_GUEST_SPACE_END - SPACE_BEGIN;
}

static inline bool is_guest_code(uintptr_t pc)
{
    return pc >= ENGINE_GUEST_SPACE_BEGIN && pc < ENGINE_GUEST_SPACE_END;
}

#endif
