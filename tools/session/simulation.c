#include "session/simulation.h"

#include "cc/cc.h"
#include "explain/test_failure.h"
#include "guest/guest.h"
#include "guest/host_view.h"
#include "search/replay/record.h"
#include "search/strategies/search.h"
#include "session/guest_build.h"
#include "session/kept.h"
#include "session/pauses.h"
#include "session/suppressions.h"
#include "support/json.h"
#include "support/paths.h"
#include "workload/workload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What one <program> or device of the scenario runs. All copies of its case share it. */
struct program {
    struct guest_program guest;
    struct guest_input inputs[2];
};

struct simulation {
    struct recipe *recipe;
    struct scenario *scenario;
    struct platform_file *platform;
    struct run_settings settings;
    struct suppressions *suppressions; /* or NULL */
    struct search *search;
    struct run_spec spec;
    struct run_result result; /* the latest in which a test failed, with its message */
    char *message;
    uint8_t records_wanted; /* the input that each runtime reads */

    GPtrArray *guests;       /* const struct guest, as the scenario lists them */
    GPtrArray *programs;     /* struct program */
    GArray *cases;           /* struct case_spec, one for each copy */
    GPtrArray *case_origins; /* the scenario_case of each */
    GArray *pauses;          /* struct pause_spec */
    GPtrArray *owned;        /* whatever else the spec points to */
};

static char *opened_platform_text;

static void print_notes_once(const struct platform_file *platform)
{
    static GHashTable *printed;
    if (!printed)
        printed = g_hash_table_new(NULL, NULL);
    for (const char *const *note = platform->notes; *note; note++)
        if (g_hash_table_add(printed, (void *)g_intern_string(*note)))
            fprintf(stderr, "%s%s", *note, g_str_has_suffix(*note, "\n") ? "" : "\n");
}

static bool make_search(struct simulation *simulation, struct problem *problem)
{
    const struct run_settings *settings = &simulation->settings, *given = &simulation->recipe->run;
    if (simulation_explores(simulation)) {
        simulation->search = search_new_exploration((struct explore_bounds){
            settings->preemptions ? (uint32_t)MAX(settings->preemptions, 0) : EXPLORE_UNBOUNDED,
            settings->turns ? settings->turns : EXPLORE_UNBOUNDED});
        return true;
    }
    if (given->preemptions || given->turns) {
        problem_set(problem, NOWHERE, "--%s bounds an exploration, and the strategy is %s",
                    given->turns ? "turns" : "preemptions", settings->strategy);
        return problem_remedy(problem, "use `a5des explore`, or leave the option out");
    }
    simulation->search = search_new(settings->strategy);
    return simulation->search ||
           problem_unknown(problem, NOWHERE, "strategy", settings->strategy, search_names);
}

static bool read_inputs(struct simulation *simulation, struct problem *problem)
{
    const struct recipe *recipe = simulation->recipe;
    simulation->scenario = simulation_read_scenario(recipe, problem);
    if (!simulation->scenario)
        return false;
    const char *text = recipe->platform_text;
    simulation->platform = text
                               ? platform_parse("the saved platform", text, strlen(text), problem)
                               : scenario_platform(simulation->scenario, recipe->platform, problem);
    if (!simulation->platform)
        return false;
    print_notes_once(simulation->platform);

    struct run_settings defaults = simulation->scenario->defaults;
    if (recipe->platform)
        defaults.cpus = 0;
    simulation->settings = run_settings_merge(run_settings_merge(recipe->run, defaults),
                                              (struct run_settings){.strategy = search_names[0]});
    return make_search(simulation, problem);
}

/* The text goes into the recipe, and from there into replay files and a sweep's identity. */
static bool read_suppressions(struct simulation *simulation, struct problem *problem)
{
    const char *path = simulation->settings.suppressions;
    const char *text = simulation->settings.suppressions_text;
    if (!path && !text)
        return true;
    text = text ? text : suppressions_read(path, problem);
    simulation->recipe->run.suppressions_text = text;
    simulation->suppressions = text ? suppressions_parse(path, text, problem) : NULL;
    return simulation->suppressions != NULL;
}

/* A kept run has its copies among the files that it saw. */
static bool build_libraries(const struct simulation *simulation, struct problem *problem)
{
    for (uint32_t i = 0; !simulation->recipe->kept && i < simulation->scenario->library_count;
         i++) {
        const struct scenario_library *library = &simulation->scenario->libraries[i];
        g_autofree char *built = guest_build_library(&library->build, problem);
        if (!built)
            return problem_within(problem, library->build.place, "%s", library->build.name);
        host_view_mount(library->path, built);
    }
    return true;
}

static bool open_guests(struct simulation *simulation, struct problem *problem)
{
    if (simulation->recipe->kept)
        kept_use(simulation->recipe->kept);
    for (uint32_t i = 0; i < simulation->scenario->guest_count; i++) {
        const struct scenario_guest *wanted = &simulation->scenario->guests[i];
        const char *copy = kept_guest(simulation->recipe->kept, wanted);
        g_autofree char *path =
            copy ? g_strdup(copy) : guest_build(wanted, simulation->recipe, problem);
        if (!path)
            return problem_within(problem, wanted->place, "%s",
                                  wanted->patch && !wanted->sources[0] ? "fault" : wanted->name);
        char *cause = NULL;
        const char *remedy = "";
        const struct guest *guest = guest_open(path, &cause, &remedy);
        if (!guest) {
            problem_set(problem, IN_FILE(wanted->sources[0] ? wanted->sources[0] : path), "%s",
                        cause);
            free(cause);
            return problem_remedy(problem, "%s", remedy);
        }
        g_ptr_array_add(simulation->guests, (void *)guest);
    }
    return true;
}

static void *keep(struct simulation *simulation, void *memory)
{
    g_ptr_array_add(simulation->owned, memory);
    return memory;
}

static const char *const *make_environment(struct simulation *simulation, const char *const *own)
{
    if (!simulation->recipe->environment[0])
        return own;
    char **environment = g_strdupv((char **)own);
    for (char **variable = simulation->recipe->environment; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    for (char **variable = environment; *variable; variable++)
        keep(simulation, *variable);
    return keep(simulation, environment);
}

static struct process_spec *make_processes(struct simulation *simulation,
                                           const struct scenario_case *origin)
{
    struct process_spec *specs =
        keep(simulation, g_new(struct process_spec, origin->process_count));
    for (uint32_t i = 0; i < origin->process_count; i++) {
        const struct scenario_process *process = &origin->processes[i];
        struct program *program = g_new0(struct program, 1);
        g_ptr_array_add(simulation->programs, program);
        program->guest = (struct guest_program){
            .guest = simulation->guests->pdata[process->guest],
            .arguments = process->argv,
            .environment = make_environment(simulation, process->environment),
            .inputs = program->inputs,
            .input_path = process->input_path
                              ? keep(simulation, g_canonicalize_filename(process->input_path, NULL))
                              : simulation->recipe->input_path,
        };
        if (simulation->recipe->program_name) {
            size_t size = (g_strv_length((char **)process->argv) + 1) * sizeof(char *);
            const char **renamed = keep(simulation, g_memdup2(process->argv, size));
            renamed[0] = simulation->recipe->program_name;
            program->guest.arguments = renamed;
        }
        if (process->workload)
            program->inputs[program->guest.input_count++] =
                (struct guest_input){WORKLOAD_INPUT, g_bytes_get_data(process->workload, NULL),
                                     g_bytes_get_size(process->workload)};
        /* Also when none are wanted, since an input takes room in the guest's heap. */
        if (simulation->scenario->guests[process->guest].is_runtime)
            program->inputs[program->guest.input_count++] =
                (struct guest_input){RECORDS_INPUT, &simulation->records_wanted, 1};
        specs[i] = process->spec;
        specs[i].program = &program->guest;
    }
    return specs;
}

static bool check_standard_input(const char *path, struct problem *problem)
{
    g_autofree char *absolute = g_canonicalize_filename(path, host_view()->working_folder);
    g_autofree char *real = host_view_real_path(absolute);
    /* Guests have a /dev and a /proc of their own. */
    if (g_file_test(real, G_FILE_TEST_IS_REGULAR) && access(real, R_OK) == 0 &&
        !g_str_has_prefix(real, "/dev/") && !g_str_has_prefix(real, "/proc/"))
        return true;
    if (access(real, R_OK) != 0)
        return problem_set(problem, IN_FILE(path), "cannot be the standard input: %s",
                           g_strerror(errno));
    problem_set(problem, IN_FILE(path), "cannot be the standard input: it is not a plain file");
    return problem_remedy(problem, "every run reads it afresh, so write the input to a file first");
}

static bool check_standard_inputs(const struct simulation *simulation, struct problem *problem)
{
    for (guint i = 0; !simulation->recipe->kept && i < simulation->programs->len; i++) {
        const struct program *program = simulation->programs->pdata[i];
        if (program->guest.input_path && !check_standard_input(program->guest.input_path, problem))
            return false;
    }
    return true;
}

static bool make_cases(struct simulation *simulation, struct problem *problem)
{
    const struct scenario *scenario = simulation->scenario;
    uint64_t process_count = 0;
    for (uint32_t i = 0; i < scenario->case_count; i++) {
        const struct scenario_case *origin = &scenario->cases[i];
        uint32_t copies =
            simulation->settings.copies ? simulation->settings.copies : origin->copies;
        process_count += (uint64_t)copies * origin->process_count;
        if (process_count > ENGINE_PROCESSES_MAX) {
            problem_set(problem, IN_FILE(simulation->recipe->target),
                        "the run has more than %s processes",
                        format_count(ENGINE_PROCESSES_MAX).text);
            return problem_remedy(problem, "ask for fewer copies");
        }
        struct case_spec spec = {origin->name, make_processes(simulation, origin),
                                 origin->process_count};
        for (uint32_t copy = 0; copy < copies; copy++) {
            if (copies > 1)
                spec.name = keep(simulation, g_strdup_printf("%s %u", origin->name, copy));
            g_array_append_val(simulation->cases, spec);
            g_ptr_array_add(simulation->case_origins, (void *)origin);
        }
    }
    return true;
}

static void make_spec(struct simulation *simulation)
{
    const struct scenario *scenario = simulation->scenario;
    const struct run_settings *settings = &simulation->settings;
    simulation->spec = (struct run_spec){
        .guests = &guest_layer,
        .cases = (const struct case_spec *)simulation->cases->data,
        .case_count = simulation->cases->len,
        .max_parallel = scenario->max_parallel,
        .case_timeout_ns = scenario->case_timeout_ns,
        .timeout_ns = settings->timeout_ns,
        .loads = scenario->loads,
        .load_count = scenario->load_count,
        .pauses = (const struct pause_spec *)simulation->pauses->data,
        .pause_count = simulation->pauses->len,
        .cpus = settings->cpus,
        .memory = settings->memory,
        .races = settings->races == RACES_DEFAULT || settings->races == RACES_ON,
        .lists_races = settings->races == RACES_REPORT,
        .suppressor =
            simulation->suppressions ? suppressions_suppressor(simulation->suppressions) : NULL,
        .volatiles = settings->volatiles,
        .lateness_ns =
            settings->lateness_ns ? MAX(settings->lateness_ns, 0) : ENGINE_LATENESS_DEFAULT_NS,
        .is_exact = simulation_explores(simulation),
        .wakes_spuriously = settings->spurious != SPURIOUS_OFF,
        .steps_max = settings->steps_max,
    };
}

struct simulation *simulation_prepare(const struct recipe *recipe, struct problem *problem)
{
    struct simulation *simulation = g_new(struct simulation, 1);
    *simulation = (struct simulation){
        .recipe = recipe_copy(recipe),
        .guests = g_ptr_array_new(),
        .programs = g_ptr_array_new_with_free_func(g_free),
        .cases = g_array_new(FALSE, FALSE, sizeof(struct case_spec)),
        .case_origins = g_ptr_array_new(),
        .pauses = g_array_new(FALSE, FALSE, sizeof(struct pause_spec)),
        .owned = g_ptr_array_new_with_free_func(g_free),
    };
    if (!read_inputs(simulation, problem) || !read_suppressions(simulation, problem) ||
        !open_guests(simulation, problem) || !build_libraries(simulation, problem) ||
        !make_cases(simulation, problem) || !check_standard_inputs(simulation, problem) ||
        !pauses_resolve(simulation->scenario, simulation->guests, simulation->pauses,
                        simulation->owned, problem)) {
        simulation_free(simulation);
        return NULL;
    }
    make_spec(simulation);
    return simulation;
}

void simulation_free(struct simulation *simulation)
{
    if (!simulation)
        return;
    snapshot_free(simulation->spec.snapshot);
    g_ptr_array_unref(simulation->owned);
    g_array_unref(simulation->pauses);
    g_ptr_array_unref(simulation->case_origins);
    g_array_unref(simulation->cases);
    g_ptr_array_unref(simulation->programs);
    g_ptr_array_unref(simulation->guests);
    suppressions_free(simulation->suppressions);
    g_clear_pointer(&simulation->search, search_free);
    g_clear_pointer(&simulation->platform, platform_free);
    g_clear_pointer(&simulation->scenario, scenario_free);
    recipe_free(simulation->recipe);
    g_free(simulation->message);
    g_free(simulation);
}

const struct recipe *simulation_recipe(const struct simulation *simulation)
{
    return simulation->recipe;
}

const struct scenario *simulation_scenario(const struct simulation *simulation)
{
    return simulation->scenario;
}

const struct platform_file *simulation_platform(const struct simulation *simulation)
{
    return simulation->platform;
}

const char *simulation_strategy(const struct simulation *simulation)
{
    return simulation->settings.strategy;
}

bool simulation_explores(const struct simulation *simulation)
{
    return g_strcmp0(simulation->settings.strategy, SEARCH_EXPLORE) == 0;
}

const struct exploration *simulation_exploration(const struct simulation *simulation)
{
    return search_exploration(simulation->search);
}

const struct run_settings *simulation_settings(const struct simulation *simulation)
{
    return &simulation->settings;
}

enum memory_model simulation_memory(const struct simulation *simulation)
{
    return simulation->spec.memory ? simulation->spec.memory : engine_memory_model();
}

json_t *simulation_guests(const struct simulation *simulation)
{
    json_t *guests = json_array();
    for (guint i = 0; i < simulation->guests->len; i++)
        json_array_append_new(
            guests, json_pack("{s:o, s:s}", "name", json_text(simulation->scenario->guests[i].name),
                              "sha256", guest_hash(simulation->guests->pdata[i])));
    return guests;
}

const char *simulation_guest_path(const struct simulation *simulation, uint32_t index)
{
    return guest_path(simulation->guests->pdata[index]);
}

const struct scenario_case *simulation_case(const struct simulation *simulation, uint32_t index)
{
    return simulation->case_origins->pdata[index];
}

void simulation_keep_records(struct simulation *simulation, enum records_wanted wanted)
{
    simulation->records_wanted = (uint8_t)wanted;
    if (simulation->spec.snapshot) /* its set-up has read the old input */
        simulation_expect_many_runs(simulation);
}

void simulation_end_many_runs(struct simulation *simulation)
{
    g_clear_pointer(&simulation->spec.snapshot, snapshot_free);
}

void simulation_expect_many_runs(struct simulation *simulation)
{
    simulation_end_many_runs(simulation);
    simulation->spec.snapshot = snapshot_new(SNAPSHOT_IF_IT_PAYS);
    simulation->spec.skips_actors = true;
}

void simulation_break_at(struct simulation *simulation, uint64_t step)
{
    simulation->spec.break_at_step = step;
}

void simulation_end_at_failed_check(struct simulation *simulation, const struct run_result *result)
{
    g_autoptr(test_failure_t) failure = result ? test_failure_find(result) : NULL;
    simulation->spec.fail_at_output = failure ? failure->output_end : 0;
    if (simulation->spec.fail_at_output)
        simulation->spec.failure_message = keep(simulation, test_failure_summary(failure));
}

bool simulation_keep_files(struct simulation *simulation, const char *folder,
                           struct problem *problem)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < simulation->guests->len; i++)
        g_ptr_array_add(paths, (char *)simulation_guest_path(simulation, i));
    json_decref(simulation->recipe->kept);
    simulation->recipe->kept = kept_make(folder, simulation->scenario, paths, problem);
    return simulation->recipe->kept != NULL;
}

void simulation_limit_steps(struct simulation *simulation, uint64_t steps)
{
    simulation->spec.steps_max = simulation->recipe->run.steps_max = MAX(steps, 1);
}

bool simulation_fits_process(const struct simulation *simulation)
{
    return !opened_platform_text ||
           strcmp(opened_platform_text, simulation->platform->engine_text) == 0;
}

static bool check_memory(const struct simulation *simulation, struct problem *problem)
{
    if (!simulation_explores(simulation) || simulation_memory(simulation) != MEMORY_WEAK)
        return true;
    problem_set(problem, simulation->spec.memory ? NOWHERE : IN_FILE(simulation->platform->path),
                "the memory model is weak, and explore has only sc and tso");
    return problem_remedy(problem,
                          "give --memory sc or --memory tso, or sweep with --strategy portfolio");
}

bool simulation_open(const struct simulation *simulation, struct problem *problem)
{
    if (!simulation_fits_process(simulation))
        return problem_set(problem, IN_FILE(simulation->platform->path),
                           "this is not the platform of the first run");
    if (!opened_platform_text && !platform_open(simulation->platform, problem))
        return false;
    if (!opened_platform_text)
        opened_platform_text = g_strdup(simulation->platform->engine_text);
    return check_memory(simulation, problem);
}

static const struct strategy *strategy_of_seed(struct simulation *simulation, uint64_t seed)
{
    simulation->spec.seed = seed;
    simulation->spec.observer = NULL;
    return search_prepare(simulation->search, &simulation->spec);
}

const struct run_result *simulation_observe_seed(struct simulation *simulation, uint64_t seed,
                                                 const struct observer *observer)
{
    return simulation_run_strategy(simulation, seed, strategy_of_seed(simulation, seed), observer);
}

const struct run_result *simulation_run_seed(struct simulation *simulation, uint64_t seed,
                                             struct record *record)
{
    const struct strategy *strategy = strategy_of_seed(simulation, seed);
    return simulation_run_strategy(simulation, seed,
                                   record ? record_from(record, strategy) : strategy, NULL);
}

static const struct run_result *with_test_message(struct simulation *simulation,
                                                  const struct run_result *result)
{
    g_autoptr(test_failure_t) failure =
        result->verdict == VERDICT_EXIT_STATUS && !simulation->spec.fail_at_output
            ? test_failure_find(result)
            : NULL;
    if (!failure || !failure->message)
        return result;
    g_free(simulation->message);
    simulation->result = *result;
    simulation->result.message = simulation->message = test_failure_summary(failure);
    return &simulation->result;
}

const struct run_result *simulation_run_strategy(struct simulation *simulation, uint64_t seed,
                                                 const struct strategy *strategy,
                                                 const struct observer *observer)
{
    g_assert(opened_platform_text);
    simulation->spec.seed = seed;
    simulation->spec.strategy = strategy;
    simulation->spec.observer = observer;
    return with_test_message(simulation, engine_run(&simulation->spec));
}

const struct run_result *simulation_with_memory(struct simulation *simulation,
                                                const struct run_result *result)
{
    return result->lacks_memory ? with_test_message(simulation, engine_repeat_here()) : result;
}

bool simulation_check_platform(const struct simulation *simulation, const struct run_result *result,
                               struct problem *problem)
{
    if (result->verdict != VERDICT_LIMIT || result->limit != LIMIT_NO_ROUTE)
        return true;
    problem_set(problem, IN_FILE(simulation->platform->path), "%s", result->message);
    return problem_remedy(problem, "add a <route> with the links between the two");
}
