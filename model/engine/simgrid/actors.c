/* An actor waits for its turn on SimGrid's own stack, and carries its thread's context only while
 * that thread runs. So a run can end anywhere, and leave nothing to unwind. The caller of
 * engine_run is one more context, carried by whichever actor ran last; that is how simgrid_run can
 * stay under way for the whole life of the process. No actor takes any of SimGrid's time, so its
 * clock stays at 0. */
#include "engine/simgrid/actors.h"

#include "engine/arch/arch.h"
#include "engine/base/arena.h"
#include "engine/base/hash.h"
#include "engine/engine.h"
#include "engine/simgrid/hosts.h"

#include <assert.h>
#include <signal.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/semaphore.h>
#include <simgrid/version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum { MAESTRO_STACK_BYTES = 1 << 20, BUCKETS = 1024 };
/* SimGrid cannot rename an actor, and guests may think up new names for ever. */
enum { IDLE_ACTORS_MAX = 2048, ENDED_ACTORS_MAX = 64 };

struct actor {
    sg_sem_t turn;
    void *home; /* its context on SimGrid's stack */
    const char *name;
    uint32_t host;
    uint64_t hash; /* of both */
    bool must_end;
    TAILQ_ENTRY(actor) in_queue; /* `taken` or `idle` */
    LIST_ENTRY(actor) in_bucket; /* while it is idle */
};

TAILQ_HEAD(actor_queue, actor);
static struct actor_queue taken = TAILQ_HEAD_INITIALIZER(taken);
static struct actor_queue idle = TAILQ_HEAD_INITIALIZER(idle); /* the longest idle first */
static LIST_HEAD(, actor) buckets[BUCKETS];
static uint32_t idle_count;

static struct actor *running;
static void *const *next_context;

static void actor_main(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    struct actor *self = sg_actor_self_get_data();
    for (sg_sem_acquire(self->turn); !self->must_end; sg_sem_acquire(self->turn)) {
        context_switch(&self->home, *next_context);
        sg_sem_release(running->turn);
    }
    sg_sem_destroy(self->turn);
    free(self);
}

static uint64_t hash_of(uint32_t host, const char *name)
{
    uint64_t hash = host;
    for (; *name; name++)
        hash = hash * 131 + (unsigned char)*name;
    return hash_mix(hash, 0);
}

static struct actor *create_actor(uint32_t host, const char *name, int turns)
{
    struct actor *actor = lasting_allocate(sizeof *actor);
    sg_actor_t handle = sg_actor_init(name, simgrid_host(host));
    *actor = (struct actor){.turn = sg_sem_init(turns),
                            .name = sg_actor_get_name(handle),
                            .host = host,
                            .hash = hash_of(host, name)};
    TAILQ_INSERT_TAIL(&taken, actor, in_queue);
    sg_actor_set_data(handle, actor);
    sg_actor_start(handle, actor_main, 0, NULL);
    return actor;
}

static void end_idleness(struct actor *actor)
{
    TAILQ_REMOVE(&idle, actor, in_queue);
    LIST_REMOVE(actor, in_bucket);
    idle_count--;
}

static void end_longest_idle(void)
{
    struct actor *actor = TAILQ_FIRST(&idle);
    if (actor == running)
        actor = TAILQ_NEXT(actor, in_queue);
    end_idleness(actor);
    actor->must_end = true;
    sg_sem_release(actor->turn);
    /* SimGrid frees ended actors only when none can run. Work of no length leaves its clock at 0.
     */
    static uint32_t ended;
    if (++ended % ENDED_ACTORS_MAX == 0)
        sg_actor_execute(0);
}

struct actor *actor_take(uint32_t host, const char *name)
{
    uint64_t hash = hash_of(host, name);
    struct actor *actor = LIST_FIRST(&buckets[hash % BUCKETS]);
    while (actor && (actor->hash != hash || actor->host != host || strcmp(actor->name, name) != 0))
        actor = LIST_NEXT(actor, in_bucket);
    if (!actor) {
        if (idle_count > IDLE_ACTORS_MAX)
            end_longest_idle();
        return create_actor(host, name, 0);
    }
    end_idleness(actor);
    TAILQ_INSERT_TAIL(&taken, actor, in_queue);
    return actor;
}

void actor_give_back(struct actor *actor)
{
    TAILQ_REMOVE(&taken, actor, in_queue);
    TAILQ_INSERT_TAIL(&idle, actor, in_queue);
    LIST_INSERT_HEAD(&buckets[actor->hash % BUCKETS], actor, in_bucket);
    idle_count++;
}

void actors_reset(void)
{
    while (!TAILQ_EMPTY(&taken))
        actor_give_back(TAILQ_FIRST(&taken));
}

void actor_switch(void **from, struct actor *actor, void *const *to)
{
    if (actor == running) {
        context_switch(from, *to);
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

/* SimGrid 4 complains at exit that an actor still runs, as one of ours always does. */
static void exit_before_simgrid(int status, void *unused)
{
    (void)unused;
    fflush(NULL);
    _exit(status);
}

void engine_open(const char *platform_path)
{
    assert(!running);
    /* The network model is plain max-min sharing, without what SimGrid adds to imitate TCP. */
    static char *arguments[] = {"a5des",
                                "--log=root.threshold:error",
                                "--cfg=contexts/factory:raw",
                                "--cfg=contexts/stack-size:32",
                                "--cfg=contexts/guard-size:0",
                                "--cfg=debug/clean-atexit:no",
                                "--cfg=network/model:CM02",
                                "--cfg=network/crosstraffic:no",
                                "--cfg=network/TCP-gamma:1e40",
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
    running = create_actor(0, "main", 1);
    char *stack = lasting_allocate(MAESTRO_STACK_BYTES);
    static void *caller;
    next_context = &caller;
    context_switch(&caller, context_create(stack + MAESTRO_STACK_BYTES, run_simgrid));

    if (SIMGRID_VERSION_MAJOR >= 4)
        on_exit(exit_before_simgrid, NULL);
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGSEGV, &violation, NULL);
    sigaltstack(&signal_stack, NULL);
}
