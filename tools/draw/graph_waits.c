/* Who waits for whom when a run ends. Threads that wait alike share a node. */
#include "draw/graph.h"

#include "explain/facts.h"
#include "explain/words.h"
#include "support/values.h"
#include "symbols/symbols.h"

/* A case with more threads is shown by one of its processes; longer chains of waits are folded. */
enum { WHOLE_CASE_THREADS_MAX = 64, NAMED_THREADS_MAX = 24 };

struct party {
    uint32_t first, count;
    Agnode_t *node;
};

struct waits {
    const struct run_result *run;
    Agraph_t *body;
    bool *shown, *named, *in_cycle;
    struct party **party_of;
    GHashTable *parties;
};

static uint32_t awaited_by(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    return info->state != THREAD_ENDED && info->wait.what && info->wait.awaited < run->thread_count
               ? info->wait.awaited
               : NO_THREAD;
}

static uint32_t choose_threads(struct waits *waits, uint32_t culprit)
{
    const struct run_result *run = waits->run;
    uint32_t in_case = 0;
    uint32_t alive = 0;
    for (uint32_t i = 0; i < run->thread_count; i++)
        in_case += facts_same_case(run, i, culprit);
    for (uint32_t i = 0; i < run->thread_count; i++) {
        bool is_near = in_case <= WHOLE_CASE_THREADS_MAX
                           ? facts_same_case(run, i, culprit)
                           : run->threads[i].process == run->threads[culprit].process;
        if (!is_near || run->threads[i].state == THREAD_ENDED)
            continue;
        for (uint32_t next = i; next != NO_THREAD && !waits->shown[next];
             next = awaited_by(run, next))
            waits->shown[next] = true;
    }
    uint32_t named = 0;
    for (uint32_t next = culprit;
         next != NO_THREAD && named < NAMED_THREADS_MAX && !waits->named[next];
         next = awaited_by(run, next), named++)
        waits->named[next] = true;
    for (uint32_t i = 0; i < run->thread_count; i++) {
        uint32_t awaited = waits->shown[i] ? awaited_by(run, i) : NO_THREAD;
        if (awaited != NO_THREAD && !waits->named[awaited] && named++ < NAMED_THREADS_MAX)
            waits->named[awaited] = true;
        alive += !waits->shown[i] && run->threads[i].state != THREAD_ENDED;
    }
    return alive;
}

/* A cycle with a thread in it that could go on is no cycle. */
static void find_cycle(struct waits *waits, uint32_t thread)
{
    const struct run_result *run = waits->run;
    for (uint32_t hops = 0; thread != NO_THREAD && hops < run->thread_count; hops++)
        thread = run->threads[thread].state == THREAD_STARVED ? NO_THREAD : awaited_by(run, thread);
    for (; thread != NO_THREAD && !waits->in_cycle[thread]; thread = awaited_by(run, thread))
        waits->in_cycle[thread] = true;
}

static const char *place_of(const struct run_result *run, uint32_t thread)
{
    struct source_frame frame = symbols_at_stack(run, thread, &run->threads[thread].stack);
    return run->threads[thread].stack.count ? symbols_describe(&frame) : NULL;
}

static void gather_parties(struct waits *waits)
{
    const struct run_result *run = waits->run;
    for (uint32_t i = 0; i < run->thread_count; i++) {
        if (!waits->shown[i])
            continue;
        uint32_t awaited = awaited_by(run, i);
        char *key =
            g_strdup_printf("%u %u %d %p %p", waits->named[i] ? i : NO_THREAD,
                            awaited != NO_THREAD && waits->named[awaited] ? awaited : NO_THREAD,
                            run->threads[i].state, (const void *)facts_group(run, i),
                            (const void *)place_of(run, i));
        struct party *party = g_hash_table_lookup(waits->parties, key);
        if (!party) {
            party = g_new0(struct party, 1);
            party->first = i;
            g_hash_table_insert(waits->parties, g_steal_pointer(&key), party);
        }
        g_free(key);
        party->count++;
        waits->party_of[i] = party;
    }
}

static void draw_party(struct waits *waits, struct party *party)
{
    const struct run_result *run = waits->run;
    const struct thread_info *thread = &run->threads[party->first];
    const struct state_style *style = &state_styles[thread->state];
    g_autoptr(GString) label = g_string_new(NULL);
    g_autofree char *many = words_for_threads(run, party->first, party->count, false);
    graph_add_line(label, "%s", party->count > 1 ? many : facts_thread_name(run, party->first));
    int64_t waited_ns = run->virtual_ns - thread->wait.since_ns;
    if (party->count == 1 && thread->wait.what && waited_ns > 0 && thread->state != THREAD_STARVED)
        graph_add_line(label, "%s for %s", style->words, format_duration(waited_ns).text);
    else
        graph_add_line(label, "%s", style->words);
    if (place_of(run, party->first))
        graph_add_line(label, "in %s", place_of(run, party->first));
    if (thread->wait.what && thread->state != THREAD_STARVED && thread->state != THREAD_ASLEEP &&
        awaited_by(run, party->first) == NO_THREAD) {
        g_autofree char *wait = words_for_wait(run, &thread->wait);
        graph_add_line(label, "%s", wait);
    }
    party->node =
        graph_add_node(waits->body, "thread", party->first, label, style->fill, style->ink);
}

static void draw_wait(struct waits *waits, const struct party *party)
{
    const struct run_result *run = waits->run;
    const struct wait_info *wait = &run->threads[party->first].wait;
    uint32_t awaited = awaited_by(run, party->first);
    if (awaited == NO_THREAD || run->threads[party->first].state == THREAD_STARVED)
        return;
    Agedge_t *edge = agedge(waits->body, party->node, waits->party_of[awaited]->node, NULL, TRUE);
    g_autoptr(GString) label = g_string_new(NULL);
    g_autofree char *words = words_for_wait(run, wait);
    graph_add_line(label, "%s", words);
    if (party->count > 1)
        graph_add_line(label, "and the like");
    picture_set(edge, "label", "%s", label->str);
    picture_set(edge, "style", "%s", wait->awaited_is_certain ? "solid" : "dashed");
    if (waits->in_cycle[party->first]) {
        picture_set(edge, "color", COLOUR_ALARM);
        picture_set(edge, "penwidth", "2.5");
        picture_set(edge, "class", "cycle");
    }
}

static Agnode_t *draw_cpus(const struct waits *waits)
{
    const struct run_result *run = waits->run;
    uint32_t spinning = 0;
    uint32_t wanting = 0;
    for (uint32_t i = 0; i < run->thread_count; i++) {
        spinning += run->threads[i].state == THREAD_SPINNING;
        wanting += run->threads[i].state <= THREAD_STARVED;
    }

    g_autoptr(GString) label = g_string_new(NULL);
    graph_add_line(label, "%s", facts_cpus(run));
    graph_add_line(label, "wanted by %s threads,", format_count(wanting).text);
    graph_add_line(label, "of which %s only spin", format_count(spinning).text);
    if (run->load_threads)
        graph_add_line(label, "and by %s of background load", format_count(run->load_threads).text);
    Agnode_t *node = graph_add_node(waits->body, "cpus", 0, label, COLOUR_ALARM_PALE, COLOUR_INK);
    picture_set(node, "shape", "box3d");
    picture_set(node, "style", "filled");
    return node;
}

static void draw(struct waits *waits)
{
    const struct run_result *run = waits->run;
    for (uint32_t i = 0; i < run->thread_count; i++)
        if (waits->shown[i] && waits->party_of[i]->first == i)
            draw_party(waits, waits->party_of[i]);
    Agnode_t *cpus = NULL;
    for (uint32_t i = 0; i < run->thread_count; i++) {
        if (!waits->shown[i] || waits->party_of[i]->first != i)
            continue;
        draw_wait(waits, waits->party_of[i]);
        if (run->threads[i].state == THREAD_STARVED && run->physical) {
            cpus = cpus ? cpus : draw_cpus(waits);
            picture_set(agedge(waits->body, waits->party_of[i]->node, cpus, NULL, TRUE), "label",
                        "needs");
        }
    }
}

const char *graph_draw_waits(Agraph_t *body, const struct run_result *run, GString *title)
{
    uint32_t culprit = facts_culprit(run);
    if (culprit == NO_THREAD) {
        g_autoptr(GString) label = g_string_new(NULL);
        graph_add_line(label, "The run has no tasks, and no thread was left waiting.");
        graph_add_node(body, "note", 0, label, COLOUR_PAPER, COLOUR_INK);
        return "<td> </td>";
    }
    g_autofree bool *shown = g_new0(bool, run->thread_count);
    g_autofree bool *named = g_new0(bool, run->thread_count);
    g_autofree bool *in_cycle = g_new0(bool, run->thread_count);
    g_autofree struct party **party_of = g_new0(struct party *, run->thread_count);
    g_autoptr(GHashTable) parties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct waits waits = {run, body, shown, named, in_cycle, party_of, parties};
    shown[culprit] = run->threads[culprit].state == THREAD_ENDED;
    uint32_t left_out = choose_threads(&waits, culprit);
    find_cycle(&waits, culprit);
    gather_parties(&waits);
    draw(&waits);
    if (left_out)
        graph_add_line(title, "Who waits for whom in %s; %s threads elsewhere are left out",
                       run->processes[run->threads[culprit].process].name,
                       format_count(left_out).text);
    else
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
