/* What a name or a descriptor refers to: a file, a folder, a pipe, a socket, and so on. Inodes last
 * for one run. The processes of a case share them, and other cases never see them. */
#ifndef A5DES_GUEST_OS_FILES_INODE_H
#define A5DES_GUEST_OS_FILES_INODE_H

#include "guest/os/files/files.h"

#include <stdint.h>
#include <sys/stat.h>

/* The owner of what a guest makes. All else belongs to root. */
enum { FILE_OWNER_ID = 1000 };

struct description;

/* What the kernel keeps for a case. */
struct file_system {
    struct file_system *next;
    uint32_t case_number;
    struct inode *root, *start_folder; /* NULL until a path is used */
    /* Objects for the engine. `names` changes with any folder, and `activity` with any inode or
     * table of descriptors; loops that look at several things at once are parked on them. */
    const void *names, *activity;
    ino_t inodes_made;
    uint64_t changes; /* counts them, to tell which came first */
    uint64_t temporary_names;
    struct poller *pollers;
    struct lock_wait *lock_waits;
    struct socket *sockets;
    uint32_t ports_given;
};

/* The bytes of a regular file. A page that has not been written is the host's, or else zero. */
struct contents {
    size_t host_size;           /* how much of the host's file still shows */
    struct page_table **tables; /* in the file's order; NULL where none is needed yet */
    size_t table_count;
    bool modified;
    int seals;
    uint32_t descriptions;
    /* Once it has been mapped as shared, its bytes are here instead. */
    char *window;
    size_t window_size;
    bool window_in_use, window_protected, was_unmapped;
};

struct entry {
    const char *name;
    struct inode *inode; /* NULL hides the host's file of that name */
};

struct folder {
    struct entry *entries; /* sorted by name */
    size_t count, capacity;
    /* For /proc, where entries depend on who looks, and when. `find` is asked first; with
     * `refresh`, which fills in `entries` for a listing, it is asked alone. */
    struct inode *(*find)(struct inode *folder, const char *name);
    void (*refresh)(struct inode *folder);
};

struct inode {
    struct file_system *system;
    ino_t number;
    mode_t mode;
    bool belongs_to_root;
    nlink_t links;
    dev_t device;
    size_t size;
    int64_t accessed_ns, modified_ns, changed_ns; /* engine times */

    struct inode *parent; /* with `name`, where it was last put; NULL if it never had a place */
    const char *name;     /* without a parent, what reports call it */
    struct host_file *host;
    const void *object;
    uint64_t input_at, output_at; /* the latest changes that readers and writers wait for */
    struct file_lock *locks;

    /* For all but plain files and folders. Sets up the description, or gives an error. */
    int (*open)(struct inode *inode, int flags, struct description **opened);
    union {
        struct contents contents;
        struct folder folder;
        struct {
            const char *target;
            struct inode *shortcut; /* for /proc/self/fd: where it leads, whatever it reads */
        } link;
        void *state; /* of a device, a pipe or a socket */
    };
};

/* That of the running thread's case. */
struct file_system *file_system(void);
void file_systems_begin_run(void);

/* An address for the engine to wait on and order by, which reports call by this name. */
const void *kernel_object_new(const char *name);

struct inode *inode_new(mode_t mode);
const void *inode_object(struct inode *inode);
/* A step that polls it, and that follows the changes which others have made to it. */
void inode_look(struct inode *inode);
/* Any time. Wakes those who wait for it or poll it. `events` are those of poll that may have become
 * true, and an edge-triggered epoll reports them afresh. */
void inode_changed(struct inode *inode, unsigned events);
/* The same, for a change that others may learn from: all before it precedes their next look. */
void inode_publish(struct inode *inode, unsigned events);
void inode_touch(struct inode *inode); /* sets the times of its last change */

/* `access` is made of R_OK, W_OK and X_OK. */
bool inode_allows(const struct inode *inode, int access);
/* Lasts for the run. */
const char *inode_path(const struct inode *inode);

#endif
