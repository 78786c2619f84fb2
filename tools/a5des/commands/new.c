/* a5des new: a commented scenario to start from. */
#include "cc/cc.h"
#include "input/scenario/scenario.h"
#include "support/files.h"
#include "support/options/command.h"
#include "support/paths.h"
#include "support/shell.h"
#include "support/xml/xml.h"

#include <string.h>
#include <sys/stat.h>

static const char HEAD[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
    "<!-- `a5des run` makes one run of this file, `a5des sweep` many, and `a5des check` holds it\n"
    "     to the rows at the end. docs/scenarios.md describes every element. -->\n"
    "<scenario version=\"1\">\n"
    "  <description>Say here what this scenario shows.</description>\n"
    "\n"
    "  <!-- Values that the command line can set or vary, used below as ${name}. -->\n"
    "  <param name=\"cases\" value=\"1\" min=\"1\" description=\"copies of the test case\"/>\n"
    "  <param name=\"neighbours\" value=\"0\" min=\"0\" description=\"busy threads of other "
    "jobs\"/>\n";

static const char RUNTIME_PARAMETERS[] =
    "  <param name=\"clusters\" value=\"4\" min=\"1\" max=\"36\" description=\"AICore "
    "clusters\"/>\n";

static const char BEFORE_PLATFORM[] =
    "\n"
    "  <!-- A name from `a5des list`, or the path of your own platform file. -->\n"
    "  <platform file=\"";

static const char BEFORE_PROCESSES[] =
    "\"/>\n"
    "  <load threads=\"${neighbours}\"/>\n"
    "\n"
    "  <!-- The test runner. Its limits are in virtual time, and give the verdict timeout. -->\n"
    "  <runner max-parallel=\"${cases}\" case-timeout=\"120s\" timeout=\"600s\">\n"
    "    <case name=\"test\" copies=\"${cases}\">\n";

static const char RUNTIME[] =
    "      <!-- The a5 runtime with a stock workload. To run your own code, replace both with\n"
    "           <program file=\"my_test.c\" args=\"one two\"/>. -->\n"
    "      <runtime clusters=\"${clusters}\"/>\n"
    "      <workload name=\"vector\"/>\n";

static const char BEFORE_PROGRAM[] =
    "      <!-- A built guest or a source file, as seen from this file's folder. -->\n"
    "      ";

static const char TAIL[] =
    "    </case>\n"
    "  </runner>\n"
    "\n"
    "  <!-- What should happen. A flaky failure would be verdict=\"fail\" at-least=\"1\". -->\n"
    "  <expect seeds=\"1..10\" verdict=\"pass\"/>\n"
    "  <expect seeds=\"1..10\" set=\"cases=2 neighbours=2\" verdict=\"pass\"/>\n"
    "</scenario>\n";

static bool append_platform(GString *xml, const char *name, const char *scenario,
                            struct problem *problem)
{
    struct platform_file *platform = platform_load(name, problem);
    if (!platform)
        return false;
    g_autofree char *written =
        strcmp(platform->path, name) == 0 ? path_from(scenario, name) : g_strdup(name);
    xml_append_escaped(xml, written);
    platform_free(platform);
    return true;
}

static bool append_program(GString *xml, const char *program, const char *const *guest_arguments,
                           const char *scenario, struct problem *problem)
{
    if (!check_readable(program, NOWHERE, problem))
        return false;
    g_autofree char *written = path_from(scenario, program);
    g_string_append(xml, BEFORE_PROGRAM);
    if (!append_program_element(xml, written, guest_arguments, problem))
        return false;
    g_string_append_c(xml, '\n');
    return true;
}

static bool compose(GString *xml, const struct arguments *arguments, const char *path,
                    struct problem *problem)
{
    const char *program = option_text(arguments, "program");
    const char *platform = option_text(arguments, "platform");

    if (!program && arguments->guest_arguments && arguments->guest_arguments[0]) {
        problem_set(problem, NOWHERE, "there are arguments after --, but no program to take them");
        return problem_remedy(problem, "name it with --program");
    }
    g_string_append(xml, HEAD);
    g_string_append(xml, program ? "" : RUNTIME_PARAMETERS);
    g_string_append(xml, BEFORE_PLATFORM);
    if (!append_platform(xml, platform ? platform : PLATFORM_DEFAULT, path, problem))
        return false;
    g_string_append(xml, BEFORE_PROCESSES);
    if (!program)
        g_string_append(xml, RUNTIME);
    else if (!append_program(xml, program, arguments->guest_arguments, path, problem))
        return false;
    g_string_append(xml, TAIL);
    return true;
}

static bool check_destination(const struct arguments *arguments, const char *path,
                              struct problem *problem)
{
    struct stat status;

    if (arguments->operand_count > 0 && option_given(arguments, "output")) {
        problem_set(problem, NOWHERE, "two files are named");
        return problem_remedy(problem, "give FILE or -o FILE, not both");
    }
    if (cc_is_source(path) || g_str_has_suffix(path, ".so")) {
        problem_set(problem, IN_FILE(path), "that is a name for a program, not for a scenario");
        return problem_remedy(problem, "did you mean: a5des new test.xml --program %s", path);
    }
    if (option_given(arguments, "force") || g_str_has_prefix(path, "/dev/") ||
        stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    problem_set(problem, IN_FILE(path), "the file exists");
    return problem_remedy(problem, "choose another name, or replace it with --force");
}

static int run_new(const struct arguments *arguments)
{
    const char *named =
        arguments->operand_count > 0 ? arguments->operands[0] : option_text(arguments, "output");
    const char *path = named ? named : "-";
    g_autoptr(GString) xml = g_string_new("");
    struct problem problem;

    if (!check_destination(arguments, path, &problem) || !compose(xml, arguments, path, &problem) ||
        !file_write(path, xml->str, xml->len, &problem))
        return command_refuse(&problem);
    if (strcmp(path, "-") != 0 && !g_str_has_prefix(path, "/dev/")) {
        g_autoptr(GString) command = g_string_new("a5des run");
        shell_append(command, path);
        printf("Wrote the scenario. Try: %s\n", command->str);
    }
    return STATUS_OK;
}

const struct command new_command = {
    .name = "new",
    .operands = "[FILE] [-- ARGS]",
    .summary = "Write a commented scenario to start from",
    .description = "Writes a scenario that runs as it is, to FILE or to standard output. It runs "
                   "the a5 runtime with a stock workload, or else your program with the arguments "
                   "after --.",
    .options = {(const struct option_info[]){
        {"program", "FILE", .help = "Run this guest, or this C or C++ source."},
        {"platform", "FILE", .help = "Name this platform, instead of " PLATFORM_DEFAULT "."},
        {"output", "FILE", .help = "Another way to give FILE.", .letter = 'o'},
        {"force", .help = "Replace a file that exists."},
        {0},
    }},
    .examples =
        (const struct example[]){
            {"Start from the a5 runtime", "a5des new mine.xml"},
            {"Start from your own test", "a5des new queue.xml --program queue_test.cpp -- 4"},
            {0},
        },
    .operands_max = 1,
    .takes_guest_arguments = true,
    .run = run_new,
};
