/* A parameter may change the platform, and a process loads only one. So each stage runs in a child,
 * and hands back a plan. */
#include "shrink/shrink.h"

#include "explain/cause.h"
#include "session/replay.h"
#include "shrink/cause.h"
#include "support/isolate.h"
#include "support/json.h"
#include "support/options/command.h"

#include <string.h>

enum { SWEEP_BUDGET_S = 20, NS_PER_US = 1000 };
/* An edited run that takes this much longer than the saved one is given up. */
enum { STEPS_FACTOR = 4, STEPS_MARGIN = 100000 };

struct job {
    const struct replay *saved;
    const struct shrink_options *options;
    int64_t deadline_us;
    struct recipe *recipe;
    struct plan *plan; /* NULL before the first stage */
    struct record_counts saved_counts;
    struct simulation *simulation; /* in a child */
};

/* What a child sends first. A plan or a report follows. */
struct receipt {
    struct problem problem;
    struct record_counts saved_counts;
};

typedef int stage_work(struct job *job, struct subject *subject, GByteArray *reply,
                       struct problem *problem);

struct stage {
    struct job job;
    stage_work *work;
};

/* --- In a child --- */

static const struct run_result *run_subject(void *self, const struct strategy *strategy,
                                            const struct observer *observer)
{
    const struct job *job = self;
    return simulation_run_strategy(job->simulation, job->saved->seed, strategy, observer);
}

static bool is_same_failure(void *self, const struct run_result *result)
{
    const struct replay *saved = ((const struct job *)self)->saved;
    return strcmp(verdict_name(result->verdict), saved->verdict) == 0 &&
           cause_key(result) == saved->cause;
}

static bool open_simulation(struct job *job, bool limits_steps, struct problem *problem)
{
    struct recipe recipe = *job->recipe;
    if (limits_steps && strcmp(job->saved->verdict, verdict_name(VERDICT_LIMIT)) != 0) {
        struct scenario *scenario = simulation_read_scenario(&recipe, problem);
        if (scenario == NULL)
            return false;
        uint64_t allowed = run_settings_merge(recipe.run, scenario->defaults).steps_max;
        scenario_free(scenario);
        recipe.run.steps_max = MIN(allowed != 0 ? allowed : ENGINE_STEPS_DEFAULT_MAX,
                                   STEPS_FACTOR * job->saved->steps + STEPS_MARGIN);
    }
    job->simulation = simulation_prepare(&recipe, problem);
    return job->simulation != NULL && simulation_open(job->simulation, problem);
}

static int send_plan(struct plan *plan, GByteArray *reply)
{
    if (plan == NULL)
        return STATUS_FAILURE;
    plan_write(plan, reply);
    plan_free(plan);
    return STATUS_OK;
}

static int shrink_first(struct job *job, struct subject *subject, GByteArray *reply,
                        struct problem *problem)
{
    struct plan *plan = shrink_capture(subject, record_play(job->saved->choices));
    if (plan == NULL) {
        problem_set(problem, NOWHERE, "the saved choices no longer lead to the saved %s",
                    job->saved->verdict);
        problem_remedy(problem, "`a5des replay` says what changed; sweep again for a new failure");
        return STATUS_DIVERGED;
    }
    job->saved_counts = record_counts(job->saved->choices);
    struct plan *shrunk = shrink_plan(subject, plan);
    plan_free(plan);
    return send_plan(shrunk, reply);
}

static int shrink_again(struct job *job, struct subject *subject, GByteArray *reply,
                        struct problem *problem)
{
    (void)problem;
    return send_plan(shrink_plan(subject, job->plan), reply);
}

static int transfer(struct job *job, struct subject *subject, GByteArray *reply,
                    struct problem *problem)
{
    (void)problem;
    return send_plan(shrink_transfer(subject, job->plan), reply);
}

static struct replay *replay_of_plan(struct job *job, json_t *report)
{
    struct player *player = player_new(job->plan, NULL);
    struct record *record = record_new();
    const struct run_result *result =
        run_subject(job, record_from(record, player_strategy(player)), NULL);
    json_put(report, "after", shrink_counts_json(record_counts(record), result->steps));
    struct replay *replay = replay_capture(job->simulation, job->saved->seed, record);
    record_free(record);
    player_free(player);
    return replay;
}

struct shrunk_run {
    struct job *job;
    struct record *choices;
};

static const struct run_result *repeat_shrunk(void *self, const struct observer *observer)
{
    const struct shrunk_run *run = self;
    return run_subject(run->job, record_play(run->choices), observer);
}

static void explain(struct job *job, struct subject *subject, const struct replay *shrunk,
                    json_t *report)
{
    struct view_run run = {.self = &(struct shrunk_run){job, shrunk->choices},
                           .repeat = repeat_shrunk};
    struct shrunk_failure failure = shrink_explain(subject, job->plan, &run);
    shrink_report_cause(report, &failure);
    explanation_free(failure.explanation);
}

static int finish(struct job *job, struct subject *subject, GByteArray *reply,
                  struct problem *problem)
{
    json_auto_t *report = json_document("a5des-shrink", SHRINK_REPORT_VERSION);
    json_put(report, "before", shrink_counts_json(job->saved_counts, job->saved->steps));
    struct replay *replay = replay_of_plan(job, report);
    json_put(report, "verdict", json_text(replay->verdict));
    json_put(report, "status", json_integer(replay->status));
    json_put(report, "message", json_text(replay->message));
    json_put(report, "digest", json_hash(replay->digest));
    json_put(report, "physical", json_boolean(job->plan->physical));
    int status = STATUS_OK;
    if (replay->cause != job->saved->cause) {
        problem_set(problem, NOWHERE, "the shrunk run did not repeat, which is a bug in a5des");
        status = STATUS_BUG;
    } else if (!replay_write(replay, job->options->out_path, problem)) {
        status = STATUS_BAD_INPUT;
    } else {
        explain(job, subject, replay, report);
        char *text = json_dumps(report, JSON_COMPACT);
        g_byte_array_append(reply, (const guint8 *)text, (guint)strlen(text));
        free(text);
    }
    replay_free(replay);
    return status;
}

static int work_in_child(void *context, GByteArray *reply)
{
    struct stage *stage = context;
    struct job *job = &stage->job;
    struct subject subject = {job, run_subject, is_same_failure, job->options->effort,
                              job->deadline_us};
    struct receipt receipt = {0};
    int status = STATUS_BAD_INPUT;
    if (open_simulation(job, stage->work != finish, &receipt.problem)) {
        if (stage->work != finish)
            simulation_expect_many_runs(job->simulation);
        status = stage->work(job, &subject, reply, &receipt.problem);
    }
    receipt.saved_counts = job->saved_counts;
    g_byte_array_prepend(reply, (const guint8 *)&receipt, sizeof receipt);
    return status;
}

/* --- In the parent --- */

static int run_stage(struct job *job, stage_work *work, GByteArray *reply, struct problem *problem)
{
    struct stage stage = {*job, work};
    struct receipt receipt;
    int status = isolate(work_in_child, &stage, reply);
    if (reply->len < sizeof receipt) {
        problem_set(problem, NOWHERE, "a process that was shrinking the run died");
        return STATUS_BUG;
    }
    memcpy(&receipt, reply->data, sizeof receipt);
    g_byte_array_remove_range(reply, 0, sizeof receipt);
    job->saved_counts = receipt.saved_counts;
    if (status != STATUS_OK)
        *problem = receipt.problem;
    return status;
}

static int replace_plan(struct job *job, stage_work *work, struct problem *problem)
{
    g_autoptr(GByteArray) reply = g_byte_array_new();
    int status = run_stage(job, work, reply, problem);
    if (status == STATUS_OK) {
        plan_free(job->plan);
        job->plan = plan_read(reply);
    }
    return status;
}

static bool has_time(const struct job *job)
{
    return g_get_monotonic_time() < job->deadline_us;
}

/* --- Parameters --- */

struct quantity {
    const struct scenario_parameter *parameter;
    enum value_type type;
    int64_t value, min;
};

/* Durations stay: any time limit fails if it is short enough, but not for the saved reason. */
static bool quantity_of(const struct scenario_parameter *parameter, struct quantity *quantity)
{
    static const enum value_type types[] = {VALUE_INTEGER, VALUE_SIZE};
    struct problem ignored;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        *quantity = (struct quantity){.parameter = parameter, .type = types[i], .min = 1};
        if (parse_value(parameter->value, types[i], NOT_NEGATIVE, &quantity->value, &ignored))
            return parameter->min == NULL ||
                   parse_value(parameter->min, types[i], NOT_NEGATIVE, &quantity->min, &ignored);
    }
    return false;
}

static bool try_value(struct job *job, struct quantity *quantity, int64_t value)
{
    if (!has_time(job))
        return false;
    struct recipe *larger = job->recipe;
    job->recipe = recipe_copy(larger);
    recipe_set(job->recipe, quantity->parameter->name, format_value(quantity->type, value).text);
    /* A value that the scenario or the guest refuses is just not a smaller failure. */
    struct problem ignored;
    bool fails = replace_plan(job, transfer, &ignored) == STATUS_OK;
    recipe_free(fails ? larger : job->recipe);
    job->recipe = fails ? job->recipe : larger;
    quantity->value = fails ? value : quantity->value;
    return fails;
}

static void shrink_listed(struct job *job, struct quantity *quantity)
{
    struct problem ignored;
    for (int64_t floor = 0; floor < quantity->value; floor++) {
        int64_t least = quantity->value, value;
        for (const char *const *text = quantity->parameter->values; *text != NULL; text++)
            if (parse_value(*text, quantity->type, RANGE(floor, least), &value, &ignored))
                least = value;
        if (least == quantity->value || try_value(job, quantity, least))
            return;
        floor = least;
    }
}

/* Powers of two first, since many sizes must be one and most failures need little. */
static void shrink_unlisted(struct job *job, struct quantity *quantity)
{
    enum { HALVINGS_MAX = 6 };
    int64_t too_small = quantity->min - 1;
    for (int64_t value = quantity->min; value < quantity->value && value <= INT64_MAX / 2;) {
        if (try_value(job, quantity, value))
            break;
        too_small = value;
        value = value == 0 ? 1 : INT64_C(1) << g_bit_storage((gulong)value);
    }
    for (int i = 0; i < HALVINGS_MAX && quantity->value - too_small > 1; i++) {
        int64_t middle = too_small + (quantity->value - too_small) / 2;
        if (!try_value(job, quantity, middle))
            too_small = middle;
    }
}

/* A parameter's default may use those before it, so the scenario is read again for each. */
static void shrink_parameters(struct job *job, uint32_t count)
{
    struct problem ignored;
    for (uint32_t i = 0; i < count; i++) {
        struct scenario *scenario = simulation_read_scenario(job->recipe, &ignored);
        struct quantity quantity;
        if (scenario != NULL && quantity_of(&scenario->parameters[i], &quantity))
            (scenario->parameters[i].values[0] ? shrink_listed : shrink_unlisted)(job, &quantity);
        scenario_free(scenario);
    }
}

static json_t *changed_parameters(const struct scenario *before, const struct recipe *recipe)
{
    json_t *changes = json_array();
    struct problem ignored;
    struct scenario *after = simulation_read_scenario(recipe, &ignored);
    for (uint32_t i = 0; after != NULL && i < before->parameter_count; i++) {
        if (strcmp(before->parameters[i].value, after->parameters[i].value) == 0)
            continue;
        json_t *change = json_object();
        json_put(change, "name", json_text(before->parameters[i].name));
        json_put(change, "before", json_text(before->parameters[i].value));
        json_put(change, "after", json_text(after->parameters[i].value));
        json_array_append_new(changes, change);
    }
    scenario_free(after);
    return changes;
}

/* --- The whole --- */

/* Each stage leaves part of the time to those that follow. */
static void share_time(struct job *job, int64_t start_us, int64_t eighths)
{
    job->deadline_us = start_us + job->options->time_budget_ns / NS_PER_US / 8 * eighths;
}

static int run_stages(struct job *job, const struct scenario *scenario, json_t **report,
                      struct problem *problem)
{
    int64_t start_us = g_get_monotonic_time();
    share_time(job, start_us, 3);
    int status = replace_plan(job, shrink_first, problem);
    if (status != STATUS_OK)
        return status;
    bool in_time = has_time(job);

    share_time(job, start_us, 6);
    if (!job->options->keeps_parameters)
        shrink_parameters(job, scenario->parameter_count);
    json_auto_t *changes = changed_parameters(scenario, job->recipe);
    in_time &= has_time(job);

    share_time(job, start_us, 7);
    if ((json_array_size(changes) > 0 || !in_time) &&
        (status = replace_plan(job, shrink_again, problem)) != STATUS_OK)
        return status;
    in_time &= has_time(job);

    share_time(job, start_us, 8);
    g_autoptr(GByteArray) reply = g_byte_array_new();
    if ((status = run_stage(job, finish, reply, problem)) != STATUS_OK)
        return status;
    *report = json_loadb((const char *)reply->data, reply->len, 0, NULL);
    json_put(*report, "parameters", json_incref(changes));
    json_put(*report, "out_of_time", json_boolean(!in_time));
    g_autoptr(GString) command = command_line_new("replay");
    command_line_add_path(command, job->options->out_path);
    json_put(*report, "replay", json_text(command->str));
    return STATUS_OK;
}

int shrink_saved(const struct replay *replay, const struct shrink_options *options, json_t **report,
                 struct problem *problem)
{
    struct scenario *scenario = simulation_read_scenario(replay->recipe, problem);
    if (scenario == NULL)
        return STATUS_BAD_INPUT;
    struct job job = {.saved = replay, .options = options, .recipe = recipe_copy(replay->recipe)};
    int status = run_stages(&job, scenario, report, problem);
    plan_free(job.plan);
    recipe_free(job.recipe);
    scenario_free(scenario);
    return status;
}

bool shrink_replay(const struct replay *replay, const char *out_path, FILE *story,
                   struct problem *problem)
{
    struct shrink_options options = {
        .out_path = out_path,
        .effort = 1,
        .time_budget_ns = (int64_t)SWEEP_BUDGET_S * G_USEC_PER_SEC * NS_PER_US,
    };
    json_auto_t *report = NULL;
    if (shrink_saved(replay, &options, &report, problem) != STATUS_OK)
        return false;
    if (story != NULL) {
        struct text text = text_new(story);
        shrink_report_as_text(report, &text);
        text_print(&text, story);
    }
    return true;
}
