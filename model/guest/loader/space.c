#include "guest/loader/space.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define ZERO_BLINDLY_BYTES_MAX (256 * KIB)
/* Zeroing a page costs a tenth of a fault, so pages in use are kept for the next seed: but not too
 * many, and not for ever, since other seeds may touch other pages. */
enum { KEPT_PAGES_MAX = 4096, RELEASE_INTERVAL = 251 };
enum { SURVEYS = 8, SURVEY_PAGES = 4096 };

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

/* The advice is taken back, or the kernel could later bring pages in behind a survey's back. */
void pages_prepare_fill(uintptr_t begin, size_t size)
{
    uintptr_t first = round_up(begin, HUGE_PAGE_BYTES);
    uintptr_t end = (begin + size) & ~(HUGE_PAGE_BYTES - 1);
    if (first >= end || madvise((void *)first, end - first, MADV_HUGEPAGE) != 0)
        return;
    (void)madvise((void *)first, end - first, MADV_POPULATE_WRITE);
    (void)madvise((void *)first, end - first, MADV_NOHUGEPAGE);
}

void pages_release(uintptr_t begin, size_t size)
{
    int failed = size ? madvise((void *)begin, size, MADV_DONTNEED) : 0;
    assert(!failed);
}

/* The pages of a range that were in use. No other can come into use without a page fault. */
struct survey {
    uintptr_t begin, end;
    uint64_t faults; /* see count_faults */
    uint32_t count;
    uintptr_t pages[KEPT_PAGES_MAX];
};

static struct survey surveys[SURVEYS];
static bool pages_move;

void pages_note_fork(void)
{
    pages_move = true;
}

/* With the process in it, since a real fork starts counting anew. 0 if it would prove nothing. */
static uint64_t count_faults(void)
{
    struct rusage usage;
    if (pages_move || getrusage(RUSAGE_SELF, &usage) != 0 || usage.ru_minflt == 0)
        return 0;
    return ((uint64_t)getpid() << 40) + (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

/* Pages that are not resident are released too, since they may have been swapped out. */
static void survey_and_zero(struct survey *survey, uintptr_t begin, uintptr_t end)
{
    static unsigned char resident[SURVEY_PAGES];
    uintptr_t done = begin;
    survey->begin = begin;
    survey->end = end;
    survey->count = 0;
    for (uintptr_t part = begin; part < end && survey->count < KEPT_PAGES_MAX;) {
        size_t pages = (end - part) / PAGE_BYTES;
        pages = pages < SURVEY_PAGES ? pages : SURVEY_PAGES;
        if (mincore((void *)part, pages * PAGE_BYTES, resident) != 0)
            break;
        for (size_t next = 0; next < pages && survey->count < KEPT_PAGES_MAX;) {
            const unsigned char *found = memchr(resident + next, 1, pages - next);
            if (!found)
                break;
            next = (size_t)(found - resident) + 1;
            uintptr_t page = part + (next - 1) * PAGE_BYTES;
            pages_release(done, page - done);
            memset((void *)page, 0, PAGE_BYTES);
            done = page + PAGE_BYTES;
            survey->pages[survey->count++] = page;
        }
        part += pages * PAGE_BYTES;
    }
    pages_release(done, end - done);
    survey->faults = count_faults();
}

static void zero_resident(uintptr_t begin, uintptr_t end)
{
    static unsigned replaced;
    struct survey *survey = surveys;
    while (survey < surveys + SURVEYS && survey->begin != begin)
        survey++;
    if (survey == surveys + SURVEYS)
        survey = &surveys[replaced++ % SURVEYS];
    if (survey->begin != begin || survey->end < end || !survey->faults ||
        survey->faults != count_faults()) {
        survey_and_zero(survey, begin, end);
        return;
    }
    for (uint32_t i = 0; i < survey->count && survey->pages[i] < end; i++)
        memset((void *)survey->pages[i], 0, PAGE_BYTES);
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
