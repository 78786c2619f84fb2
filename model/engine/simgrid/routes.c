/* Routes, and the rates of transfers that share links. SimGrid aborts on some questions, and its
 * clock cannot be set back, so each new question goes to a fork of this process. There the clock is
 * at 0 whichever runs came before, and the answer is the same in every process. */
#include "engine/base/arena.h"
#include "engine/base/hash.h"
#include "engine/base/time_math.h"
#include "engine/engine.h"
#include "engine/simgrid/hosts.h"
#include "engine/simgrid/queries.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/semaphore.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum trial { TRIAL_DONE, TRIAL_ABORTED, TRIAL_NOT_STARTED };

/* Lets `answer` change the bytes in a child. */
static enum trial try_in_child(void (*answer)(void *bytes, size_t size), void *bytes, size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return TRIAL_NOT_STARTED;
    memcpy(shared, bytes, size);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        answer(shared, size);
        _exit(0);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    memcpy(bytes, shared, size);
    munmap(shared, size);
    return child < 0 ? TRIAL_NOT_STARTED : status ? TRIAL_ABORTED : TRIAL_DONE;
}

static uint64_t whole_rate(double bytes_per_second)
{
    return bytes_per_second < 0x1p62 ? (uint64_t)llround(bytes_per_second) : UINT64_C(1) << 62;
}

/* --- Routes --- */

struct known_route {
    struct route route;
    bool exists;
    struct known_route *next;
};

static void look_up_route(void *bytes, size_t size)
{
    (void)size;
    struct known_route *known = bytes;
    sg_host_t source = simgrid_host(known->route.from), target = simgrid_host(known->route.to);
    double latency = sg_host_get_route_latency(source, target);
    double bandwidth = sg_host_get_route_bandwidth(source, target);
    known->route.latency_ns = llround(latency * (double)NS_PER_SECOND);
    known->route.bytes_per_second = bandwidth >= 1 ? whole_rate(bandwidth) : 0;
    /* Some kinds of routing abort, and the others give a route without links or latency. */
    known->exists = bandwidth >= 0 || latency > 0;
}

const struct route *simgrid_route(uint32_t from, uint32_t to)
{
    static struct known_route **lists; /* one for each source */
    if (!lists)
        lists = lasting_allocate(engine_platform()->host_count * sizeof(struct known_route *));
    struct known_route *known = lists[from];
    while (known && known->route.to != to)
        known = known->next;
    if (!known) {
        struct known_route found = {.route = {.from = from, .to = to}, .next = lists[from]};
        if (try_in_child(look_up_route, &found, sizeof found) == TRIAL_NOT_STARTED)
            arena_exhausted();
        known = lists[from] = lasting_allocate(sizeof *known);
        *known = found;
    }
    return known->exists ? &known->route : NULL;
}

/* --- Sharing --- */

static sg_sem_t measured;

/* Sends without end, so that the links stay as full as they were. A message is so long that the
 * latency between two does not count. */
static void keep_sending(int argc, char **argv)
{
    enum { MESSAGE_SECONDS = 10000 };
    (void)argc;
    (void)argv;
    struct traffic *traffic = sg_actor_self_get_data();
    const struct route *route = traffic->route;
    double bytes = (double)route->bytes_per_second * MESSAGE_SECONDS;
    for (;;) {
        sg_host_sendto(simgrid_host(route->from), simgrid_host(route->to), bytes);
        if (traffic->bytes_per_second)
            continue;
        double seconds = simgrid_get_clock() - (double)route->latency_ns / (double)NS_PER_SECOND;
        traffic->bytes_per_second = whole_rate(fmax(1, bytes / seconds));
        sg_sem_release(measured);
    }
}

static void measure_rates(void *bytes, size_t size)
{
    struct traffic *list = bytes;
    size_t count = size / sizeof *list;
    measured = sg_sem_init(0);
    for (size_t i = 0; i < count; i++) {
        for (uint64_t started = 0; started < list[i].transfers; started++) {
            sg_actor_t sender = sg_actor_init("transfer", simgrid_host(list[i].route->from));
            sg_actor_set_data(sender, &list[i]);
            sg_actor_start(sender, keep_sending, 0, NULL);
        }
    }
    for (size_t i = 0; i < count; i++)
        sg_sem_acquire(measured);
}

struct sharing {
    struct traffic *list;
    uint32_t count;
};

static bool is_same_traffic(const struct sharing *known, const struct traffic *list, uint32_t count)
{
    bool same = known->count == count;
    for (uint32_t i = 0; same && i < count; i++)
        same =
            known->list[i].route == list[i].route && known->list[i].transfers == list[i].transfers;
    return same;
}

bool simgrid_share_links(struct traffic *list, uint32_t count)
{
    enum { REMEMBERED = 8191 };
    static struct sharing remembered[REMEMBERED];
    if (count == 1 && list->transfers == 1) {
        list->bytes_per_second = list->route->bytes_per_second;
        return true;
    }
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash = hash_mix(hash_mix(hash, (uintptr_t)list[i].route), list[i].transfers);
        list[i].bytes_per_second = 0;
    }
    struct sharing *known = &remembered[hash % REMEMBERED];
    size_t size = count * sizeof *list;
    if (is_same_traffic(known, list, count)) {
        memcpy(list, known->list, size);
        return true;
    }
    if (try_in_child(measure_rates, list, size) != TRIAL_DONE)
        return false;
    *known = (struct sharing){memcpy(lasting_resize(known->list, size), list, size), count};
    return true;
}
