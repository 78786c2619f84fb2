#include "support/paths.h"

#include <errno.h>
#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *noun, *folder, *suffix;
} KINDS[] = {
    [SHIPPED_SCENARIO] = {"scenario", "share/a5des/scenarios", ".xml"},
    [SHIPPED_PLATFORM] = {"platform", "share/a5des/platforms", ".xml"},
    [SHIPPED_FAULT] = {"fault", "share/a5des/scenarios/faults", ".patch"},
};

static char *installed_prefix;

void installed_prefix_set(const char *prefix)
{
    g_free(installed_prefix);
    installed_prefix = g_strdup(prefix);
}

char *installed_path(const char *relative, ...)
{
    if (!installed_prefix) {
        g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
        installed_prefix = command ? g_canonicalize_filename("../..", command) : g_strdup("/usr");
    }
    va_list arguments;
    va_start(arguments, relative);
    g_autofree char *rest = g_strdup_vprintf(relative, arguments);
    va_end(arguments);
    return g_build_filename(installed_prefix, rest, NULL);
}

char *path_beside(const char *holder, const char *path)
{
    if (!holder || !strchr(holder, '/') || g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *folder = g_path_get_dirname(holder);
    return g_build_filename(folder, path, NULL);
}

char *path_relative(const char *folder, const char *path)
{
    g_auto(GStrv) from = g_strsplit(strcmp(folder, "/") == 0 ? "" : folder + 1, "/", -1);
    g_auto(GStrv) to = g_strsplit(path + 1, "/", -1);
    size_t common = 0;
    while (from[common] && to[common] && to[common + 1] && strcmp(from[common], to[common]) == 0)
        common++;
    GString *relative = g_string_new(NULL);
    for (size_t i = common; from[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", to + common);
    return g_string_free(g_string_append(relative, rest), FALSE);
}

/* Links are resolved, since ".." from a linked folder leads to its real parent. */
static char *real_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *real = realpath(folder, NULL);
    return g_canonicalize_filename(real ? real : folder, NULL);
}

char *path_from(const char *holder, const char *path)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);

    g_autofree char *from = real_folder(holder), *to = real_folder(path);
    g_autofree char *base = g_path_get_basename(path), *whole = g_build_filename(to, base, NULL);
    return path_relative(from, whole);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_names(GPtrArray *names, const char *folder, const char *prefix, const char *suffix,
                      bool descend)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *name = g_build_filename(prefix, entry, NULL);
        if (g_str_has_suffix(entry, suffix))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(suffix)));
        else if (descend && g_file_test(path, G_FILE_TEST_IS_DIR))
            add_names(names, path, name, suffix, true);
    }
}

static char **folder_names(const char *folder, const char *suffix, bool descend)
{
    GPtrArray *names = g_ptr_array_new();
    add_names(names, folder, "", suffix, descend);
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char **shipped_names(enum shipped_kind kind)
{
    g_autofree char *folder = installed_path("%s", KINDS[kind].folder);
    return folder_names(folder, KINDS[kind].suffix, true);
}

char *shipped_path(enum shipped_kind kind, const char *name)
{
    return installed_path("%s/%s%s", KINDS[kind].folder, name, KINDS[kind].suffix);
}

static char *without_suffix(const char *name, const char *suffix)
{
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, suffix) ? strlen(suffix) : 0));
}

/* A name in a subfolder answers to its last part too. */
static const char *shipped_match(char **names, const char *name)
{
    if (g_strv_contains((const char *const *)names, name))
        return name;
    g_autofree char *ending = g_strconcat("/", name, NULL);
    for (; *names; names++)
        if (g_str_has_suffix(*names, ending))
            return *names;
    return NULL;
}

/* A file of the folder with nearly this name, or NULL. A suffix that is right must not make a wrong
 * stem look near, so the two are compared apart. */
static char *nearest_file(const char *folder, const char *name)
{
    const char *dot = strrchr(name, '.'), *suffix = dot ? dot : "";
    g_autofree char *stem = without_suffix(name, suffix), *dotted = g_strconcat(stem, ".", NULL);
    g_auto(GStrv) stems = folder_names(folder, suffix, false);
    const char *nearest = nearest_name(stem, (const char *const *)stems);
    if (nearest)
        return g_strconcat(nearest, suffix, NULL);

    g_auto(GStrv) names = folder_names(folder, "", false);
    for (char **other = names; *other; other++)
        if (g_str_has_prefix(*other, dotted))
            return g_strdup(*other);
    return NULL;
}

static bool suggest_file(struct problem *problem, const char *path, const char *written)
{
    g_autofree char *folder = g_path_get_dirname(path), *base = g_path_get_basename(path);
    g_autofree char *nearest = nearest_file(folder, base);
    if (!nearest || strcmp(nearest, base) == 0)
        return false;
    g_autofree char *suggestion = path_beside(written, nearest);
    problem_remedy(problem, "did you mean \"%s\"?", suggestion);
    return true;
}

bool check_readable(const char *written, struct place named_at, struct problem *problem)
{
    g_autofree char *path = path_beside(named_at.file, written);
    int error = g_file_test(path, G_FILE_TEST_IS_DIR) ? EISDIR : access(path, R_OK) ? errno : 0;

    if (error == 0)
        return true;
    problem_set(problem, named_at, "cannot read \"%s\": %s", path, g_strerror(error));
    if (!suggest_file(problem, path, written))
        problem_remedy(problem, "check the path%s",
                       named_at.file ? ", which is relative to this file's folder" : "");
    return false;
}

char *find_file(enum shipped_kind kind, const char *name, struct place named_at,
                struct problem *problem)
{
    g_autofree char *path = path_beside(named_at.file, name);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !is_folder)
        return g_steal_pointer(&path);

    g_autofree char *bare = without_suffix(name, KINDS[kind].suffix);
    g_auto(GStrv) names = shipped_names(kind);
    const char *shipped = shipped_match(names, bare);
    if (shipped)
        return shipped_path(kind, shipped);

    if (is_folder)
        problem_set(problem, named_at, "\"%s\" is a folder, not a %s file", path, KINDS[kind].noun);
    else
        problem_set(problem, named_at, "the %s file \"%s\" does not exist", KINDS[kind].noun, path);
    const char *nearest = nearest_name(bare, (const char *const *)names);
    if (nearest)
        problem_remedy(problem, "did you mean \"%s\"?", nearest);
    else if (is_folder || !suggest_file(problem, path, name))
        problem_remedy(problem, "give a file's path, or a name that `a5des list` shows");
    return NULL;
}
