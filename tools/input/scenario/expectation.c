#include "input/scenario/expectation.h"

#include <stdarg.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

PRINTF_LIKE(2) static bool differs(char why[MISMATCH_TEXT_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(why, MISMATCH_TEXT_MAX, format, arguments);
    va_end(arguments);

    const char *valid_end;
    g_utf8_validate(why, -1, &valid_end);
    why[valid_end - why] = '\0';
    return false;
}

static bool within(struct range range, int64_t value)
{
    return range.min <= value && value <= range.max;
}

static bool printed(const struct run_result *result, const char *text)
{
    return memmem(result->output, result->output_size, text, strlen(text)) != NULL;
}

/* When the span that ends at this milestone began; negative if it never did. */
static int64_t span_start_ns(const struct milestone_bound *bound, const struct run_result *result,
                             uint32_t index)
{
    uint32_t process = result->milestones[index].process;

    if (!bound->since)
        return result->cases[result->processes[process].case_index].started_ns;
    while (index-- > 0)
        if (result->milestones[index].process == process &&
            strcmp(result->milestones[index].name, bound->since) == 0)
            return result->milestones[index].time_ns;
    return -1;
}

static bool milestone_matches(const struct milestone_bound *bound, const struct run_result *result,
                              char why[MISMATCH_TEXT_MAX])
{
    bool reached = false;

    for (uint32_t i = 0; i < result->milestone_count; i++) {
        if (strcmp(result->milestones[i].name, bound->name) != 0)
            continue;
        int64_t start_ns = span_start_ns(bound, result, i);
        if (start_ns < 0)
            return differs(why, "no milestone \"%s\" before \"%s\"", bound->since, bound->name);
        int64_t took_ns = result->milestones[i].time_ns - start_ns;
        if (!within(bound->time_ns, took_ns))
            return differs(why, "\"%s\" took %s", bound->name, format_duration(took_ns).text);
        reached = true;
    }
    return reached || differs(why, "no milestone \"%s\"", bound->name);
}

static bool run_matches(const struct expectation *row, const struct run_result *result,
                        char why[MISMATCH_TEXT_MAX])
{
    if (!(row->verdicts >> result->verdict & 1))
        return differs(why, "verdict %s", verdict_name(result->verdict));
    if (row->has_status && result->status != row->status)
        return differs(why, "status %d", result->status);
    for (const char *const *text = row->output; *text; text++)
        if (!printed(result, *text))
            return differs(why, "the output lacks \"%s\"", *text);
    for (const char *const *text = row->no_output; *text; text++)
        if (printed(result, *text))
            return differs(why, "the output holds \"%s\"", *text);
    if (!within(row->time_ns, result->virtual_ns))
        return differs(why, "it took %s", format_duration(result->virtual_ns).text);
    for (uint32_t i = 0; i < row->milestone_count; i++)
        if (!milestone_matches(&row->milestones[i], result, why))
            return false;
    return true;
}

enum run_match expectation_match(const struct expectation *row, const struct run_result *result,
                                 char why[MISMATCH_TEXT_MAX])
{
    why[0] = '\0';
    if (run_matches(row, result, why))
        return RUN_MATCHES;
    return row->other_verdicts >> result->verdict & 1 ? RUN_DIFFERS : RUN_FORBIDDEN;
}

bool expectation_holds(const struct expectation *row, uint64_t runs, uint64_t matches)
{
    wide share = (wide)matches * RATIO_ONE;
    return matches >= row->at_least && share >= (wide)runs * (uint64_t)row->rate.min &&
           share <= (wide)runs * (uint64_t)row->rate.max;
}

bool expectation_settled(const struct expectation *row, uint64_t matches)
{
    return row->stops_early && matches >= row->at_least;
}
