#include "engine/wait/memory_hash.h"

#include "engine/memory/cache.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/process.h"
#include "engine/schedule/stack.h"

#include <setjmp.h>
#include <sys/mman.h>

enum {
    HASHED_PAGE_BYTES = 4096,
    /* Of a larger range, only the pages in use are read; they are taken to be one in so many. */
    DENSE_BYTES_MAX = 64 << 10,
    SPARSE_SHARE = 16,
    SURVEY_PAGES = 4096,
};

static uint64_t total;
static sigjmp_buf unreadable;
static volatile bool is_reading;

void memory_hash_catch_fault(void)
{
    if (is_reading)
        siglongjmp(unreadable, 1);
}

/* A page of zeroes adds nothing, so it does not matter whether it is in use. Nor does a guard page.
 */
static void add_part_of_page(uintptr_t begin, uintptr_t end)
{
    is_reading = true;
    if (!sigsetjmp(unreadable, false)) {
        uint64_t hash = memory_hash_words(begin, end);
        total += hash ? hash_mix(hash, begin) : 0;
    }
    is_reading = false;
}

static void add_densely(uintptr_t begin, uintptr_t end)
{
    for (uintptr_t next; begin < end; begin = next) {
        next = (begin | (HASHED_PAGE_BYTES - 1)) + 1;
        add_part_of_page(begin, next < end ? next : end);
    }
}

static void add_sparsely(uintptr_t begin, uintptr_t end)
{
    static unsigned char resident[SURVEY_PAGES];
    for (uintptr_t page = begin / HASHED_PAGE_BYTES * HASHED_PAGE_BYTES; page < end;) {
        size_t pages = (end - page + HASHED_PAGE_BYTES - 1) / HASHED_PAGE_BYTES;
        pages = pages < SURVEY_PAGES ? pages : SURVEY_PAGES;
        bool is_known = mincore((void *)page, pages * HASHED_PAGE_BYTES, resident) == 0;
        for (size_t i = 0; i < pages; i++, page += HASHED_PAGE_BYTES) {
            uintptr_t next = page + HASHED_PAGE_BYTES;
            if (!is_known || resident[i] & 1)
                add_part_of_page(page > begin ? page : begin, next < end ? next : end);
        }
    }
}

static void add_range(void *context, struct extent range)
{
    uint64_t *cost = context;
    if (range.size <= DENSE_BYTES_MAX) {
        *cost += range.size;
        add_densely(range.begin, range.begin + range.size);
    } else {
        *cost += DENSE_BYTES_MAX + range.size / SPARSE_SHARE;
        add_sparsely(range.begin, range.begin + range.size);
    }
}

uint64_t memory_hash_process(uint64_t *cost)
{
    cache_withdraw();
    total = *cost = 0;
    machine.spec->guests->visit_memory(add_range, cost);
    for (const struct thread *thread = machine.current->process->threads; thread;
         thread = thread->next_in_process) {
        if (!thread->stack)
            continue;
        uintptr_t low = thread->crossing.guest_sp;
        if (!is_on_own_stack(thread, low))
            low = is_on_own_stack(thread, thread->stack_low) ? thread->stack_low
                                                             : thread->stack->first_sp;
        add_range(cost, (struct extent){low, thread->stack->first_sp - low});
    }
    return total;
}
