/* What ld.so keeps for a process: its program and libraries. These records last for one run. */
#ifndef A5DES_GUEST_LOADER_MODULES_H
#define A5DES_GUEST_LOADER_MODULES_H

#include "guest/loader/elf.h"

struct modules;

/* Maps a program, and the libraries that it is linked with, into the running process, at addresses
 * that nothing else in the run has. No guest code runs. */
struct modules *modules_load_program(const struct guest *guest);
uintptr_t modules_program_base(const struct modules *modules);

/* These run guest code. The libraries' constructors come before the program's. */
void modules_construct_libraries(struct modules *modules, int count, char **arguments);
void modules_construct_program(struct modules *modules);
void modules_destruct(struct modules *modules);

/* For fork: the child has the same modules at the same addresses. */
struct modules *modules_copy(const struct modules *modules, uint32_t child);
/* Any time. For exec, and for a process that has ended. */
void modules_release(struct modules *modules);
/* The whole pages that the nth module can write, or false if there are not so many modules. They
 * stay mapped and writable for the rest of the run, also once the module is closed. */
bool modules_private_range(const struct modules *modules, uint32_t nth, uintptr_t *begin,
                           size_t *size);

/* The address of a name in the global scope, or 0. */
uintptr_t modules_find_export(const struct modules *modules, const char *name);
/* Whether the address lies in the part of a module that nobody can write. */
bool modules_is_constant(const struct modules *modules, uintptr_t address);
/* Whether this code is the C++ library's, which is not compiled with hooks. */
bool modules_is_library_code(const struct modules *modules, uintptr_t pc);

/* What stands behind a gate of import_unsupported. */
struct unresolved {
    const char *name;
    const char *missed_by; /* a library, if ld.so would not find the name either; or NULL */
};
struct unresolved modules_unresolved(const struct modules *modules, uint32_t gate);

#endif
