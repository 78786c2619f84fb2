#include "cc/libraries.h"

#include "cc/arguments.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define OBJECT_ENDING ".a5des.o"
#define NEEDS_ENDING ".a5des.needs"

static const char *value_of(const char *const *word)
{
    return arguments_width(word) == 2 ? word[1] : *word + 2;
}

/* The file that -lNAME means, if it lies in one of the command's own -L folders. */
static char *search_folders(const char *name, const char *const *arguments)
{
    for (const char *const *word = arguments; *word; word += arguments_width(word)) {
        for (int archive = 0; archive < 2 && g_str_has_prefix(*word, "-L"); archive++) {
            g_autofree char *path =
                g_strdup_printf("%s/lib%s.%s", value_of(word), name, archive ? "a" : "so");
            char *found = realpath(path, NULL);
            if (found)
                return found;
        }
    }
    return NULL;
}

static bool is_shared_library(const char *path)
{
    return g_regex_match_simple("\\.so(\\.[0-9]+)*$", path, 0, 0);
}

/* The real path of the library that this word names, or NULL. */
static char *library_named(const char *const *word, const char *const *arguments)
{
    if (g_str_has_prefix(*word, "-l"))
        return search_folders(value_of(word), arguments);
    return **word != '-' && is_shared_library(*word) ? realpath(*word, NULL) : NULL;
}

static void add_flag(GStrvBuilder *words, const char *const *word)
{
    for (int i = 0; i < arguments_width(word); i++)
        g_strv_builder_add(words, word[i]);
}

/* Of the flags for the linker, only the choice of an archive's members bears on the object. */
static bool suits_object(const char *flag)
{
    return g_regex_match_simple("^-Wl,.*whole-archive", flag, 0, 0) ||
           !g_regex_match_simple("^-(Wl,|o|M|shared$|Xlinker$|z$)", flag, 0, 0);
}

char **libraries_keep(const char *library, const char *const *arguments)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) needs = g_string_new(NULL);
    for (const char *const *word = arguments; *word; word += arguments_width(word)) {
        g_autofree char *path = library_named(word, arguments);
        if (path && is_shared_library(path))
            g_string_append_printf(needs, "%s\n", path);
        else if (path)
            g_strv_builder_add(words, path);
        else if (g_str_has_prefix(*word, "-l"))
            g_string_append_printf(needs, "-l%s\n", value_of(word));
        else if (suits_object(*word))
            add_flag(words, word);
    }
    g_autofree char *object = g_strconcat(library, OBJECT_ENDING, NULL);
    g_autofree char *list = g_strconcat(library, NEEDS_ENDING, NULL);
    g_strv_builder_add_many(words, "-r", "-nostdlib", "-o", object, NULL);
    return g_file_set_contents(list, needs->str, -1, NULL) ? g_strv_builder_end(words) : NULL;
}

struct absorption {
    GHashTable *absorbed;
    GStrvBuilder *objects, *others;
};

/* Gives false for a library that is not one of ours. Those that it needs come before it, since
 * constructors run in the order of the link. */
static bool absorb(struct absorption *state, const char *library)
{
    g_autofree char *object = g_strconcat(library, OBJECT_ENDING, NULL);
    g_autofree char *list = g_strconcat(library, NEEDS_ENDING, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(list, &text, NULL, NULL))
        return false;
    if (!g_hash_table_add(state->absorbed, g_strdup(library)))
        return true;
    g_auto(GStrv) needs = g_strsplit(text, "\n", -1);
    for (char **need = needs; *need; need++)
        if (**need && !absorb(state, *need))
            g_strv_builder_add(state->others, *need);
    g_strv_builder_add(state->objects, object);
    return true;
}

char **libraries_absorb(const char *const *arguments)
{
    g_autoptr(GHashTable) absorbed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) objects = g_strv_builder_new();
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    struct absorption state = {absorbed, objects, others};
    for (const char *const *word = arguments; *word; word += arguments_width(word)) {
        g_autofree char *path = library_named(word, arguments);
        if (!path || !absorb(&state, path))
            add_flag(others, word);
    }
    g_auto(GStrv) rest = g_strv_builder_end(others);
    g_strv_builder_addv(objects, (const char **)rest);
    /* Two libraries may each hold a copy of one archive's code, as they may natively. */
    if (g_hash_table_size(absorbed) > 0)
        g_strv_builder_add(objects, "-Wl,--allow-multiple-definition");
    return g_strv_builder_end(objects);
}
