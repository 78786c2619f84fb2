#include "support/lettering.h"

#include <stdio.h>
#include <string.h>

void lettering_append_visible(GString *line, const char *text, size_t size)
{
    const char *end = text + size;
    while (text < end) {
        gunichar letter = g_utf8_get_char_validated(text, end - text);
        if (g_unichar_validate(letter) && g_unichar_isprint(letter)) {
            g_string_append_unichar(line, letter);
            text = g_utf8_next_char(text);
            continue;
        }
        if (*text == '\n' || *text == '\t')
            g_string_append(line, *text == '\n' ? "\\n" : "\\t");
        else
            g_string_append_printf(line, "\\x%02x", (unsigned char)*text);
        text++;
    }
}

char *lettering_visible(const char *text)
{
    GString *line = g_string_new(NULL);
    lettering_append_visible(line, text, strlen(text));
    return g_string_free(line, FALSE);
}

/* In ems, after DejaVu Sans, the widest of the usual sans-serif fonts. */
static double letter_width(gunichar letter)
{
    if (letter >= 0x80)
        return g_unichar_iswide(letter) || letter >= 0x2000 ? 1.0 : 0.66;
    if (strchr(" ijl.,:;'|/\\IJ", (int)letter))
        return 0.32;
    if (strchr("ftr()[]-!", (int)letter))
        return 0.40;
    if (strchr("mwMW%@&=+<>#", (int)letter))
        return 0.90;
    if (strchr("csz_*\"?", (int)letter))
        return 0.54;
    return g_ascii_isupper(letter) ? 0.70 : 0.635;
}

double lettering_width(const char *text, double size)
{
    double width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += letter_width(g_utf8_get_char(text)) * size;
    return width;
}

/* The end of the longest start of `text` that fits. */
static const char *fitting_end(const char *text, double size, double width)
{
    for (; *text; text = g_utf8_next_char(text)) {
        width -= letter_width(g_utf8_get_char(text)) * size;
        if (width < -1e-6)
            break;
    }
    return text;
}

char *lettering_fit(const char *text, double size, double width)
{
    g_autofree char *visible = lettering_visible(text);
    if (*fitting_end(visible, size, width) == '\0')
        return g_steal_pointer(&visible);
    int length = (int)(fitting_end(visible, size, width - size) - visible);
    return g_strdup_printf("%.*s…", length, visible);
}

char **lettering_wrap(const char *text, double size, double width, unsigned lines_max)
{
    g_autofree char *visible = lettering_visible(text);
    GPtrArray *lines = g_ptr_array_new();
    const char *rest = visible;
    while (lines->len + 1 < lines_max) {
        const char *end = fitting_end(rest, size, width);
        if (*end == '\0' || end == rest)
            break;
        const char *space = memrchr(rest, ' ', (size_t)(end - rest));
        end = space && space > rest ? space : end;
        g_ptr_array_add(lines, g_strndup(rest, (gsize)(end - rest)));
        rest = end + (*end == ' ');
    }
    g_ptr_array_add(lines, lettering_fit(rest, size, width));
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

struct share_text lettering_share(double share)
{
    struct share_text result;
    double percent = share * 100;
    if (percent > 0 && percent < 0.1)
        snprintf(result.text, sizeof result.text, "<0.1 %%");
    else if (percent < 100 && percent > 99.9)
        snprintf(result.text, sizeof result.text, ">99.9 %%");
    else
        snprintf(result.text, sizeof result.text, "%.*f %%",
                 (percent > 0 && percent < 10) || (percent > 99 && percent < 100), percent);
    return result;
}
