#include "input/platform/host_properties.h"

#include "input/platform/profiles.h"
#include "input/platform/simgrid_xml.h"

#include <string.h>

/* The engine counts ratios in thousandths. */
enum { RATIO_STEP = RATIO_ONE / 1000 };

static const struct property_info GUEST_DURATION = {.type = PROPERTY_DURATION,
                                                    .max = INT64_C(86400) * 1000000000};

static const enum value_type VALUE_TYPES[] = {[PROPERTY_DURATION] = VALUE_DURATION,
                                              [PROPERTY_RATIO] = VALUE_RATIO,
                                              [PROPERTY_COUNT] = VALUE_INTEGER,
                                              [PROPERTY_SWITCH] = VALUE_SWITCH};

static const struct {
    enum host_property low, high;
} SPANS[] = {{HOST_SLEEP_STRETCH_MIN, HOST_SLEEP_STRETCH_MAX}, {HOST_STEAL_MIN, HOST_STEAL_MAX}};

static const struct property_info *find_property(const char *name)
{
    for (size_t i = 0; i < HOST_PROPERTY_COUNT; i++)
        if (strcmp(host_properties[i].name, name) == 0)
            return &host_properties[i];
    return g_str_has_prefix(name, HOST_GUEST_PROPERTY_PREFIX) ? &GUEST_DURATION : NULL;
}

static const char *const *known_names(void)
{
    enum { TEXTS = 3 };
    static const char *names[TEXTS + HOST_PROPERTY_COUNT + 1] = {
        HOST_ROLE_PROPERTY, SPEED_PROFILE_PROPERTY, STATE_PROFILE_PROPERTY};
    for (size_t i = 0; i < HOST_PROPERTY_COUNT; i++)
        names[TEXTS + i] = host_properties[i].name;
    return names;
}

/* Guests may read any name, but a slip in one that the runtime reads would cost it that figure. */
static bool check_guest_name(const char *name, struct problem *problem)
{
    const char *const *read_by_runtime =
        NAMES("guest.launch", "guest.register-load", "guest.register-store",
              "guest.register-latency", "guest.status-latency", "guest.cache-line");
    const char *nearest = nearest_name(name, read_by_runtime);
    return !nearest || strcmp(name, nearest) == 0 || !is_misspelling(name, nearest) ||
           problem_unknown(problem, NOWHERE, "host property", name, read_by_runtime);
}

static bool parse_property(const struct property_info *property, const char *text, int64_t *value,
                           struct problem *problem)
{
    if (property->type == PROPERTY_KEYWORD) {
        if (!parse_keyword(text, property->keywords + property->min, value, problem))
            return false;
        *value += property->min;
        return true;
    }
    int64_t step = property->type == PROPERTY_RATIO ? RATIO_STEP : 1;
    if (!parse_value(text, VALUE_TYPES[property->type],
                     RANGE(property->min * step, property->max * step), value, problem))
        return false;
    *value = (*value + step / 2) / step;
    return true;
}

struct value_text host_property_text(const struct property_info *property, int64_t value)
{
    struct value_text keyword;
    if (property->type != PROPERTY_KEYWORD)
        return format_value(VALUE_TYPES[property->type],
                            property->type == PROPERTY_RATIO ? value * RATIO_STEP : value);
    g_strlcpy(keyword.text, property->keywords[value], sizeof keyword.text);
    return keyword;
}

bool host_property_check(const char *name, const char *value, struct problem *problem)
{
    const struct property_info *property = find_property(name);
    int64_t unused;

    if (strcmp(name, HOST_ROLE_PROPERTY) == 0)
        return true;
    if (is_profile_property(name))
        return profile_check(name, value, problem);
    if (!property)
        return problem_unknown(problem, NOWHERE, "host property", name, known_names());
    return (check_guest_name(name, problem) && parse_property(property, value, &unused, problem)) ||
           problem_within(problem, NOWHERE, "property %s", name);
}

static bool is_property(const struct xml_element *element, const char *name)
{
    return xml_is(element, "prop") && g_strcmp0(xml_string(element, "id"), name) == 0;
}

static struct xml_element *find_row(const struct xml_element *host, const char *name)
{
    struct xml_element *row = host->children;
    while (row && !is_property(row, name))
        row = row->next;
    return row;
}

const char *host_property_get(const struct xml_element *host, const char *name)
{
    const struct xml_element *row = find_row(host, name);
    return row ? xml_string(row, "value") : NULL;
}

void host_property_set(struct xml_document *document, struct xml_element *host, const char *name,
                       const char *value)
{
    struct xml_element *row = find_row(host, name);
    if (!row) {
        row = xml_allocate(document, sizeof *row);
        *row = (struct xml_element){
            .name = "prop", .place = host->place, .text = "", .next = host->children};
        host->children = row;
    }
    row->attribute_count = 2;
    row->attributes = xml_allocate(document, 2 * sizeof *row->attributes);
    row->attributes[0] = (struct xml_attribute){"id", xml_keep(document, name), row->place.line};
    row->attributes[1] =
        (struct xml_attribute){"value", xml_keep(document, value), row->place.line};
}

const struct xml_element *host_property_remove(struct xml_element *host, const char *name)
{
    struct xml_element **link = &host->children;
    while (*link && !is_property(*link, name))
        link = &(*link)->next;
    const struct xml_element *row = *link;
    if (row)
        *link = row->next;
    return row;
}

static bool check_spans(const struct xml_element *host, const int64_t values[HOST_PROPERTY_COUNT],
                        struct problem *problem)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SPANS); i++) {
        const struct property_info *low = &host_properties[SPANS[i].low];
        const struct property_info *high = &host_properties[SPANS[i].high];
        if (values[SPANS[i].low] <= values[SPANS[i].high])
            continue;
        problem_set(problem, host->place, "the host's %s of %s is above its %s of %s", low->name,
                    host_property_text(low, values[SPANS[i].low]).text, high->name,
                    host_property_text(high, values[SPANS[i].high]).text);
        return problem_remedy(problem, "set both");
    }
    return true;
}

/* SimGrid's plug-ins and other tools keep their own properties on hosts, so only a name that is
 * all but one of ours is an error. */
static bool note_foreign(const struct xml_element *row, GPtrArray *notes, struct problem *problem)
{
    const char *name = xml_string(row, "id"), *nearest = nearest_name(name, known_names());

    if (nearest && is_misspelling(name, nearest))
        return problem_unknown(problem, row->place, "host property", name, known_names());
    add_note(notes, row->place, "the host property \"%s\" is ignored: it is not modelled%s%s%s",
             name, nearest ? "; did you mean \"" : "", nearest ? nearest : "",
             nearest ? "\"?" : "");
    return true;
}

bool host_properties_normalise(struct xml_document *document, struct xml_element *host,
                               GPtrArray *notes, struct problem *problem)
{
    int64_t values[HOST_PROPERTY_COUNT];
    for (size_t i = 0; i < HOST_PROPERTY_COUNT; i++)
        values[i] = host_properties[i].fallback;

    for (struct xml_element **link = &host->children, *row; (row = *link);) {
        const char *name = xml_string(row, "id");
        const struct property_info *property = find_property(name);
        int64_t value = 0;

        if (!property && strcmp(name, HOST_ROLE_PROPERTY) != 0 && !is_profile_property(name)) {
            if (!note_foreign(row, notes, problem))
                return false;
            *link = row->next;
            continue;
        }
        if (find_row(host, name) != row) {
            problem_set(problem, row->place, "the property \"%s\" is set twice", name);
            return problem_remedy(problem, "remove one");
        }
        if (property && !(check_guest_name(name, problem) &&
                          parse_property(property, xml_string(row, "value"), &value, problem)))
            return problem_within(problem, xml_place(row, "value"), "property %s", name);
        if (property)
            host_property_set(document, host, name, format_value(VALUE_INTEGER, value).text);
        if (property && property != &GUEST_DURATION)
            values[property - host_properties] = value;
        link = &row->next;
    }
    return check_spans(host, values, problem) && profiles_normalise(document, host, problem);
}
