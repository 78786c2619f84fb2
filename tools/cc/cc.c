#include "cc/cc.h"

#include "support/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <utime.h>

/* The cache holds, for each build command, KEY.inputs, which lists the files that the compiler
 * read when it last ran. The guest's name is a hash of the command and those files' content. */
#define CACHE_FORMAT "a5des guest cache 1"
enum { CACHE_UNUSED_SECONDS_MAX = 30 * 24 * 3600 };

struct build {
    const char *const *sources;
    char *prefix, *folder, *key;
    GPtrArray *arguments; /* flags, then sources */
};

int cc_command(enum cc_language language, const char *const *arguments)
{
    g_autofree char *prefix = installed_path(".");
    return cc_run(prefix, language, arguments);
}

static bool is_cxx_source(const char *path)
{
    static const char *const endings[] = {".cpp", ".cc", ".cxx", ".c++", ".C", NULL};
    const char *ending = strrchr(path, '.');
    return ending && g_strv_contains(endings, ending);
}

bool cc_is_source(const char *path)
{
    return g_str_has_suffix(path, ".c") || is_cxx_source(path);
}

static char *open_cache(struct problem *problem)
{
    const char *chosen = g_getenv("A5DES_CACHE");
    bool is_chosen = chosen && *chosen;
    char *folder = is_chosen ? g_canonicalize_filename(chosen, NULL)
                             : g_build_filename(g_get_user_cache_dir(), "a5des", NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0)
        return folder;
    if (!is_chosen) {
        /* Containers often have no home. Code is run from here, so it must be ours alone. */
        g_autofree char *spare = g_strdup_printf("%s/a5des-cache-%u", g_get_tmp_dir(), getuid());
        GStatBuf status;
        if ((g_mkdir(spare, 0700) == 0 || errno == EEXIST) && g_lstat(spare, &status) == 0 &&
            S_ISDIR(status.st_mode) && status.st_uid == getuid() && !(status.st_mode & 077)) {
            g_free(folder);
            return g_steal_pointer(&spare);
        }
    }
    problem_set(problem, IN_FILE(folder),
                "cannot write to this folder, where built guests are kept");
    problem_remedy(problem, "set A5DES_CACHE to a folder that you can write to");
    g_free(folder);
    return NULL;
}

static void hash_text(GChecksum *hash, const char *text)
{
    g_checksum_update(hash, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool hash_file(GChecksum *hash, const char *path)
{
    g_autofree char *content = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &content, &size, NULL))
        return false;
    g_checksum_update(hash, (const guchar *)&size, sizeof size);
    g_checksum_update(hash, (const guchar *)content, (gssize)size);
    return true;
}

/* The build's arguments followed by `more`, for g_strfreev. */
static char **arguments_with(const struct build *build, const char *const *more)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < build->arguments->len; i++)
        g_strv_builder_add(words, build->arguments->pdata[i]);
    g_strv_builder_addv(words, (const char **)more);
    return g_strv_builder_end(words);
}

static char *command_key(const struct build *build)
{
    g_auto(GStrv) arguments = arguments_with(build, (const char *const[]){NULL});
    g_auto(GStrv) command = cc_translate(build->prefix, CC_C, (const char *const *)arguments);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    hash_text(hash, CACHE_FORMAT);
    for (char **word = command; *word; word++)
        hash_text(hash, *word);

    g_autofree char *compiler = g_find_program_in_path(command[0]);
    GStatBuf status;
    if (compiler && g_stat(compiler, &status) == 0) {
        g_checksum_update(hash, (const guchar *)&status.st_size, sizeof status.st_size);
        g_checksum_update(hash, (const guchar *)&status.st_mtime, sizeof status.st_mtime);
    }
    g_autofree char *archive = g_build_filename(build->prefix, CC_SUPPORT_ARCHIVE, NULL);
    hash_file(hash, archive);
    return g_strndup(g_checksum_get_string(hash), 32);
}

/* NULL if one of the files, given a line each, has gone. */
static char *guest_for_inputs(const struct build *build, const char *inputs)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    hash_text(hash, build->key);
    for (const char *const *source = build->sources; *source; source++)
        if (!hash_file(hash, *source))
            return NULL;
    g_auto(GStrv) paths = g_strsplit(inputs, "\n", -1);
    for (char **path = paths; *path; path++)
        if (**path && !hash_file(hash, *path))
            return NULL;
    g_autofree char *name = g_path_get_basename(build->sources[0]);
    return g_strdup_printf("%s/%.32s-%.100s.so", build->folder, g_checksum_get_string(hash), name);
}

static char *cache_file(const struct build *build, const char *ending)
{
    return g_strdup_printf("%s/%s.%s", build->folder, build->key, ending);
}

static char *find_built(const struct build *build)
{
    g_autofree char *list = cache_file(build, "inputs");
    g_autofree char *inputs = NULL;
    if (!g_file_get_contents(list, &inputs, NULL, NULL))
        return NULL;
    g_autofree char *guest = guest_for_inputs(build, inputs);
    if (!guest || g_utime(guest, NULL) != 0)
        return NULL;
    (void)g_utime(list, NULL);
    return g_steal_pointer(&guest);
}

/* The prerequisites of make rules whose target is "guest", a line each. */
static char *parse_rules(const char *rules)
{
    GString *inputs = g_string_new(NULL);
    for (const char *at = rules; *at; at++) {
        if ((at == rules || at[-1] == '\n') && g_str_has_prefix(at, "guest:"))
            at += strlen("guest:") - 1;
        else if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || g_str_has_prefix(at, "$$"))
            g_string_append_c(inputs, *++at);
        else if (at[0] != '\\' || at[1] != '\n')
            g_string_append_c(inputs, *at == ' ' ? '\n' : *at);
    }
    return g_string_free(inputs, FALSE);
}

/* Gives "" when the preprocessor fails, and leaves it to the compiler to say why. */
static char *list_inputs(const struct build *build)
{
    g_auto(GStrv) arguments =
        arguments_with(build, (const char *const[]){"-MM", "-MT", "guest", NULL});
    g_auto(GStrv) command = cc_translate(build->prefix, CC_C, (const char *const *)arguments);
    g_autofree char *rules = NULL;
    int status = 0;
    bool ran = g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &rules, NULL, &status, NULL);
    return parse_rules(ran && status == 0 ? rules : "");
}

static bool is_cache_entry(const char *name)
{
    return g_regex_match_simple("^[0-9a-f]{32}(-.*\\.so|\\.(inputs|lock|partial))$", name, 0, 0);
}

static void remove_unused(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    gint64 oldest = g_get_real_time() / G_USEC_PER_SEC - CACHE_UNUSED_SECONDS_MAX;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0 && status.st_mtime < oldest && is_cache_entry(name))
            (void)g_unlink(path);
    }
}

static char *compile(const struct build *build, struct problem *problem)
{
    g_autofree char *partial = cache_file(build, "partial");
    g_autofree char *list = cache_file(build, "inputs");
    g_autofree char *inputs = list_inputs(build);
    g_autofree char *guest = guest_for_inputs(build, inputs);
    g_auto(GStrv) arguments = arguments_with(build, (const char *const[]){"-o", partial, NULL});
    if (cc_run(build->prefix, CC_C, (const char *const *)arguments) != 0) {
        problem_set(problem, NOWHERE, "this program could not be built");
        problem_remedy(problem, "see the messages above");
        return NULL;
    }
    g_autofree char *guest_now = guest_for_inputs(build, inputs);
    if (!guest || g_strcmp0(guest, guest_now) != 0) {
        problem_set(problem, NOWHERE, "a source changed during the build");
        problem_remedy(problem, "run the command again");
    } else if (g_rename(partial, guest) != 0 || !g_file_set_contents(list, inputs, -1, NULL)) {
        problem_set(problem, IN_FILE(build->folder), "cannot keep a guest here: %s",
                    g_strerror(errno));
        problem_remedy(problem, "set A5DES_CACHE to a folder that has room");
    } else {
        return g_steal_pointer(&guest);
    }
    (void)g_unlink(partial);
    return NULL;
}

/* Of several processes that want one guest, one builds it while the others wait. */
static char *compile_once(const struct build *build, struct problem *problem)
{
    g_autofree char *path = cache_file(build, "lock");
    int lock = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    char *guest = NULL;
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) != 0) {
        problem_set(problem, IN_FILE(path), "cannot lock this file: %s", g_strerror(errno));
        problem_remedy(problem, "set A5DES_CACHE to a folder on a local disk");
    } else {
        guest = find_built(build);
        if (!guest) {
            remove_unused(build->folder);
            guest = compile(build, problem);
        }
    }
    if (lock >= 0)
        close(lock);
    return guest;
}

static bool gather_arguments(struct build *build, const char *const *flags, struct problem *problem)
{
    g_ptr_array_add(build->arguments, g_strdup("-O1"));
    for (; flags && *flags; flags++)
        g_ptr_array_add(build->arguments, g_strdup(*flags));
    for (const char *const *source = build->sources; *source; source++) {
        if (access(*source, R_OK) != 0)
            return problem_set(problem, IN_FILE(*source), "cannot read this source: %s",
                               g_strerror(errno));
        char *absolute = g_canonicalize_filename(*source, NULL);
        g_autofree char *folder = g_path_get_dirname(absolute);
        /* An assertion's text holds __FILE__, which must not depend on where the source lies. */
        g_ptr_array_add(build->arguments, g_strdup_printf("-fmacro-prefix-map=%s/=", folder));
        g_ptr_array_add(build->arguments, absolute);
    }
    return true;
}

char *cc_build_cached(const char *const *sources, const char *const *flags, struct problem *problem)
{
    g_autofree char *prefix = installed_path(".");
    g_autofree char *folder = open_cache(problem);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    /* The C driver compiles each source by its ending, and C++ is always linked in. */
    struct build build = {
        .sources = sources, .prefix = prefix, .folder = folder, .arguments = arguments};
    if (!folder || !gather_arguments(&build, flags, problem))
        return NULL;
    g_autofree char *key = command_key(&build);
    build.key = key;
    char *guest = find_built(&build);
    return guest ? guest : compile_once(&build, problem);
}
