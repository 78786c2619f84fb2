/* What the engine knows of each word of guest memory. A word gets a cell when it is first touched,
 * so the cost follows the memory that a run uses and not the memory that it maps. */
#ifndef A5DES_ENGINE_MEMORY_SHADOW_H
#define A5DES_ENGINE_MEMORY_SHADOW_H

#include "engine/base/compiler.h"
#include "engine/base/space.h"
#include "engine/memory/permits.h"
#include "engine/schedule/machine.h"

enum { WORD_BYTES = 8, CELL_ACCESSES = 4 };

/* An access's `who`: the thread, above the mask of bytes, above these flags. */
enum { ACCESS_WRITE = 1, ACCESS_ATOMIC = 2, ACCESS_MASK_SHIFT = 4, ACCESS_THREAD_SHIFT = 12 };

struct access {
    uint32_t who, epoch;
    uint32_t site; /* the low half of its pc, or its call stack's number where those are kept */
};

struct cell {
    /* Remembered accesses, field by field, so that all are compared at once. 0 is an empty place.
     */
    _Alignas(16) uint32_t who[CELL_ACCESSES];
    uint32_t epoch[CELL_ACCESSES], site[CELL_ACCESSES];
    uint32_t changed_at;
    uint32_t objects;   /* the number of the first of a list; it also holds the watchers */
    uint32_t locations; /* the number of the first of a list, in the history of stores */
    uint16_t poll_hint; /* its place among the polled cells of the latest thread to poll it */
    bool has_forgotten; /* an access that no later one stands for */
};

/* Somebody who waits for a cell to change. `wake` takes it off the list. */
struct watcher {
    struct watcher *next, **back;
    void (*wake)(struct watcher *watcher);
};

/* An atomic variable, a lock, or anything else that threads wait on. */
struct object {
    uintptr_t address;
    struct object *next;
    struct stamp released;
    int64_t stored_ns;
    uint32_t stored_bytes; /* the widest store into `released` */
    struct watcher *watchers;
    struct wait_list waiters;
    struct stamp released_by_readers;
    uint32_t owner, readers, last_reader;
    uint32_t releaser, released_at, taken_at;
    bool held_at_fork; /* by a thread that the fork did not copy */
};

enum { LEAF_WORDS = 512, PAGE_SHIFT = 12, BRANCH_LEAVES = 4096, BRANCH_SHIFT = 24 };
enum { CELLS_IN_BLOCK = 256 };
/* A leaf holds cell numbers, which count from 1 in the order of first touch. The flag sends each
 * access through shadow_create: the word is freed, or is not wholly within its heap block. */
#define WORD_FREED UINT32_C(0x80000000)

struct branch {
    uint32_t *leaves[BRANCH_LEAVES];
    uint64_t in_use[BRANCH_LEAVES / 64]; /* a bit for each leaf that this run has set */
};

struct shadow {

    VECTOR(struct cell *) blocks;
    VECTOR(struct object *) objects;
    VECTOR(uintptr_t) used_pages;
    uint32_t cell_count;
    uint32_t changed_at; /* the latest step that changed any location */
};

extern struct shadow shadow;
/* These outlast runs. */
extern struct branch *shadow_branches[(ENGINE_GUEST_SPACE_END - SPACE_BEGIN) >> BRANCH_SHIFT];

/* The leaves of a range of pages, while another process has those addresses. */
struct saved_shadow {
    VECTOR(struct saved_leaf {
        uintptr_t page;
        uint32_t *leaf;
    })
    leaves;
};

/* Leaves the range with no shadow. With NULL, what it had is forgotten. */
void shadow_take(struct extent range, struct saved_shadow *saved);
void shadow_put_back(struct saved_shadow *saved);
/* A forked child starts with no past accesses, but what was freed or locked still is. */
void shadow_copy_for_child(struct extent range, struct saved_shadow *saved,
                           const struct thread *parent, const struct thread *child);

void shadow_reset(void);
/* Ends the run if the word is freed, or the running step lies outside its heap block. */
uint32_t shadow_create(uintptr_t address);
void shadow_check_range(const struct step *step); /* the latter, for a step of any size */
/* Bytes of the line around an address that are neither freed nor outside a heap block. */
uint64_t shadow_live_bytes(uintptr_t address);
void shadow_mark_freed(uintptr_t address, size_t size);
/* Calls `visit` for each word of the range that has a cell. */
void shadow_visit(uintptr_t address, size_t size, void (*visit)(struct cell *cell, uintptr_t word));

struct object *cell_object(struct cell *cell, uintptr_t address); /* made if need be */
void cell_wake_watchers(const struct cell *cell);

static inline uint32_t shadow_entry(uintptr_t address)
{
    const struct branch *branch = shadow_branches[(address - SPACE_BEGIN) >> BRANCH_SHIFT];
    uint32_t *leaf = branch ? branch->leaves[(address >> PAGE_SHIFT) % BRANCH_LEAVES] : NULL;
    return leaf ? leaf[address / WORD_BYTES % LEAF_WORDS] : 0;
}

static inline uint32_t shadow_number(uintptr_t address)
{
    uint32_t entry = shadow_entry(address);
    return likely((int32_t)entry > 0) ? entry : shadow_create(address);
}

static inline struct cell *shadow_cell(uint32_t number)
{
    return &shadow.blocks.items[number / CELLS_IN_BLOCK][number % CELLS_IN_BLOCK];
}

static inline struct object *cell_first_object(const struct cell *cell)
{
    return cell->objects ? shadow.objects.items[cell->objects - 1] : NULL;
}

static inline struct object *cell_find_object(const struct cell *cell, uintptr_t address)
{
    struct object *object = cell_first_object(cell);
    while (object && object->address != address)
        object = object->next;
    return object;
}

static inline bool cell_is_watched(const struct cell *cell)
{
    return cell->objects && cell_first_object(cell)->watchers;
}

static inline void cell_changed(struct cell *cell)
{
    cell->changed_at = shadow.changed_at = machine_epoch();
    if (cell_is_watched(cell))
        cell_wake_watchers(cell);
}

/* The bytes of its word that an access covers, which must not go past the word's end. */
static inline uint32_t word_mask(uintptr_t address, size_t size)
{
    return ((UINT32_C(1) << size) - 1) << (address % WORD_BYTES);
}

static inline struct access cell_access(const struct cell *cell, uint32_t place)
{
    return (struct access){cell->who[place], cell->epoch[place], cell->site[place]};
}

static inline uint32_t access_thread(const struct access *access)
{
    return access->who >> ACCESS_THREAD_SHIFT;
}

static inline uint32_t access_mask(const struct access *access)
{
    return access->who >> ACCESS_MASK_SHIFT & UINT8_MAX;
}

#endif
