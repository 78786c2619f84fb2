/* A tally as the keys of a sweep's report. Workers and shards hand theirs over in this form. */
#include "sweep/tally/exploration.h"
#include "sweep/tally/race_tally.h"
#include "sweep/tally/tally.h"
#include "sweep/tally/wait_tally.h"

#include <string.h>

__extension__ typedef unsigned __int128 wide;
enum { WIDE_DIGITS_MAX = 38 };

/* As text, since the sum of a million virtual times can pass 64 bits. */
static json_t *wide_to_json(wide value)
{
    char digits[WIDE_DIGITS_MAX + 2] = "";
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + (int)(value % 10));
        value /= 10;
    } while (value);
    return json_string(first);
}

static json_t *spread_to_json(struct spread spread, json_t *object)
{
    json_put(object, "count", json_count(spread.count));
    json_put(object, "min_ns", json_integer(spread.min_ns));
    json_put(object, "mean_ns", json_count((uint64_t)(spread.total_ns / MAX(spread.count, 1))));
    json_put(object, "max_ns", json_integer(spread.max_ns));
    json_put(object, "total_ns", wide_to_json(spread.total_ns));
    return object;
}

static bool spread_from_json(struct spread *spread, const json_t *object)
{
    const char *total = json_get_text(object, "total_ns");
    *spread = (struct spread){json_get_count(object, "count"), json_get_integer(object, "min_ns"),
                              json_get_integer(object, "max_ns"), 0};
    if (!*total || strlen(total) > WIDE_DIGITS_MAX || total[strspn(total, "0123456789")])
        return false;
    for (; *total; total++)
        spread->total_ns = spread->total_ns * 10 + (wide)(*total - '0');
    return true;
}

static void put_rate(json_t *object, uint64_t count, uint64_t runs)
{
    struct interval interval = rate_interval(count, runs);
    json_put(object, "rate", json_real(runs ? (double)count / (double)runs : 0));
    json_put(object, "interval", json_pack("[f, f]", interval.low, interval.high));
}

static int commonest_first(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->seed > b->seed) - (a->seed < b->seed);
}

static json_t *groups_to_json(const struct tally *tally)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_array_append_vals(groups, tally->groups->data, tally->groups->len);
    g_array_sort(groups, commonest_first);
    json_t *list = json_array();
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        json_t *item = json_object();
        json_put(item, "cause", json_hash(group->key));
        json_put(item, "count", json_count(group->count));
        put_rate(item, group->count, tally_runs(tally));
        json_put(item, "seed", json_count(group->seed));
        json_object_update_missing(item, group->description);
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *milestones_to_json(const struct tally *tally)
{
    json_t *list = json_array();
    for (guint i = 0; i < tally->milestones->len; i++) {
        const struct milestone_times *times =
            &g_array_index(tally->milestones, struct milestone_times, i);
        json_t *item = json_pack("{s:o, s:o}", "case", json_text(times->case_name), "name",
                                 json_text(times->name));
        json_array_append_new(list, spread_to_json(times->time, item));
    }
    return list;
}

void tally_to_json(const struct tally *tally, uint64_t first_seed, json_t *object)
{
    json_t *verdicts = json_object();
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally->verdicts[verdict])
            json_put(verdicts, verdict_name(verdict), json_count(tally->verdicts[verdict]));

    json_put(object, "runs", json_count(tally_runs(tally)));
    json_put(object, "failures", json_count(tally_failures(tally)));
    put_rate(object, tally_failures(tally), tally_runs(tally));
    json_put(object, "verdicts", verdicts);
    json_put(object, "first_failure",
             tally->first_failure == NO_SEED
                 ? NULL
                 : json_pack("{s:o, s:o}", "seed", json_count(tally->first_failure), "run",
                             json_count(tally->first_failure - first_seed + 1)));
    json_put(object, "digest", json_hash(tally->digest));
    json_put(object, "steps", json_count(tally->steps));
    json_put(object, "handovers", json_count(tally->handovers));
    json_put(object, "approximate_runs", json_count(tally->approximate_runs));
    json_put(object, "most_steps", json_count(tally->most_steps));
    json_put(object, "most_threads", json_count(tally->most_threads));
    json_put(object, "virtual_time", spread_to_json(tally->virtual_time, json_object()));
    json_put(object, "makespan", makespans_to_json(&tally->makespans));
    json_put(object, "milestones", milestones_to_json(tally));
    json_put(object, "timed_waits", wait_tally_list(tally->waits));
    json_put(object, "groups", groups_to_json(tally));
    json_put(object, "unfinished", json_copy(tally->unfinished));
    json_put(object, "races", race_tally_list(tally->races));
    if (tally->exploration) {
        json_put(object, "complete", json_boolean(exploration_is_complete(tally)));
        json_put(object, "exploration", json_incref(tally->exploration));
    }
}

static bool read_rows(struct tally *tally, json_t *object)
{
    json_t *groups = json_object_get(object, "groups");
    json_t *milestones = json_object_get(object, "milestones");
    JSON_FOR_EACH (item, groups) {
        struct group group = {.count = json_get_count(item, "count"),
                              .seed = json_get_count(item, "seed")};
        if (!hash_parse(json_get_text(item, "cause"), &group.key) || group.count == 0 ||
            group.count > tally_runs(tally))
            return false;
        group.description = json_has(item, "verdict") ? json_incref(item) : NULL;
        tally_add_group(tally, group);
    }
    JSON_FOR_EACH (item, milestones) {
        struct milestone_times times = {.case_name = (char *)json_get_text(item, "case"),
                                        .name = (char *)json_get_text(item, "name")};
        if (!spread_from_json(&times.time, item))
            return false;
        tally_add_milestone(tally, &times);
    }
    JSON_FOR_EACH (entry, json_object_get(object, "unfinished")) {
        if (!json_has(entry, "seed"))
            return false;
        tally_add_unfinished(tally, entry);
    }
    return json_is_array(groups) && json_is_array(milestones) &&
           wait_tally_add_list(tally->waits, json_object_get(object, "timed_waits")) &&
           race_tally_add_list(tally->races, json_object_get(object, "races"));
}

static bool read_counts(struct tally *tally, json_t *object)
{
    wide runs = 0;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        tally->verdicts[verdict] =
            json_get_count(json_object_get(object, "verdicts"), verdict_name(verdict));
        runs += tally->verdicts[verdict];
    }
    if (json_has(object, "first_failure"))
        tally->first_failure = json_get_count(json_object_get(object, "first_failure"), "seed");
    tally->steps = json_get_count(object, "steps");
    tally->most_steps = json_get_count(object, "most_steps");
    tally->most_threads = json_get_count(object, "most_threads");
    tally->handovers = json_get_count(object, "handovers");
    tally->approximate_runs = json_get_count(object, "approximate_runs");
    return hash_parse(json_get_text(object, "digest"), &tally->digest) &&
           spread_from_json(&tally->virtual_time, json_object_get(object, "virtual_time")) &&
           makespans_add_json(&tally->makespans, json_object_get(object, "makespan")) &&
           runs == tally_runs(tally) && runs == json_get_count(object, "runs") &&
           tally_failures(tally) == json_get_count(object, "failures") &&
           (tally_failures(tally) == 0) == (tally->first_failure == NO_SEED);
}

struct tally *tally_from_json(json_t *object)
{
    struct tally *tally = tally_new();
    if (json_is_object(json_object_get(object, "exploration")))
        tally->exploration = json_incref(json_object_get(object, "exploration"));
    if (read_counts(tally, object) && read_rows(tally, object))
        return tally;
    tally_free(tally);
    return NULL;
}
