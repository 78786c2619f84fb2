/* The attributes of <runtime> and <workload>, as the host program's command line. */
#include "host/options.h"
#include "input/scenario/reading.h"

#include <inttypes.h>
#include <string.h>

enum value_type host_option_value_type(const struct host_option *option)
{
    if (option->type == HOST_TYPE_DURATION)
        return VALUE_DURATION;
    if (option->type == HOST_TYPE_RATIO)
        return VALUE_RATIO;
    return option->type == HOST_TYPE_SIZE ? VALUE_SIZE : VALUE_INTEGER;
}

static bool append_number(const struct host_option *option, const char *text, GString *out,
                          struct problem *problem)
{
    int64_t value = 0;

    if (!parse_value(text, host_option_value_type(option), RANGE(option->min, option->max), &value,
                     problem))
        return false;
    if (option->power_of_two && (value & (value - 1)) != 0) {
        gulong above = (gulong)1 << g_bit_storage((gulong)value);
        problem_set(problem, NOWHERE, "%" PRId64 " is not a power of two", value);
        return problem_remedy(problem, "use %lu or %lu", above / 2, above);
    }
    if (option->type == HOST_TYPE_RATIO)
        g_string_append(out, format_value(VALUE_RATIO, value).text);
    else
        g_string_append_printf(out, "%" PRId64, value);
    return true;
}

static bool append_rings(const struct host_option *option, const char *text, GString *out,
                         struct problem *problem)
{
    g_auto(GStrv) values = g_strsplit(text, ",", 0);
    if (g_strv_length(values) != HOST_OPTION_RINGS) {
        problem_set(problem, NOWHERE, "the commas in \"%s\" make %u values", text,
                    g_strv_length(values));
        return problem_remedy(problem, "give one value with no comma, or one for each of %d rings",
                              HOST_OPTION_RINGS);
    }
    for (char **value = values; *value; value++) {
        if (value != values)
            g_string_append_c(out, ',');
        if (!append_number(option, *value, out, problem))
            return false;
    }
    return true;
}

static bool append_value(const struct host_option *option, const char *text, GString *out,
                         struct problem *problem)
{
    int64_t index = 0;

    if (option->per_ring && strchr(text, ','))
        return append_rings(option, text, out, problem);
    if (option->type != HOST_TYPE_KEYWORD)
        return append_number(option, text, out, problem);
    if (option->keywords == host_switch_words
            ? !parse_value(text, VALUE_SWITCH, RANGE(0, 1), &index, problem)
            : !parse_keyword(text, option->keywords, &index, problem))
        return false;
    g_string_append(out, option->keywords[index]);
    return true;
}

/* `stock` is NULL for a written workload. */
static bool check_taken_by(const struct host_option *option, const char *stock,
                           struct problem *problem)
{
    g_auto(GStrv) takers = g_strsplit(option->workloads, " ", 0);
    bool all_take_it = strcmp(option->workloads, "*") == 0;

    if (all_take_it || (stock && g_strv_contains((const char *const *)takers, stock)))
        return true;
    problem_set(problem, NOWHERE, "%s%s has no such setting",
                stock ? "the workload " : "a written workload", stock ? stock : "");
    return problem_remedy(problem, "remove it; it is for %s", option->workloads);
}

static bool read_stock_name(struct reading *reading, const struct xml_element *workload,
                            const char **stock)
{
    const char *names[G_N_ELEMENTS(host_workload_names)];
    int64_t index = -1;

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        names[i] = host_workload_names[i].name;
    if (workload->children && xml_string(workload, "name")) {
        problem_set(reading->problem, workload->place,
                    "<workload> has both a stock workload's name and tasks of its own");
        return problem_remedy(reading->problem, "remove the name, or the children");
    }
    if (!xml_keyword(workload, "name", names, &index, reading->problem))
        return false;
    *stock = index < 0 ? NULL : names[index];
    return true;
}

/* The random workload draws the clusters that are not given, so only the run can tell then. */
static bool check_hung_core(const struct xml_element *runtime, const char *stock,
                            struct problem *problem)
{
    enum { CORES_IN_CLUSTER = 3 };
    const struct host_option *option = &host_options[HOST_OPTION_CLUSTERS];
    int64_t clusters = g_strcmp0(stock, "random") == 0 ? option->max : option->fallback, core;

    return xml_value(runtime, option->name, VALUE_INTEGER, POSITIVE, &clusters, problem) &&
           xml_value(runtime, host_options[HOST_OPTION_HUNG_CORE].name, VALUE_INTEGER,
                     RANGE(HOST_OPTION_UNSET, CORES_IN_CLUSTER * clusters - 1), &core, problem);
}

bool read_runtime_arguments(struct reading *reading, const struct xml_element *runtime,
                            const struct xml_element *workload, GPtrArray *arguments)
{
    const char *stock = NULL;

    if (workload && !read_stock_name(reading, workload, &stock))
        return false;
    if (workload)
        g_ptr_array_add(arguments, keep_printf(reading, "--workload=%s", stock ? stock : "script"));

    for (size_t i = 0; i < HOST_OPTION_COUNT; i++) {
        const struct host_option *option = &host_options[i];
        const struct xml_element *element = option->workloads ? workload : runtime;
        const char *text = element ? xml_string(element, option->name) : NULL;
        if (!text)
            continue;

        g_autoptr(GString) value = g_string_new("");
        if ((option->workloads && !check_taken_by(option, stock, reading->problem)) ||
            !append_value(option, text, value, reading->problem))
            return xml_blame(element, option->name, reading->problem);
        g_ptr_array_add(arguments, keep_printf(reading, "--%s=%s", option->name, value->str));
    }
    return !runtime || check_hung_core(runtime, stock, reading->problem);
}
