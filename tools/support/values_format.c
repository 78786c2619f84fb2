#include "support/values.h"

#include <glib.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

struct scale {
    int64_t step;
    const char *const *units; /* ascending; ends with NULL */
};

static const struct scale durations = {1000, (const char *const[]){"ns", "us", "ms", "s", NULL}};
static const struct scale sizes = {1024,
                                   (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL}};

PRINTF_LIKE(1) static struct value_text text_of(const char *format, ...)
{
    struct value_text result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static struct value_text exactly(int64_t value, const struct scale *scale)
{
    const char *const *unit = scale->units;
    for (; value != 0 && value % scale->step == 0 && unit[1]; unit++)
        value /= scale->step;
    return text_of("%" PRId64 "%s", value, value == 0 ? "" : *unit);
}

static struct value_text roughly(double value, const struct scale *scale)
{
    const char *const *unit = scale->units;
    for (; ABS(value) >= (double)scale->step - 0.5 && unit[1]; unit++)
        value /= (double)scale->step;
    int decimals = unit == scale->units ? 0 : (ABS(value) < 99.95) + (ABS(value) < 9.995);
    return text_of("%.*f %s", decimals, value, *unit);
}

static struct value_text ratio_text(int64_t value)
{
    struct value_text result = text_of("%s%" PRId64 ".%06" PRId64, value < 0 ? "-" : "",
                                       ABS(value / RATIO_ONE), ABS(value % RATIO_ONE));
    char *end = result.text + strlen(result.text);
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return result;
}

struct value_text format_value(enum value_type type, int64_t value)
{
    switch (type) {
    case VALUE_DURATION:
        return exactly(value, &durations);
    case VALUE_SIZE:
        return exactly(value, &sizes);
    case VALUE_RATIO:
        return ratio_text(value);
    case VALUE_SWITCH:
        return text_of("%s", value ? "on" : "off");
    case VALUE_INTEGER:
        break;
    }
    return text_of("%" PRId64, value);
}

struct value_text format_duration(int64_t duration_ns)
{
    return roughly((double)duration_ns, &durations);
}

struct value_text format_size(uint64_t bytes)
{
    return roughly((double)bytes, &sizes);
}

struct value_text format_count(uint64_t count)
{
    struct value_text digits = text_of("%" PRIu64, count), result = {0};
    char *out = result.text;
    for (size_t left = strlen(digits.text), i = 0; left > 0; left--, i++) {
        if (i > 0 && left % 3 == 0)
            *out++ = ',';
        *out++ = digits.text[i];
    }
    return result;
}
