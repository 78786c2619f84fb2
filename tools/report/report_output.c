/* What the guests printed, cut to what a reader can take in. */
#include "report/report.h"

#include <string.h>

enum {
    PASS_LINES_MAX = 1000,
    FAILURE_LINES_MAX = 12,
    FAILURE_COLUMNS_MAX = 240,
    ALIKE_LINES_MIN = 4,
};

/* A line, with the lines after it that differ from it only in their numbers. */
struct stretch {
    const char *text;
    size_t size;
    uint64_t lines;
};

static bool alike(const char *a, const char *b)
{
    while (*a && *a != '\n') {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, "0123456789");
            b += strspn(b, "0123456789");
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return !*b || *b == '\n';
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

/* A folded stretch leaves out its last line, which may be the very one that failed. */
static struct stretch take_stretch(const char **cursor, bool folds)
{
    struct stretch stretch = {*cursor, strcspn(*cursor, "\n"), 1};
    const char *last = *cursor;
    uint64_t lines = 1;
    for (const char *line = next_line(last); folds && *line && alike(stretch.text, line);
         line = next_line(line)) {
        last = line;
        lines++;
    }
    *cursor = lines > ALIKE_LINES_MIN ? last : next_line(*cursor);
    stretch.lines = lines > ALIKE_LINES_MIN ? lines - 1 : 1;
    return stretch;
}

static void add_stretch(struct text *text, struct stretch stretch, bool failed)
{
    if (stretch.size > 0 && stretch.text[stretch.size - 1] == '\r')
        stretch.size--;
    if (!failed) {
        text_line(text, "%.*s", (int)stretch.size, stretch.text);
        return;
    }
    bool cut = g_utf8_strlen(stretch.text, (gssize)stretch.size) > FAILURE_COLUMNS_MAX;
    const char *end = cut ? g_utf8_offset_to_pointer(stretch.text, FAILURE_COLUMNS_MAX)
                          : stretch.text + stretch.size;
    text_styled(text, STYLE_FAINT, "  |");
    text_add(text, "%s%.*s%s", stretch.size ? " " : "", (int)(end - stretch.text), stretch.text,
             cut ? "..." : "");
    if (stretch.lines > 1)
        text_styled(text, STYLE_FAINT, "  [and %s more like it]",
                    format_count(stretch.lines - 1).text);
    text_end(text);
}

static void add_brief(struct text *text, const char *output, bool failed)
{
    uint64_t count = 0;
    for (const char *cursor = output; *cursor; count++)
        take_stretch(&cursor, failed);
    uint64_t max = failed ? FAILURE_LINES_MAX : PASS_LINES_MAX;
    uint64_t head = count > max ? max / 4 : count;
    uint64_t tail = count > max ? max - head - 1 : 0;

    uint64_t hidden = 0;
    const char *cursor = output;
    for (uint64_t i = 0; i < count; i++) {
        struct stretch stretch = take_stretch(&cursor, failed);
        if (i < head || i >= count - tail) {
            add_stretch(text, stretch, failed);
            continue;
        }
        hidden += stretch.lines;
        if (i + 1 == count - tail) {
            text_styled(text, STYLE_FAINT, "%s[%s more lines; --guest-output all prints them]",
                        failed ? "  " : "", format_count(hidden).text);
            text_end(text);
        }
    }
}

void report_output_as_text(const json_t *report, enum output_amount amount, struct text *text)
{
    const char *output = json_get_text(report, "output");
    bool failed = json_has(report, "cause");
    if (!*output || amount == OUTPUT_NONE)
        return;
    if (failed)
        text_heading(text, "Output:");
    if (amount == OUTPUT_BRIEF) {
        add_brief(text, output, failed);
        return;
    }
    g_string_append(text->string, output);
    if (!g_str_has_suffix(output, "\n"))
        text_end(text);
}
