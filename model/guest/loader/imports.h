/* What a guest's imports are bound to. Each family of calls lists the functions that it supplies;
 * any other import stops the run when it is called. */
#ifndef A5DES_GUEST_LOADER_IMPORTS_H
#define A5DES_GUEST_LOADER_IMPORTS_H

#include "engine/kernel.h"

struct import {
    const char *names;        /* separated by spaces; NULL ends a list */
    engine_function function; /* NULL for the C library's own function of each name */
    enum gate_kind kind;
};

/* What a call returns in place of a bool, or of a type narrower than int. The calling convention
 * leaves the rest of such a result's register to the compiler that built the engine. A guest may
 * keep all of it, and the search for spins compares whole registers. */
typedef uint64_t guest_word;

#define IMPORT_AS(names, function, kind)                                                           \
    {                                                                                              \
        (names), (engine_function)(function), (kind)                                               \
    }
/* The function sim_NAME stands for NAME. */
#define IMPORT(name) IMPORT_AS(#name, sim_##name, GATE_VALUE)
#define IMPORT_VOID(name) IMPORT_AS(#name, sim_##name, GATE_VOID)
#define IMPORT_VARIADIC(name) IMPORT_AS(#name, sim_##name, GATE_VARIADIC)
/* For calls that have nothing to do in the model, and report success. */
#define IMPORT_SUCCEEDING(names) IMPORT_AS(names, import_succeed, GATE_VALUE)

long import_succeed(void);

/* The layer above supplies these two. Each name has the gate of its place in the families, whatever
 * guests have been loaded; NULL ends the list. */
extern const struct import *const import_families[];
_Noreturn void import_call_unresolved(uint32_t index);

enum { UNSUPPORTED_IMPORTS_MAX = ENGINE_GATES_MAX / 2 };

/* The address of a gate, or 0 if we have no such function. */
uintptr_t import_function(const char *name);
/* Gives false if we have no such function. */
bool import_slot(const char *name, uint32_t *slot);
/* Whether ours is used even if the guest has a function of that name, as it does for the hooks. */
bool import_replaces_definition(const char *name);
/* The nth of the gates that lead to import_call_unresolved. */
uintptr_t import_unsupported(uint32_t index);
bool import_is_gate(uintptr_t address);
/* Whether the host's C library has this name. `is_variable` may be NULL. */
bool import_is_real(const char *name, bool *is_variable);
/* The variable's address in a process whose struct libc_globals lies at `globals`, or 0. */
uintptr_t import_variable(const char *name, uintptr_t globals);
/* What the name's gate leads to, for one call to make another; or NULL. */
engine_function import_target(const char *name);
/* The name behind a gate, or NULL for one that leads to import_call_unresolved. */
const char *import_name(uint32_t slot);
bool import_is_of(const char *name, const struct import *family);
/* The real C library's function of the name by which the running call was made. */
engine_function import_called_in_c_library(void);

/* Ends the run, for a call or a use of one that the model lacks. */
_Noreturn void stop_unsupported(const char *call);

#endif
