#include "guest/os/stacks.h"

#include "engine/kernel.h"

#include <glib.h>
#include <string.h>

/* The table is kept from run to run while it is small. A run then has room for the same number
 * of new stacks whatever ran before, give or take these few. */
enum { STACKS_KEPT_MAX = 4096, STACKS_MAX = 1 << 20 };

static GHashTable *numbers;
static GPtrArray *stacks;

static guint hash_stack(gconstpointer key)
{
    const struct backtrace *stack = key;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < stack->count; i++)
        hash = (hash + stack->pc[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

static gboolean same_stack(gconstpointer first, gconstpointer second)
{
    const struct backtrace *one = first;
    const struct backtrace *other = second;
    return one->count == other->count &&
           memcmp(one->pc, other->pc, one->count * sizeof *one->pc) == 0;
}

void stacks_begin_run(void)
{
    if (!stacks) {
        numbers = g_hash_table_new(hash_stack, same_stack);
        stacks = g_ptr_array_new_with_free_func(g_free);
    } else if (stacks->len > STACKS_KEPT_MAX) {
        g_hash_table_remove_all(numbers);
        g_ptr_array_set_size(stacks, 0);
    }
}

uint32_t stacks_capture(void)
{
    struct backtrace stack;
    engine_backtrace(&stack);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, &stack));
    if (number != NO_STACK || stacks->len == STACKS_MAX)
        return number;
    /* Only the return addresses: the frames will be gone by the time that anybody looks. */
    struct backtrace *copy = g_new0(struct backtrace, 1);
    copy->count = stack.count;
    memcpy(copy->pc, stack.pc, stack.count * sizeof *stack.pc);
    g_ptr_array_add(stacks, copy);
    g_hash_table_insert(numbers, copy, GUINT_TO_POINTER(stacks->len));
    return stacks->len;
}

struct backtrace stacks_get(uint32_t number)
{
    if (number == NO_STACK)
        return (struct backtrace){0};
    return *(const struct backtrace *)stacks->pdata[number - 1];
}
