/* Finds the definitions of a module's symbols, and relocates its image by them. */
#include "guest/abi.h"
#include "guest/loader/imports.h"
#include "guest/loader/module.h"
#include "guest/loader/space.h"

#include <string.h>

static struct definition defined_by(struct module *module, const struct symbol *symbol)
{
    if (!symbol)
        return (struct definition){0};
    return (struct definition){module, symbol, module->base + symbol->offset};
}

/* A function of ours, one that runs on the guest's side (see abi.h), or a variable. */
static struct definition find_in_c_library(const struct modules *modules, const char *name)
{
    if (name[0] == '_' && name[1] == 'Z') /* most names are C++'s */
        return (struct definition){0};
    uintptr_t gate = import_function(name);
    if (gate)
        return (struct definition){.address = gate};
    uintptr_t globals = modules->program->base + modules->program->guest->globals;
    g_autofree char *helper_name = g_strconcat(GUEST_HELPER_PREFIX, name, NULL);
    for (struct module *module = modules->program; module; module = module->next) {
        const struct symbol *helper = elf_find_export(module->guest, helper_name, NULL);
        if (helper)
            return defined_by(module, helper);
    }
    return (struct definition){.address = import_variable(name, globals)};
}

/* The first that was loaded serves the whole process. */
static struct definition find_unique(const struct modules *modules, const char *name)
{
    for (struct module *module = modules->program; module; module = module->next) {
        const struct symbol *symbol = elf_find_export(module->guest, name, NULL);
        if (symbol && symbol->unique)
            return defined_by(module, symbol);
    }
    return (struct definition){0};
}

struct definition binding_find_in(const struct modules *modules, const struct module_list *scope,
                                  const char *name, const char *version)
{
    struct definition found = {0};
    if (import_replaces_definition(name))
        found.address = import_function(name);
    for (uint32_t i = 0; i < scope->count && !found.address; i++) {
        struct module *module = module_at(modules, scope->bases[i]);
        if (scope->bases[i] == C_LIBRARY_BASE)
            found = find_in_c_library(modules, name);
        else if (module)
            found = defined_by(module, elf_find_export(module->guest, name, version));
    }
    return found.symbol && found.symbol->unique && !version ? find_unique(modules, name) : found;
}

struct definition binding_find(const struct modules *modules, const struct module *user,
                               const char *name, const char *version)
{
    struct definition found = binding_find_in(
        modules, user->scope_first ? &user->scope : &modules->global, name, version);
    if (found.address)
        return found;
    return binding_find_in(modules, user->scope_first ? &modules->global : &user->scope, name,
                           version);
}

void binding_note_use(struct module *user, const struct definition *definition)
{
    if (!definition->module)
        return;
    if (definition->module != user)
        module_list_add(&user->uses, definition->module->base);
    if (definition->symbol->unique)
        definition->module->pinned = true;
}

static void add_once(GArray *bases, uintptr_t base)
{
    if (!module_list_has(&(struct module_list){(void *)bases->data, bases->len}, base))
        g_array_append_val(bases, base);
}

static void check_gates(uint32_t count)
{
    if (count > UNSUPPORTED_IMPORTS_MAX)
        engine_fail(VERDICT_LIMIT, 1,
                    "this process imports more than %d functions that a5des does not have: build "
                    "its libraries with a5des cc",
                    UNSUPPORTED_IMPORTS_MAX);
}

static uintptr_t stand_in(uint32_t gate, bool is_variable)
{
    return is_variable ? SPACE_UNSUPPORTED + gate * UNSUPPORTED_VARIABLE_BYTES
                       : import_unsupported(gate);
}

static uintptr_t bind_unresolved(const struct module *module, uint32_t index)
{
    GArray *unresolved = module->image->binding.unresolved;
    guint place = 0;
    while (place < unresolved->len && g_array_index(unresolved, uint32_t, place) != index)
        place++;
    check_gates(module->first_gate + place + 1);
    if (place == unresolved->len)
        g_array_append_val(unresolved, index);
    uint8_t type = elf_symbol(module->guest, index)->type;
    return stand_in(module->first_gate + place, type == STT_OBJECT || type == STT_TLS);
}

static struct definition resolve(const struct modules *modules, struct module *module,
                                 const struct symbol *symbol)
{
    uintptr_t hook = symbol->is_hook ? import_function(symbol->name) : 0;
    if (hook)
        return (struct definition){.address = hook};
    if (symbol->binds_locally)
        return defined_by(module, symbol);
    struct definition found = binding_find(modules, module, symbol->name, symbol->version);
    if (found.module && found.module != module)
        add_once(module->image->binding.suppliers, found.module->base);
    if (found.module && found.symbol->unique)
        add_once(module->image->binding.pinned, found.module->base);
    return found;
}

static uintptr_t fixup_value(const struct modules *modules, struct module *module,
                             const struct fixup *fixup)
{
    if (fixup->kind == RELOCATION_BASE)
        return module->base;
    const struct symbol *symbol = elf_symbol(module->guest, fixup->symbol);
    struct definition found = resolve(modules, module, symbol);
    if (!found.address)
        return symbol->weak || fixup->kind == RELOCATION_TLS_OFFSET
                   ? 0
                   : bind_unresolved(module, fixup->symbol);
    if (fixup->kind == RELOCATION_ADDRESS || !found.module)
        return found.address;
    return fixup->kind == RELOCATION_TLS_MODULE ? found.module->base : found.symbol->offset;
}

/* All that the module's relocations depend on. It lasts until the next call. */
static const GArray *binding_key(const struct modules *modules, const struct module *module)
{
    static GArray *key;
    if (!key)
        key = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
    const uintptr_t head[] = {module->first_gate, module->scope_first, modules->global.count,
                              module->scope.count};
    g_array_set_size(key, 0);
    g_array_append_vals(key, head, G_N_ELEMENTS(head));
    g_array_append_vals(key, modules->global.bases, modules->global.count);
    g_array_append_vals(key, module->scope.bases, module->scope.count);
    for (const struct module *other = modules->program; other; other = other->next)
        g_array_append_vals(key, ((const uintptr_t[]){(uintptr_t)other->guest, other->base}), 2);
    return key;
}

static uint32_t gates_end(const struct module *module)
{
    return module->first_gate + module->image->binding.unresolved->len;
}

void binding_relocate(struct modules *modules, struct module *module)
{
    for (const struct module *other = modules->program; other != module; other = other->next)
        module->first_gate = gates_end(other);
    const GArray *key = binding_key(modules, module);
    if (!image_restore(module->image, key)) {
        const GArray *fixups = module->guest->fixups;
        for (guint i = 0; i < fixups->len; i++) {
            const struct fixup *fixup = &g_array_index(fixups, struct fixup, i);
            uintptr_t value = fixup_value(modules, module, fixup) + fixup->addend;
            memcpy((char *)module->base + fixup->offset, &value, sizeof value);
        }
        image_seal(module->image, key);
    }
    check_gates(gates_end(module) + modules->probed_count);
    const struct binding *binding = &module->image->binding;
    for (guint i = 0; i < binding->suppliers->len; i++)
        module_list_add(&module->uses, g_array_index(binding->suppliers, uintptr_t, i));
    for (guint i = 0; i < binding->pinned->len; i++)
        module_at(modules, g_array_index(binding->pinned, uintptr_t, i))->pinned = true;
}

/* Otherwise a library that we do not load has it. The system's all give their symbols versions. */
static bool is_missing(const struct modules *modules, const struct symbol *symbol)
{
    return !symbol->version && !modules->has_foreign && !import_is_real(symbol->name, NULL);
}

static const struct symbol *nth_unresolved(const struct module *module, guint nth)
{
    const GArray *unresolved = module->image->binding.unresolved;
    return nth < unresolved->len
               ? elf_symbol(module->guest, g_array_index(unresolved, uint32_t, nth))
               : NULL;
}

const struct symbol *binding_first_missing(const struct modules *modules,
                                           const struct module *module, bool lazily)
{
    const struct symbol *symbol = NULL;
    for (guint i = 0; (symbol = nth_unresolved(module, i)); i++)
        if ((!lazily || symbol->type == STT_OBJECT || symbol->type == STT_TLS) &&
            is_missing(modules, symbol))
            break;
    return symbol;
}

static void retry(const struct modules *modules, struct module *module, const struct symbol *symbol)
{
    struct definition found = binding_find_in(modules, &modules->global, symbol->name, NULL);
    if (!found.module)
        return;
    binding_note_use(module, &found);
    const GArray *fixups = module->guest->fixups;
    for (guint i = 0; i < fixups->len; i++) {
        const struct fixup *fixup = &g_array_index(fixups, struct fixup, i);
        if (fixup->kind == RELOCATION_ADDRESS && elf_symbol(module->guest, fixup->symbol) == symbol)
            image_patch(module->image, fixup->offset, found.address + fixup->addend);
    }
}

void binding_retry_missing(struct modules *modules)
{
    for (struct module *module = modules->program; module; module = module->next)
        for (guint i = 0; nth_unresolved(module, i); i++)
            if (!nth_unresolved(module, i)->version)
                retry(modules, module, nth_unresolved(module, i));
}

uintptr_t binding_probe(struct modules *modules, const char *name)
{
    bool is_variable = false;
    if (!import_is_real(name, &is_variable))
        return 0;
    uint32_t nth = 0;
    while (nth < modules->probed_count && strcmp(modules->probed[nth], name) != 0)
        nth++;
    if (nth == modules->probed_count) {
        for (const struct module *module = modules->program; module; module = module->next)
            check_gates(gates_end(module) + nth + 1);
        const char **longer = engine_allocate((nth + 1) * sizeof *longer);
        for (uint32_t i = 0; i < nth; i++)
            longer[i] = modules->probed[i];
        longer[modules->probed_count++] = engine_copy_text(name);
        modules->probed = longer;
    }
    return stand_in(UNSUPPORTED_IMPORTS_MAX - 1 - nth, is_variable);
}

struct unresolved modules_unresolved(const struct modules *modules, uint32_t gate)
{
    if (UNSUPPORTED_IMPORTS_MAX - 1 - gate < modules->probed_count)
        return (struct unresolved){modules->probed[UNSUPPORTED_IMPORTS_MAX - 1 - gate], NULL};
    for (const struct module *module = modules->program; module; module = module->next) {
        const struct symbol *symbol = nth_unresolved(module, gate - module->first_gate);
        if (symbol)
            return (struct unresolved){
                symbol->name,
                module != modules->program && is_missing(modules, symbol) ? module->name : NULL};
    }
    return (struct unresolved){"a function of another process", NULL};
}

uintptr_t modules_find_export(const struct modules *modules, const char *name)
{
    return binding_find_in(modules, &modules->global, name, NULL).address;
}
