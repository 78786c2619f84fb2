/* An actor waits for its turn on SimGrid's own stack, and carries its thread's context only while
 * that thread runs. So a run can end anywhere, and leave nothing to unwind. The caller of
 * engine_run is one more context, carried by whichever actor ran last; that is how simgrid_run can
 * stay under way for the whole life of the process. */
#include "engine/simgrid/actor.h"

#include "engine/schedule/machine.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAESTRO_STACK_BYTES = 1 << 20 };
#define NS_PER_SECOND 1e9

struct actor {
    sg_sem_t turn;
    void *home; /* its context on SimGrid's stack */
    uint32_t host;
    struct actor *next_free, *next_on_host;
};

struct route {
    uint32_t to;
    int64_t latency_ns;
    uint64_t bytes_per_second; /* 0 for no limit */
    struct route *next;
};

struct pool {
    sg_host_t host;
    struct route *routes;
    struct actor *all;
    struct actor *untaken; /* the part of `all` that this run has not used */
    struct actor *free;
};

static struct platform platform;
static struct pool *pools;
static struct actor *running;
static void *next_context;

static void actor_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    struct actor *self = sg_actor_self_get_data();
    for (;;) {
        sg_sem_acquire(self->turn);
        context_switch(&self->home, next_context);
        sg_sem_release(running->turn);
    }
}

static struct actor *create_actor(uint32_t host, int turns)
{
    struct pool *pool = &pools[host];
    struct actor *actor = lasting_allocate(sizeof *actor);
    *actor = (struct actor){.turn = sg_sem_init(turns), .host = host, .next_on_host = pool->all};
    pool->all = actor;
    sg_actor_t handle = sg_actor_init("thread", pool->host);
    sg_actor_set_data(handle, actor);
    sg_actor_start(handle, actor_main, 0, NULL);
    return actor;
}

static struct actor *kept_back;

void actors_reset(void)
{
    for (uint32_t host = 0; host < platform.host_count; host++) {
        pools[host].untaken = pools[host].all;
        pools[host].free = NULL;
    }
    /* The actor that already runs is given out first, which saves a hand-over. */
    kept_back = running;
    actor_give_back(running);
}

struct actor *actor_take(uint32_t host)
{
    struct pool *pool = &pools[host];
    struct actor *actor = pool->free;
    if (actor) {
        pool->free = actor->next_free;
        return actor;
    }
    if (pool->untaken == kept_back)
        pool->untaken = kept_back->next_on_host;
    actor = pool->untaken;
    if (!actor)
        return create_actor(host, 0);
    pool->untaken = actor->next_on_host;
    return actor;
}

void actor_give_back(struct actor *actor)
{
    actor->next_free = pools[actor->host].free;
    pools[actor->host].free = actor;
}

bool actor_is_running(const struct actor *actor)
{
    return actor == running;
}

void actor_switch(void **from, struct actor *actor, void *to)
{
    if (actor == running) {
        context_switch(from, to);
        return;
    }
    void *home = running->home;
    running = actor;
    next_context = to;
    context_switch(from, home);
}

const char *simgrid_host_property(uint32_t host, const char *name)
{
    return sg_host_get_property_value(pools[host].host, name);
}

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
    struct route *route = pools[from].routes;
    while (route && route->to != to)
        route = route->next;
    if (route)
        return route;
    route = lasting_allocate(sizeof *route);
    *route = (struct route){.to = to, .next = pools[from].routes};
    pools[from].routes = route;
    sg_host_t source = pools[from].host, target = pools[to].host;
    if (has_route(source, target)) {
        double bandwidth = sg_host_get_route_bandwidth(source, target);
        route->latency_ns = llround(sg_host_get_route_latency(source, target) * NS_PER_SECOND);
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

static int64_t read_property(sg_host_t host, enum host_property which)
{
    const char *text = sg_host_get_property_value(host, host_properties[which].name);
    return text ? strtoll(text, NULL, 10) : host_properties[which].fallback;
}

static int compare_hosts(const void *first, const void *second)
{
    sg_host_t left = *(const sg_host_t *)first, right = *(const sg_host_t *)second;
    int64_t gap = read_property(left, HOST_ORDER) - read_property(right, HOST_ORDER);
    if (gap)
        return gap < 0 ? -1 : 1;
    return strcmp(sg_host_get_name(left), sg_host_get_name(right));
}

static void read_platform(void)
{
    uint32_t count = (uint32_t)sg_host_count();
    assert(count > 0);
    sg_host_t *handles = sg_host_list();
    qsort(handles, count, sizeof(sg_host_t), compare_hosts);
    struct platform_host *hosts = lasting_allocate(count * sizeof *hosts);
    pools = lasting_allocate(count * sizeof *pools);
    for (uint32_t i = 0; i < count; i++) {
        pools[i].host = handles[i];
        hosts[i].name = sg_host_get_name(handles[i]);
        hosts[i].role = sg_host_get_property_value(handles[i], HOST_ROLE_PROPERTY);
        hosts[i].cores = (uint32_t)sg_host_core_count(handles[i]);
        hosts[i].cycles_per_second = time_max(1, (int64_t)sg_host_get_speed(handles[i]));
        for (enum host_property which = 0; which < HOST_PROPERTY_COUNT; which++)
            hosts[i].property[which] = read_property(handles[i], which);
    }
    free(handles);
    platform = (struct platform){hosts, count};
}

static void run_simgrid(void)
{
    simgrid_run();
    abort(); /* one actor always runs */
}

void engine_open(const char *platform_path)
{
    assert(!running);
    static char *arguments[] = {"a5des",
                                "--log=root.threshold:error",
                                "--cfg=contexts/factory:raw",
                                "--cfg=contexts/stack-size:32",
                                "--cfg=contexts/guard-size:0",
                                "--cfg=debug/clean-atexit:no",
                                NULL};
    int count = sizeof arguments / sizeof *arguments - 1;

    /* SimGrid would answer these with its own backtraces. */
    struct sigaction interrupt, violation;
    stack_t signal_stack;
    sigaction(SIGINT, NULL, &interrupt);
    sigaction(SIGSEGV, NULL, &violation);
    sigaltstack(NULL, &signal_stack);

    simgrid_init(&count, arguments);
    simgrid_load_platform(platform_path);
    read_platform();
    running = create_actor(0, 1);
    char *stack = lasting_allocate(MAESTRO_STACK_BYTES);
    context_switch(&next_context, context_create(stack + MAESTRO_STACK_BYTES, run_simgrid));

    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGSEGV, &violation, NULL);
    sigaltstack(&signal_stack, NULL);
}

const struct platform *engine_platform(void)
{
    return &platform;
}
