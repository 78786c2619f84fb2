/* Unix and loopback sockets, which reach only the processes of their own case. Each call is a step
 * and works as the system call of its name; all that it points to lies outside guest memory. */
#ifndef A5DES_GUEST_OS_SOCKETS_SOCKETS_H
#define A5DES_GUEST_OS_SOCKETS_SOCKETS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

/* An address as a program writes it. */
struct raw_address {
    socklen_t size;
    union {
        struct sockaddr_storage any;
        struct sockaddr_un local;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
};

enum { PASSED_DESCRIPTORS_MAX = 253 };

/* What goes with the bytes of a transfer. */
struct message {
    struct raw_address address; /* of size 0 for none */
    int descriptors[PASSED_DESCRIPTORS_MAX];
    size_t descriptor_count, descriptor_room; /* the latter is the receiver's */
    int flags;                                /* MSG_TRUNC and MSG_CTRUNC, once received */
};

/* `pid` is the caller's, for SO_PEERCRED. */
int socket_create(int family, int type, int protocol);
int socket_create_pair(int family, int type, int protocol, pid_t pid, int descriptors[2]);
int socket_bind(int descriptor, const struct raw_address *raw);
int socket_listen(int descriptor, int backlog, pid_t pid);
int socket_connect(int descriptor, const struct raw_address *raw, pid_t pid);
int socket_accept(int descriptor, int flags, struct raw_address *peer);
int socket_shut_down(int descriptor, int how);
int socket_own_address(int descriptor, struct raw_address *raw);
int socket_peer_address(int descriptor, struct raw_address *raw);

struct option_value {
    socklen_t size;
    union {
        int number;
        struct linger linger;
        struct timeval time;
        struct ucred credentials;
    };
};

int socket_get_option(int descriptor, int level, int name, struct option_value *value);
int socket_set_option(int descriptor, int level, int name, const struct option_value *value);

#endif
