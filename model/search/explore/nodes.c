/* Under a bound on preemptions, an actor may sleep only if moving it forward costs no preemption.
 * That holds for one step of the running thread, and for the whole of another thread's turn. */
#include "search/explore/nodes.h"

#include "search/explore/buffers.h"

static uint32_t chosen_actor(const struct node *node)
{
    return option_at(node, node->chosen)->actor;
}

static bool preempts(const struct node *node, uint32_t actor)
{
    return node->running != NO_ACTOR && actor_is_thread(actor) && actor != node->running;
}

/* Whether the branch in which it went first had as many preemptions left as the present one. */
static bool may_sleep(const struct path *path, const struct node *node, const struct option *option)
{
    return !path_is_bounded(path) || option->state == OPTION_ASLEEP ||
           !preempts(node, option->actor) || preempts(node, chosen_actor(node));
}

static void want_first(struct path *path, struct node *node, struct option *option)
{
    if (path_is_bounded(path))
        node_want_all(path, node);
    else
        node_want(path, node, option);
}

static bool is_disturbed(struct path *path, const struct option *sleeper)
{
    struct event *event = path_latest(path);
    if (actors_are_partners(event->actor, sleeper->actor))
        return false;
    /* A flush in the middle of the sleeper's turn would cost no preemption. */
    if (path_is_bounded(path) && buffers_latest_conflict(path, sleeper->uses))
        return true;
    return footprints_conflict(&event->uses, sleeper->uses) ||
           buffers_read_is_spoilt(path, event, sleeper->uses, path->event_count);
}

static void inherit(struct path *path, struct node *node, uint32_t idle_from)
{
    uint32_t latest = path->event_count - 1;
    struct node *parent = path_node(path, latest);
    /* What the event has ruled out will not show in a race. */
    for (guint i = 0; i < parent->options->len; i++) {
        struct option *option = option_at(parent, i);
        if (i != parent->chosen && (!node_option(node, option->actor) ||
                                    path_actor(path, option->actor)->changed_at == latest))
            want_first(path, parent, option);
    }

    parent = idle_from == NO_EVENT ? parent : path_node(path, idle_from);
    for (guint i = 0; i < parent->options->len; i++) {
        const struct option *sleeper = option_at(parent, i);
        struct option *option = node_option(node, sleeper->actor);
        if (i == parent->chosen || !option || !sleeper->uses || !may_sleep(path, parent, sleeper) ||
            path_actor(path, sleeper->actor)->changed_at == latest ||
            (idle_from == NO_EVENT && is_disturbed(path, sleeper)))
            continue;
        option->state = OPTION_ASLEEP;
        option->uses = sleeper->uses;
    }
}

/* A flush, or else the running thread, or else the first. */
static struct option *plainest(struct path *path, const struct node *node)
{
    struct option *best = NULL;
    for (guint i = 0; i < node->options->len; i++) {
        struct option *option = option_at(node, i);
        if (option->state != OPTION_OPEN)
            continue;
        if (actor_is_buffer(option->actor) || option->actor == node->running)
            return option;
        if (!best && node_allows(path, node, option->actor))
            best = option;
    }
    return best;
}

bool nodes_add(struct path *path, const struct new_node *wanted)
{
    struct node *node = path_next_node(path);
    const struct node *parent = path->length ? path_node(path, path->length - 1) : NULL;
    path->length++;
    for (guint i = 0; i < wanted->enabled->len; i++) {
        struct option option = {.actor = g_array_index(wanted->enabled, uint32_t, i)};
        g_array_append_val(node->options, option);
    }
    node->running = wanted->running;
    node->preemptions = 0;
    if (parent && !wanted->is_blocked) {
        node->preemptions = parent->preemptions + preempts(parent, chosen_actor(parent));
        inherit(path, node, wanted->idle_from);
    }

    struct option *option = plainest(path, node);
    if (!option) {
        node_want_all(path, node); /* which notes whether the bound is to blame */
        node->chosen = 0;
        return false;
    }
    option->state = OPTION_TAKEN;
    node->chosen = (uint32_t)(option - option_at(node, 0));
    if (path_is_bounded(path) && !wanted->is_blocked && node->running == NO_ACTOR &&
        actor_is_thread(option->actor))
        node_want_all(path, node);
    return true;
}

static void learn(struct node *node, const struct event *event)
{
    struct option *option = option_at(node, node->chosen);
    if (!option->uses)
        option->uses = g_new0(struct footprint, 1);
    event_add_uses(event, option->uses);
}

static bool begins_turn(const struct path *path, uint32_t index)
{
    const struct node *node = path_node(path, index);
    return actor_is_thread(chosen_actor(node)) && chosen_actor(node) != node->running;
}

static void learn_turn(struct path *path, uint32_t first)
{
    struct node *node = path_node(path, first);
    for (uint32_t i = first + 1; i < path->event_count; i++) {
        const struct event *event = path_event(path, i);
        if (event->actor == ACTOR_CLOCK || (i < path->length && begins_turn(path, i)) ||
            (actor_is_thread(event->actor) && event->actor != node->event.actor))
            return;
        learn(node, event);
    }
}

void nodes_learn(struct path *path, uint32_t first)
{
    for (uint32_t i = first; i < path->length; i++)
        learn(path_node(path, i), path_event(path, i));
    if (!path_is_bounded(path) || first >= path->length)
        return;
    while (first > 0 && !begins_turn(path, first))
        first--;
    for (uint32_t i = first; i < path->length; i++)
        if (begins_turn(path, i))
            learn_turn(path, i);
}

void nodes_put_off_last(struct path *path)
{
    struct node *node = path_node(path, path->length - 1);
    for (guint i = 0; i < node->options->len; i++) {
        struct option *option = option_at(node, i);
        if (option->state == OPTION_OPEN || option->state == OPTION_WANTED) {
            want_first(path, node, option);
            return;
        }
    }
}
