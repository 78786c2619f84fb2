/* read, write and their kin. */
#include "guest/libc/files/wrappers.h"

#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

enum { COPIED_PIECE_BYTES = 16384 };

void check_room(size_t size, size_t room)
{
    if (size > room)
        engine_fail(VERDICT_CRASH, -SIGABRT, "buffer overflow detected: %zu bytes into %zu", size,
                    room);
}

static int measure(const struct iovec *parts, size_t count, struct transfer *transfer)
{
    if (count > IOV_MAX || (transfer->positioned && transfer->offset < 0))
        return -EINVAL;
    transfer->parts = parts;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].iov_len > SSIZE_MAX - transfer->size)
            return -EINVAL;
        if (parts[i].iov_len && is_wild(parts[i].iov_base))
            return -EFAULT;
        transfer->size += parts[i].iov_len;
    }
    return 0;
}

/* How much will come is not known until it has, so the steps follow the copy. */
ssize_t receive_parts(int descriptor, const struct iovec *parts, size_t count,
                      struct transfer *transfer)
{
    int error = measure(parts, count, transfer);
    if (error)
        return error;
    ssize_t result = descriptor_receive(descriptor, transfer);
    for (size_t left = transfer->done; left > 0; left -= MIN(left, parts->iov_len), parts++)
        observe_write(parts->iov_base, MIN(left, parts->iov_len));
    return result;
}

ssize_t send_parts(int descriptor, const struct iovec *parts, size_t count,
                   struct transfer *transfer)
{
    int error = measure(parts, count, transfer);
    if (error)
        return error;
    for (size_t i = 0; i < count; i++)
        observe_read(parts[i].iov_base, parts[i].iov_len);
    return descriptor_send(descriptor, transfer);
}

static long sim_read(int descriptor, void *bytes, size_t size)
{
    struct iovec part = {bytes, size};
    return or_errno(receive_parts(descriptor, &part, 1, &(struct transfer){0}));
}

static long sim_write(int descriptor, void *bytes, size_t size)
{
    struct iovec part = {bytes, size};
    return or_errno(send_parts(descriptor, &part, 1, &(struct transfer){0}));
}

static long sim_pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    struct iovec part = {bytes, size};
    struct transfer transfer = {.positioned = true, .offset = offset};
    return or_errno(receive_parts(descriptor, &part, 1, &transfer));
}

static long sim_pwrite(int descriptor, void *bytes, size_t size, off_t offset)
{
    struct iovec part = {bytes, size};
    struct transfer transfer = {.positioned = true, .offset = offset};
    return or_errno(send_parts(descriptor, &part, 1, &transfer));
}

static long sim___read_chk(int descriptor, void *bytes, size_t size, size_t room)
{
    check_room(size, room);
    return sim_read(descriptor, bytes, size);
}

static long sim___pread_chk(int descriptor, void *bytes, size_t size, off_t offset, size_t room)
{
    check_room(size, room);
    return sim_pread(descriptor, bytes, size, offset);
}

static long move_list(__typeof__(send_parts) *move, int descriptor, const struct iovec *list,
                      int count, struct transfer transfer)
{
    if (count < 0 || count > IOV_MAX)
        return fail_with(EINVAL);
    struct iovec parts[count + 1];
    memset(parts, 0, sizeof parts);
    int error = copy_in(parts, list, (size_t)count * sizeof *parts);
    return or_errno(error ? error : move(descriptor, parts, (size_t)count, &transfer));
}

static long sim_readv(int descriptor, const struct iovec *list, int count)
{
    return move_list(receive_parts, descriptor, list, count, (struct transfer){0});
}

static long sim_writev(int descriptor, const struct iovec *list, int count)
{
    return move_list(send_parts, descriptor, list, count, (struct transfer){0});
}

static long sim_preadv(int descriptor, const struct iovec *list, int count, off_t offset)
{
    return move_list(receive_parts, descriptor, list, count,
                     (struct transfer){.positioned = true, .offset = offset});
}

static long sim_pwritev(int descriptor, const struct iovec *list, int count, off_t offset)
{
    return move_list(send_parts, descriptor, list, count,
                     (struct transfer){.positioned = true, .offset = offset});
}

static long sim_lseek(int descriptor, off_t offset, int whence)
{
    return or_errno(descriptor_seek(descriptor, offset, whence));
}

/* With NULL offsets it uses and moves the descriptors' own. Only a file can be the source, since
 * what the target does not take must not be lost. */
static ssize_t copy_between(int source, off_t *from, int target, off_t *to, size_t size)
{
    const struct description *description = descriptor_look(source);
    if (!description || !descriptor_find(target))
        return -EBADF;
    if (!S_ISREG(description->inode->mode))
        return -EINVAL;
    off_t start = from ? *from : description->position;
    char piece[COPIED_PIECE_BYTES];
    ssize_t done = 0, moved = 0;
    for (bool whole = true; whole && (size_t)done < size; done += MAX(moved, 0)) {
        struct iovec part = {piece, MIN(sizeof piece, size - (size_t)done)};
        struct transfer in = {&part, part.iov_len, .positioned = true, .offset = start + done};
        moved = descriptor_receive(source, &in);
        struct transfer out = {&part, in.done, .positioned = to, .offset = to ? *to + done : 0};
        part.iov_len = in.done;
        if (moved > 0)
            moved = descriptor_send(target, &out);
        whole = moved == (ssize_t)sizeof piece;
    }
    if (from)
        *from += done;
    else if (done)
        descriptor_seek(source, start + done, SEEK_SET);
    if (to)
        *to += done;
    return done ? done : moved;
}

static long copy_at(int source, off_t *from, int target, off_t *to, size_t size)
{
    off_t offsets[2] = {0, 0};
    if ((from && copy_in(&offsets[0], from, sizeof *from)) ||
        (to && copy_in(&offsets[1], to, sizeof *to)))
        return fail_with(EFAULT);
    if (offsets[0] < 0 || offsets[1] < 0)
        return fail_with(EINVAL);
    ssize_t done =
        copy_between(source, from ? &offsets[0] : NULL, target, to ? &offsets[1] : NULL, size);
    if (from)
        copy_out(from, &offsets[0], sizeof *from);
    if (to)
        copy_out(to, &offsets[1], sizeof *to);
    return or_errno(done);
}

static long sim_sendfile(int target, int source, off_t *offset, size_t size)
{
    return copy_at(source, offset, target, NULL, size);
}

static long sim_copy_file_range(int source, off_t *from, int target, off_t *to, size_t size,
                                unsigned flags)
{
    const struct description *description = descriptor_find(target);
    if (flags || (description && !S_ISREG(description->inode->mode)))
        return fail_with(EINVAL);
    return copy_at(source, from, target, to, size);
}

const struct import transfer_imports[] = {
    IMPORT(read),
    IMPORT(write),
    IMPORT(readv),
    IMPORT(writev),
    IMPORT(__read_chk),
    IMPORT(copy_file_range),
    IMPORT_AS("pread pread64", sim_pread, GATE_VALUE),
    IMPORT_AS("pwrite pwrite64", sim_pwrite, GATE_VALUE),
    IMPORT_AS("preadv preadv64", sim_preadv, GATE_VALUE),
    IMPORT_AS("pwritev pwritev64", sim_pwritev, GATE_VALUE),
    IMPORT_AS("__pread_chk __pread64_chk", sim___pread_chk, GATE_VALUE),
    IMPORT_AS("lseek lseek64", sim_lseek, GATE_VALUE),
    IMPORT_AS("sendfile sendfile64", sim_sendfile, GATE_VALUE),
    {0},
};
