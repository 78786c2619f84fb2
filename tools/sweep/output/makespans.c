#include "sweep/output/report.h"

#include "support/table.h"

static void add_row(struct table *table, const json_t *part)
{
    const json_t *makespan = json_object_get(part, "makespan");
    uint64_t runs = json_get_count(makespan, "count");
    table_row(table);
    sweep_add_settings(table, part, false);
    table_cell(table, "%s", format_count(runs).text);
    if (runs == 0)
        return;
    static const char *const keys[] = {"min_ns", "p50_ns", "p90_ns", "p99_ns", "max_ns"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_cell(table, "%s", format_duration(json_get_integer(makespan, keys[i])).text);
    const char *bottleneck = json_get_text(makespan, "bottleneck");
    uint64_t with_it = json_get_count(json_object_get(makespan, "bottlenecks"), bottleneck);
    if (with_it == runs)
        table_cell(table, "%s", bottleneck);
    else
        table_cell(table, "%s in %s", bottleneck, format_count(with_it).text);
}

void sweep_add_makespans(struct text *text, const json_t *parts)
{
    bool has_any = false;
    JSON_FOR_EACH (part, parts)
        has_any |= json_has(part, "makespan");
    if (!has_any)
        return;
    text_heading(text, "Makespan of the runs that passed:");
    struct table *table = table_new();
    table_row(table);
    sweep_add_settings(table, json_array_get(parts, 0), true);
    static const char *const titles[] = {"runs", "least", "median",    "90 %",
                                         "99 %", "most",  "bottleneck"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        table_cell(table, "%s", titles[i]);
    JSON_FOR_EACH (part, parts)
        add_row(table, part);
    table_finish(table, text);
}
