/* Names of hosts and services. There is no name server: only this machine has a name. */
#include "guest/libc/sockets/wrappers.h"
#include "guest/libc/system/system.h"
#include "guest/libc/threads/thread_locals.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>

#define LOCAL_NAME "localhost"
#define INTERFACE_NAME "lo"
#define KNOWN_FLAGS                                                                                \
    (AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG | AI_IDN |  \
     AI_CANONIDN | AI_NUMERICSERV)
enum { INTERFACE_INDEX = 1 };

static const struct service {
    const char *name;
    uint16_t port;
} services[] = {{"echo", 7},  {"ftp", 21},    {"ssh", 22},  {"telnet", 23},
                {"smtp", 25}, {"domain", 53}, {"http", 80}, {"https", 443}};

static const struct kind {
    int type, protocol;
} kinds[] = {{SOCK_STREAM, IPPROTO_TCP}, {SOCK_DGRAM, IPPROTO_UDP}, {SOCK_RAW, 0}};

static bool is_own_name(const char *name)
{
    return g_ascii_strcasecmp(name, LOCAL_NAME) == 0 || g_ascii_strcasecmp(name, HOST_NAME) == 0;
}

struct hosts {
    struct raw_address list[2];
    size_t count;
};

static void add_v4(struct hosts *hosts, in_addr_t host)
{
    hosts->list[hosts->count++] = (struct raw_address){
        sizeof(struct sockaddr_in), .v4 = {.sin_family = AF_INET, .sin_addr = {host}}};
}

static void add_v6(struct hosts *hosts, struct in6_addr host)
{
    hosts->list[hosts->count++] = (struct raw_address){
        sizeof(struct sockaddr_in6), .v6 = {.sin6_family = AF_INET6, .sin6_addr = host}};
}

/* In glibc's order. */
static void add_own_hosts(struct hosts *hosts, int family, bool wildcards)
{
    if (family != AF_INET && !wildcards)
        add_v6(hosts, in6addr_loopback);
    if (family != AF_INET6)
        add_v4(hosts, htonl(wildcards ? INADDR_ANY : INADDR_LOOPBACK));
    if (family != AF_INET && wildcards)
        add_v6(hosts, in6addr_any);
}

static int find_hosts(const char *name, const struct addrinfo *hints, struct hosts *hosts)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (name && !strchr(name, ' ') && inet_aton(name, &v4)) {
        if (hints->ai_family != AF_INET6)
            add_v4(hosts, v4.s_addr);
        else if (hints->ai_flags & AI_V4MAPPED)
            add_v6(hosts, (struct in6_addr){.s6_addr32 = {0, 0, htonl(UINT16_MAX), v4.s_addr}});
    } else if (name && inet_pton(AF_INET6, name, &v6) == 1) {
        if (hints->ai_family != AF_INET)
            add_v6(hosts, v6);
    } else if (!name || (is_own_name(name) && !(hints->ai_flags & AI_NUMERICHOST))) {
        add_own_hosts(hosts, hints->ai_family, !name && (hints->ai_flags & AI_PASSIVE));
    } else {
        return EAI_NONAME;
    }
    return hosts->count ? 0 : EAI_ADDRFAMILY;
}

/* Gives the port, or an error, which is negative. */
static int find_port(const char *service, int flags)
{
    guint64 port = 0;
    if (!service || !*service || g_ascii_string_to_unsigned(service, 10, 0, INT_MAX, &port, NULL))
        return (uint16_t)port;
    if (flags & AI_NUMERICSERV)
        return EAI_NONAME;
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        if (strcmp(services[i].name, service) == 0)
            return services[i].port;
    return EAI_SERVICE;
}

static bool fits(const struct kind *kind, const struct addrinfo *hints)
{
    if (kind->type == SOCK_RAW)
        return hints->ai_socktype ? hints->ai_socktype == SOCK_RAW : !hints->ai_protocol;
    return (!hints->ai_socktype || hints->ai_socktype == kind->type) &&
           (!hints->ai_protocol || hints->ai_protocol == kind->protocol);
}

/* One block, with its address and its name. */
static struct addrinfo *new_answer(struct addrinfo answer, const struct raw_address *host,
                                   const char *name)
{
    size_t name_size = name ? strlen(name) + 1 : 0;
    struct addrinfo *made = sim_malloc(sizeof *made + host->size + name_size);
    answer.ai_family = host->any.ss_family;
    answer.ai_addrlen = host->size;
    answer.ai_addr = (struct sockaddr *)(made + 1);
    answer.ai_canonname = name ? (char *)answer.ai_addr + host->size : NULL;
    copy_out(made, &answer, sizeof answer);
    copy_out(answer.ai_addr, &host->any, host->size);
    copy_out(answer.ai_canonname, name, name_size);
    return made;
}

static int list_answers(const struct hosts *hosts, const struct addrinfo *hints, const char *name,
                        struct addrinfo **link)
{
    int error = EAI_SOCKTYPE;
    for (size_t i = 0; i < hosts->count; i++) {
        for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
            if (!fits(kind, hints))
                continue;
            struct addrinfo answer = {.ai_flags = hints->ai_flags,
                                      .ai_socktype = kind->type,
                                      .ai_protocol = kind->protocol};
            struct addrinfo *made = new_answer(answer, &hosts->list[i], g_steal_pointer(&name));
            OBSERVED_STORE(link, made);
            link = &made->ai_next;
            error = 0;
        }
    }
    return error;
}

static int sim_getaddrinfo(const char *name, const char *service, const struct addrinfo *given,
                           struct addrinfo **answers)
{
    struct addrinfo hints = {.ai_flags = AI_V4MAPPED | AI_ADDRCONFIG};
    if (given)
        copy_in(&hints, given, sizeof hints);
    if (name)
        observe_string(name);
    if (service)
        observe_string(service);
    if (!name && !service)
        return EAI_NONAME;
    if ((hints.ai_flags & ~KNOWN_FLAGS) || (!name && (hints.ai_flags & AI_CANONNAME)))
        return EAI_BADFLAGS;
    if (hints.ai_family != AF_UNSPEC && hints.ai_family != AF_INET && hints.ai_family != AF_INET6)
        return EAI_FAMILY;
    struct hosts hosts = {0};
    int port = find_port(service, hints.ai_flags);
    int error = port < 0 ? port : find_hosts(name, &hints, &hosts);
    for (size_t i = 0; i < hosts.count; i++)
        hosts.list[i].v4.sin_port = htons((uint16_t)port); /* where IPv6 has it too */
    return error
               ? error
               : list_answers(&hosts, &hints, hints.ai_flags & AI_CANONNAME ? name : NULL, answers);
}

static void sim_freeaddrinfo(struct addrinfo *answer)
{
    for (struct addrinfo *next; answer; answer = next) {
        observe_read(answer, sizeof *answer);
        next = answer->ai_next;
        heap_free((uintptr_t)answer);
    }
}

static const char *sim_gai_strerror(int error)
{
    return libc_constant(gai_strerror(error));
}

static int give_text(char *target, socklen_t room, const char *text)
{
    if (!target || room == 0)
        return 0;
    return strlen(text) < room ? copy_out(target, text, strlen(text) + 1) : EAI_OVERFLOW;
}

static int name_host(const struct raw_address *raw, char *host, socklen_t room, int flags)
{
    bool is_v4 = raw->any.ss_family == AF_INET;
    bool is_own = is_v4 ? raw->v4.sin_addr.s_addr == htonl(INADDR_LOOPBACK)
                        : IN6_IS_ADDR_LOOPBACK(&raw->v6.sin6_addr);
    if (is_own && !(flags & NI_NUMERICHOST))
        return give_text(host, room, LOCAL_NAME);
    if (host && room && (flags & NI_NAMEREQD))
        return EAI_NONAME;
    char text[INET6_ADDRSTRLEN];
    const void *number = is_v4 ? (const void *)&raw->v4.sin_addr : &raw->v6.sin6_addr;
    return give_text(host, room, inet_ntop(raw->any.ss_family, number, text, sizeof text));
}

static int name_service(uint16_t port, char *service, socklen_t room, int flags)
{
    for (size_t i = 0; !(flags & NI_NUMERICSERV) && i < G_N_ELEMENTS(services); i++)
        if (services[i].port == port)
            return give_text(service, room, services[i].name);
    char text[sizeof "65535"];
    g_snprintf(text, sizeof text, "%u", port);
    return give_text(service, room, text);
}

static int sim_getnameinfo(const void *address, socklen_t size, char *host, socklen_t host_room,
                           char *service, socklen_t service_room, int flags)
{
    struct raw_address raw;
    if (address_copy_in(&raw, address, size) ||
        (raw.any.ss_family != AF_INET && raw.any.ss_family != AF_INET6) ||
        size < (raw.any.ss_family == AF_INET ? sizeof raw.v4 : sizeof raw.v6))
        return EAI_FAMILY;
    int error = name_host(&raw, host, host_room, flags);
    return error ? error : name_service(ntohs(raw.v4.sin_port), service, service_room, flags);
}

static int *resolver_error(void)
{
    return thread_scratch(SCRATCH_H_ERRNO, sizeof(int));
}

static struct hostent *sim_gethostbyname(const char *name)
{
    struct answer {
        struct hostent entry;
        char *hosts[2];
        struct in_addr host;
        char name[INET_ADDRSTRLEN];
    } *answer = thread_scratch(SCRATCH_HOST, sizeof *answer);
    struct hosts hosts = {0};
    observe_string(name);
    if (find_hosts(name, &(struct addrinfo){.ai_family = AF_INET}, &hosts) != 0) {
        int *error = resolver_error();
        OBSERVED_STORE(error, HOST_NOT_FOUND);
        return NULL;
    }
    struct answer made = {
        {answer->name, &answer->hosts[1], AF_INET, sizeof answer->host, answer->hosts},
        {(char *)&answer->host, NULL},
        hosts.list[0].v4.sin_addr,
        ""};
    g_strlcpy(made.name, name, sizeof made.name);
    copy_out(answer, &made, sizeof made);
    return &answer->entry;
}

static unsigned sim_if_nametoindex(const char *name)
{
    observe_string(name);
    if (strcmp(name, INTERFACE_NAME) == 0)
        return INTERFACE_INDEX;
    fail_with(ENODEV);
    return 0;
}

static char *sim_if_indextoname(unsigned index, char *name)
{
    if (index != INTERFACE_INDEX)
        return null_with(ENXIO);
    engine_copy(name, INTERFACE_NAME, sizeof INTERFACE_NAME);
    return name;
}

const struct import resolver_imports[] = {
    IMPORT(getaddrinfo),
    IMPORT_VOID(freeaddrinfo),
    IMPORT(gai_strerror),
    IMPORT_VARIADIC(getnameinfo),
    IMPORT(gethostbyname),
    IMPORT(if_nametoindex),
    IMPORT(if_indextoname),
    IMPORT_AS("__h_errno_location", resolver_error, GATE_VALUE),
    {0},
};
