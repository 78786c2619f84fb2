#include "engine/schedule/stack.h"

#include "engine/base/space.h"
#include "engine/schedule/thread.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

/* The first stacks have Linux's size. Thousands of those would not fit under a cap on memory. */
enum {
    LARGE_STACKS = 32,
    LARGE_STACK_BYTES = 8 << 20,
    SMALL_STACK_BYTES = 256 << 10,
    ENGINE_STACK_BYTES = 96 << 10,
    /* Unmapped, so that an overflow crashes even in a function with a large frame. */
    GAP_BYTES = 256 << 10,
    /* A variadic gate copies this much from above its caller's frame. */
    HEADROOM_BYTES = 1024,
    BLOCK_BYTES = 512,
    UNMAP_ABOVE_BYTES = 512 << 10,
};

/* One more than the limit, since an ending thread keeps its stack until it has handed over. */
static struct stack stacks[ENGINE_LIVE_THREADS_MAX + 1];
static uint32_t mapped, taken;
static struct stack *free_stacks;

void stacks_reset(void)
{
    taken = 0;
    free_stacks = NULL;
}

static void map_next(void)
{
    static bool engine_stack_mapped; /* a run that ran out of memory may have got half-way */
    size_t size = mapped < LARGE_STACKS ? LARGE_STACK_BYTES : SMALL_STACK_BYTES;
    uintptr_t bottom = (mapped ? stacks[mapped - 1].end : STACKS_BEGIN) + GAP_BYTES;
    struct stack stack = {.engine_top = bottom + ENGINE_STACK_BYTES};
    stack.begin = stack.engine_top + GAP_BYTES;
    stack.end = stack.begin + size;
    stack.first_sp = stack.end - HEADROOM_BYTES;
    if (!engine_stack_mapped)
        space_map(bottom, ENGINE_STACK_BYTES);
    engine_stack_mapped = true;
    void *memory = space_map(stack.begin, size);
    engine_stack_mapped = false;
    /* A huge page for each stack would cost more to clear than the whole run. */
    if (mapped < LARGE_STACKS)
        madvise(memory, size, MADV_NOHUGEPAGE);
    stacks[mapped++] = stack;
}

struct stack *stack_take(struct thread *owner)
{
    struct stack *stack = free_stacks;
    if (stack) {
        free_stacks = stack->next_free;
    } else {
        assert(taken <= ENGINE_LIVE_THREADS_MAX);
        if (taken == mapped)
            map_next();
        stack = &stacks[taken++];
    }
    stack->owner = owner;
    return stack;
}

struct thread *stack_owner(uintptr_t address)
{
    enum { OVERHEAD_BYTES = 2 * GAP_BYTES + ENGINE_STACK_BYTES };
    size_t index = (address - STACKS_BEGIN) / (OVERHEAD_BYTES + LARGE_STACK_BYTES);
    if (index >= LARGE_STACKS && taken > LARGE_STACKS)
        index = LARGE_STACKS +
                (address - stacks[LARGE_STACKS - 1].end) / (OVERHEAD_BYTES + SMALL_STACK_BYTES);
    return index < taken ? stacks[index].owner : NULL;
}

static bool is_zero(uintptr_t block)
{
    const uint64_t *words = (const uint64_t *)block;
    uint64_t any = 0;
    for (size_t i = 0; i < BLOCK_BYTES / sizeof *words; i++)
        any |= words[i];
    return !any;
}

uintptr_t stack_clean(const struct stack *stack, uintptr_t low)
{
    /* `low` is the deepest step; calls that took none may have gone further. */
    low = low < stack->begin ? stack->begin : low / BLOCK_BYTES * BLOCK_BYTES;
    while (low > stack->begin && !is_zero(low - BLOCK_BYTES))
        low -= BLOCK_BYTES;
    if (stack->end - low > UNMAP_ABOVE_BYTES)
        madvise((void *)stack->begin, stack->end - stack->begin, MADV_DONTNEED);
    else
        memset((void *)low, 0, stack->first_sp - low);
    return low;
}

void stack_give_back(struct stack *stack)
{
    stack->owner = NULL;
    stack->next_free = free_stacks;
    free_stacks = stack;
}
