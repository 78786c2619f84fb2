/* Calls that open, make, move, remove and resolve names. */
#include "guest/libc/files/wrappers.h"
#include "guest/os/files/names.h"

#include <unistd.h>

static long sim_openat(int start, const char *path, int flags, mode_t mode)
{
    return WITH_PATH(path, file_open(start, path, flags, mode));
}

static long sim_open(const char *path, int flags, mode_t mode)
{
    return sim_openat(AT_FDCWD, path, flags, mode);
}

static long sim_creat(const char *path, mode_t mode)
{
    return sim_open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

static long sim_mkdirat(int start, const char *path, mode_t mode)
{
    return WITH_PATH(path, name_make_folder(start, path, mode));
}

static long sim_mkdir(const char *path, mode_t mode)
{
    return sim_mkdirat(AT_FDCWD, path, mode);
}

static long sim_mknodat(int start, const char *path, mode_t mode)
{
    return WITH_PATH(path, name_make_node(start, path, mode, NULL));
}

static long sim_mknod(const char *path, mode_t mode)
{
    return sim_mknodat(AT_FDCWD, path, mode);
}

static long sim_mkfifoat(int start, const char *path, mode_t mode)
{
    return sim_mknodat(start, path, mode | S_IFIFO);
}

static long sim_mkfifo(const char *path, mode_t mode)
{
    return sim_mkfifoat(AT_FDCWD, path, mode);
}

static long sim_unlinkat(int start, const char *path, int flags)
{
    return WITH_PATH(path, name_remove(start, path, flags));
}

static long sim_unlink(const char *path)
{
    return sim_unlinkat(AT_FDCWD, path, 0);
}

static long sim_rmdir(const char *path)
{
    return sim_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static long sim_remove(const char *path)
{
    int error = observe_path(path) ? -EFAULT : name_remove(AT_FDCWD, path, 0);
    return or_errno(error == -EISDIR ? name_remove(AT_FDCWD, path, AT_REMOVEDIR) : error);
}

static long sim_renameat2(int old_start, const char *old_path, int start, const char *path,
                          unsigned flags)
{
    if (observe_path(old_path))
        return fail_with(EFAULT);
    return WITH_PATH(path, name_rename(old_start, old_path, start, path, flags));
}

static long sim_renameat(int old_start, const char *old_path, int start, const char *path)
{
    return sim_renameat2(old_start, old_path, start, path, 0);
}

static long sim_rename(const char *old_path, const char *path)
{
    return sim_renameat(AT_FDCWD, old_path, AT_FDCWD, path);
}

static long sim_linkat(int old_start, const char *old_path, int start, const char *path, int flags)
{
    if (observe_path(old_path))
        return fail_with(EFAULT);
    return WITH_PATH(path, name_link(old_start, old_path, start, path, flags));
}

static long sim_link(const char *old_path, const char *path)
{
    return sim_linkat(AT_FDCWD, old_path, AT_FDCWD, path, 0);
}

static long sim_symlinkat(const char *target, int start, const char *path)
{
    if (observe_path(target))
        return fail_with(EFAULT);
    return WITH_PATH(path, name_make_symbolic_link(target, start, path));
}

static long sim_symlink(const char *target, const char *path)
{
    return sim_symlinkat(target, AT_FDCWD, path);
}

static long sim_readlinkat(int start, const char *path, char *text, size_t size)
{
    struct inode *link = NULL;
    int flags = AT_SYMLINK_NOFOLLOW | (start == AT_FDCWD ? 0 : AT_EMPTY_PATH);
    if (WITH_PATH(path, path_look(start, path, flags, &link)) < 0)
        return -1;
    if (!S_ISLNK(link->mode) || size == 0)
        return fail_with(EINVAL);
    size = MIN(size, strlen(link->link.target));
    return copy_out(text, link->link.target, size) ? fail_with(EFAULT) : (long)size;
}

static long sim_readlink(const char *path, char *text, size_t size)
{
    return sim_readlinkat(AT_FDCWD, path, text, size);
}

static long sim_chdir(const char *path)
{
    return WITH_PATH(path, folder_change(path));
}

static long sim_fchdir(int descriptor)
{
    return or_errno(folder_change_to(descriptor));
}

/* With no `text`, allocates `size` bytes, or with 0 enough. */
static char *give_path(const char *path, char *text, size_t size)
{
    size_t needed = strlen(path) + 1;
    if (size && size < needed)
        return null_with(ERANGE);
    if (!text)
        text = sim_malloc(MAX(size, needed));
    return copy_out(text, path, needed) ? null_with(EFAULT) : text;
}

static char *sim_getcwd(char *text, size_t size)
{
    if (text && size == 0)
        return null_with(EINVAL);
    names_look();
    const struct inode *folder = folder_current();
    return folder->links ? give_path(inode_path(folder), text, size) : null_with(ENOENT);
}

static char *sim_get_current_dir_name(void)
{
    return sim_getcwd(NULL, 0);
}

static char *sim_realpath(const char *path, char *text)
{
    if (!path)
        return null_with(EINVAL);
    observe_string(path);
    names_look();
    struct place place;
    int error = path_walk(AT_FDCWD, path, true, &place);
    if (error || !place.inode || place.inode->links == 0)
        return null_with(error ? -error : ENOENT);
    engine_acquire(inode_object(place.inode));
    /* A file may have several names, and this is the one that the path used. */
    const char *resolved = inode_path(place.inode);
    if (!S_ISDIR(place.inode->mode) && !place.folder->folder.find) {
        g_autofree char *joined = g_build_filename(inode_path(place.folder), place.name, NULL);
        resolved = engine_copy_text(joined);
    }
    return strlen(resolved) < PATH_MAX ? give_path(resolved, text, 0) : null_with(ENAMETOOLONG);
}

static char *sim_canonicalize_file_name(const char *path)
{
    return sim_realpath(path, NULL);
}

static long sim_umask(mode_t mask)
{
    engine_step(STEP_SIGNAL, process_files()->system->activity);
    mode_t old = process_files()->umask;
    process_files()->umask = mask & ACCESSPERMS;
    return old;
}

/* These two of libgen.h cut their argument short, or give a constant. */
static char *cut_at(char *path, size_t length)
{
    if (path[length])
        OBSERVED_STORE(&path[length], '\0');
    return path;
}

static size_t without_final_slashes(const char *path, size_t length)
{
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

static char *sim_dirname(char *path)
{
    size_t length = path ? without_final_slashes(path, observe_string(path)) : 0;
    while (length > 0 && path[length - 1] != '/')
        length--;
    return length ? cut_at(path, without_final_slashes(path, length)) : (char *)libc_constant(".");
}

static char *sim___xpg_basename(char *path)
{
    size_t length = path ? without_final_slashes(path, observe_string(path)) : 0;
    if (length == 0)
        return (char *)libc_constant(".");
    char *slash = strrchr(cut_at(path, length), '/');
    return slash && slash[1] ? slash + 1 : path;
}

const struct import path_imports[] = {
    IMPORT_AS("open open64 __open_2 __open64_2", sim_open, GATE_VALUE),
    IMPORT_AS("openat openat64 __openat_2 __openat64_2", sim_openat, GATE_VALUE),
    IMPORT_AS("creat creat64", sim_creat, GATE_VALUE),
    IMPORT(mkdir),
    IMPORT(mkdirat),
    IMPORT(mknod),
    IMPORT(mknodat),
    IMPORT(mkfifo),
    IMPORT(mkfifoat),
    IMPORT(unlink),
    IMPORT(unlinkat),
    IMPORT(rmdir),
    IMPORT(remove),
    IMPORT(rename),
    IMPORT(renameat),
    IMPORT(renameat2),
    IMPORT(link),
    IMPORT(linkat),
    IMPORT(symlink),
    IMPORT(symlinkat),
    IMPORT_AS("readlink __readlink_chk", sim_readlink, GATE_VALUE),
    IMPORT_AS("readlinkat __readlinkat_chk", sim_readlinkat, GATE_VALUE),
    IMPORT(chdir),
    IMPORT(fchdir),
    IMPORT_AS("getcwd __getcwd_chk", sim_getcwd, GATE_VALUE),
    IMPORT(get_current_dir_name),
    IMPORT_AS("realpath __realpath_chk", sim_realpath, GATE_VALUE),
    IMPORT(canonicalize_file_name),
    IMPORT(umask),
    IMPORT(dirname),
    IMPORT(__xpg_basename),
    {0},
};
