/* The inside of struct modules, for the loader and for dlopen and its kin. */
#ifndef A5DES_GUEST_LOADER_MODULE_H
#define A5DES_GUEST_LOADER_MODULE_H

#include "guest/loader/image.h"
#include "guest/loader/modules.h"
#include "guest/loader/search.h"

#include <link.h>

/* Modules by their bases. A list is never changed in place, so that a fork can share it. */
struct module_list {
    const uintptr_t *bases;
    uint32_t count;
};
/* In a scope, the place of the C library: all that the model itself supplies. */
enum { C_LIBRARY_BASE = 1 };

/* What dlopen gives. Programs read it as the link_map that it is in glibc. */
struct module_handle {
    struct link_map link;
    char path[];
};

/* A file that a search has found. */
struct module_file {
    const struct guest *guest; /* NULL for a library that a5des cc did not link */
    const char *path;          /* lasts for the run */
    ino_t inode;               /* 0 for a file of the host */
};

struct module {
    struct module *next; /* in the order of loading */
    struct image *image;
    const struct guest *guest;
    uintptr_t base;
    const char *name; /* by which it was first asked for */
    const struct seeker *seeker;
    ino_t inode;

    struct module_list needs; /* as it was linked */
    struct module_list uses;  /* besides, through its symbols */
    struct module_list scope; /* the module whose dlopen brought it, and all that that needs */
    bool scope_first;         /* before the global one */
    uint32_t first_gate;      /* for binding.unresolved */

    uint32_t opens;
    uint32_t holds; /* by threads that have yet to destroy its thread-locals */
    bool pinned, constructed, closing, visited;
    size_t destructors_run;
};

struct modules {
    struct module *program; /* the first of the list */
    struct module_list global;
    bool has_foreign; /* a needed library was left out, since it is not ours */
    uint64_t loads, unloads;
    const char **probed; /* what dlsym gave gates for, from the last gate down */
    uint32_t probed_count;

    int argument_count;
    char **arguments;
    const void *lock; /* made when first used */
    uint32_t lock_depth;
};

/* --- module_lists.c --- */

bool module_list_has(const struct module_list *list, uintptr_t base);
void module_list_add(struct module_list *list, uintptr_t base); /* unless it has it */
void module_list_remove(struct module_list *list, uintptr_t base);
/* The loaded module that holds this address, or NULL. */
struct module *module_at(const struct modules *modules, uintptr_t address);
/* The module and all that it needs, breadth first, and then the C library. */
struct module_list module_closure(const struct modules *modules, const struct module *root);
/* All modules, each after those that it depends on. */
struct module_list modules_in_order(const struct modules *modules);

/* --- modules.c --- */

/* Gives false, having said why in its own way, if loading must fail. */
typedef bool module_finder(const char *name, const struct seeker *seeker, struct module_file *file);

struct module *module_named(const struct modules *modules, const char *name);
struct module *module_of_file(const struct modules *modules, const struct module_file *file);
/* Maps and binds a library and those that it needs; runs no guest code. NULL if `find` fails. */
struct module *module_load(struct modules *modules, const char *name,
                           const struct module_file *file, const struct seeker *seeker,
                           module_finder *find, bool scope_first);
/* Drops `first` and the modules after it, none of which has run. */
void modules_drop_from(struct modules *modules, struct module *first);
void module_construct(struct modules *modules, const struct module *root);
/* Destroys and closes the modules that nothing keeps. */
void modules_close_unused(struct modules *modules);

static inline struct module_handle *module_handle(const struct module *module)
{
    return (struct module_handle *)(module->base + module->guest->handle);
}

/* --- binding.c --- */

struct definition {
    struct module *module;       /* or NULL, for one of the model's */
    const struct symbol *symbol; /* of that module */
    uintptr_t address;           /* 0 for none */
};

/* Searches the modules of `scope`. `version` may be NULL. */
struct definition binding_find_in(const struct modules *modules, const struct module_list *scope,
                                  const char *name, const char *version);
/* Searches all that `user` can see. */
struct definition binding_find(const struct modules *modules, const struct module *user,
                               const char *name, const char *version);
/* Notes that `user` now depends on the definition. */
void binding_note_use(struct module *user, const struct definition *definition);
/* Maps the module's image and relocates it. Its scope must be whole. */
void binding_relocate(struct modules *modules, struct module *module);
/* A symbol of the module that ld.so would not find either, or NULL. With `lazily`, functions do
 * not count. */
const struct symbol *binding_first_missing(const struct modules *modules,
                                           const struct module *module, bool lazily);
/* After the global scope has grown, binds the functions that lazy modules were missing. */
void binding_retry_missing(struct modules *modules);
/* A stand-in for what the real C library has and the model lacks, or 0 if it has not. */
uintptr_t binding_probe(struct modules *modules, const char *name);

#endif
