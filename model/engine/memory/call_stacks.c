#include "engine/memory/call_stacks.h"

#include "engine/base/hash.h"
#include "engine/base/table.h"
#include "engine/schedule/gate.h"
#include "engine/schedule/machine.h"

#include <string.h>

/* As many as ThreadSanitizer reports. */
enum { FRAMES_MAX = 256 };

static struct call_stacks {
    VECTOR(struct call_stack) list;
    struct table numbers; /* by hash */
    uint64_t latest_step;
    uint32_t latest_number;
} stacks;

void call_stacks_reset(void)
{
    stacks = (struct call_stacks){0};
}

uint32_t call_stack_number(const struct thread *thread)
{
    uintptr_t pcs[FRAMES_MAX];
    uint32_t count = gate_return_addresses(thread, pcs, FRAMES_MAX);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash = hash_mix(hash, pcs[i]);
    uint32_t *number = table_at(&stacks.numbers, hash);
    if (!*number) {
        const uintptr_t *kept = memcpy(arena_take(count * sizeof *pcs), pcs, count * sizeof *pcs);
        *VECTOR_PUSH(stacks.list) = (struct call_stack){.count = count, .pc = kept};
        *number = stacks.list.count;
    }
    return *number;
}

uint32_t call_stack_of_step(const struct thread *thread)
{
    if (stacks.latest_step != machine.steps) {
        stacks.latest_step = machine.steps;
        stacks.latest_number = call_stack_number(thread);
    }
    return stacks.latest_number;
}

struct call_stack call_stack_get(uint32_t thread, uint32_t number)
{
    struct call_stack stack = stacks.list.items[number - 1];
    stack.thread = thread;
    return stack;
}
