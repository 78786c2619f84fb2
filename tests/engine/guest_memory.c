/* Pairs of threads. AMOUNT says which of their precautions they take. */
#include "programs.h"

#include "pattern.h"
#include "precautions.h"

static _Alignas(64) int data;
static _Alignas(64) atomic_int flag;
static _Alignas(64) struct {
    _Alignas(64) char first;
    char second;
} neighbours;
__extension__ typedef unsigned __int128 wide;
static union {
    wide whole;
    uint64_t words[2];
    uint32_t quarters[4];
} mixed;
static struct odd {
    char bytes[24];
} odd;
static int saw_other[2];
static atomic_int answer, never;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void await(int value)
{
    while (atomic_load_explicit(&flag, memory_order_relaxed) != value) {
    }
}

static void publish(void)
{
    data = 1;
    if (amount & BY_WRITER)
        atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
}

static void consume(void)
{
    await(1);
    if (amount & BY_READER)
        atomic_thread_fence(memory_order_acquire);
    assert(data == 1);
}

static void fences(void)
{
    together(publish, consume);
}

static void publish_cached(void)
{
    a5des_cache_attach(0);
    await(1);
    data = 1;
    if (amount & BY_WRITER)
        a5des_cache_write_back(&data, sizeof data);
    flag = 2;
    await(3);
}

static void consume_cached(void)
{
    a5des_cache_attach(1);
    assert(data == 0);
    flag = 1;
    await(2);
    if (amount & BY_READER)
        a5des_cache_invalidate(NULL, 0);
    assert(data == 1);
    flag = 3;
}

static void caches(void)
{
    together(publish_cached, consume_cached);
}

static void write_beside(uint32_t cache, char *byte)
{
    a5des_cache_attach(cache);
    *byte = 1;
    flag++;
    await(2);
    a5des_cache_write_back(byte, 1);
}

static void write_first(void)
{
    write_beside(0, &neighbours.first);
}

static void write_second(void)
{
    write_beside(1, &neighbours.second);
}

static void one_line(void)
{
    together(write_first, write_second);
    assert(neighbours.first && neighbours.second);
}

/* AMOUNT is 1 to raise the flag with one of 8 bytes, and 2 with one of 16. */
static void publish_widely(void)
{
    data = 1;
    if (amount == 1)
        __atomic_fetch_add(&mixed.words[1], UINT64_C(1) << 32, __ATOMIC_RELEASE);
    else
        __atomic_store_n(&mixed.whole, (wide)1 << 96, __ATOMIC_RELEASE);
}

static void consume_narrowly(void)
{
    while (!__atomic_load_n(&mixed.quarters[3], __ATOMIC_ACQUIRE)) {
    }
    assert(data == 1);
}

static void publish_narrowly(void)
{
    data = 1;
    __atomic_store_n(&mixed.quarters[3], 1, __ATOMIC_RELEASE);
}

static void consume_widely(void)
{
    while (amount == 1 ? !__atomic_load_n(&mixed.words[1], __ATOMIC_ACQUIRE)
                       : !__atomic_load_n(&mixed.whole, __ATOMIC_ACQUIRE)) {
    }
    assert(data == 1);
}

static void wide_to_narrow(void)
{
    together(publish_widely, consume_narrowly);
}

static void narrow_to_wide(void)
{
    together(publish_narrowly, consume_widely);
}

static void publish_beside(void)
{
    data = 1;
    __atomic_store_n(&mixed.quarters[2], 1, __ATOMIC_RELEASE);
    __atomic_store_n(&mixed.quarters[3], 1, __ATOMIC_RELAXED);
}

static void neighbour(void)
{
    together(publish_beside, consume_narrowly);
}

/* Each side announces itself and then looks for the other: the one through `flag`, the other
 * through an object that has no history of values. AMOUNT is 1 for one of 16 bytes, and 2 for one
 * that libatomic would lock. */
static void announce_by_flag(void)
{
    flag = 1;
    if (amount == 1) {
        saw_other[0] = __atomic_load_n(&mixed.whole, __ATOMIC_SEQ_CST) != 0;
    } else {
        struct odd seen;
        __atomic_load(&odd, &seen, __ATOMIC_SEQ_CST);
        saw_other[0] = seen.bytes[0] != 0;
    }
}

static void announce_by_object(void)
{
    if (amount == 1)
        __atomic_store_n(&mixed.whole, 1, __ATOMIC_SEQ_CST);
    else
        __atomic_store(&odd, &(struct odd){{1}}, __ATOMIC_SEQ_CST);
    saw_other[1] = flag;
}

static void dekker(void)
{
    together(announce_by_flag, announce_by_object);
    assert(saw_other[0] || saw_other[1]);
}

/* AMOUNT is 1 to try again after a failure that found nothing amiss. */
static void weak_exchange(void)
{
    int expected = 0;
    while (!atomic_compare_exchange_weak(&flag, &expected, 1) && amount)
        assert(expected == 0);
    assert(flag == 1);
}

/* Neither thread takes another step after its store, nor empties its buffer. */
static void store_one_and_stall(void)
{
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
    while (!atomic_load_explicit(&never, memory_order_relaxed)) {
    }
}

static void store_two_and_stall(void)
{
    await(1);
    atomic_store_explicit(&answer, 2, memory_order_relaxed);
    while (!atomic_load_explicit(&never, memory_order_relaxed)) {
    }
}

static void stalled_writers(void)
{
    start(store_one_and_stall);
    start(store_two_and_stall);
    while (atomic_load_explicit(&answer, memory_order_relaxed) != 2) {
    }
}

static void lock_both(size_t first)
{
    pthread_mutex_lock(&locks[first]);
    pthread_mutex_lock(&locks[1 - first]);
    data++;
    pthread_mutex_unlock(&locks[0]);
    pthread_mutex_unlock(&locks[1]);
}

static void lock_forwards(void)
{
    lock_both(0);
}

static void lock_backwards(void)
{
    lock_both(1);
}

static void lock_order(void)
{
    together(lock_forwards, amount ? lock_forwards : lock_backwards);
    assert(data == 2);
}

/* Hands back AMOUNT bytes, in pieces of every size up to a few words. */
static void long_artifact(void)
{
    uint8_t piece[50];
    for (size_t done = 0, size = 0; done < (size_t)amount; done += size) {
        size = size % sizeof piece + 1;
        size = size < (size_t)amount - done ? size : (size_t)amount - done;
        for (size_t i = 0; i < size; i++)
            piece[i] = pattern_at(done + i);
        a5des_artifact("pattern", piece, size);
        if (done < (size_t)amount / 2 && done + size >= (size_t)amount / 2)
            puts("half");
    }
}

int main(int argc, char **argv)
{
    static const struct program programs[] = {
        {"fences", fences},
        {"caches", caches},
        {"one-line", one_line},
        {"lock-order", lock_order},
        {"wide-to-narrow", wide_to_narrow},
        {"narrow-to-wide", narrow_to_wide},
        {"neighbour", neighbour},
        {"long-artifact", long_artifact},
        {"dekker", dekker},
        {"weak-exchange", weak_exchange},
        {"stalled-writers", stalled_writers},
    };
    return argc == 3 ? run_named(programs, argv) : 2;
}
