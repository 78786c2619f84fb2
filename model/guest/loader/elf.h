/* A guest file, digested so that mapping it needs no more parsing. Offsets count from its base. */
#ifndef A5DES_GUEST_LOADER_ELF_H
#define A5DES_GUEST_LOADER_ELF_H

#include "guest/guest.h"

#include <elf.h>
#include <glib.h>
#include <sys/stat.h>

enum { SEGMENTS_MAX = 32 };

struct fixup {
    uintptr_t offset, value;
    bool adds_base;
};

struct function_list {
    uintptr_t offset;
    size_t count;
};

struct guest {
    char *path, *hash;
    int descriptor;
    struct stat identity;

    Elf64_Phdr segments[SEGMENTS_MAX];
    uint32_t segment_count;
    Elf64_Phdr thread_locals, unwind_index; /* zero for none */

    /* In order of address: what is read-only, what only the loader writes, data, and bss. */
    uintptr_t writable_begin, data_begin, data_end, bss_end;
    uintptr_t globals; /* a page of ours: struct libc_globals */
    size_t size;

    GArray *fixups;
    GPtrArray *unsupported; /* names of the imports that stop a run, in the order of their gates */
    uintptr_t descriptor_offset;
    struct function_list constructors, destructors;
};

#endif
