#include "guest/os/files/files.h"

#include "guest/loader/imports.h"
#include "guest/os/process.h"

#include <errno.h>
#include <sys/stat.h>

void descriptors_inherit(struct process *child, struct process *parent)
{
    child->open_objects = parent->open_objects;
}

void descriptors_close_on_exec(struct process *process)
{
    process->open_objects = NULL;
}

void descriptors_close_all(struct process *process)
{
    process->open_objects = NULL;
}

int file_open(int folder, const char *path, int flags, mode_t mode)
{
    (void)folder, (void)path, (void)flags, (void)mode;
    stop_unsupported("open");
}

int descriptor_close(int descriptor)
{
    (void)descriptor;
    stop_unsupported("close");
}

int descriptor_move(int from, int to)
{
    (void)from, (void)to;
    stop_unsupported("dup2");
}

int folder_change(const char *path)
{
    (void)path;
    stop_unsupported("chdir");
}

int folder_change_to(int descriptor)
{
    (void)descriptor;
    stop_unsupported("fchdir");
}

int file_read_whole(const char *path, struct file_contents *contents)
{
    static char *data;
    struct stat status;
    g_clear_pointer(&data, g_free);
    g_autofree char *real = realpath(path, NULL);
    if (!real || stat(real, &status) != 0)
        return -errno;
    if (!S_ISREG(status.st_mode) || !g_file_get_contents(real, &data, &contents->size, NULL))
        return -EACCES;
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)data, contents->size);
    contents->data = data;
    contents->path = contents->host_path = g_intern_string(real);
    contents->hash = g_intern_string(hash);
    contents->inode = g_str_hash(real);
    contents->mode = status.st_mode;
    return 0;
}
