/* Numbers are read in exact decimal arithmetic, so "0.1s" and "100ms" are the same integer. */
#include "support/values.h"

#include <glib.h>
#include <string.h>

__extension__ typedef __int128 wide;

#define KIB INT64_C(1024)
#define SECOND INT64_C(1000000000)

struct unit {
    int64_t scale;
    const char *spellings; /* between spaces, in folded case; "" for a bare number */
};

static const struct unit integer_units[] = {{1, ""}, {0}};
static const struct unit duration_units[] = {
    {1, "ns nsec nanosecond nanoseconds"},
    {1000, "us \u03bcs usec \u03bcsec microsecond microseconds"},
    {1000000, "ms msec millisecond milliseconds"},
    {SECOND, "s sec secs second seconds"},
    {60 * SECOND, "min mins minute minutes"},
    {3600 * SECOND, "h hr hrs hour hours"},
    {86400 * SECOND, "d day days"},
    {0},
};
static const struct unit size_units[] = {
    {1, ""},
    {1, "b byte bytes"},
    {KIB, "kib ki k"},
    {KIB << 10, "mib mi m"},
    {KIB << 20, "gib gi g"},
    {KIB << 30, "tib ti t"},
    {1000, "kb"},
    {1000000, "mb"},
    {1000000000, "gb"},
    {1000000000000, "tb"},
    {0},
};
static const struct unit ratio_units[] = {
    {RATIO_ONE, ""}, {RATIO_ONE, "x \u00d7"}, {RATIO_ONE / 100, "%"}, {0}};

static const struct {
    const char *noun, *advice, *whole;
    const struct unit *units;
} types[] = {
    [VALUE_INTEGER] = {"an integer", "write a whole number, such as 12, 0x400 or 1e6", "number",
                       integer_units},
    [VALUE_DURATION] = {"a duration",
                        "write a number and one of ns, us, ms, s, min and h, such as 250ms",
                        "number of nanoseconds", duration_units},
    [VALUE_SIZE] = {"a size", "write bytes, or a number and a unit, such as 64KiB or 2MiB",
                    "number of bytes", size_units},
    [VALUE_RATIO] = {"a ratio", "write a number or a percentage, such as 0.25 or 25%", NULL,
                     ratio_units},
};

/* The value is digits times ten to the exponent. */
struct number {
    bool negative;
    wide digits;
    int exponent;
};

/* Room for a unit's scale is left above this. */
static const wide DIGITS_MAX = (wide)1 << 76;
enum { EXPONENT_MAX = 1000, VALUE_BYTES_MAX = 200 };

/* Unlike g_strstrip, this knows the no-break spaces that come with pasted text. */
static char *trimmed(const char *text, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    const char *begin = valid, *end = valid + strlen(valid);
    while (begin < end && g_unichar_isspace(g_utf8_get_char(begin)))
        begin = g_utf8_next_char(begin);
    while (begin < end && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return g_strndup(begin, (size_t)(end - begin));
}

static bool is_digit(char c, int base)
{
    return g_ascii_isxdigit(c) && g_ascii_xdigit_value(c) < base;
}

static const char *scan_digits(const char *at, int base, bool fraction, struct number *number)
{
    for (; is_digit(*at, base); at++) {
        if (number->digits < DIGITS_MAX) {
            number->digits = number->digits * (wide)base + (wide)g_ascii_xdigit_value(*at);
            number->exponent -= fraction;
        } else {
            number->exponent += !fraction;
        }
        if (at[1] == '_' && is_digit(at[2], base))
            at++;
    }
    return at;
}

static const char *scan_exponent(const char *text, struct number *number)
{
    if (g_ascii_tolower(*text) != 'e')
        return text;
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!g_ascii_isdigit(*at))
        return text;
    int exponent = 0;
    for (; g_ascii_isdigit(*at); at++)
        exponent = MIN(exponent * 10 + (*at - '0'), EXPONENT_MAX);
    number->exponent += text[1] == '-' ? -exponent : exponent;
    return at;
}

/* What follows the number, or NULL if there is none. */
static const char *scan_number(const char *at, struct number *number)
{
    *number = (struct number){.negative = *at == '-'};
    at += *at == '-' || *at == '+';
    if (at[0] == '0' && g_ascii_tolower(at[1]) == 'x' && g_ascii_isxdigit(at[2]))
        return scan_digits(at + 2, 16, false, number);
    if (!g_ascii_isdigit(at[at[0] == '.']))
        return NULL;
    at = scan_digits(at, 10, false, number);
    if (*at == '.')
        at = scan_digits(at + 1, 10, true, number);
    return scan_exponent(at, number);
}

static bool is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words;; at++) {
        size_t candidate = strcspn(at, " ");
        if (candidate == length && memcmp(at, word, length) == 0)
            return true;
        at += candidate;
        if (*at == '\0')
            return false;
    }
}

static int64_t unit_scale(const char *unit, enum value_type type)
{
    for (const struct unit *known = types[type].units; known->scale; known++)
        if (is_among(unit, known->spellings))
            return known->scale;
    return 0;
}

static bool refuse_unit(const char *text, const char *unit, enum value_type type,
                        struct problem *problem)
{
    if (unit[0] == ',' && g_ascii_isdigit(unit[1])) {
        problem_set(problem, NOWHERE, "the comma in \"%s\" could mark decimals or thousands", text);
        return problem_remedy(problem, "write decimals with a point, and thousands with no mark");
    }
    if (type == VALUE_DURATION && unit[0] == '\0') {
        problem_set(problem, NOWHERE, "the duration \"%s\" has no unit", text);
        return problem_remedy(problem, "add one, as in %ss or %sms", text, text);
    }
    if (type == VALUE_DURATION && strcmp(unit, "m") == 0) {
        problem_set(problem, NOWHERE, "\"%s\" could be minutes or milliseconds", text);
        return problem_remedy(problem, "write the unit as min or ms");
    }
    problem_set(problem, NOWHERE, "\"%s\" is not %s", text, types[type].noun);
    return problem_remedy(problem, "%s", types[type].advice);
}

/* False if a fraction was rounded off. A result that does not fit is above INT64_MAX. */
static bool scale_number(struct number number, int64_t scale, wide *result)
{
    wide value = number.digits * (wide)scale;
    bool exact = true;
    for (; number.exponent > 0 && value <= INT64_MAX; number.exponent--)
        value *= 10;
    for (; number.exponent < 0 && value > 0; number.exponent++) {
        exact = exact && value % 10 == 0;
        value = (value + (number.exponent == -1 ? 5 : 0)) / 10;
    }
    *result = value;
    return exact;
}

static bool refuse_range(const char *text, bool above, enum value_type type, struct range allowed,
                         struct problem *problem)
{
    problem_set(problem, NOWHERE, "\"%s\" is too %s", text, above ? "large" : "small");
    return problem_remedy(problem, "the %s is %s", above ? "most" : "least",
                          format_value(type, above ? allowed.max : allowed.min).text);
}

static bool parse_quantity(const char *text, enum value_type type, struct range allowed,
                           int64_t *value, struct problem *problem)
{
    struct number number;
    const char *rest = strlen(text) <= VALUE_BYTES_MAX ? scan_number(text, &number) : NULL;
    if (!rest)
        return refuse_unit(text, "?", type, problem);

    g_autofree char *written_unit = trimmed(rest, strlen(rest));
    g_autofree char *unit = g_utf8_casefold(written_unit, -1);
    int64_t scale = number.digits == 0 && unit[0] == '\0' ? 1 : unit_scale(unit, type);
    if (scale == 0)
        return refuse_unit(text, unit, type, problem);

    wide magnitude;
    if (!scale_number(number, scale, &magnitude) && types[type].whole) {
        problem_set(problem, NOWHERE, "\"%s\" is not a whole %s", text, types[type].whole);
        return problem_remedy(problem, "round it");
    }
    if (magnitude > INT64_MAX)
        return refuse_range(text, !number.negative, type, allowed, problem);
    int64_t result = number.negative ? -(int64_t)magnitude : (int64_t)magnitude;
    if (result < allowed.min || result > allowed.max)
        return refuse_range(text, result > allowed.max, type, allowed, problem);
    *value = result;
    return true;
}

bool parse_value(const char *text, enum value_type type, struct range allowed, int64_t *value,
                 struct problem *problem)
{
    static const char *const switches[] = {"off", "on", "false", "true", "no",
                                           "yes", "0",  "1",     NULL};
    g_autofree char *word = trimmed(text, strlen(text));
    int64_t index = 0;

    if (type != VALUE_SWITCH)
        return parse_quantity(word, type, allowed, value, problem);
    if (!parse_keyword(word, switches, &index, problem)) {
        problem_set(problem, NOWHERE, "\"%s\" is neither on nor off", word);
        return problem_remedy(problem, "write on or off; true, yes, 1, false, no and 0 also do");
    }
    *value = index % 2;
    return true;
}

static bool refuse_dashed_range(const char *text, struct problem *problem)
{
    for (const char *at = text; at[0] && at[1]; at++)
        if (g_ascii_isalnum(at[0]) && strchr("-:", at[1]) && g_ascii_isdigit(at[2]))
            return problem_remedy(problem, "a range is written with two dots, as in %.*s..%s",
                                  (int)(at + 1 - text), text, at + 2);
    return false;
}

bool parse_range(const char *text, enum value_type type, struct range allowed, struct range *range,
                 struct problem *problem)
{
    struct range result = allowed;
    const char *dots = strstr(text, "..");

    if (!dots) {
        if (!parse_value(text, type, allowed, &result.min, problem))
            return refuse_dashed_range(text, problem);
        *range = RANGE(result.min, result.min);
        return true;
    }
    g_autofree char *low = trimmed(text, (size_t)(dots - text));
    g_autofree char *high = trimmed(dots + 2, strlen(dots + 2));
    if (dots[2] == '.' || (low[0] == '\0' && high[0] == '\0')) {
        problem_set(problem, NOWHERE, "\"%s\" is not a range", text);
        return problem_remedy(problem, "write both ends with two dots between them, as in 1..5");
    }
    if ((low[0] && !parse_value(low, type, allowed, &result.min, problem)) ||
        (high[0] && !parse_value(high, type, allowed, &result.max, problem)))
        return false;
    if (result.min > result.max) {
        problem_set(problem, NOWHERE, "the range \"%s\" is empty", text);
        return problem_remedy(problem, "put the smaller end first: %s..%s", high, low);
    }
    *range = result;
    return true;
}

bool parse_keyword(const char *text, const char *const *keywords, int64_t *index,
                   struct problem *problem)
{
    g_autofree char *word = trimmed(text, strlen(text));
    for (int64_t i = 0; keywords[i]; i++) {
        if (g_ascii_strcasecmp(word, keywords[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return problem_unknown(problem, NOWHERE, "value", word, keywords);
}
