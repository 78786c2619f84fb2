#include "session/suppressions.h"

#include "support/files.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { SUPPRESSIONS_BYTES_MAX = 1 << 20 };

/* Projects share one file with ThreadSanitizer, so its other kinds are let through. */
enum rule_kind { RULE_RACE, RULE_RACE_TOP, RULE_MUTEX, RULE_FIRST_UNUSED };
static const char *const kind_words[] = {"race",   "race_top", "mutex",           "thread",
                                         "signal", "deadlock", "called_from_lib", NULL};

struct rule {
    enum rule_kind kind;
    GPatternSpec *name;
    GPatternSpec *function; /* the same without parameters, which our function names lack */
    uint32_t line;          /* of "FILE:LINE", where `name` is the file; or 0 */
};

struct suppressions {
    struct suppressor suppressor;
    GArray *rules;
};

/* A pattern matches anywhere in a name, unless ^ or $ ties it to an end. */
static GPatternSpec *compile(const char *pattern, size_t length, bool ends)
{
    bool begins = pattern[0] == '^';
    if (length > 0 && pattern[length - 1] == '$') {
        ends = true;
        length--;
    }
    g_autofree char *glob = g_strdup_printf("%s%.*s%s", begins ? "" : "*", (int)length - begins,
                                            pattern + begins, ends ? "" : "*");
    return g_pattern_spec_new(glob);
}

static struct rule make_rule(enum rule_kind kind, const char *pattern)
{
    const char *colon = strrchr(pattern, ':');
    guint64 line = 0;
    if (colon && colon > pattern &&
        g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
        return (struct rule){kind, compile(pattern, (size_t)(colon - pattern), true), NULL,
                             (uint32_t)line};
    const char *parameters = strrchr(pattern, '(');
    bool has_parameters = parameters && parameters > pattern &&
                          (g_ascii_isalnum(parameters[-1]) || strchr("_>)", parameters[-1]));
    return (struct rule){
        kind, compile(pattern, strlen(pattern), false),
        has_parameters ? compile(pattern, (size_t)(parameters - pattern), true) : NULL, 0};
}

static void clear_rule(void *element)
{
    struct rule *rule = element;
    g_pattern_spec_free(rule->name);
    g_clear_pointer(&rule->function, g_pattern_spec_free);
}

static bool matches(GPatternSpec *pattern, const char *name)
{
    return pattern && *name && g_pattern_spec_match_string(pattern, name);
}

static bool matches_frame(const struct rule *rule, const struct source_frame *frame)
{
    bool in_file = matches(rule->name, frame->path) || matches(rule->name, frame->file);
    if (rule->line)
        return in_file && frame->line == rule->line;
    return in_file || matches(rule->name, frame->function) ||
           matches(rule->function, frame->function);
}

static bool matches_stack(const struct rule *rule, const struct run_result *run,
                          const struct call_stack *stack)
{
    for (uint32_t i = 0; i < stack->count; i++) {
        struct source_frame frames[SOURCE_FRAMES_MAX];
        struct backtrace call = {.count = 1, .pc = {stack->pc[i]}};
        uint32_t count = symbols_frames(run, stack->thread, &call, frames);
        for (uint32_t inlined = 0; inlined < count; inlined++) {
            if (matches_frame(rule, &frames[inlined]))
                return true;
            if (rule->kind == RULE_RACE_TOP)
                return false;
        }
    }
    return false;
}

/* "workers[3].step" goes by that name, and by "workers[3]" and "workers". */
static bool matches_variable(const struct rule *rule, const char *variable)
{
    for (size_t length = strlen(variable); !rule->line && length > 0; length--) {
        if (!strchr(".[", variable[length]))
            continue;
        g_autofree char *part = g_strndup(variable, length);
        if (matches(rule->name, part))
            return true;
    }
    return false;
}

static char *global_at(const struct run_result *run, uintptr_t address, size_t size)
{
    return symbols_is_global(run, address) ? symbols_variable_new(run, address, size) : NULL;
}

static bool suppresses(void *self, const struct run_result *run, const struct finding *finding)
{
    const GArray *rules = ((const struct suppressions *)self)->rules;
    g_autofree char *variable = global_at(run, finding->address, finding->size);
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        if ((rule->kind == RULE_MUTEX) != (finding->verdict == VERDICT_MISUSE))
            continue;
        if ((variable && matches_variable(rule, variable)) ||
            matches_stack(rule, run, &finding->stacks[0]) ||
            matches_stack(rule, run, &finding->stacks[1]))
            return true;
    }
    return false;
}

static bool parse_line(GArray *rules, char *line, struct place place, struct problem *problem)
{
    if (!*g_strstrip(line) || line[0] == '#')
        return true;
    g_auto(GStrv) parts = g_strsplit(line, ":", 2);
    if (!parts[1] || !g_strstrip(parts[1])[strspn(parts[1], "^$")]) {
        problem_set(problem, place, "\"%s\" names nothing to suppress", line);
        return problem_remedy(problem, "write race:NAME or mutex:NAME, with the name of a "
                                       "function, a file or a global variable");
    }
    int64_t kind = 0;
    if (!parse_keyword(g_strstrip(parts[0]), kind_words, &kind, problem))
        return problem_within(problem, place, "the kind of suppression");
    if (kind < RULE_FIRST_UNUSED) {
        struct rule rule = make_rule((enum rule_kind)kind, parts[1]);
        g_array_append_val(rules, rule);
    }
    return true;
}

struct suppressions *suppressions_parse(const char *path, const char *text, struct problem *problem)
{
    struct suppressions *suppressions = g_new(struct suppressions, 1);
    *suppressions = (struct suppressions){{suppressions, suppresses},
                                          g_array_new(FALSE, FALSE, sizeof(struct rule))};
    g_array_set_clear_func(suppressions->rules, clear_rule);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", text, 0, 0);
    for (uint32_t i = 0; lines[i]; i++) {
        if (!parse_line(suppressions->rules, lines[i], (struct place){path, i + 1}, problem)) {
            suppressions_free(suppressions);
            return NULL;
        }
    }
    return suppressions;
}

static bool check_utf8(const char *path, const char *bytes, size_t size, struct problem *problem)
{
    const char *end = NULL;
    if (g_utf8_validate_len(bytes, size, &end))
        return true;
    struct place place = {path, 1};
    for (const char *at = bytes; at < end; at++)
        place.line += *at == '\n';
    problem_set(problem, place, "this is not UTF-8 text");
    return problem_remedy(problem, "save the suppressions as UTF-8");
}

const char *suppressions_read(const char *path, struct problem *problem)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t size = 0;
    g_autofree char *bytes = file_read(path, SUPPRESSIONS_BYTES_MAX, &size, problem);
    if (!bytes || !check_utf8(path, bytes, size, problem))
        return NULL;
    const char *text = bytes;
    if (g_str_has_prefix(text, byte_order_mark))
        text += strlen(byte_order_mark);
    struct suppressions *parsed = suppressions_parse(path, text, problem);
    if (!parsed)
        return NULL;
    suppressions_free(parsed);
    return g_intern_string(text);
}

void suppressions_free(struct suppressions *suppressions)
{
    if (!suppressions)
        return;
    g_array_unref(suppressions->rules);
    g_free(suppressions);
}

const struct suppressor *suppressions_suppressor(const struct suppressions *suppressions)
{
    return &suppressions->suppressor;
}

char *suppression_for_race(const struct run_result *run, const struct evidence accesses[2])
{
    g_autofree char *variable = global_at(run, accesses[0].address, accesses[0].size);
    if (variable) {
        g_autoptr(GRegex) index = g_regex_new("\\[[0-9]+\\]", 0, 0, NULL);
        g_autofree char *any_element = g_regex_replace(index, variable, -1, 0, "[*]", 0, NULL);
        return g_strdup_printf("race:^%s$", any_element ? any_element : variable);
    }
    /* A function's name would waive every race in all that it calls. */
    struct source_frame frame = symbols_at_stack(run, accesses[0].thread, &accesses[0].stack);
    return frame.line ? g_strdup_printf("race:^%s:%u", frame.file, frame.line)
                      : g_strdup_printf("race:^%s$", frame.function);
}
