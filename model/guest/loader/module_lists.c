/* Lists of modules, and the orders in which ld.so goes through them. */
#include "guest/loader/module.h"

#include "engine/kernel.h"

#include <string.h>

bool module_list_has(const struct module_list *list, uintptr_t base)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->bases[i] == base)
            return true;
    return false;
}

void module_list_add(struct module_list *list, uintptr_t base)
{
    if (module_list_has(list, base))
        return;
    uintptr_t *longer = engine_allocate((list->count + 1) * sizeof *longer);
    if (list->count)
        memcpy(longer, list->bases, list->count * sizeof *longer);
    longer[list->count++] = base;
    list->bases = longer;
}

void module_list_remove(struct module_list *list, uintptr_t base)
{
    if (!module_list_has(list, base))
        return;
    uintptr_t *shorter = engine_allocate(list->count * sizeof *shorter);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->bases[i] != base)
            shorter[count++] = list->bases[i];
    *list = (struct module_list){shorter, count};
}

struct module *module_at(const struct modules *modules, uintptr_t address)
{
    struct module *module = modules->program;
    while (module && address - module->base >= module->guest->size)
        module = module->next;
    return module;
}

struct module_list module_closure(const struct modules *modules, const struct module *root)
{
    struct module_list closure = {0};
    module_list_add(&closure, root->base);
    for (uint32_t i = 0; i < closure.count; i++) {
        const struct module *module = module_at(modules, closure.bases[i]);
        for (uint32_t k = 0; k < module->needs.count; k++)
            module_list_add(&closure, module->needs.bases[k]);
    }
    module_list_add(&closure, C_LIBRARY_BASE);
    return closure;
}

struct ordering {
    const struct modules *modules;
    uintptr_t *bases;
    uint32_t count;
};

/* NOLINTNEXTLINE(misc-no-recursion): each module is visited once. */
static void visit(struct ordering *ordering, struct module *module)
{
    if (!module || module->visited)
        return;
    module->visited = true;
    for (uint32_t i = 0; i < module->needs.count; i++)
        visit(ordering, module_at(ordering->modules, module->needs.bases[i]));
    /* Before a module has run, only what it was linked with counts. Nor does glibc note the uses
     * of what the program started with. */
    const struct module_list *first = &ordering->modules->program->scope;
    for (uint32_t i = 0; module->constructed && i < module->uses.count; i++)
        if (!module_list_has(first, module->uses.bases[i]))
            visit(ordering, module_at(ordering->modules, module->uses.bases[i]));
    ordering->bases[ordering->count++] = module->base;
}

/* Depth first, from the newest module back to the program, as glibc sorts. */
struct module_list modules_in_order(const struct modules *modules)
{
    uintptr_t program = modules->program->base;
    uint32_t count = 0;
    for (struct module *module = modules->program; module; module = module->next, count++)
        module->visited = module == modules->program;
    struct module **loaded = engine_allocate(count * sizeof(struct module *));
    count = 0;
    for (struct module *module = modules->program; module; module = module->next)
        loaded[count++] = module;
    struct ordering ordering = {modules, engine_allocate(count * sizeof(uintptr_t)), 0};
    while (count-- > 0)
        visit(&ordering, loaded[count]);
    ordering.bases[ordering.count++] = program;
    return (struct module_list){ordering.bases, ordering.count};
}
