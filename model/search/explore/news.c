#include "search/explore/news.h"

#include "search/explore/buffers.h"

static struct actor *running_actor(const struct walk *walk)
{
    return path_actor(walk->path, walk->running);
}

/* Loops that take turns at a lock, a timer or a futile update must not keep waking one another. */
static void add_use(struct event *event, struct use use)
{
    footprint_add(&event->uses, &use);
    if (use.resource == RESOURCE_TAKING)
        footprint_add(&event->taking, &use);
    if (use.resource == RESOURCE_TAKING || use.resource == RESOURCE_RELEASE ||
        use.resource == RESOURCE_READERS_RELEASE || use.resource == RESOURCE_TIMERS) {
        event->only_looks = false;
        return;
    }
    use.kind = use.is_futile ? USE_READ : use.kind;
    footprint_add(&event->shown, &use);
}

void news_end_transition(struct walk *walk)
{
    if (walk->write.size)
        add_use(path_latest(walk->path), walk->write);
    walk->write.size = 0;
}

/* Whether the thread's standing could hide that it has done this. */
static bool is_progress(const struct use *use)
{
    if (use->resource == RESOURCE_MEMORY)
        return use->kind != USE_READ && !use->is_local && !use->is_futile;
    return use->resource == RESOURCE_PROGRESS || use->resource == RESOURCE_SYSTEM ||
           use->resource == RESOURCE_THREAD_LIST || use->resource == RESOURCE_EVERYTHING;
}

static void on_used(void *self, const struct use *use)
{
    struct walk *walk = self;
    if (!walk_keeps_uses(walk))
        return;
    walk->has_timers |= use->resource == RESOURCE_CLOCK || use->resource == RESOURCE_TIMERS;
    walk->has_system_calls |= use->resource == RESOURCE_SYSTEM;
    struct event *event = path_latest(walk->path);
    struct use read = {use->resource, USE_READ, use->address, .size = use->size};
    news_end_transition(walk);
    if (is_progress(use))
        loops_note_progress(running_actor(walk));
    if (use->kind == USE_AWAIT) {
        footprint_add(&event->awaited, &read);
    } else if (use->kind == USE_ARRIVE) {
        running_actor(walk)->awaited = *use;
        running_actor(walk)->has_awaited = true;
        /* A thread that comes too early blocks, and so gives way with no preemption. */
        if (path_is_bounded(walk->path))
            footprint_add(&event->uses, &read);
    } else if (use->resource == RESOURCE_MEMORY && use->kind == USE_WRITE) {
        walk->write = *use;
    } else if (use->resource != RESOURCE_MEMORY || use->kind != USE_READ ||
               !buffers_forward(walk->path, use)) {
        add_use(event, *use);
    }
}

static void on_woke(void *self, const struct step *step)
{
    struct walk *walk = self;
    walk->is_alone &= step->thread == 0;
    if (!walk_keeps_uses(walk) || path_latest(walk->path)->actor == actor_of_thread(step->thread))
        return;
    struct actor *actor = path_actor(walk->path, actor_of_thread(step->thread));
    /* Any other step looks for itself at what it waited for, and that orders it. */
    if (step->kind == STEP_START || step->kind == STEP_RESUME)
        actor->cause = walk->path->event_count - 1;
    actor->changed_at = walk->path->event_count - 1;
}

static void on_leaves(void *self)
{
    struct walk *walk = self;
    if (walk_keeps_uses(walk))
        running_actor(walk)->leaves = true;
}

static void on_buffered(void *self, uint32_t store)
{
    struct walk *walk = self;
    if (walk_keeps_uses(walk))
        buffers_add(walk->path, thread_of_actor(walk->running), store, &walk->write);
    walk->write.size = 0;
}

static void on_flushed(void *self, uint32_t store, bool is_premature)
{
    struct walk *walk = self;
    if (walk_keeps_uses(walk))
        buffers_note_gone(walk->path, store, is_premature);
}

static void on_gap(void *self, enum gap gap)
{
    struct walk *walk = self;
    if (walk_keeps_uses(walk) && !(gap == GAP_COUNTED_LOOP && walk_is_in_idle_gap(walk)))
        path_note_gap(walk->path, gap);
}

void news_fill(struct tracker *tracker)
{
    tracker->used = on_used;
    tracker->woke = on_woke;
    tracker->leaves = on_leaves;
    tracker->buffered = on_buffered;
    tracker->flushed = on_flushed;
    tracker->gap = on_gap;
}
