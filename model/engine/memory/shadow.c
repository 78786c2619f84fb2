#include "engine/memory/shadow.h"

#include "engine/memory/models/model.h"
#include "engine/schedule/track.h"
#include "engine/schedule/verdict.h"

#include <string.h>
#include <sys/mman.h>

enum { BRANCH_BYTES = 1 << BRANCH_SHIFT };
/* Of a larger freed block, the rest is marked only where it has been touched. */
enum { MARKED_BYTES_MAX = 1 << 20 };

struct shadow shadow;
struct branch *shadow_branches[(ENGINE_GUEST_SPACE_END - SPACE_BEGIN) >> BRANCH_SHIFT];

/* Stands for every page that was freed whole without having been touched. */
static uint32_t freed_leaf[LEAF_WORDS];

static struct branch **branch_link(uintptr_t address)
{
    return &shadow_branches[(address - SPACE_BEGIN) >> BRANCH_SHIFT];
}

static size_t leaf_index(uintptr_t address)
{
    return (address >> PAGE_SHIFT) % BRANCH_LEAVES;
}

static uint32_t *leaf_of(uintptr_t address)
{
    const struct branch *branch = *branch_link(address);
    return branch ? branch->leaves[leaf_index(address)] : NULL;
}

void shadow_reset(void)
{
    for (uint32_t i = 0; i < shadow.used_pages.count; i++) {
        uintptr_t page = shadow.used_pages.items[i];
        (*branch_link(page))->leaves[leaf_index(page)] = NULL;
        (*branch_link(page))->in_use[leaf_index(page) / 64] = 0;
    }
    shadow = (struct shadow){0};
    if (!freed_leaf[0])
        for (size_t i = 0; i < LEAF_WORDS; i++)
            freed_leaf[i] = WORD_FREED;
}

/* Each stack has a branch, and uses a page of it. */
static struct branch *create_branch(void)
{
    void *branch = mmap(NULL, sizeof(struct branch), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (branch == MAP_FAILED)
        arena_exhausted();
    return branch;
}

static uint32_t *set_leaf(uintptr_t address, uint32_t *leaf)
{
    struct branch **link = branch_link(address);
    if (!*link)
        *link = create_branch();
    uint64_t *word = &(*link)->in_use[leaf_index(address) / 64];
    uint64_t bit = UINT64_C(1) << leaf_index(address) % 64;
    if (!(*word & bit))
        *VECTOR_PUSH(shadow.used_pages) = address;
    *word |= bit;
    return (*link)->leaves[leaf_index(address)] = leaf;
}

static uint32_t *writable_entry(uintptr_t address)
{
    uint32_t *leaf = leaf_of(address);
    if (!leaf || leaf == freed_leaf) {
        uint32_t *own = arena_take_for_shadow(sizeof freed_leaf);
        leaf = set_leaf(address, leaf ? memcpy(own, leaf, sizeof freed_leaf)
                                      : memset(own, 0, sizeof freed_leaf));
    }
    return &leaf[address / WORD_BYTES % LEAF_WORDS];
}

static uint32_t create_cell(void)
{
    uint32_t number = ++shadow.cell_count;
    if (number / CELLS_IN_BLOCK == shadow.blocks.count) {
        char *block = arena_take_for_shadow(CELLS_IN_BLOCK * sizeof(struct cell) + LINE_BYTES);
        block += LINE_BYTES - (uintptr_t)block % LINE_BYTES;
        *VECTOR_PUSH(shadow.blocks) = (struct cell *)block;
    }
    *shadow_cell(number) = (struct cell){0};
    return number;
}

static bool find_block(uintptr_t address, struct extent *block)
{
    const struct guest_layer *guests = machine.spec->guests;
    return guests->find_block && guests->find_block(address, block);
}

static void check_bounds(const struct step *step, struct extent block)
{
    size_t offset = step->address - block.begin;
    if (offset < block.size && step->size <= block.size - offset)
        return;
    /* Hashing and scanning a word at a time is common, and an aligned read cannot fault. */
    bool is_aligned_read = !step_writes(step->kind) && step->size >= sizeof(uint32_t) &&
                           step->size <= LINE_BYTES && !(step->size & (step->size - 1)) &&
                           step->address % step->size == 0;
    if (offset >= block.size || !is_aligned_read)
        verdict_out_of_bounds(block);
}

void shadow_check_range(const struct step *step)
{
    struct extent block;
    if (find_block(step->address, &block))
        check_bounds(step, block);
}

uint32_t shadow_create(uintptr_t address)
{
    uint32_t entry = shadow_entry(address), number = entry & ~WORD_FREED;
    struct extent block;
    bool in_block = find_block(address, &block);
    if (!in_block && (entry & WORD_FREED))
        verdict_use_after_free(address);

    const struct step *step = machine.current ? &machine.current->step : NULL;
    uintptr_t word = address / WORD_BYTES * WORD_BYTES;
    bool at_edge = in_block && (word < block.begin || word + WORD_BYTES > block.begin + block.size);
    if (at_edge && step && step->kind != STEP_FREE && step->kind != STEP_CACHE &&
        (step->address == address || address - step->address < step->size))
        shadow_check_range(step);
    number = number ? number : create_cell();
    *writable_entry(address) = number | (at_edge ? WORD_FREED : 0);
    return number;
}

uint64_t shadow_live_bytes(uintptr_t address)
{
    uintptr_t line = line_of(address);
    struct extent block;
    if (find_block(address, &block))
        return address - block.begin < block.size
                   ? line_bytes(line, block.begin, block.begin + block.size)
                   : 0;
    uint64_t bytes = 0;
    for (uintptr_t offset = 0; offset < LINE_BYTES; offset += WORD_BYTES)
        if (!(shadow_entry(line + offset) & WORD_FREED) && !find_block(line + offset, &block))
            bytes |= (uint64_t)UINT8_MAX << offset;
    return bytes;
}

/* A walk over a range, a page at a time. */
struct span {
    uintptr_t begin, end; /* within one page */
    uintptr_t limit;
    uint32_t *leaf; /* or NULL */
};

static struct span span_before(uintptr_t address, size_t size)
{
    uintptr_t begin = address / WORD_BYTES * WORD_BYTES;
    if (!is_guest_address(address) || !size)
        return (struct span){0};
    size_t room = ENGINE_GUEST_SPACE_END - address;
    return (struct span){begin, begin, address + (size < room ? size : room), NULL};
}

/* The size of the aligned stretch around an address that is known to have no leaves, or a page. */
static uintptr_t empty_stretch(uintptr_t address)
{
    const struct branch *branch = *branch_link(address);
    if (!branch)
        return BRANCH_BYTES;
    return branch->in_use[leaf_index(address) / 64] ? PAGE_BYTES : 64 * PAGE_BYTES;
}

/* Goes to the next page, passing over those without a leaf from `sparse_from` on. */
static bool span_next(struct span *span, uintptr_t sparse_from)
{
    while (span->end < span->limit) {
        bool sparse = span->end >= sparse_from;
        span->begin = span->end;
        span->end = (span->begin | ((sparse ? empty_stretch(span->begin) : PAGE_BYTES) - 1)) + 1;
        if (span->end > span->limit)
            span->end = span->limit;
        span->leaf = leaf_of(span->begin);
        if (span->leaf || !sparse)
            return true;
    }
    return false;
}

void shadow_visit(uintptr_t address, size_t size, void (*visit)(struct cell *cell, uintptr_t word))
{
    for (struct span span = span_before(address, size); span_next(&span, 0);) {
        for (uintptr_t word = span.begin; span.leaf != freed_leaf && word < span.end;
             word += WORD_BYTES) {
            uint32_t number = span.leaf[word / WORD_BYTES % LEAF_WORDS] & ~WORD_FREED;
            if (number)
                visit(shadow_cell(number), word);
        }
    }
}

void shadow_mark_freed(uintptr_t address, size_t size)
{
    permits_revoke(address, size);
    for (struct span span = span_before(address, size);
         span_next(&span, address + MARKED_BYTES_MAX);) {
        if (!span.leaf && span.end - span.begin == PAGE_BYTES) {
            set_leaf(span.begin, freed_leaf);
        } else if (span.leaf != freed_leaf) {
            uint32_t *entry = writable_entry(span.begin);
            for (uintptr_t word = span.begin; word < span.end; word += WORD_BYTES)
                *entry++ |= WORD_FREED;
        }
    }
}

void engine_memory_guard(void *address, size_t size)
{
    permits_revoke((uintptr_t)address, size);
    for (struct span span = span_before((uintptr_t)address, size); span_next(&span, 0);) {
        for (uintptr_t word = span.begin; span.leaf != freed_leaf && word < span.end;
             word += WORD_BYTES) {
            uint32_t *entry = &span.leaf[word / WORD_BYTES % LEAF_WORDS];
            *entry |= *entry ? WORD_FREED : 0;
        }
    }
}

/* Objects stay, since threads that misuse the old memory may still be linked to them. */
static void renew_cell(struct cell *cell)
{
    if (cell->locations)
        model_settle(cell, UINT8_MAX);
    for (struct object *object = cell_first_object(cell); object; object = object->next) {
        stamp_clear(&object->released);
        stamp_clear(&object->released_by_readers);
        object->owner = object->releaser = NO_THREAD;
        object->readers = 0;
    }
    *cell = (struct cell){.objects = cell->objects, .changed_at = machine_epoch()};
}

void engine_memory_renew(void *address, size_t size)
{
    permits_revoke((uintptr_t)address, size);
    for (struct span span = span_before((uintptr_t)address, size); span_next(&span, 0);) {
        if (span.leaf == freed_leaf && span.end - span.begin == PAGE_BYTES) {
            set_leaf(span.begin, NULL);
            continue;
        }
        uint32_t *entry = writable_entry(span.begin);
        for (uintptr_t word = span.begin; word < span.end; word += WORD_BYTES, entry++) {
            *entry &= ~WORD_FREED;
            if (*entry)
                renew_cell(shadow_cell(*entry));
        }
    }
}

static void change_between_steps(struct cell *cell, uintptr_t word)
{
    (void)word;
    model_settle(cell, UINT8_MAX);
    cell_changed(cell);
    /* The latest step may have been a poll of this very cell. */
    cell->changed_at = shadow.changed_at = machine_epoch() + 1;
}

void engine_memory_forbid(void *address, size_t size)
{
    engine_memory_changed(address, size);
    shadow_mark_freed((uintptr_t)address, size);
}

void engine_memory_changed(const void *address, size_t size)
{
    TRACK(used, &(struct use){.kind = USE_WRITE, .address = (uintptr_t)address, .size = size});
    shadow_visit((uintptr_t)address, size, change_between_steps);
}

struct object *cell_object(struct cell *cell, uintptr_t address)
{
    struct object *object = cell_find_object(cell, address);
    if (object)
        return object;
    object = arena_take_for_shadow(sizeof *object);
    *object = (struct object){.address = address, .owner = NO_THREAD, .releaser = NO_THREAD};
    struct object *first = cell_first_object(cell);
    if (first) {
        object->next = first->next;
        first->next = object;
    } else {
        *VECTOR_PUSH(shadow.objects) = object;
        cell->objects = shadow.objects.count;
    }
    return object;
}

void cell_wake_watchers(const struct cell *cell)
{
    const struct object *object = cell_first_object(cell);
    while (object->watchers)
        object->watchers->wake(object->watchers);
}

void shadow_take(struct extent range, struct saved_shadow *saved)
{
    for (struct span span = span_before(range.begin, range.size); span_next(&span, 0);) {
        if (saved)
            *VECTOR_PUSH(saved->leaves) = (struct saved_leaf){span.begin, span.leaf};
        set_leaf(span.begin, NULL);
    }
}

void shadow_put_back(struct saved_shadow *saved)
{
    for (uint32_t i = 0; i < saved->leaves.count; i++)
        set_leaf(saved->leaves.items[i].page, saved->leaves.items[i].leaf);
    saved->leaves.count = 0;
}

/* Gives the number of a new cell that has the held locks of this one, or 0 if it has none. */
static uint32_t copy_held_locks(const struct cell *cell, uint32_t parent, uint32_t child)
{
    uint32_t number = 0;
    for (const struct object *lock = cell_first_object(cell); lock; lock = lock->next) {
        if (lock->owner == NO_THREAD && !lock->readers)
            continue;
        number = number ? number : create_cell();
        struct object *copy = cell_object(shadow_cell(number), lock->address);
        copy->owner = lock->owner == parent ? child : lock->owner;
        copy->readers = lock->readers;
        copy->last_reader = lock->last_reader == parent ? child : lock->last_reader;
        copy->held_at_fork = (lock->readers ? copy->last_reader : copy->owner) != child;
    }
    return number;
}

void shadow_copy_for_child(struct extent range, struct saved_shadow *saved,
                           const struct thread *parent, const struct thread *child)
{
    for (struct span span = span_before(range.begin, range.size); span_next(&span, 0);) {
        uint32_t *copy = span.leaf == freed_leaf ? freed_leaf : NULL;
        for (size_t i = 0; span.leaf != freed_leaf && i < LEAF_WORDS; i++) {
            uint32_t entry = span.leaf[i] & WORD_FREED, number = span.leaf[i] & ~WORD_FREED;
            if (number)
                entry |=
                    copy_held_locks(shadow_cell(number), parent->step.thread, child->step.thread);
            if (entry && !copy)
                copy = engine_allocate(sizeof freed_leaf);
            if (entry)
                copy[i] = entry;
        }
        if (copy)
            *VECTOR_PUSH(saved->leaves) = (struct saved_leaf){span.begin, copy};
    }
}
