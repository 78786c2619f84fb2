#include "draw/perfetto.h"

#include "explain/words.h"
#include "support/files.h"
#include "support/json.h"
#include "symbols/symbols.h"

#include <string.h>

/* Each step that brings news is told; all steps are when there are no more than this. */
enum { ALL_STEPS_MAX = 20000, RECENT_STEPS = 1 << 16, TRACE_FORMAT_VERSION = 1 };

enum { SPAN_NAMES_MAX = 16 };

/* A thread has three tracks: its states, its spans and its steps. */
enum track { TRACK_STATES, TRACK_SPANS, TRACK_STEPS, TRACK_COUNT };

struct thread_track {
    enum thread_state state;
    int64_t since_ns;
    struct step step;
    uint32_t cpu;
    int64_t last_step_ns;
    const char *spans[SPAN_NAMES_MAX]; /* that are open */
    uint32_t open_spans;
    bool named[TRACK_COUNT];
};

struct recent_step {
    struct step_record record;
    int64_t time_ns;
    bool told;
};

struct writer {
    FILE *out;
    bool any_written;
    uint64_t flows;
    uint32_t first_pid, first_tid;
    const char *prefix; /* of process names */

    const struct view_window *window;
    const struct run_result *facts;
    const bool *shown;
    bool all_steps, begun, ended;
    int64_t begin_ns, now_ns;
    struct thread_track *threads;
    int64_t *cpu_free_ns;
    struct recent_step *recent;
    struct playback *playback;
};

static json_t *microseconds(int64_t time_ns)
{
    return json_real((double)time_ns / 1000);
}

static void emit(struct writer *writer, json_t *event)
{
    fputs(writer->any_written ? ",\n" : "\n", writer->out);
    writer->any_written = true;
    json_dumpf(event, writer->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static json_t *new_event(const char *phase, const char *name, uint32_t pid, uint32_t tid,
                         int64_t time_ns)
{
    return json_pack("{ss so sI sI so}", "ph", phase, "name", json_text(name), "pid",
                     (json_int_t)pid, "tid", (json_int_t)tid, "ts", microseconds(time_ns));
}

static void emit_name(struct writer *writer, const char *kind, uint32_t pid, uint32_t tid,
                      const char *name)
{
    json_t *event = new_event("M", kind, pid, tid, 0);
    json_object_set_new(event, "args", json_pack("{so}", "name", json_text(name)));
    emit(writer, event);
}

/* After the guests' processes comes one for the CPUs. */
static uint32_t pid_of(const struct writer *writer, uint32_t thread)
{
    return writer->first_pid + writer->facts->threads[thread].process;
}

static uint32_t cpus_pid(const struct writer *writer)
{
    return writer->first_pid + writer->facts->process_count;
}

static uint32_t cpu_tid(const struct writer *writer, uint32_t cpu)
{
    return writer->first_tid + writer->facts->thread_count * TRACK_COUNT + cpu;
}

static json_t *thread_event(struct writer *writer, const char *phase, const char *name,
                            uint32_t thread, enum track track, int64_t time_ns)
{
    static const char *const suffixes[] = {"", " work", " steps"};
    uint32_t tid = writer->first_tid + thread * TRACK_COUNT + track;
    if (!writer->threads[thread].named[track]) {
        writer->threads[thread].named[track] = true;
        g_autofree char *title =
            g_strconcat(writer->facts->threads[thread].name, suffixes[track], NULL);
        emit_name(writer, "thread_name", pid_of(writer, thread), tid, title);
    }
    return new_event(phase, name, pid_of(writer, thread), tid, time_ns);
}

static json_t *place_of(const struct writer *writer, const struct step *step)
{
    struct source_frame frame = symbols_at(writer->facts, step->thread, step->pc);
    return step->pc ? json_pack("{so}", "at", json_text(symbols_describe(&frame))) : json_object();
}

static void emit_cpu_slice(struct writer *writer, uint32_t thread, int64_t from_ns, int64_t to_ns)
{
    uint32_t cpu = writer->threads[thread].cpu;
    if (cpu >= writer->facts->cpu_count)
        return;
    if (writer->cpu_free_ns[cpu] < 0) {
        g_autofree char *name = g_strdup_printf("CPU %u", cpu);
        emit_name(writer, "thread_name", cpus_pid(writer), cpu_tid(writer, cpu), name);
    }
    from_ns = MAX(from_ns, writer->cpu_free_ns[cpu]);
    writer->cpu_free_ns[cpu] = MAX(from_ns, to_ns);
    if (from_ns >= to_ns)
        return;
    json_t *event = new_event("X", writer->facts->threads[thread].name, cpus_pid(writer),
                              cpu_tid(writer, cpu), from_ns);
    json_object_set_new(event, "dur", microseconds(to_ns - from_ns));
    emit(writer, event);
}

static void end_state(struct writer *writer, uint32_t thread, int64_t time_ns)
{
    const struct thread_track *track = &writer->threads[thread];
    int64_t from_ns = MAX(track->since_ns, writer->begin_ns);
    if (!writer->begun || track->state == THREAD_ENDED || time_ns <= from_ns)
        return;
    json_t *event =
        thread_event(writer, "X", thread_state_name(track->state), thread, TRACK_STATES, from_ns);
    json_object_set_new(event, "cat", json_string("state"));
    json_object_set_new(event, "dur", microseconds(time_ns - from_ns));
    json_object_set_new(event, "args", place_of(writer, &track->step));
    emit(writer, event);
    if (track->state == THREAD_RUNNING)
        emit_cpu_slice(writer, thread, from_ns, time_ns);
}

/* The turns of a computation on a shared CPU are not known singly, only their sum. */
static void end_preempted_work(struct writer *writer, uint32_t thread, int64_t preempted_ns)
{
    struct thread_track *track = &writer->threads[thread];
    int64_t from_ns = MAX(MAX(track->since_ns, track->last_step_ns), writer->begin_ns);
    if (track->state != THREAD_RUNNING || preempted_ns < (writer->now_ns - from_ns) / 10 ||
        from_ns >= writer->now_ns)
        return;
    end_state(writer, thread, from_ns);
    json_t *event = thread_event(writer, "X", "running by turns", thread, TRACK_STATES, from_ns);
    json_object_set_new(event, "cat", json_string("state"));
    json_object_set_new(event, "dur", microseconds(writer->now_ns - from_ns));
    json_object_set_new(event, "args", json_pack("{sI}", "starved_ns", (json_int_t)preempted_ns));
    emit(writer, event);
    track->since_ns = writer->now_ns;
}

static void tell_step(struct writer *writer, struct recent_step *step)
{
    if (step->told)
        return;
    step->told = true;
    g_autofree char *action = words_for_step(writer->facts, &step->record);
    json_t *event =
        thread_event(writer, "X", action, step->record.step.thread, TRACK_STEPS, step->time_ns);
    json_t *details = place_of(writer, &step->record.step);
    json_object_set_new(details, "step", json_integer((json_int_t)step->record.index));
    json_object_set_new(event, "cat", json_string("step"));
    json_object_set_new(event, "dur", microseconds(1));
    json_object_set_new(event, "args", details);
    emit(writer, event);
}

static void tell_flow_end(struct writer *writer, const char *phase, struct recent_step *step)
{
    tell_step(writer, step);
    json_t *event =
        thread_event(writer, phase, "seen", step->record.step.thread, TRACK_STEPS, step->time_ns);
    json_object_set_new(event, "cat", json_string("flow"));
    json_object_set_new(event, "id", json_integer((json_int_t)writer->flows));
    if (phase[0] == 'f')
        json_object_set_new(event, "bp", json_string("e"));
    emit(writer, event);
}

static void note_step(struct writer *writer, const struct step_record *record)
{
    uint64_t news = record_news(record);
    struct thread_track *track = &writer->threads[record->step.thread];
    struct recent_step *from = &writer->recent[news % RECENT_STEPS];
    bool flows = news && from->record.index == news && record->index - news < RECENT_STEPS;
    /* An arrow needs a slice at each end and may not point back, so each step lasts 1 ns. */
    int64_t time_ns = MAX(writer->now_ns, track->last_step_ns + 1);
    track->last_step_ns = flows ? MAX(time_ns, from->time_ns + 1) : time_ns;
    struct recent_step *step = &writer->recent[record->index % RECENT_STEPS];
    *step = (struct recent_step){*record, track->last_step_ns, false};
    if (writer->all_steps)
        tell_step(writer, step);
    if (flows) {
        writer->flows++;
        tell_flow_end(writer, "s", from);
        tell_flow_end(writer, "f", step);
    }
}

static void emit_counter(struct writer *writer, const char *name, uint32_t pid, uint64_t value)
{
    json_t *event = new_event("C", name, pid, 0, writer->now_ns);
    json_object_set_new(event, "args", json_pack("{sI}", "value", (json_int_t)value));
    emit(writer, event);
}

static void emit_instant(struct writer *writer, json_t *event, const char *category,
                         const char *scope)
{
    json_object_set_new(event, "cat", json_string(category));
    json_object_set_new(event, "s", json_string(scope));
    emit(writer, event);
}

/* Chrome's trace engine pairs an end with its beginning by name. */
static void end_span(struct writer *writer, uint32_t thread, int64_t time_ns)
{
    struct thread_track *track = &writer->threads[thread];
    if (--track->open_spans < SPAN_NAMES_MAX)
        emit(writer, thread_event(writer, "E", track->spans[track->open_spans], thread, TRACK_SPANS,
                                  time_ns));
}

static void note_thread_event(struct writer *writer, const struct trace_event *event)
{
    uint32_t thread = event->step.thread;
    struct thread_track *track = &writer->threads[thread];
    if (event->kind == TRACE_SPAN_BEGIN && track->open_spans++ < SPAN_NAMES_MAX) {
        track->spans[track->open_spans - 1] = g_intern_string(event->text);
        json_t *begin = thread_event(writer, "B", event->text, thread, TRACK_SPANS, writer->now_ns);
        json_object_set_new(begin, "args", json_pack("{sI}", "id", (json_int_t)event->value));
        emit(writer, begin);
    } else if (event->kind == TRACE_SPAN_END && track->open_spans > 0) {
        end_span(writer, thread, writer->now_ns);
    } else if (event->kind == TRACE_OUTPUT) {
        g_autofree char *text = g_strchomp(g_strndup(event->text, event->value));
        emit_instant(writer, thread_event(writer, "i", text, thread, TRACK_STATES, writer->now_ns),
                     "output", "t");
    }
}

static void finish(struct writer *writer, int64_t time_ns)
{
    for (uint32_t i = 0; !writer->ended && i < writer->facts->thread_count; i++) {
        end_state(writer, i, time_ns);
        while (writer->threads[i].open_spans > 0)
            end_span(writer, i, time_ns);
    }
    writer->ended = true;
}

static void observe(void *self, const struct trace_event *event)
{
    struct writer *writer = self;
    const struct view_window *window = writer->window;
    writer->now_ns = MAX(writer->now_ns, event->time_ns);
    if (!writer->begun && !window_is_before(window, writer->now_ns, event->index)) {
        writer->begun = true;
        writer->begin_ns = window->from_step ? writer->now_ns : window->from_ns;
    }
    if (window_is_after(window, writer->now_ns, event->index))
        finish(writer, window->to_ns ? MIN(window->to_ns, writer->now_ns) : writer->now_ns);
    if (writer->ended)
        return;
    const struct step_record *record = playback_follow(writer->playback, event);
    uint32_t thread = event->step.thread;
    if (event->kind == TRACE_RUN_QUEUE && writer->begun && event->cpu < writer->facts->cpu_count &&
        writer->facts->cpus[event->cpu].process == NO_PROCESS) {
        g_autofree char *name = g_strdup_printf("run queue of CPU %u", event->cpu);
        emit_counter(writer, name, cpus_pid(writer), event->value);
    }
    if (thread >= writer->facts->thread_count)
        return;
    if (event->kind == TRACE_COUNTER && writer->begun)
        emit_counter(writer, event->text, pid_of(writer, thread), event->value);
    if (!writer->shown[thread])
        return;
    struct thread_track *track = &writer->threads[thread];
    if (event->kind == TRACE_STATE) {
        end_state(writer, thread, writer->now_ns);
        track->state = event->state;
        track->since_ns = writer->now_ns;
        track->step = event->step;
        track->cpu = event->cpu;
    } else if (writer->begun && record) {
        if (record->preempted_ns && writer->facts->physical)
            end_preempted_work(writer, thread, record->preempted_ns);
        note_step(writer, record);
    } else if (writer->begun) {
        note_thread_event(writer, event);
    }
}

static void emit_frame(struct writer *writer)
{
    const struct run_result *facts = writer->facts;
    for (uint32_t i = 0; i <= facts->process_count; i++) {
        g_autofree char *name = g_strconcat(
            writer->prefix, i == facts->process_count ? "CPUs" : facts->processes[i].name, NULL);
        emit_name(writer, "process_name", writer->first_pid + i, 0, name);
    }
    for (uint32_t i = 0; i < facts->milestone_count; i++) {
        const struct milestone *milestone = &facts->milestones[i];
        emit_instant(writer,
                     new_event("i", milestone->name, writer->first_pid + milestone->process, 0,
                               milestone->time_ns),
                     "milestone", "p");
    }
    g_autofree char *verdict = g_strconcat(writer->prefix, verdict_name(facts->verdict),
                                           facts->message[0] ? ": " : "", facts->message, NULL);
    if (window_holds(writer->window, facts->virtual_ns, facts->steps))
        emit_instant(writer, new_event("i", verdict, writer->first_pid, 0, facts->virtual_ns),
                     "verdict", "g");
}

struct step_count {
    const struct view_window *window;
    uint64_t steps;
};

static void count_step(void *self, const struct trace_event *event)
{
    struct step_count *count = self;
    count->steps +=
        event->kind == TRACE_STEP && window_holds(count->window, event->time_ns, event->index);
}

static bool write_run(struct writer *writer, const struct view_run *run, struct problem *problem)
{
    struct step_count count = {writer->window, 0};
    g_autoptr(facts_copy) outcome = facts_gather(run, &(struct observer){&count, count_step});
    g_autoptr(playback_t) playback = playback_new(outcome);
    const struct run_result *facts = playback->facts;
    g_autofree bool *shown = window_threads(writer->window, facts, problem);
    if (!shown)
        return false;
    g_autofree struct thread_track *threads = g_new(struct thread_track, facts->thread_count + 1);
    for (uint32_t i = 0; i < facts->thread_count; i++)
        threads[i] = (struct thread_track){.state = THREAD_ENDED, .last_step_ns = -1};
    g_autofree int64_t *cpu_free_ns = g_new(int64_t, facts->cpu_count + 1);
    for (uint32_t i = 0; i < facts->cpu_count; i++)
        cpu_free_ns[i] = -1;
    g_autofree struct recent_step *recent = g_new0(struct recent_step, RECENT_STEPS);
    struct writer one = *writer;
    one.facts = facts;
    one.shown = shown;
    one.all_steps = count.steps <= ALL_STEPS_MAX;
    one.threads = threads;
    one.cpu_free_ns = cpu_free_ns;
    one.recent = recent;
    one.playback = playback;

    emit_frame(&one);
    run->repeat(run->self, &(struct observer){&one, observe});
    if (!one.begun) {
        one.begun = true;
        one.begin_ns = one.window->from_ns;
    }
    int64_t end_ns = MAX(one.now_ns, facts->virtual_ns);
    finish(&one, one.window->to_ns ? MIN(one.window->to_ns, end_ns) : end_ns);
    writer->any_written = one.any_written;
    writer->flows = one.flows;
    writer->first_pid = cpus_pid(&one) + 1;
    writer->first_tid = cpu_tid(&one, facts->cpu_count);
    return true;
}

bool perfetto_write(const struct view_run *runs, uint32_t count, const struct view_window *window,
                    const char *path, struct problem *problem)
{
    struct output *output = output_open(path, problem);
    if (!output)
        return false;
    /* Perfetto takes a thread whose id is that of a process for its main thread: keep them apart.
     */
    struct writer writer = {.out = output_stream(output),
                            .first_pid = 1,
                            .first_tid = 4 * ENGINE_PROCESSES_MAX,
                            .window = window};
    fprintf(writer.out,
            "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"version\":%d},\"traceEvents\":[",
            TRACE_FORMAT_VERSION);
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *prefix = count > 1 ? g_strconcat(runs[i].title, ": ", NULL) : g_strdup("");
        writer.prefix = prefix;
        if (!write_run(&writer, &runs[i], problem)) {
            output_discard(output);
            return false;
        }
    }
    fputs("\n]}\n", writer.out);
    return output_commit(output, problem);
}
