#include "guest/os/descriptors/pipe.h"

#include "guest/loader/imports.h"
#include "guest/loader/space.h"
#include "guest/os/descriptors/queue.h"

#include <glib.h>

enum { DEFAULT_PAGES = 16 };
#define CAPACITY_BYTES_MAX MIB

struct pipe {
    struct queue queue;
    size_t pages_max;
    uint32_t readers, writers;
    uint32_t read_opens, write_opens;
};

struct pipe_end {
    struct description description;
    /* The other side's opens, if it had none open when this one was opened. */
    bool was_alone;
    uint32_t other_opens;
};

static struct pipe *pipe_of(const struct description *description)
{
    return description->inode->state;
}

static bool is_full(const struct pipe *pipe)
{
    return pipe->queue.piece_count >= pipe->pages_max;
}

static ssize_t read_pipe(struct description *description, struct transfer *transfer)
{
    struct pipe *pipe = pipe_of(description);
    if (transfer_left(transfer) == 0)
        return 0;
    if (pipe->queue.size == 0)
        return pipe->writers ? -EAGAIN : 0;
    bool was_full = is_full(pipe);
    size_t size = queue_peek(&pipe->queue, transfer, SIZE_MAX);
    queue_drop(&pipe->queue, size);
    inode_changed(description->inode, was_full ? POLLOUT : 0);
    return (ssize_t)size;
}

static ssize_t write_pipe(struct description *description, struct transfer *transfer)
{
    struct pipe *pipe = pipe_of(description);
    if (transfer_left(transfer) == 0)
        return 0;
    if (!pipe->readers)
        return -EPIPE;
    size_t done = 0, odd_part = transfer->size % PAGE_BYTES;
    if (transfer->done == 0 && odd_part && odd_part <= queue_room_in_last(&pipe->queue))
        done = queue_extend(&pipe->queue, transfer, odd_part);
    while (transfer_left(transfer) && !is_full(pipe))
        done += queue_add_piece(&pipe->queue, transfer, PAGE_BYTES);
    if (done == 0)
        return -EAGAIN;
    inode_publish(description->inode, POLLIN);
    return (ssize_t)done;
}

static bool has_met_other_side(const struct description *description)
{
    const struct pipe_end *end = (const struct pipe_end *)description;
    const struct pipe *pipe = pipe_of(description);
    return !end->was_alone ||
           end->other_opens !=
               (description_reads(description) ? pipe->write_opens : pipe->read_opens);
}

static unsigned pipe_events(struct description *description)
{
    const struct pipe *pipe = pipe_of(description);
    unsigned events = 0;
    if (description_reads(description)) {
        events |= pipe->queue.size ? POLLIN : 0;
        events |= !pipe->writers && has_met_other_side(description) ? POLLHUP : 0;
    }
    if (description_writes(description))
        events |= (is_full(pipe) ? 0 : POLLOUT) | (pipe->readers ? 0 : POLLERR);
    return events;
}

static size_t unread_bytes(struct description *description)
{
    return pipe_of(description)->queue.size;
}

static void close_pipe(struct description *description)
{
    struct pipe *pipe = pipe_of(description);
    pipe->readers -= description_reads(description);
    pipe->writers -= description_writes(description);
    if (!pipe->readers && !pipe->writers)
        queue_drop(&pipe->queue, pipe->queue.size);
    inode_publish(description->inode, !pipe->readers || !pipe->writers ? POLLHUP : 0);
}

static const struct description_ops pipe_ops = {.kind = "pipe",
                                                .reading = "read",
                                                .writing = "write",
                                                .read = read_pipe,
                                                .write = write_pipe,
                                                .events = pipe_events,
                                                .unread_bytes = unread_bytes,
                                                .close = close_pipe};

static struct description *add_end(struct inode *inode, int flags)
{
    struct pipe *pipe = inode->state;
    struct pipe_end *end = description_new(sizeof *end, &pipe_ops, inode, flags);
    bool reads = description_reads(&end->description);
    bool writes = description_writes(&end->description);
    pipe->readers += reads;
    pipe->read_opens += reads;
    pipe->writers += writes;
    pipe->write_opens += writes;
    end->was_alone = !pipe->readers || !pipe->writers;
    end->other_opens = reads ? pipe->write_opens : pipe->read_opens;
    return &end->description;
}

static ssize_t try_to_meet(struct description *description, void *unused)
{
    (void)unused;
    return has_met_other_side(description) ? 0 : -EAGAIN;
}

static int open_pipe(struct inode *inode, int flags, struct description **opened)
{
    const struct pipe *pipe = inode->state;
    if ((flags & O_ACCMODE) == O_WRONLY && (flags & O_NONBLOCK) && !pipe->readers) {
        inode_look(inode);
        if (!pipe->readers)
            return -ENXIO;
    }
    struct description *end = add_end(inode, flags);
    inode_publish(inode, 0);
    if (inode->parent && !(flags & O_NONBLOCK)) {
        /* The hold has the only reference, so that the end closes if its process is killed. */
        struct hold *hold = description_hold(end);
        description_release(end);
        ssize_t error =
            description_call(end, &(struct blocking_call){try_to_meet, NULL, "open", 0, true});
        end->references += !error;
        description_let_go(hold);
        if (error)
            return (int)error;
        engine_acquire(inode_object(inode));
    }
    *opened = end;
    return 0;
}

struct inode *pipe_inode_new(mode_t permissions)
{
    struct inode *inode = inode_new(S_IFIFO | permissions);
    struct pipe *pipe = inode->state = engine_allocate(sizeof *pipe);
    pipe->pages_max = DEFAULT_PAGES;
    inode->open = open_pipe;
    return inode;
}

int pipe_create(int descriptors[2], int flags)
{
    if (flags & O_DIRECT)
        stop_unsupported("pipe2 with O_DIRECT");
    if (flags & ~(O_NONBLOCK | O_CLOEXEC))
        return -EINVAL;
    descriptors_look();
    if (descriptors_free_count() < 2)
        return -EMFILE;
    struct inode *inode = pipe_inode_new(S_IRUSR | S_IWUSR);
    descriptors[0] = descriptor_add(add_end(inode, O_RDONLY | flags), 0, flags);
    descriptors[1] = descriptor_add(add_end(inode, O_WRONLY | flags), 0, flags);
    return 0;
}

int pipe_capacity(const struct description *description)
{
    return description->ops == &pipe_ops ? (int)(pipe_of(description)->pages_max * PAGE_BYTES)
                                         : -EBADF;
}

int pipe_set_capacity(struct description *description, size_t size)
{
    if (description->ops != &pipe_ops)
        return -EBADF;
    if (size > CAPACITY_BYTES_MAX)
        return size > INT_MAX ? -EINVAL : -EPERM;
    size_t pages = 1;
    while (pages * PAGE_BYTES < size)
        pages *= 2;
    struct pipe *pipe = pipe_of(description);
    if (pages < pipe->queue.piece_count)
        return -EBUSY;
    pipe->pages_max = pages;
    inode_changed(description->inode, POLLOUT);
    return pipe_capacity(description);
}
