#include "explain/waits.h"

#include "explain/words.h"

enum { JOINED_MAX = 2, CYCLE_LEADERS_MAX = 3 };

uint32_t waits_for(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    bool waits = info->state != THREAD_ENDED && info->wait.what;
    return waits && info->wait.awaited < run->thread_count ? info->wait.awaited : NO_THREAD;
}

uint32_t waits_certainly_for(const struct run_result *run, uint32_t thread)
{
    return run->threads[thread].wait.awaited_is_certain ? waits_for(run, thread) : NO_THREAD;
}

static bool may_be_culprit(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (info->state == THREAD_ENDED || info->process >= run->process_count)
        return false;
    return run->verdict != VERDICT_TIMEOUT ||
           run->cases[run->processes[info->process].case_index].hung;
}

uint32_t waits_culprit(const struct run_result *run)
{
    if (run->verdict == VERDICT_PASS)
        return NO_THREAD;
    if (run->failed_thread < run->thread_count)
        return run->evidence[facts_leading_evidence(run)].thread;
    g_autofree uint32_t *waiters = g_new0(uint32_t, run->thread_count + 1);
    for (uint32_t i = 0; i < run->thread_count; i++)
        waiters[MIN(waits_for(run, i), run->thread_count)]++;
    uint32_t best = NO_THREAD;
    for (uint32_t i = 0; i < run->thread_count; i++)
        if (may_be_culprit(run, i) && (best == NO_THREAD || waiters[i] > waiters[best]))
            best = i;
    return best;
}

GArray *waits_cycle(const struct run_result *run)
{
    GArray *cycle = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint32_t *walk_of = g_new0(uint32_t, run->thread_count + 1);
    for (uint32_t walk = 1; walk <= run->thread_count && cycle->len == 0; walk++) {
        uint32_t thread = walk - 1;
        for (; thread != NO_THREAD && !walk_of[thread]; thread = waits_certainly_for(run, thread))
            walk_of[thread] = walk;
        if (thread == NO_THREAD || walk_of[thread] != walk)
            continue;
        uint32_t lowest = thread;
        for (uint32_t next = waits_for(run, thread); next != thread; next = waits_for(run, next))
            lowest = MIN(lowest, next);
        for (thread = lowest; cycle->len == 0 || thread != lowest; thread = waits_for(run, thread))
            g_array_append_val(cycle, thread);
    }
    return cycle;
}

bool threads_include(const GArray *threads, uint32_t thread)
{
    for (guint i = 0; i < threads->len; i++)
        if (g_array_index(threads, uint32_t, i) == thread)
            return true;
    return false;
}

static void add_if_alive(GArray *threads, const struct run_result *run, uint32_t thread)
{
    if (run->threads[thread].state != THREAD_ENDED && !threads_include(threads, thread))
        g_array_append_val(threads, thread);
}

GArray *waits_leading_threads(const struct run_result *run)
{
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t culprit = waits_culprit(run);
    if (culprit == NO_THREAD)
        return threads;
    uint32_t thread = 0;
    while (run->threads[thread].process != run->threads[culprit].process)
        thread++;
    add_if_alive(threads, run, thread);
    for (int i = 0; i < JOINED_MAX && run->threads[thread].wait.kind == WAIT_JOIN &&
                    (thread = waits_for(run, thread)) != NO_THREAD;
         i++)
        add_if_alive(threads, run, thread);
    add_if_alive(threads, run, culprit);
    g_autoptr(GArray) cycle = waits_cycle(run);
    for (guint i = 0; i < MIN(cycle->len, CYCLE_LEADERS_MAX); i++)
        add_if_alive(threads, run, g_array_index(cycle, uint32_t, i));
    return threads;
}

static void add_member(struct wait_group *group, const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    group->count++;
    group->starved_us += info->time_in_ns[THREAD_STARVED] / 1000;
    group->lived_us += (run->virtual_ns - info->started_ns) / 1000;
    if (waits_for(run, thread) == NO_THREAD)
        return;
    group->delays[info->wait.cause]++;
    if (waits_for(run, group->example) == NO_THREAD ||
        group->delays[info->wait.cause] > group->delays[run->threads[group->example].wait.cause])
        group->example = thread;
}

/* Those who only wait for a thread's end are the least to blame. */
static int most_awaited_first(const void *left, const void *right, void *context)
{
    const struct run_result *run = context;
    const struct wait_group *a = *(struct wait_group *const *)left;
    const struct wait_group *b = *(struct wait_group *const *)right;
    bool a_joins = run->threads[a->first].wait.kind == WAIT_JOIN;
    if (a_joins != (run->threads[b->first].wait.kind == WAIT_JOIN))
        return a_joins ? 1 : -1;
    if (a->waiters != b->waiters)
        return a->waiters > b->waiters ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

struct wait_groups wait_groups_new(const struct run_result *run, const GArray *apart)
{
    struct wait_groups groups = {g_ptr_array_new_with_free_func(g_free),
                                 g_new0(struct wait_group *, run->thread_count + 1)};
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t thread = 0; thread < run->thread_count; thread++) {
        const struct thread_info *info = &run->threads[thread];
        bool is_apart = threads_include(apart, thread);
        if ((info->state == THREAD_ENDED && !is_apart) || info->process == NO_PROCESS)
            continue;
        char *key =
            g_strdup_printf("%u %p %p %s", is_apart ? thread : NO_THREAD,
                            (const void *)words_for_place(run, thread, &info->stack),
                            (const void *)words_for_kind(run, thread),
                            info->wait.what ? info->wait.what : words_for_state[info->state]);
        struct wait_group *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            group = g_new(struct wait_group, 1);
            *group = (struct wait_group){.first = thread, .example = thread};
            g_ptr_array_add(groups.list, group);
        }
        g_hash_table_replace(by_key, key, group);
        add_member(group, run, thread);
        groups.of_thread[thread] = group;
    }
    for (uint32_t thread = 0; thread < run->thread_count; thread++) {
        struct wait_group *awaited =
            groups.of_thread[MIN(waits_for(run, thread), run->thread_count)];
        if (awaited && awaited != groups.of_thread[thread])
            awaited->waiters++;
    }
    g_ptr_array_sort_with_data(groups.list, most_awaited_first, (void *)run);
    return groups;
}

void wait_groups_free(struct wait_groups *groups)
{
    g_ptr_array_unref(groups->list);
    g_free(groups->of_thread);
}
