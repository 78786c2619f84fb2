#include "cc/cc.h"

#include "cc/arguments.h"
#include "cc/cache.h"
#include "support/paths.h"

#include <errno.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

/* A build's key is a hash of its command and of its preprocessed sources, so the preprocessor runs
 * every time: nothing else knows which headers a source would get today. The cache holds
 * KEY.inputs, with the checksum of the guest and then the files that the linker read or looked for.
 * The guest's name is a hash of the key, that list and the state of those files. */
#define CACHE_FORMAT "a5des guest cache 2"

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

/* NULL if the file cannot be read. */
static char *checksum_of_file(const char *path)
{
    g_autofree char *content = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &content, &size, NULL))
        return NULL;
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)content, size);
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

static char **command_with(const struct build *build, const char *const *more)
{
    g_auto(GStrv) arguments = arguments_with(build, more);
    return cc_translate(build->prefix, CC_C, (const char *const *)arguments);
}

/* If the preprocessor fails, it is left to the compiler to say why. */
static void hash_preprocessed(GChecksum *hash, const struct build *build)
{
    g_auto(GStrv) command =
        command_with(build, (const char *const[]){"-E", "-fno-working-directory", NULL});
    /* A source that uses __TIME__ has not changed a second later. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SOURCE_DATE_EPOCH", "0", FALSE);
    g_autofree char *text = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &text, NULL, &status, NULL))
        return;
    g_checksum_update(hash, (const guchar *)&status, sizeof status);
    cache_hash_text(hash, text);

    g_autoptr(GRegex) assembler_input =
        g_regex_new("\\.inc(?:bin|lude)\\s+\\\\?\"([^\"\\\\]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(assembler_input, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *path = g_match_info_fetch(match, 1);
        cache_hash_file_state(hash, path);
    }
}

static char *build_key(const struct build *build)
{
    g_auto(GStrv) command = command_with(build, (const char *const[]){NULL});
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    cache_hash_text(hash, CACHE_FORMAT);
    cache_hash_text(hash, g_getenv("LIBRARY_PATH") ? g_getenv("LIBRARY_PATH") : "");
    for (char **word = command; *word; word++)
        cache_hash_word(hash, *word);
    hash_preprocessed(hash, build);
    return g_strndup(g_checksum_get_string(hash), 32);
}

static char *guest_for_inputs(const struct build *build, const char *inputs)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    cache_hash_text(hash, build->key);
    cache_hash_text(hash, inputs);
    g_auto(GStrv) lines = g_strsplit(inputs, "\n", -1);
    for (char **path = lines; *path; path++)
        cache_hash_file_state(hash, *path);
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
    g_autofree char *checksum = checksum_of_file(guest);
    if (!checksum || !g_str_has_prefix(inputs, checksum))
        return NULL;
    (void)g_utime(guest, NULL);
    (void)g_utime(list, NULL);
    return g_steal_pointer(&guest);
}

/* Each file that a -l could come to mean, if one were put into a folder that is searched first. */
static void list_library_places(const struct build *build, GString *inputs)
{
    g_auto(GStrv) command = command_with(build, (const char *const[]){NULL});
    g_autoptr(GPtrArray) folders = g_ptr_array_new(), names = g_ptr_array_new();
    for (const char *const *word = (const char *const *)command; *word;
         word += arguments_width(word)) {
        bool is_folder = g_str_has_prefix(*word, "-L");
        if (is_folder || g_str_has_prefix(*word, "-l"))
            g_ptr_array_add(is_folder ? folders : names,
                            (char *)(arguments_width(word) == 2 ? word[1] : *word + 2));
    }
    for (guint i = 0; i < folders->len * names->len; i++) {
        const char *folder = folders->pdata[i / names->len], *name = names->pdata[i % names->len];
        if (*name == ':')
            g_string_append_printf(inputs, "%s/%s\n", folder, name + 1);
        else
            g_string_append_printf(inputs, "%s/lib%s.so\n%s/lib%s.a\n", folder, name, folder, name);
    }
}

/* The linker's rules end with a line "FILE:" for each file. The compiler's objects are gone. Gives
 * false if a file has changed since `began_us`, and so perhaps after it was read. */
static bool list_linked_files(const char *rules_path, gint64 began_us, GString *inputs)
{
    g_autofree char *rules = NULL;
    bool steady = g_file_get_contents(rules_path, &rules, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(steady ? rules : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *path =
            g_str_has_suffix(*line, ":") ? g_strndup(*line, strlen(*line) - 1) : NULL;
        GStatBuf status;
        if (!path || g_stat(path, &status) != 0)
            continue;
        g_string_append_printf(inputs, "%s\n", path);
        steady &= status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 < began_us;
    }
    return steady;
}

static char *compile(const struct build *build, struct problem *problem)
{
    g_autofree char *partial = cache_file(build, "partial");
    g_autofree char *list = cache_file(build, "inputs");
    g_autofree char *rules = cache_file(build, "rules");
    g_autofree char *rules_flag = g_strconcat("--dependency-file=", rules, NULL);
    g_auto(GStrv) arguments =
        arguments_with(build, (const char *const[]){"-o", partial, "-Xlinker", rules_flag, NULL});
    gint64 began_us = g_get_real_time();
    bool built = cc_run(build->prefix, CC_C, (const char *const *)arguments) == 0;
    g_autofree char *checksum = built ? checksum_of_file(partial) : NULL;
    g_autoptr(GString) inputs = g_string_new(checksum);
    bool steady = list_linked_files(rules, began_us, g_string_append_c(inputs, '\n'));
    (void)g_unlink(rules);
    if (!checksum) {
        problem_set(problem, NOWHERE, "this program could not be built");
        problem_remedy(problem, "see the messages above");
        return NULL;
    }
    list_library_places(build, inputs);
    g_autofree char *guest = guest_for_inputs(build, inputs->str);
    g_autofree char *key_now = build_key(build);
    if (strcmp(build->key, key_now) != 0) {
        problem_set(problem, NOWHERE, "a source changed during the build");
        problem_remedy(problem, "run the command again");
    } else if (g_rename(partial, guest) != 0 ||
               !g_file_set_contents(list, steady ? inputs->str : "", -1, NULL)) {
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
    int lock = cache_lock(build->folder, build->key, problem);
    if (lock < 0)
        return NULL;
    char *guest = find_built(build);
    if (!guest) {
        cache_remove_unused(build->folder);
        guest = compile(build, problem);
    }
    close(lock);
    return guest;
}

static bool gather_arguments(struct build *build, const char *const *flags, struct problem *problem)
{
    g_ptr_array_add(build->arguments, g_strdup("-O1"));
    for (const char *const *flag = flags; flag && *flag; flag++)
        g_ptr_array_add(build->arguments, g_strdup(*flag));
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
    /* The linker takes from an archive only what the files before it lack. */
    for (const char *const *word = flags; word && *word; word += arguments_width(word))
        if (g_str_has_prefix(*word, "-l") || (**word != '-' && g_str_has_suffix(*word, ".a")))
            for (int i = 0; i < arguments_width(word); i++)
                g_ptr_array_add(build->arguments, g_strdup(word[i]));
    return true;
}

char *cc_build_cached(const char *const *sources, const char *const *flags, struct problem *problem)
{
    g_autofree char *prefix = installed_path(".");
    g_autofree char *folder = cache_open(problem);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    /* The C driver compiles each source by its ending, and C++ is always linked in. */
    struct build build = {
        .sources = sources, .prefix = prefix, .folder = folder, .arguments = arguments};
    if (!folder || !gather_arguments(&build, flags, problem))
        return NULL;

    /* One command runs one build throughout, however many of its runs name it. */
    static GData *known;
    g_auto(GStrv) words = arguments_with(&build, (const char *const[]){NULL});
    g_autofree char *request = g_strjoinv("\n", words);
    char *guest = g_datalist_get_data(&known, request);
    if (!guest) {
        g_autofree char *key = build_key(&build);
        build.key = key;
        guest = find_built(&build);
        guest = guest ? guest : compile_once(&build, problem);
        g_datalist_set_data(&known, request, guest);
    }
    return g_strdup(guest);
}
