/* A guest's stack is mapped only as far down as it has been touched, and grows at a fault. That
 * tells exactly how much must be cleared for the next thread, whatever code wrote there, and
 * thousands of 8 MiB stacks still fit under a cap on address space. */
#include "engine/schedule/stack.h"

#include "engine/base/arena.h"
#include "engine/base/space.h"
#include "engine/engine.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

enum {
    /* What a stack leaves of its slot is never mapped, so that no large frame jumps the guard. */
    STACK_BYTES_MAX = STACK_SLOT_BYTES - (32 << 20),
    DEFAULT_BYTES = 8 << 20,
    FIRST_MAPPED_BYTES = 8 << 10,
    KEPT_MAPPED_BYTES_MAX = 64 << 10,
    /* A variadic gate copies this much from above its caller's frame. */
    HEADROOM_BYTES = 1024,
    /* Tops at different pages of their slots do not compete for one entry of the TLB. */
    STAGGERED_PAGES = 256,
    /* So many stacks rest before one is used again, so that a late access finds it dead. */
    RESTING_STACKS = 8,
    /* An ending thread keeps its stacks until it has handed over. */
    SLOTS = ENGINE_LIVE_THREADS_MAX + RESTING_STACKS + 1,
    ENGINE_SLOT_BYTES = 128 << 10,
    ENGINE_STACK_BYTES = 96 << 10,
};

_Static_assert(STACKS_BEGIN + SLOTS * (uintptr_t)STACK_SLOT_BYTES <= ENGINE_GUEST_SPACE_BEGIN, "");
_Static_assert(ENGINE_STACKS_BEGIN + SLOTS * (uintptr_t)ENGINE_SLOT_BYTES <= STACKS_BEGIN, "");

static struct stack stacks[SLOTS];
static uint32_t engine_stacks_mapped;

static struct {
    uint32_t taken, resting;
    struct stack *oldest_free, *newest_free;
    uint32_t engine_stacks_taken;
    VECTOR(void *) free_engine_stacks;
} pool;

static void map_down_to(struct stack *stack, size_t size)
{
    size_t more = size - stack->mapped_bytes;
    /* A huge page for each stack would cost more to clear than the whole run. */
    madvise(space_map(stack->top - size, more), more, MADV_NOHUGEPAGE);
    stack->mapped_bytes = size;
}

static void unmap_below(struct stack *stack, size_t size)
{
    if (stack->mapped_bytes > size) {
        munmap((void *)(stack->top - stack->mapped_bytes), stack->mapped_bytes - size);
        stack->mapped_bytes = size;
    }
}

void stacks_reset(void)
{
    pool = (__typeof__(pool)){0};
}

static struct stack *take_slot(void)
{
    if (pool.resting > RESTING_STACKS) {
        struct stack *stack = pool.oldest_free;
        pool.oldest_free = stack->next_free;
        pool.resting--;
        if (stack->dead_low)
            engine_memory_renew((void *)stack->dead_low, stack->top - stack->dead_low);
        return stack;
    }
    assert(pool.taken < SLOTS);
    uintptr_t index = pool.taken++;
    stacks[index].top =
        STACKS_BEGIN + (index + 1) * STACK_SLOT_BYTES - (1 + index % STAGGERED_PAGES) * PAGE_BYTES;
    return &stacks[index];
}

struct stack *stack_take(struct thread *owner, struct stack_request request)
{
    struct stack *stack = take_slot();
    size_t size = request.size ? request.size : DEFAULT_BYTES;
    stack->owner = owner;
    stack->in_use = true;
    stack->dead_low = 0;
    stack->lent = request.memory != NULL;
    stack->capped = !stack->lent && size > STACK_BYTES_MAX;
    if (stack->lent) {
        stack->begin = (uintptr_t)request.memory;
        stack->end = stack->begin + size;
    } else {
        size = stack->capped ? STACK_BYTES_MAX : (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
        stack->begin = stack->top - size;
        stack->end = stack->top;
        /* An overflow must fault, however far an earlier thread of this slot went. */
        unmap_below(stack, size < KEPT_MAPPED_BYTES_MAX ? size : KEPT_MAPPED_BYTES_MAX);
        if (stack->mapped_bytes)
            memset((void *)(stack->top - stack->mapped_bytes), 0, stack->mapped_bytes);
        else
            map_down_to(stack, FIRST_MAPPED_BYTES);
    }
    stack->first_sp = (stack->end - HEADROOM_BYTES) / 16 * 16;
    return stack;
}

void stack_give_back(struct stack *stack, uintptr_t low)
{
    stack->in_use = false;
    if (!stack->lent) {
        stack->dead_low = low < stack->begin ? stack->begin : low;
        unmap_below(stack, KEPT_MAPPED_BYTES_MAX);
    }
    stack->next_free = NULL;
    *(pool.resting++ ? &pool.newest_free->next_free : &pool.oldest_free) = stack;
    pool.newest_free = stack;
}

struct stack *stack_at(uintptr_t address)
{
    uintptr_t index = (address - STACKS_BEGIN) / STACK_SLOT_BYTES;
    return index < pool.taken ? &stacks[index] : NULL;
}

struct thread *stack_owner(uintptr_t address)
{
    const struct stack *stack = stack_at(address);
    return stack && stack->in_use ? stack->owner : NULL;
}

bool stack_grow(uintptr_t address)
{
    struct stack *stack = stack_at(address);
    if (!stack || stack->lent || address < stack->begin ||
        address >= stack->top - stack->mapped_bytes)
        return false;
    size_t size = 2 * stack->mapped_bytes;
    while (size < stack->top - address)
        size *= 2;
    map_down_to(stack, size < stack->top - stack->begin ? size : stack->top - stack->begin);
    return true;
}

void *engine_stack_take(void)
{
    if (pool.free_engine_stacks.count)
        return pool.free_engine_stacks.items[--pool.free_engine_stacks.count];
    uintptr_t top =
        ENGINE_STACKS_BEGIN + (pool.engine_stacks_taken + UINT64_C(1)) * ENGINE_SLOT_BYTES;
    if (pool.engine_stacks_taken == engine_stacks_mapped) {
        space_map(top - ENGINE_STACK_BYTES, ENGINE_STACK_BYTES);
        engine_stacks_mapped++;
    }
    pool.engine_stacks_taken++;
    return (void *)top;
}

void engine_stack_give_back(void *top)
{
    *VECTOR_PUSH(pool.free_engine_stacks) = top;
}
