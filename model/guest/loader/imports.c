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

static const char *slot_names[FIRST_UNSUPPORTED_SLOT];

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
                slot_names[entry.slot] = *name;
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

static const struct entry *find_entry(const char *name)
{
    static GHashTable *entries;
    if (!entries)
        entries = list_entries();
    return g_hash_table_lookup(entries, name);
}

bool import_slot(const char *name, uint32_t *slot)
{
    const struct entry *entry = find_entry(name);
    if (entry)
        *slot = entry->slot;
    return entry != NULL;
}

uintptr_t import_function(const char *name)
{
    const struct entry *entry = find_entry(name);
    if (!entry)
        return 0;
    engine_function function = entry->import->function;
    if (!function)
        function = find_in_c_library(name);
    return function ? engine_gate(entry->slot, function, entry->import->kind) : 0;
}

engine_function import_target(const char *name)
{
    const struct entry *entry = find_entry(name);
    return entry ? entry->import->function : NULL;
}

const char *import_name(uint32_t slot)
{
    find_entry(""); /* which fills the names, the first time */
    return slot < FIRST_UNSUPPORTED_SLOT ? slot_names[slot] : NULL;
}

bool import_is_of(const char *name, const struct import *family)
{
    const struct entry *entry = find_entry(name);
    while (entry && family->names && family != entry->import)
        family++;
    return entry && family->names;
}

engine_function import_called_in_c_library(void)
{
    static engine_function found[FIRST_UNSUPPORTED_SLOT];
    uint32_t slot = engine_gate_slot();
    if (!found[slot])
        found[slot] = find_in_c_library(slot_names[slot]);
    return found[slot];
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

uintptr_t import_variable(const char *name, uintptr_t globals)
{
    const struct libc_globals *own = (const struct libc_globals *)globals;
    const struct libc_constants *constant = libc_constants();
    const struct {
        const char *name;
        const void *address;
    } variables[] = {
        {"stdin", &own->streams[0]},
        {"stdout", &own->streams[1]},
        {"stderr", &own->streams[2]},
        {"environ", &own->environment},
        {"program_invocation_name", &own->program_name},
        {"program_invocation_short_name", &own->program_name},
        {"progname", &own->program_name},
        {"progname_full", &own->program_name},
        {"optarg", &own->option_argument},
        {"optind", &own->option_index},
        {"opterr", &own->option_reports},
        {"optopt", &own->option_letter},
        {"libc_single_threaded", &own->single_threaded},
        {"signgam", &own->gamma_sign},
        {"in6addr_any", &constant->any_address},
        {"in6addr_loopback", &constant->loopback_address},
        {"tzname", &constant->zone_names},
        {"timezone", &constant->zone_offset},
        {"daylight", &constant->has_summer_time},
    };
    /* Most have other names, with underscores before them. */
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (strcmp(variables[i].name, name + strspn(name, "_")) == 0 && import_is_real(name, NULL))
            return (uintptr_t)variables[i].address;
    return 0;
}
