#include "sweep/keep.h"

#include "draw/draw.h"
#include "session/subject.h"
#include "shrink/shrink.h"
#include "support/files.h"
#include "support/isolate.h"
#include "support/options/arguments.h"
#include "sweep/confirm.h"
#include "sweep/output/report.h"
#include "sweep/tally/unfinished.h"
#include "sweep/workers/interrupt.h"
#include "workload/workload.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

const struct option_info keep_options[] = {
    {"save-failures", "FOLDER",
     .help = "For each cause of failure, write a replay file and a shrunk one there, with copies "
             "of all that they need."},
    {"no-shrink", NULL, .help = "Leave out the shrunk ones."},
    {"save", "FILE", .help = "Write a replay file of the first failure."},
    {"timeline", "FILE", .help = "Draw the first failure, as `run` does."},
    {"graph", "FILE", .help = "Draw its task graph, or who waits for whom, as `run` does."},
    {"deps", "FILE", .help = "Write its task graph as upstream's deps.json."},
    {"swimlane", "FILE", .help = "Write its tasks' times in upstream's swimlane format."},
    {0},
};

struct keepsake {
    struct simulation *simulation;
    uint64_t seed;
    const json_t *unfinished; /* its entry, if the run was cut off */
    const char *copies;       /* the folder for the files that the run uses, or NULL */
    const char *save, *shrunk, *timeline, *graph, *deps, *swimlane; /* paths, or NULL */
};

static bool check_folder(const char *folder, struct problem *problem)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return problem_set(problem, IN_FILE(folder), "cannot make this folder: %s",
                           strerror(errno));
    g_autofree char *probe = g_build_filename(folder, "failure.json", NULL);
    return file_check_writable(probe, problem);
}

bool keep_check(const struct arguments *arguments, struct problem *problem)
{
    const char *folder = option_text(arguments, "save-failures");
    const char *timeline = option_text(arguments, "timeline");
    const char *graph = option_text(arguments, "graph");
    return option_needs(arguments, "no-shrink", (const char *const[]){"save-failures", NULL},
                        problem) &&
           (!timeline || view_check_path("--timeline", timeline, true, problem)) &&
           (!graph || view_check_path("--graph", graph, false, problem)) &&
           option_check_output(arguments, "save", problem) &&
           option_check_output(arguments, "timeline", problem) &&
           option_check_output(arguments, "graph", problem) &&
           option_check_output(arguments, "deps", problem) &&
           option_check_output(arguments, "swimlane", problem) &&
           (!folder || check_folder(folder, problem));
}

static bool save_run(struct subject *subject, const char *path, const char *copies,
                     struct problem *problem)
{
    if (copies)
        subject_run(subject, NULL);
    return (!copies || simulation_keep_files(subject->simulation, copies, problem)) &&
           subject_save(subject, path, problem);
}

/* Interruptions stay held back here, since saving is what an interrupted sweep has left to do. */
static int write_files(void *context, GByteArray *reply)
{
    (void)reply;
    const struct keepsake *wanted = context;
    struct problem problem;
    struct subject subject;
    if (wanted->unfinished)
        simulation_limit_steps(wanted->simulation, json_get_count(wanted->unfinished, "steps"));
    /* The sweep's own, since the files may have been edited while it ran. */
    bool done = subject_from_simulation(&subject, wanted->simulation, wanted->seed, &problem);
    if (done && (wanted->graph || wanted->deps || wanted->swimlane))
        simulation_keep_records(subject.simulation, RECORDS_OF_EVERY_ROUND);
    if (done && (wanted->deps || wanted->swimlane)) {
        const struct run_result *result = subject_run(&subject, NULL);
        done = (!wanted->deps || workload_write_deps(result, wanted->deps, &problem)) &&
               (!wanted->swimlane || workload_write_swimlane(result, wanted->swimlane, &problem));
    }
    struct view_run run = subject_view(&subject);
    done = done && (!wanted->save || save_run(&subject, wanted->save, wanted->copies, &problem));
    if (done && (wanted->graph || wanted->timeline))
        subject_end_at_check(&subject, true);
    done = done && (!wanted->graph || view_graph(&run, wanted->graph, &problem)) &&
           (!wanted->timeline ||
            view_timeline(&run, &(struct view_window){0}, wanted->timeline, &problem));
    subject_clear(&subject);
    return done ? STATUS_OK : command_refuse(&problem);
}

static int write_shrunk(void *context, GByteArray *reply)
{
    (void)reply;
    interrupt_release(false);
    const struct keepsake *wanted = context;
    struct problem problem;
    struct replay *replay = replay_read(wanted->save, &problem);
    bool done = replay && replay_locate(replay, NULL, &problem) &&
                shrink_replay(replay, wanted->shrunk, NULL, &problem);
    replay_free(replay);
    /* With other parameters, the shrunk run may use other guests and files. */
    struct subject subject = {0};
    done = done && subject_from_file(&subject, wanted->shrunk, NULL, &problem) &&
           save_run(&subject, wanted->shrunk, wanted->copies, &problem);
    subject_clear(&subject);
    return done ? STATUS_OK : command_refuse(&problem);
}

/* A name tells the cause and the seed, so that the files of shards can share a folder. */
static char *name_file(const char *folder, const struct sweep_plan *plan, guint value,
                       const struct group *group, const char *suffix)
{
    g_autoptr(GString) name = g_string_new(NULL);
    const char *varied;
    json_t *setting;
    json_object_foreach (json_array_get(plan->settings, value), varied, setting)
        g_string_append_printf(name, "%.40s=%.40s-", varied, json_string_value(setting));
    g_string_append_printf(name, "%s-%08" PRIx64 "-seed-%" PRIu64 "%s",
                           json_get_text(group->description, "verdict"), group->key >> 32,
                           group->seed, suffix);
    g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "=.-", '_');
    return g_build_filename(folder, name->str, NULL);
}

static int keep_group(const char *folder, const struct sweep_plan *plan, guint value,
                      const struct tally *tally, const struct group *group, bool shrinking)
{
    g_autofree char *save = name_file(folder, plan, value, group, ".json");
    g_autofree char *shrunk = name_file(folder, plan, value, group, ".shrunk.json");
    g_autofree char *copies = g_build_filename(folder, "files", NULL);
    struct keepsake wanted = {plan->simulations->pdata[value],
                              group->seed,
                              unfinished_find(tally->unfinished, group->seed),
                              copies,
                              .save = save,
                              .shrunk = shrunk};
    if (is_unrepeated(group->description) ||
        (shrinking && (interrupt_signal() || wanted.unfinished)))
        return STATUS_OK;
    int status = isolate(shrinking ? write_shrunk : write_files, &wanted, NULL);
    if (status == STATUS_OK)
        json_put(group->description, shrinking ? "shrunk" : "saved",
                 json_text(shrinking ? shrunk : save));
    return shrinking && interrupt_signal() ? STATUS_OK : status;
}

static int keep_groups(const char *folder, const struct sweep_plan *plan, const GArray *points,
                       bool shrinking)
{
    int status = STATUS_OK;
    for (guint value = 0; value < points->len; value++) {
        const struct tally *tally = g_array_index(points, struct sweep_point, value).tally;
        for (guint i = 0; i < tally->groups->len && status == STATUS_OK; i++)
            status = keep_group(folder, plan, value, tally,
                                &g_array_index(tally->groups, struct group, i), shrinking);
    }
    return status;
}

static int keep_first(const struct arguments *arguments, const struct sweep_plan *plan,
                      const GArray *points)
{
    struct keepsake wanted = {
        .save = option_text(arguments, "save"),
        .timeline = option_text(arguments, "timeline"),
        .graph = option_text(arguments, "graph"),
        .deps = option_text(arguments, "deps"),
        .swimlane = option_text(arguments, "swimlane"),
    };
    if (!wanted.save && !wanted.timeline && !wanted.graph && !wanted.deps && !wanted.swimlane)
        return STATUS_OK;
    for (guint value = 0; value < points->len; value++) {
        const struct tally *tally = g_array_index(points, struct sweep_point, value).tally;
        wanted.simulation = plan->simulations->pdata[value];
        wanted.seed = NO_SEED;
        for (guint i = 0; i < tally->groups->len; i++) {
            const struct group *group = &g_array_index(tally->groups, struct group, i);
            if (!is_unrepeated(group->description))
                wanted.seed = MIN(wanted.seed, group->seed);
        }
        wanted.unfinished = unfinished_find(tally->unfinished, wanted.seed);
        if (wanted.seed != NO_SEED)
            return isolate(write_files, &wanted, NULL);
    }
    note_report(NOWHERE, "no run failed, so none was saved or drawn");
    return STATUS_OK;
}

int keep_failures(const struct arguments *arguments, const struct sweep_plan *plan,
                  const GArray *points)
{
    const char *folder = option_text(arguments, "save-failures");
    int status = keep_first(arguments, plan, points);
    /* All are saved before any is shrunk, which takes longer and may be interrupted. */
    if (folder && status == STATUS_OK)
        status = keep_groups(folder, plan, points, false);
    if (folder && status == STATUS_OK && !option_given(arguments, "no-shrink"))
        status = keep_groups(folder, plan, points, true);
    return status;
}
