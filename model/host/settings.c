#include "host/settings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

struct unit {
    enum host_option_type type;
    const char *name;
    int64_t scale;
};

static const struct unit units[] = {
    {HOST_TYPE_DURATION, "ns", 1},
    {HOST_TYPE_DURATION, "us", 1000},
    {HOST_TYPE_DURATION, "ms", HOST_MILLISECOND},
    {HOST_TYPE_DURATION, "s", HOST_SECOND},
    {HOST_TYPE_SIZE, "KiB", 1 << 10},
    {HOST_TYPE_SIZE, "MiB", 1 << 20},
    {HOST_TYPE_SIZE, "GiB", 1 << 30},
};

static const char *const type_forms[] = {
    [HOST_TYPE_NUMBER] = "a whole number",
    [HOST_TYPE_DURATION] = "a whole number of ns, us, ms or s",
    [HOST_TYPE_SIZE] = "a whole number of bytes, KiB, MiB or GiB",
    [HOST_TYPE_RATIO] = "a number from 0 to 1000 with at most six decimals",
    [HOST_TYPE_KEYWORD] = "one of its keywords",
};

static int64_t values[HOST_OPTION_COUNT][HOST_OPTION_RINGS];
static bool given[HOST_OPTION_COUNT];
static const char *workload_name;

void settings_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\n--help lists the options and workloads.\n", stderr);
    exit(EXIT_USAGE);
}

static void print_option(const struct host_option *option)
{
    static const char *const placeholders[] = {"N", "DURATION", "SIZE", "FACTOR", ""};
    printf("  --%s=%s", option->name, placeholders[option->type]);
    for (size_t i = 0; option->keywords && option->keywords[i]; i++)
        printf("%s%s", i ? "|" : "", option->keywords[i]);
    printf("%s\n      %s", option->per_ring ? "[,...one for each ring]" : "", option->meaning);
    if (option->keywords)
        printf(" (default %s)", option->keywords[option->fallback]);
    else if (option->fallback != HOST_OPTION_UNSET)
        printf(" (default %" PRId64 "%s)", option->fallback,
               option->type == HOST_TYPE_DURATION ? "ns" : "");
    if (option->workloads && strcmp(option->workloads, "*") != 0)
        printf("; for %s", option->workloads);
    printf("\n");
}

static _Noreturn void print_help(const char *program)
{
    printf("Usage: %s --workload=NAME [--OPTION=VALUE]...\n"
           "Runs a workload on the a5 runtime and checks its results.\n\nWorkloads:\n",
           program);
    for (const struct host_workload_name *entry = host_workload_names; entry->name; entry++)
        printf("  %-24s%s\n", entry->name, entry->meaning);
    printf("\nOptions:\n");
    for (size_t id = 0; id < HOST_OPTION_COUNT; id++)
        print_option(&host_options[id]);
    exit(EXIT_SUCCESS);
}

static bool spells(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool read_ratio(const char *text, size_t length, int64_t max, int64_t *millionths)
{
    size_t next = 0;
    for (*millionths = 0; next < length && is_digit(text[next]) && *millionths <= max; next++)
        *millionths = *millionths * 10 + (int64_t)(text[next] - '0') * HOST_RATIO_ONE;
    if (next > 0 && next < length && text[next] == '.') {
        int64_t unit = HOST_RATIO_ONE / 10;
        for (next++; next < length && is_digit(text[next]) && unit > 0; next++, unit /= 10)
            *millionths += (text[next] - '0') * unit;
    }
    return next > 0 && next == length && *millionths <= max;
}

static bool read_value(const struct host_option *option, const char *text, size_t length,
                       int64_t *value)
{
    if (option->keywords) {
        for (*value = 0; option->keywords[*value]; ++*value) {
            if (spells(text, length, option->keywords[*value]))
                return true;
        }
        return false;
    }
    if (option->type == HOST_TYPE_RATIO)
        return read_ratio(text, length, option->max, value);
    size_t first_digit = text[0] == '-';
    size_t end = first_digit;
    for (*value = 0; end < length && is_digit(text[end]); end++) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, text[end] - '0', value))
            return false;
    }
    if (end == first_digit)
        return false;
    if (first_digit)
        *value = -*value;
    for (size_t i = 0; end < length && i < sizeof units / sizeof units[0]; i++) {
        if (units[i].type == option->type && spells(text + end, length - end, units[i].name))
            return !__builtin_mul_overflow(*value, units[i].scale, value);
    }
    return end == length;
}

static int64_t parse_value(const struct host_option *option, const char *text, size_t length)
{
    int64_t value = 0;
    if (!read_value(option, text, length, &value))
        settings_refuse("--%s: '%.*s' is not %s.", option->name, (int)length, text,
                        type_forms[option->type]);
    if (value < option->min || value > option->max)
        settings_refuse("--%s: %" PRId64 " is not from %" PRId64 " to %" PRId64 ".", option->name,
                        value, option->min, option->max);
    if (option->power_of_two && (value & (value - 1)) != 0)
        settings_refuse("--%s: %" PRId64 " is not a power of two.", option->name, value);
    return value;
}

static void parse_option(size_t id, const char *text)
{
    const struct host_option *option = &host_options[id];
    size_t count = 1;
    for (const char *next = text; option->per_ring && *next; next++)
        count += *next == ',';
    if (count != 1 && count != HOST_OPTION_RINGS)
        settings_refuse("--%s takes one value or %d, not %zu.", option->name, HOST_OPTION_RINGS,
                        count);
    for (size_t ring = 0; ring < HOST_OPTION_RINGS; ring++) {
        if (ring >= count) {
            values[id][ring] = values[id][0];
            continue;
        }
        size_t length = ring + 1 < count ? (size_t)(strchr(text, ',') - text) : strlen(text);
        values[id][ring] = parse_value(option, text, length);
        text += length + 1;
    }
    given[id] = true;
}

static void parse_argument(const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (strncmp(argument, "--", 2) != 0 || !equals)
        settings_refuse("'%s' is not of the form --OPTION=VALUE.", argument);
    const char *name = argument + 2;
    size_t length = (size_t)(equals - name);
    if (spells(name, length, "workload")) {
        workload_name = equals + 1;
        return;
    }
    for (size_t id = 0; id < HOST_OPTION_COUNT; id++) {
        if (host_options[id].name[0] == name[0] && spells(name, length, host_options[id].name)) {
            parse_option(id, equals + 1);
            return;
        }
    }
    settings_refuse("There is no option --%.*s.", (int)length, name);
}

void settings_parse(int argument_count, char **arguments)
{
    for (enum host_option_id id = 0; id < HOST_OPTION_COUNT; id++)
        setting_suggest(id, host_options[id].fallback);
    for (int i = 1; i < argument_count; i++) {
        if (strcmp(arguments[i], "--help") == 0)
            print_help(arguments[0]);
        parse_argument(arguments[i]);
    }
}

const char *settings_workload(void)
{
    return workload_name;
}

static bool lists(const char *words, const char *word)
{
    for (const char *space; (space = strchr(words, ' ')); words = space + 1) {
        if (spells(words, (size_t)(space - words), word))
            return true;
    }
    return strcmp(words, word) == 0 || strcmp(words, "*") == 0;
}

void settings_check_workload(const char *workload)
{
    for (size_t id = 0; id < HOST_OPTION_COUNT; id++) {
        const struct host_option *option = &host_options[id];
        if (given[id] && option->workloads && !lists(option->workloads, workload))
            settings_refuse("--%s is for the workloads: %s.", option->name, option->workloads);
    }
}

bool setting_is_given(enum host_option_id id)
{
    return given[id];
}

int64_t setting(enum host_option_id id)
{
    return values[id][0];
}

int64_t setting_of_ring(enum host_option_id id, uint32_t ring)
{
    return values[id][ring];
}

void setting_suggest_for_ring(enum host_option_id id, uint32_t ring, int64_t value)
{
    if (!given[id])
        values[id][ring] = value;
}

void setting_suggest(enum host_option_id id, int64_t value)
{
    for (uint32_t ring = 0; ring < HOST_OPTION_RINGS; ring++)
        setting_suggest_for_ring(id, ring, value);
}
