#include "guest/os/files/names.h"

#include "guest/os/descriptors/pipe.h"
#include "guest/os/files/regular.h"
#include "guest/os/process.h"

#include <string.h>
#include <unistd.h>

/* What a path's last part must not be, for a call that removes or replaces it. */
static bool is_dots(const struct place *place)
{
    return strcmp(place->name, ".") == 0 || strcmp(place->name, "..") == 0;
}

static int may_change(const struct place *place)
{
    if (place->folder->links == 0)
        return -ENOENT;
    if (!inode_allows(place->folder, W_OK | X_OK))
        return -EACCES;
    bool is_protected = (place->folder->mode & S_ISVTX) && place->folder->belongs_to_root &&
                        place->inode && place->inode->belongs_to_root;
    return is_protected ? -EPERM : 0;
}

/* Whoever finds the new inode follows this thread. So does whoever walks a path after a removal,
 * since finding nothing is news too. */
static void set_name(const struct place *place, struct inode *inode)
{
    folder_set(place->folder, place->name, inode);
    inode_touch(place->folder);
    inode_publish(place->folder, 0);
    if (inode) {
        inode->changed_ns = engine_now();
        inode_publish(inode, 0);
    }
    const void *names = place->folder->system->names;
    if (place->inode) {
        place->inode->changed_ns = engine_now();
        inode_changed(place->inode, 0);
        engine_release(names);
    }
    engine_wake(names, 0);
}

static int find_free_place(int start, const char *path, bool for_folder, struct place *place)
{
    int error = path_walk(start, path, false, place);
    if (error)
        return error;
    if (place->inode) {
        engine_acquire(inode_object(place->inode));
        return -EEXIST;
    }
    return place->ends_in_slash && !for_folder ? -ENOENT : may_change(place);
}

static mode_t permissions_for(mode_t mode)
{
    return mode & ALLPERMS & ~process_files()->umask;
}

static int access_for(int flags)
{
    int mode = flags & O_ACCMODE;
    return (mode != O_WRONLY ? R_OK : 0) | (mode != O_RDONLY || (flags & O_TRUNC) ? W_OK : 0);
}

static int open_existing(struct inode *inode, int flags, struct description **opened)
{
    static const struct description_ops path_ops = {.kind = "path"};
    engine_acquire(inode_object(inode));
    if ((flags & O_DIRECTORY) && !S_ISDIR(inode->mode))
        return -ENOTDIR;
    if (flags & O_PATH) {
        *opened = description_new(sizeof **opened, &path_ops, inode,
                                  flags & (O_PATH | O_DIRECTORY | O_NOFOLLOW));
        return 0;
    }
    if (S_ISLNK(inode->mode))
        return -ELOOP;
    if (S_ISDIR(inode->mode) && ((access_for(flags) & W_OK) || (flags & O_CREAT)))
        return -EISDIR;
    if (!inode_allows(inode, access_for(flags)))
        return -EACCES;
    if (inode->open)
        return inode->open(inode, flags, opened);
    if (S_ISREG(inode->mode))
        return regular_open(inode, flags, opened);
    if (!S_ISDIR(inode->mode))
        return -ENXIO;
    *opened = folder_open(inode, flags);
    return 0;
}

static int open_unnamed(struct inode *folder, int flags, mode_t mode, struct description **opened)
{
    if (!S_ISDIR(folder->mode))
        return -ENOTDIR;
    if (!inode_allows(folder, W_OK | X_OK))
        return -EACCES;
    return regular_open(regular_new(permissions_for(mode)), flags, opened);
}

static int open_place(const struct place *place, int flags, mode_t mode,
                      struct description **opened)
{
    if (place->inode && (flags & O_TMPFILE) == O_TMPFILE)
        return open_unnamed(place->inode, flags, mode, opened);
    if (place->inode && (flags & O_CREAT) && (flags & O_EXCL)) {
        engine_acquire(inode_object(place->inode));
        return -EEXIST;
    }
    if (place->inode)
        return open_existing(place->inode, flags, opened);
    if (!(flags & O_CREAT))
        return -ENOENT;
    int error = place->ends_in_slash ? -EISDIR : may_change(place);
    if (error)
        return error;
    struct inode *file = regular_new(permissions_for(mode));
    set_name(place, file);
    return regular_open(file, flags, opened);
}

int file_open(int folder, const char *path, int flags, mode_t mode)
{
    if (flags & O_PATH)
        flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    if ((flags & O_TMPFILE) == O_TMPFILE && (flags & O_ACCMODE) == O_RDONLY)
        return -EINVAL;
    names_look();
    if (descriptors_free_count() == 0) {
        descriptors_look();
        if (descriptors_free_count() == 0)
            return -EMFILE;
    }
    bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    bool follow = (!(flags & O_NOFOLLOW) && !is_exclusive) || g_str_has_suffix(path, "/");
    struct place place;
    struct description *description = NULL;
    int error = path_walk(folder, path, follow, &place);
    if (!error)
        error = open_place(&place, flags, mode, &description);
    return error ? error : descriptor_add(description, 0, flags);
}

int name_make_folder(int start, const char *path, mode_t mode)
{
    struct place place;
    names_look();
    int error = find_free_place(start, path, true, &place);
    if (!error)
        set_name(&place, folder_new(permissions_for(mode & (ACCESSPERMS | S_ISVTX))));
    return error;
}

int name_make_node(int start, const char *path, mode_t mode, struct inode **made)
{
    if (S_ISCHR(mode) || S_ISBLK(mode) || S_ISDIR(mode))
        return -EPERM;
    if ((mode & S_IFMT) && !S_ISREG(mode) && !S_ISFIFO(mode) && !S_ISSOCK(mode))
        return -EINVAL;
    struct place place;
    names_look();
    int error = find_free_place(start, path, false, &place);
    if (error)
        return error;
    mode_t permissions = permissions_for(mode);
    struct inode *inode = S_ISFIFO(mode)   ? pipe_inode_new(permissions)
                          : S_ISSOCK(mode) ? inode_new(S_IFSOCK | permissions)
                                           : regular_new(permissions);
    set_name(&place, inode);
    if (made)
        *made = inode;
    return 0;
}

struct inode *symbolic_link_new(const char *target)
{
    struct inode *link = inode_new(S_IFLNK | ACCESSPERMS);
    link->link.target = engine_copy_text(target);
    link->size = strlen(target);
    return link;
}

int name_make_symbolic_link(const char *target, int start, const char *path)
{
    if (!*target || strlen(target) >= PATH_MAX)
        return *target ? -ENAMETOOLONG : -ENOENT;
    struct place place;
    names_look();
    int error = find_free_place(start, path, false, &place);
    if (!error)
        set_name(&place, symbolic_link_new(target));
    return error;
}

int name_link(int old_start, const char *old_path, int start, const char *path, int flags)
{
    if (flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH))
        return -EINVAL;
    struct inode *inode = NULL;
    int look = (flags & AT_EMPTY_PATH) | (flags & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW);
    int error = path_look(old_start, old_path, look, &inode);
    if (error)
        return error;
    struct place place;
    error = find_free_place(start, path, false, &place);
    if (error)
        return error;
    if (S_ISDIR(inode->mode) || inode->belongs_to_root)
        return -EPERM;
    /* Of the files that have no name, only one made with O_TMPFILE can be given one. */
    if (inode->links == 0 && (inode->parent || !S_ISREG(inode->mode)))
        return -ENOENT;
    set_name(&place, inode);
    return 0;
}

static int may_remove_folder(const struct place *place)
{
    if (is_dots(place))
        return strcmp(place->name, ".") == 0 ? -EINVAL : -ENOTEMPTY;
    if (!S_ISDIR(place->inode->mode))
        return -ENOTDIR;
    return folder_is_empty(place->inode) ? 0 : -ENOTEMPTY;
}

int name_remove(int start, const char *path, int flags)
{
    if (flags & ~AT_REMOVEDIR)
        return -EINVAL;
    struct place place;
    names_look();
    int error = path_walk(start, path, false, &place);
    if (error || !place.inode)
        return error ? error : -ENOENT;
    error = is_dots(&place) ? 0 : may_change(&place);
    if (!error && flags)
        error = may_remove_folder(&place);
    else if (!error && S_ISDIR(place.inode->mode))
        error = -EISDIR;
    if (error)
        return error;
    engine_acquire(inode_object(place.inode));
    set_name(&place, NULL);
    regular_drop_if_unused(place.inode);
    return 0;
}

static bool lies_within(const struct inode *inode, const struct inode *folder)
{
    while (inode != folder && inode->parent != inode)
        inode = inode->parent;
    return inode == folder;
}

static int may_rename(const struct place *from, const struct place *to, unsigned flags)
{
    if (is_dots(from) || is_dots(to))
        return -EBUSY;
    if (!from->inode || ((flags & RENAME_EXCHANGE) && !to->inode))
        return -ENOENT;
    if ((flags & RENAME_NOREPLACE) && to->inode)
        return -EEXIST;
    bool moves_folder = S_ISDIR(from->inode->mode);
    if (!moves_folder && to->ends_in_slash)
        return -ENOTDIR;
    if (lies_within(to->folder, from->inode))
        return -EINVAL;
    if (to->inode && lies_within(from->folder, to->inode))
        return flags & RENAME_EXCHANGE ? -EINVAL : -ENOTEMPTY;
    if (from->inode == to->inode)
        return 0;
    int error = may_change(from) ? may_change(from) : may_change(to);
    if (error || !to->inode || (flags & RENAME_EXCHANGE))
        return error;
    if (moves_folder)
        return may_remove_folder(to);
    return S_ISDIR(to->inode->mode) ? -EISDIR : 0;
}

int name_rename(int old_start, const char *old_path, int start, const char *path, unsigned flags)
{
    if (flags && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE)
        return -EINVAL;
    struct place from, to;
    names_look();
    int error = path_walk(old_start, old_path, false, &from);
    if (!error)
        error = path_walk(start, path, false, &to);
    if (!error)
        error = may_rename(&from, &to, flags);
    if (error || from.inode == to.inode)
        return error;
    engine_acquire(inode_object(from.inode));
    set_name(&from, flags & RENAME_EXCHANGE ? to.inode : NULL);
    set_name(&to, from.inode);
    if (to.inode)
        regular_drop_if_unused(to.inode);
    return 0;
}

static int enter_folder(int start, const char *path, int flags)
{
    struct inode *folder = NULL;
    int error = path_look(start, path, flags, &folder);
    if (error)
        return error;
    if (!S_ISDIR(folder->mode))
        return -ENOTDIR;
    if (!inode_allows(folder, X_OK))
        return -EACCES;
    process_files()->folder = folder;
    engine_wake(folder->system->names, 0);
    return 0;
}

int folder_change(const char *path)
{
    return enter_folder(AT_FDCWD, path, 0);
}

int folder_change_to(int descriptor)
{
    return descriptor < 0 ? -EBADF : enter_folder(descriptor, "", AT_EMPTY_PATH);
}
