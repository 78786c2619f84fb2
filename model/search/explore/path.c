#include "search/explore/path.h"

static void free_node(gpointer pointer)
{
    struct node *node = pointer;
    g_array_unref(node->options);
    g_array_unref(node->answers);
    g_array_unref(node->event.causes);
    g_array_unref(node->event.clock);
    footprint_free(&node->event.uses);
    footprint_free(&node->event.shown);
    footprint_free(&node->event.taking);
    footprint_free(&node->event.awaited);
    footprint_free(&node->event.watched);
    g_free(node);
}

static void free_actor(gpointer pointer)
{
    struct actor *actor = pointer;
    g_array_unref(actor->events);
    g_array_unref(actor->arrivals);
    footprint_free(&actor->watched);
    g_free(actor);
}

void path_init(struct path *path, uint32_t preemptions_max)
{
    *path = (struct path){.nodes = g_ptr_array_new_with_free_func(free_node),
                          .preemptions_max = preemptions_max,
                          .actors = g_ptr_array_new_with_free_func(free_actor),
                          .stores = g_array_new(FALSE, FALSE, sizeof(struct store))};
}

void path_clear(struct path *path)
{
    path_shorten(path, 0);
    g_ptr_array_unref(path->nodes);
    g_ptr_array_unref(path->actors);
    g_array_unref(path->stores);
}

void path_begin_run(struct path *path)
{
    path->event_count = path->actor_count = path->flushes = 0;
    g_array_set_size(path->stores, 0);
}

struct actor *path_actor(struct path *path, uint32_t actor)
{
    for (; path->actor_count <= actor; path->actor_count++) {
        if (path->actor_count == path->actors->len) {
            struct actor *added = g_new0(struct actor, 1);
            added->events = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            added->arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
            g_ptr_array_add(path->actors, added);
        }
        struct actor *fresh = path->actors->pdata[path->actor_count];
        *fresh = (struct actor){.events = g_array_set_size(fresh->events, 0),
                                .cause = NO_EVENT,
                                .changed_at = NO_EVENT,
                                .arrivals = g_array_set_size(fresh->arrivals, 0),
                                .woken_by = NO_EVENT,
                                .watched = fresh->watched,
                                .oldest_store = NO_STORE,
                                .newest_store = NO_STORE};
    }
    return path->actors->pdata[actor];
}

struct node *path_next_node(struct path *path)
{
    if (path->event_count == path->nodes->len) {
        struct node *node = g_new0(struct node, 1);
        node->options = g_array_new(FALSE, FALSE, sizeof(struct option));
        node->answers = g_array_new(FALSE, FALSE, sizeof(struct answer));
        node->event.causes = g_array_new(FALSE, FALSE, sizeof(struct cause));
        node->event.clock = g_array_new(FALSE, TRUE, sizeof(uint32_t));
        g_ptr_array_add(path->nodes, node);
    }
    return path_node(path, path->event_count);
}

struct event *path_add_event(struct path *path, uint32_t actor)
{
    struct event *event = &path_next_node(path)->event;
    struct actor *maker = path_actor(path, actor);
    event->actor = actor;
    event->kind = STEP_CALL;
    event->forwarded_store = NO_STORE;
    event->woken_by = NO_EVENT;
    event->only_looks = true;
    event->is_idle = false;
    footprint_clear(&event->uses);
    footprint_clear(&event->shown);
    footprint_clear(&event->taking);
    footprint_clear(&event->awaited);
    g_array_set_size(event->causes, 0);
    g_array_append_val(maker->events, path->event_count);
    path->event_count++;
    path_add_cause(path, maker->cause, false);
    maker->cause = NO_EVENT;
    return event;
}

void path_drop_event(struct path *path)
{
    GArray *events = path_actor(path, path_latest(path)->actor)->events;
    g_array_set_size(events, events->len - 1);
    path->event_count--;
}

void path_add_cause(struct path *path, uint32_t cause, bool is_race)
{
    struct cause added = {cause, is_race};
    if (cause < path->event_count - 1)
        g_array_append_val(path_latest(path)->causes, added);
}

void path_shorten(struct path *path, uint32_t length)
{
    while (path->length > length) {
        struct node *node = path_node(path, --path->length);
        for (guint i = 0; i < node->options->len; i++) {
            struct option *option = option_at(node, i);
            if (option->state == OPTION_TAKEN && option->uses) {
                footprint_free(option->uses);
                g_free(option->uses);
            }
        }
        g_array_set_size(node->options, 0);
        g_array_set_size(node->answers, 0);
    }
}

void path_note_gap(struct path *path, enum gap gap)
{
    path->gaps |= 1U << gap;
}

static bool branch_at(struct node *node)
{
    for (guint i = node->answers->len; i-- > 0;) {
        struct answer *answer = &g_array_index(node->answers, struct answer, i);
        if (answer->value + 1 < answer->bound) {
            answer->value++;
            g_array_set_size(node->answers, i + 1);
            return true;
        }
    }
    for (guint i = 0; i < node->options->len; i++) {
        if (option_at(node, i)->state == OPTION_WANTED) {
            option_at(node, i)->state = OPTION_TAKEN;
            node->chosen = i;
            g_array_set_size(node->answers, 0);
            return true;
        }
    }
    return false;
}

void path_branch(struct path *path)
{
    while (path->length > 0 && !branch_at(path_node(path, path->length - 1)))
        path_shorten(path, path->length - 1);
}

uint64_t path_count_branches(const struct path *path)
{
    uint64_t branches = 0;
    for (uint32_t i = 0; i < path->length; i++) {
        const struct node *node = path_node(path, i);
        for (guint j = 0; j < node->options->len; j++)
            branches += option_at(node, j)->state == OPTION_WANTED;
        for (guint j = 0; j < node->answers->len; j++) {
            struct answer answer = g_array_index(node->answers, struct answer, j);
            branches += answer.bound - answer.value - 1;
        }
    }
    return branches;
}

struct option *node_option(const struct node *node, uint32_t actor)
{
    for (guint i = 0; i < node->options->len; i++)
        if (option_at(node, i)->actor == actor)
            return option_at(node, i);
    return NULL;
}

bool node_allows(const struct path *path, const struct node *node, uint32_t actor)
{
    return node->preemptions < path->preemptions_max || node->running == NO_ACTOR ||
           node->running == actor || !actor_is_thread(actor);
}

void node_want(struct path *path, struct node *node, struct option *option)
{
    if (option->state != OPTION_OPEN)
        return;
    if (node_allows(path, node, option->actor))
        option->state = OPTION_WANTED;
    else
        path->bound_was_reached = true;
}

void node_want_all(struct path *path, struct node *node)
{
    for (guint i = 0; i < node->options->len; i++)
        node_want(path, node, option_at(node, i));
}

void event_add_uses(const struct event *event, struct footprint *footprint)
{
    footprint_add_all(footprint, &event->uses);
    if (event->forwarded_store != NO_STORE)
        footprint_add(footprint, &event->forwarded);
}
