/* Sockets. It runs natively too, so it addresses only sockets that it has made itself. */
#include "show.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

static char block[1 << 19];

static int option(int socket, int level, int name)
{
    int value = 0;
    return getsockopt(socket, level, name, &value, &(socklen_t){sizeof value}) ? -1 : value;
}

static int set_option(int socket, int level, int name, int value)
{
    return setsockopt(socket, level, name, &value, sizeof value);
}

static int bound(int type, struct sockaddr_in *address)
{
    int made = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert(bind(made, address, sizeof *address) == 0);
    assert(getsockname(made, address, &(socklen_t){sizeof *address}) == 0 && address->sin_port);
    return made;
}

static void make_pair(int family, int ends[2])
{
    if (family == AF_UNIX) {
        assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        return;
    }
    struct sockaddr_in address;
    int listener = bound(SOCK_STREAM, &address);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    assert(listen(listener, 1) == 0 && connect(ends[0], &address, sizeof address) == 0);
    ends[1] = accept(listener, NULL, NULL);
    close(listener);
}

static void stream_of(int family)
{
    int ends[2], unread = 0;
    char text[8];
    make_pair(family, ends);
    SHOW(events(ends[0]));
    SHOW(recv(ends[1], text, 1, MSG_DONTWAIT));
    SHOW(send(ends[0], "abcdef", 6, 0));
    SHOW(recv(ends[1], text, 4, MSG_PEEK));
    SHOW(ioctl(ends[1], FIONREAD, &unread) + unread);
    SHOW(recv(ends[1], text, 2, 0) + events(ends[1]));
    SHOW(shutdown(ends[0], SHUT_WR));
    SHOW(recv(ends[1], text, sizeof text, MSG_WAITALL));
    SHOW_READ(ends[1]);
    SHOW(events(ends[1]));
    SHOW(write(ends[0], "x", 1));
    SHOW(write(ends[1], "back", 4) + close(ends[1]));
    await(ends[0], POLLRDHUP);
    SHOW(events(ends[0]));
    SHOW_READ(ends[0]);
    SHOW_READ(ends[0]);
    SHOW(lseek(ends[0], 0, SEEK_SET));
    close(ends[0]);

    /* A close with data unread resets the connection. */
    make_pair(family, ends);
    SHOW(write(ends[0], "unread", 6));
    await(ends[1], POLLIN);
    close(ends[1]);
    await(ends[0], 0);
    SHOW(events(ends[0]));
    SHOW_READ(ends[0]);
    SHOW_READ(ends[0]);
    SHOW(write(ends[0], "x", 1));
    close(ends[0]);

    /* Only TCP takes one more write after a plain close. */
    make_pair(family, ends);
    close(ends[1]);
    await(ends[0], POLLRDHUP);
    SHOW(events(ends[0]));
    SHOW(write(ends[0], "x", 1));
    await(ends[0], 0);
    SHOW(events(ends[0]));
    SHOW_READ(ends[0]);
    SHOW(write(ends[0], "x", 1));
    close(ends[0]);
}

static void streams(void)
{
    stream_of(AF_UNIX);
    stream_of(AF_INET);
}

static int handed_over;

static void *send_block(void *end)
{
    handed_over++;
    assert(write(*(int *)end, block, sizeof block) == sizeof block);
    return NULL;
}

/* The socket alone orders the accesses to `handed_over`. */
static void full_buffers(void)
{
    static char received[sizeof block];
    for (int family = AF_UNIX; family <= AF_INET; family++) {
        int ends[2];
        make_pair(family, ends);
        SHOW(set_option(ends[0], SOL_SOCKET, SO_SNDBUF, 32768));
        SHOW(option(ends[0], SOL_SOCKET, SO_SNDBUF));
        block[sizeof block - 1] = (char)family;
        pthread_t sender = start(send_block, &ends[0]);
        SHOW(recv(ends[1], received, sizeof received, MSG_WAITALL));
        SHOW(handed_over + received[sizeof block - 1]);
        pthread_join(sender, NULL);
        while (send(ends[0], block, sizeof block, MSG_DONTWAIT) > 0)
            continue;
        SHOW(errno == EAGAIN);
        SHOW(close(ends[0]) + close(ends[1]));
    }
}

static void *accept_in_vain(void *listener)
{
    assert(accept(*(int *)listener, NULL, NULL) == -1 && errno == EINVAL);
    return NULL;
}

static void loopback(void)
{
    struct sockaddr_in address, peer, own;
    int listener = bound(SOCK_STREAM, &address), client = socket(AF_INET, SOCK_STREAM, 0);
    SHOW(events(client));
    SHOW_READ(client);
    SHOW(write(client, "x", 1));
    SHOW(getpeername(client, &peer, &(socklen_t){sizeof peer}));
    SHOW(bind(client, &address, sizeof address));
    SHOW(bind(listener, &address, sizeof address));
    SHOW(accept(listener, NULL, NULL));
    SHOW(connect(client, &address, sizeof address));
    SHOW(close(client));

    client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    SHOW(connect(client, &address, sizeof address));
    await(client, POLLOUT);
    SHOW(events(client));
    SHOW(option(client, SOL_SOCKET, SO_ERROR));
    SHOW(option(client, SOL_SOCKET, SO_ERROR) + close(client));

    SHOW(listen(listener, 4) + option(listener, SOL_SOCKET, SO_ACCEPTCONN));
    SHOW(events(listener));
    client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    SHOW(connect(client, &address, sizeof address));
    await(client, POLLOUT);
    SHOW(connect(client, &address, sizeof address));
    SHOW(connect(client, &address, sizeof address));
    int server = accept4(listener, &peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    SHOW(getsockname(client, &own, &(socklen_t){sizeof own}));
    SHOW(own.sin_port == peer.sin_port && fcntl(server, F_GETFD));
    puts(inet_ntoa(peer.sin_addr));
    SHOW(setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)));
    SHOW(close(client));
    SHOW_READ(server);

    pthread_t acceptor = start(accept_in_vain, &listener);
    SHOW(shutdown(listener, SHUT_RDWR));
    SHOW(pthread_join(acceptor, NULL) + close(listener) + close(server));
}

static void paths(void)
{
    struct sockaddr_un address = {AF_UNIX, "door"}, seen;
    int listener = socket(AF_UNIX, SOCK_STREAM, 0), first = socket(AF_UNIX, SOCK_STREAM, 0);
    int second = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    SHOW(connect(first, &address, sizeof address));
    SHOW(listen(listener, 0));
    SHOW(bind(listener, &address, sizeof address));
    SHOW(bind(first, &address, sizeof address));
    SHOW(connect(first, &address, sizeof address));
    SHOW(listen(listener, 0));
    SHOW(connect(first, &address, sizeof address));
    SHOW(connect(second, &address, sizeof address));
    socklen_t size = sizeof seen;
    int server = accept(listener, &seen, &size);
    SHOW(size);
    SHOW(connect(second, &address, sizeof address));
    size = sizeof seen;
    SHOW(getpeername(first, &seen, &size));
    printf("%u %s\n", size, seen.sun_path);
    struct ucred peer;
    SHOW(getsockopt(server, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}));
    SHOW(peer.pid == getpid() && peer.uid == getuid());
    struct stat status;
    SHOW(stat("door", &status) == 0 && S_ISSOCK(status.st_mode));
    SHOW(open("door", O_RDONLY));
    SHOW(close(listener));
    SHOW_READ(second);
    SHOW(close(first) + close(second) + close(server) + unlink("door"));
}

static void messages(void)
{
    char text[4];
    for (int type = SOCK_DGRAM; type <= SOCK_SEQPACKET; type += SOCK_SEQPACKET - SOCK_DGRAM) {
        int ends[2];
        SHOW(socketpair(AF_UNIX, type | SOCK_NONBLOCK, 0, ends));
        SHOW(write(ends[0], "first", 5) + write(ends[0], "", 0) + write(ends[0], "third", 5));
        SHOW(recv(ends[1], text, 2, MSG_TRUNC));
        SHOW_READ(ends[1]);
        SHOW_READ(ends[1]);
        SHOW(write(ends[0], block, sizeof block));
        SHOW(close(ends[0]) + events(ends[1]));
        SHOW_READ(ends[1]);
        SHOW(write(ends[1], "x", 1));
        close(ends[1]);
    }
    struct sockaddr_in here, there, from;
    int sender = bound(SOCK_DGRAM, &here), receiver = bound(SOCK_DGRAM, &there);
    SHOW(write(sender, "x", 1));
    SHOW(sendto(sender, block, 65508, 0, &there, sizeof there));
    SHOW(sendto(sender, "datagram", 8, 0, &there, sizeof there));
    SHOW(recvfrom(receiver, text, sizeof text, 0, &from, &(socklen_t){sizeof from}));
    SHOW(from.sin_port == here.sin_port);
    SHOW(connect(receiver, &from, sizeof from));
    struct mmsghdr list[2] = {{.msg_hdr = {.msg_iov = &(struct iovec){text, 2}, .msg_iovlen = 1}}};
    SHOW(sendmmsg(receiver, list, 1, 0));
    SHOW(recvmmsg(sender, list, 2, MSG_WAITFORONE, NULL));
    SHOW(list[0].msg_len);
    SHOW(listen(sender, 1));
    SHOW(close(sender) + close(receiver));
}

union control {
    char bytes[CMSG_SPACE(2 * sizeof(int))];
    struct cmsghdr header;
};

static long pass(int end, const int descriptors[2])
{
    union control control = {.header = {CMSG_LEN(2 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), descriptors, 2 * sizeof(int));
    struct iovec part = {"fd", 2};
    return sendmsg(end, &(struct msghdr){NULL, 0, &part, 1, &control, sizeof control, 0}, 0);
}

static void take(int end, size_t room, int descriptors[2])
{
    union control control;
    char text[16];
    struct msghdr header = {NULL, 0, &(struct iovec){text, sizeof text}, 1, &control, room, 0};
    SHOW(recvmsg(end, &header, 0));
    printf("flags %d, control %zu\n", header.msg_flags, header.msg_controllen);
    for (struct cmsghdr *item = CMSG_FIRSTHDR(&header); item; item = CMSG_NXTHDR(&header, item))
        memcpy(descriptors, CMSG_DATA(item), item->cmsg_len - CMSG_LEN(0));
}

static void passing(void)
{
    int ends[2], passed[2];
    make_pair(AF_UNIX, ends);
    SHOW(pass(ends[0], (int[]){0, 99}));
    SHOW(pipe(passed));
    SHOW(write(ends[0], "before", 6));
    SHOW(pass(ends[0], passed));
    SHOW(pass(ends[0], passed));
    SHOW(close(passed[0]) + close(passed[1]));
    take(ends[1], sizeof(union control), passed);
    SHOW(write(passed[1], "through", 7));
    SHOW_READ(passed[0]);
    SHOW(close(passed[1]) + events(passed[0]));
    close(passed[0]);
    /* The writing end finds no room, and so is closed. */
    take(ends[1], CMSG_LEN(sizeof(int)), passed);
    SHOW_READ(passed[0]);
    SHOW(close(passed[0]) + close(ends[0]) + close(ends[1]));
}

static void options(void)
{
    int ends[2], tcp = socket(AF_INET, SOCK_STREAM, 0);
    make_pair(AF_UNIX, ends);
    SHOW(socket(AF_INET, SOCK_STREAM, IPPROTO_UDP));
    SHOW(socket(1000, SOCK_STREAM, 0));
    SHOW(socketpair(AF_INET, SOCK_STREAM, 0, (int[2]){0}));
    SHOW(option(0, SOL_SOCKET, SO_TYPE));
    SHOW(send(0, "x", 1, 0));
    SHOW(option(tcp, SOL_SOCKET, SO_TYPE) + 10 * option(tcp, SOL_SOCKET, SO_PROTOCOL));
    SHOW(set_option(tcp, IPPROTO_TCP, TCP_NODELAY, 5));
    SHOW(option(tcp, IPPROTO_TCP, TCP_NODELAY));
    SHOW(set_option(tcp, IPPROTO_TCP, TCP_KEEPCNT, 0));
    SHOW(set_option(ends[0], IPPROTO_TCP, TCP_NODELAY, 1));
    SHOW(shutdown(tcp, SHUT_RD));
    SHOW(shutdown(ends[0], 7));
    struct timeval timeout = {0, 1000};
    SHOW(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout));
    SHOW_READ(ends[0]);
    SHOW(close(tcp) + close(ends[0]) + close(ends[1]));
}

static void edges(void)
{
    int ends[2], epoll = epoll_create1(0);
    make_pair(AF_UNIX, ends);
    struct epoll_event event = {EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {0}};
    SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event));
    SHOW(epoll_wait(epoll, &event, 1, 0) ? event.events : 0);
    while (send(ends[0], block, 10000, MSG_DONTWAIT) > 0)
        continue;
    SHOW(epoll_wait(epoll, &event, 1, 0) + events(ends[0]));
    while (recv(ends[1], block, sizeof block, MSG_DONTWAIT) > 0)
        continue;
    SHOW(epoll_wait(epoll, &event, 1, 0) ? event.events : 0);
    SHOW(epoll_wait(epoll, &event, 1, 0) + shutdown(ends[1], SHUT_WR));
    SHOW(epoll_wait(epoll, &event, 1, 0) ? event.events : 0);
    SHOW(close(epoll) + close(ends[0]) + close(ends[1]));
}

static void numeric_names(void)
{
    struct addrinfo *answer, hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                      .ai_family = AF_INET,
                                      .ai_socktype = SOCK_STREAM};
    puts(gai_strerror(getaddrinfo("localhost", "1", &hints, &answer)));
    puts(gai_strerror(getaddrinfo("::1", "1", &hints, &answer)));
    puts(gai_strerror(getaddrinfo("127.0.0.1", "http", &hints, &answer)));
    SHOW(getaddrinfo("127.1", "8080", &hints, &answer));
    char host[16], port[8];
    int flags = NI_NUMERICHOST | NI_NUMERICSERV;
    SHOW(getnameinfo(answer->ai_addr, answer->ai_addrlen, host, 4, port, sizeof port, flags));
    SHOW(getnameinfo(answer->ai_addr, answer->ai_addrlen, host, 16, port, sizeof port, flags));
    printf("%s %s %d %d\n", host, port, answer->ai_protocol, !answer->ai_next);
    freeaddrinfo(answer);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(streams), CASE(full_buffers), CASE(loopback), CASE(paths),        CASE(messages),
        CASE(passing), CASE(options),      CASE(edges),    CASE(numeric_names)};
    signal(SIGPIPE, SIG_IGN);
    return RUN_CASES(argc, argv, cases);
}
