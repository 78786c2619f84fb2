#include "support/shell.h"

#include <stdbool.h>
#include <string.h>

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("%+,-./:=@_", *at))
            return false;
    return *word != '\0';
}

void shell_append(GString *command, const char *word)
{
    if (command->len > 0)
        g_string_append_c(command, ' ');
    g_autofree char *quoted = is_plain(word) ? NULL : g_shell_quote(word);
    g_string_append(command, quoted ? quoted : word);
}
