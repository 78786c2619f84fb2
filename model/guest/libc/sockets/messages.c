/* send, recv and their kin. */
#include "guest/libc/sockets/wrappers.h"

#include <limits.h>

static int check_call(int descriptor, int flags)
{
    const struct description *description = descriptor_find(descriptor);
    if (description && !S_ISSOCK(description->inode->mode))
        return -ENOTSOCK;
    if (flags & (MSG_OOB | MSG_ERRQUEUE | MSG_FASTOPEN))
        stop_unsupported("MSG_OOB, MSG_ERRQUEUE or MSG_FASTOPEN");
    return 0;
}

static long sim_sendto(int descriptor, void *bytes, size_t size, int flags, const void *address,
                       socklen_t address_size)
{
    struct message message = {0};
    struct iovec part = {bytes, size};
    int error = check_call(descriptor, flags);
    if (!error && address)
        error = address_copy_in(&message.address, address, address_size);
    struct transfer transfer = {.flags = flags, .message = &message};
    return or_errno(error ? error : send_parts(descriptor, &part, 1, &transfer));
}

static long sim_send(int descriptor, void *bytes, size_t size, int flags)
{
    return sim_sendto(descriptor, bytes, size, flags, NULL, 0);
}

static long sim_recvfrom(int descriptor, void *bytes, size_t size, int flags, void *address,
                         socklen_t *address_size)
{
    struct message message = {0};
    struct iovec part = {bytes, size};
    ssize_t result = check_call(descriptor, flags);
    if (result == 0)
        result = receive_parts(descriptor, &part, 1,
                               &(struct transfer){.flags = flags, .message = &message});
    int error =
        result >= 0 && address ? address_copy_out(address, address_size, &message.address) : 0;
    return or_errno(error ? error : result);
}

static long sim_recv(int descriptor, void *bytes, size_t size, int flags)
{
    return sim_recvfrom(descriptor, bytes, size, flags, NULL, NULL);
}

static long sim___recv_chk(int descriptor, void *bytes, size_t size, size_t room, int flags)
{
    check_room(size, room);
    return sim_recv(descriptor, bytes, size, flags);
}

static int read_control(const struct msghdr *header, struct message *message)
{
    const char *control = header->msg_control;
    struct cmsghdr item;
    for (size_t at = 0; at + sizeof item <= header->msg_controllen;
         at += CMSG_ALIGN(item.cmsg_len)) {
        if (copy_in(&item, control + at, sizeof item))
            return -EFAULT;
        if (item.cmsg_len < sizeof item || item.cmsg_len > header->msg_controllen - at)
            return -EINVAL;
        if (item.cmsg_level != SOL_SOCKET || item.cmsg_type != SCM_RIGHTS)
            stop_unsupported("sendmsg with other control data than SCM_RIGHTS");
        size_t count = (item.cmsg_len - sizeof item) / sizeof(int);
        if (count > PASSED_DESCRIPTORS_MAX - message->descriptor_count)
            return -EINVAL;
        copy_in(message->descriptors + message->descriptor_count, control + at + sizeof item,
                count * sizeof(int));
        message->descriptor_count += count;
    }
    return 0;
}

/* Gives how much of the room it has used. */
static size_t write_control(const struct msghdr *header, const struct message *message)
{
    size_t size = message->descriptor_count * sizeof(int);
    if (size == 0)
        return 0;
    struct cmsghdr item = {CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS};
    copy_out(header->msg_control, &item, sizeof item);
    copy_out((char *)header->msg_control + sizeof item, message->descriptors, size);
    return MIN(CMSG_SPACE(size), header->msg_controllen);
}

static ssize_t move_parts(__typeof__(send_parts) *move, int descriptor, const struct msghdr *header,
                          struct transfer transfer)
{
    if (header->msg_iovlen > IOV_MAX)
        return -EMSGSIZE;
    struct iovec parts[header->msg_iovlen + 1];
    int error = copy_in(parts, header->msg_iov, header->msg_iovlen * sizeof *parts);
    return error ? error : move(descriptor, parts, header->msg_iovlen, &transfer);
}

static int read_header(int descriptor, const struct msghdr *given, int flags, struct msghdr *header)
{
    int error = check_call(descriptor, flags);
    return error ? error : copy_in(header, given, sizeof *header);
}

static ssize_t send_message(int descriptor, const struct msghdr *given, int flags)
{
    struct msghdr header;
    struct message message = {0};
    int error = read_header(descriptor, given, flags, &header);
    if (!error && header.msg_name)
        error = address_copy_in(&message.address, header.msg_name, header.msg_namelen);
    if (!error)
        error = read_control(&header, &message);
    return error ? error
                 : move_parts(send_parts, descriptor, &header,
                              (struct transfer){.flags = flags, .message = &message});
}

static ssize_t receive_message(int descriptor, struct msghdr *given, int flags)
{
    struct msghdr header;
    struct message message = {0};
    int error = read_header(descriptor, given, flags, &header);
    if (error)
        return error;
    if (header.msg_control && header.msg_controllen > sizeof(struct cmsghdr))
        message.descriptor_room = (header.msg_controllen - sizeof(struct cmsghdr)) / sizeof(int);
    ssize_t result = move_parts(receive_parts, descriptor, &header,
                                (struct transfer){.flags = flags, .message = &message});
    if (result < 0)
        return result;
    size_t control_size = write_control(&header, &message);
    OBSERVED_STORE(&given->msg_controllen, control_size);
    OBSERVED_STORE(&given->msg_flags, message.flags | (flags & MSG_CMSG_CLOEXEC));
    if (header.msg_name)
        error = address_copy_out(header.msg_name, &given->msg_namelen, &message.address);
    return error ? error : result;
}

static long sim_sendmsg(int descriptor, const struct msghdr *header, int flags)
{
    return or_errno(send_message(descriptor, header, flags));
}

static long sim_recvmsg(int descriptor, struct msghdr *header, int flags)
{
    return or_errno(receive_message(descriptor, header, flags));
}

static long sim_sendmmsg(int descriptor, struct mmsghdr *list, unsigned count, int flags)
{
    unsigned done = 0;
    ssize_t size = 0;
    for (; done < count && (size = send_message(descriptor, &list[done].msg_hdr, flags)) >= 0;
         done++)
        OBSERVED_STORE(&list[done].msg_len, (unsigned)size);
    return or_errno(done ? done : size);
}

static long sim_recvmmsg(int descriptor, struct mmsghdr *list, unsigned count, int flags,
                         const struct timespec *timeout)
{
    if (timeout)
        stop_unsupported("recvmmsg with a timeout");
    unsigned done = 0;
    ssize_t size = 0;
    for (; done < count && (size = receive_message(descriptor, &list[done].msg_hdr, flags)) >= 0;
         done++) {
        OBSERVED_STORE(&list[done].msg_len, (unsigned)size);
        flags |= flags & MSG_WAITFORONE ? MSG_DONTWAIT : 0;
    }
    return or_errno(done ? done : size);
}

/* CMSG_NXTHDR, where the compiler has not inlined it. */
static struct cmsghdr *sim___cmsg_nxthdr(struct msghdr *header, struct cmsghdr *item)
{
    observe_read(header, sizeof *header);
    observe_read(item, sizeof *item);
    return CMSG_NXTHDR(header, item);
}

const struct import message_imports[] = {
    IMPORT(send),
    IMPORT(sendto),
    IMPORT(sendmsg),
    IMPORT(sendmmsg),
    IMPORT(recv),
    IMPORT(recvfrom),
    IMPORT(recvmsg),
    IMPORT(recvmmsg),
    IMPORT(__recv_chk),
    IMPORT(__cmsg_nxthdr),
    {0},
};
