/* POSIX regular expressions. The guest's regex_t holds only the pattern, so that a fork copies it
 * and no address of ours shows. What the real regcomp makes of it is kept here. */
#include "guest/libc/system/system.h"

#include <regex.h>

enum { COMPILED_MAX = 256 };

struct pattern {
    int flags;
    char text[];
};

static void free_compiled(void *compiled)
{
    regfree(compiled);
    g_free(compiled);
}

/* Gives NULL, and sets `error`, for a pattern that is not valid. Good until the next call. */
static const regex_t *compile(const char *text, int flags, int *error)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_compiled);
    g_autofree char *key = g_strdup_printf("%d %s", flags, text);
    const regex_t *found = g_hash_table_lookup(known, key);
    if (found)
        return found;
    regex_t compiled;
    *error = regcomp(&compiled, text, flags);
    if (*error)
        return NULL;
    if (g_hash_table_size(known) == COMPILED_MAX)
        g_hash_table_remove_all(known);
    regex_t *kept = g_memdup2(&compiled, sizeof compiled);
    g_hash_table_insert(known, g_steal_pointer(&key), kept);
    return kept;
}

static int sim_regcomp(regex_t *regex, const char *text, int flags)
{
    size_t size = observe_string(text) + 1;
    observe_write(regex, sizeof *regex);
    int error = 0;
    const regex_t *compiled = compile(text, flags, &error);
    memset(regex, 0, sizeof *regex);
    if (!compiled)
        return error;
    regex->re_nsub = compiled->re_nsub;
    struct pattern *pattern = sim_malloc(sizeof *pattern + size);
    pattern->flags = flags;
    memcpy(pattern->text, text, size);
    regex->buffer = (void *)pattern;
    return 0;
}

static int sim_regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *matches,
                       int flags)
{
    observe_read(regex, sizeof *regex);
    const struct pattern *pattern = (const void *)regex->buffer;
    if (flags & REG_STARTEND)
        observe_read(text + matches->rm_so, (size_t)(matches->rm_eo - matches->rm_so));
    else
        observe_string(text);
    if (!(pattern->flags & REG_NOSUB))
        observe_write(matches, count * sizeof *matches);
    int error = 0;
    const regex_t *compiled = compile(pattern->text, pattern->flags, &error);
    return compiled ? regexec(compiled, text, count, matches, flags) : error;
}

static void sim_regfree(regex_t *regex)
{
    observe_write(regex, sizeof *regex);
    void *pattern = g_steal_pointer(&regex->buffer);
    if (pattern)
        heap_free((uintptr_t)pattern);
}

static size_t sim_regerror(int error, const regex_t *regex, char *text, size_t size)
{
    (void)regex;
    if (error < 0 || error > REG_ERPAREN)
        engine_fail(VERDICT_CRASH, -SIGABRT, "regerror of a code that is none");
    observe_write(text, MIN(regerror(error, NULL, NULL, 0), size));
    return regerror(error, NULL, text, size);
}

const struct import regex_imports[] = {
    IMPORT(regcomp), IMPORT(regexec), IMPORT_VOID(regfree), IMPORT(regerror), {0},
};
