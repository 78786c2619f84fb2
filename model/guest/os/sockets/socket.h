/* What the files of this folder share. Nothing here is a step, except socket_look. */
#ifndef A5DES_GUEST_OS_SOCKETS_SOCKET_H
#define A5DES_GUEST_OS_SOCKETS_SOCKET_H

#include "guest/os/descriptors/queue.h"
#include "guest/os/sockets/sockets.h"

#include <glib.h>

struct address {
    /* Of the Internet's families. An IPv4 host is kept in its IPv6 form. */
    struct in6_addr host;
    uint16_t port;
    /* Of a Unix socket: a path, or an abstract name that begins with a zero byte. */
    char name[sizeof((struct sockaddr_un *)NULL)->sun_path + 1];
    size_t name_size;
    struct inode *node; /* what the path led to */
};

enum socket_state { SOCKET_UNCONNECTED, SOCKET_LISTENING, SOCKET_CONNECTING, SOCKET_CONNECTED };

/* The options that are a number. */
enum option {
    OPTION_REUSE_ADDRESS,
    OPTION_REUSE_PORT,
    OPTION_V6_ONLY,
    OPTION_SEND_BYTES,
    OPTION_RECEIVE_BYTES,
    OPTIONS_MAX = 24
};

struct socket {
    struct description description;
    struct socket *next; /* of the case's open sockets, oldest first */
    int family, type;
    enum socket_state state;
    struct address own, remote;
    struct socket *peer; /* it may have been closed; NULL for UDP */
    bool input_ended, output_ended, was_reset;
    int error; /* for the next call to report */
    pid_t pid; /* of who made it listen or connect */

    /* A listener's connections that have not been accepted, linked by `next_pending`. */
    struct socket *pending, *next_pending;
    int backlog;
    struct socket *awaited; /* the listener whose backlog is too full for this one */
    bool owes_result;       /* of a connect that returned early */

    struct queue received;
    struct parcel *first_parcel, *last_parcel, *spare_parcels; /* which divide those bytes */
    size_t charged; /* against its buffer: for what it has sent, or with UDP received */

    int options[OPTIONS_MAX];
    bool send_bytes_are_set;
    struct linger linger;
};

static inline bool is_tcp(const struct socket *socket)
{
    return socket->family != AF_UNIX && socket->type == SOCK_STREAM;
}

static inline bool is_udp(const struct socket *socket)
{
    return socket->family != AF_UNIX && socket->type == SOCK_DGRAM;
}

static inline bool is_closed(const struct socket *socket)
{
    return socket->description.references == 0;
}

/* --- socket.c --- */

struct socket *socket_new(int family, int type, int flags);
/* As descriptor_look. Gives 0, -EBADF or -ENOTSOCK. */
int socket_look(int descriptor, struct socket **socket);
/* Gives the pending error, negated, and clears it; or 0. */
int socket_take_error(struct socket *socket);
/* Ends both directions at once, and leaves `error` pending. */
void socket_reset(struct socket *socket, int error);

/* --- addresses.c --- */

bool socket_is_bound(const struct socket *socket);
/* Binds an Internet socket that is not bound yet to a free port. */
int socket_take_port(struct socket *socket);
bool socket_port_is_taken(const struct socket *socket, const struct address *address);
/* Reads where `socket` is to connect or send to. A path is followed, so names_look is due first. */
int address_read_target(const struct socket *socket, const struct raw_address *raw,
                        struct address *target);
/* The socket that takes what `sender` directs there, or NULL. */
struct socket *address_find_socket(const struct socket *sender, const struct address *target);
/* What the target sees as the sender's address. */
struct address address_of_sender(const struct socket *sender, const struct address *target);
void address_write(const struct socket *socket, const struct address *address,
                   struct raw_address *raw);

/* --- connections.c --- */

void sockets_join(struct socket *first, struct socket *second);
/* Resets the connections that it has not accepted. */
void socket_stop_listening(struct socket *listener);

/* --- traffic.c --- */

ssize_t socket_read(struct description *description, struct transfer *transfer);
ssize_t socket_write(struct description *description, struct transfer *transfer);
size_t socket_unread_bytes(struct description *description);
bool socket_is_writable(const struct socket *socket);
void socket_drop_received(struct socket *socket);

/* --- options.c --- */

void socket_set_default_options(struct socket *socket);

#endif
