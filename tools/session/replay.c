#include "session/replay.h"

#include "cc/patch.h"
#include "explain/cause.h"
#include "explain/words.h"
#include "guest/host_view.h"
#include "session/kept.h"
#include "support/json.h"
#include "support/paths.h"
#include "symbols/symbols.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *replay_functions(const struct run_result *failure)
{
    json_t *functions = json_object();
    g_autoptr(GArray) sites = cause_sites(failure);
    for (guint i = 0; i < sites->len; i++) {
        struct site site = g_array_index(sites, struct site, i);
        /* Only a repeated run knows who called a race's earlier access. */
        if (failure->verdict == VERDICT_DATA_RACE && site.stack == &failure->evidence[1].stack)
            continue;
        json_auto_t *name = json_text(symbols_at_stack(failure, site.thread, site.stack).function);
        if (json_is_string(name))
            json_put(functions, json_string_value(name), json_true());
    }
    return functions;
}

/* Those under the same top folder as the working folder are named from there, as they would be in
 * another checkout. */
static json_t *inputs_of(const struct run_result *run)
{
    const char *folder = host_view()->working_folder;
    size_t top_length = 1 + strcspn(folder + 1, "/");
    json_t *inputs = json_array();
    for (uint32_t i = 0; i < run->input_file_count; i++) {
        const struct input_file *file = run->input_files[i];
        g_autofree char *path = strncmp(file->path, folder, top_length) == 0
                                    ? path_relative(folder, file->path)
                                    : g_strdup(file->path);
        if (file->hash)
            json_array_append_new(
                inputs, json_pack("{s:o, s:s}", "path", json_text(path), "sha256", file->hash));
    }
    return inputs;
}

struct replay *replay_capture(struct simulation *simulation, uint64_t seed, struct record *choices)
{
    const struct scenario *scenario = simulation_scenario(simulation);
    struct recipe *recipe = recipe_copy(simulation_recipe(simulation));
    bool is_program = !recipe->scenario_text && target_is_program(recipe->target);
    g_free(recipe->scenario_text);
    recipe->scenario_text = is_program ? NULL : g_strdup(scenario->text);
    g_free(recipe->platform_text);
    if (is_program && !recipe->program_name)
        recipe->program_name = g_strdup(scenario->cases[0].processes[0].argv[0]);
    recipe->platform_text = g_strdup(simulation_platform(simulation)->text);

    struct replay *replay = g_new(struct replay, 1);
    *replay = (struct replay){
        .recipe = recipe,
        .absolute_target =
            g_canonicalize_filename(is_program ? recipe->target : scenario->path, NULL),
        .working_folder = g_strdup(host_view()->working_folder),
        .seed = seed,
        .choices = record_new(),
        .model_version = ENGINE_MODEL_VERSION,
        .guests = simulation_guests(simulation),
    };
    struct observer observer = checkpoints_record(&replay->checkpoints);
    const struct run_result *result = simulation_run_strategy(
        simulation, seed, record_from(replay->choices, record_play(choices)), &observer);
    replay->verdict = g_strdup(verdict_name(result->verdict));
    replay->message = g_strdup(result->message);
    replay->status = result->status;
    replay->digest = result->digest;
    replay->steps = result->steps;
    replay->cause = result->verdict == VERDICT_PASS ? 0 : cause_key(result);
    replay->functions = replay_functions(result);
    replay->inputs = inputs_of(result);
    replay->virtual_ns = result->virtual_ns;
    return replay;
}

static bool guests_exist(const struct scenario *scenario, struct problem *problem)
{
    for (uint32_t i = 0; i < scenario->guest_count; i++) {
        const struct scenario_guest *guest = &scenario->guests[i];
        const char *path = guest->sources[0] ? guest->sources[0] : guest->library;
        if (path && !g_file_test(path, G_FILE_TEST_EXISTS))
            return problem_set(problem, IN_FILE(path), "no such guest");
    }
    return true;
}

static bool try_target(struct replay *replay, const char *target, struct problem *problem)
{
    struct recipe recipe = *replay->recipe;
    recipe.target = (char *)target;
    struct scenario *scenario = simulation_read_scenario(&recipe, problem);
    if (!scenario)
        return false;
    bool found = guests_exist(scenario, problem);
    scenario_free(scenario);
    if (found) {
        char *copy = g_strdup(target);
        g_free(replay->recipe->target);
        replay->recipe->target = copy;
    }
    return found;
}

static bool use_copies(struct replay *replay, struct problem *problem)
{
    if (!kept_check(replay->kept, problem))
        return false;
    struct recipe *recipe = replay->recipe;
    recipe->kept = json_incref(replay->kept);
    g_free(recipe->target);
    recipe->target =
        g_strdup(recipe->scenario_text ? replay->absolute_target : kept_guest(replay->kept, NULL));
    note_report(
        NOWHERE,
        "this runs the copies that were saved with the failure; --target names a newer build");
    return true;
}

static bool has_inputs(const struct replay *replay, const char *folder)
{
    JSON_FOR_EACH (input, replay->inputs) {
        g_autofree char *path = g_canonicalize_filename(json_get_text(input, "path"), folder);
        if (!g_str_has_prefix(path, SCENARIO_LIBRARY_PREFIX) && access(path, R_OK) != 0)
            return false;
    }
    return true;
}

/* Where it was written, a file with copies follows the build. Elsewhere, that is another build. */
static bool follows_build(const struct replay *replay)
{
    return strcmp(replay->relative_target, replay->absolute_target) == 0 &&
           strcmp(replay->absolute_target, kept_guest(replay->kept, NULL)) != 0 &&
           has_inputs(replay, replay->working_folder);
}

static bool find_target(struct replay *replay, struct problem *problem)
{
    /* A file saved in CI is often opened in another checkout, or against another installation. */
    struct problem ignored;
    if (replay->kept &&
        ((follows_build(replay) && try_target(replay, replay->absolute_target, &ignored)) ||
         use_copies(replay, problem)))
        return true;
    struct problem *reported = replay->kept ? &ignored : problem;
    const char *typed = replay->recipe->target;
    g_autofree char *shipped = replay->recipe->scenario_text
                                   ? find_file(SHIPPED_SCENARIO, typed, NOWHERE, &ignored)
                                   : NULL;
    const char *places[] = {replay->relative_target, replay->absolute_target, shipped, typed,
                            replay->adjacent_target};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (places[i] && try_target(replay, places[i],
                                    places[i] == replay->absolute_target ? reported : &ignored))
            return true;
    problem_within(problem, NOWHERE, "cannot repeat the saved %s", replay->verdict);
    return !replay->kept && problem_remedy(problem, "say with --target where \"%s\" now is", typed);
}

/* Guests start where they did, in name at least, since even the length of that name shows in their
 * steps. The real folder is the first of the likely ones that has the input files. */
static void find_working_folder(const struct replay *replay)
{
    g_autofree char *current = getcwd(NULL, 0);
    g_autofree char *target = g_canonicalize_filename(replay->recipe->target, NULL);
    g_autofree char *way = path_relative(replay->absolute_target, replay->working_folder);
    g_autofree char *by_target = g_canonicalize_filename(way, target);
    bool has_moved = strcmp(target, replay->absolute_target) != 0;
    const char *folders[] = {has_moved ? NULL : replay->working_folder, current, by_target};
    const char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (folders[i] && g_file_test(folders[i], G_FILE_TEST_IS_DIR) &&
            (!found || (!has_inputs(replay, found) && has_inputs(replay, folders[i]))))
            found = folders[i];
    host_view_move(replay->working_folder, found ? found : replay->working_folder);
}

/* The saved copies of the guests were built with the old patch. */
static bool replace_patch(struct replay *replay, const char *path, struct problem *problem)
{
    json_t *patches = replay->recipe->patches;
    if (json_object_size(patches) != 1) {
        problem_set(problem, IN_FILE(path), "the saved run has %zu patch files for this to replace",
                    json_object_size(patches));
        return problem_remedy(problem, "run its seed with --set fault=%s", path);
    }
    g_autofree char *text = patch_read(path, problem);
    if (!text)
        return false;
    json_object_iter_set_new(patches, json_object_iter(patches), json_string(text));
    g_clear_pointer(&replay->kept, json_decref);
    return true;
}

bool replay_locate(struct replay *replay, const char *target, struct problem *problem)
{
    if (target && g_str_has_suffix(target, ".patch"))
        return replace_patch(replay, target, problem) && replay_locate(replay, NULL, problem);
    if (!(target ? try_target(replay, target, problem) : find_target(replay, problem)))
        return false;
    if (replay->working_folder && !replay->recipe->kept)
        find_working_folder(replay);
    return true;
}

/* Whether one of the entries has the same `key` as `wanted`. */
static bool has_entry(const json_t *entries, const json_t *wanted, const char *key)
{
    JSON_FOR_EACH (entry, entries)
        if (strcmp(json_get_text(entry, key), json_get_text(wanted, key)) == 0)
            return true;
    return false;
}

/* The same bytes at another path are no change. */
static const char *change_of_input(const json_t *saved, const json_t *inputs)
{
    JSON_FOR_EACH (input, inputs)
        if (strcmp(json_get_text(input, "path"), json_get_text(saved, "path")) == 0)
            return json_equal(input, saved) ? NULL : "has changed";
    if (host_view()->is_kept || has_entry(inputs, saved, "sha256"))
        return NULL;
    g_autofree char *path =
        g_canonicalize_filename(json_get_text(saved, "path"), host_view()->working_folder);
    g_autofree char *real = host_view_real_path(path);
    struct stat status;
    if (stat(real, &status) != 0)
        return "is missing";
    return status.st_size == 0 ? "is now empty" : NULL;
}

static void add_input_changes(json_t *changes, const json_t *saved, const struct run_result *run)
{
    json_auto_t *inputs = inputs_of(run);
    JSON_FOR_EACH (input, saved) {
        const char *change = change_of_input(input, inputs);
        if (change)
            json_array_append_new(changes, json_sprintf("the input file %s %s",
                                                        json_get_text(input, "path"), change));
    }
    JSON_FOR_EACH (input, inputs)
        if (!has_entry(saved, input, "path") && !has_entry(saved, input, "sha256"))
            json_array_append_new(changes,
                                  json_sprintf("the saved run read nothing from the input file %s",
                                               json_get_text(input, "path")));
}

json_t *replay_changes(const struct replay *replay, const struct simulation *simulation,
                       const struct run_result *run)
{
    json_t *changes = json_array();
    if (replay->model_version != ENGINE_MODEL_VERSION)
        json_array_append_new(changes,
                              json_sprintf("the machine model was version %d and is now version %d",
                                           replay->model_version, ENGINE_MODEL_VERSION));
    json_auto_t *guests = simulation_guests(simulation);
    JSON_FOR_EACH (guest, guests) {
        const json_t *saved = json_array_get(replay->guests, guest_index);
        if (strcmp(json_get_text(saved, "sha256"), json_get_text(guest, "sha256")) != 0)
            json_array_append_new(changes,
                                  json_sprintf("the guest %s has changed",
                                               json_get_text(saved ? saved : guest, "name")));
    }
    if (replay->inputs)
        add_input_changes(changes, replay->inputs, run);
    return changes;
}

static json_t *describe_step(const struct run_result *run, const struct checkpoint_step *at)
{
    const struct step *step = &at->step;
    struct backtrace stack = {.count = step->pc != 0, .pc = {step->pc}};
    json_t *object = json_object();
    json_put(object, "step", json_count(at->index));
    json_put(object, "time_ns", json_integer(at->time_ns));
    json_put(object, "thread", at->index ? json_text(words_for_thread(run, step->thread)) : NULL);
    json_put(object, "kind", at->index ? json_text(step_kind_name(step->kind)) : NULL);
    json_put(object, "variable",
             step->address ? json_text(symbols_variable(run, step->address, step->size)) : NULL);
    json_put(object, "place", json_text(words_for_place(run, step->thread, &stack)));
    return object;
}

static const char *divergence_reason(const struct checkpoint_match *match,
                                     const struct misfit *misfit)
{
    if (match->steps > match->expected->steps)
        return "the saved run had ended by then";
    if (match->departed)
        return "the saved run took another step";
    if (match->steps < match->expected->steps)
        return "the run ended there, and the saved one went on";
    return misfit ? misfit->reason : "the run ended otherwise than the saved one";
}

/* A build in another folder has other __FILE__ texts, and so copies other amounts. */
static bool is_same_failure_of_other_build(const struct replay *replay,
                                           const struct simulation *simulation,
                                           const struct run_result *run)
{
    json_auto_t *guests = simulation_guests(simulation);
    JSON_FOR_EACH (guest, guests)
        if (!has_entry(replay->guests, guest, "sha256"))
            return run->verdict != VERDICT_PASS && cause_key(run) == replay->cause;
    return false;
}

const struct run_result *replay_play(const struct replay *replay, struct simulation *simulation,
                                     json_t **divergence)
{
    struct checkpoint_match match;
    struct observer observer = checkpoints_match(&match, &replay->checkpoints);
    const struct run_result *result =
        simulation_run_strategy(simulation, replay->seed, record_play(replay->choices), &observer);
    const struct misfit *misfit = record_misfit(replay->choices);
    *divergence = NULL;
    if (!misfit && ((!match.departed && result->digest == replay->digest) ||
                    is_same_failure_of_other_build(replay, simulation, result)))
        return result;

    *divergence = describe_step(result, match.earliest.index ? &match.earliest : &match.latest);
    json_put(*divergence, "latest_step", json_count(match.latest.index));
    json_put(*divergence, "reason", json_text(divergence_reason(&match, misfit)));
    return result;
}
