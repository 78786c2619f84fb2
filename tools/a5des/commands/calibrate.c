#include "a5des/commands/calibration.h"
#include "support/files.h"
#include "support/json.h"
#include "support/options/command.h"
#include "support/xml/xml.h"

#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

enum { REPORT_VERSION = 1, HERTZ_IN_A_MEGAHERTZ = 1000000 };
#define QUIET_SHARE 0.9

static const char *const methods[HOST_PROPERTY_COUNT] = {
    [HOST_MEMORY_LATENCY] = "half a round trip of a flag between two CPUs",
    [HOST_TIME_SLICE] = "a spinning thread's turn beside another",
    [HOST_YIELD_COST] = "one yield among 24 threads that yield on one CPU",
    [HOST_CALL_COST] = "one reading of the clock",
    [HOST_WAKE_LATENCY] = "from a semaphore's post until its waiter runs",
    [HOST_THREAD_START_COST] = "the CPU time of pthread_create",
    [HOST_QUOTA] = "from the control group",
    [HOST_QUOTA_PERIOD] = "from the control group",
    [HOST_TIMER_SLACK] = "twice the usual lateness of a short sleep",
    [HOST_SLEEP_STRETCH_MIN] = "the shorter of twenty 20 ms sleeps",
    [HOST_SLEEP_STRETCH_MAX] = "the longer of them",
};

static struct value_text property_text(const struct calibration *calibration,
                                       enum host_property which)
{
    int64_t value = calibration->property[which], unit = 1;
    if (host_properties[which].type == PROPERTY_RATIO)
        return format_value(VALUE_RATIO, value * (RATIO_ONE / 1000));
    while (value / unit >= 1000)
        unit *= 10;
    return format_value(VALUE_DURATION, (value + unit / 2) / unit * unit);
}

static int64_t megahertz(const struct calibration *calibration)
{
    return MAX(calibration->cycles_per_second / HERTZ_IN_A_MEGAHERTZ, 1);
}

static GString *platform_text(const struct calibration *calibration)
{
    struct utsname system;
    uname(&system);
    GString *out =
        g_string_new("<?xml version=\"1.0\"?>\n"
                     "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
                     "<!-- Measured by `a5des calibrate`. Properties that are left out "
                     "keep their defaults. -->\n"
                     "<platform version=\"4.1\">\n"
                     "  <zone id=\"calibrated\" routing=\"Full\">\n"
                     "    <prop id=\"description\" value=\"A measured machine with Linux ");
    xml_append_escaped(out, system.release);
    g_string_append_printf(out,
                           ".\"/>\n    <host id=\"main\" speed=\"%" PRId64 "Mf\" core=\"%u\">\n"
                           "      <prop id=\"memory-model\" value=\"tso\"/>\n",
                           megahertz(calibration), calibration->cpus);
    for (enum host_property which = 0; which < HOST_PROPERTY_COUNT; which++)
        if (calibration->measured[which])
            g_string_append_printf(out, "      <prop id=\"%s\" value=\"%s\"/> <!-- %s -->\n",
                                   host_properties[which].name,
                                   property_text(calibration, which).text, methods[which]);
    return g_string_append(out, "    </host>\n  </zone>\n</platform>\n");
}

static void print_text(const struct calibration *calibration, const char *path)
{
    printf("%-18s %u, at %" PRId64 " MHz\n", "CPUs", calibration->cpus, megahertz(calibration));
    for (enum host_property which = 0; which < HOST_PROPERTY_COUNT; which++)
        if (calibration->measured[which])
            printf("%-18s %-8s %s\n", host_properties[which].name,
                   property_text(calibration, which).text, methods[which]);
    printf("wrote %s\n", path);
}

static void print_json(const struct calibration *calibration)
{
    json_t *properties = json_object();
    for (enum host_property which = 0; which < HOST_PROPERTY_COUNT; which++)
        if (calibration->measured[which])
            json_object_set_new(properties, host_properties[which].name,
                                json_string(property_text(calibration, which).text));
    json_t *report = json_pack("{ss si si sI sb so}", "format", "a5des-calibrate", "version",
                               REPORT_VERSION, "cpus", (int)calibration->cpus, "cycles_per_second",
                               (json_int_t)calibration->cycles_per_second, "quiet",
                               calibration->lone_share >= QUIET_SHARE, "properties", properties);
    json_print(report, stdout);
    json_decref(report);
}

static bool check_output(const struct arguments *arguments, const char *path,
                         struct problem *problem)
{
    if (!path) {
        problem_set(problem, NOWHERE, "calibrate needs a name for the platform file");
        return problem_remedy(problem, "add -o PLATFORM.xml");
    }
    if (strcmp(path, "-") == 0 && option_given(arguments, "json"))
        return problem_set(problem, NOWHERE, "-o - and --json both want standard output");
    return file_check_writable(path, problem);
}

static int run_calibrate(const struct arguments *arguments)
{
    const char *path = option_text(arguments, "output");
    struct problem problem;
    struct calibration calibration;
    if (!check_output(arguments, path, &problem) || !calibrate(&calibration, &problem))
        return command_refuse(&problem);
    g_autoptr(GString) text = platform_text(&calibration);
    if (!file_write(path, text->str, text->len, &problem))
        return command_refuse(&problem);

    if (option_given(arguments, "json"))
        print_json(&calibration);
    else if (strcmp(path, "-") != 0)
        print_text(&calibration, path);
    if (calibration.lone_share < QUIET_SHARE)
        note_report(NOWHERE,
                    "a lone thread got only %.0f %% of a CPU, so other work may have skewed these "
                    "figures; measure a quiet machine, and model its load with <load>",
                    100 * calibration.lone_share);
    return STATUS_OK;
}

static const struct option_info calibrate_options[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "The platform file to write."},
    {.name = "json", .help = "Print the figures as one JSON object."},
    {0},
};

static const struct example calibrate_examples[] = {
    {"Measure this machine, for example in a CI job", "a5des calibrate -o my-runner.xml"},
    {"Measure it as tests that are pinned to two CPUs see it",
     "taskset -c 0,1 a5des calibrate -o pinned.xml"},
    {0},
};

const struct command calibrate_command = {
    .name = "calibrate",
    .operands = "-o PLATFORM",
    .summary = "Measure this machine and write its platform file",
    .description =
        "Measures the CPUs that this process may use: their number and speed, a container's quota, "
        "the time slice, and the costs of a yield, a wake-up, a sleep and a new thread. It takes "
        "about three seconds. Give the file to other commands with --platform.\n\n"
        "Run it while the machine is otherwise idle. Stolen CPU time is too rare to show in so "
        "short a time: add the steal properties yourself.",
    .options = {calibrate_options},
    .examples = calibrate_examples,
    .run = run_calibrate,
};
