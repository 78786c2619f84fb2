/* Who waits where, and for whom: the part of a report that explains a hang. */
#include "report/report.h"

#include "explain/cause.h"
#include "symbols/symbols.h"

#include <string.h>

enum { DELAY_CAUSES = DELAY_SLOW + 1 };

/* Threads of one kind that wait in one way at one source line. */
struct crowd {
    uint32_t first, count;
    uint32_t delays[DELAY_CAUSES]; /* how the threads that they await are delayed */
    uint32_t example;              /* one whose wait says the most */
    uint32_t waiters;              /* threads of other crowds that await one of this */
    int64_t starved_us, lived_us;  /* sums, which nanoseconds could overflow */
};

static json_t *report_variables(const struct run_result *run, const struct wait_info *wait)
{
    json_t *variables = json_array();
    for (uint32_t i = 0; wait->what && i < wait->address_count; i++)
        if (wait->addresses[i])
            json_array_append_new(variables,
                                  json_text(symbols_variable(run, wait->addresses[i], 0)));
    return variables;
}

static json_t *report_wait(const struct run_result *run, uint32_t thread,
                           const struct backtrace *stack, const struct wait_info *wait)
{
    json_t *item = json_object();
    json_put(item, "thread", report_thread_name(run, thread));
    json_put(item, "place", report_place(run, thread, stack));
    json_put(item, "wait", json_text(wait->what));
    json_put(item, "since_ns", wait->what ? json_integer(wait->since_ns) : NULL);
    json_put(item, "variables", report_variables(run, wait));

    json_t *awaited = NULL;
    if (wait->what && wait->awaited < run->thread_count) {
        awaited = json_object();
        json_put(awaited, "thread", report_thread_name(run, wait->awaited));
        json_put(awaited, "certain", json_boolean(wait->awaited_is_certain));
        json_put(awaited, "delay", json_text(delay_cause_name(wait->cause)));
    }
    json_put(item, "awaited", awaited);
    return item;
}

/* A wait that still lasts, so that the awaited thread's present state bears on it. */
static json_t *report_present_wait(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    json_t *item = report_wait(run, thread, &info->stack, &info->wait);
    json_put(item, "state",
             json_text(info->steps ? thread_state_name(info->state) : "yet to start"));
    if (json_has(item, "awaited")) {
        json_t *awaited = json_object_get(item, "awaited");
        const struct thread_info *other = &run->threads[info->wait.awaited];
        json_put(awaited, "state", json_text(thread_state_name(other->state)));
        json_put(awaited, "waits",
                 json_boolean(other->wait.what && other->wait.awaited != NO_THREAD));
        json_put(awaited, "place", report_place(run, info->wait.awaited, &other->stack));
    }
    return item;
}

static const char *kind_of_thread(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (info->group)
        return info->group;
    return info->parent == NO_THREAD || !info->entry ? "main"
                                                     : symbols_function(run, thread, info->entry);
}

static void crowd_add(struct crowd *crowd, const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    const struct wait_info *example = &run->threads[crowd->example].wait;
    crowd->count++;
    crowd->starved_us += info->time_in_ns[THREAD_STARVED] / 1000;
    crowd->lived_us += (run->virtual_ns - info->started_ns) / 1000;
    if (!info->wait.what || info->wait.awaited == NO_THREAD)
        return;
    crowd->delays[info->wait.cause]++;
    if (example->awaited == NO_THREAD ||
        crowd->delays[info->wait.cause] > crowd->delays[example->cause])
        crowd->example = thread;
}

static GPtrArray *gather_crowds(const struct run_result *run, const bool *skipped)
{
    GPtrArray *crowds = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct crowd **crowd_of = g_new0(struct crowd *, run->thread_count + 1);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t thread = 0; thread < run->thread_count; thread++) {
        const struct thread_info *info = &run->threads[thread];
        if (skipped[thread] || info->state == THREAD_ENDED || info->process == NO_PROCESS)
            continue;
        struct source_frame frame = symbols_at_stack(run, thread, &info->stack);
        char *key =
            g_strdup_printf("%s\n%s\n%s", symbols_describe(&frame), kind_of_thread(run, thread),
                            info->wait.what ? info->wait.what : thread_state_name(info->state));
        struct crowd *crowd = g_hash_table_lookup(by_key, key);
        if (!crowd) {
            crowd = g_new(struct crowd, 1);
            *crowd = (struct crowd){.first = thread, .example = thread};
            g_ptr_array_add(crowds, crowd);
        }
        g_hash_table_replace(by_key, key, crowd);
        crowd_add(crowd, run, thread);
        crowd_of[thread] = crowd;
    }
    for (uint32_t thread = 0; thread < run->thread_count; thread++) {
        const struct wait_info *wait = &run->threads[thread].wait;
        struct crowd *awaited =
            wait->what && wait->awaited != NO_THREAD ? crowd_of[wait->awaited] : NULL;
        if (awaited && awaited != crowd_of[thread])
            awaited->waiters++;
    }
    return crowds;
}

/* The most awaited come first. Those who only wait for a thread's end are the least to blame. */
static int compare_crowds(const void *left, const void *right, void *context)
{
    const struct run_result *run = context;
    const struct crowd *a = *(struct crowd *const *)left;
    const struct crowd *b = *(struct crowd *const *)right;
    bool a_joins = g_strcmp0(run->threads[a->first].wait.what, "join") == 0;
    bool b_joins = g_strcmp0(run->threads[b->first].wait.what, "join") == 0;
    if (a_joins != b_joins)
        return a_joins ? 1 : -1;
    if (a->waiters != b->waiters)
        return a->waiters > b->waiters ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static json_t *report_crowds(const struct run_result *run, const bool *skipped)
{
    g_autoptr(GPtrArray) crowds = gather_crowds(run, skipped);
    g_ptr_array_sort_with_data(crowds, compare_crowds, (void *)run);
    json_t *list = json_array();
    for (guint i = 0; i < crowds->len; i++) {
        const struct crowd *crowd = crowds->pdata[i];
        json_t *delays = json_object();
        for (enum delay_cause cause = DELAY_STARVED; cause <= DELAY_SLOW; cause++)
            json_put(delays, delay_cause_name(cause), json_count(crowd->delays[cause]));
        double starved = crowd->lived_us ? (double)crowd->starved_us / (double)crowd->lived_us : 0;

        json_t *item = report_present_wait(run, crowd->example);
        json_put(item, "count", json_count(crowd->count));
        json_put(item, "kind", json_text(kind_of_thread(run, crowd->first)));
        json_put(item, "delays", delays);
        json_put(item, "starved_share", json_real(starved));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *report_expired_waits(const struct run_result *run)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < run->expired_wait_count; i++) {
        const struct expired_wait *expired = &run->expired_waits[i];
        json_t *item = report_wait(run, expired->thread, &expired->stack, &expired->wait);
        json_put(item, "expired_ns", json_integer(expired->time_ns));
        json_put(item, "step", json_count(expired->step_index));
        if (json_has(item, "awaited"))
            json_put(json_object_get(item, "awaited"), "starved_ns",
                     json_integer(expired->awaited_starved_ns));
        json_array_append_new(list, item);
    }
    return list;
}

/* Unlike a limit on steps or time, this is no hang, and the other threads have no part in it. */
static bool made_unsupported_call(const struct run_result *failure)
{
    return g_str_has_prefix(failure->message, "unsupported call");
}

void report_add_waits(json_t *report, const struct run_result *failure)
{
    enum verdict verdict = failure->verdict;
    g_autofree bool *shown = g_new0(bool, failure->thread_count + 1);

    json_t *cycle = json_array();
    g_autoptr(GArray) threads = cause_cycle(failure);
    for (guint i = 0; i < threads->len; i++) {
        uint32_t thread = g_array_index(threads, uint32_t, i);
        json_array_append_new(cycle, report_present_wait(failure, thread));
        shown[thread] = true;
    }
    json_put(report, "cycle", cycle);

    uint32_t looping = verdict == VERDICT_LIVELOCK ? cause_looping_thread(failure) : NO_THREAD;
    json_put(report, "loop", looping == NO_THREAD ? NULL : report_present_wait(failure, looping));
    if (looping != NO_THREAD)
        shown[looping] = true;

    bool hangs = verdict == VERDICT_DEADLOCK || verdict == VERDICT_LIVELOCK ||
                 verdict == VERDICT_TIMEOUT ||
                 (verdict == VERDICT_LIMIT && !made_unsupported_call(failure));
    json_put(report, "waiting", hangs ? report_crowds(failure, shown) : json_array());
    json_put(report, "expired_waits", report_expired_waits(failure));
}
