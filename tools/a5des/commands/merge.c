#include "session/recipe_options.h"
#include "support/files.h"
#include "support/versions.h"
#include "sweep/output/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { REPORT_BYTES_MAX = 256 << 20, MISSING_SHOWN_MAX = 10 };

struct shard {
    const char *path;
    uint64_t index, count;
    json_t *plan;
    GArray *points;
};

static void clear_shard(void *element)
{
    struct shard *shard = element;
    json_decref(shard->plan);
    g_array_unref(shard->points);
}

static struct sweep_point *point_at(const struct shard *shard, guint index)
{
    return &g_array_index(shard->points, struct sweep_point, index);
}

static bool read_shard(struct shard *shard, struct problem *problem)
{
    size_t size = 0;
    char *bytes = file_read(shard->path, REPORT_BYTES_MAX, &size, problem);
    json_auto_t *report = bytes
                              ? json_document_parse(shard->path, bytes, size, SWEEP_FORMAT,
                                                    REPORT_FORMAT_VERSION, "sweep report", problem)
                              : NULL;
    free(bytes);
    if (!report)
        return false;
    bool sharded = json_has(report, "shard");
    shard->index = sharded ? json_get_count(json_object_get(report, "shard"), "index") : 1;
    shard->count = sharded ? json_get_count(json_object_get(report, "shard"), "count") : 1;
    if (!sweep_report_split(report, &shard->plan, shard->points) || shard->index < 1 ||
        shard->index > shard->count) {
        problem_set(problem, IN_FILE(shard->path),
                    "a damaged sweep report: its parts do not add up");
        return problem_remedy(problem, "run that shard again");
    }
    for (guint i = 0; i < shard->points->len; i++) {
        if (point_at(shard, i)->end >= SWEEP_INTERRUPTED) {
            problem_set(problem, IN_FILE(shard->path), "this shard did not run all of its seeds");
            return problem_remedy(problem, "run it again");
        }
    }
    return true;
}

/* What a shard has that the first has not, in words; or NULL. */
static const char *difference(const struct shard *shard, const struct shard *first)
{
    static const struct {
        bool in_id;
        const char *key, *words;
    } parts[] = {
        {true, "model", "another release of a5des"},
        {false, "seeds", "other seeds"},
        {false, "vary", "another --vary"},
        {true, "options", "other options"},
        {true, "scenario", "another scenario or other arguments"},
        {true, "platform", "another platform"},
        {true, "guests", "another build of a guest"},
    };
    if (shard->count != first->count)
        return "another number of shards";
    if (shard->points->len != first->points->len)
        return "another --vary";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        json_t *ours = parts[i].in_id ? json_object_get(shard->plan, "sweep_id") : shard->plan;
        json_t *theirs = parts[i].in_id ? json_object_get(first->plan, "sweep_id") : first->plan;
        if (!json_equal(json_object_get(ours, parts[i].key), json_object_get(theirs, parts[i].key)))
            return parts[i].words;
    }
    return NULL;
}

static int compare_shards(const void *left, const void *right)
{
    const struct shard *a = left;
    const struct shard *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

static bool refuse_missing(const struct shard *shards, guint count, struct problem *problem)
{
    uint64_t missing = shards->count - count;
    g_autoptr(GString) list = g_string_new(NULL);
    guint next = 0;
    for (uint64_t index = 1, listed = 0; listed < MIN(missing, MISSING_SHOWN_MAX); index++) {
        if (next < count && shards[next].index == index)
            next++;
        else
            g_string_append_printf(list, "%s%" PRIu64, listed++ ? ", " : "", index);
    }
    problem_set(problem, NOWHERE, "missing shard%s %s%s of %" PRIu64, plural(missing), list->str,
                missing > MISSING_SHOWN_MAX ? " and more" : "", shards->count);
    return problem_remedy(problem, "name the report of every shard");
}

/* Leaves the shards in their order. */
static bool check_set(GArray *array, struct problem *problem)
{
    const struct shard *shards = (const struct shard *)array->data;
    for (guint i = 0; i < array->len; i++) {
        const char *words = difference(&shards[i], &shards[0]);
        if (words) {
            problem_set(problem, IN_FILE(shards[i].path), "not of the same sweep as %s: it has %s",
                        shards[0].path, words);
            return problem_remedy(problem, "run every shard with the same command and files");
        }
    }
    g_array_sort(array, compare_shards);
    for (guint i = 1; i < array->len; i++) {
        if (shards[i].index == shards[i - 1].index) {
            problem_set(problem, IN_FILE(shards[i].path),
                        "shard %" PRIu64 "/%" PRIu64 " is doubled: %s holds it too",
                        shards[i].index, shards[i].count, shards[i - 1].path);
            return problem_remedy(problem, "name each shard once");
        }
    }
    return array->len == shards->count || refuse_missing(shards, array->len, problem);
}

/* Into the first. Shards follow the order of seeds, so --first-failure needs none after its own. */
static bool join(const GArray *array, struct problem *problem)
{
    const struct shard *shards = (const struct shard *)array->data;
    const json_t *seeds = json_object_get(shards->plan, "seeds");
    uint64_t seed_count = json_get_count(seeds, "last") - json_get_count(seeds, "first") + 1;
    for (guint value = 0; value < shards->points->len; value++) {
        struct sweep_point *whole = point_at(shards, value);
        bool settled = whole->end == SWEEP_SETTLED;
        for (guint i = 1; i < array->len && !settled; i++) {
            const struct sweep_point *part = point_at(&shards[i], value);
            tally_merge(whole->tally, part->tally);
            whole->end = MAX(whole->end, part->end);
            settled = part->end == SWEEP_SETTLED;
        }
        if (whole->end == SWEEP_COMPLETE && json_has(seeds, "last") &&
            tally_runs(whole->tally) != seed_count)
            return problem_set(problem, NOWHERE, "the shards hold %s runs for %s seeds",
                               format_count(tally_runs(whole->tally)).text,
                               format_count(seed_count).text);
    }
    return true;
}

static int run(const struct arguments *arguments)
{
    struct problem problem;
    g_autoptr(GArray) shards = g_array_new(FALSE, FALSE, sizeof(struct shard));
    g_array_set_clear_func(shards, clear_shard);
    for (uint32_t i = 0; i < arguments->operand_count; i++) {
        struct shard shard = {.path = arguments->operands[i], .points = sweep_points_new()};
        bool valid = read_shard(&shard, &problem);
        g_array_append_val(shards, shard);
        if (!valid)
            return command_refuse(&problem);
    }
    const struct shard *whole = (const struct shard *)shards->data;
    if (!check_set(shards, &problem) || !join(shards, &problem) ||
        !sweep_outputs_check(arguments, json_has(whole->plan, "vary"), &problem))
        return command_refuse(&problem);
    json_put(whole->plan, "shard", NULL);
    json_auto_t *report = sweep_report(whole->plan, whole->points);
    return sweep_outputs_write(arguments, report, NULL);
}

static const struct example examples[] = {
    {"On each of four machines, with I from 1 to 4",
     "a5des sweep test.so --seeds 1..1e6 --shard $I/4 --json > shard-$I.json"},
    {"Then on one", "a5des merge shard-*.json --junit sweep.xml"},
    {0},
};

const struct command merge_command = {
    .name = "merge",
    .operands = "REPORT...",
    .summary = "Join the JSON reports of a sweep's shards",
    .description = "Joins the reports that `sweep --shard I/N --json` printed into exactly the "
                   "report of the unsharded sweep. It refuses shards that are missing, doubled, "
                   "unfinished or of another sweep.\n\n"
                   "Exits as that sweep would have.",
    .options = {json_options, sweep_output_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = OPERANDS_ANY,
    .run = run,
};
