#include "support/text.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

struct text text_new(FILE *destination)
{
    const char *no_colour = g_getenv("NO_COLOR");
    bool coloured = destination && is_terminal(destination) && !(no_colour && *no_colour);
    return (struct text){g_string_new(NULL), coloured};
}

char *text_take(struct text *text)
{
    return g_string_free(g_steal_pointer(&text->string), FALSE);
}

void text_print(struct text *text, FILE *out)
{
    g_autofree char *string = text_take(text);
    fputs(string, out);
}

static void add_formatted(struct text *text, enum style style, const char *format, va_list values)
{
    static const char *const codes[] = {[STYLE_STRONG] = "\033[1m",
                                        [STYLE_GOOD] = "\033[1;32m",
                                        [STYLE_BAD] = "\033[1;31m",
                                        [STYLE_FAINT] = "\033[2m"};
    bool styled = text->coloured && style != STYLE_PLAIN;
    g_autofree char *raw = g_strdup_vprintf(format, values);
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    if (styled)
        g_string_append(text->string, codes[style]);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (character == '\n')
            g_string_append(text->string, "\\n");
        else if (character != '\t' && g_unichar_iscntrl(character))
            g_string_append_printf(text->string, "\\x%02x", character);
        else
            g_string_append_unichar(text->string, character);
    }
    if (styled)
        g_string_append(text->string, "\033[0m");
}

#define ADD_FORMATTED(text, style, format)                                                         \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        add_formatted(text, style, format, values);                                                \
        va_end(values);                                                                            \
    } while (0)

void text_add(struct text *text, const char *format, ...)
{
    ADD_FORMATTED(text, STYLE_PLAIN, format);
}

void text_styled(struct text *text, enum style style, const char *format, ...)
{
    ADD_FORMATTED(text, style, format);
}

void text_end(struct text *text)
{
    g_string_append_c(text->string, '\n');
}

void text_line(struct text *text, const char *format, ...)
{
    ADD_FORMATTED(text, STYLE_PLAIN, format);
    text_end(text);
}

void text_heading(struct text *text, const char *format, ...)
{
    text_end(text);
    ADD_FORMATTED(text, STYLE_STRONG, format);
    text_end(text);
}

void text_command(struct text *text, const char *label, const char *command)
{
    text_styled(text, STYLE_STRONG, "%s", label);
    g_string_append_printf(text->string, " %s\n", command);
}

size_t text_columns(const char *line)
{
    size_t width = 0;
    for (; *line; line = g_utf8_next_char(line)) {
        gunichar character = g_utf8_get_char(line);
        width += g_unichar_iszerowidth(character) ? 0U : g_unichar_iswide(character) ? 2U : 1U;
    }
    return width;
}
