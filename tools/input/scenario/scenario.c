#include "input/scenario/scenario.h"

#include "input/scenario/grammar.h"
#include "input/scenario/reading.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/shell.h"

#include <string.h>

/* Before all else, since a newer file may use names that this release does not know. */
static bool check_version(const struct xml_element *root, struct problem *problem)
{
    int64_t version = SCENARIO_FORMAT_VERSION;

    if (!xml_is(root, "scenario"))
        return true;
    if (!xml_value(root, "version", VALUE_INTEGER, POSITIVE, &version, problem))
        return false;
    if (version <= SCENARIO_FORMAT_VERSION)
        return true;
    problem_set(problem, xml_place(root, "version"),
                "the scenario has format version %s, and this a5des reads up to %d",
                xml_string(root, "version"), SCENARIO_FORMAT_VERSION);
    return problem_remedy(problem, "use a newer a5des");
}

static bool read_identity(struct reading *reading, const struct xml_element *root)
{
    struct scenario *scenario = &reading->scenario;
    const struct xml_element *description;

    if (!only_child(reading, root, "description", &description))
        return false;
    scenario->name = xml_string(root, "name");
    if (!scenario->name || scenario->name[0] == '\0')
        scenario->name = keep_stem(reading, scenario->path);

    char *text = xml_keep(reading->document, description ? description->text : ""), *out = text;
    for (const char *at = text; *at; at++)
        if (!g_ascii_isspace(*at) || !g_ascii_isspace(at[1]))
            *out++ = g_ascii_isspace(*at) ? ' ' : *at;
    *out = '\0';
    scenario->description = text;
    return true;
}

static bool read_platform(struct reading *reading, const struct xml_element *element)
{
    if (xml_string(element, "file")) {
        reading->platform_name = xml_string(element, "file");
        reading->platform_place = xml_place(element, "file");
    }
    reading->host_settings =
        READING_ARRAY(reading, struct host_setting, count_children(element, "set"));
    XML_FOR_EACH (set, element)
        reading->host_settings[reading->host_setting_count++] =
            (struct host_setting){xml_string(set, "host"), xml_string(set, "property"),
                                  xml_string(set, "value"), set->place};
    return read_run_settings(reading, element, &reading->scenario.defaults);
}

static bool read_runner(struct reading *reading, const struct xml_element *root)
{
    struct scenario *scenario = &reading->scenario;
    const struct xml_element *runner;

    if (!only_child(reading, root, "runner", &runner))
        return false;
    if (!runner) {
        problem_set(reading->problem, root->place, "the scenario runs nothing");
        return problem_remedy(reading->problem,
                              "add <runner><case>...</case></runner>; `a5des new` shows how");
    }
    return xml_count(runner, "max-parallel", NOT_NEGATIVE, &scenario->max_parallel,
                     reading->problem) &&
           xml_value(runner, "case-timeout", VALUE_DURATION, TIME_SPANS, &scenario->case_timeout_ns,
                     reading->problem) &&
           read_run_settings(reading, runner, &scenario->defaults) && read_cases(reading, runner);
}

static bool read_load(struct reading *reading, const struct xml_element *element,
                      struct load_spec *load)
{
    struct problem *problem = reading->problem;

    *load = (struct load_spec){.host = read_reference(reading, element, "host", REFERS_TO_HOST)};
    return xml_count(element, "threads", RANGE(0, ENGINE_LIVE_THREADS_MAX), &load->threads,
                     problem) &&
           xml_switch(element, "yields", &load->yields, problem) &&
           xml_value(element, "busy", VALUE_DURATION, RANGE(1, TIME_SPANS.max), &load->busy_ns,
                     problem) &&
           xml_value(element, "idle", VALUE_DURATION, TIME_SPANS, &load->idle_ns, problem) &&
           (load->idle_ns == 0 || xml_require(element, NAMES("busy"), problem));
}

static bool read_pause(struct reading *reading, const struct xml_element *element,
                       struct scenario_pause *pause)
{
    struct problem *problem = reading->problem;
    const char *occurrence = xml_string(element, "occurrence");
    bool every = occurrence && g_ascii_strcasecmp(occurrence, "every") == 0;

    *pause = (struct scenario_pause){
        .place = element->place,
        .at = {xml_string(element, "thread"), xml_string(element, "at")},
        .until = {xml_string(element, "until-thread"), xml_string(element, "until")},
        .occurrence = every ? 0 : 1,
    };
    if (!every && !xml_count(element, "occurrence", POSITIVE, &pause->occurrence, problem))
        return problem_remedy(problem, "write a number from 1, or every");
    if (!xml_value(element, "for", VALUE_DURATION, RANGE(1, TIME_SPANS.max), &pause->duration_ns,
                   problem) ||
        (pause->until.thread && !xml_require(element, NAMES("until"), problem)))
        return false;
    if (pause->duration_ns > 0 || pause->until.location)
        return true;
    problem_set(problem, element->place, "the pause never ends");
    return problem_remedy(problem, "add for=\"DURATION\" or until=\"FUNCTION\"");
}

static bool read_rows(struct reading *reading, const struct xml_element *root)
{
    struct scenario *scenario = &reading->scenario;
    struct load_spec *loads =
        READING_ARRAY(reading, struct load_spec, count_children(root, "load"));
    struct scenario_pause *pauses =
        READING_ARRAY(reading, struct scenario_pause, count_children(root, "pause"));
    struct expectation *rows =
        READING_ARRAY(reading, struct expectation, count_children(root, "expect"));

    scenario->loads = loads;
    scenario->pauses = pauses;
    scenario->expectations = rows;
    XML_FOR_EACH (child, root) {
        if (xml_is(child, "load")) {
            if (!read_load(reading, child, &loads[scenario->load_count]))
                return false;
            scenario->load_count += loads[scenario->load_count].threads > 0;
        }
        if (xml_is(child, "pause") && !read_pause(reading, child, &pauses[scenario->pause_count++]))
            return false;
        if (xml_is(child, "expect") &&
            !read_expectation(reading, child, &rows[scenario->expectation_count++]))
            return false;
    }
    return true;
}

static bool read_scenario(struct reading *reading, const char *const *settings)
{
    struct xml_element *root = xml_root(reading->document);
    const struct xml_element *platform, *defaults;

    reading->scenario.path = root->place.file;
    if (!check_version(root, reading->problem) || !grammar_check(root, reading->problem))
        return false;
    reading->scenario.text = xml_format(root);
    if (!read_parameters(reading, root, settings) || !expand_tree(reading, root))
        return false;
    for (; settings && *settings; settings++)
        if (!check_setting(reading, *settings, IN_FILE(root->place.file)))
            return false;
    return read_identity(reading, root) && only_child(reading, root, "platform", &platform) &&
           (!platform || read_platform(reading, platform)) &&
           only_child(reading, root, "defaults", &defaults) &&
           (!defaults || read_run_settings(reading, defaults, &reading->scenario.defaults)) &&
           read_runner(reading, root) && read_rows(reading, root);
}

struct scenario *scenario_parse(const char *path, const char *bytes, size_t size,
                                const char *const *settings, struct problem *problem)
{
    struct xml_document *document = xml_parse(path, bytes, size, problem);
    if (!document)
        return NULL;

    struct reading *reading = g_new0(struct reading, 1);
    reading->document = document;
    reading->problem = problem;
    reading->guests = g_array_new(FALSE, FALSE, sizeof(struct scenario_guest));
    reading->libraries = g_array_new(FALSE, FALSE, sizeof(struct scenario_library));
    reading->guest_indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reading->references = g_array_new(FALSE, FALSE, sizeof(struct reference));
    reading->workloads = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

    bool read = read_scenario(reading, settings);
    reading->problem = NULL;
    if (read)
        return &reading->scenario;
    scenario_free(&reading->scenario);
    return NULL;
}

void scenario_free(struct scenario *scenario)
{
    struct reading *reading = (struct reading *)scenario;
    if (!reading)
        return;
    g_free((char *)scenario->text);
    g_array_unref(reading->guests);
    g_array_unref(reading->libraries);
    g_hash_table_unref(reading->guest_indices);
    g_array_unref(reading->references);
    g_ptr_array_unref(reading->workloads);
    xml_free(reading->document);
    g_free(reading);
}

static bool check_fault(const struct reference *fault, struct problem *problem)
{
    g_auto(GStrv) faults = shipped_names(SHIPPED_FAULT);
    g_autofree char *name = g_ascii_strdown(fault->name, -1);

    return g_strv_contains((const char *const *)faults, name) ||
           problem_unknown(problem, fault->place, "fault", fault->name,
                           (const char *const *)faults);
}

/* Apart from parsing, so that the text in a replay file opens whatever has become of its files. */
static bool check_reference(const struct reference *reference, struct problem *problem)
{
    if (reference->kind == REFERS_TO_FILE)
        return check_readable(reference->name, reference->place, problem);
    if (reference->kind == REFERS_TO_FAULT)
        return check_fault(reference, problem);
    if (reference->kind == REFERS_TO_HOST)
        return true;
    g_autofree char *path = find_file(SHIPPED_PLATFORM, reference->name, reference->place, problem);
    return path != NULL;
}

struct scenario *scenario_load(const char *name, const char *const *settings,
                               struct problem *problem)
{
    size_t size = 0;
    g_autofree char *path = find_file(SHIPPED_SCENARIO, name, NOWHERE, problem);
    g_autofree char *bytes =
        path ? file_read_repeatably(path, XML_BYTES_MAX, &size, problem) : NULL;
    struct scenario *scenario = bytes ? scenario_parse(path, bytes, size, settings, problem) : NULL;
    if (!scenario)
        return NULL;

    const GArray *references = ((struct reading *)scenario)->references;
    for (guint i = 0; i < references->len; i++) {
        if (!check_reference(&g_array_index(references, struct reference, i), problem)) {
            scenario_free(scenario);
            return NULL;
        }
    }
    return scenario;
}

/* As an attribute's value in which ${ means nothing. */
static bool append_literal(GString *xml, const char *text, struct problem *problem)
{
    bool fits = g_utf8_validate(text, -1, NULL);
    for (const char *at = text; *at; at++)
        fits = fits && ((unsigned char)*at >= ' ' || strchr("\t\n\r", *at));
    if (!fits) {
        problem_set(problem, NOWHERE, "\"%s\" holds bytes that are not UTF-8 text", text);
        return problem_remedy(problem, "a replay file could not hold them; pass them another way");
    }
    g_autoptr(GString) literal = g_string_new(text);
    g_string_replace(literal, "${", "$${", 0);
    xml_append_escaped(xml, literal->str);
    return true;
}

bool append_program_element(GString *xml, const char *file, const char *const *arguments,
                            struct problem *problem)
{
    g_autoptr(GString) words = g_string_new("");
    for (; arguments && *arguments; arguments++)
        shell_append(words, *arguments);

    g_string_append(xml, "<program file=\"");
    if (!append_literal(xml, file, problem))
        return false;
    g_string_append(xml, "\" args=\"");
    if (!append_literal(xml, words->str, problem))
        return false;
    g_string_append(xml, "\"/>");
    return true;
}

struct scenario *scenario_for_program(const char *file, const char *const *arguments,
                                      struct problem *problem)
{
    g_autofree char *path = g_path_get_basename(file);
    g_autoptr(GString) xml = g_string_new("<scenario version=\"1\"><runner><case>");

    if (!check_readable(file, NOWHERE, problem) ||
        !append_program_element(xml, file, arguments, problem))
        return NULL;
    g_string_append(xml, "</case></runner></scenario>");
    return scenario_parse(path, xml->str, xml->len, NULL, problem);
}

static bool check_hosts(const struct reading *reading, const struct platform_file *platform,
                        struct problem *problem)
{
    for (guint i = 0; i < reading->references->len; i++) {
        const struct reference *host = &g_array_index(reading->references, struct reference, i);
        if (host->kind == REFERS_TO_HOST &&
            !platform_check_host(platform, host->name, host->place, problem))
            return false;
    }
    return true;
}

struct platform_file *scenario_platform(const struct scenario *scenario, const char *replacement,
                                        struct problem *problem)
{
    const struct reading *reading = (const struct reading *)scenario;
    const char *own = reading->platform_name ? reading->platform_name : PLATFORM_DEFAULT;
    g_autofree char *path =
        replacement ? g_strdup(replacement)
                    : find_file(SHIPPED_PLATFORM, own, reading->platform_place, problem);
    struct platform_file *platform = path ? platform_load(path, problem) : NULL;

    if (platform &&
        platform_apply(platform, reading->host_settings,
                       replacement ? 0 : reading->host_setting_count, problem) &&
        check_hosts(reading, platform, problem))
        return platform;
    platform_free(platform);
    return NULL;
}
