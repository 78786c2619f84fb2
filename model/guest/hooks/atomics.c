/* The compiler's hooks for atomics, which do the access themselves, and libatomic's functions for
 * objects of other sizes. */
#include "guest/libc/calls.h"

#include <fenv.h>

/* The upper bits are hints, such as lock elision. */
static enum step_order order_of(int order)
{
    return (enum step_order)MIN(order & 7, ORDER_SEQ_CST);
}

#define UPDATE_HOOK(bits, type, result, name, kind)                                                \
    static result name##bits(type *address, type operand, int order)                               \
    {                                                                                              \
        return (type)engine_update(address, sizeof(type), kind, operand, order_of(order));         \
    }

#define ATOMIC_HOOKS(bits, type, result)                                                           \
    UPDATE_HOOK(bits, type, result, exchange, UPDATE_SWAP)                                         \
    UPDATE_HOOK(bits, type, result, fetch_add, UPDATE_ADD)                                         \
    UPDATE_HOOK(bits, type, result, fetch_sub, UPDATE_SUB)                                         \
    UPDATE_HOOK(bits, type, result, fetch_and, UPDATE_AND)                                         \
    UPDATE_HOOK(bits, type, result, fetch_or, UPDATE_OR)                                           \
    UPDATE_HOOK(bits, type, result, fetch_xor, UPDATE_XOR)                                         \
    UPDATE_HOOK(bits, type, result, fetch_nand, UPDATE_NAND)                                       \
    static result load##bits(const type *address, int order)                                       \
    {                                                                                              \
        return (type)engine_load(address, sizeof(type), order_of(order));                          \
    }                                                                                              \
    static void store##bits(type *address, type value, int order)                                  \
    {                                                                                              \
        engine_store(address, sizeof(type), value, order_of(order));                               \
    }                                                                                              \
    static result compare_exchange_val##bits(type *address, type expected, type desired,           \
                                             int success, int failure)                             \
    {                                                                                              \
        return (type)engine_compare_exchange(address, sizeof(type), expected, desired,             \
                                             order_of(success), order_of(failure));                \
    }                                                                                              \
    static guest_word compare_exchange##bits(type *address, type *expected, type desired,          \
                                             int success, int failure)                             \
    {                                                                                              \
        type wanted = *expected;                                                                   \
        type found = (type)compare_exchange_val##bits(address, wanted, desired, success, failure); \
        if (found != wanted)                                                                       \
            *expected = found;                                                                     \
        return found == wanted;                                                                    \
    }                                                                                              \
    static guest_word compare_exchange_weak##bits(type *address, type *expected, type desired,     \
                                                  int success, int failure)                        \
    {                                                                                              \
        engine_word found = *expected;                                                             \
        bool replaced = engine_compare_exchange_weak(address, sizeof(type), &found, desired,       \
                                                     order_of(success), order_of(failure));        \
        if (!replaced)                                                                             \
            *expected = (type)found;                                                               \
        return replaced;                                                                           \
    }

ATOMIC_HOOKS(8, uint8_t, guest_word)
ATOMIC_HOOKS(16, uint16_t, guest_word)
ATOMIC_HOOKS(32, uint32_t, guest_word)
ATOMIC_HOOKS(64, uint64_t, guest_word)
ATOMIC_HOOKS(128, engine_word, engine_word)

static void fence(int order)
{
    engine_fence(order_of(order));
}

/* libatomic takes a lock for an object of an odd size. Here such an access is one step that orders
 * as a lock would, and that a loop can poll. */
static guest_word is_lock_free(size_t size, const void *address)
{
    return size && size <= sizeof(engine_word) && (size & (size - 1)) == 0 &&
           (uintptr_t)address % size == 0;
}

static void enter(enum step_kind kind, const void *address)
{
    engine_step(kind, address);
    engine_acquire(address);
}

static void change(size_t size, void *address, const void *value)
{
    memmove(address, value, size);
    engine_release(address);
    engine_wake(address, 0);
}

static engine_word word_at(size_t size, const void *value)
{
    engine_word word = 0;
    memcpy(&word, value, size);
    return word;
}

static void load_any(size_t size, const void *address, void *result, int order)
{
    if (is_lock_free(size, address)) {
        engine_word found = engine_load(address, size, order_of(order));
        memcpy(result, &found, size);
    } else {
        enter(STEP_WAIT, address);
        memcpy(result, address, size);
    }
}

static void store_any(size_t size, void *address, const void *value, int order)
{
    if (is_lock_free(size, address)) {
        engine_store(address, size, word_at(size, value), order_of(order));
    } else {
        enter(STEP_SIGNAL, address);
        change(size, address, value);
    }
}

static void exchange_any(size_t size, void *address, const char *value, char *result, int order)
{
    if (is_lock_free(size, address)) {
        engine_word found =
            engine_update(address, size, UPDATE_SWAP, word_at(size, value), order_of(order));
        memcpy(result, &found, size);
        return;
    }
    enter(STEP_SIGNAL, address);
    /* The value and the result may be one object. */
    g_autofree void *found = g_memdup2(address, size);
    change(size, address, value);
    memcpy(result, found, size);
}

static guest_word compare_exchange_any(size_t size, void *address, void *expected,
                                       const void *desired, int success, int failure)
{
    if (is_lock_free(size, address)) {
        engine_word wanted = word_at(size, expected);
        engine_word found = engine_compare_exchange(address, size, wanted, word_at(size, desired),
                                                    order_of(success), order_of(failure));
        if (found != wanted)
            memcpy(expected, &found, size);
        return found == wanted;
    }
    enter(STEP_WAIT, address);
    if (memcmp(address, expected, size) != 0) {
        memcpy(expected, address, size);
        return false;
    }
    engine_progress();
    change(size, address, desired);
    return true;
}

#define VALUE_GATE(bits) ((bits) > 64 ? GATE_PAIR : GATE_VALUE)
#define ATOMIC_IMPORT(bits, bytes, name, kind)                                                     \
    IMPORT_AS("__tsan_atomic" #bits "_" #name " __atomic_" #name "_" #bytes, name##bits, kind)
#define ATOMIC_IMPORTS(bits, bytes)                                                                \
    ATOMIC_IMPORT(bits, bytes, load, VALUE_GATE(bits)),                                            \
        ATOMIC_IMPORT(bits, bytes, store, GATE_VOID),                                              \
        ATOMIC_IMPORT(bits, bytes, exchange, VALUE_GATE(bits)),                                    \
        ATOMIC_IMPORT(bits, bytes, fetch_add, VALUE_GATE(bits)),                                   \
        ATOMIC_IMPORT(bits, bytes, fetch_sub, VALUE_GATE(bits)),                                   \
        ATOMIC_IMPORT(bits, bytes, fetch_and, VALUE_GATE(bits)),                                   \
        ATOMIC_IMPORT(bits, bytes, fetch_or, VALUE_GATE(bits)),                                    \
        ATOMIC_IMPORT(bits, bytes, fetch_xor, VALUE_GATE(bits)),                                   \
        ATOMIC_IMPORT(bits, bytes, fetch_nand, VALUE_GATE(bits)),                                  \
        IMPORT_AS("__tsan_atomic" #bits "_compare_exchange_val", compare_exchange_val##bits,       \
                  (bits) > 64 ? GATE_VARIADIC : GATE_VALUE),                                       \
        IMPORT_AS("__tsan_atomic" #bits "_compare_exchange_weak", compare_exchange_weak##bits,     \
                  GATE_VALUE),                                                                     \
        IMPORT_AS("__tsan_atomic" #bits                                                            \
                  "_compare_exchange_strong __atomic_compare_exchange_" #bytes,                    \
                  compare_exchange##bits, GATE_VALUE)

/* After arithmetic on an atomic float. The compiler passes whole status words. */
static void raise_exceptions(int status)
{
    feraiseexcept(status & FE_ALL_EXCEPT);
}

const struct import atomic_imports[] = {
    ATOMIC_IMPORTS(8, 1),
    ATOMIC_IMPORTS(16, 2),
    ATOMIC_IMPORTS(32, 4),
    ATOMIC_IMPORTS(64, 8),
    ATOMIC_IMPORTS(128, 16),
    IMPORT_AS("__tsan_atomic_thread_fence atomic_thread_fence", fence, GATE_VOID),
    IMPORT_AS("__atomic_load", load_any, GATE_VOID),
    IMPORT_AS("__atomic_store", store_any, GATE_VOID),
    IMPORT_AS("__atomic_exchange", exchange_any, GATE_VOID),
    IMPORT_AS("__atomic_compare_exchange", compare_exchange_any, GATE_VALUE),
    IMPORT_AS("__atomic_is_lock_free", is_lock_free, GATE_VALUE),
    IMPORT_AS("__atomic_feraiseexcept", raise_exceptions, GATE_VOID),
    IMPORT_SUCCEEDING("atomic_signal_fence"),
    {0},
};
