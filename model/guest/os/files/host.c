#include "guest/os/files/host.h"

#include "guest/host_view.h"
#include "guest/loader/space.h"

#include <sys/stat.h>
#include <unistd.h>

#define HOST_FILE_BYTES_MAX (2 * GIB)

static uint64_t run_number;
static struct host_file root = {.path = "/", .mode = S_IFDIR | 0755};

void host_begin_run(void)
{
    run_number++;
}

static mode_t plain_mode(mode_t mode)
{
    if (S_ISLNK(mode))
        return S_IFLNK | ACCESSPERMS;
    bool runs = S_ISDIR(mode) || (mode & (S_IXUSR | S_IXGRP | S_IXOTH));
    return (mode & (S_IFMT | S_IWUSR)) | (runs ? 0555 : 0444);
}

/* NULL for what guests do not see. */
static struct host_entry *find_entry(const char *path)
{
    struct host_entry *entry = g_hash_table_lookup(host_view()->entries[HOST_DATA], path);
    if (entry || host_view()->is_kept)
        return entry;
    g_autofree char *real = host_view_real_path(path);
    struct stat status;
    if (lstat(real, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode)))
        return NULL;
    g_autofree char *target = S_ISLNK(status.st_mode) ? g_file_read_link(real, NULL) : NULL;
    if (S_ISLNK(status.st_mode) && !target)
        return NULL;
    return host_view_add(
        HOST_DATA,
        (struct host_entry){.path = path,
                            .target = target,
                            .mode = plain_mode(status.st_mode),
                            .size = S_ISDIR(status.st_mode) ? 0 : (size_t)status.st_size});
}

static struct host_file *look_at(const struct host_file *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    const struct host_entry *entry = find_entry(path);
    if (!entry)
        return NULL;
    struct host_file file = {.path = g_strdup(path),
                             .mode = entry->mode,
                             .size = entry->size,
                             .target = g_strdup(entry->target),
                             .real_path = host_view()->is_kept || entry->content
                                              ? g_strdup(entry->content)
                                              : host_view_real_path(path)};
    return g_memdup2(&file, sizeof file);
}

struct host_file *host_root(void)
{
    return &root;
}

struct host_file *host_child(struct host_file *folder, const char *name)
{
    if (!folder->children)
        folder->children = g_hash_table_new(g_str_hash, g_str_equal);
    void *child = NULL;
    if (!g_hash_table_lookup_extended(folder->children, name, NULL, &child)) {
        child = look_at(folder, name);
        g_hash_table_insert(folder->children, g_strdup(name), child);
    }
    return child;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const GPtrArray *host_names(struct host_file *folder)
{
    if (folder->names)
        return folder->names;
    folder->names = g_ptr_array_new();
    g_autofree char *real = host_view_real_path(folder->path);
    g_autoptr(GDir) listing = host_view()->is_kept ? NULL : g_dir_open(real, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        host_child(folder, name);
    g_autoptr(GList) paths = g_hash_table_get_keys(host_view()->entries[HOST_DATA]);
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *parent = g_path_get_dirname(path->data);
        if (strcmp(parent, folder->path) == 0)
            g_ptr_array_add(folder->names, g_path_get_basename(path->data));
    }
    g_ptr_array_sort(folder->names, compare_names);
    return folder->names;
}

void host_note(struct host_file *file)
{
    if (file->last_run != run_number) {
        file->last_run = run_number;
        file->input = (struct input_file){.path = file->path};
        engine_note_input(&file->input);
    }
}

bool host_read(struct host_file *file)
{
    if (file->size > HOST_FILE_BYTES_MAX)
        engine_fail(VERDICT_LIMIT, 1, "%s is too large to be a guest's input: the limit is %zu GiB",
                    file->path, HOST_FILE_BYTES_MAX / GIB);
    if (!file->data) {
        size_t size = 0;
        if (!file->real_path || !g_file_get_contents(file->real_path, &file->data, &size, NULL))
            return false;
        if (size != file->size) {
            g_clear_pointer(&file->data, g_free);
            engine_fail(VERDICT_LIMIT, 1, "%s changed while it was in use", file->path);
        }
        find_entry(file->path)->content = file->real_path;
        file->hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)file->data, size);
    }
    host_note(file);
    file->input.hash = file->hash;
    return true;
}

const char *host_start_folder(void)
{
    return host_view()->working_folder;
}
