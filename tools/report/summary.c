/* --summary: where a run's time went, and how full its counters got. */
#include "explain/words.h"
#include "report/views.h"
#include "support/json.h"
#include "support/lettering.h"
#include "support/table.h"
#include "support/values.h"

#include <string.h>

static const char *const time_keys[THREAD_ENDED] = {
    [THREAD_RUNNING] = "running_ns", [THREAD_SPINNING] = "spinning_ns",
    [THREAD_STARVED] = "starved_ns", [THREAD_ASLEEP] = "asleep_ns",
    [THREAD_BLOCKED] = "blocked_ns",
};

struct counter {
    uint64_t high_water, capacity;
};

struct spans {
    uint32_t depth;
    int64_t since_ns, total_ns;
};

struct tally {
    GHashTable *counters; /* by name, over all processes */
    GArray *spans;        /* for each thread */
};

static struct spans *spans_of(struct tally *tally, uint32_t thread)
{
    if (thread >= tally->spans->len)
        g_array_set_size(tally->spans, thread + 1);
    return &g_array_index(tally->spans, struct spans, thread);
}

static void observe(void *self, const struct trace_event *event)
{
    struct tally *tally = self;
    if (event->kind == TRACE_COUNTER) {
        struct counter *counter = g_hash_table_lookup(tally->counters, event->text);
        if (!counter) {
            counter = g_new0(struct counter, 1);
            g_hash_table_insert(tally->counters, g_strdup(event->text), counter);
        }
        counter->high_water = MAX(counter->high_water, event->value);
        counter->capacity = MAX(counter->capacity, event->capacity);
    } else if (event->kind == TRACE_SPAN_BEGIN) {
        struct spans *spans = spans_of(tally, event->step.thread);
        if (spans->depth++ == 0)
            spans->since_ns = event->time_ns;
    } else if (event->kind == TRACE_SPAN_END) {
        struct spans *spans = spans_of(tally, event->step.thread);
        if (spans->depth > 0 && --spans->depth == 0)
            spans->total_ns += event->time_ns - spans->since_ns;
    }
}

static void add_to(json_t *object, const char *key, int64_t amount)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(json_get_integer(object, key), amount, &sum))
        sum = INT64_MAX;
    json_object_set_new(object, key, json_integer(sum));
}

/* The entry of that name, added at the end if it is new. */
static json_t *entry(json_t *list, GHashTable *index, const char *name)
{
    json_t *found = g_hash_table_lookup(index, name);
    if (!found) {
        found = json_pack("{so}", "name", json_text(name));
        json_array_append_new(list, found);
        g_hash_table_insert(index, (void *)name, found);
    }
    return found;
}

static int64_t time_in_spans(const struct run_result *facts, struct tally *tally, uint32_t thread)
{
    const struct spans *spans = spans_of(tally, thread);
    return spans->total_ns + (spans->depth ? facts->virtual_ns - spans->since_ns : 0);
}

static json_t *list_groups(const struct run_result *facts, struct tally *tally)
{
    json_t *groups = json_array();
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        json_t *group = entry(groups, index, words_for_kind(facts, i));
        add_to(group, "threads", 1);
        add_to(group, "steps", (int64_t)facts->threads[i].steps);
        for (int state = 0; state < THREAD_ENDED; state++)
            add_to(group, time_keys[state], facts->threads[i].time_in_ns[state]);
        add_to(group, "in_spans_ns", time_in_spans(facts, tally, i));
    }
    return groups;
}

static json_t *list_hosts(const struct run_result *facts, struct tally *tally)
{
    const struct platform *platform = engine_platform();
    json_t *hosts = json_array();
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < facts->cpu_count; i++) {
        json_t *host = entry(hosts, index, platform->hosts[facts->cpus[i].host].name);
        add_to(host, "cores", 1);
        /* A device's cores that the run did not launch anything on are not its to use. */
        add_to(host, "cores_in_use",
               facts->cpus[i].process == NO_PROCESS || facts->cpus[i].busy_ns > 0);
        add_to(host, "busy_ns", facts->cpus[i].busy_ns);
        add_to(host, "running_ns", 0);
        add_to(host, "in_spans_ns", 0);
    }
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        json_t *host = g_hash_table_lookup(index, platform->hosts[facts->threads[i].host].name);
        if (host) {
            add_to(host, "running_ns", facts->threads[i].time_in_ns[THREAD_RUNNING]);
            add_to(host, "in_spans_ns", time_in_spans(facts, tally, i));
        }
    }
    return hosts;
}

/* A ring that masks its index needs a power of two; one that was given such a size may be one. */
static uint64_t smallest_size(const struct counter *counter)
{
    if ((counter->capacity & (counter->capacity - 1)) != 0)
        return counter->high_water;
    uint64_t size = 1;
    while (size < counter->high_water && size < counter->capacity)
        size *= 2;
    return size;
}

static json_t *list_counters(const struct tally *tally)
{
    json_t *counters = json_array();
    GList *names = g_list_sort(g_hash_table_get_keys(tally->counters), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const struct counter *counter = g_hash_table_lookup(tally->counters, name->data);
        bool bounded = counter->capacity != 0;
        json_array_append_new(
            counters,
            json_pack("{so sI so so}", "name", json_text(name->data), "high_water",
                      (json_int_t)counter->high_water, "capacity",
                      bounded ? json_integer((json_int_t)counter->capacity) : json_null(),
                      "smallest_size",
                      bounded ? json_integer((json_int_t)smallest_size(counter)) : json_null()));
    }
    g_list_free(names);
    return counters;
}

json_t *view_summary(const struct view_run *run)
{
    g_autoptr(GHashTable) counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) spans = g_array_new(FALSE, TRUE, sizeof(struct spans));
    struct tally tally = {counters, spans};
    g_autoptr(facts_copy) facts = facts_gather(run, &(struct observer){&tally, observe});
    return json_pack("{sI sb so so so}", "virtual_ns", (json_int_t)facts->virtual_ns, "physical",
                     facts->physical, "groups", list_groups(facts, &tally), "hosts",
                     list_hosts(facts, &tally), "counters", list_counters(&tally));
}

static void start_row(struct table *table, const json_t *object, const char *count)
{
    table_row(table);
    table_cell(table, "%s", json_get_text(object, "name"));
    table_cell(table, "%s", format_count(json_get_count(object, count)).text);
}

static void add_groups(struct text *text, const json_t *groups)
{
    struct table *table = table_with_titles(
        (const char *const[]){"time summed over threads", "threads", "running", "spinning",
                              "starved", "asleep", "blocked", "in spans", NULL});
    JSON_FOR_EACH (group, groups) {
        start_row(table, group, "threads");
        for (int state = 0; state <= THREAD_ENDED; state++) {
            int64_t time_ns =
                json_get_integer(group, state < THREAD_ENDED ? time_keys[state] : "in_spans_ns");
            table_cell(table, "%s", time_ns ? format_duration(time_ns).text : "-");
        }
    }
    table_finish(table, text);
}

static void add_hosts(struct text *text, const json_t *hosts, int64_t virtual_ns)
{
    static const char *const keys[] = {"busy_ns", "running_ns", "in_spans_ns"};
    struct table *table = table_with_titles((const char *const[]){
        "use from launch to exit", "cores", "busy", "running", "in spans", NULL});
    JSON_FOR_EACH (host, hosts) {
        double whole =
            (double)MAX(json_get_integer(host, "cores_in_use"), 1) * (double)MAX(virtual_ns, 1);
        start_row(table, host, "cores_in_use");
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            table_cell(table, "%s",
                       lettering_share((double)json_get_integer(host, keys[key]) / whole).text);
    }
    text_end(text);
    table_finish(table, text);
}

static void add_counters(struct text *text, const json_t *counters)
{
    static const char *const keys[] = {"capacity", "smallest_size"};
    struct table *table = table_with_titles(
        (const char *const[]){"counter", "high water", "capacity", "would do", NULL});
    JSON_FOR_EACH (counter, counters) {
        uint64_t capacity = json_get_count(counter, "capacity");
        start_row(table, counter, "high_water");
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            table_cell(table, "%s",
                       capacity ? format_count(json_get_count(counter, keys[key])).text : "-");
        if (capacity && json_get_count(counter, "high_water") >= capacity)
            table_cell(table, "(was full)");
    }
    text_end(text);
    table_finish(table, text);
}

void view_print_summary(const json_t *summary, FILE *out)
{
    struct text text = text_new(out);
    add_groups(&text, json_object_get(summary, "groups"));
    if (json_get_flag(summary, "physical"))
        add_hosts(&text, json_object_get(summary, "hosts"),
                  json_get_integer(summary, "virtual_ns"));
    else
        text_line(
            &text,
            "This strategy models no CPUs: use --strategy timed for times that mean something.");
    if (json_array_size(json_object_get(summary, "counters")) > 0)
        add_counters(&text, json_object_get(summary, "counters"));
    text_print(&text, out);
}
