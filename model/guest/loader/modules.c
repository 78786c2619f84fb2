/* Loads a process's modules, and runs their constructors and destructors. */
#include "guest/abi.h"
#include "guest/loader/libc_globals.h"
#include "guest/loader/module.h"
#include "guest/loader/space.h"

#include <string.h>

_Static_assert(sizeof(struct libc_globals) <= PAGE_BYTES, "guest.globals is one page");

struct module *module_named(const struct modules *modules, const char *name)
{
    for (struct module *module = modules->program->next; module; module = module->next)
        if (!module->closing &&
            (strcmp(module->name, name) == 0 || strcmp(module->seeker->path, name) == 0 ||
             g_strcmp0(module->guest->soname, name) == 0))
            return module;
    return NULL;
}

struct module *module_of_file(const struct modules *modules, const struct module_file *file)
{
    for (struct module *module = modules->program; module; module = module->next)
        if (!module->closing && module->inode == file->inode &&
            (file->inode || module->guest == file->guest))
            return module;
    return NULL;
}

/* Whether the low 32 bits of a code address would still tell the program from the library. */
static bool is_clear(const void *context, const struct guest *guest, uintptr_t base)
{
    const struct modules *modules = context;
    for (const struct module *module = modules->program; module; module = module->next)
        if ((uint32_t)(base - module->base) < module->guest->writable_begin ||
            (uint32_t)(module->base - base) < guest->writable_begin)
            return false;
    return true;
}

static void announce(const struct module *module, uint32_t process)
{
    engine_add_module(&(struct module_info){.process = process,
                                            .name = module->name,
                                            .path = module->guest->path,
                                            .base = module->base,
                                            .code_size = module->guest->writable_begin,
                                            .size = module->guest->size});
}

static struct module *add_module(struct modules *modules, const char *name,
                                 const struct module_file *file, const struct seeker *loader)
{
    struct image *image = modules->program ? image_place(file->guest, is_clear, modules)
                                           : image_place_program(file->guest, engine_process());
    struct seeker *seeker = engine_allocate(sizeof *seeker);
    *seeker = (struct seeker){file->guest, file->path, loader};
    struct module *module = engine_allocate(sizeof *module);
    *module = (struct module){.image = image,
                              .guest = file->guest,
                              .base = image->base,
                              .name = name,
                              .seeker = seeker,
                              .inode = file->inode,
                              .pinned = file->guest->never_unloads};
    struct module **link = &modules->program;
    while (*link)
        link = &(*link)->next;
    *link = module;
    modules->loads++;
    return module;
}

static bool add_needs(struct modules *modules, struct module *module, module_finder *find)
{
    for (guint i = 0; i < module->guest->needed->len; i++) {
        const char *name = module->guest->needed->pdata[i];
        if (search_is_built_in(name))
            continue;
        struct module *needed = module_named(modules, name);
        struct module_file file = {0};
        if (!needed && !find(name, module->seeker, &file))
            return false;
        if (!needed && file.guest)
            needed = module_of_file(modules, &file);
        if (!needed && file.guest)
            needed = add_module(modules, name, &file, module->seeker);
        if (needed)
            module_list_add(&module->needs, needed->base);
        else
            modules->has_foreign = true;
    }
    return true;
}

/* Links the handles of the modules that are mapped. */
static void chain_handles(const struct modules *modules)
{
    struct link_map *previous = NULL;
    for (const struct module *module = modules->program; module; module = module->next) {
        if (!module->scope.count)
            break;
        struct link_map *link = &module_handle(module)->link;
        link->l_prev = previous;
        link->l_next = NULL;
        if (previous)
            previous->l_next = link;
        previous = link;
    }
}

static void map_from(struct modules *modules, struct module *root, struct module_list scope,
                     bool scope_first)
{
    for (struct module *module = root; module; module = module->next) {
        module->scope = scope;
        module->scope_first = scope_first;
        binding_relocate(modules, module);
        struct module_handle *handle = module_handle(module);
        handle->link =
            (struct link_map){.l_addr = module->base,
                              .l_name = handle->path,
                              .l_ld = (void *)(module->base + module->guest->dynamic.p_vaddr)};
        g_strlcpy(handle->path, module == modules->program ? "" : module->seeker->path,
                  PAGE_BYTES - sizeof *handle);
        announce(module, engine_process());
    }
    chain_handles(modules);
}

struct module *module_load(struct modules *modules, const char *name,
                           const struct module_file *file, const struct seeker *seeker,
                           module_finder *find, bool scope_first)
{
    struct module *root = add_module(modules, engine_copy_text(name), file, seeker);
    for (struct module *module = root; module; module = module->next) {
        if (!add_needs(modules, module, find)) {
            modules_drop_from(modules, root);
            return NULL;
        }
    }
    map_from(modules, root, module_closure(modules, root), scope_first);
    return root;
}

void modules_drop_from(struct modules *modules, struct module *first)
{
    struct module *last_kept = modules->program;
    while (last_kept->next != first)
        last_kept = last_kept->next;
    last_kept->next = NULL;
    chain_handles(modules);
}

/* A program's libraries were found when it was opened. */
static bool find_linked(const char *name, const struct seeker *seeker, struct module_file *file)
{
    while (seeker->loader)
        seeker = seeker->loader;
    const struct guest *library = g_hash_table_lookup(seeker->guest->linked, name);
    *file = (struct module_file){library, library ? library->path : NULL, 0};
    return true;
}

struct modules *modules_load_program(const struct guest *guest)
{
    struct modules *modules = engine_allocate(sizeof *modules);
    struct module *program =
        add_module(modules, guest->path, &(struct module_file){guest, guest->path, 0}, NULL);
    for (struct module *module = program; module; module = module->next) {
        module->pinned = true;
        if (g_hash_table_size(guest->linked) > 0)
            add_needs(modules, module, find_linked);
    }
    modules->global = module_closure(modules, program);
    map_from(modules, program, modules->global, false);
    engine_set_image(guest->path, program->base, guest->size);
    return modules;
}

uintptr_t modules_program_base(const struct modules *modules)
{
    return modules->program->base;
}

static void construct(const struct modules *modules, struct module *module)
{
    if (!module || module->constructed)
        return;
    module->constructed = true;
    const struct module *program = modules->program;
    const struct libc_globals *globals = (void *)(program->base + program->guest->globals);
    const struct function_list *constructors = &module->guest->constructors;
    const uintptr_t *functions = (const uintptr_t *)(module->base + constructors->offset);
    for (size_t i = 0; i < constructors->count; i++)
        engine_call_guest(functions[i], (uintptr_t)modules->argument_count,
                          (uintptr_t)modules->arguments, (uintptr_t)globals->environment);
}

void module_construct(struct modules *modules, const struct module *root)
{
    struct module_list closure = module_closure(modules, root);
    struct module_list order = modules_in_order(modules);
    for (uint32_t i = 0; i < order.count; i++)
        if (order.bases[i] != modules->program->base && module_list_has(&closure, order.bases[i]))
            construct(modules, module_at(modules, order.bases[i]));
}

void modules_construct_libraries(struct modules *modules, int count, char **arguments)
{
    modules->argument_count = count;
    modules->arguments = arguments;
    if (modules->program->next)
        module_construct(modules, modules->program);
}

void modules_construct_program(struct modules *modules)
{
    construct(modules, modules->program);
}

static void destruct(struct module *module)
{
    const struct function_list *destructors = &module->guest->destructors;
    const uintptr_t *functions = (const uintptr_t *)(module->base + destructors->offset);
    while (module->constructed && module->destructors_run < destructors->count)
        engine_call_guest(functions[destructors->count - ++module->destructors_run], 0, 0, 0);
}

void modules_destruct(struct modules *modules)
{
    if (!modules->program->next) {
        destruct(modules->program);
        return;
    }
    for (struct module *module = modules->program; module; module = module->next)
        module->pinned = true;
    struct module_list order = modules_in_order(modules);
    for (uint32_t i = order.count; i-- > 0;) {
        struct module *module = module_at(modules, order.bases[i]);
        if (module && !module->closing)
            destruct(module);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): each module is visited once. */
static void mark_kept(const struct modules *modules, struct module *module)
{
    if (!module || module->visited)
        return;
    module->visited = true;
    for (uint32_t i = 0; i < module->needs.count; i++)
        mark_kept(modules, module_at(modules, module->needs.bases[i]));
    for (uint32_t i = 0; i < module->uses.count; i++)
        mark_kept(modules, module_at(modules, module->uses.bases[i]));
}

/* Marks them as closing, and lists them in the order in which to destroy them. */
static struct module_list take_unused(const struct modules *modules)
{
    struct module_list order = modules_in_order(modules);
    for (struct module *module = modules->program; module; module = module->next)
        module->visited = false;
    for (struct module *module = modules->program; module; module = module->next)
        if (module->pinned || module->opens || module->holds || module->closing)
            mark_kept(modules, module);
    struct module_list unused = {0};
    for (uint32_t i = order.count; i-- > 0;) {
        struct module *module = module_at(modules, order.bases[i]);
        if (!module->visited) {
            module->closing = true;
            module_list_add(&unused, module->base);
        }
    }
    return unused;
}

static void unload(struct modules *modules, const struct module *closed)
{
    module_list_remove(&modules->global, closed->base);
    for (struct module *module = modules->program; module; module = module->next) {
        if (module->next == closed)
            module->next = closed->next;
        module_list_remove(&module->scope, closed->base);
    }
    modules->unloads++;
    chain_handles(modules);
    image_close(closed->image);
}

void modules_close_unused(struct modules *modules)
{
    /* A destructor may close more. */
    for (struct module_list unused; (unused = take_unused(modules)).count;) {
        for (uint32_t i = 0; i < unused.count; i++)
            destruct(module_at(modules, unused.bases[i]));
        for (uint32_t i = 0; i < unused.count; i++)
            unload(modules, module_at(modules, unused.bases[i]));
    }
}

struct modules *modules_copy(const struct modules *modules, uint32_t child)
{
    struct modules *copy = engine_allocate(sizeof *copy);
    *copy = *modules;
    /* As in glibc, the child finds the lock free. */
    copy->lock = NULL;
    copy->lock_depth = 0;
    for (struct module **link = &copy->program; *link; link = &(*link)->next) {
        struct module *module = engine_allocate(sizeof *module);
        *module = **link;
        *link = module;
        module->image->users++;
        module->image->inherited = true;
        announce(module, child);
    }
    return copy;
}

void modules_release(struct modules *modules)
{
    for (const struct module *module = modules->program; module; module = module->next)
        module->image->users--;
}

bool modules_private_range(const struct modules *modules, uint32_t nth, uintptr_t *begin,
                           size_t *size)
{
    const struct module *module = modules->program;
    for (; module && nth > 0; nth--)
        module = module->next;
    /* One that another thread is still looking for the libraries of has no memory yet. */
    if (!module || !module->scope.count)
        return false;
    *begin = module->base + (module->guest->data_begin & ~(PAGE_BYTES - 1));
    *size = module->base + module->guest->size - *begin;
    return true;
}

bool modules_is_constant(const struct modules *modules, uintptr_t address)
{
    const struct module *module = address < SPACE_HEAP ? module_at(modules, address) : NULL;
    return module && address - module->base < module->guest->data_begin;
}

bool modules_is_library_code(const struct modules *modules, uintptr_t pc)
{
    const struct module *module = module_at(modules, pc);
    if (!module)
        return false;
    const struct guest_descriptor *descriptor =
        (void *)(module->base + module->guest->descriptor_offset);
    return pc >= (uintptr_t)descriptor->library_code;
}
