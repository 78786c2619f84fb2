/* Who waits for whom when a run ends. Threads that wait alike share a node. */
#include "draw/graph.h"

#include "draw/steps.h"
#include "explain/waits.h"
#include "explain/words.h"
#include "support/values.h"

/* Longer chains of waits are folded. */
enum { NAMED_THREADS_MAX = 12 };

/* The leading threads, and whoever they wait for in turn. */
static GArray *named_threads(const struct run_result *run)
{
    GArray *threads = waits_leading_threads(run);
    for (guint i = 0; i < threads->len && threads->len < NAMED_THREADS_MAX; i++) {
        uint32_t awaited = waits_for(run, g_array_index(threads, uint32_t, i));
        if (awaited != NO_THREAD && !threads_include(threads, awaited))
            g_array_append_val(threads, awaited);
    }
    return threads;
}

static Agnode_t *node_of(Agraph_t *body, const struct wait_group *group)
{
    g_autofree char *name = g_strdup_printf("thread%u", group->first);
    return agnode(body, name, FALSE);
}

static void draw_group(Agraph_t *body, const struct run_result *run, const struct wait_group *group)
{
    const struct thread_info *thread = &run->threads[group->example];
    const char *name = words_for_thread(run, group->example);
    const char *place = words_for_place(run, group->example, &thread->stack);
    g_autoptr(GString) label = g_string_new(NULL);
    g_autofree char *many = words_for_threads(run, group->first, group->count, false);
    graph_add_line(label, "%s", group->count > 1 ? many : name);
    int64_t waited_ns = run->virtual_ns - thread->wait.since_ns;
    if (group->count == 1 && thread->wait.what && waited_ns > 0 && thread->state != THREAD_STARVED)
        graph_add_line(label, "%s for %s", words_for_state[thread->state],
                       format_duration(waited_ns).text);
    else
        graph_add_line(label, "%s", words_for_state[thread->state]);
    if (place)
        graph_add_line(label, "in %s", place);
    if (thread->wait.what && thread->state != THREAD_STARVED && thread->state != THREAD_ASLEEP &&
        waits_for(run, group->example) == NO_THREAD)
        graph_add_line(label, "%s", words_for_wait(run, &thread->wait));
    const struct state_style *style = &state_styles[thread->state];
    Agnode_t *node = graph_add_node(body, "thread", group->first, label, style->fill, style->ink);
    picture_set_text(node, "thread", name);
    picture_set_text(node, "place", place);
    picture_set(node, "count", "%u", group->count);
    picture_set_tooltip(node, "%s%s", group->count > 1 ? "such as " : "", name);
}

/* One edge stands for all the waits between two groups. */
static void draw_wait(Agraph_t *body, const struct run_result *run,
                      const struct wait_groups *groups, uint32_t thread, bool in_cycle)
{
    const struct wait_group *from = groups->of_thread[thread];
    const struct wait_group *to = groups->of_thread[MIN(waits_for(run, thread), run->thread_count)];
    if (!to || run->threads[thread].state == THREAD_STARVED ||
        agedge(body, node_of(body, from), node_of(body, to), NULL, FALSE))
        return;
    const struct wait_info *wait = &run->threads[thread].wait;
    Agedge_t *edge = agedge(body, node_of(body, from), node_of(body, to), NULL, TRUE);
    g_autoptr(GString) label = g_string_new(NULL);
    graph_add_line(label, "%s", words_for_wait(run, wait));
    if (from->count > 1)
        graph_add_line(label, "and the like");
    steps_type_edge(edge, CAUSAL_AWAITS);
    picture_set(edge, "label", "%s", label->str);
    picture_set(edge, "style", "%s", wait->awaited_is_certain ? "solid" : "dashed");
    if (in_cycle) {
        picture_set(edge, "color", COLOUR_ALARM);
        picture_set(edge, "penwidth", "2.5");
        picture_set(edge, "class", "cycle");
    }
}

static Agnode_t *draw_cpus(Agraph_t *body, const struct run_result *run)
{
    uint32_t spinning = 0;
    uint32_t wanting = 0;
    for (uint32_t i = 0; i < run->thread_count; i++) {
        spinning += run->threads[i].state == THREAD_SPINNING;
        wanting += run->threads[i].state <= THREAD_STARVED;
    }

    g_autoptr(GString) label = g_string_new(NULL);
    graph_add_line(label, "%s", words_for_cpus(run));
    graph_add_line(label, "wanted by %s threads,", format_count(wanting).text);
    graph_add_line(label, "of which %s only spin", format_count(spinning).text);
    if (run->load_threads)
        graph_add_line(label, "and by %s of background load", format_count(run->load_threads).text);
    Agnode_t *node = graph_add_node(body, "cpus", 0, label, COLOUR_ALARM_PALE, COLOUR_INK);
    picture_set(node, "shape", "box3d");
    picture_set(node, "style", "filled");
    return node;
}

const char *graph_draw_waits(Agraph_t *body, const struct run_result *run, GString *title)
{
    g_autoptr(GArray) named = named_threads(run);
    g_autoptr(GArray) cycle = waits_cycle(run);
    struct wait_groups groups = wait_groups_new(run, named);
    Agnode_t *cpus = NULL;
    for (guint i = 0; i < groups.list->len; i++) {
        const struct wait_group *group = groups.list->pdata[i];
        draw_group(body, run, group);
        if (run->threads[group->example].state == THREAD_STARVED && run->physical) {
            cpus = cpus ? cpus : draw_cpus(body, run);
            Agedge_t *edge = agedge(body, node_of(body, group), cpus, NULL, TRUE);
            picture_set(edge, "label", "needs");
            picture_set(edge, "kind", "needs");
        }
    }
    for (uint32_t thread = 0; thread < run->thread_count; thread++)
        if (groups.of_thread[thread])
            draw_wait(body, run, &groups, thread, threads_include(cycle, thread));
    wait_groups_free(&groups);
    graph_add_line(title, "Who waits for whom at the end");
    /* clang-format off */
    return LEGEND_SWATCH(COLOUR_BLUE, "running")
           LEGEND_SWATCH(COLOUR_YELLOW, "spinning")
           LEGEND_SWATCH(COLOUR_PURPLE, "waiting for a CPU")
           LEGEND_SWATCH(COLOUR_SKY, "asleep")
           LEGEND_SWATCH(COLOUR_GREY, "blocked")
           "<td>——— known  </td><td>– – – inferred from who uses the variable  </td>"
           "<td><font color=\"" COLOUR_ALARM "\"><b>━━ cycle</b></font></td>";
    /* clang-format on */
}
