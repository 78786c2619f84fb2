/* An open file description: what one or more descriptors refer to. Each kind of object supplies a
 * few operations, none of which blocks or takes a step; transfer.h and readiness.h do that. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_DESCRIPTION_H
#define A5DES_GUEST_OS_DESCRIPTORS_DESCRIPTION_H

#include "guest/os/files/inode.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

struct transfer;

struct description_ops {
    /* For reports: the kind of object, and what a blocked thread is doing. */
    const char *kind, *reading, *writing;
    /* Move what they can, and give how much, or -EAGAIN. NULL gives EINVAL. */
    ssize_t (*read)(struct description *description, struct transfer *transfer);
    ssize_t (*write)(struct description *description, struct transfer *transfer);

    /* The rest may be NULL. */
    /* What poll would report. Without it the object is always ready, and epoll refuses it. */
    unsigned (*events)(struct description *description);
    /* When time alone will next make it ready, or TIME_NEVER. */
    int64_t (*ready_at)(struct description *description);
    off_t (*seek)(struct description *description, off_t offset, int whence);
    size_t (*unread_bytes)(struct description *description);
    /* The last descriptor has gone. Called at any time, also on behalf of a killed process. */
    void (*close)(struct description *description);
};

/* A kind that needs more state begins its own struct with this one. */
struct description {
    const struct description_ops *ops;
    struct inode *inode;
    int flags; /* as F_GETFL gives them */
    off_t position;
    uint32_t references;                       /* 0 once it is closed */
    int64_t read_timeout_ns, write_timeout_ns; /* of a socket; 0 for none */
};

/* `size` is that of the kind's struct. With no inode it gets one that has no name. */
void *description_new(size_t size, const struct description_ops *ops, struct inode *inode,
                      int flags);
void description_release(struct description *description);

static inline bool description_reads(const struct description *description)
{
    return (description->flags & O_ACCMODE) != O_WRONLY && !(description->flags & O_PATH);
}

static inline bool description_writes(const struct description *description)
{
    return (description->flags & O_ACCMODE) != O_RDONLY && !(description->flags & O_PATH);
}

/* --- The running thread's descriptors --- */

/* RLIMIT_NOFILE at the start, and the most that it can be raised to: the kernel's own defaults. */
enum { DESCRIPTORS_USUAL = 1024, DESCRIPTORS_MAX = 4096 };

struct slot {
    struct description *description; /* NULL for a free one */
    bool closes_on_exec;
};

/* What a process has of files. It is made when first needed. */
struct process_files {
    struct file_system *system;
    struct slot *slots;
    int slot_count;
    struct inode *folder; /* the current one; NULL for that in which the run began */
    mode_t umask;
    struct hold *holds;
};

struct process_files *process_files(void);

/* No steps. */
struct description *descriptor_find(int descriptor); /* NULL if it is not open */
int descriptors_limit(void);
int descriptors_free_count(void);
/* Gives the lowest free descriptor from `lowest` on, which takes over the caller's reference. With
 * -EMFILE that reference is released. Of `flags` it heeds O_CLOEXEC. */
int descriptor_add(struct description *description, int lowest, int flags);

/* A step that polls the descriptor's object. Gives its description as of after the step, or NULL
 * if it is not open. One opened with O_PATH counts as not open, except for the second. */
struct description *descriptor_look(int descriptor);
struct description *descriptor_look_at_any(int descriptor);

/* Steps. The first polls the table, and is due before a descriptor is added. */
void descriptors_look(void);
int descriptor_duplicate(int descriptor, int lowest, int flags);
int descriptor_duplicate_to(int from, int to, int flags);

/* A blocked call keeps its description open, whoever closes the descriptor meanwhile. */
struct hold *description_hold(struct description *description);
void description_let_go(struct hold *hold); /* which may be NULL */

#endif
