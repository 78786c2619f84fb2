#include "guest/loader/space.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#define ZERO_BLINDLY_BYTES_MAX (256 * KIB)
/* Zeroing a page costs a tenth of a fault, so pages in use are kept for the next seed: but not too
 * many, and not for ever, since other seeds may touch other pages. */
#define KEPT_BYTES_MAX (16 * MIB)
enum { RELEASE_INTERVAL = 251, SURVEY_PAGES = 4096 };

void pages_exhausted(size_t size)
{
    engine_fail(VERDICT_LIMIT, 1,
                "no room for another %zu KiB of guest memory: raise the limit on address space "
                "(ulimit -v) or on mappings (vm.max_map_count), or run fewer processes",
                size / KIB);
}

void pages_map(uintptr_t begin, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (mmap((void *)begin, size, PROT_READ | PROT_WRITE, flags, -1, 0) != (void *)begin)
        pages_exhausted(size);
    /* One touched byte must not cost 2 MiB. */
    (void)madvise((void *)begin, size, MADV_NOHUGEPAGE);
}

void pages_release(uintptr_t begin, size_t size)
{
    int failed = size ? madvise((void *)begin, size, MADV_DONTNEED) : 0;
    assert(!failed);
}

/* Pages that are not resident are released too, since they may have been swapped out. */
static void zero_resident(uintptr_t begin, uintptr_t end)
{
    static unsigned char resident[SURVEY_PAGES];
    uintptr_t done = begin;
    size_t kept = 0;
    for (uintptr_t part = begin; part < end && kept < KEPT_BYTES_MAX;) {
        size_t pages = (end - part) / PAGE_BYTES;
        pages = pages < SURVEY_PAGES ? pages : SURVEY_PAGES;
        if (mincore((void *)part, pages * PAGE_BYTES, resident) != 0)
            break;
        for (size_t next = 0; next < pages;) {
            const unsigned char *found = memchr(resident + next, 1, pages - next);
            if (!found)
                break;
            next = (size_t)(found - resident) + 1;
            uintptr_t page = part + (next - 1) * PAGE_BYTES;
            pages_release(done, page - done);
            memset((void *)page, 0, PAGE_BYTES);
            done = page + PAGE_BYTES;
            kept += PAGE_BYTES;
        }
        part += pages * PAGE_BYTES;
    }
    pages_release(done, end - done);
}

void pages_zero(uintptr_t begin, size_t size)
{
    static unsigned calls;
    if (size <= ZERO_BLINDLY_BYTES_MAX) {
        memset((void *)begin, 0, size);
        return;
    }
    uintptr_t first = round_up(begin, PAGE_BYTES);
    uintptr_t last = (begin + size) & ~(PAGE_BYTES - 1);
    memset((void *)begin, 0, first - begin);
    memset((void *)last, 0, begin + size - last);
    if (++calls % RELEASE_INTERVAL == 0)
        pages_release(first, last - first);
    else
        zero_resident(first, last);
}
