#include "guest/host_view.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct host_view view;

static void start(const char *working_folder, const char *library_path, bool is_kept)
{
    view = (struct host_view){g_intern_string(working_folder), g_intern_string(library_path),
                              g_intern_string(working_folder), .is_kept = is_kept};
    for (enum host_use use = 0; use < HOST_USE_COUNT; use++)
        view.entries[use] = g_hash_table_new(g_str_hash, g_str_equal);
}

struct host_view *host_view(void)
{
    if (!view.working_folder) {
        g_autofree char *folder = getcwd(NULL, 0);
        start(folder ? folder : "/", g_getenv("LD_LIBRARY_PATH"), false);
    }
    return &view;
}

void host_view_replace(const char *working_folder, const char *library_path)
{
    start(working_folder, library_path, true);
}

void host_view_move(const char *working_folder, const char *real_folder)
{
    host_view()->working_folder = g_intern_string(working_folder);
    view.real_folder = g_intern_string(real_folder);
}

static bool lies_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* The way from the working folder to `path`, taken from the real one. */
static char *moved_path(const char *path)
{
    g_autofree char *common = g_strdup(view.working_folder);
    g_autoptr(GString) way = g_string_new(view.real_folder);
    while (!lies_within(path, common)) {
        *strrchr(common, '/') = '\0';
        g_string_append(way, "/..");
    }
    g_string_append_printf(way, "/%s", path + strlen(common));
    return g_canonicalize_filename(way->str, "/");
}

/* Within the working folder the moved path comes first, and elsewhere the path itself. */
char *host_view_real_path(const char *path)
{
    if (host_view()->real_folder == view.working_folder)
        return g_strdup(path);
    g_autofree char *moved = moved_path(path);
    bool is_moved =
        lies_within(path, view.working_folder) ? access(moved, F_OK) == 0 : access(path, F_OK) != 0;
    return g_strdup(is_moved ? moved : path);
}

struct host_entry *host_view_add(enum host_use use, struct host_entry entry)
{
    entry.path = g_intern_string(entry.path);
    entry.target = g_intern_string(entry.target);
    entry.content = g_intern_string(entry.content);
    struct host_entry *copy = g_memdup2(&entry, sizeof entry);
    g_hash_table_insert(host_view()->entries[use], (char *)entry.path, copy);
    return copy;
}

void host_view_mount(const char *path, const char *real)
{
    struct stat status = {0};
    g_autofree char *folder = g_path_get_dirname(path);
    (void)stat(real, &status); /* a guest that reads it is told if it has gone */
    host_view_add(HOST_DATA, (struct host_entry){.path = folder, .mode = S_IFDIR | 0555});
    host_view_add(HOST_DATA,
                  (struct host_entry){path, NULL, real, S_IFREG | 0555, (size_t)status.st_size});
}

const char *host_view_find_code(const char *path)
{
    const struct host_entry *entry = g_hash_table_lookup(host_view()->entries[HOST_CODE], path);
    if (entry || view.is_kept)
        return entry ? entry->content : NULL;
    g_autofree char *real = access(path, R_OK) == 0 ? realpath(path, NULL) : NULL;
    return real ? host_view_add(HOST_CODE, (struct host_entry){path, real, real, 0, 0})->content
                : NULL;
}

const char *host_view_code_path(const char *real)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, host_view()->entries[HOST_CODE]);
    for (struct host_entry *entry;
         view.is_kept && g_hash_table_iter_next(&entries, NULL, (void **)&entry);)
        if (strcmp(entry->content, real) == 0)
            return entry->target;
    return real;
}
