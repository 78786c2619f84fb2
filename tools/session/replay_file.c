#include "session/replay_file.h"

#include "session/kept.h"
#include "support/files.h"
#include "support/json.h"
#include "support/paths.h"
#include "support/versions.h"

#include <stdlib.h>
#include <string.h>

#define REPLAY_FORMAT "a5des-replay"
enum { REPLAY_BYTES_MAX = 1 << 30 };

/* Of the content and not the bytes, so that the file may be indented afresh or get CRLF. */
static char *checksum_of(json_t *document)
{
    json_auto_t *content = json_copy(document);
    json_object_del(content, "checksum");
    return json_checksum(content);
}

static json_t *json_base64(const void *data, size_t size)
{
    g_autofree char *text = g_base64_encode(data, size);
    return json_string(text);
}

static char *folder_of(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_path_get_dirname(absolute);
}

static json_t *target_to_json(const struct replay *replay, const char *path)
{
    g_autofree char *folder = folder_of(path);
    g_autofree char *relative = path_relative(folder, replay->absolute_target);
    json_t *target = json_object();
    json_put(target, "typed", json_text(replay->recipe->target));
    json_put(target, "relative", json_text(relative));
    json_put(target, "absolute", json_text(replay->absolute_target));
    json_put(target, "working_folder", json_text(replay->working_folder));
    json_put(target, "name", json_text(replay->recipe->program_name));
    json_put(target, "arguments", json_texts((const char *const *)replay->recipe->guest_arguments));
    return target;
}

static json_t *outcome_to_json(const struct replay *replay)
{
    json_t *outcome = json_object();
    json_put(outcome, "verdict", json_text(replay->verdict));
    json_put(outcome, "status", json_integer(replay->status));
    json_put(outcome, "message", json_text(replay->message));
    json_put(outcome, "cause", json_hash(replay->cause));
    json_put(outcome, "functions", json_incref(replay->functions));
    json_put(outcome, "digest", json_hash(replay->digest));
    json_put(outcome, "steps", json_count(replay->steps));
    json_put(outcome, "virtual_ns", json_integer(replay->virtual_ns));
    return outcome;
}

bool replay_write(const struct replay *replay, const char *path, struct problem *problem)
{
    const struct checkpoints *checkpoints = &replay->checkpoints;
    g_autoptr(GBytes) choices = record_encode(replay->choices);
    json_auto_t *document = json_document(REPLAY_FORMAT, REPLAY_FORMAT_VERSION);
    json_put(document, "model_version", json_integer(replay->model_version));
    json_put(document, "target", target_to_json(replay, path));
    json_put(document, "options", recipe_options_to_json(replay->recipe));
    json_put(document, "seed", json_count(replay->seed));
    json_put(document, "outcome", outcome_to_json(replay));
    json_put(document, "guests", json_incref(replay->guests));
    json_put(document, "inputs", json_incref(replay->inputs));
    g_autofree char *folder = folder_of(path);
    if (replay->recipe->kept)
        json_put(document, "kept", kept_for_file(replay->recipe->kept, folder));
    json_put(document, "scenario", json_text(replay->recipe->scenario_text));
    json_put(document, "platform", json_text(replay->recipe->platform_text));
    json_put(document, "choices",
             json_base64(g_bytes_get_data(choices, NULL), g_bytes_get_size(choices)));
    json_put(document, "checkpoints",
             json_pack("{s:o, s:o, s:o}", "steps", json_count(checkpoints->steps), "stride",
                       json_count(checkpoints->stride), "marks",
                       json_base64(checkpoints->marks->data, checkpoints->marks->len)));
    g_autofree char *checksum = checksum_of(document);
    json_put(document, "checksum", json_text(checksum));
    return json_write(document, path, problem);
}

static bool malformed(struct problem *problem, const char *key)
{
    return problem_set(problem, NOWHERE, "\"%s\" is missing or malformed", key);
}

static bool read_recipe(struct replay *replay, const char *path, json_t *document,
                        struct problem *problem)
{
    const char *typed, *relative, *absolute, *platform;
    json_t *arguments, *scenario;
    if (json_unpack(json_object_get(document, "target"), "{s:s, s:s, s:s, s:o}", "typed", &typed,
                    "relative", &relative, "absolute", &absolute, "arguments", &arguments) != 0 ||
        !json_is_array(arguments) || absolute[0] != '/')
        return malformed(problem, "target");
    if (json_unpack(document, "{s:o}", "scenario", &scenario) != 0 ||
        !(json_is_string(scenario) || json_is_null(scenario)))
        return malformed(problem, "scenario");
    if (json_unpack(document, "{s:s}", "platform", &platform) != 0)
        return malformed(problem, "platform");

    g_autofree char *folder = folder_of(path);
    replay->relative_target = g_canonicalize_filename(relative, folder);
    replay->absolute_target = g_canonicalize_filename(absolute, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    replay->adjacent_target = g_canonicalize_filename(name, folder);
    const char *start = json_get_text(json_object_get(document, "target"), "working_folder");
    replay->working_folder = *start ? g_canonicalize_filename(start, "/") : NULL;
    if (json_has(document, "kept") &&
        !(replay->kept = kept_from_file(json_object_get(document, "kept"), folder)))
        return malformed(problem, "kept");
    struct recipe *recipe = replay->recipe = recipe_new(typed);
    recipe->program_name =
        g_strdup(json_string_value(json_object_get(json_object_get(document, "target"), "name")));
    g_strfreev(recipe->guest_arguments);
    recipe->guest_arguments = g_new0(char *, json_array_size(arguments) + 1);
    JSON_FOR_EACH (argument, arguments) {
        if (!json_is_string(argument))
            return malformed(problem, "target");
        recipe->guest_arguments[argument_index] = g_strdup(json_string_value(argument));
    }
    if (!recipe_options_from_json(recipe, json_object_get(document, "options"), problem))
        return false;
    recipe->scenario_text = g_strdup(json_string_value(scenario));
    recipe->platform_text = g_strdup(platform);
    return true;
}

static bool read_outcome(struct replay *replay, json_t *outcome, struct problem *problem)
{
    const char *verdict, *message, *cause, *digest;
    json_int_t steps, virtual_ns;
    if (json_unpack(outcome, "{s:s, s:i, s:s, s:s, s:s, s:I, s:I}", "verdict", &verdict, "status",
                    &replay->status, "message", &message, "cause", &cause, "digest", &digest,
                    "steps", &steps, "virtual_ns", &virtual_ns) != 0 ||
        !hash_parse(cause, &replay->cause) || !hash_parse(digest, &replay->digest) || steps < 0 ||
        virtual_ns < 0)
        return malformed(problem, "outcome");
    replay->verdict = g_strdup(verdict);
    replay->message = g_strdup(message);
    replay->steps = (uint64_t)steps;
    replay->virtual_ns = virtual_ns;
    if (json_is_object(json_object_get(outcome, "functions")))
        replay->functions = json_incref(json_object_get(outcome, "functions"));
    return true;
}

static bool read_origin(struct replay *replay, json_t *document, struct problem *problem)
{
    json_int_t seed;
    if (json_unpack(document, "{s:I}", "seed", &seed) != 0 || seed < 0)
        return malformed(problem, "seed");
    replay->seed = (uint64_t)seed;
    if (json_unpack(document, "{s:i}", "model_version", &replay->model_version) != 0)
        return malformed(problem, "model_version");
    replay->guests = json_incref(json_object_get(document, "guests"));
    if (!json_is_array(replay->guests))
        return malformed(problem, "guests");
    JSON_FOR_EACH (guest, replay->guests)
        if (!*json_get_text(guest, "name") || !*json_get_text(guest, "sha256"))
            return malformed(problem, "guests");
    if (!json_has(document, "inputs"))
        return true;
    replay->inputs = json_incref(json_object_get(document, "inputs"));
    JSON_FOR_EACH (input, replay->inputs)
        if (!*json_get_text(input, "path") || !*json_get_text(input, "sha256"))
            return malformed(problem, "inputs");
    return json_is_array(replay->inputs) || malformed(problem, "inputs");
}

static bool read_checkpoints(struct checkpoints *checkpoints, json_t *object,
                             struct problem *problem)
{
    json_int_t steps, stride;
    const char *marks;
    if (json_unpack(object, "{s:I, s:I, s:s}", "steps", &steps, "stride", &stride, "marks",
                    &marks) != 0 ||
        steps < 0 || stride < 1)
        return malformed(problem, "checkpoints");
    gsize size = 0;
    guint8 *bytes = g_base64_decode(marks, &size);
    *checkpoints =
        (struct checkpoints){(uint64_t)steps, (uint64_t)stride, g_byte_array_new_take(bytes, size)};
    return size == (uint64_t)(steps / stride) * CHECKPOINT_SIZE ||
           malformed(problem, "checkpoints");
}

static bool read_choices(struct replay *replay, json_t *document, struct problem *problem)
{
    gsize size = 0;
    g_autofree guint8 *bytes = g_base64_decode(json_get_text(document, "choices"), &size);
    const char *reason = "";
    replay->choices = record_decode(bytes, size, &reason);
    return replay->choices || problem_set(problem, NOWHERE, "\"choices\": %s", reason);
}

static void refuse_as_damaged(const char *path, struct problem *problem)
{
    problem_within(problem, IN_FILE(path), "a damaged replay file");
    problem_remedy(problem, "copy it again, or save the run anew; replay files cannot be edited");
}

struct replay *replay_from_json(const char *path, json_t *document, struct problem *problem)
{
    struct replay *replay = g_new0(struct replay, 1);
    if (read_recipe(replay, path, document, problem) && read_origin(replay, document, problem) &&
        read_outcome(replay, json_object_get(document, "outcome"), problem) &&
        read_checkpoints(&replay->checkpoints, json_object_get(document, "checkpoints"), problem) &&
        read_choices(replay, document, problem))
        return replay;
    refuse_as_damaged(path, problem);
    replay_free(replay);
    return NULL;
}

struct replay *replay_parse(const char *path, const char *bytes, size_t size,
                            struct problem *problem)
{
    json_auto_t *document = json_document_parse(path, bytes, size, REPLAY_FORMAT,
                                                REPLAY_FORMAT_VERSION, "replay file", problem);
    if (!document)
        return NULL;
    g_autofree char *checksum = checksum_of(document);
    if (strcmp(checksum, json_get_text(document, "checksum")) == 0)
        return replay_from_json(path, document, problem);
    problem_set(problem, NOWHERE, "its checksum does not match its content");
    refuse_as_damaged(path, problem);
    return NULL;
}

struct replay *replay_read(const char *path, struct problem *problem)
{
    size_t size = 0;
    char *bytes = file_read(path, REPLAY_BYTES_MAX, &size, problem);
    struct replay *replay = bytes ? replay_parse(path, bytes, size, problem) : NULL;
    free(bytes);
    return replay;
}

void replay_free(struct replay *replay)
{
    if (!replay)
        return;
    recipe_free(replay->recipe);
    g_free(replay->relative_target);
    g_free(replay->absolute_target);
    g_free(replay->adjacent_target);
    g_free(replay->working_folder);
    if (replay->choices)
        record_free(replay->choices);
    if (replay->checkpoints.marks)
        g_byte_array_unref(replay->checkpoints.marks);
    json_decref(replay->guests);
    json_decref(replay->inputs);
    json_decref(replay->kept);
    json_decref(replay->functions);
    g_free(replay->verdict);
    g_free(replay->message);
    g_free(replay);
}
