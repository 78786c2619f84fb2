#include "input/scenario/reading.h"

#include "input/scenario/grammar.h"
#include "search/strategies/search.h"
#include "support/paths.h"

#include <stdarg.h>
#include <string.h>

char *keep_printf(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return xml_keep(reading->document, text);
}

const char *const *keep_list(struct reading *reading, const GPtrArray *strings)
{
    const char **list = READING_ARRAY(reading, const char *, strings->len + 1);
    for (guint i = 0; i < strings->len; i++)
        list[i] = strings->pdata[i];
    return list;
}

const char *keep_stem(struct reading *reading, const char *path)
{
    g_autofree char *base = g_filename_display_basename(path);
    char *dot = strrchr(base, '.');
    if (dot && dot > base)
        *dot = '\0';
    return xml_keep(reading->document, base);
}

uint32_t count_children(const struct xml_element *parent, const char *name)
{
    uint32_t count = 0;
    XML_FOR_EACH (child, parent)
        count += xml_is(child, name);
    return count;
}

bool only_child(struct reading *reading, const struct xml_element *parent, const char *name,
                const struct xml_element **child)
{
    *child = xml_child(parent, name);
    for (const struct xml_element *later = *child ? (*child)->next : NULL; later;
         later = later->next) {
        if (!xml_is(later, name))
            continue;
        problem_set(reading->problem, later->place, "a second <%s> in <%s>, after line %u", name,
                    parent->name, (*child)->place.line);
        return problem_remedy(reading->problem, "keep one, or choose between them with if=");
    }
    return true;
}

/* GLib reads a word that begins with # as a comment, which would drop arguments in silence. */
static char *without_comments(const char *text)
{
    GString *safe = g_string_new("");
    for (char quote = 0; *text; text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            g_string_append_c(safe, *text++);
        else if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? '\0' : *text;
        else if (*text == '#' && !quote)
            g_string_append_c(safe, '\\');
        g_string_append_c(safe, *text);
    }
    return g_string_free(safe, FALSE);
}

bool read_words(struct reading *reading, const struct xml_element *element, const char *attribute,
                GPtrArray *words)
{
    const char *text = xml_string(element, attribute);
    if (!text || text[0] == '\0')
        return true;

    g_autofree char *safe = without_comments(text);
    g_auto(GStrv) split = NULL;
    if (!g_shell_parse_argv(safe, NULL, &split, NULL)) {
        problem_set(reading->problem, NOWHERE, "a quote or a backslash is left open in: %s", text);
        problem_remedy(reading->problem, "close it, or put a backslash before it");
        return xml_blame(element, attribute, reading->problem);
    }
    for (char **word = split; *word; word++)
        g_ptr_array_add(words, xml_keep(reading->document, *word));
    return true;
}

const char *read_reference(struct reading *reading, const struct xml_element *element,
                           const char *attribute, enum reference_kind kind)
{
    struct reference reference = {kind, xml_string(element, attribute),
                                  xml_place(element, attribute)};
    if (reference.name)
        g_array_append_val(reading->references, reference);
    return reference.name;
}

/* Every spelling of a switch is good for `on` and `off`. */
static bool read_races(const struct xml_element *element, enum races *races,
                       struct problem *problem)
{
    int64_t value = 0;
    if (!xml_string(element, "races"))
        return true;
    if (xml_value(element, "races", VALUE_SWITCH, RANGE(0, 1), &value, problem))
        *races = value ? RACES_ON : RACES_OFF;
    else if (xml_keyword(element, "races", races_words, &value, problem))
        *races = (enum races)(RACES_ON + value);
    else
        return false;
    return true;
}

bool read_run_settings(struct reading *reading, const struct xml_element *element,
                       struct run_settings *settings)
{
    struct problem *problem = reading->problem;
    int64_t strategy = -1, memory = -1, volatiles = -1, spurious = -1, lateness = -1,
            preemptions = -1, steps = 0;

    if (!xml_keyword(element, "strategy", search_names, &strategy, problem) ||
        !xml_keyword(element, "memory", memory_words, &memory, problem) ||
        !xml_keyword(element, "volatile", volatile_words, &volatiles, problem) ||
        !xml_keyword(element, "spurious-wakeups", spurious_words, &spurious, problem) ||
        !xml_value(element, "lateness", VALUE_DURATION, LATENESS_SPANS, &lateness, problem) ||
        !xml_value(element, "preemptions", VALUE_INTEGER, RANGE(0, PREEMPTIONS_MAX), &preemptions,
                   problem) ||
        !xml_count(element, "turns", RANGE(1, LOOP_TURNS_MAX), &settings->turns, problem) ||
        !read_races(element, &settings->races, problem) ||
        !xml_value(element, "max-steps", VALUE_INTEGER, POSITIVE, &steps, problem) ||
        !xml_count(element, "cpus", RANGE(1, ENGINE_CPUS_MAX), &settings->cpus, problem) ||
        !xml_count(element, "copies", RANGE(1, ENGINE_PROCESSES_MAX), &settings->copies, problem) ||
        !xml_value(element, "timeout", VALUE_DURATION, TIME_SPANS, &settings->timeout_ns, problem))
        return false;
    if (strategy >= 0)
        settings->strategy = search_names[strategy];
    if (memory >= 0)
        settings->memory = (enum memory_model)(MEMORY_SC + memory);
    if (volatiles >= 0)
        settings->volatiles = (enum volatile_mode)(VOLATILE_ORDERED + volatiles);
    if (spurious >= 0)
        settings->spurious = (enum spurious)(SPURIOUS_ON + spurious);
    if (preemptions >= 0)
        settings->preemptions = preemptions ? preemptions : BOUND_ZERO;
    if (lateness >= 0)
        settings->lateness_ns = lateness ? lateness : BOUND_ZERO;
    const char *suppressions = xml_string(element, "suppressions");
    if (suppressions && *suppressions) {
        g_autofree char *path = path_beside(element->place.file, suppressions);
        read_reference(reading, element, "suppressions", REFERS_TO_FILE);
        settings->suppressions = g_intern_string(path);
    }
    if (steps > 0)
        settings->steps_max = (uint64_t)steps;
    return true;
}
