#include "threshold/axis.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Without a step, a quantity that is no count is narrowed down to one part in so many. */
enum { PRECISION = 50 };
/* Ends that are further apart than this factor are split by their ratio. */
enum { WIDE_FACTOR = 4 };
/* The difference of any two values fits. */
#define ANY_VALUE RANGE(-(INT64_MAX / 2), INT64_MAX / 2)

static bool refuse(const char *text, const char *cause, struct problem *problem)
{
    problem_set(problem, NOWHERE, "--param: \"%s\" %s", text, cause);
    return problem_remedy(problem, "write NAME=LOW..HIGH, as in deinit_timeout=100ms..10s, or list "
                                   "values in rising order, as in window=4,8,16");
}

static bool read_list(struct axis *axis, const char *text, struct problem *problem)
{
    axis->list = g_strsplit(text, ",", -1);
    for (char **value = axis->list; *value; value++)
        if (!*g_strstrip(*value))
            return refuse(text, "has an empty value", problem);
    axis->positions = RANGE(0, (int64_t)g_strv_length(axis->list) - 1);
    return true;
}

static bool read_range(struct axis *axis, const char *text, struct problem *problem)
{
    static const enum value_type types[] = {VALUE_INTEGER, VALUE_DURATION, VALUE_SIZE, VALUE_RATIO};
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    struct range *values = &axis->values;
    for (size_t i = 0; g_strv_length(ends) == 2 && i < G_N_ELEMENTS(types); i++) {
        axis->type = types[i];
        if (!parse_value(g_strstrip(ends[0]), axis->type, ANY_VALUE, &values->min, problem) ||
            !parse_value(g_strstrip(ends[1]), axis->type, ANY_VALUE, &values->max, problem))
            continue;
        axis->positions = *values;
        return values->min < values->max || refuse(text, "does not rise", problem);
    }
    return refuse(text, "is no range of numbers, durations, sizes or ratios", problem);
}

static bool read_step(struct axis *axis, const char *text, struct problem *problem)
{
    if (axis->list) {
        problem_set(problem, NOWHERE, "--step has no use with a list of values");
        return problem_remedy(problem, "leave it out, or give --param a range");
    }
    int64_t width = axis->values.max - axis->values.min;
    if (!parse_value(text, axis->type, RANGE(1, width), &axis->step, problem))
        return problem_within(problem, NOWHERE, "--step");
    axis->positions = RANGE(0, (width - 1) / axis->step + 1);
    return true;
}

bool axis_read(struct axis *axis, const char *text, const char *step, struct problem *problem)
{
    *axis = (struct axis){0};
    g_auto(GStrv) halves = g_strsplit(text, "=", 2);
    if (g_strv_length(halves) != 2 || !*g_strstrip(halves[0]))
        return refuse(text, "is not a name with a range", problem);
    axis->name = g_strdup(halves[0]);
    bool is_list = strchr(halves[1], ',') && !strstr(halves[1], "..");
    return (is_list ? read_list : read_range)(axis, halves[1], problem) &&
           (!step || read_step(axis, step, problem));
}

void axis_clear(struct axis *axis)
{
    g_free(axis->name);
    g_strfreev(axis->list);
}

char *axis_text(const struct axis *axis, int64_t position)
{
    if (axis->list)
        return g_strdup(axis->list[position]);
    if (axis->step)
        position = position == axis->positions.max ? axis->values.max
                                                   : axis->values.min + position * axis->step;
    return g_strdup(format_value(axis->type, position).text);
}

/* Of the numbers within `reach` of `target`, one with the most zeros at its end. */
static int64_t roundest(int64_t target, int64_t reach, int64_t base)
{
    int64_t best = target;
    for (int64_t unit = 1; unit <= ANY_VALUE.max / base;) {
        unit *= base;
        int64_t rest = (target % unit + unit) % unit;
        if (MIN(rest, unit - rest) > reach)
            break;
        best = rest <= unit - rest ? target - rest : target + (unit - rest);
    }
    return best;
}

bool axis_between(const struct axis *axis, int64_t low, int64_t high, int64_t *middle)
{
    bool is_smooth = !axis->list && !axis->step && axis->type != VALUE_INTEGER;
    if (high - low <= (is_smooth ? MAX(ABS(high) / PRECISION, 1) : 1))
        return false;
    int64_t target = low + (high - low) / 2;
    if (low > 0 && high / low > WIDE_FACTOR)
        target = (int64_t)sqrt((double)low * (double)high);
    *middle = roundest(target, MIN(target - low, high - target) / 3,
                       is_smooth && axis->type == VALUE_SIZE ? 2 : 10);
    return true;
}
