/* Internet addresses as text. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/libc/threads/thread_locals.h"

#include <arpa/inet.h>

static size_t address_bytes(int family)
{
    return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

static int sim_inet_pton(int family, const char *text, void *address)
{
    struct in6_addr parsed;
    observe_string(text);
    int result = inet_pton(family, text, &parsed);
    if (result == 1)
        engine_copy(address, &parsed, address_bytes(family));
    return result < 0 ? fail_with(EAFNOSUPPORT) : result;
}

static const char *sim_inet_ntop(int family, const void *address, char *text, socklen_t size)
{
    char made[INET6_ADDRSTRLEN];
    if (family == AF_INET || family == AF_INET6)
        observe_read(address, address_bytes(family));
    if (!inet_ntop(family, address, made, MIN(size, sizeof made))) {
        fail_with(errno);
        return NULL;
    }
    engine_copy(text, made, strlen(made) + 1);
    return text;
}

static int sim_inet_aton(const char *text, struct in_addr *address)
{
    struct in_addr parsed;
    observe_string(text);
    int result = inet_aton(text, &parsed);
    if (result && address)
        OBSERVED_STORE(address, parsed);
    return result;
}

static in_addr_t sim_inet_addr(const char *text)
{
    observe_string(text);
    return inet_addr(text);
}

static const char *sim_inet_ntoa(struct in_addr address)
{
    return sim_inet_ntop(AF_INET, &address, thread_scratch(SCRATCH_ADDRESS, INET_ADDRSTRLEN),
                         INET_ADDRSTRLEN);
}

const struct import address_imports[] = {
    IMPORT(inet_pton), IMPORT(inet_ntop), IMPORT(inet_aton),
    IMPORT(inet_addr), IMPORT(inet_ntoa), {0},
};
