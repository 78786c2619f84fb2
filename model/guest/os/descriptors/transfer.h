/* Reading and writing through a descriptor. The caller shows the engine its own buffers' use. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_TRANSFER_H
#define A5DES_GUEST_OS_DESCRIPTORS_TRANSFER_H

#include "guest/os/descriptors/description.h"

#include <sys/uio.h>

struct transfer {
    const struct iovec *parts;
    size_t size, done;
    bool positioned; /* as pread and pwrite are */
    off_t offset;
    int flags;               /* MSG_DONTWAIT and its kin */
    struct message *message; /* for a socket: addresses and descriptors; or NULL */

    size_t part, part_begin; /* where `done` has got to */
};

static inline size_t transfer_left(const struct transfer *transfer)
{
    return transfer->size - transfer->done;
}

/* Copy as much as is left, up to `size`, and give how much. NULL stands for zeroes, or nowhere. */
size_t transfer_put(struct transfer *transfer, const void *bytes, size_t size);
size_t transfer_get(struct transfer *transfer, void *bytes, size_t size);

bool transfer_waits(const struct description *description, const struct transfer *transfer);

/* Steps. They block unless the description or the flags say not to. */
ssize_t descriptor_receive(int descriptor, struct transfer *transfer);
ssize_t descriptor_send(int descriptor, struct transfer *transfer);
ssize_t descriptor_read(int descriptor, void *bytes, size_t size);
ssize_t descriptor_write(int descriptor, const void *bytes, size_t size);
off_t descriptor_seek(int descriptor, off_t offset, int whence);

/* Repeats `attempt` for as long as it gives -EAGAIN, blocked in between as `what`. A timeout of 0
 * is none; at its end the result is -EAGAIN. */
struct blocking_call {
    ssize_t (*attempt)(struct description *description, void *argument);
    void *argument;
    const char *what;
    int64_t timeout_ns;
    bool waits;
};
ssize_t description_call(struct description *description, const struct blocking_call *call);

#endif
