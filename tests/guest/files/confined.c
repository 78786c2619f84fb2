/* What holds only in the model. Natively these cases would change the disk or seek a network, so
 * the program refuses to run there. */
#include "show.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>

static void overwrite(const char *path)
{
    FILE *file = fopen(path, "r+");
    assert(file && fputs("changed", file) >= 0 && fclose(file) == 0);
}

/* The transcript has made these files. Each seed must find them as they were. */
static void changes_files(void)
{
    char text[16] = "";
    int file = open("../outside/kept", O_RDWR);
    assert(read(file, text, sizeof text - 1) > 0 && strcmp(text, "original\n") == 0);
    char *mapped = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    mapped[0] = 'M';
    assert(msync(mapped, 4, MS_SYNC) == 0 && fsync(file) == 0 && fchmod(file, 0600) == 0);
    assert(futimens(file, NULL) == 0 && ftruncate(file, 2) == 0);
    snprintf(text, sizeof text, "/dev/fd/%d", file);
    static const char *const ways[] = {"kept",
                                       "to-file",
                                       "to-folder/kept",
                                       "hard-link",
                                       "to-folder/../outside/kept",
                                       "/proc/self/cwd/kept"};
    overwrite(text);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        overwrite(ways[i]);
    assert(creat("to-nothing", 0600) >= 0 && access("../outside/absent", F_OK) == 0);
    assert(symlink("..", "up") == 0 && mkdir("up/made", 0777) == 0 && mkfifo("up/pipe", 0600) == 0);
    assert(link("kept", "up/linked") == 0 && rename("kept", "to-folder/kept") == 0);
    int local = socket(AF_UNIX, SOCK_STREAM, 0);
    assert(bind(local, &(struct sockaddr_un){AF_UNIX, "../door"}, sizeof(struct sockaddr_un)) == 0);
    assert(unlink("to-folder/kept") == 0 && unlink("to-folder/absent") == 0);
    assert(rmdir("../outside") == 0 && rename("../inside", "../renamed") == 0);
}

static int connect_to(const char *host, int type)
{
    struct addrinfo *answer;
    assert(getaddrinfo(host, "8080", &(struct addrinfo){.ai_socktype = type}, &answer) == 0);
    int made = socket(answer->ai_family, type, 0);
    int error = connect(made, answer->ai_addr, answer->ai_addrlen) == 0 ? 0 : errno;
    freeaddrinfo(answer);
    if (error)
        close(made);
    return error ? -error : made;
}

static int listen_on_all(int backlog)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_port = htons(8080)};
    int listener = socket(AF_INET6, SOCK_STREAM, 0);
    assert(bind(listener, &address, sizeof address) == 0 && listen(listener, backlog) == 0);
    return listener;
}

static void seeks_a_network(void)
{
    /* These two are set aside for documentation. */
    assert(connect_to("192.0.2.1", SOCK_STREAM) == -ENETUNREACH);
    assert(connect_to("2001:db8::1", SOCK_DGRAM) == -ENETUNREACH);
    assert(getaddrinfo("host.invalid", NULL, NULL, &(struct addrinfo *){NULL}) == EAI_NONAME);
    assert(!gethostbyname("host.invalid") && h_errno == HOST_NOT_FOUND);
    assert(memcmp(gethostbyname("localhost")->h_addr_list[0], "\177\0\0\1", 4) == 0);

    assert(connect_to("localhost", SOCK_STREAM) == -ECONNREFUSED);
    int listener = listen_on_all(4);
    assert(connect_to("localhost", SOCK_STREAM) >= 0 && connect_to("127.0.0.1", SOCK_STREAM) >= 0);
    for (int i = 0; i < 2; i++) {
        struct sockaddr_in6 peer;
        char text[INET6_ADDRSTRLEN];
        assert(accept(listener, &peer, &(socklen_t){sizeof peer}) >= 0);
        inet_ntop(AF_INET6, &peer.sin6_addr, text, sizeof text);
        assert(strcmp(text, i == 0 ? "::1" : "::ffff:127.0.0.1") == 0);
    }
}

static void *greet(void *unused)
{
    int server;
    while ((server = connect_to("localhost", SOCK_STREAM)) == -ECONNREFUSED)
        usleep(100);
    assert(write(server, "x", 1) == 1 && close(server) == 0);
    return unused;
}

static void serves_past_its_backlog(void)
{
    for (int i = 0; i < 3; i++)
        pthread_detach(start(greet, NULL));
    int listener = listen_on_all(0);
    for (int i = 0; i < 3; i++)
        assert(recv(accept(listener, NULL, NULL), (char[2]){0}, 2, MSG_WAITALL) == 1);
}

static void reaches_limits(void)
{
    int file = open("large", O_RDWR | O_CREAT, 0600), last = 0;
    off_t largest = (off_t)256 << 30;
    assert(ftruncate(file, largest) == 0);
    assert(ftruncate(file, largest + 1) == -1 && errno == EFBIG);
    assert(pwrite(file, "x", 1, largest) == -1 && errno == EFBIG);
    assert(pwrite(file, "xy", 2, largest - 1) == 1);
    assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){4097, 4097}) == -1 && errno == EPERM);
    for (int limit = 1024; limit <= 4096; limit *= 4) {
        for (int next; (next = dup(0)) >= 0;)
            last = next;
        assert(errno == EMFILE && last == limit - 1);
        assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){4096, 4096}) == 0);
    }
    static struct pollfd entries[4096];
    assert(poll(entries, 4096, 0) == 4096);
}

static void *send_much(void *end)
{
    static char much[1 << 20];
    assert(write(*(int *)end, much, sizeof much) > 0);
    return NULL;
}

static void both_send_first(void)
{
    int ends[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    start(send_much, &ends[0]);
    send_much(&ends[1]);
}

static void waits_for_nobody(void)
{
    accept(listen_on_all(1), NULL, NULL);
}

static void sends_to_nobody(void)
{
    int ends[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && close(ends[0]) == 0);
    assert(send(ends[1], "x", 1, MSG_NOSIGNAL) == -1 && errno == EPIPE);
    send(ends[1], "x", 1, 0);
}

static void sets_unknown_option(void)
{
    setsockopt(socket(AF_UNIX, SOCK_STREAM, 0), SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(changes_files),   CASE(seeks_a_network),    CASE(serves_past_its_backlog),
        CASE(reaches_limits),  CASE(both_send_first),    CASE(waits_for_nobody),
        CASE(sends_to_nobody), CASE(sets_unknown_option)};
    struct utsname system;
    assert(argc == 2 && uname(&system) == 0 && strcmp(system.nodename, "a5des") == 0);
    return RUN_CASES(argc, argv, cases);
}
