#include "explain/test_failure.h"

#include <string.h>

enum { SUMMARY_BYTES_MAX = 240 };

#define GOOGLETEST_RUN "[ RUN      ] "
#define PLACE "(?:[^\\n]*/)?(?<place>[^/\\n]+:\\d+)"
#define MESSAGE_LINES "{0,20}"

/* Each pattern finds a failed check, with the groups "place", "message" and mostly "test". */
static const struct framework {
    const char *mark; /* in the output of every failed run; cheaper to look for than the pattern */
    const char *pattern;
    const char
        *doubt; /* in the output if some failed checks were allowed to, and it is not told which */
} frameworks[] = {
    {"[  FAILED  ] ",
     .pattern = "^(?:" PLACE "|unknown file): Failure\\n"
                "(?<message>(?:(?!\\[[ A-Z=-]{10}\\] |.*: Failure$).*\\n)" MESSAGE_LINES ")"},
    {" is a Catch",
     "^-{70,}\\n(?<test>\\S.*\\n(?:\\S.*\\n)*?)(?: .*\\n)*-{70,}\\n(?:(?!-{70}).*\\n)*?" PLACE
     ": FAILED:\\n(?<message>(?:.+\\n)" MESSAGE_LINES ")",
     " failed as expected"},
    {"[doctest] Status: FAILURE!",
     .pattern =
         "^TEST CASE:  (?<test>.*)\\n"
         "(?!(?:(?!={70}).*\\n)*?(?:Allowed to fail|Failed as expected|Failed exactly \\d+ times "
         "as "
         "expected) so marking it as not failed)"
         "(?:(?!={70}).*\\n)*?" PLACE ": (?:FATAL )?ERROR: (?<message>(?:.+\\n)" MESSAGE_LINES ")"},
};

static char *first_word(const char *text)
{
    return g_strndup(text, strcspn(text, " ,\n"));
}

/* The test that had begun and not ended after so much output, or NULL. */
static char *running_googletest(const char *output, size_t size)
{
    const char *line = g_strrstr_len(output, (gssize)size, GOOGLETEST_RUN);
    if (!line)
        return NULL;
    g_autofree char *test = first_word(line + strlen(GOOGLETEST_RUN));
    g_autofree char *again = g_strconcat(" ] ", test, NULL);
    line += strlen(GOOGLETEST_RUN);
    return g_strstr_len(line, output + size - line, again) ? NULL : g_steal_pointer(&test);
}

/* Catch2 breaks a long name into lines, at a space if there is one. */
static char *on_one_line(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return g_strstrip(g_strjoinv(" ", lines));
}

static char *failed_test(const GMatchInfo *match, const struct framework *framework,
                         const char *output, size_t start)
{
    g_autofree char *named = g_match_info_fetch_named(match, "test");
    if (named)
        return on_one_line(named);
    char *running = running_googletest(output, start);
    /* With --gtest_brief, or in a suite's set-up, the name comes only afterwards. */
    const char *verdict = strstr(output + start, framework->mark);
    if (running || !verdict || g_ascii_isdigit(verdict[strlen(framework->mark)]))
        return running ? running : g_strdup("(outside any test)");
    return first_word(verdict + strlen(framework->mark));
}

static struct test_failure *find_failed_check(const struct framework *framework, const char *output)
{
    static GRegex *compiled[G_N_ELEMENTS(frameworks)];
    if (!strstr(output, framework->mark) || (framework->doubt && strstr(output, framework->doubt)))
        return NULL;
    GRegex **regex = &compiled[framework - frameworks];
    if (!*regex)
        *regex = g_regex_new(framework->pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(*regex, output, 0, &match))
        return NULL;
    int start = 0, end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    struct test_failure *failure = g_new(struct test_failure, 1);
    *failure = (struct test_failure){
        .test = failed_test(match, framework, output, (size_t)start),
        .place = g_match_info_fetch_named(match, "place"),
        .message = g_strchomp(g_match_info_fetch_named(match, "message")),
        .output_end = (size_t)end,
    };
    return failure;
}

struct test_failure *test_failure_find(const struct run_result *result)
{
    if (result->verdict == VERDICT_PASS || !result->output)
        return NULL;
    struct test_failure *failure = NULL;
    for (size_t i = 0;
         result->verdict == VERDICT_EXIT_STATUS && !failure && i < G_N_ELEMENTS(frameworks); i++)
        failure = find_failed_check(&frameworks[i], result->output);
    char *running = failure ? NULL : running_googletest(result->output, result->output_size);
    if (running) {
        failure = g_new0(struct test_failure, 1);
        failure->test = running;
    }
    return failure;
}

void test_failure_free(struct test_failure *failure)
{
    if (!failure)
        return;
    g_free(failure->test);
    g_free(failure->place);
    g_free(failure->message);
    g_free(failure);
}

char *test_failure_summary(const struct test_failure *failure)
{
    g_autofree char *message = on_one_line(failure->message);
    return g_strdup_printf("%s failed%s%s: %.*s%s", failure->test, *failure->place ? " at " : "",
                           failure->place, SUMMARY_BYTES_MAX, message,
                           strlen(message) > SUMMARY_BYTES_MAX ? "..." : "");
}
