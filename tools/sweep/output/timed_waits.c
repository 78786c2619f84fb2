#include "sweep/output/report.h"

#include "support/table.h"

enum { ROWS_SHOWN_MAX = 6, ROWS_OF_A_VALUE_MAX = 2 };

static void add_row(struct table *table, const json_t *part, const json_t *wait)
{
    int64_t limit_ns = json_get_integer(wait, "limit_ns");
    bool differ = limit_ns - json_get_integer(wait, "least_limit_ns") > limit_ns / 100;
    table_row(table);
    table_cell(table, "%s", json_get_text(wait, "place"));
    sweep_add_settings(table, part, false);
    table_cell(table, "%s", format_count(json_get_count(wait, "count")).text);
    static const char *const keys[] = {"p50_ns", "p99_ns", "max_ns"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_cell(table, "%s", format_duration(json_get_integer(wait, keys[i])).text);
    table_cell(table, "%s%s", differ ? "up to " : "", format_duration(limit_ns).text);
    table_cell(table, "%s", format_count(json_get_count(wait, "ran_out")).text);
}

void sweep_add_timed_waits(struct text *text, const json_t *parts)
{
    size_t shown_max = json_array_size(parts) > 1 ? ROWS_OF_A_VALUE_MAX : ROWS_SHOWN_MAX, most = 0;
    JSON_FOR_EACH (part, parts)
        most = MAX(most, json_array_size(json_object_get(part, "timed_waits")));
    if (most == 0)
        return;
    text_heading(text, "Timed waits:");
    struct table *table = table_with_titles((const char *const[]){"place", NULL});
    sweep_add_settings(table, json_array_get(parts, 0), true);
    static const char *const titles[] = {"waits", "median", "99 %", "longest", "limit", "ran out"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_cell(table, "%s", titles[i]);
    JSON_FOR_EACH (part, parts)
        JSON_FOR_EACH (wait, json_object_get(part, "timed_waits"))
            if (wait_index < shown_max)
                add_row(table, part, wait);
    table_finish(table, text);
    if (most > shown_max)
        text_line(text, "  and others, further from their limits; --json lists them");
}
