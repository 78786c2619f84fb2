#include "sweep/each_test.h"

#include "support/isolate.h"
#include "support/status.h"
#include "support/xml/xml.h"

#include <string.h>

struct framework {
    const char *mark; /* in the file of every program that uses it */
    const char *const *list_arguments;
    void (*read_list)(char **lines, GPtrArray *names);
    const char *select;  /* what precedes a test's name in the argument that selects it */
    const char *special; /* the characters of a name that need a backslash there */
    const char *strict;  /* an argument that makes it fail if it selects none, or NULL */
};

/* "Suite." and then its tests, indented. A comment after either gives its parameter. */
static void read_googletest_list(char **lines, GPtrArray *names)
{
    const char *suite = NULL;
    for (; *lines; lines++) {
        bool is_test = g_str_has_prefix(*lines, "  ");
        char *word = g_strchug(*lines);
        word[strcspn(word, " ")] = '\0';
        if (!is_test)
            suite = g_str_has_suffix(word, ".") ? word : NULL;
        g_autofree char *name = is_test && suite ? g_strconcat(suite, word, NULL) : NULL;
        if (name && !g_regex_match_simple("(^|[./])DISABLED_", name, G_REGEX_RAW, 0))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
}

/* A name that starts with # stands in quotes. */
static void read_catch_list(char **lines, GPtrArray *names)
{
    for (; *lines; lines++) {
        size_t quoted = g_str_has_prefix(*lines, "\"#") && g_str_has_suffix(*lines, "\"");
        if (**lines)
            g_ptr_array_add(names, g_strndup(*lines + quoted, strlen(*lines) - 2 * quoted));
    }
}

/* The names stand between two rules. */
static void read_doctest_list(char **lines, GPtrArray *names)
{
    for (int rules = 0; *lines; lines++) {
        if (g_str_has_prefix(*lines, "=========="))
            rules++;
        else if (rules == 1)
            g_ptr_array_add(names, g_strdup(*lines));
    }
}

#define CATCH_SPECIAL "\\,[]\"*~"

static const struct framework frameworks[] = {
    {"_ZN7testing8internal", NAMES("--gtest_list_tests"), read_googletest_list,
     "--gtest_filter=", "", NULL},
    {"--list-test-names-only", NAMES("--list-test-names-only"), read_catch_list, "", CATCH_SPECIAL,
     "--warn=NoTests"},
    {"_ZN5Catch", NAMES("--list-tests", "--verbosity=quiet"), read_catch_list, "", CATCH_SPECIAL,
     NULL},
    {"_ZN7doctest", NAMES("--dt-list-test-cases", "--dt-no-colors"), read_doctest_list,
     "--dt-test-case=", "\\,", NULL},
};

static const struct framework *find_framework(const char *guest)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    bool read = g_file_get_contents(guest, &bytes, &size, NULL);
    for (size_t i = 0; read && i < G_N_ELEMENTS(frameworks); i++)
        if (memmem(bytes, size, frameworks[i].mark, strlen(frameworks[i].mark)))
            return &frameworks[i];
    return NULL;
}

static struct recipe *with_arguments(const struct recipe *base, const char *const *more)
{
    struct recipe *recipe = recipe_copy(base);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)base->guest_arguments);
    g_strv_builder_addv(words, (const char **)more);
    g_strfreev(recipe->guest_arguments);
    recipe->guest_arguments = g_strv_builder_end(words);
    return recipe;
}

/* Replies with the program's output, or else with a problem. */
static int run_listing(void *context, GByteArray *reply)
{
    const struct recipe *recipe = context;
    struct problem problem;
    struct simulation *simulation = simulation_prepare(recipe, &problem);
    if (simulation && simulation_open(simulation, &problem)) {
        const struct run_result *result = simulation_run_seed(simulation, 1, NULL);
        /* Catch2 exits with the number of tests that it listed. */
        if (result->verdict == VERDICT_PASS || result->verdict == VERDICT_EXIT_STATUS) {
            g_byte_array_append(reply, (const guint8 *)result->output,
                                (guint)result->output_size + 1);
            return STATUS_OK;
        }
        g_autofree char *command = recipe_command(recipe, 1);
        problem_set(&problem, IN_FILE(recipe->target), "cannot list its tests: %s",
                    result->message);
        problem_remedy(&problem, "see why with: %s", command);
    }
    g_byte_array_append(reply, (const guint8 *)&problem, sizeof problem);
    return STATUS_BAD_INPUT;
}

static bool list_names(const struct framework *framework, const struct recipe *base,
                       GPtrArray *names, struct problem *problem)
{
    struct recipe *recipe = with_arguments(base, framework->list_arguments);
    recipe->run = (struct run_settings){.copies = 1, .races = RACES_OFF};
    g_autoptr(GByteArray) reply = g_byte_array_new();
    int status = isolate(run_listing, recipe, reply);
    recipe_free(recipe);
    if (status != STATUS_OK && reply->len == sizeof *problem) {
        memcpy(problem, reply->data, sizeof *problem);
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(reply->len ? (const char *)reply->data : "", "\n", -1);
    framework->read_list(lines, names);
    if (names->len > 0)
        return true;
    problem_set(problem, IN_FILE(base->target), "this program lists no tests");
    return problem_remedy(problem,
                          "check its arguments, and that main passes them to the framework");
}

static struct recipe *recipe_for(const struct framework *framework, const struct recipe *base,
                                 const char *name)
{
    g_autoptr(GString) selector = g_string_new(framework->select);
    for (const char *at = name; *at; at++) {
        if (strchr(framework->special, *at) || (selector->len == 0 && *at == '-'))
            g_string_append_c(selector, '\\');
        g_string_append_c(selector, *at);
    }
    return with_arguments(base, NAMES(selector->str, framework->strict));
}

bool each_test_list(const struct recipe *recipe, GPtrArray *names, GPtrArray *recipes,
                    struct problem *problem)
{
    struct simulation *whole = simulation_prepare(recipe, problem);
    if (!whole)
        return false;
    const struct framework *framework =
        target_is_program(recipe->target) ? find_framework(simulation_guest_path(whole, 0)) : NULL;
    simulation_free(whole);
    if (!framework) {
        problem_set(problem, IN_FILE(recipe->target),
                    "--each-test: this is no program with GoogleTest, Catch2 or doctest");
        return problem_remedy(problem, "name such a program itself, or leave the option out");
    }
    if (!list_names(framework, recipe, names, problem))
        return false;
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(recipes, recipe_for(framework, recipe, names->pdata[i]));
    return true;
}
