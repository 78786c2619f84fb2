/* A guest file, digested so that mapping it needs no more parsing. Offsets count from its base. */
#ifndef A5DES_GUEST_LOADER_ELF_H
#define A5DES_GUEST_LOADER_ELF_H

#include "engine/arch/x86_64/elf_numbers.h"
#include "guest/guest.h"

#include <glib.h>
#include <sys/stat.h>

enum { SEGMENTS_MAX = 32 };

/* An entry of the dynamic symbol table. */
struct symbol {
    const char *name;
    const char *version; /* or NULL */
    uintptr_t name_offset;
    uintptr_t offset; /* for a thread-local, within a thread's block */
    size_t size;
    uint8_t type; /* STT_FUNC and so on */
    bool defined, weak;
    bool unique;        /* a process has one, whatever the scopes */
    bool binds_locally; /* no other module can replace it */
    bool is_hook;       /* the simulator's function replaces it */
};

struct fixup {
    uintptr_t offset, addend;
    uint32_t symbol;
    enum relocation_kind kind;
};

struct function_list {
    uintptr_t offset;
    size_t count;
};

struct guest {
    char *path, *hash;
    int descriptor;
    struct stat identity;
    bool has_main;
    bool knows_libraries; /* it was linked by an a5des that loads them */

    Elf64_Phdr segments[SEGMENTS_MAX];
    uint32_t segment_count;
    Elf64_Phdr thread_locals, unwind_index, dynamic; /* zero for none */
    size_t alignment;

    /* In order of address: what is read-only, what only the loader writes, data, and bss. */
    uintptr_t writable_begin, data_begin, data_end, bss_end;
    /* Two pages of ours: struct libc_globals, and struct module_handle. */
    uintptr_t globals, handle;
    size_t size;

    GStringChunk *texts;
    GArray *symbols, *fixups;
    GHashTable *exports;                  /* "name" and "name@version" -> struct symbol */
    GPtrArray *needed;                    /* names of libraries */
    const char *soname, *rpath, *runpath; /* or NULL */
    bool never_unloads;
    uintptr_t descriptor_offset;
    struct function_list constructors, destructors;

    /* Of a program: the libraries found for it, by the names that ask for them, and the hash of
     * it and them. */
    GHashTable *linked;
    GPtrArray *linked_order;
    char *linked_hash;
};

enum refusal_kind {
    REFUSAL_NOT_LINKED, /* no file that ld.so would load either */
    REFUSAL_FOREIGN,    /* a5des cc did not link it */
    REFUSAL_UNFIT,
};

struct refusal {
    enum refusal_kind kind;
    char *cause; /* for g_free */
    const char *remedy;
};

/* Takes the descriptor over, and closes it if it gives NULL. */
struct guest *elf_read(int descriptor, const char *path, struct refusal *refusal);
/* `version` may be NULL, for the default one. Gives NULL if the file does not export the name. */
const struct symbol *elf_find_export(const struct guest *guest, const char *name,
                                     const char *version);

static inline const struct symbol *elf_symbol(const struct guest *guest, uint32_t index)
{
    return &g_array_index(guest->symbols, struct symbol, index);
}

#endif
