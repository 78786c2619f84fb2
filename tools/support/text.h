/* Text for a terminal or a log. */
#ifndef A5DES_SUPPORT_TEXT_H
#define A5DES_SUPPORT_TEXT_H

#include "support/problem.h"

#include <glib.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_STRONG, STYLE_GOOD, STYLE_BAD, STYLE_FAINT };

struct text {
    GString *string;
    bool coloured;
};

/* Coloured if `destination` is a terminal that wants it. NULL is for text that is kept. */
struct text text_new(FILE *destination);
/* Each of these two frees the text. */
void text_print(struct text *text, FILE *out);
char *text_take(struct text *text);

/* These show control characters as escapes, so that no name can break a line or move the cursor.
 * That includes any in the format: only text_line and text_end end a line. */
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_styled(struct text *text, enum style style, const char *format, ...) PRINTF_LIKE(3);
void text_line(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_end(struct text *text);
/* A blank line, then the heading on a line of its own. */
void text_heading(struct text *text, const char *format, ...) PRINTF_LIKE(2);
/* A line with a shell command, left exactly as it is so that it can be copied. */
void text_command(struct text *text, const char *label, const char *command);

/* How many columns of a terminal this UTF-8 takes. */
size_t text_columns(const char *line);
/* Whether lines can be redrawn there. */
bool is_terminal(FILE *stream);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
