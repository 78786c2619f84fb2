/* Text from guests and scenarios, made fit to show. */
#ifndef A5DES_SUPPORT_LETTERING_H
#define A5DES_SUPPORT_LETTERING_H

#include <glib.h>
#include <stdbool.h>

/* Appends valid UTF-8 on one line: whatever would not print is written as \n or \x1b. */
void lettering_append_visible(GString *line, const char *text, size_t size);
char *lettering_visible(const char *text);

/* In a picture's units. It errs on the wide side, since the reader's font is not ours. */
double lettering_width(const char *text, double size);
/* Visible, and cut to that width with an ellipsis. */
char *lettering_fit(const char *text, double size, double width);
/* Visible, and broken into lines of that width; the last is cut. For g_strfreev. */
char **lettering_wrap(const char *text, double size, double width, unsigned lines_max);

/* "12 %", "99.9 %": never 0 or 100 unless that is exact. Returned by value. */
struct share_text {
    char text[16];
};
struct share_text lettering_share(double share);

#endif
