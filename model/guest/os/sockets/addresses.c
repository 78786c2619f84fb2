/* Addresses, and which socket has which. The only interface is the loopback. */
#include "guest/os/files/names.h"
#include "guest/os/process.h"
#include "guest/os/sockets/socket.h"

#include <string.h>
#include <unistd.h>

enum { FIRST_OPEN_PORT = 1024, FIRST_FREE_PORT = 32768, FREE_PORTS = 28232, LOOPBACK_NET = 127 };
#define NAME_OFFSET offsetof(struct sockaddr_un, sun_path)
/* IPv6 addresses from before they had a scope are still accepted. */
#define V6_BYTES_MIN offsetof(struct sockaddr_in6, sin6_scope_id)

static struct in6_addr v4_host(in_addr_t host)
{
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(UINT16_MAX), host}};
}

static bool is_v4(const struct in6_addr *host)
{
    return IN6_IS_ADDR_V4MAPPED(host);
}

static bool is_wildcard(const struct in6_addr *host)
{
    return is_v4(host) ? host->s6_addr32[3] == INADDR_ANY : IN6_IS_ADDR_UNSPECIFIED(host);
}

static bool is_local(const struct in6_addr *host)
{
    return is_wildcard(host) ||
           (is_v4(host) ? host->s6_addr[12] == LOOPBACK_NET : IN6_IS_ADDR_LOOPBACK(host));
}

static struct in6_addr loopback_like(const struct in6_addr *host)
{
    return is_v4(host) ? v4_host(htonl(INADDR_LOOPBACK)) : in6addr_loopback;
}

/* Whether `socket`, bound to `own`, receives what is sent to `host`. */
static bool covers(const struct socket *socket, const struct in6_addr *own,
                   const struct in6_addr *host)
{
    if (!is_wildcard(own))
        return IN6_ARE_ADDR_EQUAL(own, host);
    return is_v4(own) ? is_v4(host) : !is_v4(host) || !socket->options[OPTION_V6_ONLY];
}

static int read_name(const struct raw_address *raw, struct address *address)
{
    if (raw->size <= NAME_OFFSET || raw->size > sizeof raw->local || raw->any.ss_family != AF_UNIX)
        return -EINVAL;
    const char *name = raw->local.sun_path;
    size_t size = raw->size - NAME_OFFSET;
    memcpy(address->name, name, size);
    address->name_size = *name ? strnlen(name, size) + 1 : size;
    return 0;
}

static int read_address(const struct socket *socket, const struct raw_address *raw,
                        struct address *address)
{
    *address = (struct address){0};
    if (socket->family == AF_UNIX)
        return read_name(raw, address);
    if (raw->size < (socket->family == AF_INET ? sizeof raw->v4 : V6_BYTES_MIN))
        return -EINVAL;
    if (raw->any.ss_family != socket->family)
        return -EAFNOSUPPORT;
    address->host =
        socket->family == AF_INET ? v4_host(raw->v4.sin_addr.s_addr) : raw->v6.sin6_addr;
    address->port = ntohs(raw->v4.sin_port);
    return 0;
}

void address_write(const struct socket *socket, const struct address *address,
                   struct raw_address *raw)
{
    memset(raw, 0, sizeof *raw);
    raw->any.ss_family = (sa_family_t)socket->family;
    if (socket->family == AF_UNIX) {
        memcpy((char *)&raw->any + NAME_OFFSET, address->name, address->name_size);
        raw->size = (socklen_t)(NAME_OFFSET + address->name_size);
    } else if (socket->family == AF_INET) {
        raw->v4.sin_port = htons(address->port);
        raw->v4.sin_addr.s_addr = address->host.s6_addr32[3];
        raw->size = sizeof raw->v4;
    } else {
        raw->v6.sin6_port = htons(address->port);
        raw->v6.sin6_addr = address->host;
        raw->size = sizeof raw->v6;
    }
}

bool socket_is_bound(const struct socket *socket)
{
    return socket->own.port || socket->own.name_size;
}

static struct socket *first_socket(const struct socket *socket)
{
    return socket->description.inode->system->sockets;
}

static bool may_share(const struct socket *socket, const struct socket *other)
{
    return (socket->options[OPTION_REUSE_PORT] && other->options[OPTION_REUSE_PORT]) ||
           (socket->options[OPTION_REUSE_ADDRESS] && other->options[OPTION_REUSE_ADDRESS] &&
            other->state != SOCKET_LISTENING);
}

bool socket_port_is_taken(const struct socket *socket, const struct address *address)
{
    for (const struct socket *other = first_socket(socket); other; other = other->next)
        if (other != socket && other->own.port == address->port && other->type == socket->type &&
            !may_share(socket, other) &&
            (covers(other, &other->own.host, &address->host) ||
             covers(socket, &address->host, &other->own.host)))
            return true;
    return false;
}

static bool port_is_unused(const struct socket *socket, uint16_t port)
{
    for (const struct socket *other = first_socket(socket); other; other = other->next)
        if (other->own.port == port)
            return false;
    return true;
}

int socket_take_port(struct socket *socket)
{
    struct file_system *system = socket->description.inode->system;
    for (int tries = 0; !socket->own.port && tries < FREE_PORTS; tries++) {
        uint16_t port = (uint16_t)(FIRST_FREE_PORT + system->ports_given++ % FREE_PORTS);
        socket->own.port = port_is_unused(socket, port) ? port : 0;
    }
    return socket->own.port ? 0 : -EADDRINUSE;
}

/* An accepted socket has its listener's address, and nothing is directed to it. */
static bool is_accepted(const struct socket *socket)
{
    return socket->type != SOCK_DGRAM && socket->state == SOCKET_CONNECTED;
}

static bool has_name(const struct socket *socket, const struct address *target, int type)
{
    if (target->node)
        return socket->own.node == target->node;
    return socket->type == type && socket->own.name_size == target->name_size &&
           memcmp(socket->own.name, target->name, target->name_size) == 0;
}

static bool receives(const struct socket *socket, const struct socket *sender,
                     const struct address *target)
{
    if (sender->family == AF_UNIX)
        return has_name(socket, target, sender->type) && !is_accepted(socket);
    if (!target->port || socket->own.port != target->port || socket->type != sender->type ||
        !covers(socket, &socket->own.host, &target->host))
        return false;
    if (is_tcp(socket))
        return socket->state == SOCKET_LISTENING;
    return socket->state != SOCKET_CONNECTED || socket->remote.port == sender->own.port;
}

/* Of several that share a port, the seed chooses. */
struct socket *address_find_socket(const struct socket *sender, const struct address *target)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (struct socket *socket = first_socket(sender); socket; socket = socket->next)
        if (receives(socket, sender, target))
            g_ptr_array_add(found, socket);
    if (found->len == 0)
        return NULL;
    return found->pdata[found->len > 1 ? engine_random(found->len) : 0];
}

struct address address_of_sender(const struct socket *sender, const struct address *target)
{
    struct address address = sender->own;
    if (sender->family != AF_UNIX && is_wildcard(&address.host))
        address.host = loopback_like(&target->host);
    return address;
}

static int follow_path(struct address *target)
{
    struct place place;
    int error = path_walk(AT_FDCWD, target->name, true, &place);
    if (error || !place.inode)
        return error ? error : -ENOENT;
    if (!inode_allows(place.inode, W_OK))
        return -EACCES;
    target->node = place.inode;
    return 0;
}

int address_read_target(const struct socket *socket, const struct raw_address *raw,
                        struct address *target)
{
    int error = read_address(socket, raw, target);
    if (error || socket->family == AF_UNIX)
        return error || !*target->name ? error : follow_path(target);
    if (!is_local(&target->host) || (is_v4(&target->host) && socket->options[OPTION_V6_ONLY]))
        return -ENETUNREACH;
    if (is_wildcard(&target->host))
        target->host = loopback_like(&target->host);
    return 0;
}

static int bind_port(struct socket *socket, const struct address *address)
{
    if (!is_local(&address->host))
        return -EADDRNOTAVAIL;
    if (address->port && address->port < FIRST_OPEN_PORT)
        return -EACCES;
    if (socket_is_bound(socket) || (is_v4(&address->host) && socket->options[OPTION_V6_ONLY]))
        return -EINVAL;
    if (address->port && socket_port_is_taken(socket, address))
        return -EADDRINUSE;
    socket->own = *address;
    return socket_take_port(socket);
}

static int bind_name(struct socket *socket, struct address *address)
{
    if (socket_is_bound(socket))
        return -EINVAL;
    if (!*address->name && address_find_socket(socket, address))
        return -EADDRINUSE;
    int error = *address->name ? name_make_node(AT_FDCWD, address->name, S_IFSOCK | ACCESSPERMS,
                                                &address->node)
                               : 0;
    if (!error)
        socket->own = *address;
    return error == -EEXIST ? -EADDRINUSE : error;
}

/* A Unix socket that is bound to nothing gets an abstract name of five digits. */
static struct address make_up_name(const struct socket *socket)
{
    enum { NAME_BYTES = 6 };
    struct address address = {.name_size = NAME_BYTES};
    g_snprintf(address.name + 1, NAME_BYTES, "%05x",
               socket->description.inode->system->ports_given++);
    return address;
}

int socket_bind(int descriptor, const struct raw_address *raw)
{
    struct socket *socket = NULL;
    struct address address;
    names_look();
    int error = socket_look(descriptor, &socket);
    if (error)
        return error;
    if (socket->family == AF_UNIX && raw->size == NAME_OFFSET && raw->any.ss_family == AF_UNIX)
        address = make_up_name(socket);
    else
        error = read_address(socket, raw, &address);
    if (!error)
        error =
            socket->family == AF_UNIX ? bind_name(socket, &address) : bind_port(socket, &address);
    if (!error) {
        inode_publish(socket->description.inode, 0);
        engine_wake(socket->description.inode->system->names, 0);
    }
    return error;
}

int socket_own_address(int descriptor, struct raw_address *raw)
{
    struct socket *socket = NULL;
    int error = socket_look(descriptor, &socket);
    if (!error)
        address_write(socket, &socket->own, raw);
    return error;
}

int socket_peer_address(int descriptor, struct raw_address *raw)
{
    struct socket *socket = NULL;
    int error = socket_look(descriptor, &socket);
    if (error || socket->state != SOCKET_CONNECTED || (is_tcp(socket) && socket->was_reset))
        return error ? error : -ENOTCONN;
    address_write(socket, socket->family == AF_UNIX ? &socket->peer->own : &socket->remote, raw);
    return 0;
}
