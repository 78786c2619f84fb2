#include "guest/os/files/locks.h"

#include "engine/kernel.h"
#include "guest/os/descriptors/transfer.h"

#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

#define END_OF_ANY_FILE INT64_MAX
enum { WAIT_CHAIN_MAX = 10 };

struct file_lock {
    struct file_lock *next;
    const void *owner;
    pid_t pid;        /* -1 unless a process owns it */
    bool is_flock;    /* the two kinds never meet */
    short type;       /* F_RDLCK or F_WRLCK; in a request also F_UNLCK */
    off_t begin, end; /* the end is not included */
};

/* A process that waits for another's record lock. */
struct lock_wait {
    struct lock_wait *next;
    const void *waiter, *holder;
    uint32_t thread;
};

static const struct file_lock *find_conflict(const struct inode *inode,
                                             const struct file_lock *request)
{
    for (const struct file_lock *lock = inode->locks; lock; lock = lock->next)
        if (lock->is_flock == request->is_flock && lock->owner != request->owner &&
            lock->begin < request->end && request->begin < lock->end && request->type != F_UNLCK &&
            (lock->type == F_WRLCK || request->type == F_WRLCK))
            return lock;
    return NULL;
}

/* Keeps the list in order of place, so that F_GETLK finds the first conflict. */
static void add_lock(struct inode *inode, const struct file_lock *lock)
{
    struct file_lock **link = &inode->locks;
    while (*link && (*link)->begin <= lock->begin)
        link = &(*link)->next;
    struct file_lock *added = engine_allocate(sizeof *added);
    *added = *lock;
    added->next = *link;
    *link = added;
}

/* Replaces what its owner has of the range, and joins it to neighbours of the same type. */
static void apply(struct inode *inode, struct file_lock request)
{
    struct file_lock before = {0}, after = {0};
    for (struct file_lock **link = &inode->locks, *lock; (lock = *link);) {
        bool joins = lock->type == request.type;
        if (lock->owner != request.owner || lock->is_flock != request.is_flock ||
            lock->end < request.begin + !joins || request.end < lock->begin + !joins) {
            link = &lock->next;
            continue;
        }
        *link = lock->next;
        if (joins) {
            request.begin = MIN(request.begin, lock->begin);
            request.end = MAX(request.end, lock->end);
        }
        if (lock->begin < request.begin) {
            before = *lock;
            before.end = request.begin;
        }
        if (lock->end > request.end) {
            after = *lock;
            after.begin = request.end;
        }
    }
    if (before.owner)
        add_lock(inode, &before);
    if (after.owner)
        add_lock(inode, &after);
    if (request.type != F_UNLCK)
        add_lock(inode, &request);
    engine_acquire(inode_object(inode));
    inode_publish(inode, 0);
}

void locks_drop(struct inode *inode, const void *owner)
{
    bool dropped = false;
    for (struct file_lock **link = &inode->locks; *link;) {
        dropped |= (*link)->owner == owner;
        if ((*link)->owner == owner)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    if (dropped)
        inode_publish(inode, 0);
}

void lock_waits_drop(const struct process_files *files, uint32_t thread)
{
    for (struct lock_wait **link = &files->system->lock_waits; *link;) {
        if ((*link)->waiter == files && (thread == NO_THREAD || (*link)->thread == thread))
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

static bool waits_for(const struct file_system *system, const void *waiter, const void *holder)
{
    for (int links = 0; links < WAIT_CHAIN_MAX && waiter != holder; links++) {
        const struct lock_wait *wait = system->lock_waits;
        while (wait && wait->waiter != waiter)
            wait = wait->next;
        if (!wait)
            return false;
        waiter = wait->holder;
    }
    return waiter == holder;
}

static ssize_t try_to_lock(struct description *description, void *request)
{
    if (find_conflict(description->inode, request))
        return -EAGAIN;
    apply(description->inode, *(const struct file_lock *)request);
    return 0;
}

/* Linux looks for cycles only among the locks that processes own. */
static ssize_t try_to_lock_or_wait(struct description *description, void *argument)
{
    const struct file_lock *request = argument;
    struct process_files *files = process_files();
    lock_waits_drop(files, engine_thread());
    const struct file_lock *conflict = find_conflict(description->inode, request);
    if (!conflict || request->owner != files)
        return try_to_lock(description, argument);
    if (waits_for(files->system, conflict->owner, files))
        return -EDEADLK;
    struct lock_wait *wait = engine_allocate(sizeof *wait);
    *wait = (struct lock_wait){files->system->lock_waits, files, conflict->owner, engine_thread()};
    files->system->lock_waits = wait;
    return -EAGAIN;
}

static int take_lock(struct description *description, struct file_lock *request, bool waits)
{
    ssize_t result = description_call(
        description, &(struct blocking_call){waits ? try_to_lock_or_wait : try_to_lock, request,
                                             "file lock", 0, waits});
    lock_waits_drop(process_files(), engine_thread());
    return (int)result;
}

int lock_whole_file(int descriptor, int operation)
{
    int kind = operation & ~LOCK_NB;
    if (kind != LOCK_SH && kind != LOCK_EX && kind != LOCK_UN)
        return -EINVAL;
    struct description *description = descriptor_look(descriptor);
    if (!description)
        return -EBADF;
    short type = kind == LOCK_SH ? F_RDLCK : kind == LOCK_EX ? F_WRLCK : F_UNLCK;
    struct file_lock request = {NULL, description, -1, true, type, 0, END_OF_ANY_FILE};
    /* A change of type is not atomic: the old lock goes first. */
    for (const struct file_lock *lock = description->inode->locks; lock; lock = lock->next) {
        if (lock->is_flock && lock->owner == description && lock->type != type) {
            struct file_lock unlock = request;
            unlock.type = F_UNLCK;
            apply(description->inode, unlock);
            break;
        }
    }
    return take_lock(description, &request, !(operation & LOCK_NB));
}

static int read_range(const struct description *description, const struct flock *request,
                      struct file_lock *lock)
{
    if (request->l_whence != SEEK_SET && request->l_whence != SEEK_CUR &&
        request->l_whence != SEEK_END)
        return -EINVAL;
    off_t start = request->l_whence == SEEK_CUR   ? description->position
                  : request->l_whence == SEEK_END ? (off_t)description->inode->size
                                                  : 0;
    off_t other = END_OF_ANY_FILE;
    if (__builtin_add_overflow(start, request->l_start, &start) ||
        (request->l_len && __builtin_add_overflow(start, request->l_len, &other)))
        return -EOVERFLOW;
    lock->begin = MIN(start, other);
    lock->end = MAX(start, other);
    return lock->begin < 0 ? -EINVAL : 0;
}

static void describe_conflict(const struct file_lock *conflict, struct flock *answer)
{
    if (!conflict) {
        answer->l_type = F_UNLCK;
        return;
    }
    off_t length = conflict->end == END_OF_ANY_FILE ? 0 : conflict->end - conflict->begin;
    *answer = (struct flock){conflict->type, SEEK_SET, conflict->begin, length, conflict->pid};
}

int lock_records(int descriptor, int command, struct flock *request, pid_t pid)
{
    struct description *description = descriptor_look(descriptor);
    if (!description)
        return -EBADF;
    bool of_process = command == F_GETLK || command == F_SETLK || command == F_SETLKW;
    bool asks = command == F_GETLK || command == F_OFD_GETLK;
    struct file_lock lock = {.owner = of_process ? (const void *)process_files() : description,
                             .pid = of_process ? pid : -1,
                             .type = request->l_type};
    if ((lock.type != F_RDLCK && lock.type != F_WRLCK && (asks || lock.type != F_UNLCK)) ||
        (!of_process && request->l_pid != 0))
        return -EINVAL;
    int error = read_range(description, request, &lock);
    if (error)
        return error;
    if (asks) {
        engine_acquire(inode_object(description->inode));
        describe_conflict(find_conflict(description->inode, &lock), request);
        return 0;
    }
    if ((lock.type == F_RDLCK && !description_reads(description)) ||
        (lock.type == F_WRLCK && !description_writes(description)))
        return -EBADF;
    return take_lock(description, &lock, command == F_SETLKW || command == F_OFD_SETLKW);
}
