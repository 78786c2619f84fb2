/* The path from the root of the tree of executions to the present run, which the files of this
 * folder share. */
#ifndef A5DES_SEARCH_EXPLORE_PATH_H
#define A5DES_SEARCH_EXPLORE_PATH_H

#include "engine/strategy.h"
#include "search/explore/explore.h"
#include "search/explore/footprint.h"

#include <glib.h>

#define NO_EVENT UINT32_MAX
#define NO_ACTOR UINT32_MAX
#define NO_STORE UINT32_MAX
#define NO_BOUND EXPLORE_UNBOUNDED

/* Whatever makes transitions: the clock, then each thread and its store buffer. The clock's is an
 * idle gap: all that happens from when no other can until another can again. */
enum { ACTOR_CLOCK };

static inline uint32_t actor_of_thread(uint32_t thread)
{
    return 2 * thread + 1;
}

static inline uint32_t actor_of_buffer(uint32_t thread)
{
    return 2 * thread + 2;
}

static inline bool actor_is_thread(uint32_t actor)
{
    return actor % 2 == 1;
}

static inline bool actor_is_buffer(uint32_t actor)
{
    return actor != ACTOR_CLOCK && actor % 2 == 0;
}

static inline uint32_t thread_of_actor(uint32_t actor)
{
    return (actor - 1) / 2;
}

/* A thread cannot tell when its own stores leave its buffer. */
static inline bool actors_are_partners(uint32_t first, uint32_t second)
{
    return thread_of_actor(first) == thread_of_actor(second);
}

/* An earlier event that another follows, although their footprints do not show it. */
struct cause {
    uint32_t event;
    bool is_race; /* the other order is possible */
};

/* A transition that was made. */
struct event {
    uint32_t actor;
    enum step_kind kind; /* of a thread's first step in it */
    struct footprint uses;
    struct footprint shown;           /* those of the uses that a polling loop could notice */
    struct footprint taking, awaited; /* of a lock; of a lock or a join that could have blocked */
    /* A read of the thread's own store. Only writes that follow that store's flush can spoil it. */
    struct use forwarded;
    uint32_t forwarded_store; /* or NO_STORE */
    GArray *causes;
    bool only_looks;          /* it takes no lock, sets no timer and buffers no store */
    bool is_idle;             /* part of a turn of a spin that might as well not have been taken */
    uint32_t woken_by;        /* NO_EVENT, unless its thread had been waiting for a change to... */
    struct footprint watched; /* ...this */
    GArray *clock;            /* by actor: one more than its latest event that must come first */
};

enum option_state { OPTION_OPEN, OPTION_WANTED, OPTION_TAKEN, OPTION_ASLEEP };

/* An actor that is enabled at a node. It is asleep if an earlier branch covers its going first. */
struct option {
    uint32_t actor;
    enum option_state state;
    struct footprint *uses; /* in any run so far; owned when taken, and borrowed when asleep */
};

struct answer {
    uint64_t value, bound;
};

/* A state of the run. All but the event lasts for as long as runs pass through it. */
struct node {
    GArray *options;
    uint32_t chosen;  /* an index into them */
    GArray *answers;  /* to the choices within the event */
    uint32_t running; /* the actor that only a preemption takes off, or NO_ACTOR */
    uint32_t preemptions;
    struct event event;
};

struct store {
    uint32_t number, thread;
    struct use write;
    uint32_t made_at, flushed_at; /* events */
    uint32_t flush_order;         /* from 1; 0 while it is in its buffer */
    uint32_t earlier, later;      /* of its thread */
    bool is_gone;                 /* the engine has flushed it too */
};

/* A thread has come to a step. */
struct arrival {
    struct standing standing;
    uint32_t events; /* how many it had made */
};

enum waiting { NOT_WAITING, WAITING_IDLY, WAITING_CUT_SHORT };

struct actor {
    GArray *events;
    uint32_t cause;      /* of its next event, or NO_EVENT */
    uint32_t changed_at; /* the latest event of another's that changed what it would do next */

    /* For a thread. */
    bool leaves, has_awaited;
    struct use awaited; /* which its next event cannot begin without, if it has one */
    GArray *arrivals;
    uint32_t quiet_from;  /* the first arrival since it last changed anything */
    enum waiting waiting; /* for a change to `watched` */
    uint32_t loop_from;   /* the arrival that began the last turn of that loop */
    uint32_t woken_by;    /* or NO_EVENT */
    struct footprint watched;
    uint32_t oldest_store, newest_store; /* the first is NO_STORE when its buffer is empty */
    uint32_t spurious_wakes;
    uint64_t numbers; /* random ones, so far */
};

struct path {
    GPtrArray *nodes; /* those past `length` are kept for their memory */
    uint32_t length;
    uint32_t preemptions_max; /* or NO_BOUND */
    bool bound_was_reached;
    uint32_t gaps; /* a bit for each */

    /* Of the present run. */
    uint32_t event_count;
    GPtrArray *actors;
    uint32_t actor_count;
    GArray *stores;
    uint32_t flushes;
};

void path_init(struct path *path, uint32_t preemptions_max);
void path_clear(struct path *path);
void path_begin_run(struct path *path);
struct actor *path_actor(struct path *path, uint32_t actor); /* made if need be */
/* The node after the latest event, which has no options if the path has not been there. */
struct node *path_next_node(struct path *path);
struct event *path_add_event(struct path *path, uint32_t actor);
void path_drop_event(struct path *path);
void path_add_cause(struct path *path, uint32_t cause, bool is_race); /* to the latest event */
void path_shorten(struct path *path, uint32_t length);
void path_note_gap(struct path *path, enum gap gap);

/* Moves to the last branch that has yet to be taken, or else empties the path. */
void path_branch(struct path *path);
uint64_t path_count_branches(const struct path *path);

struct option *node_option(const struct node *node, uint32_t actor); /* or NULL */
bool node_allows(const struct path *path, const struct node *node, uint32_t actor);
void node_want(struct path *path, struct node *node, struct option *option);
void node_want_all(struct path *path, struct node *node);

/* Adds all that the event used. */
void event_add_uses(const struct event *event, struct footprint *footprint);

static inline struct node *path_node(const struct path *path, uint32_t index)
{
    return path->nodes->pdata[index];
}

static inline struct event *path_event(const struct path *path, uint32_t index)
{
    return &path_node(path, index)->event;
}

static inline struct event *path_latest(const struct path *path)
{
    return path_event(path, path->event_count - 1);
}

static inline struct store *path_store(const struct path *path, uint32_t index)
{
    return &g_array_index(path->stores, struct store, index);
}

static inline bool path_is_bounded(const struct path *path)
{
    return path->preemptions_max != NO_BOUND;
}

static inline struct option *option_at(const struct node *node, uint32_t index)
{
    return &g_array_index(node->options, struct option, index);
}

static inline uint32_t actor_event(const struct actor *actor, uint32_t index)
{
    return g_array_index(actor->events, uint32_t, index);
}

static inline uint32_t actor_latest(const struct actor *actor)
{
    return actor->events->len ? actor_event(actor, actor->events->len - 1) : NO_EVENT;
}

#endif
