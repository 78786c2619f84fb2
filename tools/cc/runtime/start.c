/* Marks a file as a guest, and holds the few library functions that call back into guest code.
 * Exceptions and abandoned threads leave those functions midway, so they run on the guest's side.
 * The linker takes this file first from the archive, between the user's code and libstdc++. */
#include "anchor.h"
#include "guest/abi.h"
#include "guest/include/a5des-unobserved.h"
#include "unwinder.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

LINK_ALWAYS(start);

/* Lets a guest run natively too, with the hooks of native.c. */
__attribute__((used, retain, section(".interp"))) static const char interpreter[] =
    "/lib64/ld-linux-x86-64.so.2";

__attribute__((weak)) int main(int argc, char **argv, char **environment);

static void library_code(void)
{
}

const struct guest_descriptor __a5des_guest = {GUEST_ABI_VERSION, main, library_code};
const char __a5des_library_constants = 0;

void __a5des_use_first_unwinder(void)
{
    use_unwinder();
}

/* The simulator supplies these. A native run never comes here. */
__attribute__((weak)) bool __a5des_once_begin(pthread_once_t *once);
__attribute__((weak)) void __a5des_once_end(pthread_once_t *once, bool done);

struct attempt {
    pthread_once_t *once;
    bool done;
};

static void end_attempt(const struct attempt *attempt)
{
    __a5des_once_end(attempt->once, attempt->done);
}

int __a5des_pthread_once(pthread_once_t *once, void (*function)(void))
{
    if (__a5des_once_begin(once)) {
        /* After an exception, std::call_once lets the next caller try. */
        __attribute__((cleanup(end_attempt))) struct attempt attempt = {once, false};
        function();
        attempt.done = true;
    }
    return 0;
}

void __a5des_call_once(pthread_once_t *once, void (*function)(void))
{
    __a5des_pthread_once(once, function);
}

struct sorter {
    size_t size;
    int (*compare)(const void *, const void *, void *);
    void *context;
    char *spare;
};

/* A merge sort, as in glibc, so that equal items end in the same order as they do natively. */
static void sort(const struct sorter *sorter, char *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorter->size;
    char *middle = items + count / 2 * size;
    char *end = items + count * size;
    sort(sorter, items, count / 2);
    sort(sorter, middle, count - count / 2);
    char *left = items;
    char *right = middle;
    char *merged = sorter->spare;
    for (; left < middle; merged += size) {
        bool left_first = right == end || sorter->compare(left, right, sorter->context) <= 0;
        char **taken = left_first ? &left : &right;
        memcpy(merged, *taken, size);
        *taken += size;
    }
    memcpy(items, sorter->spare, (size_t)(merged - sorter->spare));
}

void __a5des_qsort_r(void *items, size_t count, size_t size,
                     int (*compare)(const void *, const void *, void *), void *context)
{
    struct sorter sorter = {size, compare, context, malloc(count * size)};
    if (!sorter.spare)
        abort();
    sort(&sorter, items, count);
    free(sorter.spare);
}

typedef int (*comparison)(const void *, const void *);

static int compare_plainly(const void *left, const void *right, void *compare)
{
    return (*(comparison *)compare)(left, right);
}

void __a5des_qsort(void *items, size_t count, size_t size, comparison compare)
{
    __a5des_qsort_r(items, count, size, compare_plainly, &compare);
}

void *__a5des_bsearch(const void *key, const void *items, size_t count, size_t size,
                      comparison compare)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const char *item = (const char *)items + middle * size;
        int order = compare(key, item);
        if (order == 0)
            return (void *)item;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
