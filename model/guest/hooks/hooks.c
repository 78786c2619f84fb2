/* The compiler's hooks for plain and volatile accesses. Each runs just before its access. */
#include "guest/hooks/tolerated.h"
#include "guest/libc/calls.h"

/* Apart from the hooks, which then need no frame. */
#define LOCK_WORD_HOOK(kind, ordered_kind)                                                         \
    __attribute__((noinline)) static void kind##_beside_lock_words(void *address, size_t size)     \
    {                                                                                              \
        if (is_lock_word(address))                                                                 \
            engine_##ordered_kind(address, size);                                                  \
        else                                                                                       \
            engine_##kind(address, size);                                                          \
    }

LOCK_WORD_HOOK(read, ordered_read)
LOCK_WORD_HOOK(write, ordered_write)
LOCK_WORD_HOOK(volatile_read, ordered_read)
LOCK_WORD_HOOK(volatile_write, ordered_write)

#define ACCESS_HOOK(kind, size)                                                                    \
    static void kind##size(void *address)                                                          \
    {                                                                                              \
        if (G_UNLIKELY(lock_words))                                                                \
            kind##_beside_lock_words(address, size);                                               \
        else                                                                                       \
            engine_##kind(address, size);                                                          \
    }
#define ACCESS_HOOKS(size)                                                                         \
    ACCESS_HOOK(read, size)                                                                        \
    ACCESS_HOOK(write, size)                                                                       \
    ACCESS_HOOK(volatile_read, size)                                                               \
    ACCESS_HOOK(volatile_write, size)

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

static void read_range(const void *address, size_t size)
{
    if (size)
        engine_read(address, size);
}

static void write_range(void *address, size_t size)
{
    if (size)
        engine_write(address, size);
}

/* A destructor first stores its own class's table. Where that changes nothing, it is no race with
 * the virtual calls of a thread that the destructor goes on to join. */
static void update_virtual_table(void **address, const void *table)
{
    if (*address == table)
        engine_read(address, sizeof *address);
    else
        engine_write(address, sizeof *address);
}

#define ACCESS_IMPORT(name, gate) IMPORT_AS("__tsan_" #name " __tsan_unaligned_" #name, name, gate)
#define ACCESS_IMPORTS(size)                                                                       \
    ACCESS_IMPORT(read##size, GATE_READ_##size), ACCESS_IMPORT(write##size, GATE_WRITE_##size),    \
        ACCESS_IMPORT(volatile_read##size, GATE_VOID),                                             \
        ACCESS_IMPORT(volatile_write##size, GATE_VOID)

const struct import hook_imports[] = {
    ACCESS_IMPORTS(1),
    ACCESS_IMPORTS(2),
    ACCESS_IMPORTS(4),
    ACCESS_IMPORTS(8),
    ACCESS_IMPORTS(16),
    IMPORT_AS("__tsan_read_range", read_range, GATE_VOID),
    IMPORT_AS("__tsan_write_range", write_range, GATE_VOID),
    IMPORT_AS("__tsan_vptr_read", read8, GATE_READ_8),
    IMPORT_AS("__tsan_vptr_update", update_virtual_table, GATE_VOID),
    {0},
};
