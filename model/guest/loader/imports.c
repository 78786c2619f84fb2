#include "guest/loader/imports.h"

#include "guest/abi.h"
#include "guest/loader/libc_globals.h"

#include <assert.h>
#include <dlfcn.h>
#include <elf.h>
#include <glib.h>
#include <gnu/lib-names.h>
#include <string.h>

enum { FIRST_UNSUPPORTED_SLOT = ENGINE_GATES_MAX - UNSUPPORTED_IMPORTS_MAX };

struct entry {
    const struct import *import;
    uint32_t slot;
};

static GHashTable *list_entries(void)
{
    GHashTable *entries = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct import *const *family = import_families; *family; family++) {
        for (const struct import *import = *family; import->names; import++) {
            g_autofree char **names = g_strsplit(import->names, " ", -1);
            for (char **name = names; *name; name++) {
                struct entry entry = {import, g_hash_table_size(entries)};
                bool is_new = g_hash_table_insert(entries, *name, g_memdup2(&entry, sizeof entry));
                assert(is_new && entry.slot < FIRST_UNSUPPORTED_SLOT);
            }
        }
    }
    return entries;
}

static engine_function find_in_c_library(const char *name)
{
    static void *library;
    if (!library)
        library = dlopen(LIBM_SO, RTLD_NOW); /* which depends on libc */
    if (g_str_has_prefix(name, GUEST_UNOBSERVED_PREFIX))
        name += strlen(GUEST_UNOBSERVED_PREFIX);
    return library ? (engine_function)(uintptr_t)dlsym(library, name) : NULL;
}

uintptr_t import_function(const char *name)
{
    static GHashTable *entries;
    if (!entries)
        entries = list_entries();
    const struct entry *entry = g_hash_table_lookup(entries, name);
    if (!entry)
        return 0;
    engine_function function = entry->import->function;
    if (!function)
        function = find_in_c_library(name);
    return function ? engine_gate(entry->slot, function, entry->import->kind) : 0;
}

bool import_replaces_definition(const char *name)
{
    /* As in tools/cc/exports.c. */
    static const char *const prefixes[] = {"__tsan_",
                                           "a5des_",
                                           "Annotate",
                                           GUEST_UNOBSERVED_PREFIX,
                                           "__cxa_guard_",
                                           "_ZNSt13random_device",
                                           "_ZNKSt13random_device"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

long import_succeed(void)
{
    return 0;
}

void stop_unsupported(const char *call)
{
    engine_reach_limit(
        LIMIT_UNSUPPORTED_CALL, 1,
        "unsupported call: %s, which a5des does not simulate and will not make for real", call);
}

static void call_unsupported(void)
{
    import_call_unresolved(engine_gate_slot() - FIRST_UNSUPPORTED_SLOT);
}

uintptr_t import_unsupported(uint32_t index)
{
    return engine_gate(FIRST_UNSUPPORTED_SLOT + index, call_unsupported, GATE_VOID);
}

bool import_is_gate(uintptr_t address)
{
    uintptr_t first = import_unsupported(0);
    uintptr_t spacing = import_unsupported(1) - first;
    return address - (first - FIRST_UNSUPPORTED_SLOT * spacing) < ENGINE_GATES_MAX * spacing;
}

bool import_is_real(const char *name, bool *is_variable)
{
    void *address = (void *)(uintptr_t)find_in_c_library(name);
    Dl_info info;
    const Elf64_Sym *symbol = NULL;
    if (address && is_variable)
        *is_variable = dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
                       ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
    return address != NULL;
}

bool import_variable(const char *name, size_t *offset)
{
#define VARIABLE(name, field)                                                                      \
    {                                                                                              \
        name, offsetof(struct libc_globals, field)                                                 \
    }
    static const struct {
        const char *name;
        size_t offset;
    } variables[] = {
        VARIABLE("stdin", streams[0]),
        VARIABLE("stdout", streams[1]),
        VARIABLE("stderr", streams[2]),
        VARIABLE("environ", environment),
        VARIABLE("__environ", environment),
        VARIABLE("program_invocation_name", program_name),
        VARIABLE("program_invocation_short_name", program_name),
        VARIABLE("__progname", program_name),
        VARIABLE("optarg", option_argument),
        VARIABLE("optind", option_index),
        VARIABLE("opterr", option_reports),
        VARIABLE("optopt", option_letter),
        VARIABLE("__libc_single_threaded", single_threaded),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (strcmp(variables[i].name, name) == 0) {
            *offset = variables[i].offset;
            return true;
        }
    }
    return false;
}
