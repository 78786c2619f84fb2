#include "guest/loader/modules.h"

#include "guest/abi.h"
#include "guest/loader/image.h"
#include "guest/loader/libc_globals.h"
#include "guest/loader/space.h"

struct modules {
    const struct guest *guest;
    uintptr_t base;
    int count;
    char **arguments;
    size_t destructors_run;
};

struct modules *modules_load_program(const struct guest *guest)
{
    struct modules *modules = engine_allocate(sizeof *modules);
    *modules = (struct modules){.guest = guest, .base = image_load(guest, engine_process())};
    engine_set_image(guest->path, modules->base, guest->size);
    return modules;
}

uintptr_t modules_program_base(const struct modules *modules)
{
    return modules->base;
}

void modules_construct_libraries(struct modules *modules, int count, char **arguments)
{
    modules->count = count;
    modules->arguments = arguments;
}

void modules_construct_program(struct modules *modules)
{
    const struct guest *guest = modules->guest;
    const struct libc_globals *globals = (void *)(modules->base + guest->globals);
    const uintptr_t *constructors = (const uintptr_t *)(modules->base + guest->constructors.offset);
    for (size_t i = 0; i < guest->constructors.count; i++)
        engine_call_guest(constructors[i], (uintptr_t)modules->count, (uintptr_t)modules->arguments,
                          (uintptr_t)globals->environment);
}

void modules_destruct(struct modules *modules)
{
    const struct function_list *destructors = &modules->guest->destructors;
    const uintptr_t *functions = (const uintptr_t *)(modules->base + destructors->offset);
    while (modules->destructors_run < destructors->count)
        engine_call_guest(functions[destructors->count - ++modules->destructors_run], 0, 0, 0);
}

struct modules *modules_copy(const struct modules *modules, uint32_t child)
{
    (void)child;
    struct modules *copy = engine_allocate(sizeof *copy);
    *copy = *modules;
    return copy;
}

void modules_release(struct modules *modules)
{
    (void)modules;
}

bool modules_private_range(const struct modules *modules, uint32_t nth, uintptr_t *begin,
                           size_t *size)
{
    *begin = modules->base + (modules->guest->data_begin & ~(PAGE_BYTES - 1));
    *size = modules->base + modules->guest->size - *begin;
    return nth == 0;
}

bool modules_is_constant(const struct modules *modules, uintptr_t address)
{
    return address - modules->base < modules->guest->data_begin;
}

bool modules_is_library_code(const struct modules *modules, uintptr_t pc)
{
    const struct guest_descriptor *descriptor =
        (void *)(modules->base + modules->guest->descriptor_offset);
    return pc >= (uintptr_t)descriptor->library_code;
}
