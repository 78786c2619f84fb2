/* <param> rows, and the values that --set and <expect set> give them. */
#include "input/scenario/reading.h"

#include <string.h>

static const enum value_type QUANTITIES[] = {VALUE_INTEGER, VALUE_DURATION, VALUE_SIZE,
                                             VALUE_RATIO};
#define ANY_VALUE RANGE(-INT64_MAX, INT64_MAX)

bool same_value(const char *a, const char *b)
{
    struct problem unused;
    if (g_ascii_strcasecmp(a, b) == 0)
        return true;
    for (enum value_type type = VALUE_INTEGER; type <= VALUE_SWITCH; type++) {
        int64_t first, second;
        if (parse_value(a, type, ANY_VALUE, &first, &unused) &&
            parse_value(b, type, ANY_VALUE, &second, &unused))
            return first == second;
    }
    return false;
}

struct scenario_parameter *find_parameter(struct reading *reading, const char *name)
{
    uint32_t count = reading->scenario.parameter_count;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(reading->parameters[i].name, name) == 0)
            return &reading->parameters[i];

    g_autofree const char **names = g_new0(const char *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        names[i] = reading->parameters[i].name;
    problem_unknown(reading->problem, NOWHERE, "parameter", name, names);
    if (count == 0)
        problem_remedy(reading->problem, "none is declared; add <param name=\"%s\" value=\"...\"/>",
                       name);
    return NULL;
}

/* The bounds and the default together say what kind of quantity the parameter is. */
static bool read_bounds(const struct scenario_parameter *parameter, enum value_type *type,
                        struct range *bounds, struct problem *problem)
{
    for (size_t i = 0; i < G_N_ELEMENTS(QUANTITIES); i++) {
        int64_t unused;
        *type = QUANTITIES[i];
        *bounds = ANY_VALUE;
        if ((!parameter->min ||
             parse_value(parameter->min, *type, ANY_VALUE, &bounds->min, problem)) &&
            (!parameter->max ||
             parse_value(parameter->max, *type, ANY_VALUE, &bounds->max, problem)) &&
            (parameter->default_value[0] == '\0' ||
             parse_value(parameter->default_value, *type, ANY_VALUE, &unused, problem)))
            return true;
    }
    problem_set(problem, NOWHERE, "its value, min and max are not quantities of one kind");
    return problem_remedy(problem, "write them all as numbers, as durations or as sizes");
}

bool admit_value(const struct scenario_parameter *parameter, const char **value,
                 struct problem *problem)
{
    if (parameter->values[0]) {
        const char *const *allowed = parameter->values;
        while (*allowed && !same_value(*allowed, *value))
            allowed++;
        if (!*allowed)
            return problem_unknown(problem, NOWHERE, "value", *value, parameter->values);
        *value = *allowed;
    }
    if (!parameter->min && !parameter->max)
        return true;

    enum value_type type;
    struct range bounds;
    int64_t unused;
    bool left_open = **value == '\0' && parameter->default_value[0] == '\0';
    return read_bounds(parameter, &type, &bounds, problem) &&
           (left_open || parse_value(*value, type, bounds, &unused, problem));
}

/* Splits "NAME=VALUE" into two trimmed parts, for g_strfreev. NULL if it is not of that form. */
static char **split_setting(const char *setting)
{
    if (!strchr(setting, '='))
        return NULL;
    char **parts = g_strsplit(setting, "=", 2);
    g_strstrip(parts[0]);
    g_strstrip(parts[1]);
    return parts;
}

static bool admit_setting(struct reading *reading, const struct scenario_parameter *parameter,
                          const char **value)
{
    if (g_utf8_validate(*value, -1, NULL) && !strstr(*value, RANK_MARK))
        return admit_value(parameter, value, reading->problem);
    problem_set(reading->problem, NOWHERE, "the value is not UTF-8 text");
    return problem_remedy(reading->problem, "check the terminal's encoding");
}

bool check_setting(struct reading *reading, const char *setting, struct place place)
{
    struct problem *problem = reading->problem;
    g_auto(GStrv) parts = split_setting(setting);
    const struct scenario_parameter *parameter = parts ? find_parameter(reading, parts[0]) : NULL;

    if (!parts) {
        problem_set(problem, NOWHERE, "there is no \"=\"");
        problem_remedy(problem, "write NAME=VALUE, with no spaces");
    } else if (parameter && !reading->parameter_used[parameter - reading->parameters]) {
        problem_set(problem, NOWHERE, "nothing in the scenario uses this parameter");
        problem_remedy(problem, "write ${%s} where its value should go", parameter->name);
    } else if (parameter && admit_setting(reading, parameter, &(const char *){parts[1]})) {
        return true;
    }
    return problem_within(problem, place, "setting %s", setting);
}

static bool check_name(struct reading *reading, const struct xml_element *element, const char *name)
{
    bool valid = g_ascii_isalpha(name[0]) || name[0] == '_' || (name[0] & 0x80);
    for (const char *at = name; *at; at = g_utf8_next_char(at))
        valid = valid && (g_unichar_isalnum(g_utf8_get_char(at)) || *at == '_' || *at == '-');
    if (!valid) {
        problem_set(reading->problem, element->place, "\"%s\" cannot name a parameter", name);
        return problem_remedy(reading->problem, "begin with a letter; then use letters, digits, "
                                                "_ and -");
    }
    for (uint32_t i = 0; i < reading->scenario.parameter_count; i++) {
        if (strcmp(reading->parameters[i].name, name) != 0)
            continue;
        problem_set(reading->problem, element->place, "the parameter \"%s\" is declared twice",
                    name);
        return problem_remedy(reading->problem, "remove or rename one");
    }
    return true;
}

static bool read_parameter(struct reading *reading, const struct xml_element *element,
                           struct scenario_parameter *parameter)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    const char *description = xml_string(element, "description");

    *parameter = (struct scenario_parameter){
        .name = xml_string(element, "name"),
        .default_value = xml_string(element, "value"),
        .description = description ? description : "",
        .min = xml_string(element, "min"),
        .max = xml_string(element, "max"),
    };
    if (!check_name(reading, element, parameter->name) ||
        !read_words(reading, element, "values", values))
        return false;
    parameter->values = keep_list(reading, values);
    if (!expand_text(reading, &parameter->default_value) ||
        !admit_value(parameter, &parameter->default_value, reading->problem))
        return problem_within(reading->problem, element->place, "parameter %s", parameter->name);
    parameter->value = parameter->default_value;
    return true;
}

static bool apply_settings(struct reading *reading, struct scenario_parameter *parameter,
                           const char *const *settings, struct place declared_at)
{
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = split_setting(*settings);
        if (!parts || strcmp(parts[0], parameter->name) != 0)
            continue;
        parameter->value = xml_keep(reading->document, parts[1]);
        if (!admit_setting(reading, parameter, &parameter->value))
            return problem_within(reading->problem, declared_at, "setting %s", *settings);
    }
    return true;
}

bool read_parameters(struct reading *reading, const struct xml_element *root,
                     const char *const *settings)
{
    struct scenario *scenario = &reading->scenario;
    uint32_t count = MIN(count_children(root, "param"), PARAMETERS_MAX);

    scenario->parameters = reading->parameters =
        READING_ARRAY(reading, struct scenario_parameter, count);
    XML_FOR_EACH (child, root) {
        if (!xml_is(child, "param"))
            continue;
        if (scenario->parameter_count == PARAMETERS_MAX) {
            problem_set(reading->problem, child->place, "more than %d parameters", PARAMETERS_MAX);
            return problem_remedy(reading->problem, "that is the limit; write some as constants");
        }
        struct scenario_parameter *parameter = &reading->parameters[scenario->parameter_count];
        if (!read_parameter(reading, child, parameter) ||
            !apply_settings(reading, parameter, settings, child->place))
            return false;
        scenario->parameter_count++;
    }
    return true;
}
