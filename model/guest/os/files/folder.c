#include "guest/os/files/folder.h"

#include "guest/os/files/devices.h"
#include "guest/os/files/host.h"
#include "guest/os/files/proc.h"
#include "guest/os/process.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

enum { LINKS_FOLLOWED_MAX = 40, FIRST_ENTRIES = 8 };
/* The time of every file of the host's: a day before the run begins. */
#define HOST_FILE_TIME_NS (INT64_C(-86400) * 1000000000)

struct inode *folder_new(mode_t permissions)
{
    struct inode *folder = inode_new(S_IFDIR | permissions);
    folder->size = PAGE_BYTES;
    return folder;
}

/* Where the name is, or would be put. */
static size_t search(const struct folder *folder, const char *name, bool *found)
{
    size_t low = 0;
    for (size_t high = folder->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(folder->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < folder->count && strcmp(folder->entries[low].name, name) == 0;
    return low;
}

static void insert(struct folder *folder, size_t index, const char *name)
{
    if (folder->count == folder->capacity) {
        folder->capacity = MAX(2 * folder->capacity, FIRST_ENTRIES);
        struct entry *entries = engine_allocate(folder->capacity * sizeof *entries);
        for (size_t i = 0; i < folder->count; i++)
            entries[i] = folder->entries[i];
        folder->entries = entries;
    }
    struct entry *entry = &folder->entries[index];
    memmove(entry + 1, entry, (folder->count++ - index) * sizeof *entry);
    *entry = (struct entry){engine_copy_text(name), NULL};
}

void folder_set(struct inode *folder, const char *name, struct inode *inode)
{
    bool found = false;
    size_t index = search(&folder->folder, name, &found);
    if (!found)
        insert(&folder->folder, index, name);
    struct entry *entry = &folder->folder.entries[index];
    if (entry->inode)
        entry->inode->links--;
    entry->inode = inode;
    if (inode) {
        inode->links++;
        inode->parent = folder;
        inode->name = entry->name;
    } else if (!folder->host || !host_child(folder->host, name)) {
        memmove(entry, entry + 1, (--folder->folder.count - index) * sizeof *entry);
    }
}

/* Who owns what does not depend on who runs us: root has the system's folders, and the guests have
 * the rest, which includes the folder that they start in. */
static bool belongs_to_root(const struct inode *folder, const struct host_file *file)
{
    static const char *const system_folders[] = {"/bin", "/boot", "/etc", "/home", "/lib", "/lib64",
                                                 "/run", "/sbin", "/usr", "/var",  NULL};
    if (strcmp(file->path, host_start_folder()) == 0)
        return false;
    if (folder->host == host_root())
        return g_strv_contains(system_folders, file->path);
    return folder->belongs_to_root && !(folder->mode & S_ISVTX) &&
           strcmp(folder->host->path, "/home") != 0;
}

static struct inode *bring_in(const struct inode *folder, struct host_file *file)
{
    struct inode *inode = S_ISDIR(file->mode) ? folder_new(0) : inode_new(0);
    inode->mode = file->mode;
    inode->host = file;
    host_note(file);
    inode->belongs_to_root = belongs_to_root(folder, file);
    inode->accessed_ns = inode->modified_ns = inode->changed_ns = HOST_FILE_TIME_NS;
    if (S_ISREG(file->mode)) {
        inode->size = inode->contents.host_size = file->size;
    } else if (S_ISLNK(file->mode)) {
        inode->size = file->size;
        inode->link.target = file->target;
    } else if (strcmp(file->path, "/var/tmp") == 0) {
        inode->mode |= S_ISVTX | ACCESSPERMS;
    }
    return inode;
}

struct inode *folder_find(struct inode *folder, const char *name)
{
    if (strcmp(name, ".") == 0)
        return folder;
    if (strcmp(name, "..") == 0)
        return folder->parent;
    struct inode *made = folder->folder.find ? folder->folder.find(folder, name) : NULL;
    if (made || folder->folder.refresh)
        return made;
    bool found = false;
    size_t index = search(&folder->folder, name, &found);
    if (found)
        return folder->folder.entries[index].inode;
    struct host_file *file = folder->host ? host_child(folder->host, name) : NULL;
    if (!file)
        return NULL;
    struct inode *inode = bring_in(folder, file);
    folder_set(folder, name, inode);
    return inode;
}

const struct folder *folder_entries(struct inode *folder)
{
    if (folder->folder.refresh)
        folder->folder.refresh(folder);
    const GPtrArray *names = folder->host ? host_names(folder->host) : NULL;
    for (guint i = 0; names && i < names->len; i++)
        folder_find(folder, names->pdata[i]);
    return &folder->folder;
}

bool folder_is_empty(struct inode *folder)
{
    const struct folder *all = folder_entries(folder);
    for (size_t i = 0; i < all->count; i++)
        if (all->entries[i].inode)
            return false;
    return true;
}

static void make_root(struct file_system *system)
{
    struct inode *root = system->root = folder_new(0755);
    root->parent = root;
    root->links = 1;
    root->host = host_root();
    root->belongs_to_root = strcmp(host_start_folder(), "/") != 0;
    folder_set(root, "dev", devices_folder_new());
    folder_set(root, "proc", proc_folder_new());
    folder_set(root, "sys", sys_folder_new());

    struct inode *temporary = folder_find(root, "tmp");
    if (!temporary)
        folder_set(root, "tmp", temporary = folder_new(0));
    if (S_ISDIR(temporary->mode)) {
        temporary->mode |= S_ISVTX | ACCESSPERMS;
        temporary->belongs_to_root = true;
    }

    /* Guests have a folder to start in even if the host's is gone, or lies where they cannot see.
     */
    struct inode *folder = root;
    g_auto(GStrv) names = g_strsplit(host_start_folder(), "/", -1);
    for (char **name = names; *name; name++) {
        struct inode *next = **name ? folder_find(folder, *name) : folder;
        if (!next || !S_ISDIR(next->mode))
            folder_set(folder, *name, next = folder_new(0755));
        folder = next;
    }
    system->start_folder = folder;
}

static struct file_system *system_with_root(void)
{
    struct file_system *system = process_files()->system;
    if (!system->root)
        make_root(system);
    return system;
}

struct inode *folder_current(void)
{
    struct inode *folder = process_files()->folder;
    return folder ? folder : system_with_root()->start_folder;
}

void names_look(void)
{
    const void *names = process_files()->system->names;
    engine_step(STEP_WAIT, names);
    engine_acquire(names);
}

static int walk(struct inode *folder, const char *path, bool follow, int *links,
                struct place *place);

static int follow_link(int *links, struct place *place)
{
    const struct inode *link = place->inode;
    if (++*links > LINKS_FOLLOWED_MAX)
        return -ELOOP;
    if (!link->link.shortcut)
        return walk(place->folder, link->link.target, true, links, place);
    place->inode = link->link.shortcut;
    return 0;
}

static int walk(struct inode *folder, const char *path, bool follow, int *links,
                struct place *place)
{
    if (*path == '/')
        folder = system_with_root()->root;
    *place = (struct place){folder, ".", folder, false};
    for (path += strspn(path, "/"); *path;) {
        if (!place->inode)
            return -ENOENT;
        if (!S_ISDIR(place->inode->mode))
            return -ENOTDIR;
        if (!inode_allows(place->inode, X_OK))
            return -EACCES;
        size_t length = strcspn(path, "/");
        if (length > NAME_MAX)
            return -ENAMETOOLONG;
        place->folder = place->inode;
        *(char *)mempcpy(place->name, path, length) = '\0';
        place->inode = folder_find(place->folder, place->name);

        bool has_slash = path[length] == '/';
        path += length + strspn(path + length, "/");
        place->ends_in_slash = false;
        if (place->inode && S_ISLNK(place->inode->mode) && (follow || *path)) {
            int error = follow_link(links, place);
            if (error)
                return error;
        }
        place->ends_in_slash |= has_slash;
    }
    return place->ends_in_slash && place->inode && !S_ISDIR(place->inode->mode) ? -ENOTDIR : 0;
}

int path_walk(int start, const char *path, bool follow, struct place *place)
{
    if (!*path)
        return -ENOENT;
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    struct inode *folder = folder_current();
    if (start != AT_FDCWD && *path != '/') {
        const struct description *description = descriptor_find(start);
        if (!description)
            return -EBADF;
        folder = description->inode;
    }
    int links = 0;
    return walk(folder, path, follow, &links, place);
}

int path_look(int start, const char *path, int flags, struct inode **found)
{
    if (!*path && (flags & AT_EMPTY_PATH) && start != AT_FDCWD) {
        const struct description *description = descriptor_look_at_any(start);
        if (!description)
            return -EBADF;
        *found = description->inode;
        engine_acquire(inode_object(*found));
        return 0;
    }
    names_look();
    bool follow = !(flags & AT_SYMLINK_NOFOLLOW) || g_str_has_suffix(path, "/");
    struct place place;
    int error = path_walk(start, !*path && (flags & AT_EMPTY_PATH) ? "." : path, follow, &place);
    if (error || !place.inode)
        return error ? error : -ENOENT;
    inode_look(*found = place.inode);
    return 0;
}

/* Reading goes through the entries as they were when it began, so that removing some skips none. */
struct open_folder {
    struct description description;
    struct entry *entries;
    size_t count;
};

static ssize_t refuse_read(struct description *description, struct transfer *transfer)
{
    (void)description, (void)transfer;
    return -EISDIR;
}

static off_t seek_folder(struct description *description, off_t offset, int whence)
{
    off_t position = whence == SEEK_CUR ? description->position + offset : offset;
    return position < 0 || (whence != SEEK_SET && whence != SEEK_CUR) ? -EINVAL : position;
}

static const struct description_ops folder_ops = {
    .kind = "folder", .read = refuse_read, .seek = seek_folder};

struct description *folder_open(struct inode *folder, int flags)
{
    return description_new(sizeof(struct open_folder), &folder_ops, folder, flags);
}

static void take_listing(struct open_folder *open)
{
    struct inode *folder = open->description.inode;
    const struct folder *all = folder_entries(folder);
    open->entries = engine_allocate((all->count + 2) * sizeof *open->entries);
    open->entries[0] = (struct entry){".", folder};
    open->entries[1] = (struct entry){"..", folder->parent};
    open->count = 2;
    for (size_t i = 0; i < all->count; i++)
        if (all->entries[i].inode)
            open->entries[open->count++] = all->entries[i];
}

ssize_t folder_read(struct description *description, void *records, size_t size)
{
    if (!description || description->ops != &folder_ops)
        return description ? -ENOTDIR : -EBADF;
    if (description->inode->links == 0)
        return -ENOENT;
    engine_acquire(inode_object(description->inode));
    struct open_folder *open = (struct open_folder *)description;
    if (description->position == 0 || !open->entries)
        take_listing(open);

    size_t done = 0;
    for (; (size_t)description->position < open->count; description->position++) {
        const struct entry *entry = &open->entries[description->position];
        size_t length = offsetof(struct dirent, d_name) + strlen(entry->name) + 1;
        length = round_up(length, sizeof(ino_t));
        if (done + length > size)
            return done ? (ssize_t)done : -EINVAL;
        struct dirent record = {entry->inode->number, description->position + 1,
                                (unsigned short)length, (unsigned char)IFTODT(entry->inode->mode),
                                ""};
        g_strlcpy(record.d_name, entry->name, sizeof record.d_name);
        memcpy((char *)records + done, &record, length);
        done += length;
        engine_progress();
    }
    return (ssize_t)done;
}
