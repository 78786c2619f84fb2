#include "engine/base/saved_pages.h"

#include "engine/base/arena.h"
#include "engine/kernel.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Two calls of mremap cost about as much as copying this many bytes out and in. */
enum { MOVED_BYTES_MIN = 256 << 10 };
/* A whole page table moves at once, if both places lie alike within one. */
enum { PAGE_TABLE_BYTES = 2 << 20 };

/* Each large range has a place of its own here, where nothing else is mapped while it is empty. */
#define PLACES_BEGIN (ENGINE_GUEST_SPACE_END + ((uintptr_t)1 << 30))
#define PLACES_END ((uintptr_t)0x500000000000)

static uintptr_t places_end = PLACES_BEGIN;
static uint32_t places_in_use;

static bool is_moved(const struct saved_pages *saved)
{
    return (uintptr_t)saved->bytes - PLACES_BEGIN < PLACES_END - PLACES_BEGIN;
}

static void make_room(struct saved_pages *saved, size_t size)
{
    if (size > saved->capacity) {
        saved->bytes = lasting_resize(saved->bytes, size);
        saved->capacity = size;
    }
    saved->size = size;
}

static void find_place(struct saved_pages *saved, struct extent range)
{
    if (saved->bytes)
        return;
    uintptr_t begin =
        (places_end / PAGE_TABLE_BYTES + 1) * PAGE_TABLE_BYTES + range.begin % PAGE_TABLE_BYTES;
    if (range.size > PLACES_END - begin)
        arena_exhausted();
    places_end = begin + range.size;
    places_in_use++;
    *saved = (struct saved_pages){(char *)begin, range.size, range.size};
}

/* Unlike mincore, the page map also knows the pages that have been swapped out. */
static void copy_pages_in_use(char *target, struct extent range)
{
    enum { BATCH_PAGES = 4096, PRESENT_OR_SWAPPED_SHIFT = 62 };
    static uint64_t entries[BATCH_PAGES];
    int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    for (size_t done = 0; done < range.size;) {
        size_t left = (range.size - done) / PAGE_BYTES;
        size_t count = left < BATCH_PAGES ? left : BATCH_PAGES, size = count * sizeof *entries;
        off_t offset = (off_t)((range.begin + done) / PAGE_BYTES * sizeof *entries);
        if (map < 0 || pread(map, entries, size, offset) != (ssize_t)size)
            memset(entries, UINT8_MAX, size);
        for (size_t i = 0; i < count; i++, done += PAGE_BYTES)
            if (entries[i] >> PRESENT_OR_SWAPPED_SHIFT)
                memcpy(target + done, (const char *)range.begin + done, PAGE_BYTES);
    }
    if (map >= 0)
        close(map);
}

static void copy_to_new_mapping(char *target, struct extent range)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(target, range.size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        arena_exhausted();
    (void)madvise(target, range.size, MADV_NOHUGEPAGE);
    copy_pages_in_use(target, range);
}

/* Linux before 6.17 cannot move a range that consists of several mappings. Its copy is one. */
static void move(char *target, struct extent range)
{
    if (mremap((void *)range.begin, range.size, range.size, MREMAP_MAYMOVE | MREMAP_FIXED,
               target) == MAP_FAILED)
        copy_to_new_mapping(target, range);
}

void saved_pages_copy(struct saved_pages *saved, struct extent range)
{
    if (range.size < MOVED_BYTES_MIN) {
        make_room(saved, range.size);
        memcpy(saved->bytes, (const void *)range.begin, range.size);
        return;
    }
    find_place(saved, range);
    copy_to_new_mapping(saved->bytes, range);
}

void saved_pages_take(struct saved_pages *saved, struct extent range)
{
    if (range.size < MOVED_BYTES_MIN) {
        saved_pages_copy(saved, range);
        return;
    }
    find_place(saved, range);
    move(saved->bytes, range);
}

void saved_pages_put_back(struct saved_pages *saved, struct extent range)
{
    if (is_moved(saved))
        move((char *)range.begin, (struct extent){(uintptr_t)saved->bytes, range.size});
    else
        memcpy((void *)range.begin, saved->bytes, range.size);
}

void saved_pages_take_stack(struct saved_pages *saved, uintptr_t top, size_t size)
{
    make_room(saved, size);
    memcpy(saved->bytes, (const char *)top - size, size);
}

void saved_pages_put_back_stack(const struct saved_pages *saved, uintptr_t top)
{
    memcpy((char *)top - saved->size, saved->bytes, saved->size);
}

void saved_pages_free(struct saved_pages *saved)
{
    if (is_moved(saved)) {
        munmap(saved->bytes, saved->size);
        if (--places_in_use == 0)
            places_end = PLACES_BEGIN;
    } else {
        free(saved->bytes);
    }
    *saved = (struct saved_pages){0};
}
