#include "explain/playback.h"

struct thread_progress {
    struct step_record last;
    int64_t last_ns;
    uint64_t waker;  /* the step that started or woke the thread, until it acts on that */
    uint64_t newest; /* the latest step of any other thread that it knows of */
    bool is_starved;
    int64_t starved_since_ns, starved_ns;
    const char *spans[SPAN_DEPTH_MAX];
    uint32_t span_depth;
};

struct playback *playback_new(const struct run_result *facts)
{
    struct playback *playback = g_new0(struct playback, 1);
    playback->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_progress));
    playback->facts = facts ? facts_keep(facts) : NULL;
    for (uint32_t i = 0; facts && i < facts->thread_count; i++)
        ((struct thread_info *)playback->facts->threads)[i].stack.count = 0;
    return playback;
}

void playback_free(struct playback *playback)
{
    g_clear_pointer(&playback->facts, facts_free);
    g_array_unref(playback->threads);
    g_free(playback);
}

static struct thread_progress *progress_of(struct playback *playback, uint32_t thread)
{
    if (thread >= playback->threads->len)
        g_array_set_size(playback->threads, thread + 1);
    return &g_array_index(playback->threads, struct thread_progress, thread);
}

static uint64_t told_source(struct playback *playback, const struct trace_event *event)
{
    enum step_kind kind = event->step.kind;
    if (event->other == NO_THREAD || kind == STEP_SPAWN || kind == STEP_WRITE || kind == STEP_STORE)
        return 0;
    if (kind == STEP_JOIN)
        return progress_of(playback, event->other)->last.index;
    return event->index - (uint32_t)((uint32_t)event->index - event->other_index);
}

/* A spin's own read tells what woke it; other waits have only their waker. */
static bool ends_a_wait(enum step_kind previous, enum step_kind kind)
{
    return kind == STEP_START || kind == STEP_LOCK || kind == STEP_WAIT ||
           (kind == STEP_RESUME && previous != STEP_SLEEP && previous != STEP_COMPUTE);
}

int64_t playback_preempted_ns(struct playback *playback, uint32_t thread, int64_t now_ns)
{
    const struct thread_progress *progress = progress_of(playback, thread);
    if (progress->last.step.kind != STEP_COMPUTE || progress->is_starved)
        return 0;
    int64_t work_ns = (int64_t)progress->last.value;
    return MAX(0, now_ns - progress->last_ns - progress->starved_ns - work_ns);
}

int64_t playback_starved_ns(struct playback *playback, uint32_t thread, int64_t now_ns)
{
    const struct thread_progress *progress = progress_of(playback, thread);
    return progress->starved_ns + (progress->is_starved
                                       ? now_ns - progress->starved_since_ns
                                       : playback_preempted_ns(playback, thread, now_ns));
}

static const struct step_record *follow_step(struct playback *playback,
                                             const struct trace_event *event)
{
    uint32_t thread = event->step.thread;
    uint64_t source = told_source(playback, event);
    bool foreign = event->other != thread;
    struct thread_progress *progress = progress_of(playback, thread);
    if (!source && ends_a_wait(progress->last.step.kind, event->step.kind)) {
        source = progress->waker;
        foreign = true;
    }
    bool is_news = foreign && source > progress->newest;
    int64_t preempted_ns = event->step.kind == STEP_RESUME
                               ? playback_preempted_ns(playback, thread, event->time_ns)
                               : 0;
    uint32_t depth = MIN(progress->span_depth, SPAN_DEPTH_MAX);
    progress->last = (struct step_record){
        .at = playback->now,
        .index = event->index,
        .step = event->step,
        .value = event->value,
        .other = event->other,
        .stale = event->stale,
        .source = source,
        .last_news = is_news ? event->index : progress->last.last_news,
        .span = depth ? progress->spans[depth - 1] : NULL,
        .preempted_ns = preempted_ns,
        .starved_ns = progress->starved_ns + preempted_ns,
    };
    progress->last_ns = event->time_ns;
    progress->newest = is_news ? source : progress->newest;
    progress->waker = 0;
    progress->is_starved = false;
    progress->starved_ns = 0;
    return &progress->last;
}

static void follow_stack(struct run_result *facts, const struct trace_event *event)
{
    struct thread_info *thread = (struct thread_info *)&facts->threads[event->step.thread];
    if (event->kind == TRACE_STEP)
        thread->stack = event->stack;
    else if (event->kind == TRACE_STATE && event->state == THREAD_ENDED)
        thread->stack.count = 0;
}

const struct step_record *playback_follow(struct playback *playback,
                                          const struct trace_event *event)
{
    uint32_t thread = event->step.thread;
    playback->now = (struct instant){MAX(playback->now.time_ns, event->time_ns),
                                     playback->now.order + 1, event->index};
    if (thread == NO_THREAD)
        return NULL;
    if (playback->facts && thread < playback->facts->thread_count)
        follow_stack(playback->facts, event);
    bool starts = event->kind == TRACE_STEP && event->step.kind == STEP_SPAWN;
    if ((starts || event->kind == TRACE_WAKE) && event->other != NO_THREAD &&
        event->other != thread) {
        uint64_t waker = starts ? event->index : progress_of(playback, thread)->last.index;
        progress_of(playback, event->other)->waker = waker;
    }
    struct thread_progress *progress = progress_of(playback, thread);
    if (event->kind == TRACE_STATE) {
        if (progress->is_starved)
            progress->starved_ns += event->time_ns - progress->starved_since_ns;
        progress->is_starved = event->state == THREAD_STARVED;
        progress->starved_since_ns = event->time_ns;
    } else if (event->kind == TRACE_SPAN_BEGIN) {
        if (progress->span_depth < SPAN_DEPTH_MAX)
            progress->spans[progress->span_depth] = g_intern_string(event->text);
        progress->span_depth++;
    } else if (event->kind == TRACE_SPAN_END) {
        progress->span_depth -= progress->span_depth > 0;
    }
    return event->kind == TRACE_STEP ? follow_step(playback, event) : NULL;
}
