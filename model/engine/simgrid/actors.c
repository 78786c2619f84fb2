/* An actor waits for its turn on SimGrid's own stack, and carries its thread's context only while
 * that thread runs. So a run can end anywhere, and leave nothing to unwind. The caller of
 * engine_run is one more context, carried by whichever actor ran last; that is how simgrid_run can
 * stay under way for the whole life of the process. */
#include "engine/simgrid/actors.h"

#include "engine/arch/arch.h"
#include "engine/base/arena.h"
#include "engine/engine.h"
#include "engine/simgrid/hosts.h"

#include <assert.h>
#include <signal.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/semaphore.h>
#include <stdlib.h>

enum { MAESTRO_STACK_BYTES = 1 << 20 };

struct actor {
    sg_sem_t turn;
    void *home; /* its context on SimGrid's stack */
    uint32_t host;
    struct actor *next_free, *next_on_host;
};

struct pool {

    struct actor *all;
    struct actor *untaken; /* the part of `all` that this run has not used */
    struct actor *free;
};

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
    sg_actor_t handle = sg_actor_init("thread", simgrid_host(host));
    sg_actor_set_data(handle, actor);
    sg_actor_start(handle, actor_main, 0, NULL);
    return actor;
}

static struct actor *kept_back;

void actors_reset(void)
{
    for (uint32_t host = 0; host < engine_platform()->host_count; host++) {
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
    simgrid_read_platform();
    pools = lasting_allocate(engine_platform()->host_count * sizeof *pools);
    running = create_actor(0, 1);
    char *stack = lasting_allocate(MAESTRO_STACK_BYTES);
    context_switch(&next_context, context_create(stack + MAESTRO_STACK_BYTES, run_simgrid));

    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGSEGV, &violation, NULL);
    sigaltstack(&signal_stack, NULL);
}
