#include "guest/os/descriptors/transfer.h"

#include "guest/os/block.h"
#include "guest/os/descriptors/readiness.h"
#include "guest/os/signals/signals.h"

#include <string.h>
#include <sys/socket.h>

/* Gives the next stretch of the caller's buffers, of at most `*size` bytes, and moves past it. */
static char *advance(struct transfer *transfer, size_t *size)
{
    while (transfer->done == transfer->part_begin + transfer->parts[transfer->part].iov_len)
        transfer->part_begin += transfer->parts[transfer->part++].iov_len;
    const struct iovec *part = &transfer->parts[transfer->part];
    size_t offset = transfer->done - transfer->part_begin;
    *size = MIN(*size, part->iov_len - offset);
    transfer->done += *size;
    return (char *)part->iov_base + offset;
}

size_t transfer_put(struct transfer *transfer, const void *bytes, size_t size)
{
    size = MIN(size, transfer_left(transfer));
    for (size_t done = 0, piece = size; done < size; done += piece, piece = size - done) {
        char *target = advance(transfer, &piece);
        if (bytes)
            memmove(target, (const char *)bytes + done, piece);
        else
            memset(target, 0, piece);
    }
    return size;
}

size_t transfer_get(struct transfer *transfer, void *bytes, size_t size)
{
    size = MIN(size, transfer_left(transfer));
    for (size_t done = 0, piece = size; done < size; done += piece, piece = size - done) {
        const char *source = advance(transfer, &piece);
        if (bytes)
            memmove((char *)bytes + done, source, piece);
    }
    return size;
}

ssize_t description_call(struct description *description, const struct blocking_call *call)
{
    ssize_t result = call->attempt(description, call->argument);
    if (result != -EAGAIN || !call->waits)
        return result;

    struct hold *hold = description_hold(description);
    int64_t deadline_ns = call->timeout_ns ? engine_now() + call->timeout_ns : TIME_NEVER;
    while (result == -EAGAIN && engine_now() < deadline_ns) {
        int64_t until_ns = MIN(deadline_ns, description_ready_at(description));
        /* Linux never restarts a call on a socket that has a timeout. */
        if (block_on(inode_object(description->inode), call->what, until_ns, !call->timeout_ns) ==
            BLOCK_INTERRUPTED)
            result = -EINTR;
        else
            result = call->attempt(description, call->argument);
    }
    description_let_go(hold);
    return result;
}

static ssize_t try_to_read(struct description *description, void *argument)
{
    struct transfer *transfer = argument;
    ssize_t result = description->ops->read(description, transfer);
    if (result != -EAGAIN)
        engine_acquire(inode_object(description->inode));
    while (result > 0 && (transfer->flags & MSG_WAITALL) && transfer_left(transfer))
        result = description->ops->read(description, transfer);
    return result;
}

static ssize_t try_to_write(struct description *description, void *argument)
{
    struct transfer *transfer = argument;
    ssize_t result = description->ops->write(description, transfer);
    return result > 0 && transfer_left(transfer) && description->ops->events ? -EAGAIN : result;
}

bool transfer_waits(const struct description *description, const struct transfer *transfer)
{
    return !(description->flags & O_NONBLOCK) && !(transfer->flags & MSG_DONTWAIT);
}

ssize_t descriptor_receive(int descriptor, struct transfer *transfer)
{
    struct description *description = descriptor_look(descriptor);
    if (description && description_ready_at(description) != TIME_NEVER) {
        readiness_note_time(description_ready_at(description));
        description = descriptor_look(descriptor);
    }
    if (description && transfer->positioned && !description->ops->seek)
        return -ESPIPE;
    if (!description || !description_reads(description))
        return -EBADF;
    if (!description->ops->read)
        return -EINVAL;
    ssize_t result = description_call(
        description, &(struct blocking_call){try_to_read, transfer, description->ops->reading,
                                             description->read_timeout_ns,
                                             transfer_waits(description, transfer)});
    /* With MSG_TRUNC a datagram gives its whole length. */
    return transfer->done ? MAX(result, (ssize_t)transfer->done) : result;
}

static ssize_t send_to_console(int console, struct transfer *transfer)
{
    while (transfer_left(transfer)) {
        size_t size = transfer_left(transfer);
        const char *text = advance(transfer, &size);
        engine_output(console, text, size);
    }
    return (ssize_t)transfer->size;
}

ssize_t descriptor_send(int descriptor, struct transfer *transfer)
{
    /* No guest can read it back, so it needs no step. */
    int console = descriptor_console(descriptor);
    if (console && !transfer->positioned)
        return send_to_console(console, transfer);

    struct description *description = descriptor_look(descriptor);
    if (description && transfer->positioned && !description->ops->seek)
        return -ESPIPE;
    if (!description || !description_writes(description))
        return -EBADF;
    console = descriptor_console(descriptor);
    if (console)
        return send_to_console(console, transfer);
    if (!description->ops->write)
        return -EINVAL;
    ssize_t result = description_call(
        description, &(struct blocking_call){try_to_write, transfer, description->ops->writing,
                                             description->write_timeout_ns,
                                             transfer_waits(description, transfer)});
    if (result == -EPIPE && !(transfer->flags & MSG_NOSIGNAL))
        signal_raise_now(SIGPIPE);
    return transfer->done ? (ssize_t)transfer->done : result;
}

ssize_t descriptor_read(int descriptor, void *bytes, size_t size)
{
    struct iovec part = {bytes, size};
    return descriptor_receive(descriptor, &(struct transfer){.parts = &part, .size = size});
}

ssize_t descriptor_write(int descriptor, const void *bytes, size_t size)
{
    struct iovec part = {(void *)bytes, size};
    return descriptor_send(descriptor, &(struct transfer){.parts = &part, .size = size});
}

off_t descriptor_seek(int descriptor, off_t offset, int whence)
{
    struct description *description = descriptor_look(descriptor);
    if (!description)
        return -EBADF;
    if (!description->ops->seek)
        return -ESPIPE;
    engine_acquire(inode_object(description->inode));
    off_t position = description->ops->seek(description, offset, whence);
    if (position >= 0 && position != description->position) {
        description->position = position;
        inode_changed(description->inode, 0);
    }
    return position;
}
