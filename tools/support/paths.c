#include "support/paths.h"

#include <glib.h>
#include <stdarg.h>
#include <string.h>

static const char XML_SUFFIX[] = ".xml";
static const char *const kind_names[] = {
    [SHIPPED_SCENARIO] = "scenario", [SHIPPED_PLATFORM] = "platform"};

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

char **folder_names(const char *folder, const char *suffix, bool descend)
{
    GPtrArray *names = g_ptr_array_new();
    add_names(names, folder, "", suffix, descend);
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char **shipped_names(enum shipped_kind kind)
{
    g_autofree char *folder = installed_path("share/a5des/%ss", kind_names[kind]);
    return folder_names(folder, XML_SUFFIX, true);
}

static char *without_suffix(const char *name)
{
    size_t cut = g_str_has_suffix(name, XML_SUFFIX) ? strlen(XML_SUFFIX) : 0;
    return g_strndup(name, strlen(name) - cut);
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

bool suggest_file(struct problem *problem, const char *path, const char *written)
{
    g_autofree char *folder = g_path_get_dirname(path), *base = g_path_get_basename(path);
    g_auto(GStrv) neighbours = folder_names(folder, "", false);
    const char *nearest = nearest_name(base, (const char *const *)neighbours);
    if (!nearest || strcmp(nearest, base) == 0)
        return false;
    g_autofree char *suggestion = path_beside(written, nearest);
    problem_remedy(problem, "did you mean \"%s\"?", suggestion);
    return true;
}

char *find_file(enum shipped_kind kind, const char *name, struct place named_at,
                struct problem *problem)
{
    g_autofree char *path = path_beside(named_at.file, name);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !is_folder)
        return g_steal_pointer(&path);

    g_autofree char *bare = without_suffix(name);
    g_auto(GStrv) names = shipped_names(kind);
    const char *shipped = shipped_match(names, bare);
    if (shipped)
        return installed_path("share/a5des/%ss/%s%s", kind_names[kind], shipped, XML_SUFFIX);

    if (is_folder)
        problem_set(problem, named_at, "\"%s\" is a folder, not a %s file", path, kind_names[kind]);
    else
        problem_set(problem, named_at, "the %s file \"%s\" does not exist", kind_names[kind], path);
    const char *nearest = nearest_name(bare, (const char *const *)names);
    if (nearest)
        problem_remedy(problem, "did you mean \"%s\"?", nearest);
    else if (is_folder || !suggest_file(problem, path, name))
        problem_remedy(problem, "give a file's path, or a name that `a5des list` shows");
    return NULL;
}
