#include "explain/sight.h"

struct sight {
    uint64_t waker;  /* the step that started or woke the thread, until it acts on that */
    uint64_t newest; /* the latest step of any other thread that it knows of */
    uint64_t last;   /* its own latest step */
    enum step_kind last_kind;
    int64_t last_ns, work_ns;
    bool is_starved;
    int64_t starved_since_ns, starved_ns;
};

GArray *sights_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(struct sight));
}

static struct sight *sight_of(GArray *sights, uint32_t thread)
{
    if (thread >= sights->len)
        g_array_set_size(sights, thread + 1);
    return &g_array_index(sights, struct sight, thread);
}

static uint64_t told_source(GArray *sights, const struct trace_event *event)
{
    enum step_kind kind = event->step.kind;
    if (event->other == NO_THREAD || kind == STEP_SPAWN || kind == STEP_WRITE || kind == STEP_STORE)
        return 0;
    if (kind == STEP_JOIN)
        return sight_of(sights, event->other)->last;
    return event->index - (uint32_t)((uint32_t)event->index - event->other_index);
}

/* A spin's own read tells what woke it; other waits have only their waker. */
static bool ends_a_wait(const struct sight *sight, enum step_kind kind)
{
    return kind == STEP_START || kind == STEP_LOCK || kind == STEP_WAIT ||
           (kind == STEP_RESUME && sight->last_kind != STEP_SLEEP &&
            sight->last_kind != STEP_COMPUTE);
}

int64_t sights_preempted_so_far(GArray *sights, uint32_t thread, int64_t now_ns)
{
    const struct sight *sight = sight_of(sights, thread);
    if (sight->last_kind != STEP_COMPUTE || sight->is_starved)
        return 0;
    return MAX(0, now_ns - sight->last_ns - sight->starved_ns - sight->work_ns);
}

static struct glimpse follow_step(GArray *sights, const struct trace_event *event)
{
    uint32_t thread = event->step.thread;
    struct glimpse glimpse = {.source = told_source(sights, event)};
    bool foreign = event->other != thread;
    struct sight *sight = sight_of(sights, thread);
    if (!glimpse.source && ends_a_wait(sight, event->step.kind)) {
        glimpse.source = sight->waker;
        foreign = true;
    }
    if (foreign && glimpse.source > sight->newest)
        sight->newest = glimpse.news = glimpse.source;
    if (event->step.kind == STEP_RESUME)
        glimpse.preempted_ns = sights_preempted_so_far(sights, thread, event->time_ns);
    glimpse.starved_ns = sight->starved_ns + glimpse.preempted_ns;
    *sight = (struct sight){.newest = sight->newest,
                            .last = event->index,
                            .last_kind = event->step.kind,
                            .last_ns = event->time_ns,
                            .work_ns = (int64_t)event->value};
    return glimpse;
}

struct glimpse sights_follow(GArray *sights, const struct trace_event *event)
{
    uint32_t thread = event->step.thread;
    if (thread == NO_THREAD)
        return (struct glimpse){0};
    bool starts = event->kind == TRACE_STEP && event->step.kind == STEP_SPAWN;
    if ((starts || event->kind == TRACE_WAKE) && event->other != NO_THREAD &&
        event->other != thread) {
        uint64_t waker = starts ? event->index : sight_of(sights, thread)->last;
        sight_of(sights, event->other)->waker = waker;
    }
    if (event->kind == TRACE_STATE) {
        struct sight *sight = sight_of(sights, thread);
        sight->starved_ns += sight->is_starved ? event->time_ns - sight->starved_since_ns : 0;
        sight->is_starved = event->state == THREAD_STARVED;
        sight->starved_since_ns = event->time_ns;
    }
    return event->kind == TRACE_STEP ? follow_step(sights, event) : (struct glimpse){0};
}
