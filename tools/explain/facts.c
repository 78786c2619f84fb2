#include "explain/facts.h"

#include "symbols/image.h"
#include "symbols/symbols.h"

#include <string.h>

static void ignore(void *self, const struct trace_event *event)
{
    (void)self;
    (void)event;
}

const struct observer facts_idle_observer = {.event = ignore};

static void keep(const char **text)
{
    *text = g_intern_string(*text);
}

#define COPY(array, count) g_memdup2(array, (count) * sizeof *(array))

static void copy_lists(struct run_result *facts)
{
    struct thread_info *threads = COPY(facts->threads, facts->thread_count);
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        keep(&threads[i].name);
        keep(&threads[i].group);
        keep(&threads[i].wait.what);
    }
    struct process_info *processes = COPY(facts->processes, facts->process_count);
    for (uint32_t i = 0; i < facts->process_count; i++) {
        keep(&processes[i].name);
        keep(&processes[i].image_path);
    }
    struct case_info *cases = COPY(facts->cases, facts->case_count);
    for (uint32_t i = 0; i < facts->case_count; i++)
        keep(&cases[i].name);
    struct memory_name *names = COPY(facts->memory_names, facts->memory_name_count);
    for (uint32_t i = 0; i < facts->memory_name_count; i++) {
        keep(&names[i].name);
        keep(&names[i].type);
    }
    struct milestone *milestones = COPY(facts->milestones, facts->milestone_count);
    for (uint32_t i = 0; i < facts->milestone_count; i++)
        keep(&milestones[i].name);
    struct expired_wait *waits = COPY(facts->expired_waits, facts->expired_wait_count);
    for (uint32_t i = 0; i < facts->expired_wait_count; i++)
        keep(&waits[i].wait.what);
    struct module_info *modules = COPY(facts->modules, facts->module_count);
    for (uint32_t i = 0; i < facts->module_count; i++)
        keep(&modules[i].name);
    facts->modules = modules;
    facts->expired_waits = waits;
    facts->threads = threads;
    facts->processes = processes;
    facts->cases = cases;
    facts->memory_names = names;
    facts->milestones = milestones;
    facts->cpus = COPY(facts->cpus, facts->cpu_count);
}

static void unwind_all(struct run_result *facts)
{
    for (uint32_t i = 0; i < facts->thread_count; i++)
        ((struct thread_info *)facts->threads)[i].stack =
            symbols_unwind(facts, i, &facts->threads[i].stack);
    for (struct evidence *item = facts->evidence; item < facts->evidence + facts->evidence_count;
         item++)
        item->stack = symbols_unwind(facts, item->thread, &item->stack);
}

struct run_result *facts_gather(const struct view_run *run, const struct observer *observer)
{
    struct run_result *facts =
        COPY(run->repeat(run->self, observer ? observer : &facts_idle_observer), 1);
    facts->output = "";
    facts->output_size = 0;
    facts->artifacts = NULL;
    facts->artifact_count = 0;
    keep(&facts->message);
    for (uint32_t i = 0; i < facts->evidence_count; i++)
        keep(&facts->evidence[i].role);

    copy_lists(facts);
    image_load_all(facts);
    unwind_all(facts);
    return facts;
}

struct run_result *facts_for_following(const struct run_result *facts)
{
    struct run_result *copy = COPY(facts, 1);
    copy_lists(copy);
    for (uint32_t i = 0; i < copy->thread_count; i++)
        ((struct thread_info *)copy->threads)[i].stack.count = 0;
    return copy;
}

void facts_follow(struct run_result *facts, const struct trace_event *event)
{
    if (event->step.thread >= facts->thread_count)
        return;
    struct thread_info *thread = (struct thread_info *)&facts->threads[event->step.thread];
    if (event->kind == TRACE_STEP)
        thread->stack = event->stack;
    else if (event->kind == TRACE_STATE && event->state == THREAD_ENDED)
        thread->stack.count = 0;
}

void facts_free(struct run_result *facts)
{
    g_free((void *)facts->threads);
    g_free((void *)facts->processes);
    g_free((void *)facts->modules);
    g_free((void *)facts->cases);
    g_free((void *)facts->memory_names);
    g_free((void *)facts->milestones);
    g_free((void *)facts->cpus);
    g_free((void *)facts->expired_waits);
    g_free(facts);
}

bool facts_is_hang(const struct run_result *run)
{
    return run->verdict == VERDICT_DEADLOCK || run->verdict == VERDICT_LIVELOCK ||
           run->verdict == VERDICT_TIMEOUT;
}

static uint32_t case_of(const struct run_result *run, uint32_t thread)
{
    uint32_t process = thread < run->thread_count ? run->threads[thread].process : NO_PROCESS;
    return process < run->process_count ? run->processes[process].case_index : UINT32_MAX;
}

bool facts_same_case(const struct run_result *run, uint32_t thread, uint32_t other)
{
    return case_of(run, thread) == case_of(run, other);
}

static bool may_be_culprit(const struct run_result *run, uint32_t thread)
{
    uint32_t case_index = case_of(run, thread);
    if (run->threads[thread].state == THREAD_ENDED || case_index >= run->case_count)
        return false;
    return run->verdict != VERDICT_TIMEOUT || run->cases[case_index].hung;
}

/* In a hang, the thread that most others wait for is the one that holds them up. */
static uint32_t most_awaited(const struct run_result *run)
{
    g_autofree uint32_t *waiters = g_new0(uint32_t, run->thread_count + 1);
    for (uint32_t i = 0; i < run->thread_count; i++) {
        const struct wait_info *wait = &run->threads[i].wait;
        if (wait->what && wait->awaited < run->thread_count)
            waiters[wait->awaited]++;
    }
    uint32_t best = NO_THREAD;
    for (uint32_t i = 0; i < run->thread_count; i++)
        if (may_be_culprit(run, i) && (best == NO_THREAD || waiters[i] > waiters[best]))
            best = i;
    return best;
}

uint32_t facts_culprit(const struct run_result *run)
{
    if (run->verdict == VERDICT_PASS)
        return NO_THREAD;
    if (run->failed_thread < run->thread_count && run->verdict != VERDICT_TIMEOUT)
        return run->failed_thread;
    return most_awaited(run);
}

uint32_t facts_shared_cpus(const struct run_result *run)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < run->cpu_count; i++)
        count += run->cpus[i].process == NO_PROCESS;
    return run->quota_millicpus ? MIN(count, MAX(run->quota_millicpus / 1000, 1)) : count;
}

const char *facts_cpus(const struct run_result *run)
{
    double count = run->quota_millicpus ? run->quota_millicpus / 1000.0 : facts_shared_cpus(run);
    return intern_and_free(g_strdup_printf("%s%g CPU%s", run->quota_millicpus ? "a quota of " : "",
                                           count, count == 1 ? "" : "s"));
}

const char *facts_thread_name(const struct run_result *run, uint32_t thread)
{
    if (thread >= run->thread_count)
        return "nobody";
    const struct thread_info *info = &run->threads[thread];
    uint32_t siblings = 0;
    for (uint32_t i = 0; i < run->thread_count; i++)
        siblings += run->threads[i].process == info->process;
    if (siblings == 1 && run->process_count > 1)
        return g_intern_string(run->processes[info->process].name);
    for (uint32_t i = 0; i < run->thread_count; i++)
        if (run->threads[i].process != info->process && facts_same_case(run, i, thread) &&
            strcmp(run->threads[i].name, info->name) == 0)
            return intern_and_free(
                g_strconcat(run->processes[info->process].name, "/", info->name, NULL));
    return g_intern_string(info->name);
}

const char *facts_group(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (info->group)
        return g_intern_string(info->group);
    if (!info->entry)
        return g_intern_string(info->name);
    const char *function = symbols_function(run, thread, info->entry);
    /* Every std::thread starts in the same function of the library, which says nothing. */
    if (g_str_has_prefix(function, "execute_native_thread_routine") ||
        g_str_has_prefix(function, "std::") || g_str_equal(function, "??"))
        return g_intern_string("thread");
    return function;
}
