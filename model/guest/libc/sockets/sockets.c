/* Calls that make, join and set up sockets. */
#include "guest/libc/sockets/wrappers.h"

static long sim_socket(int family, int type, int protocol)
{
    return or_errno(socket_create(family, type, protocol));
}

static long sim_socketpair(int family, int type, int protocol, int *descriptors)
{
    int made[2];
    int error = is_wild(descriptors)
                    ? -EFAULT
                    : socket_create_pair(family, type, protocol, sim_getpid(), made);
    return or_errno(error ? error : copy_out(descriptors, made, sizeof made));
}

static long sim_bind(int descriptor, const void *address, socklen_t size)
{
    struct raw_address raw;
    int error = address_copy_in(&raw, address, size);
    return or_errno(error ? error : socket_bind(descriptor, &raw));
}

static long sim_listen(int descriptor, int backlog)
{
    return or_errno(socket_listen(descriptor, backlog, sim_getpid()));
}

static long sim_connect(int descriptor, const void *address, socklen_t size)
{
    struct raw_address raw;
    int error = address_copy_in(&raw, address, size);
    return or_errno(error ? error : socket_connect(descriptor, &raw, sim_getpid()));
}

static long sim_accept4(int descriptor, void *address, socklen_t *size, int flags)
{
    struct raw_address raw;
    int accepted = socket_accept(descriptor, flags, &raw);
    int error = accepted >= 0 && address ? address_copy_out(address, size, &raw) : 0;
    if (error)
        descriptor_close(accepted);
    return or_errno(error ? error : accepted);
}

static long sim_accept(int descriptor, void *address, socklen_t *size)
{
    return sim_accept4(descriptor, address, size, 0);
}

static long sim_shutdown(int descriptor, int how)
{
    return or_errno(socket_shut_down(descriptor, how));
}

static long sim_getsockname(int descriptor, void *address, socklen_t *size)
{
    struct raw_address raw;
    int error = socket_own_address(descriptor, &raw);
    return or_errno(error ? error : address_copy_out(address, size, &raw));
}

static long sim_getpeername(int descriptor, void *address, socklen_t *size)
{
    struct raw_address raw;
    int error = socket_peer_address(descriptor, &raw);
    return or_errno(error ? error : address_copy_out(address, size, &raw));
}

static long sim_getsockopt(int descriptor, int level, int name, void *bytes, socklen_t *size)
{
    struct option_value value = {0};
    int room = 0, error = copy_in(&room, size, sizeof room);
    if (!error)
        error = room < 0 ? -EINVAL : socket_get_option(descriptor, level, name, &value);
    value.size = MIN(value.size, (socklen_t)room);
    if (!error)
        error = copy_out(bytes, &value.time, value.size);
    return or_errno(error ? error : copy_out(size, &value.size, sizeof *size));
}

static long sim_setsockopt(int descriptor, int level, int name, const void *bytes, int size)
{
    struct option_value value = {.size = MIN((socklen_t)size, (socklen_t)sizeof value.time)};
    int error = size < 0 ? -EINVAL : copy_in(&value.time, bytes, value.size);
    return or_errno(error ? error : socket_set_option(descriptor, level, name, &value));
}

const struct import socket_imports[] = {
    IMPORT(socket),
    IMPORT(socketpair),
    IMPORT(bind),
    IMPORT(listen),
    IMPORT(connect),
    IMPORT(accept),
    IMPORT(accept4),
    IMPORT(shutdown),
    IMPORT(getsockname),
    IMPORT(getpeername),
    IMPORT(getsockopt),
    IMPORT(setsockopt),
    {0},
};
