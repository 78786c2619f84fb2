/* dlopen and its kin. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/libc/threads/thread_locals.h"
#include "guest/loader/catalog.h"
#include "guest/loader/module.h"
#include "guest/os/files/files.h"

#include <dlfcn.h>

enum { PATHS_TRIED_MAX = 256 };

/* A thread's own. */
struct last_error {
    bool unread;
    char text[1024];
};

static struct last_error *last_error(void)
{
    return thread_scratch(SCRATCH_DLERROR, sizeof(struct last_error));
}

__attribute__((format(printf, 1, 2))) static void *fail(const char *format, ...)
{
    struct last_error *error = last_error();
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->unread = true;
    return NULL;
}

static const char *sim_dlerror(void)
{
    struct last_error *error = last_error();
    if (!error->unread)
        return NULL;
    engine_progress();
    error->unread = false;
    return error->text;
}

/* As in glibc, one recursive lock is held throughout a call, also while constructors run. */
static struct modules *enter(void)
{
    struct modules *modules = this_process()->modules;
    if (!modules->lock)
        modules->lock = heap_allocate(sizeof(uint64_t), HEAP_ALIGNMENT, BLOCK_INTERNAL, true);
    if (engine_lock_owner(modules->lock) != engine_thread())
        engine_lock(modules->lock, &(struct lock_request){.what = "dynamic loader's lock",
                                                          .deadline_ns = TIME_NEVER});
    modules->lock_depth++;
    last_error()->unread = false;
    return modules;
}

static void leave(struct modules *modules)
{
    if (modules->lock_depth > 0 && --modules->lock_depth == 0)
        engine_unlock(modules->lock);
}

static struct module *calling_module(const struct modules *modules)
{
    struct module *module = module_at(modules, engine_caller() - 1);
    return module ? module : modules->program;
}

/* Stands for libc.so.6 and the like. */
static void *c_library_handle(void)
{
    return &this_process()->globals->c_library;
}

static struct module *module_of_handle(const struct modules *modules, const void *handle)
{
    struct module *module = module_at(modules, (uintptr_t)handle);
    return module && module_handle(module) == handle ? module : NULL;
}

static const char *module_path(const struct module *module)
{
    const char *path = module_handle(module)->path;
    return *path ? path : this_process()->globals->program_name;
}

_Noreturn static void stop_at_library(const char *path, const char *cause, const char *remedy)
{
    engine_reach_limit(LIMIT_UNSUPPORTED_CALL, 1, "unsupported call: dlopen of %s: %s; %s", path,
                       cause, remedy);
}

static bool parse_file(const char *path, const struct file_contents *contents,
                       struct module_file *file)
{
    struct refusal refusal = {0};
    *file = (struct module_file){contents->host_path
                                     ? catalog_open(contents->host_path, &refusal)
                                     : catalog_open_bytes(contents->data, contents->size, &refusal),
                                 path, contents->host_path ? 0 : contents->inode};
    if (file->guest)
        return true;
    const char *cause = engine_copy_text(refusal.cause);
    g_free(refusal.cause);
    if (refusal.kind == REFUSAL_UNFIT)
        stop_at_library(path, cause, refusal.remedy);
    if (refusal.kind == REFUSAL_FOREIGN)
        return true;
    fail("%s: %s", path,
         contents->size < sizeof(Elf64_Ehdr) ? "file too short" : "invalid ELF header");
    return false;
}

/* Gives how many. They are copied, since a thread may never come back from a step. */
static uint32_t list_paths(const char *name, const struct seeker *seeker, const char **paths)
{
    /* ld.so reads the variable once, as the process starts. */
    const char *library_path =
        g_environ_getenv((char **)this_process()->program->environment, "LD_LIBRARY_PATH");
    g_auto(GStrv) found = search_paths(name, seeker, library_path);
    uint32_t count = 0;
    for (; found[count] && count < PATHS_TRIED_MAX; count++)
        paths[count] = engine_copy_text(found[count]);
    return count;
}

static bool find_file(const char *name, const struct seeker *seeker, struct module_file *file)
{
    const char *paths[PATHS_TRIED_MAX];
    uint32_t count = list_paths(name, seeker, paths);
    int error = ENOENT;
    for (uint32_t i = 0; i < count; i++) {
        struct file_contents contents;
        int result = file_read_whole(paths[i], &contents);
        if (result >= 0)
            return parse_file(paths[i], &contents, file);
        if (result != -ENOENT && result != -ENOTDIR)
            error = -result;
    }
    fail("%s: cannot open shared object file: %s", name, strerrordesc_np(error));
    return false;
}

static struct module *load(struct modules *modules, const char *name, int flags)
{
    const struct seeker *seeker = calling_module(modules)->seeker;
    struct module_file file;
    if (!find_file(name, seeker, &file))
        return NULL;
    struct module *root = file.guest ? module_of_file(modules, &file) : NULL;
    if (root || (flags & RTLD_NOLOAD))
        return root;
    if (!file.guest)
        stop_at_library(file.path, "a5des cc did not link it",
                        "build it with: a5des cc -shared SOURCE... -o LIBRARY.so");
    root = module_load(modules, name, &file, seeker, find_file, flags & RTLD_DEEPBIND);
    for (const struct module *module = root; module; module = module->next) {
        const struct symbol *missing = binding_first_missing(modules, module, !(flags & RTLD_NOW));
        if (missing) {
            fail("%s: undefined symbol: %s", module->seeker->path, missing->name);
            modules_drop_from(modules, root);
            return NULL;
        }
    }
    return root;
}

static void *open_library(struct modules *modules, const char *name, int flags)
{
    if (!(flags & (RTLD_LAZY | RTLD_NOW)))
        return fail("%s: invalid mode for dlopen(): Invalid argument", name);
    if (search_is_built_in(name))
        return c_library_handle();
    struct module *module = *name ? module_named(modules, name) : modules->program;
    if (!module && !(module = load(modules, name, flags)))
        return NULL;
    module->opens++;
    module->pinned |= (flags & RTLD_NODELETE) != 0;
    if (flags & RTLD_GLOBAL) {
        struct module_list closure = module_closure(modules, module);
        for (uint32_t i = 0; i < closure.count; i++)
            module_list_add(&modules->global, closure.bases[i]);
        binding_retry_missing(modules);
    }
    if (module != modules->program)
        module_construct(modules, module);
    return module_handle(module);
}

static void *sim_dlopen(const char *name, int flags)
{
    if (name)
        observe_string(name);
    name = engine_copy_text(name ? name : "");
    struct modules *modules = enter();
    void *handle = open_library(modules, name, flags);
    leave(modules);
    return handle;
}

/* Natively such a handle points to freed memory. */
static void check_not_closed(const void *handle)
{
    if (image_find_closed((uintptr_t)handle))
        engine_read(handle, sizeof(uintptr_t));
}

static int sim_dlclose(const void *handle)
{
    struct modules *modules = enter();
    check_not_closed(handle);
    struct module *module = module_of_handle(modules, handle);
    bool is_open = handle == c_library_handle() || (module && (module->opens || module->pinned));
    if (!is_open)
        fail("shared object not open");
    else if (module && module->opens && --module->opens == 0)
        modules_close_unused(modules);
    leave(modules);
    return is_open ? 0 : -1;
}

/* The part of the caller's first scope that follows the caller. */
static struct module_list scope_after(const struct modules *modules, const struct module *caller)
{
    struct module_list scope = caller->scope;
    if (scope.bases[0] == modules->program->base)
        scope = modules->global;
    for (bool passed = false; !passed && scope.count; scope.count--)
        passed = *scope.bases++ == caller->base;
    return scope;
}

static struct definition look_up(struct modules *modules, const void *handle, const char *name,
                                 const char *version)
{
    static const uintptr_t c_library = C_LIBRARY_BASE;
    struct module *caller = calling_module(modules);
    const struct module *module = module_of_handle(modules, handle);
    struct module_list scope = {&c_library, 1};
    if (handle == RTLD_NEXT)
        scope = scope_after(modules, caller);
    else if (module)
        scope = module == modules->program ? modules->global : module_closure(modules, module);
    else if (handle != RTLD_DEFAULT && handle != c_library_handle())
        engine_fail(VERDICT_CRASH, -SIGSEGV, "dlsym of a handle that dlopen did not give");
    struct definition found = handle == RTLD_DEFAULT
                                  ? binding_find(modules, caller, name, version)
                                  : binding_find_in(modules, &scope, name, version);
    if (handle == RTLD_DEFAULT)
        binding_note_use(caller, &found);
    if (!found.address)
        found.address = binding_probe(modules, name);
    if (!found.address)
        fail("%s: undefined symbol: %s%s%s", module_path(module ? module : caller), name,
             version ? ", version " : "", version ? version : "");
    return found;
}

static void *sim_dlvsym(const void *handle, const char *name, const char *version)
{
    observe_string(name);
    struct modules *modules = enter();
    check_not_closed(handle);
    struct definition found = look_up(modules, handle, name, version);
    leave(modules);
    if (found.symbol && found.symbol->type == STT_TLS)
        return thread_locals_of(found.module->base) + found.symbol->offset;
    return (void *)found.address;
}

static void *sim_dlsym(const void *handle, const char *name)
{
    return sim_dlvsym(handle, name, NULL);
}

static const struct symbol *symbol_at(const struct guest *guest, uintptr_t offset)
{
    const struct symbol *best = NULL;
    for (guint i = 0; i < guest->symbols->len; i++) {
        const struct symbol *symbol = elf_symbol(guest, i);
        if (symbol->defined && symbol->type != STT_TLS && *symbol->name &&
            offset - symbol->offset < MAX(symbol->size, 1) &&
            (!best || symbol->offset > best->offset))
            best = symbol;
    }
    return best;
}

bool describe_address(uintptr_t address, Dl_info *info)
{
    const struct module *module = module_at(this_process()->modules, address);
    if (!module || !module->scope.count)
        return false;
    const struct symbol *symbol = symbol_at(module->guest, address - module->base);
    *info = (Dl_info){module_path(module), (void *)module->base,
                      symbol ? (const char *)module->base + symbol->name_offset : NULL,
                      symbol ? (void *)(module->base + symbol->offset) : NULL};
    return true;
}

static int sim_dladdr(uintptr_t address, Dl_info *info)
{
    Dl_info found;
    if (import_is_gate(address))
        found = (Dl_info){.dli_fname = libc_constant("libc.so.6")};
    else if (!describe_address(address, &found))
        return 0;
    OBSERVED_STORE(info, found);
    return 1;
}

static int sim_dlinfo(const void *handle, int request, void *result)
{
    const struct module *module = module_of_handle(this_process()->modules, handle);
    if (module && request == RTLD_DI_LINKMAP) {
        OBSERVED_STORE((const void **)result, handle);
    } else if (module && request == RTLD_DI_LMID) {
        OBSERVED_STORE((Lmid_t *)result, LM_ID_BASE);
    } else if (module && request == RTLD_DI_ORIGIN) {
        char *folder = g_path_get_dirname(module->seeker->path);
        const char *origin = engine_copy_text(folder);
        g_free(folder);
        observe_write(result, strlen(origin) + 1);
        memcpy(result, origin, strlen(origin) + 1);
    } else {
        stop_unsupported("dlinfo with this handle or request");
    }
    return 0;
}

/* The unwinder finds nothing beyond the modules, so it takes a thread's first frame for the last.
 */
static int find_object(uintptr_t address, struct dl_find_object *found)
{
    const struct module *module = module_at(this_process()->modules, address);
    if (!module || !module->guest->unwind_index.p_vaddr)
        return -1;
    *found = (struct dl_find_object){
        .dlfo_map_start = (void *)module->base,
        .dlfo_map_end = (void *)(module->base + module->guest->size),
        .dlfo_link_map = &module_handle(module)->link,
        .dlfo_eh_frame = (void *)(module->base + module->guest->unwind_index.p_vaddr)};
    return 0;
}

static int visit_module(const struct module *module, uintptr_t callback, uintptr_t data)
{
    const struct modules *modules = this_process()->modules;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module->base;
    struct dl_phdr_info object = {.dlpi_addr = module->base,
                                  .dlpi_name = module_handle(module)->path,
                                  .dlpi_phdr = (const Elf64_Phdr *)(module->base + header->e_phoff),
                                  .dlpi_phnum = header->e_phnum,
                                  .dlpi_adds = modules->loads,
                                  .dlpi_subs = modules->unloads};
    uintptr_t copy = (uintptr_t)heap_copy(&object, sizeof object);
    /* Older unwinders search this way. Told of no counts, they keep no cache that needs a lock. */
    size_t size = called_by_library() ? offsetof(struct dl_phdr_info, dlpi_adds)
                                      : offsetof(struct dl_phdr_info, dlpi_tls_modid);
    int result = (int)engine_call_guest(callback, copy, size, data);
    heap_recycle(copy);
    return result;
}

static int sim_dl_iterate_phdr(uintptr_t callback, uintptr_t data)
{
    const struct module *module = this_process()->modules->program;
    int result = 0;
    for (; module && module->scope.count && !result; module = module->next)
        if (module->image->serial) /* it may have been closed meanwhile */
            result = visit_module(module, callback, data);
    return result;
}

const struct import library_imports[] = {
    IMPORT(dlopen),          IMPORT(dlclose),
    IMPORT(dlsym),           IMPORT(dlvsym),
    IMPORT(dlerror),         IMPORT(dladdr),
    IMPORT(dlinfo),          IMPORT_AS("_dl_find_object", find_object, GATE_VALUE),
    IMPORT(dl_iterate_phdr), {0},
};
