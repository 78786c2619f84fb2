#include "sweep/tally/tally.h"

#include "search/strategies/search.h"
#include "support/hash.h"
#include "sweep/tally/race_tally.h"
#include "sweep/tally/wait_tally.h"

#include <math.h>
#include <string.h>

static void clear_group(void *element)
{
    json_decref(((struct group *)element)->description);
}

static void clear_milestone(void *element)
{
    struct milestone_times *times = element;
    g_free(times->case_name);
    g_free(times->name);
}

struct tally *tally_new(void)
{
    struct tally *tally = g_new(struct tally, 1);
    *tally = (struct tally){
        .first_failure = NO_SEED,
        .groups = g_array_new(FALSE, FALSE, sizeof(struct group)),
        .milestones = g_array_new(FALSE, FALSE, sizeof(struct milestone_times)),
        .unfinished = json_array(),
        .races = json_object(),
        .waits = wait_tally_new(),
    };
    g_array_set_clear_func(tally->groups, clear_group);
    g_array_set_clear_func(tally->milestones, clear_milestone);
    return tally;
}

void tally_free(struct tally *tally)
{
    if (!tally)
        return;
    g_array_unref(tally->groups);
    g_array_unref(tally->milestones);
    json_decref(tally->unfinished);
    json_decref(tally->races);
    g_tree_unref(tally->waits);
    distribution_clear(&tally->makespans.times);
    json_decref(tally->exploration);
    g_free(tally);
}

uint64_t tally_runs(const struct tally *tally)
{
    return tally->virtual_time.count;
}

uint64_t tally_failures(const struct tally *tally)
{
    return tally_runs(tally) - tally->verdicts[VERDICT_PASS];
}

static void spread_merge(struct spread *spread, struct spread other)
{
    if (other.count == 0)
        return;
    spread->min_ns = spread->count ? MIN(spread->min_ns, other.min_ns) : other.min_ns;
    spread->max_ns = MAX(spread->max_ns, other.max_ns);
    spread->count += other.count;
    spread->total_ns += other.total_ns;
}

static struct spread spread_of(int64_t time_ns)
{
    time_ns = MAX(time_ns, 0);
    return (struct spread){1, time_ns, time_ns, (uint64_t)time_ns};
}

/* Gives the element that equals `wanted`, or else NULL and the index at which it belongs. */
static void *find_sorted(GArray *array, const void *wanted, GCompareFunc compare, guint *index)
{
    size_t size = g_array_get_element_size(array);
    guint low = 0;
    for (guint high = array->len; low < high;) {
        guint middle = low + (high - low) / 2;
        int order = compare(array->data + middle * size, wanted);
        if (order == 0)
            return array->data + middle * size;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return NULL;
}

static void insert_bounded(GArray *array, guint index, const void *element, guint max)
{
    g_array_insert_vals(array, index, element, 1);
    if (array->len > max)
        g_array_set_size(array, max);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

struct group *tally_find_group(const struct tally *tally, uint64_t key)
{
    guint index = 0;
    return find_sorted(tally->groups, &(struct group){.key = key}, compare_groups, &index);
}

void tally_add_group(struct tally *tally, struct group group)
{
    guint index = 0;
    struct group *known = find_sorted(tally->groups, &group, compare_groups, &index);
    if (!known) {
        insert_bounded(tally->groups, index, &group, TALLY_GROUPS_MAX);
        return;
    }
    group.count = known->count += group.count;
    if (group.seed < known->seed) {
        clear_group(known);
        *known = group;
    } else {
        clear_group(&group);
    }
}

static int compare_milestones(const void *left, const void *right)
{
    const struct milestone_times *a = left;
    const struct milestone_times *b = right;
    int order = strcmp(a->case_name, b->case_name);
    return order ? order : strcmp(a->name, b->name);
}

static void add_times(struct tally *tally, const char *case_name, const char *name,
                      struct spread time)
{
    guint index = 0;
    struct milestone_times times = {(char *)case_name, (char *)name, time};
    struct milestone_times *known =
        find_sorted(tally->milestones, &times, compare_milestones, &index);
    if (known) {
        spread_merge(&known->time, time);
        return;
    }
    times.case_name = g_strdup(case_name);
    times.name = g_strdup(name);
    insert_bounded(tally->milestones, index, &times, TALLY_MILESTONES_MAX);
}

void tally_add_milestone(struct tally *tally, const struct milestone_times *times)
{
    add_times(tally, times->case_name, times->name, times->time);
}

/* Only a process's first arrival counts, so each keeps a chain of the names that it has reached. */
static void add_milestones(struct tally *tally, const struct simulation *simulation,
                           const struct run_result *run)
{
    g_autofree uint32_t *latest = g_new0(uint32_t, run->process_count + run->milestone_count);
    uint32_t *before = latest + run->process_count;
    for (uint32_t i = 0; i < run->milestone_count; i++) {
        const struct milestone *milestone = &run->milestones[i];
        uint32_t link = latest[milestone->process];
        while (link && strcmp(run->milestones[link - 1].name, milestone->name) != 0)
            link = before[link - 1];
        if (link)
            continue;
        before[i] = latest[milestone->process];
        latest[milestone->process] = i + 1;

        uint32_t case_index = run->processes[milestone->process].case_index;
        add_times(tally, simulation_case(simulation, case_index)->name, milestone->name,
                  spread_of(milestone->time_ns - run->cases[case_index].started_ns));
    }
}

void tally_add_run(struct tally *tally, const struct simulation *simulation, uint64_t seed,
                   const struct run_result *result)
{
    tally->verdicts[result->verdict]++;
    if (result->verdict != VERDICT_PASS)
        tally->first_failure = MIN(tally->first_failure, seed);
    /* A sum, so that the order does not matter; of a mix, so that the pairing with seeds does. */
    tally->digest += hash_mix(seed, result->digest);
    tally->steps += result->steps;
    tally->most_steps = MAX(tally->most_steps, result->steps);
    tally->most_threads = MAX(tally->most_threads, result->threads_started);
    tally->handovers += result->handovers;
    tally->approximate_runs += result->timing_approximate;
    spread_merge(&tally->virtual_time, spread_of(result->virtual_ns));
    race_tally_add_run(tally->races, seed, result);
    if (result->artifact_count > 0)
        makespans_add_run(&tally->makespans, result);
    /* A portfolio's few physical runs are no sample of a machine. */
    if (result->timed_wait_count > 0 && search_is_physical(simulation_strategy(simulation)))
        wait_tally_add_run(tally->waits, result);
    if (result->milestone_count > 0)
        add_milestones(tally, simulation, result);
}

void tally_add_unfinished(struct tally *tally, json_t *entry)
{
    size_t index = 0;
    JSON_FOR_EACH (other, tally->unfinished)
        index += json_get_count(other, "seed") <= json_get_count(entry, "seed");
    json_array_insert(tally->unfinished, index, entry);
}

void tally_merge(struct tally *tally, const struct tally *other)
{
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++)
        tally->verdicts[verdict] += other->verdicts[verdict];
    tally->first_failure = MIN(tally->first_failure, other->first_failure);
    tally->digest += other->digest;
    tally->steps += other->steps;
    tally->most_steps = MAX(tally->most_steps, other->most_steps);
    tally->most_threads = MAX(tally->most_threads, other->most_threads);
    JSON_FOR_EACH (entry, other->unfinished)
        tally_add_unfinished(tally, entry);
    tally->handovers += other->handovers;
    tally->approximate_runs += other->approximate_runs;
    spread_merge(&tally->virtual_time, other->virtual_time);
    makespans_merge(&tally->makespans, &other->makespans);
    race_tally_merge(tally->races, other->races);
    wait_tally_merge(tally->waits, other->waits);
    if (json_get_count(other->exploration, "runs") > json_get_count(tally->exploration, "runs")) {
        json_decref(tally->exploration);
        tally->exploration = json_incref(other->exploration);
    }
    for (guint i = 0; i < other->groups->len; i++) {
        struct group group = g_array_index(other->groups, struct group, i);
        json_incref(group.description);
        tally_add_group(tally, group);
    }
    for (guint i = 0; i < other->milestones->len; i++)
        tally_add_milestone(tally, &g_array_index(other->milestones, struct milestone_times, i));
}

struct interval rate_interval(uint64_t count, uint64_t runs)
{
    return rate_interval_of(count, runs, DEVIATIONS_95);
}

struct interval rate_interval_of(uint64_t count, uint64_t runs, double deviations)
{
    if (runs == 0)
        return (struct interval){0, 1};
    const double z = deviations;
    double hits = (double)count;
    double n = (double)runs;
    double centre = (hits + z * z / 2) / (n + z * z);
    double half = z * sqrt(hits * (n - hits) / n + z * z / 4) / (n + z * z);
    return (struct interval){count == 0 ? 0 : centre - half, count == runs ? 1 : centre + half};
}
