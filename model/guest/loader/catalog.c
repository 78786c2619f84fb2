#include "guest/loader/catalog.h"

#include "guest/host_view.h"
#include "guest/loader/search.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A file in memory, which keeps the bytes for the symbol reader and for gdb too. */
struct copy {
    const void *bytes;
    size_t size;
    struct guest *guest;
};

static GHashTable *files; /* by absolute path */
static GSList *copies;

static struct guest *unreadable(struct refusal *refusal)
{
    *refusal = (struct refusal){REFUSAL_UNFIT,
                                g_strdup_printf("cannot read this guest: %s", strerror(errno)), ""};
    return NULL;
}

static bool is_unchanged(const struct guest *guest)
{
    const struct stat *then = &guest->identity;
    struct stat now;
    return stat(guest->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino && now.st_size == then->st_size;
}

struct guest *catalog_open(const char *path, struct refusal *refusal)
{
    if (!files)
        files = g_hash_table_new(g_str_hash, g_str_equal);
    struct guest *guest = g_hash_table_lookup(files, path);
    g_autofree char *absolute = guest ? g_strdup(path) : realpath(path, NULL);
    if (!absolute)
        return unreadable(refusal);
    guest = g_hash_table_lookup(files, absolute);
    if (guest && is_unchanged(guest))
        return guest;
    int descriptor = open(absolute, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return unreadable(refusal);
    guest = elf_read(descriptor, absolute, refusal);
    if (guest)
        g_hash_table_replace(files, guest->path, guest);
    return guest;
}

struct guest *catalog_open_bytes(const void *bytes, size_t size, struct refusal *refusal)
{
    /* Comparing is many times faster than hashing, and every seed comes here. */
    for (const GSList *item = copies; item; item = item->next) {
        const struct copy *copy = item->data;
        if (copy->size == size && memcmp(copy->bytes, bytes, size) == 0)
            return copy->guest;
    }
    int descriptor = memfd_create("guest", MFD_CLOEXEC);
    if (descriptor < 0)
        return unreadable(refusal);
    if (write(descriptor, bytes, size) != (ssize_t)size) {
        unreadable(refusal);
        close(descriptor);
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    struct copy copy = {.size = size, .guest = elf_read(descriptor, path, refusal)};
    if (!copy.guest)
        return NULL;
    copy.bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (copy.bytes == MAP_FAILED)
        return unreadable(refusal);
    copies = g_slist_prepend(copies, g_memdup2(&copy, sizeof copy));
    return copy.guest;
}

/* The first of the paths that the host has, for g_free; or NULL. */
static char *find_on_host(const char *name, const struct seeker *seeker)
{
    g_auto(GStrv) paths = search_paths(name, seeker, host_view()->library_path);
    for (char **path = paths; *path; path++)
        if (host_view_find_code(*path))
            return g_strdup(host_view_find_code(*path));
    return NULL;
}

/* Sets `library` to NULL for one that is not ours: the first call into that stops the run. */
static bool open_needed(const char *name, const struct seeker *seeker, struct guest **library,
                        struct refusal *refusal)
{
    g_autofree char *path = find_on_host(name, seeker);
    /* A path that was given to the linker holds only in the folder where that ran. */
    if (!path && strchr(name, '/'))
        path = find_on_host(strrchr(name, '/') + 1, seeker);
    *library = path ? catalog_open(path, refusal) : NULL;
    if (!path && seeker->guest->knows_libraries) {
        *refusal = (struct refusal){
            REFUSAL_UNFIT, g_strdup_printf("this guest needs %s, which cannot be found", name),
            "keep it where it was when the guest was linked, or name its folder in "
            "LD_LIBRARY_PATH"};
        return false;
    }
    if (!path || *library)
        return true;
    g_autofree char *cause = g_steal_pointer(&refusal->cause);
    if (refusal->kind == REFUSAL_FOREIGN)
        return true;
    refusal->cause = g_strdup_printf("its library %s: %s", path, cause);
    return false;
}

/* Breadth first, as ld.so goes. */
static bool find_libraries(struct guest *program, const char *path, struct refusal *refusal)
{
    g_autoptr(GHashTable) linked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GPtrArray) seekers = g_ptr_array_new_with_free_func(g_free);
    struct seeker next = {program, path, NULL};
    g_ptr_array_add(order, program);
    g_ptr_array_add(seekers, g_memdup2(&next, sizeof next));
    for (guint i = 0; i < seekers->len; i++) {
        const struct seeker *seeker = seekers->pdata[i];
        for (guint k = 0; k < seeker->guest->needed->len; k++) {
            char *name = seeker->guest->needed->pdata[k];
            struct guest *library = NULL;
            if (search_is_built_in(name) || g_hash_table_contains(linked, name))
                continue;
            if (!open_needed(name, seeker, &library, refusal))
                return false;
            g_hash_table_insert(linked, name, library);
            if (!library || g_ptr_array_find(order, library, NULL))
                continue;
            next = (struct seeker){library, library->path, seeker};
            g_ptr_array_add(order, library);
            g_ptr_array_add(seekers, g_memdup2(&next, sizeof next));
        }
    }
    program->linked = g_steal_pointer(&linked);
    program->linked_order = g_steal_pointer(&order);
    return true;
}

static char *hash_with_libraries(const struct guest *program)
{
    if (!guest_module(program, 1))
        return program->hash;
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    for (uint32_t i = 0; guest_module(program, i); i++)
        g_checksum_update(hash, (const guchar *)guest_module(program, i)->hash, -1);
    return g_strdup(g_checksum_get_string(hash));
}

static const struct guest *accept_program(struct guest *guest, const char *path,
                                          struct refusal *refusal, char **cause,
                                          const char **remedy)
{
    if (guest && !guest->has_main) {
        refusal->cause = g_strdup("this guest is a library: it has no main function");
        refusal->remedy = "link it with a test program, and run that";
    } else if (guest && guest->linked) {
        return guest;
    } else if (guest && find_libraries(guest, path ? path : guest->path, refusal)) {
        guest->linked_hash = hash_with_libraries(guest);
        return guest;
    }
    *cause = refusal->cause;
    *remedy = refusal->remedy;
    return NULL;
}

const struct guest *guest_open(const char *path, char **cause, const char **remedy)
{
    struct refusal refusal = {0};
    return accept_program(catalog_open(path, &refusal), NULL, &refusal, cause, remedy);
}

const struct guest *guest_open_bytes(const void *bytes, size_t size, const char *path, char **cause,
                                     const char **remedy)
{
    struct refusal refusal = {0};
    return accept_program(catalog_open_bytes(bytes, size, &refusal), path, &refusal, cause, remedy);
}

const struct guest *guest_module(const struct guest *guest, uint32_t nth)
{
    return nth < guest->linked_order->len ? guest->linked_order->pdata[nth] : NULL;
}

const char *guest_path(const struct guest *guest)
{
    return guest->path;
}

const char *guest_hash(const struct guest *guest)
{
    return guest->linked_hash;
}
