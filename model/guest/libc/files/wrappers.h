/* What the calls on descriptors and files share. Each shows the engine its use of guest memory, and
 * leaves the rest to os/files. All return long, so that syscall() can pass their results on. */
#ifndef A5DES_GUEST_LIBC_FILES_WRAPPERS_H
#define A5DES_GUEST_LIBC_FILES_WRAPPERS_H

#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/os/descriptors/transfer.h"

/* For a call that has a second name, from when offsets could have 32 bits. */
#define IMPORT_64(name) IMPORT_AS(#name " " #name "64", sim_##name, GATE_VALUE)

/* Turns the kernel's negative error number into errno and -1. */
static inline long or_errno(long result)
{
    return result < 0 ? fail_with((int)-result) : result;
}

static inline void *null_with(int error)
{
    fail_with(error);
    return NULL;
}

/* The kernel answers a wild pointer with EFAULT, where the C library would crash. */
static inline bool is_wild(const void *pointer)
{
    return (uintptr_t)pointer < ENGINE_ADDRESSES_BEGIN ||
           (uintptr_t)pointer >= ENGINE_GUEST_SPACE_END;
}

/* A step each. They give 0 or -EFAULT. */
static inline int copy_in(void *target, const void *source, size_t size)
{
    if (size && is_wild(source))
        return -EFAULT;
    observe_read(source, size);
    if (size)
        memcpy(target, source, size);
    return 0;
}

static inline int copy_out(void *target, const void *source, size_t size)
{
    if (size && is_wild(target))
        return -EFAULT;
    observe_write(target, size);
    if (size)
        memcpy(target, source, size);
    return 0;
}

static inline int observe_path(const char *path)
{
    if (is_wild(path))
        return -EFAULT;
    observe_string(path);
    return 0;
}

/* Evaluates `call` if the path is good. */
#define WITH_PATH(path, call) or_errno(observe_path(path) ? -EFAULT : (call))

/* Read or write guest buffers. They set the transfer's `parts` and `size`. */
ssize_t receive_parts(int descriptor, const struct iovec *parts, size_t count,
                      struct transfer *transfer);
ssize_t send_parts(int descriptor, const struct iovec *parts, size_t count,
                   struct transfer *transfer);

/* These give a negative error number. `status` may lie outside guest memory. */
int file_status(int start, const char *path, int flags, struct stat *status);
int file_truncate(int descriptor, off_t size);
/* Opens a file that has no name, as tmpfile does. */
int file_open_temporary(void);

/* For _FORTIFY_SOURCE's forms, which libraries that were built elsewhere call. */
void check_room(size_t size, size_t room);

#endif
