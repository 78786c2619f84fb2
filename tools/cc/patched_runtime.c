#include "cc/patched_runtime.h"

#include "cc/cache.h"
#include "cc/cc.h"
#include "cc/flags.h"
#include "support/files.h"
#include "support/paths.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

enum { SOURCE_BYTES_MAX = 16 << 20 };

#define SOURCES "share/a5des/runtime"
#define ARCHIVE "lib/a5des/guests/libruntime.a"
/* In a build's folder: what to link, one a line. It is written last. */
#define INPUTS "inputs.txt"

/* Those of tools/cmake/Guest.cmake and Runtime.cmake, so that unchanged code stays the same. A call
 * of an undeclared function would compile, and go wrong in silence. */
static const char *const runtime_flags[] = {"-std=c11",
                                            "-O2",
                                            "-D_GNU_SOURCE",
                                            ("-Wa," ASSEMBLER_RUNTIME),
                                            "-Werror=implicit-function-declaration",
                                            NULL};

static gint compare_paths(gconstpointer a, gconstpointer b, gpointer unused)
{
    (void)unused;
    return strcmp(a, b);
}

/* Puts the text of each file under `path` into `sources`, by its path from the installed folder. */
static bool read_sources(const char *path, GTree *sources, struct problem *problem)
{
    g_autofree char *whole = installed_path(SOURCES "/%s", path);
    g_autoptr(GDir) entries = g_dir_open(whole, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (name[0] != '.' && !read_sources(inner, sources, problem))
            return false;
    }
    if (entries)
        return true;
    char *text = file_read(whole, SOURCE_BYTES_MAX, &(size_t){0}, problem);
    if (!text)
        return problem_remedy(problem, "install a5des again");
    g_tree_insert(sources, g_strdup(path), text);
    return true;
}

static char *key_of(struct patch patch, const char *built, GTree *sources)
{
    g_autofree char *prefix = installed_path("."), *archive = installed_path(ARCHIVE);
    g_auto(GStrv) command = cc_translate(prefix, CC_C, (const char *const[]){"-c", "a.c", NULL});
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    cache_hash_text(hash, patch.text);
    cache_hash_word(hash, built ? built : archive);
    for (char **word = command; *word; word++)
        cache_hash_word(hash, *word);
    for (GTreeNode *node = g_tree_node_first(sources); node; node = g_tree_node_next(node))
        cache_hash_text(hash, g_tree_node_value(node));
    return g_strndup(g_checksum_get_string(hash), 32);
}

static bool write_sources(GTree *sources, const char *tree, struct problem *problem)
{
    for (GTreeNode *node = g_tree_node_first(sources); node; node = g_tree_node_next(node)) {
        g_autofree char *path = g_build_filename(tree, g_tree_node_key(node), NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_mkdir_with_parents(folder, 0700) != 0 ||
            !g_file_set_contents_full(path, g_tree_node_value(node), -1, G_FILE_SET_CONTENTS_NONE,
                                      0600, NULL)) {
            problem_set(problem, IN_FILE(path), "cannot write this file: %s", g_strerror(errno));
            return problem_remedy(problem, "set A5DES_CACHE to a folder that has room");
        }
    }
    return true;
}

struct build {
    struct patch patch;
    const char *tree;
    GTree *sources;   /* as installed */
    GPtrArray *files; /* those that the patch names */
    bool whole;       /* every source is compiled, and not only those */
    GString *inputs;
};

static bool exists(const struct build *build, const char *file)
{
    g_autofree char *path = g_build_filename(build->tree, file, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool compile(const struct build *build, const char *file, bool observed,
                    struct problem *problem)
{
    g_autofree char *source = g_build_filename(build->tree, file, NULL);
    g_autofree char *object = g_strconcat(source, ".o", NULL);
    g_autofree char *headers = g_strdup_printf("-I%s/model", build->tree);
    g_autofree char *names = g_strdup_printf("-fmacro-prefix-map=%s/=", build->tree);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)runtime_flags);
    g_strv_builder_add_many(words, headers, names, "-c", source, "-o", object,
                            observed ? NULL : "-fno-sanitize=thread", NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    g_string_append_printf(build->inputs, "%s\n", object);
    if (cc_command(CC_C, (const char *const *)arguments) == 0)
        return true;
    problem_set(problem, IN_FILE(build->patch.path), "with this patch, %s does not compile", file);
    return problem_remedy(problem, "see the messages above");
}

static bool compile_list(const struct build *build, bool observed, struct problem *problem)
{
    const char *list = g_tree_lookup(build->sources, observed ? "observed.txt" : "unobserved.txt");
    g_auto(GStrv) files = g_strsplit(list, "\n", -1);
    for (char **file = files; *file && **file; file++) {
        bool named = g_ptr_array_find_with_equal_func(build->files, *file, g_str_equal, NULL);
        if ((build->whole || named) && exists(build, *file) &&
            !compile(build, *file, observed, problem))
            return false;
    }
    return true;
}

/* A new file of the host's is bookkeeping, as nearly all of the host is. */
static bool compile_new_files(const struct build *build, struct problem *problem)
{
    for (guint i = 0; i < build->files->len; i++) {
        const char *file = build->files->pdata[i];
        guint first = 0;
        g_ptr_array_find_with_equal_func(build->files, file, g_str_equal, &first);
        bool is_new = first == i && !g_tree_lookup(build->sources, file) && exists(build, file);
        if (is_new && g_regex_match_simple("^model/(core|host|port/sim)/.*\\.c$", file, 0, 0) &&
            !compile(build, file, !g_str_has_prefix(file, "model/host/"), problem))
            return false;
    }
    return true;
}

/* The installed objects can be used only if the patch edits sources and nothing else: the host
 * takes the sizes of the core's structures from its headers. */
static bool compile_all(struct build *build, struct problem *problem)
{
    for (guint i = 0; i < build->files->len; i++) {
        const char *file = build->files->pdata[i];
        build->whole |= !g_str_has_suffix(file, ".c") || !exists(build, file);
    }
    if (!compile_list(build, true, problem) || !compile_list(build, false, problem) ||
        !compile_new_files(build, problem))
        return false;
    g_autofree char *archive = installed_path(ARCHIVE);
    if (!build->whole)
        g_string_append_printf(build->inputs, "%s\n", archive);
    return true;
}

static bool build_in(const char *tree, struct patch patch, const char *archive, GTree *sources,
                     struct problem *problem)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) inputs = g_string_new(NULL);
    g_autofree char *list = g_build_filename(tree, INPUTS, NULL);
    struct build build = {patch, tree, sources, files, .inputs = inputs};
    cache_remove(tree);
    if (archive)
        g_string_append_printf(inputs, "%s\n", archive);
    return write_sources(sources, tree, problem) && patch_apply(patch, tree, files, problem) &&
           (archive || compile_all(&build, problem)) &&
           file_write(list, inputs->str, inputs->len, problem);
}

/* False if there is no such build, or someone has removed a part of it. */
static bool add_inputs(const char *tree, GStrvBuilder *inputs)
{
    g_autofree char *list = g_build_filename(tree, INPUTS, NULL), *text = NULL;
    if (!g_file_get_contents(list, &text, NULL, NULL))
        return false;
    g_auto(GStrv) paths = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **path = paths; *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return false;
    g_strv_builder_addv(inputs, (const char **)paths);
    (void)g_utime(tree, NULL);
    return paths[0] != NULL;
}

bool patched_runtime_build(struct patch patch, const char *archive, GStrvBuilder *inputs,
                           GStrvBuilder *flags, struct problem *problem)
{
    g_autofree char *cache = cache_open(problem);
    g_autoptr(GTree) sources = g_tree_new_full(compare_paths, NULL, g_free, g_free);
    if (!cache || !read_sources("model", sources, problem) ||
        !read_sources("observed.txt", sources, problem) ||
        !read_sources("unobserved.txt", sources, problem))
        return false;
    g_autofree char *key = key_of(patch, archive, sources);
    g_autofree char *tree = g_strdup_printf("%s/%s.runtime", cache, key);
    g_autofree char *headers = g_strdup_printf("-I%s/model", tree);
    g_strv_builder_add(flags, headers);

    int lock = cache_lock(cache, key, problem);
    if (lock < 0)
        return false;
    bool built = add_inputs(tree, inputs) ||
                 (build_in(tree, patch, archive, sources, problem) && add_inputs(tree, inputs));
    close(lock);
    return built;
}
