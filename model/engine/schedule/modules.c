#include "engine/schedule/modules.h"

#include "engine/base/arena.h"
#include "engine/kernel.h"

/* Each process's modules form a chain, newest first. A link is an index plus 1, or 0 for none. */
static struct {
    VECTOR(struct module_info) modules;
    VECTOR(uint32_t) earlier; /* by module */
    VECTOR(uint32_t) newest;  /* by process */
} table;

void module_table_reset(void)
{
    table = (__typeof__(table)){0};
}

void engine_add_module(const struct module_info *module)
{
    while (table.newest.count <= module->process)
        *VECTOR_PUSH(table.newest) = 0;
    *VECTOR_PUSH(table.modules) = *module;
    *VECTOR_PUSH(table.earlier) = table.newest.items[module->process];
    table.newest.items[module->process] = table.modules.count;
}

void module_table_report(struct run_result *result)
{
    result->modules = table.modules.items;
    result->module_count = table.modules.count;
}

const struct module_info *module_table_find(uint32_t process, uint32_t code_address)
{
    uint32_t link = process < table.newest.count ? table.newest.items[process] : 0;
    for (; link; link = table.earlier.items[link - 1]) {
        const struct module_info *module = &table.modules.items[link - 1];
        if (code_address - (uint32_t)module->base < module->code_size)
            return module;
    }
    return NULL;
}

const struct module_info *run_module_at(const struct run_result *run, uintptr_t address)
{
    for (uint32_t i = 0; i < run->module_count; i++)
        if (address - run->modules[i].base < run->modules[i].size)
            return &run->modules[i];
    return NULL;
}
