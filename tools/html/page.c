#include "html/page.h"

#include "html/assets.h"
#include "support/files.h"
#include "support/lettering.h"

void page_add(GString *body, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(body, markup);
}

void page_add_text(GString *body, const char *text)
{
    g_autofree char *visible = lettering_visible(text);
    page_add(body, "%s", visible);
}

void page_add_report(GString *body, const char *label, const char *report, bool is_open)
{
    g_autofree char *valid = g_utf8_make_valid(report, -1);
    page_add(body, "<details%s><summary>%s</summary><pre>%s</pre></details>\n",
             is_open ? " open" : "", label, valid);
}

void page_add_command(GString *body, const char *label, const char *command)
{
    page_add(body, "<p class=\"command\">%s <code>", label);
    page_add_text(body, command);
    page_add(body, "</code></p>\n");
}

static char *script_hash(void)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

bool page_write(const char *title, const GString *body, const char *path, struct problem *problem)
{
    g_autofree char *hash = script_hash();
    g_autoptr(GString) page = g_string_new(NULL);
    /* With this policy a browser fetches nothing, and runs no script but ours. */
    page_add(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
             hash);
    page_add_text(page, title);
    g_string_append_printf(page, "</title>\n<style>%s</style>\n<h1>", page_style);
    page_add_text(page, title);
    g_string_append_printf(page, "</h1>\n%s<script>%s</script>\n</html>\n", body->str, page_script);
    return file_write(path, page->str, page->len, problem);
}
