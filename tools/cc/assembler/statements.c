#include "cc/assembler/statements.h"

#include <string.h>

static const char *skip_block_comment(const char *at)
{
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

/* To the next statement's first word, past blanks, comments and labels. */
static const char *skip_to_statement(const char *at, struct statement *next, GStringChunk *words)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f;");
        size_t label = strcspn(at, " \t\r\n;:#/\",%");
        if (*at == '#') {
            if (g_str_has_prefix(at, "#APP") || g_str_has_prefix(at, "# Start of file scope"))
                next->inline_assembly = true;
            if (g_str_has_prefix(at, "#NO_APP") || g_str_has_prefix(at, "# End of file scope"))
                next->inline_assembly = false;
            at += strcspn(at, "\n");
        } else if (g_str_has_prefix(at, "/*")) {
            at = skip_block_comment(at);
        } else if (*at == '/') {
            at += strcspn(at, "\n");
        } else if (label && at[label + strspn(at + label, " \t")] == ':') {
            next->label = g_string_chunk_insert_len(words, at, (gssize)label);
            at = strchr(at, ':') + 1;
        } else {
            return at;
        }
    }
}

static const char *skip_string(const char *at)
{
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == '"');
}

/* Copies the statement without its comments, and gives its end. */
static const char *copy_statement(const char *at, GString *copy)
{
    g_string_truncate(copy, 0);
    while (*at && !strchr("\n;#", *at)) {
        if (g_str_has_prefix(at, "/*")) {
            at = skip_block_comment(at);
            continue;
        }
        const char *end = at + 1 + strcspn(at + 1, "\n;#\"'/");
        if (*at == '"')
            end = skip_string(at);
        else if (*at == '\'' && at[1])
            end = at + 2;
        g_string_append_len(copy, at, end - at);
        at = end;
    }
    return at;
}

struct statements statements_read(const char *text)
{
    enum { CHUNK_BYTES = 1 << 16 };
    struct statements statements = {g_array_new(FALSE, FALSE, sizeof(struct statement)),
                                    g_string_chunk_new(CHUNK_BYTES)};
    g_autoptr(GString) copy = g_string_new(NULL);
    struct statement statement = {0};
    for (const char *at = text; *(at = skip_to_statement(at, &statement, statements.words));) {
        statement.offset = (size_t)(at - text);
        at = copy_statement(at, copy);
        char *name = g_string_chunk_insert(statements.words, g_strchomp(copy->str));
        char *rest = name;
        for (; *rest && !g_ascii_isspace(*rest); rest++)
            *rest = g_ascii_tolower(*rest);
        if (*rest)
            *rest++ = '\0';
        statement.name = name;
        statement.operands = g_strchug(rest);
        g_array_append_val(statements.list, statement);
        statement.label = NULL;
    }
    return statements;
}

void statements_clear(struct statements *statements)
{
    g_array_unref(statements->list);
    g_string_chunk_free(statements->words);
}
