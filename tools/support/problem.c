#include "support/problem.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NAME_BYTES_MAX = 64, LISTED_NAMES_MAX = 24 };

/* Messages quote the user's input, which may be long, or neither UTF-8 nor printable. */
static void store(char field[PROBLEM_TEXT_MAX], const char *text)
{
    enum { END_BYTES = PROBLEM_TEXT_MAX / 2 - 8 };
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    size_t length = strlen(valid);

    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = g_ascii_isspace(*at) ? ' ' : '?';
    if (length < PROBLEM_TEXT_MAX) {
        g_strlcpy(field, valid, PROBLEM_TEXT_MAX);
        return;
    }
    int head = (int)(g_utf8_find_prev_char(valid, valid + END_BYTES) - valid);
    const char *tail = g_utf8_find_next_char(valid + length - END_BYTES, NULL);
    g_snprintf(field, PROBLEM_TEXT_MAX, "%.*s ... %s", head, valid, tail);
}

static void store_formatted(char field[PROBLEM_TEXT_MAX], const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    store(field, text);
}

static void locate(struct problem *problem, struct place place)
{
    store(problem->file, place.file ? place.file : "");
    problem->line = place.line;
}

bool problem_set(struct problem *problem, struct place place, const char *cause, ...)
{
    va_list arguments;
    va_start(arguments, cause);
    store_formatted(problem->cause, cause, arguments);
    va_end(arguments);
    locate(problem, place);
    problem->remedy[0] = '\0';
    return false;
}

bool problem_remedy(struct problem *problem, const char *remedy, ...)
{
    va_list arguments;
    va_start(arguments, remedy);
    store_formatted(problem->remedy, remedy, arguments);
    va_end(arguments);
    return false;
}

bool problem_within(struct problem *problem, struct place place, const char *context, ...)
{
    va_list arguments;
    va_start(arguments, context);
    g_autofree char *prefix = g_strdup_vprintf(context, arguments);
    va_end(arguments);

    g_autofree char *cause = g_strconcat(prefix, ": ", problem->cause, NULL);
    store(problem->cause, cause);
    if (problem->file[0] == '\0')
        locate(problem, place);
    return false;
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b) || (strchr("-_", a) && strchr("-_", b));
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[NAME_BYTES_MAX + 1][NAME_BYTES_MAX + 1];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *nearest_name(const char *word, const char *const *names)
{
    size_t length = strlen(word);
    size_t least = (length + 2) / 3 + 1;
    const char *nearest = NULL, *holder = NULL;

    if (length == 0 || length > NAME_BYTES_MAX)
        return NULL;
    for (; names && *names; names++) {
        size_t name_length = strlen(*names);
        if (name_length > NAME_BYTES_MAX)
            continue;
        size_t distance = edit_distance(word, length, *names, name_length);
        if (distance < least && distance < MAX(length, name_length)) {
            least = distance;
            nearest = *names;
        }
        if (!holder && MIN(length, name_length) >= 3 &&
            (strcasestr(*names, word) || g_str_has_prefix(word, *names)))
            holder = *names;
    }
    return nearest ? nearest : holder;
}

bool is_misspelling(const char *word, const char *name)
{
    enum { LONG_NAME_BYTES = 8 };
    size_t length = strlen(word), name_length = strlen(name);
    return MAX(length, name_length) <= NAME_BYTES_MAX &&
           edit_distance(word, length, name, name_length) <= (length < LONG_NAME_BYTES ? 1 : 2);
}

bool problem_suggest(struct problem *problem, const char *word, const char *const *names)
{
    const char *nearest = nearest_name(word, names);
    if (nearest)
        return problem_remedy(problem, "did you mean \"%s\"?", nearest);
    if (!names || !names[0])
        return problem_remedy(problem, "there are none here; leave it out");

    g_autoptr(GString) list = g_string_new(names[0]);
    size_t count = 1;
    for (; names[count] && count < LISTED_NAMES_MAX; count++)
        g_string_append_printf(list, ", %s", names[count]);
    return problem_remedy(problem, "use %s%s%s", count > 1 ? "one of: " : "", list->str,
                          names[count] ? ", ..." : "");
}

bool problem_unknown(struct problem *problem, struct place place, const char *kind,
                     const char *word, const char *const *names)
{
    problem_set(problem, place, "unknown %s \"%s\"", kind, word);
    return problem_suggest(problem, word, names);
}

static void print_message(struct place place, const char *severity, const char *text)
{
    const char *file = place.file && place.file[0] ? place.file : "a5des";
    if (place.line > 0)
        fprintf(stderr, "%s:%u: %s: %s\n", file, place.line, severity, text);
    else
        fprintf(stderr, "%s: %s: %s\n", file, severity, text);
}

int problem_report(const struct problem *problem)
{
    fflush(stdout);
    print_message((struct place){problem->file, problem->line}, "error", problem->cause);
    if (problem->remedy[0])
        fprintf(stderr, "  %s\n", problem->remedy);
    return EXIT_BAD_INPUT;
}

void note_report(struct place place, const char *text, ...)
{
    char note[PROBLEM_TEXT_MAX];
    va_list arguments;
    va_start(arguments, text);
    store_formatted(note, text, arguments);
    va_end(arguments);
    print_message(place, "note", note);
}
