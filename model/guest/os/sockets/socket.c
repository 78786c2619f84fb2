/* A socket's life: how it is made, what poll says of it, and how it ends. */
#include "guest/os/sockets/socket.h"

#include "guest/loader/imports.h"

#define TYPE_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

static unsigned socket_events(struct description *description)
{
    const struct socket *socket = (struct socket *)description;
    unsigned events = socket->error ? POLLERR : 0;
    events |= socket->first_parcel || socket->pending ? POLLIN : 0;
    events |= socket->input_ended ? POLLIN | POLLRDHUP : 0;
    if ((socket->input_ended && socket->output_ended) ||
        (socket->state == SOCKET_UNCONNECTED && socket->type != SOCK_DGRAM))
        events |= POLLHUP;
    if (socket->state != SOCKET_LISTENING && socket->state != SOCKET_CONNECTING &&
        socket_is_writable(socket))
        events |= POLLOUT;
    return events;
}

int socket_take_error(struct socket *socket)
{
    int error = socket->error;
    socket->error = 0;
    if (error)
        inode_changed(socket->description.inode, 0);
    return -error;
}

void socket_reset(struct socket *socket, int error)
{
    socket->error = error;
    socket->input_ended = socket->output_ended = socket->was_reset = true;
    inode_publish(socket->description.inode, POLLHUP);
}

static void end_directions(struct socket *socket, bool input, bool output)
{
    socket->input_ended |= input;
    socket->output_ended |= output;
    inode_publish(socket->description.inode, POLLHUP);
}

/* TCP tells its peer only that it has no more to send. */
static void tell_peer(const struct socket *socket, bool input, bool output)
{
    if (socket->peer && socket->type != SOCK_DGRAM)
        end_directions(socket->peer, output, input && !is_tcp(socket));
}

static void close_socket(struct description *description)
{
    struct socket *socket = (struct socket *)description, *peer = socket->peer;
    struct socket **link = &description->inode->system->sockets;
    while (*link != socket)
        link = &(*link)->next;
    *link = socket->next;
    /* Its address is free again. */
    engine_wake(description->inode->system->names, 0);

    if (socket->state == SOCKET_LISTENING)
        socket_stop_listening(socket);
    bool aborts = is_tcp(socket) && socket->linger.l_onoff && socket->linger.l_linger == 0;
    if (peer && !peer->was_reset && socket->type != SOCK_DGRAM && (socket->first_parcel || aborts))
        socket_reset(peer, is_tcp(peer) && socket->output_ended ? EPIPE : ECONNRESET);
    else
        tell_peer(socket, true, true);
    socket_drop_received(socket);
}

static const struct description_ops socket_ops = {.kind = "socket",
                                                  .reading = "recv",
                                                  .writing = "send",
                                                  .read = socket_read,
                                                  .write = socket_write,
                                                  .events = socket_events,
                                                  .unread_bytes = socket_unread_bytes,
                                                  .close = close_socket};

struct socket *socket_new(int family, int type, int flags)
{
    struct inode *inode = inode_new(S_IFSOCK | ACCESSPERMS);
    struct socket *socket = description_new(sizeof *socket, &socket_ops, inode, O_RDWR | flags);
    socket->family = family;
    socket->type = type;
    if (family == AF_INET)
        socket->own.host.s6_addr16[5] = UINT16_MAX; /* 0.0.0.0 */
    socket_set_default_options(socket);
    struct socket **link = &inode->system->sockets;
    while (*link)
        link = &(*link)->next;
    return *link = socket;
}

int socket_look(int descriptor, struct socket **socket)
{
    struct description *description = descriptor_look(descriptor);
    if (!description || description->ops != &socket_ops)
        return description ? -ENOTSOCK : -EBADF;
    *socket = (struct socket *)description;
    return 0;
}

static int check_kind(int family, int type, int protocol)
{
    if (family <= AF_UNSPEC || family >= AF_MAX)
        return -EAFNOSUPPORT;
    if (type < 0 || type > SOCK_PACKET)
        return -EINVAL;
    if (family == AF_UNIX && protocol != 0 && protocol != PF_UNIX)
        return -EPROTONOSUPPORT;
    if (family == AF_UNIX)
        return type == SOCK_STREAM || type == SOCK_DGRAM || type == SOCK_SEQPACKET
                   ? 0
                   : -ESOCKTNOSUPPORT;
    if (family != AF_INET && family != AF_INET6)
        stop_unsupported("a socket of another family than AF_UNIX, AF_INET and AF_INET6");
    if (type != SOCK_STREAM && type != SOCK_DGRAM)
        return type == SOCK_RAW ? -EPERM : -ESOCKTNOSUPPORT;
    return protocol == 0 || protocol == (type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP)
               ? 0
               : -EPROTONOSUPPORT;
}

int socket_create(int family, int type, int protocol)
{
    int flags = type & TYPE_FLAGS, error = check_kind(family, type & ~flags, protocol);
    if (error)
        return error;
    descriptors_look();
    return descriptor_add(&socket_new(family, type & ~flags, flags)->description, 0, flags);
}

int socket_create_pair(int family, int type, int protocol, pid_t pid, int descriptors[2])
{
    int flags = type & TYPE_FLAGS, error = check_kind(family, type & ~flags, protocol);
    if (error || family != AF_UNIX)
        return error ? error : -EOPNOTSUPP;
    descriptors_look();
    if (descriptors_free_count() < 2)
        return -EMFILE;
    struct socket *ends[2];
    for (int i = 0; i < 2; i++) {
        ends[i] = socket_new(family, type & ~flags, flags);
        ends[i]->pid = pid;
        descriptors[i] = descriptor_add(&ends[i]->description, 0, flags);
    }
    sockets_join(ends[0], ends[1]);
    return 0;
}

int socket_shut_down(int descriptor, int how)
{
    struct socket *socket = NULL;
    int error = socket_look(descriptor, &socket);
    if (error || how < SHUT_RD || how > SHUT_RDWR)
        return error ? error : -EINVAL;
    bool input = how != SHUT_WR, output = how != SHUT_RD;
    if (is_tcp(socket) && socket->state == SOCKET_LISTENING) {
        if (input)
            socket_stop_listening(socket);
        return 0;
    }
    if (is_tcp(socket) && socket->state == SOCKET_CONNECTING) {
        socket->state = SOCKET_UNCONNECTED;
        socket->awaited = NULL;
        socket_reset(socket, ECONNRESET);
        return 0;
    }
    bool is_over = socket->state != SOCKET_CONNECTED || socket->was_reset ||
                   (socket->peer && socket->output_ended &&
                    (socket->peer->output_ended || is_closed(socket->peer)));
    /* Even then Linux wakes those who are blocked on it, and programs rely on that. */
    end_directions(socket, input, output);
    tell_peer(socket, input, output);
    return is_over && socket->family != AF_UNIX ? -ENOTCONN : 0;
}
