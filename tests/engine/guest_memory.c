/* Pairs of threads. AMOUNT says which of their precautions they take. */
#include "programs.h"

#include "precautions.h"

static _Alignas(64) int data;
static _Alignas(64) atomic_int flag;
static _Alignas(64) struct {
    _Alignas(64) char first;
    char second;
} neighbours;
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

int main(int argc, char **argv)
{
    static const struct program programs[] = {
        {"fences", fences},
        {"caches", caches},
        {"one-line", one_line},
        {"lock-order", lock_order},
    };
    return argc == 3 ? run_named(programs, argv) : 2;
}
