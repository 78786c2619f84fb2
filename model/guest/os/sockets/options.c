/* getsockopt and setsockopt. Options that tune a real network are kept and given back, since the
 * loopback would show no effect of theirs. Any that is not listed stops the run. */
#include "guest/loader/imports.h"
#include "guest/os/sockets/socket.h"

#include <limits.h>
#include <netinet/tcp.h>

enum {
    BUFFER_BYTES = 212992,
    TCP_SEND_BYTES = 16384,
    TCP_RECEIVE_BYTES = 131072,
    SEND_BYTES_MIN = 4608,
    RECEIVE_BYTES_MIN = 2304,
};
#define MICROSECOND_NS INT64_C(1000)
#define SECOND_NS INT64_C(1000000000)

/* One with no `most` is a switch. */
static const struct number_option {
    int level, name, initial, least, most;
} numbers[] = {
    [OPTION_REUSE_ADDRESS] = {SOL_SOCKET, SO_REUSEADDR, 0, 0, 0},
    [OPTION_REUSE_PORT] = {SOL_SOCKET, SO_REUSEPORT, 0, 0, 0},
    [OPTION_V6_ONLY] = {IPPROTO_IPV6, IPV6_V6ONLY, 0, 0, 0},
    [OPTION_SEND_BYTES] = {SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES, INT_MIN, INT_MAX},
    [OPTION_RECEIVE_BYTES] = {SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES, INT_MIN, INT_MAX},
    {SOL_SOCKET, SO_KEEPALIVE, 0, 0, 0},
    {SOL_SOCKET, SO_BROADCAST, 0, 0, 0},
    {SOL_SOCKET, SO_DONTROUTE, 0, 0, 0},
    {SOL_SOCKET, SO_OOBINLINE, 0, 0, 0},
    {SOL_SOCKET, SO_PRIORITY, 0, 0, 6},
    {IPPROTO_TCP, TCP_NODELAY, 0, 0, 0},
    {IPPROTO_TCP, TCP_CORK, 0, 0, 0},
    {IPPROTO_TCP, TCP_QUICKACK, 1, 0, 0},
    {IPPROTO_TCP, TCP_KEEPIDLE, 7200, 1, 32767},
    {IPPROTO_TCP, TCP_KEEPINTVL, 75, 1, 32767},
    {IPPROTO_TCP, TCP_KEEPCNT, 9, 1, 127},
    {IPPROTO_TCP, TCP_SYNCNT, 6, 1, 127},
    {IPPROTO_TCP, TCP_USER_TIMEOUT, 0, 0, INT_MAX},
    {IPPROTO_IP, IP_TOS, 0, 0, 255},
    {IPPROTO_IP, IP_TTL, 64, 1, 255},
    {IPPROTO_IPV6, IPV6_TCLASS, 0, -1, 255},
    {IPPROTO_IPV6, IPV6_UNICAST_HOPS, 64, -1, 255},
};
G_STATIC_ASSERT(G_N_ELEMENTS(numbers) <= OPTIONS_MAX);

void socket_set_default_options(struct socket *socket)
{
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        socket->options[i] = numbers[i].initial;
    if (is_tcp(socket)) {
        socket->options[OPTION_SEND_BYTES] = TCP_SEND_BYTES;
        socket->options[OPTION_RECEIVE_BYTES] = TCP_RECEIVE_BYTES;
    }
}

/* Gives its index, or an error. */
static int find_number(const struct socket *socket, const char *call, int level, int name)
{
    if (level != SOL_SOCKET && socket->family == AF_UNIX)
        return -EOPNOTSUPP;
    if ((level == IPPROTO_TCP && !is_tcp(socket)) ||
        (level == IPPROTO_IPV6 && socket->family != AF_INET6))
        return -ENOPROTOOPT;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i].level == level && numbers[i].name == name)
            return (int)i;
    char text[64];
    g_snprintf(text, sizeof text, "%s of option %d at level %d", call, name, level);
    stop_unsupported(text);
}

static int64_t *timeout_of(struct socket *socket, int name)
{
    return name == SO_RCVTIMEO ? &socket->description.read_timeout_ns
                               : &socket->description.write_timeout_ns;
}

static struct ucred peer_credentials(const struct socket *socket)
{
    if (socket->family != AF_UNIX || !socket->peer)
        return (struct ucred){0, (uid_t)-1, (gid_t)-1};
    return (struct ucred){socket->peer->pid, FILE_OWNER_ID, FILE_OWNER_ID};
}

/* Whether it is one of SOL_SOCKET's that are not in the table. */
static bool get_special(struct socket *socket, int name, struct option_value *value)
{
    switch (name) {
    case SO_TYPE:
        value->number = socket->type;
        return true;
    case SO_DOMAIN:
        value->number = socket->family;
        return true;
    case SO_PROTOCOL:
        value->number = is_tcp(socket) ? IPPROTO_TCP : is_udp(socket) ? IPPROTO_UDP : 0;
        return true;
    case SO_ACCEPTCONN:
        value->number = socket->state == SOCKET_LISTENING;
        return true;
    case SO_ERROR:
        value->number = -socket_take_error(socket);
        return true;
    case SO_RCVLOWAT:
    case SO_SNDLOWAT:
        value->number = 1;
        return true;
    case SO_LINGER:
        *value = (struct option_value){sizeof value->linger, .linger = socket->linger};
        return true;
    case SO_PEERCRED:
        value->size = sizeof value->credentials;
        value->credentials = peer_credentials(socket);
        return true;
    case SO_RCVTIMEO:
    case SO_SNDTIMEO:
        value->size = sizeof value->time;
        value->time = (struct timeval){*timeout_of(socket, name) / SECOND_NS,
                                       *timeout_of(socket, name) % SECOND_NS / MICROSECOND_NS};
        return true;
    default:
        return false;
    }
}

int socket_get_option(int descriptor, int level, int name, struct option_value *value)
{
    struct socket *socket = NULL;
    int error = socket_look(descriptor, &socket);
    value->size = sizeof value->number;
    if (error || (level == SOL_SOCKET && get_special(socket, name, value)))
        return error;
    int index = find_number(socket, "getsockopt", level, name);
    if (index >= 0)
        value->number = socket->options[index];
    return MIN(index, 0);
}

static int set_timeout(int64_t *timeout_ns, const struct option_value *value)
{
    struct timeval time = value->time;
    if (value->size < sizeof time)
        return -EINVAL;
    if (time.tv_usec < 0 || time.tv_usec >= SECOND_NS / MICROSECOND_NS)
        return -EDOM;
    if (time.tv_sec < 0 || time.tv_sec > INT_MAX)
        *timeout_ns = time.tv_sec < 0; /* at once, or never */
    else
        *timeout_ns = time.tv_sec * SECOND_NS + time.tv_usec * MICROSECOND_NS;
    return 0;
}

/* Linux doubles a buffer's size, to allow for its own records. */
static int buffer_size(int wanted, int least)
{
    return MAX(2 * (wanted < 0 ? BUFFER_BYTES : MIN(wanted, BUFFER_BYTES)), least);
}

static int set_number(struct socket *socket, int index, int number)
{
    const struct number_option *option = &numbers[index];
    if ((option->most && (number < option->least || number > option->most)) ||
        (index == OPTION_V6_ONLY && socket_is_bound(socket)))
        return -EINVAL;
    if (index == OPTION_SEND_BYTES || index == OPTION_RECEIVE_BYTES)
        number =
            buffer_size(number, index == OPTION_SEND_BYTES ? SEND_BYTES_MIN : RECEIVE_BYTES_MIN);
    socket->send_bytes_are_set |= index == OPTION_SEND_BYTES;
    socket->options[index] = option->most ? number : number != 0;
    return 0;
}

static int set_option(struct socket *socket, int level, int name, const struct option_value *value)
{
    if (level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO))
        return set_timeout(timeout_of(socket, name), value);
    if (level == SOL_SOCKET && name == SO_LINGER) {
        if (value->size < sizeof value->linger)
            return -EINVAL;
        socket->linger = (struct linger){value->linger.l_onoff != 0, value->linger.l_linger};
        return 0;
    }
    if (level == SOL_SOCKET && (name == SO_TYPE || name == SO_DOMAIN || name == SO_PROTOCOL ||
                                name == SO_ERROR || name == SO_ACCEPTCONN || name == SO_SNDLOWAT))
        return -ENOPROTOOPT;
    int index = find_number(socket, "setsockopt", level, name);
    if (index < 0 || value->size < sizeof value->number)
        return index < 0 ? index : -EINVAL;
    return set_number(socket, index, value->number);
}

int socket_set_option(int descriptor, int level, int name, const struct option_value *value)
{
    struct socket *socket = NULL;
    int error = socket_look(descriptor, &socket);
    if (!error)
        error = set_option(socket, level, name, value);
    if (!error)
        inode_changed(socket->description.inode, 0);
    return error;
}
