/* What elf.c and elf_symbols.c share while they read a file. */
#ifndef A5DES_GUEST_LOADER_ELF_READER_H
#define A5DES_GUEST_LOADER_ELF_READER_H

#include "guest/loader/elf.h"

#include <libelf.h>

#define BUILD_REMEDY "build it with: a5des cc SOURCE... -o GUEST.so"
#define REBUILD_REMEDY "build it again with this a5des"
#define IFUNC_REMEDY "build it without ifunc and target_clones"

struct reader {
    struct guest *guest;
    Elf *elf;
    const char *bytes;
    size_t size;
    struct refusal *refusal;
};

/* Both give false. */
__attribute__((format(printf, 3, 4))) bool reader_refuse(struct reader *reader, const char *remedy,
                                                         const char *format, ...);
bool reader_damaged(struct reader *reader);

/* A copy, which lasts as long as the guest, of a string of that section; "" if there is none. */
const char *reader_text(const struct reader *reader, size_t section, size_t offset);
bool reader_read_symbols(struct reader *reader);
/* Decides how each symbol binds, once the segments are known. */
bool reader_sort_symbols(struct reader *reader);

#endif
