/* Who waits where, and for whom: the part of a report that explains a hang. */
#include "report/report.h"

#include "explain/waits.h"
#include "explain/words.h"
#include "symbols/symbols.h"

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
    json_put(item, "thread", json_text(words_for_thread(run, thread)));
    json_put(item, "place", json_text(words_for_place(run, thread, stack)));
    json_put(item, "wait", json_text(wait->what));
    json_put(item, "since_ns", wait->what ? json_integer(wait->since_ns) : NULL);
    json_put(item, "variables", report_variables(run, wait));

    json_t *awaited = NULL;
    if (wait->what && wait->awaited < run->thread_count) {
        awaited = json_object();
        json_put(awaited, "thread", json_text(words_for_thread(run, wait->awaited)));
        json_put(awaited, "certain", json_boolean(wait->awaited_is_certain));
        if (wait->held_at_fork)
            json_put(awaited, "held_at_fork", json_true());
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
    json_put(item, "text", json_text(words_for_standing(run, thread)));
    json_put(item, "stack", report_stack(run, thread, &info->stack));
    if (json_has(item, "awaited")) {
        json_t *awaited = json_object_get(item, "awaited");
        const struct thread_info *other = &run->threads[info->wait.awaited];
        json_put(awaited, "state", json_text(thread_state_name(other->state)));
        json_put(awaited, "waits",
                 json_boolean(other->wait.what && other->wait.awaited != NO_THREAD));
        json_put(awaited, "place",
                 json_text(words_for_place(run, info->wait.awaited, &other->stack)));
    }
    return item;
}

static json_t *report_group(const struct run_result *run, const struct wait_group *group)
{
    json_t *delays = json_object();
    for (enum delay_cause cause = DELAY_STARVED; cause <= DELAY_SLOW; cause++)
        json_put(delays, delay_cause_name(cause), json_count(group->delays[cause]));
    double starved = group->lived_us ? (double)group->starved_us / (double)group->lived_us : 0;

    json_t *item = report_present_wait(run, group->example);
    json_put(item, "count", json_count(group->count));
    json_put(item, "kind", json_text(words_for_kind(run, group->first)));
    json_put(item, "delays", delays);
    json_put(item, "starved_share", json_real(starved));
    return item;
}

static json_t *report_groups(const struct run_result *run, const GArray *listed)
{
    struct wait_groups groups = wait_groups_new(run, listed);
    json_t *list = json_array();
    for (guint i = 0; i < groups.list->len; i++) {
        const struct wait_group *group = groups.list->pdata[i];
        if (!threads_include(listed, group->first))
            json_array_append_new(list, report_group(run, group));
    }
    wait_groups_free(&groups);
    return list;
}

static json_t *report_threads(const struct run_result *run, const GArray *threads)
{
    json_t *list = json_array();
    for (guint i = 0; i < threads->len; i++)
        json_array_append_new(list, report_present_wait(run, g_array_index(threads, uint32_t, i)));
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

void report_add_waits(json_t *report, const struct run_result *failure)
{
    /* With an unsupported call, unlike a limit on steps or time, the other threads have no part. */
    bool hangs = facts_is_hang(failure) ||
                 (failure->verdict == VERDICT_LIMIT && failure->limit != LIMIT_UNSUPPORTED_CALL);
    g_autoptr(GArray) leading = waits_leading_threads(failure);
    json_put(report, "leading_threads",
             facts_is_hang(failure) ? report_threads(failure, leading) : json_array());
    g_autoptr(GArray) listed = waits_cycle(failure);
    json_put(report, "cycle", report_threads(failure, listed));

    uint32_t looping = failure->verdict == VERDICT_LIVELOCK ? waits_culprit(failure) : NO_THREAD;
    json_put(report, "loop", looping == NO_THREAD ? NULL : report_present_wait(failure, looping));
    if (looping != NO_THREAD)
        g_array_append_val(listed, looping);
    json_put(report, "waiting", hangs ? report_groups(failure, listed) : json_array());
    json_put(report, "expired_waits", report_expired_waits(failure));
}
