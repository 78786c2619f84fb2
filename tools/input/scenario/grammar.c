#include "input/scenario/grammar.h"

#include "host/options.h"
#include "input/scenario/scenario.h"
#include "search/strategies/search.h"

#include <string.h>

#define ATTRIBUTES(...) .attributes = ((const struct grammar_attribute[]){__VA_ARGS__, {0}})
#define TEXT(name_, meaning_) .name = (name_), .meaning = (meaning_)
#define NUMBER(name_, meaning_) TEXT(name_, meaning_), .numeric = true
#define KEYWORD(name_, meaning_, words) TEXT(name_, meaning_), .keywords = (words)
#define SWITCH(name_, meaning_) KEYWORD(name_, meaning_, host_switch_words)
#define REQUIRED .required = true

const char *const memory_words[] = {"sc", "tso", "weak", NULL};
const char *const races_words[] = {"on", "off", "report", NULL};
const char *const volatile_words[] = {"ordered", "relaxed", "plain", NULL};
const char *const spurious_words[] = {"on", "off", NULL};

const struct grammar_element scenario_grammar[] = {
    {TEXT("scenario", "a platform, parameters, what runs, and what should happen"),
     ATTRIBUTES({NUMBER("version", "the format's version: 1"), REQUIRED},
                {TEXT("name", "by default the file's")}),
     .children =
         NAMES("description", "param", "platform", "defaults", "runner", "load", "pause", "expect"),
     .unconditional = true},
    {TEXT("description", "what the scenario shows"), .has_text = true, .unconditional = true},
    {TEXT("param", "a value that --set and --vary can change, used as ${name}"),
     ATTRIBUTES({TEXT("name", "letters, digits, _ and -"), REQUIRED},
                {TEXT("value", "the default"), REQUIRED}, {TEXT("description", "what it means")},
                {TEXT("values", "the allowed values, between spaces")},
                {NUMBER("min", "the least value")}, {NUMBER("max", "the greatest value")}),
     .unconditional = true},
    {TEXT("platform", "the machine"),
     ATTRIBUTES({TEXT("file", "a path, or a shipped platform's name")},
                {NUMBER("cpus", "CPUs of the first host, without a quota")}),
     .children = NAMES("set")},
    {TEXT("set", "changes a property of a host"),
     ATTRIBUTES({TEXT("property", "the property's name"), REQUIRED},
                {TEXT("value", "its new value"), REQUIRED},
                {TEXT("host", "a name or a role; by default the first host")})},
    {TEXT("defaults", "how to run, unless the command line says otherwise"),
     ATTRIBUTES(
         {KEYWORD("strategy", "who goes next", search_names)},
         {KEYWORD("memory", "the memory model", memory_words)},
         {KEYWORD("races", "what a data race does to the run", races_words)},
         {TEXT("suppressions", "a file of races and misuses to waive")},
         {KEYWORD("volatile", "what volatile accesses count as", volatile_words)},
         {NUMBER("lateness", "how late threads may be in all, past others' timers")},
         {KEYWORD("spurious-wakeups", "whether waits may return for no reason", spurious_words)},
         {NUMBER("preemptions", "for explore: the most in one run")},
         {NUMBER("turns", "for explore: the most of a loop that only polls")},
         {NUMBER("max-steps", "steps after which the verdict is limit")})},
    {TEXT("runner", "the test runner"),
     ATTRIBUTES({NUMBER("max-parallel", "cases at once; by default all")},
                {NUMBER("case-timeout", "the time limit of a case")},
                {NUMBER("timeout", "the time limit of the whole run")}),
     .children = NAMES("case")},
    {TEXT("case", "one job of the runner, whose processes can share memory"),
     ATTRIBUTES({TEXT("name", "for reports")}, {NUMBER("copies", "how many such jobs")},
                {NUMBER("devices", "processes of the runtime")}),
     .children = NAMES("program", "runtime", "workload", "orchestration")},
    {TEXT("program", "a process that runs a guest"),
     ATTRIBUTES({TEXT("file", "a guest, or a C or C++ source"), REQUIRED},
                {TEXT("name", "by default the file's")}, {TEXT("args", "arguments, as words")},
                {TEXT("flags", "compiler flags, as words")},
                {TEXT("stdin", "a file for its standard input")},
                {NUMBER("copies", "processes, told apart by ${rank}")},
                {TEXT("parent", "an earlier program of the case")},
                {TEXT("host", "a name or a role; by default the first host")},
                {NUMBER("start-after", "a delay from the case's start")},
                {NUMBER("kill-at", "a time from the case's start, or a range of them")}),
     .children = NAMES("source", "library", "arg", "env")},
    {TEXT("library", "a shared library that is built for the program to open"),
     ATTRIBUTES({TEXT("file", "a C or C++ source"), REQUIRED},
                {TEXT("env", "the environment variable that gets its path"), REQUIRED},
                {TEXT("flags", "compiler flags, as words")}),
     .children = NAMES("source")},
    {TEXT("source", "one more source file"), ATTRIBUTES({TEXT("file", "its path"), REQUIRED})},
    {TEXT("arg", "one more argument"), ATTRIBUTES({TEXT("value", "its text"), REQUIRED})},
    {TEXT("env", "an environment variable"),
     ATTRIBUTES({TEXT("name", "its name"), REQUIRED}, {TEXT("value", "its value"), REQUIRED})},
    {TEXT("runtime", "the settings of the a5 runtime"),
     ATTRIBUTES({TEXT("fault", "a change to the core: a shipped fault, FILE.patch, or none")}),
     .takes_host_options = true},
    {TEXT("workload", "a stock workload, or a task graph written out"),
     ATTRIBUTES({TEXT("name", "a stock workload")}), .takes_host_options = true,
     .holds_workload = true},
    {TEXT("orchestration", "a C function that submits the tasks"),
     ATTRIBUTES({TEXT("file", "its source"), REQUIRED},
                {TEXT("flags", "compiler flags, as words")}),
     .children = NAMES("source")},
    {TEXT("load", "threads that only take CPU time"),
     ATTRIBUTES({NUMBER("threads", "how many"), REQUIRED},
                {NUMBER("busy", "the mean busy stretch")},
                {NUMBER("idle", "the mean idle stretch; by default none")},
                {SWITCH("yields", "whether they yield while busy")},
                {TEXT("host", "a name or a role; by default the first host")})},
    {TEXT("pause", "holds a thread before a step"),
     ATTRIBUTES({TEXT("at", "a function, or FILE:LINE"), REQUIRED},
                {TEXT("thread", "a name, with * and ?; by default any")},
                {TEXT("occurrence", "which arrival, from 1; or every")},
                {NUMBER("for", "how long")},
                {TEXT("until", "a function or FILE:LINE that another thread must reach")},
                {TEXT("until-thread", "that thread; by default any")})},
    {TEXT("expect", "runs for a5des check to make, and what they must show"),
     ATTRIBUTES(
         {TEXT("verdict", "verdicts between bars; or fail, or any"), REQUIRED},
         {TEXT("name", "a label")}, {NUMBER("seeds", "a range; by default 1")},
         {NUMBER("long-seeds", "the range for check --long")}, {TEXT("set", "NAME=VALUE words")},
         {TEXT("platform", "as --platform")}, {NUMBER("cpus", "as --cpus")},
         {NUMBER("copies", "as --copies")}, {NUMBER("timeout", "as --timeout")},
         {KEYWORD("strategy", "as --strategy", search_names)},
         {KEYWORD("memory", "as --memory", memory_words)},
         {KEYWORD("races", "as --races", races_words)}, {TEXT("suppressions", "as --suppressions")},
         {KEYWORD("volatile", "as --volatile", volatile_words)},
         {NUMBER("lateness", "as --lateness")},
         {KEYWORD("spurious-wakeups", "as --spurious-wakeups", spurious_words)},
         {NUMBER("preemptions", "as --preemptions")}, {NUMBER("turns", "as --turns")},
         {NUMBER("status", "what the runner would see")},
         {TEXT("output", "text that the guests print")},
         {TEXT("no-output", "text that they do not")},
         {NUMBER("time", "a range for the virtual time")},
         {NUMBER("rate", "a range for the share of matching runs; by default 1")},
         {NUMBER("at-least", "the fewest matching runs")},
         {TEXT("others", "the verdicts of runs that do not match")},
         {TEXT("report", "text in the report of the first matching run")}),
     .children = NAMES("output", "no-output", "report", "milestone"), .unconditional = true},
    {TEXT("output", "text that the guests print"), .has_text = true},
    {TEXT("no-output", "text that the guests do not print"), .has_text = true},
    {TEXT("report", "text in the report of the first matching run"), .has_text = true},
    {TEXT("milestone", "a bound on when a named moment is reached"),
     ATTRIBUTES({TEXT("name", "the milestone"), REQUIRED},
                {TEXT("since", "an earlier one; by default the case's start")},
                {NUMBER("time", "a range")})},
    {0},
};

GArray *grammar_attributes(const struct grammar_element *element)
{
    static const struct grammar_attribute conditions[] = {
        {TEXT("if", "the element counts only when this holds")},
        {TEXT("unless", "the element counts only when this does not hold")},
    };
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct grammar_attribute));

    for (const struct grammar_attribute *own = element->attributes; own && own->name; own++)
        g_array_append_vals(all, own, 1);
    for (size_t i = 0; element->takes_host_options && i < HOST_OPTION_COUNT; i++) {
        const struct host_option *option = &host_options[i];
        struct grammar_attribute attribute = {
            KEYWORD(option->name, option->meaning, option->keywords),
            .numeric = !option->keywords && !option->per_ring};
        if ((option->workloads != NULL) == element->holds_workload)
            g_array_append_val(all, attribute);
    }
    if (!element->unconditional)
        g_array_append_vals(all, conditions, G_N_ELEMENTS(conditions));
    return all;
}

/* NULL for the elements of a written workload. */
static const struct grammar_element *find_rule(const char *name)
{
    for (const struct grammar_element *rule = scenario_grammar; rule->name; rule++)
        if (strcmp(rule->name, name) == 0)
            return rule;
    return NULL;
}

bool grammar_requires(const char *element, const char *attribute)
{
    const struct grammar_element *rule = find_rule(element);
    for (const struct grammar_attribute *own = rule ? rule->attributes : NULL; own && own->name;
         own++)
        if (strcmp(own->name, attribute) == 0)
            return own->required;
    return false;
}

/* A known name in the wrong place needs a better remedy than a list of names. */
static bool check_placing(const struct xml_element *element, const struct grammar_element *rule,
                          struct problem *problem)
{
    XML_FOR_EACH (child, element) {
        if (rule->children && g_strv_contains(rule->children, child->name))
            continue;
        for (const struct grammar_element *home = scenario_grammar; home->name; home++) {
            if (home->children && g_strv_contains(home->children, child->name)) {
                problem_set(problem, child->place, "unknown element <%s> in <%s>", child->name,
                            element->name);
                return problem_remedy(problem, "move it into <%s>", home->name);
            }
        }
    }
    return true;
}

static bool check_element(const struct xml_element *element, struct problem *problem)
{
    const struct grammar_element *rule = find_rule(element->name);
    g_assert(rule);

    g_autoptr(GArray) attributes = grammar_attributes(rule);
    g_autofree const char **names = g_new0(const char *, attributes->len + 1);
    g_autofree const char **required = g_new0(const char *, attributes->len + 1);
    for (guint i = 0, required_count = 0; i < attributes->len; i++) {
        const struct grammar_attribute *attribute =
            &g_array_index(attributes, struct grammar_attribute, i);
        names[i] = attribute->name;
        if (attribute->required)
            required[required_count++] = attribute->name;
    }

    struct xml_element checked = *element;
    if (rule->has_text)
        checked.text = "";
    if (rule->holds_workload)
        checked.children = NULL;
    if (!check_placing(&checked, rule, problem) ||
        !xml_check(&checked, names, rule->children, problem) ||
        !xml_require(element, required, problem))
        return false;
    XML_FOR_EACH (child, &checked)
        if (!check_element(child, problem))
            return false;
    return true;
}

bool grammar_check(const struct xml_element *root, struct problem *problem)
{
    if (xml_is(root, scenario_grammar->name))
        return check_element(root, problem);
    problem_set(problem, root->place, "this is no scenario: its root element is <%s>", root->name);
    if (xml_is(root, "platform"))
        return problem_remedy(problem, "give a platform file with --platform");
    return problem_suggest(problem, root->name, NAMES("scenario"));
}
