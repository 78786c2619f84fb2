#include "sweep/tally/wait_tally.h"

#include "sweep/tally/distribution.h"
#include "symbols/symbols.h"

#include <string.h>

/* Past this, the rows that sort first are kept, which every part of a sweep agrees on. */
enum { ROWS_MAX = 256 };

struct row {
    const char *place, *what; /* interned */
    int64_t limit_min_ns, limit_max_ns;
    uint64_t ran_out;
    struct distribution took;
};

static int compare_rows(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct row *a = left, *b = right;
    int order = strcmp(a->place, b->place);
    return order ? order : strcmp(a->what, b->what);
}

static void free_row(void *row)
{
    distribution_clear(&((struct row *)row)->took);
    g_free(row);
}

GTree *wait_tally_new(void)
{
    return g_tree_new_full(compare_rows, NULL, NULL, free_row);
}

static struct row *row_for(GTree *waits, const char *place, const char *what)
{
    struct row *row = g_tree_lookup(waits, &(struct row){.place = place, .what = what});
    if (row)
        return row;
    row = g_new(struct row, 1);
    *row = (struct row){g_intern_string(place), g_intern_string(what), .limit_min_ns = INT64_MAX};
    g_tree_insert(waits, row, row);
    return row;
}

static void drop_last_rows(GTree *waits)
{
    while (g_tree_nnodes(waits) > ROWS_MAX)
        g_tree_remove(waits, g_tree_node_key(g_tree_node_last(waits)));
}

static void add_counts(struct row *row, int64_t limit_min_ns, int64_t limit_max_ns,
                       uint64_t ran_out)
{
    row->limit_min_ns = MIN(row->limit_min_ns, limit_min_ns);
    row->limit_max_ns = MAX(row->limit_max_ns, limit_max_ns);
    row->ran_out += ran_out;
}

void wait_tally_add_run(GTree *waits, const struct run_result *run)
{
    g_autofree struct row **rows = g_new0(struct row *, run->wait_site_count);
    for (uint32_t i = 0; i < run->timed_wait_count; i++) {
        const struct timed_wait *wait = &run->timed_waits[i];
        const struct wait_site *site = &run->wait_sites[wait->site];
        if (wait->is_under_way)
            continue;
        if (!rows[wait->site]) {
            struct source_frame frame = symbols_at_stack_cached(run, site->thread, &site->stack);
            rows[wait->site] = row_for(waits, symbols_describe(&frame), site->what);
        }
        add_counts(rows[wait->site], wait->limit_ns, wait->limit_ns, wait->ran_out);
        distribution_add(&rows[wait->site]->took, wait->took_ns);
    }
    drop_last_rows(waits);
}

void wait_tally_merge(GTree *waits, GTree *other)
{
    for (GTreeNode *node = g_tree_node_first(other); node; node = g_tree_node_next(node)) {
        const struct row *from = g_tree_node_value(node);
        struct row *row = row_for(waits, from->place, from->what);
        add_counts(row, from->limit_min_ns, from->limit_max_ns, from->ran_out);
        distribution_merge(&row->took, &from->took);
    }
    drop_last_rows(waits);
}

static int closest_first(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    double a_share = (double)a->took.max_ns / (double)a->limit_max_ns;
    double b_share = (double)b->took.max_ns / (double)b->limit_max_ns;
    return a_share > b_share ? -1 : a_share < b_share ? 1 : compare_rows(a, b, NULL);
}

json_t *wait_tally_list(GTree *waits)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(waits); node; node = g_tree_node_next(node))
        g_ptr_array_add(rows, g_tree_node_value(node));
    g_ptr_array_sort(rows, closest_first);
    json_t *list = json_array();
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        json_t *item = json_object();
        json_put(item, "place", json_text(row->place));
        json_put(item, "wait", json_text(row->what));
        json_put(item, "limit_ns", json_integer(row->limit_max_ns));
        json_put(item, "least_limit_ns", json_integer(row->limit_min_ns));
        json_put(item, "ran_out", json_count(row->ran_out));
        json_array_append_new(list, distribution_to_json(&row->took, item));
    }
    return list;
}

bool wait_tally_add_list(GTree *waits, const json_t *list)
{
    JSON_FOR_EACH (item, list) {
        if (json_get_integer(item, "limit_ns") <= 0)
            return false;
        struct row *row = row_for(waits, json_get_text(item, "place"), json_get_text(item, "wait"));
        add_counts(row, json_get_integer(item, "least_limit_ns"),
                   json_get_integer(item, "limit_ns"), json_get_count(item, "ran_out"));
        if (!distribution_add_json(&row->took, item))
            return false;
    }
    drop_last_rows(waits);
    return !list || json_is_array(list);
}
