/* a5des list: the names that scenarios and options can use. */
#include "host/options.h"
#include "input/platform/host_properties.h"
#include "input/scenario/expectation.h"
#include "search/strategies/search.h"
#include "support/files.h"
#include "support/json.h"
#include "support/options/command.h"
#include "support/paths.h"
#include "support/text.h"

#include <string.h>

enum { LIST_FORMAT_VERSION = 1, PATCH_BYTES_MAX = 1 << 20 };

/* A listing is an object of sections, each an array of rows with a name and a description. */
static json_t *add_section(json_t *listing, const char *title)
{
    json_t *rows = json_array();
    json_put(listing, title, rows);
    return rows;
}

static void add_row(json_t *rows, const char *name, const char *value, const char *description)
{
    json_t *row = json_object();
    json_put(row, "name", json_text(name));
    if (value)
        json_put(row, "default", json_text(value));
    json_put(row, "description", json_text(description));
    json_array_append_new(rows, row);
}

static void add_first_sentence(json_t *rows, const char *name, const char *text)
{
    const char *stop = strstr(text, ". ");
    g_autofree char *sentence = stop ? g_strndup(text, (size_t)(stop - text) + 1) : g_strdup(text);
    add_row(rows, name, NULL, g_strdelimit(g_strstrip(sentence), "\n", ' '));
}

static bool list_scenarios(json_t *rows, struct problem *problem)
{
    g_auto(GStrv) names = shipped_names(SHIPPED_SCENARIO);
    for (char **name = names; *name; name++) {
        g_autofree char *path = shipped_path(SHIPPED_SCENARIO, *name);
        struct scenario *scenario = scenario_load(path, NULL, problem);
        if (!scenario)
            return false;
        add_first_sentence(rows, *name, scenario->description);
        scenario_free(scenario);
    }
    return true;
}

static bool list_platforms(json_t *rows, struct problem *problem)
{
    g_auto(GStrv) names = shipped_names(SHIPPED_PLATFORM);
    for (char **name = names; *name; name++) {
        g_autofree char *path = shipped_path(SHIPPED_PLATFORM, *name);
        struct platform_file *platform = platform_load(path, problem);
        if (!platform)
            return false;
        add_first_sentence(rows, *name, platform->description);
        platform_free(platform);
    }
    return true;
}

/* A patch is described by the text before its first hunk. */
static bool list_faults(json_t *rows, struct problem *problem)
{
    g_auto(GStrv) names = shipped_names(SHIPPED_FAULT);
    for (char **name = names; *name; name++) {
        size_t size;
        g_autofree char *path = shipped_path(SHIPPED_FAULT, *name);
        g_autofree char *patch = file_read(path, PATCH_BYTES_MAX, &size, problem);
        if (!patch)
            return false;
        g_auto(GStrv) parts =
            g_regex_split_simple("^(?:--- |diff |$)", patch, G_REGEX_MULTILINE, 0);
        add_first_sentence(rows, *name, parts[0] ? g_strdelimit(parts[0], "\n", ' ') : "");
    }
    return true;
}

static bool list_workloads(json_t *rows, G_GNUC_UNUSED struct problem *problem)
{
    for (const struct host_workload_name *stock = host_workload_names; stock->name; stock++)
        add_row(rows, stock->name, NULL, stock->meaning);
    return true;
}

static bool list_strategies(json_t *rows, G_GNUC_UNUSED struct problem *problem)
{
    for (const char *const *name = search_names; *name; name++)
        add_row(rows, *name, NULL, search_summary(*name));
    return true;
}

static void append_choices(GString *description, const char *const *choices)
{
    for (const char *const *choice = choices; choice && *choice; choice++)
        g_string_append_printf(description, "%s%s%s", choice == choices ? " (" : ", ", *choice,
                               choice[1] ? "" : ")");
}

static bool list_settings(json_t *rows, G_GNUC_UNUSED struct problem *problem)
{
    for (const struct host_option *option = host_options; option < host_options + HOST_OPTION_COUNT;
         option++) {
        g_autoptr(GString) description = g_string_new("");
        const char *takers = option->workloads;
        if (takers)
            g_string_printf(description, "<workload>%s%s: ", takers[0] == '*' ? "" : " ",
                            takers[0] == '*' ? "" : takers);
        g_string_append(description, option->meaning);
        append_choices(description, option->keywords);

        struct value_text number = format_value(host_option_value_type(option), option->fallback);
        add_row(rows, option->name,
                option->fallback == HOST_OPTION_UNSET ? NULL
                : option->keywords                    ? option->keywords[option->fallback]
                                                      : number.text,
                description->str);
    }
    return true;
}

static bool list_properties(json_t *rows, G_GNUC_UNUSED struct problem *problem)
{
    for (size_t i = 0; i < HOST_PROPERTY_COUNT; i++) {
        const struct property_info *property = &host_properties[i];
        g_autoptr(GString) description = g_string_new(property->meaning);
        append_choices(description, property->keywords ? property->keywords + property->min : NULL);
        add_row(rows, property->name,
                i == HOST_ORDER ? NULL : host_property_text(property, property->fallback).text,
                description->str);
    }
    return true;
}

static const struct topic {
    const char *name;
    bool (*list)(json_t *rows, struct problem *problem);
    bool by_default;
} TOPICS[] = {
    {"scenarios", list_scenarios, true},    {"platforms", list_platforms, true},
    {"workloads", list_workloads, false},   {"faults", list_faults, false},
    {"strategies", list_strategies, false}, {"settings", list_settings, false},
    {"properties", list_properties, false},
};

static bool describe_scenario(json_t *listing, const char *name, struct problem *problem)
{
    struct scenario *scenario = scenario_load(name, NULL, problem);
    if (!scenario)
        return false;
    add_row(add_section(listing, "file"), scenario->path, NULL, scenario->description);

    json_t *rows = add_section(listing, "parameters");
    for (uint32_t i = 0; i < scenario->parameter_count; i++) {
        const struct scenario_parameter *parameter = &scenario->parameters[i];
        g_autoptr(GString) description = g_string_new(parameter->description);
        append_choices(description, parameter->values);
        add_row(rows, parameter->name, parameter->value, g_strchug(description->str));
    }
    rows = add_section(listing, "expectations");
    for (uint32_t i = 0; i < scenario->expectation_count; i++)
        add_row(rows, scenario->expectations[i].label, NULL, scenario->expectations[i].claim);
    scenario_free(scenario);
    return true;
}

static bool describe(json_t *listing, const char *name, struct problem *problem)
{
    struct problem as_platform;
    struct platform_file *platform = platform_load(name, &as_platform);
    if (platform) {
        add_row(add_section(listing, "file"), platform->path, NULL, platform->description);
        platform_free(platform);
        return true;
    }
    if (describe_scenario(listing, name, problem))
        return true;

    const char *topics[G_N_ELEMENTS(TOPICS) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(TOPICS); i++)
        topics[i] = TOPICS[i].name;
    if (!problem->file[0] && nearest_name(name, topics))
        return problem_unknown(problem, NOWHERE, "topic", name, topics);
    if (strstr(problem->remedy, "--platform"))
        *problem = as_platform;
    return false;
}

static bool gather(json_t *listing, const char *wanted, struct problem *problem)
{
    for (const struct topic *topic = TOPICS; topic < TOPICS + G_N_ELEMENTS(TOPICS); topic++)
        if ((wanted ? g_ascii_strcasecmp(wanted, topic->name) == 0 : topic->by_default) &&
            !topic->list(add_section(listing, topic->name), problem))
            return false;
    return json_object_size(listing) > 0 || describe(listing, wanted, problem);
}

static char *row_label(const json_t *row)
{
    return g_strjoin("=", json_get_text(row, "name"),
                     json_has(row, "default") ? json_get_text(row, "default") : NULL, NULL);
}

static void add_rows(struct text *text, const json_t *rows)
{
    enum { LABEL_COLUMNS_MAX = 48 };
    glong width = 0;

    JSON_FOR_EACH (row, rows) {
        g_autofree char *label = row_label(row);
        width = MAX(width, MIN(g_utf8_strlen(label, -1), LABEL_COLUMNS_MAX));
    }
    JSON_FOR_EACH (row, rows) {
        g_autofree char *label = row_label(row);
        const char *description = json_get_text(row, "description");
        int padding = (int)MAX(width - g_utf8_strlen(label, -1), 0) + 2;
        text_line(text, "  %s%*s%s", label, description[0] ? padding : 0, "", description);
    }
}

static void print_listing(json_t *listing, bool names_only)
{
    struct text text = text_new(stdout);
    const char *title;
    const json_t *rows;

    json_object_foreach (listing, title, rows) {
        bool is_file = strcmp(title, "file") == 0;
        if (names_only || is_file) {
            JSON_FOR_EACH (row, rows) {
                text_line(&text, "%s", json_get_text(row, "name"));
                if (!names_only && json_get_text(row, "description")[0])
                    text_line(&text, "  %s", json_get_text(row, "description"));
            }
        } else if (json_array_size(rows) > 0) {
            if (text.string->len > 0)
                text_end(&text);
            text_styled(&text, STYLE_STRONG, "%c%s", g_ascii_toupper(title[0]), title + 1);
            text_end(&text);
            add_rows(&text, rows);
        }
        if (names_only && is_file)
            break;
    }
    text_print(&text, stdout);
}

static int run_list(const struct arguments *arguments)
{
    json_auto_t *listing = json_object();
    struct problem problem;

    if (!gather(listing, arguments->operand_count > 0 ? arguments->operands[0] : NULL, &problem))
        return command_refuse(&problem);
    if (option_given(arguments, "json")) {
        json_auto_t *document = json_document("a5des-list", LIST_FORMAT_VERSION);
        json_object_update(document, listing);
        json_print(document, stdout);
    } else {
        print_listing(listing, option_given(arguments, "names"));
    }
    return STATUS_OK;
}

const struct command list_command = {
    .name = "list",
    .operands = "[TOPIC | SCENARIO | PLATFORM]",
    .summary = "Show the shipped scenarios and platforms",
    .description =
        "Shows the scenarios and platforms that ship with a5des. Their names work wherever a path "
        "does.\n\n"
        "A TOPIC is one of scenarios, platforms, workloads, faults, strategies, settings (of the "
        "runtime and its stock workloads) and properties (of a platform's hosts). For a scenario, "
        "it shows the file, the parameters and the expectations; for a platform, the file.",
    .options = {(const struct option_info[]){
        {"names", .help = "Print only the names, or the file's path, one on each line."},
        {"json", .help = "Print one JSON object."},
        {0},
    }},
    .examples =
        (const struct example[]){
            {"See what ships", "a5des list"},
            {"See what a scenario lets you set", "a5des list handshake-livelock"},
            {"Copy a platform, to edit it", "cp \"$(a5des list ci-runner --names)\" mine.xml"},
            {0},
        },
    .operands_max = 1,
    .run = run_list,
};
