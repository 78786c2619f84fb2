/* Reads <expect> rows. expectation.c holds runs to them. */
#include "input/scenario/reading.h"
#include "support/paths.h"

#include <inttypes.h>
#include <string.h>

#define BIT(verdict) (UINT32_C(1) << (verdict))
static const uint32_t ANY_VERDICT = BIT(VERDICT_COUNT) - 1;
/* A limit is the simulator giving up, which shows nothing about the guest. */
static const uint32_t ANY_FAILURE = BIT(VERDICT_COUNT) - 1 - BIT(VERDICT_PASS) - BIT(VERDICT_LIMIT);

static bool read_verdicts(struct reading *reading, const struct xml_element *element,
                          const char *attribute, uint32_t *verdicts)
{
    const char *names[VERDICT_COUNT + 3] = {[VERDICT_COUNT] = "fail", "any"};
    const char *text = xml_string(element, attribute);
    if (!text)
        return true;

    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        names[verdict] = verdict_name(verdict);
    g_auto(GStrv) words = g_strsplit_set(text[0] ? text : " ", "|,", 0);
    *verdicts = 0;
    for (char **word = words; *word; word++) {
        int64_t index = 0;
        if (!parse_keyword(*word, names, &index, reading->problem))
            return xml_blame(element, attribute, reading->problem);
        *verdicts |= index < VERDICT_COUNT    ? BIT(index)
                     : index == VERDICT_COUNT ? ANY_FAILURE
                                              : ANY_VERDICT;
    }
    return true;
}

/* The attribute of this name, and the text of each child of this name. */
static bool read_texts(struct reading *reading, const struct xml_element *element, const char *name,
                       const char *const **list)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();

    if (xml_string(element, name))
        g_ptr_array_add(texts, (char *)xml_string(element, name));
    XML_FOR_EACH (child, element)
        if (xml_is(child, name))
            g_ptr_array_add(texts, (char *)child->text);
    *list = keep_list(reading, texts);
    if (!g_strv_contains(*list, ""))
        return true;
    problem_set(reading->problem, xml_place(element, name), "an empty %s checks nothing", name);
    return problem_remedy(reading->problem, "give the text to look for, or remove it");
}

static bool read_milestones(struct reading *reading, const struct xml_element *element,
                            struct expectation *row)
{
    struct milestone_bound *bounds =
        READING_ARRAY(reading, struct milestone_bound, count_children(element, "milestone"));

    row->milestones = bounds;
    XML_FOR_EACH (child, element) {
        if (!xml_is(child, "milestone"))
            continue;
        struct milestone_bound *bound = &bounds[row->milestone_count++];
        *bound = (struct milestone_bound){xml_string(child, "name"), xml_string(child, "since"),
                                          NOT_NEGATIVE};
        if (!xml_range(child, "time", VALUE_DURATION, NOT_NEGATIVE, &bound->time_ns,
                       reading->problem))
            return false;
    }
    return true;
}

static bool read_seeds(struct reading *reading, const struct xml_element *element,
                       const char *attribute, struct range *seeds)
{
    if (!xml_range(element, attribute, VALUE_INTEGER, NOT_NEGATIVE, seeds, reading->problem))
        return false;
    const char *text = xml_string(element, attribute);
    if (!text || !(g_str_has_prefix(text, "..") || g_str_has_suffix(text, "..")))
        return true;
    problem_set(reading->problem, NOWHERE, "the range \"%s\" lacks an end", text);
    problem_remedy(reading->problem, "give both, as in 1..100");
    return xml_blame(element, attribute, reading->problem);
}

static bool read_runs(struct reading *reading, const struct xml_element *element,
                      struct expectation *row)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();

    row->seeds = xml_string(element, "long-seeds") ? RANGE(1, 0) : RANGE(1, 1);
    if (!read_seeds(reading, element, "seeds", &row->seeds))
        return false;
    row->long_seeds = row->seeds;
    if (!read_seeds(reading, element, "long-seeds", &row->long_seeds) ||
        !read_run_settings(reading, element, &row->run) ||
        !read_words(reading, element, "set", settings))
        return false;
    row->settings = keep_list(reading, settings);
    for (const char *const *setting = row->settings; *setting; setting++)
        if (!check_setting(reading, *setting, xml_place(element, "set")))
            return false;

    row->platform = read_reference(reading, element, "platform", REFERS_TO_PLATFORM);
    g_autofree char *beside =
        row->platform ? path_beside(element->place.file, row->platform) : NULL;
    if (beside && g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        row->platform = xml_keep(reading->document, beside);
    return true;
}

static bool read_match(struct reading *reading, const struct xml_element *element,
                       struct expectation *row)
{
    int64_t status = 0;

    row->time_ns = NOT_NEGATIVE;
    row->has_status = xml_string(element, "status") != NULL;
    bool read =
        read_verdicts(reading, element, "verdict", &row->verdicts) &&
        xml_value(element, "status", VALUE_INTEGER, RANGE(INT32_MIN, INT32_MAX), &status,
                  reading->problem) &&
        read_texts(reading, element, "output", &row->output) &&
        read_texts(reading, element, "no-output", &row->no_output) &&
        xml_range(element, "time", VALUE_DURATION, NOT_NEGATIVE, &row->time_ns, reading->problem) &&
        read_milestones(reading, element, row);
    row->status = (int)status;
    return read;
}

static bool read_totals(struct reading *reading, const struct xml_element *element,
                        struct expectation *row)
{
    const struct range any_rate = RANGE(0, RATIO_ONE);
    int64_t at_least = 0;

    row->rate = xml_string(element, "at-least") ? any_rate : RANGE(RATIO_ONE, RATIO_ONE);
    row->other_verdicts = row->verdicts & BIT(VERDICT_PASS) ? ANY_VERDICT : BIT(VERDICT_PASS);
    if (!xml_range(element, "rate", VALUE_RATIO, any_rate, &row->rate, reading->problem) ||
        !xml_value(element, "at-least", VALUE_INTEGER, POSITIVE, &at_least, reading->problem) ||
        !read_verdicts(reading, element, "others", &row->other_verdicts) ||
        !read_texts(reading, element, "report", &row->report))
        return false;
    row->at_least = (uint64_t)at_least;
    row->other_verdicts |= row->verdicts;
    row->stops_early =
        at_least > 0 && !xml_string(element, "rate") && !xml_string(element, "others");
    return true;
}

static const char *make_label(struct reading *reading, const struct xml_element *element)
{
    if (xml_string(element, "name") && xml_string(element, "name")[0])
        return xml_string(element, "name");

    g_autoptr(GString) label = g_string_new(xml_string(element, "set"));
    for (const char *const *name = NAMES("platform", "cpus", "copies", "timeout", "strategy",
                                         "memory", "races", "suppressions", "volatile", "lateness",
                                         "spurious-wakeups", "preemptions", "turns");
         *name; name++)
        if (xml_string(element, *name))
            g_string_append_printf(label, "%s--%s %s", label->len > 0 ? " " : "", *name,
                                   xml_string(element, *name));
    return label->len > 0 ? xml_keep(reading->document, label->str) : "defaults";
}

static void append_verdicts(GString *claim, uint32_t verdicts)
{
    if (verdicts == ANY_VERDICT || verdicts == ANY_FAILURE) {
        g_string_append(claim, verdicts == ANY_VERDICT ? "any verdict" : "a failure");
        return;
    }
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdicts & BIT(verdict))
            g_string_append_printf(claim, "%s%s", claim->len > 0 ? " or " : "",
                                   verdict_name(verdict));
}

static void append_time(GString *claim, struct range time_ns)
{
    struct value_text least = format_duration(time_ns.min), most = format_duration(time_ns.max);
    if (time_ns.min > 0 && time_ns.max < INT64_MAX)
        g_string_append_printf(claim, " after %s to %s", least.text, most.text);
    else if (time_ns.min > 0)
        g_string_append_printf(claim, " after %s or more", least.text);
    else if (time_ns.max < INT64_MAX)
        g_string_append_printf(claim, " within %s", most.text);
}

static const char *make_claim(struct reading *reading, const struct expectation *row)
{
    g_autoptr(GString) claim = g_string_new("");
    const double percent = RATIO_ONE / 100.0;
    double least = (double)row->rate.min / percent, most = (double)row->rate.max / percent;

    append_verdicts(claim, row->verdicts);
    if (row->has_status)
        g_string_append_printf(claim, " with status %d", row->status);
    append_time(claim, row->time_ns);

    bool bounds_rate = row->rate.min > 0 || row->rate.max < RATIO_ONE || row->at_least == 0;
    if (row->rate.min == RATIO_ONE)
        g_string_append(claim, " in every run");
    else if (row->rate.max == 0)
        g_string_append(claim, " in no run");
    else if (bounds_rate && row->rate.min == row->rate.max)
        g_string_append_printf(claim, " in %g %% of runs", most);
    else if (bounds_rate)
        g_string_append_printf(claim, " in %g to %g %% of runs", least, most);
    if (row->at_least > 0)
        g_string_append_printf(claim, "%s in at least %" PRIu64 " run%s", bounds_rate ? " and" : "",
                               row->at_least, row->at_least == 1 ? "" : "s");
    return xml_keep(reading->document, claim->str);
}

bool read_expectation(struct reading *reading, const struct xml_element *element,
                      struct expectation *row)
{
    row->place = element->place;
    if (!read_runs(reading, element, row) || !read_match(reading, element, row) ||
        !read_totals(reading, element, row))
        return false;
    row->label = make_label(reading, element);
    row->claim = make_claim(reading, row);
    return true;
}
