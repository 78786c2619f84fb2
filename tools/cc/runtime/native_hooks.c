/* The compiler's hooks for a guest that is run natively, as configure-time probes and build tools
 * are. Under the simulator the loader replaces every one of them. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static void nothing(void)
{
}

static void fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#define ALIAS(name, target) __attribute__((weak, alias(#target))) void __tsan_##name(void);
#define ACCESSES(size)                                                                             \
    ALIAS(read##size, nothing)                                                                     \
    ALIAS(write##size, nothing)                                                                    \
    ALIAS(volatile_read##size, nothing)                                                            \
    ALIAS(volatile_write##size, nothing)                                                           \
    ALIAS(unaligned_read##size, nothing)                                                           \
    ALIAS(unaligned_write##size, nothing)                                                          \
    ALIAS(unaligned_volatile_read##size, nothing)                                                  \
    ALIAS(unaligned_volatile_write##size, nothing)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
ALIAS(read_range, nothing)
ALIAS(write_range, nothing)
ALIAS(vptr_read, nothing)
ALIAS(vptr_update, nothing)
ALIAS(atomic_thread_fence, fence)
ALIAS(acquire, nothing)
ALIAS(release, nothing)

/* A newer clang calls these in place of the C library's. */
__attribute__((weak)) void *__tsan_memmove(void *target, const void *source, size_t size)
{
    return memmove(target, source, size);
}

__attribute__((weak)) void *__tsan_memcpy(void *target, const void *source, size_t size)
{
    return memcpy(target, source, size);
}

__attribute__((weak)) void *__tsan_memset(void *target, int byte, size_t size)
{
    return memset(target, byte, size);
}

#define IGNORED_HOOK(name) __attribute__((weak, alias("nothing"))) void name(void);
#include "guest/hooks/ignored_hooks.h"
IGNORED_HOOK(AnnotateHappensBefore)
IGNORED_HOOK(AnnotateHappensAfter)
IGNORED_HOOK(AnnotateBenignRace)
IGNORED_HOOK(AnnotateBenignRaceSized)
IGNORED_HOOK(AnnotateIgnoreReadsBegin)
IGNORED_HOOK(AnnotateIgnoreReadsEnd)
IGNORED_HOOK(AnnotateIgnoreWritesBegin)
IGNORED_HOOK(AnnotateIgnoreWritesEnd)
IGNORED_HOOK(__tsan_ignore_thread_begin)
IGNORED_HOOK(__tsan_ignore_thread_end)

static void *any_fiber(void)
{
    static char fiber;
    return &fiber;
}

__attribute__((weak, alias("any_fiber"))) void *__tsan_create_fiber(void);
__attribute__((weak, alias("any_fiber"))) void *__tsan_get_current_fiber(void);

#define UPDATE(bits, type, name, result)                                                           \
    type __tsan_atomic##bits##_##name(volatile type *address, type operand)                        \
    {                                                                                              \
        for (;;) {                                                                                 \
            type old = *address;                                                                   \
            if (__sync_bool_compare_and_swap(address, old, (type)(result)))                        \
                return old;                                                                        \
        }                                                                                          \
    }

#define EXCHANGE(bits, type, name)                                                                 \
    bool __tsan_atomic##bits##_##name(volatile type *address, type *expected, type desired)        \
    {                                                                                              \
        type found = __sync_val_compare_and_swap(address, *expected, desired);                     \
        if (found == *expected)                                                                    \
            return true;                                                                           \
        *expected = found;                                                                         \
        return false;                                                                              \
    }

#define ATOMICS(bits, type)                                                                        \
    UPDATE(bits, type, store, operand)                                                             \
    UPDATE(bits, type, exchange, operand)                                                          \
    UPDATE(bits, type, fetch_add, old + operand)                                                   \
    UPDATE(bits, type, fetch_sub, old - operand)                                                   \
    UPDATE(bits, type, fetch_and, (old & operand))                                                 \
    UPDATE(bits, type, fetch_or, old | operand)                                                    \
    UPDATE(bits, type, fetch_xor, old ^ operand)                                                   \
    UPDATE(bits, type, fetch_nand, ~(old & operand))                                               \
    EXCHANGE(bits, type, compare_exchange_strong)                                                  \
    EXCHANGE(bits, type, compare_exchange_weak)                                                    \
    type __tsan_atomic##bits##_compare_exchange_val(volatile type *address, type expected,         \
                                                    type desired)                                  \
    {                                                                                              \
        return __sync_val_compare_and_swap(address, expected, desired);                            \
    }                                                                                              \
    type __tsan_atomic##bits##_load(volatile type *address)                                        \
    {                                                                                              \
        return (bits) <= 64 ? *address : __sync_val_compare_and_swap(address, 0, 0);               \
    }

__extension__ typedef unsigned __int128 double_word;

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
ATOMICS(128, double_word)
