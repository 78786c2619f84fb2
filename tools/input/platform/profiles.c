#include "input/platform/profiles.h"

#include "input/platform/host_properties.h"
#include "support/files.h"
#include "support/paths.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* SimGrid's parser has a megabyte for the attributes of an element. */
enum { CHANGES_MAX = 30000, PROFILE_BYTES_MAX = 16 << 20 };
#define YEAR_NS (INT64_C(365) * 86400 * 1000000000)

static const struct kind {
    const char *property;
    const char *const *attributes;
    bool is_switch;
} KINDS[] = {
    {SPEED_PROFILE_PROPERTY, NAMES("speed_file", "availability_file"), false},
    {STATE_PROFILE_PROPERTY, NAMES("state_file"), true},
};

struct change {
    int64_t time_ns, share;
};

/* Until the first change the host runs at full speed. All changes repeat, if there is a period. */
typedef struct profile {
    GArray *changes;
    int64_t period_ns;
} profile_t;

static void profile_clear(profile_t *profile)
{
    g_clear_pointer(&profile->changes, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(profile_t, profile_clear)

static const struct kind *find_kind(const char *property)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (strcmp(KINDS[i].property, property) == 0)
            return &KINDS[i];
    return NULL;
}

bool is_profile_property(const char *name)
{
    return find_kind(name) != NULL;
}

static struct change change_at(const struct profile *profile, guint index)
{
    return g_array_index(profile->changes, struct change, index);
}

static int64_t last_time_ns(const struct profile *profile)
{
    return profile->changes->len ? change_at(profile, profile->changes->len - 1).time_ns : 0;
}

/* --- Reading --- */

/* A bare number is in seconds, as in SimGrid. */
static bool read_time(const char *word, int64_t *time_ns, struct problem *problem)
{
    char *end = NULL;
    double bare_ns = g_ascii_strtod(word, &end) * 1e9;
    if (*end)
        return parse_value(word, VALUE_DURATION, RANGE(0, YEAR_NS), time_ns, problem);
    if (bare_ns >= 0 && bare_ns <= (double)YEAR_NS) {
        *time_ns = llround(bare_ns);
        return true;
    }
    problem_set(problem, NOWHERE, "the time %s is not between 0 and a year", word);
    return problem_remedy(problem, "count seconds from the start of the run");
}

static bool read_share(const struct kind *kind, const char *word, int64_t *share,
                       struct problem *problem)
{
    char *end = NULL;
    double value = g_ascii_strtod(word, &end);
    if (strcmp(end, "%") == 0 && end > word)
        value /= 100;
    else if (*end)
        value = NAN;
    if (kind->is_switch ? value == 0 || value == 1 : value >= 0 && value <= 1) {
        *share = MAX(llround(value * PROFILE_WHOLE_SHARE), value > 0);
        return true;
    }
    problem_set(problem, NOWHERE, "\"%s\" is not a %s", word,
                kind->is_switch ? "state" : "fraction of the host's speed");
    return problem_remedy(problem, kind->is_switch ? "write 1 for on, and 0 for off"
                                                   : "write a number from 0 to 1, such as 0.25");
}

static bool read_change(const struct kind *kind, char **words, struct profile *profile,
                        struct problem *problem)
{
    struct change change = {0};
    if (!read_time(words[0], &change.time_ns, problem) ||
        !read_share(kind, words[1], &change.share, problem))
        return false;
    if (change.time_ns < last_time_ns(profile)) {
        problem_set(problem, NOWHERE, "the time %s is earlier than the one before it", words[0]);
        return problem_remedy(problem, "sort the lines by time");
    }
    if (g_array_append_val(profile->changes, change)->len <= CHANGES_MAX)
        return true;
    problem_set(problem, NOWHERE, "more than %s changes", format_count(CHANGES_MAX).text);
    return problem_remedy(problem, "keep the part that the run needs, or sample less often");
}

struct loop {
    enum { LOOP_NONE, LOOP_PERIOD, LOOP_AFTER } kind;
    int64_t time_ns;
    uint32_t line;
};

static bool read_line(const struct kind *kind, char *line, struct profile *profile,
                      struct loop *loop, struct problem *problem)
{
    line[strcspn(line, "#")] = '\0';
    char *rest = NULL;
    char *words[] = {strtok_r(line, " \t\r", &rest), NULL, NULL};
    if (!words[0] || words[0][0] == '%')
        return true;
    words[1] = strtok_r(NULL, " \t\r", &rest);
    words[2] = words[1] ? strtok_r(NULL, " \t\r", &rest) : NULL;
    if (strcmp(words[0], "STOCHASTIC") == 0) {
        problem_set(problem, NOWHERE, "stochastic profiles are not modelled");
        return problem_remedy(problem, "list the changes, or use <load> or steal-interval");
    }
    if (!words[1] || words[2]) {
        problem_set(problem, NOWHERE, "this is not a time and a value");
        return problem_remedy(problem, "write seconds and a value, such as \"1.5 %s\"",
                              kind->is_switch ? "0" : "0.25");
    }
    bool is_period = strcmp(words[0], "PERIODICITY") == 0;
    if (!is_period && strcmp(words[0], "LOOPAFTER") != 0)
        return read_change(kind, words, profile, problem);
    if (loop->kind != LOOP_NONE) {
        problem_set(problem, NOWHERE, "a second PERIODICITY or LOOPAFTER");
        return problem_remedy(problem, "remove one");
    }
    loop->kind = is_period ? LOOP_PERIOD : LOOP_AFTER;
    return read_time(words[1], &loop->time_ns, problem);
}

/* A problem gets its line, and no file. */
static bool read_profile(const struct kind *kind, const char *text, struct profile *profile,
                         struct problem *problem)
{
    struct loop loop = {0};
    g_auto(GStrv) lines = g_strsplit_set(text, strchr(text, '\n') ? "\n" : ";", -1);
    profile->changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    for (uint32_t i = 0; lines[i]; i++) {
        loop.line = loop.kind == LOOP_NONE ? i + 1 : loop.line;
        if (!read_line(kind, lines[i], profile, &loop, problem)) {
            problem->line = i + 1;
            return false;
        }
    }
    if (loop.kind == LOOP_NONE || !profile->changes->len)
        return true;
    profile->period_ns = loop.time_ns + (loop.kind == LOOP_AFTER ? last_time_ns(profile) : 0);
    if (profile->period_ns > 0 && profile->period_ns >= last_time_ns(profile))
        return true;
    problem_set(problem, NOWHERE, "the period is 0, or ends before the last change");
    problem->line = loop.line;
    return problem_remedy(problem, "give a longer one");
}

static bool read_property(const struct kind *kind, const char *text, struct profile *profile,
                          struct problem *problem)
{
    if (read_profile(kind, text, profile, problem))
        return true;
    uint32_t part = problem->line;
    problem->line = 0;
    return problem_within(problem, NOWHERE, "property %s, part %u", kind->property, part);
}

bool profile_check(const char *property, const char *text, struct problem *problem)
{
    g_auto(profile_t) profile = {0};
    return read_property(find_kind(property), text, &profile, problem);
}

/* --- Files --- */

static char *format_profile(const struct profile *profile)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < profile->changes->len; i++) {
        struct change change = change_at(profile, i);
        g_string_append_printf(
            text, "%s%s %s", i ? "; " : "", format_value(VALUE_DURATION, change.time_ns).text,
            format_value(VALUE_RATIO, change.share * (RATIO_ONE / PROFILE_WHOLE_SHARE)).text);
    }
    if (profile->period_ns)
        g_string_append_printf(text, "; PERIODICITY %s",
                               format_value(VALUE_DURATION, profile->period_ns).text);
    return g_string_free(text, FALSE);
}

static char *read_file(const struct kind *kind, const char *path, struct problem *problem)
{
    size_t size = 0;
    g_autofree char *bytes = file_read_repeatably(path, PROFILE_BYTES_MAX, &size, problem);
    g_autoptr(GBytes) utf8 = bytes ? utf8_from_bytes(path, bytes, size, problem) : NULL;
    if (!utf8)
        return NULL;
    const char *data = g_bytes_get_data(utf8, &size);
    g_autofree char *text = g_strdup_printf("%.*s\n", (int)size, size ? data : "");
    g_auto(profile_t) profile = {0};
    if (strlen(text) != size + 1) {
        problem_set(problem, NOWHERE, "this is not text");
        problem_remedy(problem, "give lines of seconds and a value");
    } else if (read_profile(kind, text, &profile, problem)) {
        if (profile.changes->len)
            return format_profile(&profile);
        problem_set(problem, NOWHERE, "the profile has no changes");
        problem_remedy(problem, "give lines of seconds and a value");
    }
    g_strlcpy(problem->file, path, sizeof problem->file);
    return NULL;
}

static bool embed(struct xml_document *document, struct xml_element *host, const struct kind *kind,
                  const struct xml_attribute *attribute, struct problem *problem)
{
    struct place place = {host->place.file, attribute->line};
    if (host_property_get(host, kind->property)) {
        problem_set(problem, place, "the host has a %s already", kind->property);
        return problem_remedy(problem, "remove one");
    }
    if (!check_readable(attribute->value, place, problem))
        return false;
    g_autofree char *path = path_beside(place.file, attribute->value);
    g_autofree char *text = read_file(kind, path, problem);
    if (text)
        host_property_set(document, host, kind->property, text);
    return text != NULL;
}

bool profiles_embed(struct xml_document *document, struct xml_element *host,
                    struct problem *problem)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < host->attribute_count; i++) {
        const struct xml_attribute *attribute = &host->attributes[i];
        const struct kind *kind = NULL;
        for (size_t k = 0; k < G_N_ELEMENTS(KINDS); k++)
            if (g_strv_contains(KINDS[k].attributes, attribute->name))
                kind = &KINDS[k];
        if (!kind)
            host->attributes[kept++] = *attribute;
        else if (attribute->value[0] && !embed(document, host, kind, attribute, problem))
            return false;
    }
    host->attribute_count = kept;
    return true;
}

/* --- Both as one --- */

struct cursor {
    const struct profile *profile;
    uint64_t passed; /* changes, of all periods */
    int64_t share;
};

static int64_t next_time_ns(const struct cursor *cursor)
{
    const struct profile *profile = cursor->profile;
    guint count = profile->changes->len;
    if (count == 0 || (cursor->passed == count && !profile->period_ns))
        return INT64_MAX;
    return change_at(profile, (guint)(cursor->passed % count)).time_ns +
           (int64_t)(cursor->passed / count) * profile->period_ns;
}

static void move_to(struct cursor *cursor, int64_t time_ns)
{
    for (; next_time_ns(cursor) <= time_ns; cursor->passed++)
        cursor->share =
            change_at(cursor->profile, (guint)(cursor->passed % cursor->profile->changes->len))
                .share;
}

/* From when on the profile only repeats, or stays as it is. */
static int64_t settled_ns(const struct profile *profile)
{
    return profile->period_ns ? change_at(profile, 0).time_ns : last_time_ns(profile);
}

/* The least common multiple; 0 if neither repeats, and a century if it is as long. */
static int64_t common_period_ns(int64_t first, int64_t second)
{
    if (!first || !second)
        return first + second;
    int64_t divisor = first;
    for (int64_t rest = second; rest;) {
        int64_t remainder = divisor % rest;
        divisor = rest;
        rest = remainder;
    }
    return first / divisor > 100 * YEAR_NS / second ? 100 * YEAR_NS : first / divisor * second;
}

/* In the form of HOST_PROFILE_PROPERTY, or NULL if that would be too long. */
static char *combine(const struct profile *speed, const struct profile *state)
{
    struct cursor speeds = {speed, 0, PROFILE_WHOLE_SHARE},
                  states = {state, 0, PROFILE_WHOLE_SHARE};
    int64_t loop_ns = MAX(settled_ns(speed), settled_ns(state));
    int64_t period_ns = common_period_ns(speed->period_ns, state->period_ns);
    g_autoptr(GString) stretches = g_string_new("");
    uint32_t count = 0, first_repeated = 0;
    for (int64_t time_ns = 0; time_ns < loop_ns + MAX(period_ns, 1); count++) {
        if (count > CHANGES_MAX)
            return NULL;
        move_to(&speeds, time_ns);
        move_to(&states, time_ns);
        first_repeated = time_ns == loop_ns ? count : first_repeated;
        g_string_append_printf(stretches, " %" PRId64 " %" PRId64, time_ns,
                               states.share ? speeds.share : 0);
        time_ns = MIN(next_time_ns(&speeds), next_time_ns(&states));
    }
    return g_strdup_printf("%u %u %" PRId64 "%s", count, first_repeated, period_ns, stretches->str);
}

bool profiles_normalise(struct xml_document *document, struct xml_element *host,
                        struct problem *problem)
{
    g_auto(profile_t) speed = {0};
    g_auto(profile_t) state = {0};
    struct profile *const profiles[] = {&speed, &state};
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        const struct xml_element *row = host_property_remove(host, KINDS[i].property);
        if (!read_property(&KINDS[i], row ? xml_string(row, "value") : "", profiles[i], problem))
            return xml_blame(row, "value", problem);
    }
    if (!speed.changes->len && !state.changes->len)
        return true;
    g_autofree char *text = combine(&speed, &state);
    if (!text) {
        problem_set(problem, host->place,
                    "together, the host's speed and state change more than %s times before they "
                    "repeat",
                    format_count(CHANGES_MAX).text);
        return problem_remedy(problem, "give both one period, or keep the part that the run needs");
    }
    host_property_set(document, host, HOST_PROFILE_PROPERTY, text);
    return true;
}
