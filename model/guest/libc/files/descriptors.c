/* Calls on a descriptor of any kind: close, dup, fcntl, ioctl and locks; and pipes. */
#include "guest/libc/files/wrappers.h"
#include "guest/os/descriptors/pipe.h"
#include "guest/os/files/locks.h"
#include "guest/os/mappings.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define CHANGEABLE_FLAGS (O_APPEND | O_NONBLOCK | O_NOATIME | O_DIRECT)
#define ALL_SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE | F_SEAL_FUTURE_WRITE)

static long sim_close(int descriptor)
{
    return or_errno(descriptor_close(descriptor));
}

static long sim_close_range(unsigned first, unsigned last, int flags)
{
    if (first > last || (flags & ~(int)CLOSE_RANGE_CLOEXEC))
        return fail_with(EINVAL);
    for (unsigned i = first; i <= MIN(last, DESCRIPTORS_MAX); i++) {
        if (descriptor_find((int)i) && flags)
            process_files()->slots[i].closes_on_exec = true;
        else if (descriptor_find((int)i))
            descriptor_close((int)i);
    }
    return 0;
}

static void sim_closefrom(int first)
{
    sim_close_range((unsigned)MAX(first, 0), DESCRIPTORS_MAX, 0);
}

static long sim_dup(int descriptor)
{
    return or_errno(descriptor_duplicate(descriptor, 0, 0));
}

static long sim_dup2(int from, int to)
{
    return or_errno(descriptor_duplicate_to(from, to, 0));
}

static long sim_dup3(int from, int to, int flags)
{
    bool is_valid = from != to && !(flags & ~O_CLOEXEC);
    return or_errno(is_valid ? descriptor_duplicate_to(from, to, flags) : -EINVAL);
}

static long sim_pipe2(int *descriptors, int flags)
{
    int made[2];
    int error = is_wild(descriptors) ? -EFAULT : pipe_create(made, flags);
    return or_errno(error ? error : copy_out(descriptors, made, sizeof made));
}

static long sim_pipe(int *descriptors)
{
    return sim_pipe2(descriptors, 0);
}

_Noreturn static void stop_at_request(const char *call, unsigned long request)
{
    char text[64];
    g_snprintf(text, sizeof text, "%s with the request %#lx", call, request);
    stop_unsupported(text);
}

static int set_flags(struct description *description, int flags)
{
    if (flags & O_ASYNC)
        stop_unsupported("O_ASYNC");
    if (flags & O_DIRECT && S_ISFIFO(description->inode->mode))
        stop_unsupported("O_DIRECT on a pipe");
    flags = (description->flags & ~CHANGEABLE_FLAGS) | (flags & CHANGEABLE_FLAGS);
    if (flags != description->flags) {
        description->flags = flags;
        inode_changed(description->inode, 0);
    }
    return 0;
}

static int set_closes_on_exec(int descriptor, bool closes)
{
    struct slot *slot = &process_files()->slots[descriptor];
    if (slot->closes_on_exec != closes)
        engine_wake(inode_object(slot->description->inode), 0);
    slot->closes_on_exec = closes;
    return 0;
}

static int add_seals(struct description *description, int seals)
{
    struct inode *file = description->inode;
    if (!S_ISREG(file->mode) || (seals & ~ALL_SEALS))
        return -EINVAL;
    if (!description_writes(description) || (file->contents.seals & F_SEAL_SEAL))
        return -EPERM;
    if ((seals & F_SEAL_WRITE) && mappings_may_write(file))
        return -EBUSY;
    file->contents.seals |= seals;
    inode_publish(file, 0);
    return 0;
}

static int control(int descriptor, int command, int argument)
{
    struct description *description = descriptor_look_at_any(descriptor);
    if (!description)
        return -EBADF;
    switch (command) {
    case F_GETFD:
        return process_files()->slots[descriptor].closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD:
        return set_closes_on_exec(descriptor, argument & FD_CLOEXEC);
    case F_GETFL:
        return description->flags;
    case F_SETFL:
        return description->flags & O_PATH ? -EBADF : set_flags(description, argument);
    case F_GETPIPE_SZ:
        return pipe_capacity(description);
    case F_SETPIPE_SZ:
        return pipe_set_capacity(description, (size_t)argument);
    case F_GET_SEALS:
        return S_ISREG(description->inode->mode) ? description->inode->contents.seals : -EINVAL;
    case F_ADD_SEALS:
        return add_seals(description, argument);
    default:
        if (command < 0 || command > F_SET_FILE_RW_HINT)
            return -EINVAL;
        stop_at_request("fcntl", (unsigned long)command);
    }
}

static int control_lock(int descriptor, int command, struct flock *request)
{
    struct flock copy;
    int error = copy_in(&copy, request, sizeof copy);
    if (!error)
        error = lock_records(descriptor, command, &copy, sim_getpid());
    bool answers = command == F_GETLK || command == F_OFD_GETLK;
    return error || !answers ? error : copy_out(request, &copy, sizeof copy);
}

static long sim_fcntl(int descriptor, int command, uintptr_t argument)
{
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return or_errno(
            descriptor_duplicate(descriptor, (int)argument, command == F_DUPFD ? 0 : O_CLOEXEC));
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
        return or_errno(control_lock(descriptor, command, (struct flock *)argument));
    default:
        return or_errno(control(descriptor, command, (int)argument));
    }
}

static long sim_flock(int descriptor, int operation)
{
    return or_errno(lock_whole_file(descriptor, operation));
}

static long sim_lockf(int descriptor, int command, off_t length)
{
    if (command != F_LOCK && command != F_TLOCK && command != F_ULOCK && command != F_TEST)
        return fail_with(EINVAL);
    struct flock request = {.l_whence = SEEK_CUR, .l_len = length};
    request.l_type = command == F_ULOCK ? F_UNLCK : command == F_TEST ? F_RDLCK : F_WRLCK;
    int call = command == F_LOCK ? F_SETLKW : command == F_TEST ? F_GETLK : F_SETLK;
    int error = lock_records(descriptor, call, &request, sim_getpid());
    return or_errno(!error && command == F_TEST && request.l_type != F_UNLCK ? -EACCES : error);
}

static int control_device(int descriptor, unsigned request, int *argument)
{
    enum { FILE_REQUESTS = 0x94 }; /* FICLONE and its kin */
    int value = 0;
    if (request == FIONBIO && copy_in(&value, argument, sizeof value))
        return -EFAULT;
    struct description *description = descriptor_look(descriptor);
    if (!description)
        return -EBADF;
    switch (request) {
    case FIONBIO:
        return set_flags(description,
                         (description->flags & ~O_NONBLOCK) | (value ? O_NONBLOCK : 0));
    case FIOCLEX:
    case FIONCLEX:
        return set_closes_on_exec(descriptor, request == FIOCLEX);
    case FIONREAD:
        if (!description->ops->unread_bytes)
            return description->ops->read && S_ISFIFO(description->inode->mode)
                       ? copy_out(argument, &value, sizeof value)
                       : -ENOTTY;
        engine_acquire(inode_object(description->inode));
        value = (int)description->ops->unread_bytes(description);
        return copy_out(argument, &value, sizeof value);
    default:
        if (_IOC_TYPE(request) == FILE_REQUESTS)
            return -EOPNOTSUPP;
        /* Nothing here is a terminal. */
        if (_IOC_TYPE(request) == _IOC_TYPE(TCGETS) && request != FIOASYNC &&
            !(request == TIOCOUTQ && S_ISSOCK(description->inode->mode)))
            return -ENOTTY;
        stop_at_request("ioctl", request);
    }
}

static long sim_ioctl(int descriptor, unsigned request, int *argument)
{
    return or_errno(control_device(descriptor, request, argument));
}

static long refuse_terminal(int descriptor)
{
    bool is_open = descriptor_console(descriptor) || descriptor_find(descriptor);
    return fail_with(is_open ? ENOTTY : EBADF);
}

static long sim_isatty(int descriptor)
{
    refuse_terminal(descriptor);
    return 0;
}

static long sim_ttyname_r(int descriptor)
{
    return descriptor_find(descriptor) ? ENOTTY : EBADF;
}

/* No file is ever lost, so there is nothing to write out. */
static long sim_fsync(int descriptor)
{
    const struct description *description = descriptor_look(descriptor);
    if (!description)
        return fail_with(EBADF);
    mode_t mode = description->inode->mode;
    return S_ISREG(mode) || S_ISDIR(mode) ? 0 : fail_with(EINVAL);
}

static long sim_syncfs(int descriptor)
{
    return descriptor_look(descriptor) ? 0 : fail_with(EBADF);
}

static long sim_posix_fadvise(int descriptor, off_t offset, off_t size, int advice)
{
    (void)offset;
    const struct description *description = descriptor_look(descriptor);
    if (!description || S_ISFIFO(description->inode->mode))
        return description ? ESPIPE : EBADF;
    return size < 0 || advice < 0 || advice > POSIX_FADV_NOREUSE ? EINVAL : 0;
}

const struct import descriptor_imports[] = {
    IMPORT(close),
    IMPORT(close_range),
    IMPORT_VOID(closefrom),
    IMPORT(dup),
    IMPORT(dup2),
    IMPORT(dup3),
    IMPORT(pipe),
    IMPORT(pipe2),
    IMPORT_AS("fcntl fcntl64", sim_fcntl, GATE_VALUE),
    IMPORT(flock),
    IMPORT_AS("lockf lockf64", sim_lockf, GATE_VALUE),
    IMPORT(ioctl),
    IMPORT_AS("isatty ttyname", sim_isatty, GATE_VALUE),
    IMPORT(ttyname_r),
    IMPORT_AS("tcgetattr tcsetattr tcflush tcdrain tcgetpgrp", refuse_terminal, GATE_VALUE),
    IMPORT_AS("fsync fdatasync", sim_fsync, GATE_VALUE),
    IMPORT(syncfs),
    IMPORT_SUCCEEDING("sync"),
    IMPORT_AS("posix_fadvise posix_fadvise64", sim_posix_fadvise, GATE_VALUE),
    {0},
};
