#include "engine/memory/address_space.h"

#include "engine/base/saved_pages.h"
#include "engine/memory/shadow.h"
#include "engine/processes.h"
#include "engine/schedule/stack.h"

#include <stdlib.h>

struct region {
    struct extent range;
    struct stack *stack;  /* if it is one: it is not used again until every copy has gone */
    struct copy *present; /* or NULL */
    uint32_t copy_count;
};

/* One process's version of a region. */
struct copy {
    struct region *region;
    struct thread *user; /* of a stack; NULL if fork has left the thread behind */
    struct saved_pages pages;
    struct saved_shadow shadow;
    struct copy *next_of_run;
};

/* The processes that come from one by fork, and so may have regions in common. */
struct family {
    struct process *present; /* or NULL */
};

struct address_space {
    struct family *family;
    VECTOR(struct copy *) copies;
};

static struct copy *copies_of_run;
static VECTOR(struct extent) own_ranges; /* named for the next fork */

void address_spaces_reset(void)
{
    for (; copies_of_run; copies_of_run = copies_of_run->next_of_run)
        saved_pages_free(&copies_of_run->pages);
    own_ranges = (__typeof__(own_ranges)){0};
}

/* --- Switching --- */

/* Below its deepest step, a stack holds only frames that have returned. */
static size_t stack_bytes_in_use(const struct copy *copy)
{
    const struct stack *stack = copy->region->stack;
    const struct thread *user = copy->user;
    if (!user)
        return copy->pages.size;
    uintptr_t low =
        user->crossing.guest_sp < user->stack_low ? user->crossing.guest_sp : user->stack_low;
    size_t size = stack->top - low + RED_ZONE_BYTES;
    return size < stack->mapped_bytes ? size : stack->mapped_bytes;
}

static void put_away(struct copy *copy)
{
    const struct region *region = copy->region;
    if (region->stack)
        saved_pages_take_stack(&copy->pages, region->stack->top, stack_bytes_in_use(copy));
    else
        saved_pages_take(&copy->pages, region->range);
}

static void put_in_place(struct copy *copy)
{
    struct region *region = copy->region;
    engine_memory_settle((const void *)region->range.begin, region->range.size);
    if (region->present)
        put_away(region->present);
    shadow_take(region->range, region->present ? &region->present->shadow : NULL);

    if (region->stack)
        saved_pages_put_back_stack(&copy->pages, region->stack->top);
    else
        saved_pages_put_back(&copy->pages, region->range);
    shadow_put_back(&copy->shadow);
    if (region->stack && copy->user)
        region->stack->owner = copy->user;
    region->present = copy;
}

static void protect(const struct process *process, bool on)
{
    if (process && machine.spec->guests->protect_memory)
        machine.spec->guests->protect_memory(process->index, on);
}

void address_space_switch(struct process *process)
{
    const struct address_space *space = process->address_space;
    if (space->family->present == process)
        return;
    protect(space->family->present, false);
    for (uint32_t i = 0; i < space->copies.count; i++)
        if (space->copies.items[i]->region->present != space->copies.items[i])
            put_in_place(space->copies.items[i]);
    space->family->present = process;
    protect(process, true);
}

/* --- Forking --- */

static struct copy *add_copy(struct address_space *space, struct region *region)
{
    struct copy *copy = engine_allocate(sizeof *copy);
    *copy = (struct copy){.region = region, .next_of_run = copies_of_run};
    region->copy_count++;
    return *VECTOR_PUSH(space->copies) = copies_of_run = copy;
}

static struct copy *add_region(struct address_space *space, uintptr_t begin, uintptr_t end)
{
    struct region *region = engine_allocate(sizeof *region);
    region->range = (struct extent){begin, end - begin};
    return region->present = add_copy(space, region);
}

void engine_memory_own(const void *address, size_t size)
{
    if (size)
        *VECTOR_PUSH(own_ranges) = (struct extent){(uintptr_t)address, size};
}

static int compare_addresses(uintptr_t first, uintptr_t second)
{
    return (first > second) - (first < second);
}

static int compare_ranges(const void *first, const void *second)
{
    return compare_addresses(((const struct extent *)first)->begin,
                             ((const struct extent *)second)->begin);
}

static int compare_copies(const void *first, const void *second)
{
    return compare_addresses((*(struct copy *const *)first)->region->range.begin,
                             (*(struct copy *const *)second)->region->range.begin);
}

/* Makes regions of what the process has named, and no earlier fork has copied. */
static void add_own_regions(struct address_space *space)
{
    uint32_t known = space->copies.count, next = 0;
    if (known)
        qsort((void *)space->copies.items, known, sizeof(struct copy *), compare_copies);
    if (own_ranges.count)
        qsort(own_ranges.items, own_ranges.count, sizeof *own_ranges.items, compare_ranges);
    for (uint32_t i = 0; i < own_ranges.count;) {
        uintptr_t begin = own_ranges.items[i].begin, end = begin;
        for (; i < own_ranges.count && own_ranges.items[i].begin == end; i++)
            end += own_ranges.items[i].size;
        for (; next < known && begin < end; next++) {
            struct extent held = space->copies.items[next]->region->range;
            if (held.begin >= end)
                break;
            if (held.begin > begin)
                add_region(space, begin, held.begin);
            if (held.begin + held.size > begin)
                begin = held.begin + held.size;
            if (begin > end)
                break;
        }
        if (begin < end)
            add_region(space, begin, end);
    }
    own_ranges.count = 0;
}

/* Gives its place among the copies, or their count. */
static uint32_t find_stack(const struct address_space *space, const struct stack *stack)
{
    uint32_t place = 0;
    while (place < space->copies.count && space->copies.items[place]->region->stack != stack)
        place++;
    return place;
}

/* A child has no other threads, but it can still reach what they had on their stacks. */
static void add_stack_regions(struct process *process)
{
    struct address_space *space = process->address_space;
    for (struct thread *thread = process->threads; thread; thread = thread->next_in_process) {
        struct stack *stack = thread->stack;
        if (!stack || stack->lent || find_stack(space, stack) < space->copies.count)
            continue;
        struct copy *copy = add_region(space, stack->begin, stack->top);
        copy->region->stack = stack;
        copy->user = thread;
    }
}

static void take_over_stack(struct thread *parent, struct thread *child)
{
    struct stack *unused = child->stack;
    if (parent->stack->lent) {
        unused->lent = true;
        unused->begin = parent->stack->begin;
        unused->end = parent->stack->end;
        unused->first_sp = parent->stack->first_sp;
    } else {
        stack_give_back(unused, unused->top);
        child->stack = parent->stack;
    }
    child->stack_begin = parent->stack_begin;
    child->stack_bytes = parent->stack_bytes;
    child->stack_low = parent->stack_low;
}

void address_space_fork(struct thread *parent, struct thread *child)
{
    struct process *process = parent->process;
    if (!process->address_space) {
        process->address_space = engine_allocate(sizeof *process->address_space);
        process->address_space->family = engine_allocate(sizeof(struct family));
        process->address_space->family->present = process;
    }
    const struct address_space *space = process->address_space;
    add_own_regions(process->address_space);
    add_stack_regions(process);
    take_over_stack(parent, child);

    child->process->address_space = engine_allocate(sizeof *space);
    child->process->address_space->family = space->family;
    protect(process, false);
    for (uint32_t i = 0; i < space->copies.count; i++) {
        const struct copy *original = space->copies.items[i];
        struct region *region = original->region;
        struct copy *copy = add_copy(child->process->address_space, region);
        engine_memory_settle((const void *)region->range.begin, region->range.size);
        copy->user = original->user == parent ? child : NULL;
        if (region->stack)
            saved_pages_take_stack(&copy->pages, region->stack->top, stack_bytes_in_use(original));
        else
            saved_pages_copy(&copy->pages, region->range);
        shadow_copy_for_child(region->range, &copy->shadow, parent, child);
    }
    protect(process, true);
}

/* --- Ending --- */

static void drop(struct copy *copy)
{
    struct region *region = copy->region;
    saved_pages_free(&copy->pages);
    if (region->present == copy)
        region->present = NULL;
    if (--region->copy_count == 0 && region->stack)
        stack_give_back(region->stack, region->stack->top - region->stack->mapped_bytes);
}

bool address_space_leave_stack(struct thread *thread)
{
    struct address_space *space = thread->process->address_space;
    uint32_t place = space ? find_stack(space, thread->stack) : 0;
    if (!space || place == space->copies.count)
        return false;
    drop(space->copies.items[place]);
    space->copies.items[place] = space->copies.items[--space->copies.count];
    return true;
}

void address_space_end(struct process *process)
{
    const struct address_space *space = process->address_space;
    if (!space)
        return;
    if (space->family->present == process) {
        protect(process, false);
        space->family->present = NULL;
    }
    for (uint32_t i = 0; i < space->copies.count; i++)
        drop(space->copies.items[i]);
    process->address_space = NULL;
}
