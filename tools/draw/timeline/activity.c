#include "draw/timeline/activity.h"

#include "explain/words.h"
#include "symbols/symbols.h"

#include <math.h>

#define INTERVAL_WIDTH_MIN 28.0
#define SPAN_WIDTH_MIN 1.5
#define PREEMPTED_SHARE_MIN 0.1
#define CROWD_WIDTH 30.0

enum { PLACES = 1 << 16, COUNTERS_MAX = 64, SPAN_ROWS = 2, CROWD_ARROWS = 4 };

struct thread_progress {
    enum thread_state state;
    struct state_interval since_step;
};

struct gathering {
    struct activity *activity;
    const struct explanation *explanation;
    const struct axis *axis;
    const struct lanes *lanes;
    const struct run_result *facts;
    struct instant now;
    uint32_t stretch;
    double x;
    int64_t time_ns; /* held within the window */
    struct thread_progress *threads;
    uint64_t *queues;
    struct playback *playback;
    struct drawn_step *places; /* of recent steps */
    uint32_t process;
};

static uint32_t column_at(const struct activity *activity, double x)
{
    return MIN((uint32_t)(x / COLUMN_WIDTH), activity->column_count - 1);
}

static void fill_to(const struct activity *activity, struct lane_activity *lane, double x)
{
    for (uint32_t column = column_at(activity, lane->x); lane->x < x; column++) {
        double end = column + 1 < activity->column_count ? fmin(x, (column + 1) * COLUMN_WIDTH) : x;
        for (int state = 0; state < THREAD_ENDED; state++)
            lane->share[column][state] +=
                (float)(lane->in_state[state] * (end - lane->x) / COLUMN_WIDTH);
        lane->x = end;
    }
}

/* While an interval is open, its length and steps hold the time and the step at which it began. */
static struct state_interval closed(const struct gathering *gathering,
                                    struct state_interval interval)
{
    interval.to_x = gathering->x;
    interval.length_ns = gathering->time_ns - interval.length_ns;
    interval.steps = gathering->now.step - interval.steps;
    return interval;
}

/* The thread has taken no step since the wait began, so its backtrace is still that of the time. */
static void name_wait(const struct run_result *facts, struct state_interval *interval)
{
    const struct step *step = &interval->step;
    struct source_frame frame = symbols_at(facts, step->thread, step->pc);
    if (frame.library)
        frame = symbols_at_stack(facts, step->thread, &facts->threads[step->thread].stack);
    interval->function = frame.library ? NULL : frame.function;
    if (step->address && step->kind != STEP_JOIN)
        interval->name = symbols_variable(facts, step->address, step->size);
}

static void end_interval(const struct gathering *gathering, struct lane_activity *lane)
{
    struct state_interval interval = closed(gathering, lane->interval);
    if (interval.state != THREAD_ENDED && interval.to_x - interval.from_x >= INTERVAL_WIDTH_MIN) {
        if (interval.state == THREAD_SPINNING || interval.state == THREAD_BLOCKED)
            name_wait(gathering->facts, &interval);
        g_array_append_val(lane->intervals, interval);
    }
}

static void note_state(struct gathering *gathering, uint32_t index, const struct trace_event *event)
{
    struct lane_activity *lane = &gathering->activity->lanes[index];
    enum thread_state *state = &gathering->threads[event->step.thread].state;
    if (*state == event->state)
        return;
    fill_to(gathering->activity, lane, gathering->x);
    uint8_t *changes = &lane->changes[column_at(gathering->activity, gathering->x)];
    *changes = (uint8_t)MIN(*changes + 1, UINT8_MAX);
    lane->in_state[*state]--;
    lane->in_state[event->state]++;
    *state = event->state;
    if (lanes_at(gathering->lanes, index)->size > 1)
        return;
    end_interval(gathering, lane);
    lane->interval = (struct state_interval){.from_x = gathering->x,
                                             .length_ns = gathering->time_ns,
                                             .steps = gathering->now.step,
                                             .state = event->state,
                                             .step = event->step};
}

static struct state_interval interval_from_here(const struct gathering *gathering,
                                                enum thread_state state)
{
    return (struct state_interval){.from_x = gathering->x,
                                   .length_ns = gathering->time_ns,
                                   .steps = gathering->now.step,
                                   .state = state};
}

/* Goes back over the computation that has just ended, which was told as running throughout. */
static void note_preemption(struct gathering *gathering, uint32_t thread, int64_t preempted_ns)
{
    struct activity *activity = gathering->activity;
    uint32_t index = gathering->lanes->of_thread[thread];
    struct state_interval open = gathering->threads[thread].since_step;
    struct state_interval work = closed(gathering, open);
    double share = fmin((double)preempted_ns / (double)MAX(work.length_ns, 1), 1);
    if (index == NO_LANE || share < PREEMPTED_SHARE_MIN || !gathering->facts->physical)
        return;
    struct lane_activity *lane = &activity->lanes[index];
    bool alone = lanes_at(gathering->lanes, index)->size == 1;
    fill_to(activity, lane, gathering->x);
    for (uint32_t column = column_at(activity, work.from_x);
         column <= column_at(activity, work.to_x); column++) {
        double covered =
            fmin(work.to_x / COLUMN_WIDTH, column + 1) - fmax(work.from_x / COLUMN_WIDTH, column);
        float moved = (float)(share * fmax(covered, 0));
        lane->preempted[column] += moved;
        lane->share[column][THREAD_RUNNING] -= alone ? 0 : moved;
        lane->share[column][THREAD_STARVED] += alone ? 0 : moved;
    }
    if (!alone || lane->interval.state != THREAD_RUNNING)
        return;
    work.preempted_ns = MIN(preempted_ns, work.length_ns);
    if (work.to_x - work.from_x < INTERVAL_WIDTH_MIN)
        return;
    struct state_interval earlier = lane->interval;
    earlier.to_x = open.from_x;
    earlier.length_ns = open.length_ns - earlier.length_ns;
    earlier.steps = open.steps - earlier.steps;
    if (earlier.to_x - earlier.from_x >= INTERVAL_WIDTH_MIN)
        g_array_append_val(lane->intervals, earlier);
    g_array_append_val(lane->intervals, work);
    lane->interval = interval_from_here(gathering, THREAD_RUNNING);
}

static void end_span(const struct gathering *gathering, struct lane_activity *lane)
{
    if (lane->span_depth == 0 || --lane->span_depth >= SPAN_ROWS)
        return;
    struct state_interval span = closed(gathering, lane->open_spans[lane->span_depth]);
    if (span.to_x - span.from_x >= SPAN_WIDTH_MIN)
        g_array_append_val(lane->spans, span);
}

static void begin_span(const struct gathering *gathering, struct lane_activity *lane,
                       const char *name)
{
    if (lane->span_depth < SPAN_ROWS)
        lane->open_spans[lane->span_depth] =
            (struct state_interval){.from_x = gathering->x,
                                    .length_ns = gathering->time_ns,
                                    .steps = gathering->now.step,
                                    .name = g_intern_string(name),
                                    .depth = lane->span_depth};
    lane->span_depth++;
}

static void add_arrow(struct activity *activity, struct arrow arrow)
{
    uint32_t near = 0;
    for (uint32_t i = activity->arrow_count; i-- > 0; near++) {
        const struct arrow *other = &activity->arrows[i];
        if (arrow.to.x - other->to.x >= CROWD_WIDTH)
            break;
        if (other->from.thread == arrow.from.thread && other->to.thread == arrow.to.thread &&
            arrow.to.x - other->to.x < COLUMN_WIDTH)
            return;
    }
    if (near >= CROWD_ARROWS) {
        activity->too_many_arrows = true;
        for (uint32_t i = 1; i <= near; i++)
            activity->arrows[activity->arrow_count - i].crowded = true;
    } else if (activity->arrow_count < ARROWS_MAX) {
        arrow.crowded = near > 0 && activity->arrows[activity->arrow_count - 1].crowded;
        activity->arrows[activity->arrow_count++] = arrow;
    }
}

static bool is_in_window(const struct gathering *gathering)
{
    const struct history *history = gathering->explanation->history;
    return history->begin.order < gathering->now.order && gathering->now.order < history->end.order;
}

static void note_step(struct gathering *gathering, uint32_t lane, const struct step_record *record)
{
    struct activity *activity = gathering->activity;
    if (!is_in_window(gathering) || lanes_at(gathering->lanes, lane)->size > 1)
        return;
    activity->lanes[lane].stepped[column_at(activity, gathering->x)] = true;
    uint64_t news = record_news(record);
    if (!news && !step_writes(record->step.kind) && record->step.address)
        return;
    struct drawn_step here = {record->at, record->step.thread, gathering->x,
                              symbols_at(gathering->facts, record->step.thread, record->step.pc)};
    const struct drawn_step *from = &gathering->places[news % PLACES];
    if (news && from->at.step == news && !gathering->axis->anchors[gathering->stretch].folded)
        add_arrow(activity, (struct arrow){*from, here, false});
    gathering->places[record->index % PLACES] = here;
}

static void gauge_set(const struct gathering *gathering, struct gauge *gauge, uint64_t value)
{
    const struct history *history = gathering->explanation->history;
    uint32_t column = column_at(gathering->activity, gathering->x);
    if (gathering->now.order > history->end.order)
        return;
    while (gauge->column < column)
        gauge->highest[++gauge->column] = gauge->value;
    gauge->value = value;
    bool before = gathering->now.order <= history->begin.order;
    gauge->highest[column] = before ? value : MAX(gauge->highest[column], value);
    gauge->peak = before ? value : MAX(gauge->peak, value);
}

static void note_queue(struct gathering *gathering, const struct trace_event *event)
{
    const struct run_result *facts = gathering->facts;
    if (event->cpu >= facts->cpu_count || facts->cpus[event->cpu].process != NO_PROCESS)
        return;
    struct gauge *queue = &gathering->activity->queue;
    gauge_set(gathering, queue, queue->value + event->value - gathering->queues[event->cpu]);
    gathering->queues[event->cpu] = event->value;
}

static void note_counter(struct gathering *gathering, const struct trace_event *event)
{
    GPtrArray *counters = gathering->activity->counters;
    if (gathering->facts->threads[event->step.thread].process != gathering->process)
        return;
    struct gauge *gauge = NULL;
    for (guint i = 0; !gauge && i < counters->len; i++)
        if (g_str_equal(((struct gauge *)counters->pdata[i])->name, event->text))
            gauge = counters->pdata[i];
    if (!gauge && event->capacity && counters->len < COUNTERS_MAX) {
        gauge = g_new0(struct gauge, 1);
        gauge->name = g_intern_string(event->text);
        g_ptr_array_add(counters, gauge);
    }
    if (gauge) {
        gauge->capacity = MAX(gauge->capacity, event->capacity);
        gauge_set(gathering, gauge, event->value);
    }
}

static void advance(struct gathering *gathering)
{
    const struct history *history = gathering->explanation->history;
    gathering->x =
        fmax(gathering->x, axis_x_from(gathering->axis, gathering->now, &gathering->stretch));
    gathering->time_ns =
        CLAMP(gathering->now.time_ns, history->begin.time_ns, history->end.time_ns);
}

static void observe(void *self, const struct trace_event *event)
{
    struct gathering *gathering = self;
    if (gathering->now.order + 1 >= gathering->explanation->history->end.order)
        return;
    const struct step_record *record = playback_follow(gathering->playback, event);
    gathering->now = gathering->playback->now;
    advance(gathering);
    if (event->kind == TRACE_RUN_QUEUE)
        note_queue(gathering, event);
    if (event->step.thread >= gathering->facts->thread_count)
        return;
    if (event->kind == TRACE_COUNTER)
        note_counter(gathering, event);
    if (record && record->preempted_ns)
        note_preemption(gathering, event->step.thread, record->preempted_ns);
    if (record)
        gathering->threads[event->step.thread].since_step =
            interval_from_here(gathering, THREAD_RUNNING);
    uint32_t lane = gathering->lanes->of_thread[event->step.thread];
    if (lane == NO_LANE)
        return;
    bool alone = lanes_at(gathering->lanes, lane)->size == 1;
    if (record)
        note_step(gathering, lane, record);
    else if (event->kind == TRACE_STATE)
        note_state(gathering, lane, event);
    else if (event->kind == TRACE_SPAN_BEGIN && alone)
        begin_span(gathering, &gathering->activity->lanes[lane], event->text);
    else if (event->kind == TRACE_SPAN_END && alone)
        end_span(gathering, &gathering->activity->lanes[lane]);
}

static void finish(struct gathering *gathering)
{
    struct activity *activity = gathering->activity;
    gathering->now = gathering->explanation->history->end;
    advance(gathering);
    for (uint32_t i = 0; i < gathering->facts->thread_count; i++)
        note_preemption(gathering, i,
                        playback_preempted_ns(gathering->playback, i, gathering->time_ns));
    for (uint32_t i = 0; i < activity->lane_count; i++) {
        struct lane_activity *lane = &activity->lanes[i];
        fill_to(activity, lane, gathering->x);
        end_interval(gathering, lane);
        while (lane->span_depth > 0)
            end_span(gathering, lane);
    }
    gauge_set(gathering, &activity->queue, activity->queue.value);
    for (guint i = 0; i < activity->counters->len; i++) {
        struct gauge *gauge = activity->counters->pdata[i];
        gauge_set(gathering, gauge, gauge->value);
    }
}

static struct activity *activity_new(const struct axis *axis, const struct lanes *lanes)
{
    struct activity *activity = g_new0(struct activity, 1);
    activity->lane_count = lanes->list->len;
    activity->lanes = g_new0(struct lane_activity, activity->lane_count);
    activity->column_count = MIN((uint32_t)(axis->width / COLUMN_WIDTH), COLUMNS_MAX);
    activity->counters = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < activity->lane_count; i++) {
        struct lane_activity *lane = &activity->lanes[i];
        lane->intervals = g_array_new(FALSE, FALSE, sizeof(struct state_interval));
        lane->spans = g_array_new(FALSE, FALSE, sizeof(struct state_interval));
        lane->interval.state = THREAD_ENDED;
        lane->in_state[THREAD_ENDED] = lanes_at(lanes, i)->size;
    }
    return activity;
}

struct activity *activity_gather(const struct view_run *run, const struct explanation *explanation,
                                 const struct axis *axis, const struct lanes *lanes)
{
    g_autoptr(playback_t) playback = playback_new(explanation->facts);
    const struct run_result *facts = playback->facts;
    g_autofree struct thread_progress *threads =
        g_new0(struct thread_progress, facts->thread_count + 1);
    for (uint32_t i = 0; i < facts->thread_count; i++)
        threads[i].state = THREAD_ENDED;
    g_autofree uint64_t *queues = g_new0(uint64_t, facts->cpu_count + 1);
    g_autofree struct drawn_step *places = g_new0(struct drawn_step, PLACES);
    struct gathering gathering = {
        .activity = activity_new(axis, lanes),
        .explanation = explanation,
        .axis = axis,
        .lanes = lanes,
        .facts = facts,
        .threads = threads,
        .queues = queues,
        .playback = playback,
        .places = places,
        .process =
            explanation->culprit != NO_THREAD ? facts->threads[explanation->culprit].process : 0,
    };
    run->repeat(run->self, &(struct observer){&gathering, observe});
    finish(&gathering);
    return gathering.activity;
}

void activity_free(struct activity *activity)
{
    for (uint32_t i = 0; i < activity->lane_count; i++) {
        g_array_unref(activity->lanes[i].intervals);
        g_array_unref(activity->lanes[i].spans);
    }
    g_ptr_array_unref(activity->counters);
    g_free(activity->lanes);
    g_free(activity);
}
