/* Folders, and the walk along a path. A folder shows the host's entries until the run replaces or
 * removes them. The walk follows `..` and links itself, so no path leads around that. */
#ifndef A5DES_GUEST_OS_FILES_FOLDER_H
#define A5DES_GUEST_OS_FILES_FOLDER_H

#include "guest/os/descriptors/description.h"

#include <limits.h>

/* No steps. */
struct inode *folder_new(mode_t permissions);
struct inode *folder_find(struct inode *folder, const char *name); /* NULL for none */
/* Counts the link, and with NULL removes it. */
void folder_set(struct inode *folder, const char *name, struct inode *inode);
/* Brings in all of the host's entries. */
const struct folder *folder_entries(struct inode *folder);
bool folder_is_empty(struct inode *folder);
struct inode *folder_current(void);

/* Where a path leads. */
struct place {
    struct inode *folder;
    char name[NAME_MAX + 1];
    struct inode *inode; /* NULL if the folder has no such name */
    bool ends_in_slash;
};

/* A step that polls all names, to be taken before a walk. */
void names_look(void);
/* No step. `start` is a descriptor or AT_FDCWD, and `follow` is about a link at the very end. */
int path_walk(int start, const char *path, bool follow, struct place *place);
/* Steps: finds what exists, and looks at it. Heeds AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
int path_look(int start, const char *path, int flags, struct inode **found);

struct description *folder_open(struct inode *folder, int flags);
/* No step. As getdents64, of what descriptor_look gave. */
ssize_t folder_read(struct description *description, void *records, size_t size);

#endif
