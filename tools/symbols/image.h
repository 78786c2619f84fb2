/* The index of one guest file's debugging information. */
#ifndef A5DES_SYMBOLS_IMAGE_H
#define A5DES_SYMBOLS_IMAGE_H

#include "engine/arch/x86_64/elf_numbers.h"
#include "engine/result.h"

#include <elfutils/libdw.h>
#include <glib.h>

#define NO_SCOPE UINT32_MAX

/* A function, or one inlined copy of it. */
struct scope {
    Dwarf_Die die;
    uint32_t caller; /* the scope that it is inlined into, or NO_SCOPE */
};

/* A scope's ranges come after those of its caller. */
struct scope_range {
    uintptr_t begin, end;
    uint32_t scope;
};

struct variable {
    uintptr_t start; /* for a global, an offset in the file */
    size_t size;
    Dwarf_Die type;
    const char *name;
};

struct elf_symbol {
    uintptr_t offset;
    size_t size;
    const char *name; /* mangled */
    bool is_function;
    bool is_label; /* in assembly that gives no size; it reaches to the end of its section */
};

struct image {
    Dwarf *dwarf;           /* NULL for a file without debugging information */
    Dwarf_CFI *frame_rules; /* or NULL */
    GArray *scopes, *ranges, *globals, *symbols;
    GHashTable *owners; /* a DIE's address -> that of the namespace, class or function around it */
    GHashTable *types;  /* "struct ring" and "ring" -> the addresses of its definitions' DIEs */
    GHashTable *frames; /* offset -> GArray of struct source_frame */
    GPtrArray *function_names;
};

/* A file that cannot be read gives an empty image. */
struct image *image_open(const char *path);
/* The image that holds `address` in that process, and the offset there; or NULL. */
struct image *image_of_process(const struct run_result *run, uint32_t process, uintptr_t address,
                               uintptr_t *offset);

/* libdw needs more stack than a simulated thread has. Once the run's images are loaded, an
 * observer may ask for names. */
void image_load_all(const struct run_result *run);

static inline struct scope *image_scope(const struct image *image, uint32_t index)
{
    return &g_array_index(image->scopes, struct scope, index);
}

/* The innermost scope that holds this code, or NO_SCOPE. */
uint32_t image_scope_at(const struct image *image, uintptr_t offset);
bool image_has_source(struct image *image, uintptr_t offset);
/* Gives false for a variable without a name or a size. */
bool image_read_variable(Dwarf_Die *die, uintptr_t start, struct variable *variable);
/* Looks among the frames of the thread's backtrace. */
bool image_find_local(const struct run_result *run, uint32_t thread, uintptr_t address,
                      struct variable *found);
const char *image_function_name(struct image *image, Dwarf_Die *die);
const struct elf_symbol *image_symbol_at(const struct image *image, uintptr_t offset);
const char *image_symbol_name(const struct elf_symbol *symbol);
/* Each source file has its own definition of a type, and they need not agree. */
bool image_find_type(const struct image *image, const char *name, uint32_t nth, Dwarf_Die *type);

/* Replaces a full `part` of the stack by the callers beyond it, if the stack is still as it was. */
bool unwind_further(const struct run_result *run, uint32_t thread, const struct backtrace *stack,
                    struct backtrace *part);

/* Frees `text` and gives a copy that lasts for good. */
const char *intern_and_free(char *text);

#endif
