/* a5des.h for a guest that is run natively: real time, one host, and nobody to tell. Under the
 * simulator the loader replaces every one of these. */
#include "guest/include/a5des.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

int64_t a5des_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t a5des_timestamp(void)
{
    return a5des_now();
}

bool a5des_time_reached(int64_t deadline_ns)
{
    return a5des_now() >= deadline_ns;
}

void a5des_compute(int64_t duration_ns)
{
    for (int64_t start_ns = a5des_now(); a5des_now() - start_ns < duration_ns;)
        continue;
}

uint64_t a5des_random(uint64_t bound)
{
    return bound ? ((uint64_t)random() << 31 ^ (uint64_t)random()) % bound : 0;
}

bool a5des_has_host(const char *name_or_role)
{
    return false;
}

int64_t a5des_platform_ns(const char *name, int64_t fallback_ns)
{
    return fallback_ns;
}

void a5des_fail(enum a5des_verdict verdict, int status, const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

const void *a5des_input(const char *name, size_t *size)
{
    if (size)
        *size = 0;
    return NULL;
}

#define NOTHING(name, ...)                                                                         \
    void a5des_##name(__VA_ARGS__)                                                                 \
    {                                                                                              \
    }

NOTHING(charge, int64_t duration_ns)
NOTHING(place_threads, const char *name_or_role)
NOTHING(transfer, const char *name_or_role, uint64_t bytes)
NOTHING(cache_attach, uint32_t cache)
NOTHING(cache_invalidate, const volatile void *address, size_t size)
NOTHING(cache_write_back, const volatile void *address, size_t size)
NOTHING(artifact, const char *name, const void *data, size_t size)
NOTHING(note_error, void)
NOTHING(name_thread, const char *group, const char *name)
NOTHING(name_memory, const volatile void *address, size_t size, const char *name, const char *type)
NOTHING(milestone, const char *name)
NOTHING(counter, const char *name, uint64_t value, uint64_t capacity)
NOTHING(span_begin, const char *name, uint64_t id)
NOTHING(span_end, void)
