#include "draw/timeline/lanes.h"

#include "explain/words.h"
#include "support/values.h"

/* Beyond these many kinds, the rest of a process's threads share one lane. */
enum { GROUPS_MAX = 4, OTHER_GROUPS_MAX = 2 };

struct choice_of_lanes {
    const struct explanation *explanation;
    const struct run_result *facts;
    struct lanes lanes;
    bool *own;           /* for each thread: it gets a lane to itself */
    bool *featured;      /* for each process */
    const char **groups; /* for each thread */
    char *heading;       /* for the next lane */
};

static bool is_left(const struct choice_of_lanes *choice, uint32_t thread)
{
    return choice->explanation->shown[thread] && choice->lanes.of_thread[thread] == NO_LANE;
}

static void give_own_lane(struct choice_of_lanes *choice, uint32_t thread)
{
    if (thread < choice->facts->thread_count && choice->explanation->shown[thread]) {
        choice->own[thread] = true;
        choice->featured[choice->facts->threads[thread].process] = true;
    }
}

static void add_lane(struct choice_of_lanes *choice, const GArray *threads, char *label,
                     uint32_t process)
{
    struct lane lane = {label, g_steal_pointer(&choice->heading), process,
                        g_array_index(threads, uint32_t, 0), threads->len};
    for (guint i = 0; i < threads->len; i++)
        choice->lanes.of_thread[g_array_index(threads, uint32_t, i)] = choice->lanes.list->len;
    g_array_append_val(choice->lanes.list, lane);
}

/* Those of `threads` that have no lane yet and are of the group that has most such threads. */
static GArray *largest_group(const struct choice_of_lanes *choice, const GArray *threads)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    const char *largest = NULL;
    gsize largest_size = 0;
    for (guint i = 0; i < threads->len; i++) {
        uint32_t thread = g_array_index(threads, uint32_t, i);
        if (!is_left(choice, thread))
            continue;
        const char *group = choice->groups[thread];
        gsize size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, group)) + 1;
        g_hash_table_insert(sizes, (void *)group, GSIZE_TO_POINTER(size));
        if (size > largest_size) {
            largest = group;
            largest_size = size;
        }
    }
    GArray *members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < threads->len; i++) {
        uint32_t thread = g_array_index(threads, uint32_t, i);
        if (is_left(choice, thread) && choice->groups[thread] == largest)
            g_array_append_val(members, thread);
    }
    return members;
}

static bool has_own_lane_in_group(const struct choice_of_lanes *choice, const GArray *threads,
                                  const char *group)
{
    for (guint i = 0; i < threads->len; i++) {
        uint32_t thread = g_array_index(threads, uint32_t, i);
        if (choice->own[thread] && choice->groups[thread] == group)
            return true;
    }
    return false;
}

static void fold(struct choice_of_lanes *choice, const GArray *threads, uint32_t process,
                 int groups_max)
{
    for (int groups = 0;; groups++) {
        g_autoptr(GArray) members = largest_group(choice, threads);
        if (members->len == 0)
            return;
        uint32_t first = g_array_index(members, uint32_t, 0);
        guint like = members->len;
        if (groups + 1 >= groups_max) {
            g_array_set_size(members, 0);
            for (guint i = 0; i < threads->len; i++)
                if (is_left(choice, g_array_index(threads, uint32_t, i)))
                    g_array_append_val(members, g_array_index(threads, uint32_t, i));
        }
        char *label = NULL;
        if (members->len > like)
            label = g_strdup_printf("%s other threads", format_count(members->len).text);
        else if (like == 1)
            label = g_strdup(choice->facts->threads[first].name);
        else
            label =
                words_for_threads(choice->facts, first, like,
                                  has_own_lane_in_group(choice, threads, choice->groups[first]));
        add_lane(choice, members, label, process);
    }
}

static char *heading_of(const struct run_result *facts, uint32_t process)
{

    const struct process_info *info = &facts->processes[process];
    for (uint32_t i = 0; i < facts->process_count; i++)
        if (i != process && g_str_equal(facts->processes[i].name, info->name))
            return g_strdup_printf("%s: %s", facts->cases[info->case_index].name, info->name);
    return g_strdup(info->name);
}

/* A thread that has no like keeps its place among the others, unless there are many such. */
static bool is_one_of_few(const struct choice_of_lanes *choice, const GArray *threads,
                          uint32_t thread)
{
    const char *kinds[GROUPS_MAX];
    int count = 0;
    for (guint i = 0; i < threads->len; i++) {
        uint32_t other = g_array_index(threads, uint32_t, i);
        int kind = 0;
        while (kind < count && kinds[kind] != choice->groups[other])
            kind++;
        if (choice->own[other])
            continue;
        if (kind == GROUPS_MAX ||
            (other != thread && choice->groups[other] == choice->groups[thread]))
            return false;
        kinds[kind] = choice->groups[other];
        count = MAX(count, kind + 1);
    }
    return true;
}

static void add_process(struct choice_of_lanes *choice, uint32_t process)
{
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) alone = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < choice->facts->thread_count; i++)
        if (choice->explanation->shown[i] && choice->facts->threads[i].process == process)
            g_array_append_val(threads, i);
    if (threads->len == 0)
        return;
    choice->heading = heading_of(choice->facts, process);
    for (guint i = 0; i < threads->len; i++) {
        uint32_t thread = g_array_index(threads, uint32_t, i);
        if (!choice->own[thread] && !is_one_of_few(choice, threads, thread))
            continue;
        g_array_append_val(g_array_set_size(alone, 0), thread);
        add_lane(choice, alone, g_strdup(choice->facts->threads[thread].name), process);
    }
    fold(choice, threads, process, GROUPS_MAX);
}

static void add_other_processes(struct choice_of_lanes *choice)
{
    const struct run_result *facts = choice->facts;
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    uint32_t last = NO_PROCESS;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        if (is_left(choice, i)) {
            g_array_append_val(threads, i);
            last = facts->threads[i].process;
            g_hash_table_add(processes, GUINT_TO_POINTER(last));
        }
    }
    guint count = g_hash_table_size(processes);
    if (count == 0)
        return;
    choice->heading = count == 1 ? heading_of(facts, last)
                                 : g_strdup_printf("%s other processes", format_count(count).text);
    fold(choice, threads, count == 1 ? last : NO_PROCESS, OTHER_GROUPS_MAX);
}

/* The process that failed comes first, unless it is one lane in a row of like ones. */
static uint32_t leading_process(const struct choice_of_lanes *choice)
{
    const struct run_result *facts = choice->facts;
    uint32_t culprit = choice->explanation->culprit;
    for (uint32_t i = 0; culprit != NO_THREAD && i < facts->thread_count; i++)
        if (i != culprit && facts->threads[i].process == facts->threads[culprit].process)
            return facts->threads[culprit].process;
    return NO_PROCESS;
}

static void build(struct choice_of_lanes *choice)
{
    const struct run_result *facts = choice->facts;
    if (choice->lanes.list)
        lanes_free(&choice->lanes);
    choice->lanes.list = g_array_new(FALSE, FALSE, sizeof(struct lane));
    choice->lanes.of_thread = g_new(uint32_t, facts->thread_count + 1);
    for (uint32_t i = 0; i <= facts->thread_count; i++)
        choice->lanes.of_thread[i] = NO_LANE;
    uint32_t first = leading_process(choice);
    if (first != NO_PROCESS)
        add_process(choice, first);
    for (uint32_t process = 0; process < facts->process_count; process++)
        if (choice->featured[process] && process != first)
            add_process(choice, process);
    add_other_processes(choice);
}

/* Spare lanes go first to threads near the explanation, then to rare kinds, then to the busiest. */
static uint32_t next_candidate(const struct choice_of_lanes *choice, uint32_t focus)
{
    const struct run_result *facts = choice->facts;
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(owners, choice->groups[i]));
        g_hash_table_insert(owners, (void *)choice->groups[i],
                            GSIZE_TO_POINTER(count + choice->own[i]));
    }
    uint32_t best = NO_THREAD;
    int64_t best_rank[3] = {0};
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        if (choice->own[i] || !choice->explanation->shown[i])
            continue;
        int64_t rank[3] = {
            2 * choice->featured[facts->threads[i].process] + facts_same_case(facts, i, focus),
            -(int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(owners, choice->groups[i])),
            facts->threads[i].time_in_ns[THREAD_RUNNING]};
        int order = 0;
        for (int j = 0; j < 3 && order == 0; j++)
            order = (rank[j] > best_rank[j]) - (rank[j] < best_rank[j]);
        if (best == NO_THREAD || order > 0) {
            best = i;
            for (int j = 0; j < 3; j++)
                best_rank[j] = rank[j];
        }
    }
    return best;
}

/* Beside a failure's own threads, more lanes mostly distract. Those of its case get one if they
 * are few, or if they did much of the work. */
static void add_bystanders(struct choice_of_lanes *choice, uint32_t budget)
{
    const struct run_result *facts = choice->facts;
    uint32_t culprit = choice->explanation->culprit;
    uint32_t in_case = 0;
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        in_case += facts_same_case(facts, i, culprit);
        lanes += choice->own[i];
    }
    for (uint32_t i = 0; i < facts->thread_count && lanes < budget * 2 / 3; i++) {
        bool is_busy = facts->physical &&
                       facts->threads[i].process == facts->threads[culprit].process &&
                       facts->threads[i].time_in_ns[THREAD_RUNNING] > facts->virtual_ns / 4;
        if (!choice->own[i] && facts_same_case(facts, i, culprit) &&
            (in_case <= budget / 2 || is_busy)) {
            give_own_lane(choice, i);
            lanes++;
        }
    }
}

struct lanes lanes_choose(const struct explanation *explanation, uint32_t budget)
{
    const struct run_result *facts = explanation->facts;
    g_autofree bool *own = g_new0(bool, facts->thread_count + 1);
    g_autofree bool *featured = g_new0(bool, facts->process_count + 1);
    g_autofree const char **groups = g_new0(const char *, facts->thread_count + 1);
    struct choice_of_lanes choice = {explanation, facts, {0}, own, featured, groups, NULL};
    uint32_t shown = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        groups[i] = words_for_kind(facts, i);
        shown += explanation->shown[i];
    }
    give_own_lane(&choice, explanation->culprit);
    for (uint32_t i = 0; i < explanation->event_count; i++)
        give_own_lane(&choice, explanation->events[i]->thread);
    EDGES_FOR_EACH (edge, explanation)
        give_own_lane(&choice, edge->to_thread);
    bool is_open = explanation->culprit == NO_THREAD || explanation->history->window.threads;
    if (!is_open)
        add_bystanders(&choice, budget);
    build(&choice);
    while (is_open && (shown <= budget || choice.lanes.list->len < budget)) {
        uint32_t thread =
            next_candidate(&choice, explanation->culprit != NO_THREAD ? explanation->culprit : 0);
        if (thread == NO_THREAD)
            break;
        give_own_lane(&choice, thread);
        build(&choice);
    }
    return choice.lanes;
}

void lanes_free(struct lanes *lanes)
{
    for (guint i = 0; i < lanes->list->len; i++) {
        g_free(lanes_at(lanes, i)->label);
        g_free(lanes_at(lanes, i)->heading);
    }
    g_array_unref(lanes->list);
    g_free(lanes->of_thread);
}
