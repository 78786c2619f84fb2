/* The time that a transfer takes between two hosts. */
#include "engine/base/arena.h"
#include "engine/base/time_math.h"
#include "engine/engine.h"
#include "engine/kernel.h"
#include "engine/simgrid/hosts.h"
#include "engine/simgrid/queries.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <simgrid/host.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct route {
    uint32_t to;
    int64_t latency_ns;
    uint64_t bytes_per_second; /* 0 for no limit */
    struct route *next;
};

static struct route **routes; /* a list for each source */

/* Under most kinds of routing SimGrid aborts when it is asked for a route that is not there. */
static bool has_route(sg_host_t source, sg_host_t target)
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        sg_host_get_route_latency(source, target);
        _exit(0);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

/* A route's figures become integers before they meet a run. */
static const struct route *find_route(uint32_t from, uint32_t to)
{
    if (!routes)
        routes = lasting_allocate(engine_platform()->host_count * sizeof(struct route *));
    struct route *route = routes[from];
    while (route && route->to != to)
        route = route->next;
    if (route)
        return route;
    route = lasting_allocate(sizeof *route);
    *route = (struct route){.to = to, .next = routes[from]};
    routes[from] = route;
    sg_host_t source = simgrid_host(from), target = simgrid_host(to);
    if (has_route(source, target)) {
        double bandwidth = sg_host_get_route_bandwidth(source, target);
        route->latency_ns =
            llround(sg_host_get_route_latency(source, target) * (double)NS_PER_SECOND);
        route->bytes_per_second = bandwidth >= 1 ? (uint64_t)bandwidth : 0;
    }
    return route;
}

int64_t simgrid_transfer_ns(uint32_t from, uint32_t to, uint64_t bytes)
{
    const struct route *route = find_route(from, to);
    if (!route->bytes_per_second)
        return route->latency_ns;
    engine_word crossing_ns =
        (engine_word)bytes * (uint64_t)NS_PER_SECOND / route->bytes_per_second;
    return crossing_ns < TIME_NEVER ? time_add(route->latency_ns, (int64_t)crossing_ns)
                                    : TIME_NEVER;
}
