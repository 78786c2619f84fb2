/* listen, connect and accept. A connection is made at once, unless the listener's backlog is full.
 */
#include "guest/os/files/folder.h"
#include "guest/os/process.h"
#include "guest/os/sockets/socket.h"

#include <string.h>

enum { BACKLOG_MAX = 4096 };

void sockets_join(struct socket *first, struct socket *second)
{
    first->state = second->state = SOCKET_CONNECTED;
    first->peer = second;
    second->peer = first;
}

/* Linux takes one more than it is asked to. */
static bool has_room(const struct socket *listener)
{
    int count = 0;
    for (const struct socket *each = listener->pending; each; each = each->next_pending)
        count++;
    return count <= listener->backlog;
}

static const char *name_connection(const struct address *own)
{
    g_autofree char *name = own->port
                                ? g_strdup_printf("a connection to port %u", own->port)
                                : g_strdup_printf("a connection to %s%s", *own->name ? "" : "@",
                                                  own->name + !*own->name);
    return engine_copy_text(name);
}

/* Makes the server's end, which takes after the listener. */
static void admit(struct socket *listener, struct socket *client)
{
    struct socket *server = socket_new(listener->family, listener->type, 0);
    server->own = is_tcp(listener) ? client->remote : listener->own;
    server->remote = client->own;
    server->pid = listener->pid;
    server->description.inode->name = name_connection(&server->own);
    if (is_tcp(listener)) {
        memcpy(server->options, listener->options, sizeof server->options);
        server->send_bytes_are_set = listener->send_bytes_are_set;
        server->linger = listener->linger;
        server->description.read_timeout_ns = listener->description.read_timeout_ns;
        server->description.write_timeout_ns = listener->description.write_timeout_ns;
    }
    struct socket **link = &listener->pending;
    while (*link)
        link = &(*link)->next_pending;
    *link = server;
    client->awaited = NULL;
    sockets_join(client, server);
    inode_changed(client->description.inode, POLLOUT);
    inode_publish(listener->description.inode, POLLIN);
}

static void refuse(struct socket *client)
{
    client->state = SOCKET_UNCONNECTED;
    client->awaited = NULL;
    socket_reset(client, ECONNREFUSED);
}

/* TCP goes on trying by itself. A Unix socket does so only in its blocked call. */
static void revisit_clients(struct socket *listener)
{
    struct file_system *system = listener->description.inode->system;
    for (struct socket *client = system->sockets; client; client = client->next) {
        if (client->awaited != listener)
            continue;
        if (!is_tcp(client))
            inode_changed(client->description.inode, 0);
        else if (listener->state != SOCKET_LISTENING)
            refuse(client);
        else if (has_room(listener))
            admit(listener, client);
    }
}

void socket_stop_listening(struct socket *listener)
{
    listener->state = SOCKET_UNCONNECTED;
    while (listener->pending) {
        struct socket *server = listener->pending;
        listener->pending = server->next_pending;
        socket_reset(server->peer, ECONNRESET);
        description_release(&server->description);
    }
    revisit_clients(listener);
    inode_publish(listener->description.inode, POLLHUP);
}

int socket_listen(int descriptor, int backlog, pid_t pid)
{
    struct socket *socket = NULL;
    int error = socket_look(descriptor, &socket);
    if (error || socket->type == SOCK_DGRAM)
        return error ? error : -EOPNOTSUPP;
    if ((socket->state != SOCKET_UNCONNECTED && socket->state != SOCKET_LISTENING) ||
        (!is_tcp(socket) && !socket_is_bound(socket)))
        return -EINVAL;
    if (is_tcp(socket) && socket->state != SOCKET_LISTENING &&
        (socket_take_port(socket) || socket_port_is_taken(socket, &socket->own)))
        return -EADDRINUSE;
    socket->state = SOCKET_LISTENING;
    socket->backlog = backlog < 0 ? BACKLOG_MAX : MIN(backlog, BACKLOG_MAX);
    socket->pid = pid;
    revisit_clients(socket);
    inode_publish(socket->description.inode, 0);
    engine_wake(socket->description.inode->system->names, 0);
    return 0;
}

static bool waits(const struct socket *socket)
{
    return !(socket->description.flags & O_NONBLOCK);
}

static int call_connect(struct socket *socket, ssize_t (*attempt)(struct description *, void *),
                        void *argument)
{
    struct description *description = &socket->description;
    return (int)description_call(description, &(struct blocking_call){attempt, argument, "connect",
                                                                      description->write_timeout_ns,
                                                                      waits(socket)});
}

/* A client that gets through has seen that the server was listening. */
static void learn_of(struct socket *listener)
{
    engine_acquire(inode_object(listener->description.inode));
}

static ssize_t try_unix_connect(struct description *description, void *target)
{
    struct socket *socket = (struct socket *)description;
    struct socket *listener = socket->awaited = address_find_socket(socket, target);
    if (listener && listener->type != socket->type)
        return -EPROTOTYPE;
    if (!listener || listener->state != SOCKET_LISTENING || listener->input_ended)
        return -ECONNREFUSED;
    if (socket->state != SOCKET_UNCONNECTED)
        return socket->state == SOCKET_CONNECTED ? -EISCONN : -EINVAL;
    if (!has_room(listener))
        return -EAGAIN;
    learn_of(listener);
    admit(listener, socket);
    return 0;
}

static ssize_t try_to_take_result(struct description *description, void *unused)
{
    (void)unused;
    struct socket *socket = (struct socket *)description;
    if (socket->state == SOCKET_CONNECTING)
        return -EAGAIN;
    socket->owes_result = false;
    inode_changed(description->inode, 0);
    if (socket->state == SOCKET_CONNECTED)
        return 0;
    socket->input_ended = socket->output_ended = socket->was_reset = false;
    return socket->error ? socket_take_error(socket) : -ECONNABORTED;
}

static int start_tcp_connect(struct socket *socket, const struct address *target)
{
    if (socket_take_port(socket))
        return -EADDRNOTAVAIL;
    struct socket *listener = socket->awaited = address_find_socket(socket, target);
    socket->state = SOCKET_CONNECTING;
    socket->owes_result = true;
    socket->input_ended = socket->output_ended = false;
    if (!listener) {
        refuse(socket);
        return 0;
    }
    socket->own = address_of_sender(socket, target);
    socket->remote = *target;
    learn_of(listener);
    if (has_room(listener))
        admit(listener, socket);
    else
        inode_changed(socket->description.inode, 0);
    return 0;
}

static int connect_tcp(struct socket *socket, const struct address *target)
{
    bool is_first = !socket->owes_result;
    if (is_first && socket->state != SOCKET_UNCONNECTED)
        return -EISCONN;
    int error = is_first ? start_tcp_connect(socket, target) : 0;
    if (error)
        return error;
    /* Even on the loopback, a call that does not wait returns before the answer has come. */
    if (is_first && !waits(socket))
        return -EINPROGRESS;
    error = call_connect(socket, try_to_take_result, NULL);
    return error != -EAGAIN ? error : is_first ? -EINPROGRESS : -EALREADY;
}

/* With NULL for `target`, dissolves the association. */
static int connect_datagrams(struct socket *socket, const struct address *target)
{
    struct socket *peer = NULL;
    if (target && socket->family == AF_UNIX) {
        peer = address_find_socket(socket, target);
        if (!peer || peer->type != socket->type)
            return peer ? -EPROTOTYPE : -ECONNREFUSED;
        if (peer->peer && peer->peer != socket)
            return -EPERM;
    } else if (target) {
        if (socket_take_port(socket))
            return -EAGAIN;
        socket->own = address_of_sender(socket, target);
        socket->remote = *target;
    }
    socket->peer = peer;
    socket->state = target ? SOCKET_CONNECTED : SOCKET_UNCONNECTED;
    inode_changed(socket->description.inode, 0);
    return 0;
}

int socket_connect(int descriptor, const struct raw_address *raw, pid_t pid)
{
    struct socket *socket = NULL;
    struct address target;
    names_look();
    int error = socket_look(descriptor, &socket);
    if (error)
        return error;
    if (socket->type == SOCK_DGRAM && raw->size && raw->any.ss_family == AF_UNSPEC)
        return connect_datagrams(socket, NULL);
    error = address_read_target(socket, raw, &target);
    if (error)
        return error;
    if (socket->type == SOCK_DGRAM)
        return connect_datagrams(socket, &target);
    if (socket->state == SOCKET_UNCONNECTED)
        socket->pid = pid;
    return is_tcp(socket) ? connect_tcp(socket, &target)
                          : call_connect(socket, try_unix_connect, &target);
}

struct acceptance {
    int flags;
    struct raw_address *peer;
};

static ssize_t try_to_accept(struct description *description, void *argument)
{
    const struct acceptance *acceptance = argument;
    struct socket *listener = (struct socket *)description, *server = listener->pending;
    if (!server && listener->state == SOCKET_LISTENING &&
        !(listener->input_ended && waits(listener)))
        return -EAGAIN;
    engine_acquire(inode_object(description->inode));
    if (!server)
        return -EINVAL;
    if (descriptors_free_count() == 0)
        return -EMFILE;
    listener->pending = server->next_pending;
    revisit_clients(listener);
    inode_changed(description->inode, 0);
    address_write(server, &server->remote, acceptance->peer);
    server->description.flags |= acceptance->flags & O_NONBLOCK;
    return descriptor_add(&server->description, 0, acceptance->flags);
}

int socket_accept(int descriptor, int flags, struct raw_address *peer)
{
    if (flags & ~(SOCK_NONBLOCK | SOCK_CLOEXEC))
        return -EINVAL;
    /* A loop that retries for want of a descriptor must see one come free. */
    if (descriptors_free_count() == 0)
        descriptors_look();
    struct socket *listener = NULL;
    int error = socket_look(descriptor, &listener);
    if (error || listener->type == SOCK_DGRAM)
        return error ? error : -EOPNOTSUPP;
    struct description *description = &listener->description;
    return (int)description_call(
        description,
        &(struct blocking_call){try_to_accept, &(struct acceptance){flags, peer}, "accept",
                                description->read_timeout_ns, waits(listener)});
}
