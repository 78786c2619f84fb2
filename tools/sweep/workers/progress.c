#include "sweep/workers/progress.h"

#include "support/text.h"
#include "support/values.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define REDRAW_NS INT64_C(200000000)
#define SECOND_NS 1e9
/* More runs than this are an open end. */
#define TOTAL_SHOWN_MAX UINT64_C(1000000000000)

struct progress progress_new(const char *label, uint64_t total, int64_t now_ns)
{
    return (struct progress){label, total, .began_ns = now_ns, .next_ns = now_ns + REDRAW_NS,
                             .enabled = is_terminal(stderr)};
}

void progress_show(struct progress *progress, uint64_t runs, uint64_t failures, int64_t now_ns)
{
    if (!progress->enabled || now_ns < progress->next_ns)
        return;
    progress->next_ns = now_ns + REDRAW_NS;
    bool has_end = progress->total <= TOTAL_SHOWN_MAX;
    double rate = (double)runs * SECOND_NS / (double)(now_ns - progress->began_ns);

    struct text text = text_new(NULL);
    text_add(&text, "%s%s%s runs, %s failed, %.*f a second", format_count(runs).text,
             has_end ? " of " : "", has_end ? format_count(progress->total).text : "",
             format_count(failures).text, rate < 10, rate);
    if (has_end && runs > 0 && runs < progress->total)
        text_add(&text, ", %.0f s left", (double)(progress->total - runs) / rate);
    if (progress->branches_left)
        text_add(&text, ", %s more at least", format_count(progress->branches_left).text);
    text_add(&text, ": %s", progress->label);
    g_autofree char *line = text_take(&text);

    /* A line that wraps could not be redrawn. */
    struct winsize size = {0};
    size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    while (text_columns(line) >= columns)
        *g_utf8_prev_char(line + strlen(line)) = '\0';
    fprintf(stderr, "\r%s\033[K", line);
    progress->drawn = true;
}

void progress_erase(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
