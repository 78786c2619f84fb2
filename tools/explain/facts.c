#include "explain/facts.h"

#include "symbols/image.h"
#include "symbols/symbols.h"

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
        keep(&processes[i].message);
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
        facts_keep(run->repeat(run->self, observer ? observer : &facts_idle_observer));
    facts->output = "";
    facts->output_size = 0;
    facts->timed_wait_count = facts->wait_site_count = 0;
    facts->artifacts = NULL;
    facts->artifact_count = 0;
    keep(&facts->message);
    for (uint32_t i = 0; i < facts->evidence_count; i++)
        keep(&facts->evidence[i].role);

    image_load_all(facts);
    unwind_all(facts);
    return facts;
}

struct run_result *facts_keep(const struct run_result *result)
{
    struct run_result *copy = COPY(result, 1);
    copy_lists(copy);
    return copy;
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

uint32_t facts_shared_cpus(const struct run_result *run)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < run->cpu_count; i++)
        count += run->cpus[i].process == NO_PROCESS;
    return run->quota_millicpus ? MIN(count, MAX(run->quota_millicpus / 1000, 1)) : count;
}
