#include "cc/exports.h"

#include "cc/arguments.h"
#include "cc/libraries.h"

#include <string.h>
#include <unistd.h>

static const char replaceable[] =
    /* The loader replaces these: see import_replaces_definition. */
    "__a5des_*; __tsan_*; a5des_*; Annotate*; _ZNSt13random_device*; _ZNKSt13random_device*;\n"
    /* A process must use one copy of all in the C++ library that keeps state: the first. */
    "__cxa_*; __gxx_personality_v0; _ZN10__cxxabiv1*; _Zn[wa]m*; _Zd[la]Pv*; _ZSt*_new_handler*;\n"
    "_ZSt*terminate*; _ZSt*unexpected*; _ZSt3cin; _ZSt4cout; _ZSt4cerr; _ZSt4clog; _ZSt4wcin;\n"
    "_ZSt5wcout; _ZSt5wcerr; _ZSt5wclog; _ZNSt8ios_base*; _ZNSt6locale*; _ZNKSt6locale*;\n"
    "_ZNSt*2idE; _ZGVNSt*2idE; _ZNS[sb]*_S_empty_rep_storageE; _ZNSt3_V2*_categoryEv;\n"
    "_ZSt*_categoryv; _ZSt*__once_call*; __once_proxy; _ZNSt10_Sp_locker*; _ZNSt3pmr*_resourceE*;\n"
    "GOMP_*; omp_*;\n";

/* Natively the C library's use of these exports a program's own. */
static const char allocator[] = "malloc; calloc; realloc; free; aligned_alloc; memalign; "
                                "posix_memalign; malloc_usable_size;\n";

struct link {
    struct request request;
    GPtrArray *words;
    GPtrArray *temporaries;
    GString *archives;     /* the user's, each after a colon */
    GString *also_exports; /* patterns */
    const char *pending;   /* the linker's flag that awaits its value, or NULL */
    bool has_script, exports_all, binds_locally;
    GError *error;
};

/* Gives its path, which lasts as long as the link. */
static const char *write_script(struct link *link, const char *text)
{
    char *path = NULL;
    int descriptor = link->error ? -1 : g_file_open_tmp("a5des-XXXXXX.map", &path, &link->error);
    if (descriptor < 0)
        return "";
    close(descriptor);
    g_ptr_array_add(link->temporaries, path);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &link->error);
    return path;
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* The script without its comments, for g_free; NULL leaves it to the linker to complain. */
static char *read_script(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? replace(text, "/\\*.*?\\*/|#[^\n]*", " ")
                                                        : NULL;
}

static char *widen_version_script(struct link *link, const char *path)
{
    g_autofree char *text = link->has_script ? NULL : read_script(path);
    link->has_script = true;
    if (!text)
        return g_strdup(path);
    g_autofree char *opening = g_strconcat("\\1 global: ", replaceable, NULL);
    g_autofree char *wider = replace(text, "^([^{]*\\{)(\\s*global\\s*:)?", opening);
    return g_strdup(write_script(link, wider));
}

/* Gives the value that takes its place, for g_free. */
static char *take_value(struct link *link, const char *flag, const char *value)
{
    if (strcmp(flag, "version-script") == 0)
        return widen_version_script(link, value);
    if (strcmp(flag, "exclude-libs") == 0 && strcmp(value, "ALL") == 0)
        return g_strconcat("none.a", link->archives->str, NULL);
    if (strcmp(flag, "export-dynamic-symbol") == 0)
        g_string_append_printf(link->also_exports, "%s;\n", value);
    g_autofree char *list = g_str_has_suffix(flag, "-list") ? read_script(value) : NULL;
    if (list) {
        g_autofree char *patterns = replace(list, "^[^{]*\\{(.*)\\}\\s*;\\s*$", "\\1");
        g_string_append(link->also_exports, patterns);
    }
    return g_strdup(value);
}

/* Notes one of the linker's own words, and gives what takes its place, for g_free. */
static char *take_linker_word(struct link *link, const char *word)
{
    static const char *const with_values[] = {"version-script", "exclude-libs", "dynamic-list",
                                              "export-dynamic-symbol",
                                              "export-dynamic-symbol-list"};
    if (link->pending)
        return take_value(link, g_steal_pointer(&link->pending), word);
    const char *flag = word + strspn(word, "-");
    if (flag == word)
        return g_strdup(word);
    link->exports_all |= strcmp(flag, "E") == 0 || strcmp(flag, "export-dynamic") == 0;
    link->binds_locally |=
        g_str_has_prefix(flag, "Bsymbolic") || g_str_has_prefix(flag, "dynamic-list");
    for (size_t i = 0; i < G_N_ELEMENTS(with_values); i++) {
        if (!g_str_has_prefix(flag, with_values[i]))
            continue;
        const char *rest = flag + strlen(with_values[i]);
        if (*rest == '\0')
            link->pending = with_values[i];
        if (*rest == '=') {
            g_autofree char *value = take_value(link, with_values[i], rest + 1);
            return g_strdup_printf("--%s=%s", with_values[i], value);
        }
    }
    return g_strdup(word);
}

static void add_for_linker(struct link *link, char *word)
{
    g_ptr_array_add(link->words, g_strdup("-Xlinker"));
    g_ptr_array_add(link->words, word);
}

static void take_argument(struct link *link, const char *const *word)
{
    if (g_str_has_prefix(*word, "-Wl,")) {
        g_auto(GStrv) parts = g_strsplit(*word + strlen("-Wl,"), ",", -1);
        for (char **part = parts; *part; part++)
            add_for_linker(link, take_linker_word(link, *part));
    } else if (strcmp(*word, "-Xlinker") == 0 && word[1]) {
        add_for_linker(link, take_linker_word(link, word[1]));
    } else {
        link->exports_all |= strcmp(*word, "-rdynamic") == 0;
        for (int i = 0; i < arguments_width(word); i++)
            g_ptr_array_add(link->words, g_strdup(word[i]));
    }
}

static void list_archives(const char *const *arguments, GString *archives)
{
    for (const char *const *word = arguments; *word; word += arguments_width(word)) {
        g_autofree char *name = g_path_get_basename(*word);
        if (g_str_has_prefix(*word, "-l") && strcmp(*word, "-lstdc++") != 0)
            g_string_append_printf(archives, ":lib%s.a",
                                   arguments_width(word) == 2 ? word[1] : *word + 2);
        else if (g_str_has_suffix(name, ".a"))
            g_string_append_printf(archives, ":%s", name);
    }
}

static void add_script(struct link *link, const char *flag, const char *text)
{
    add_for_linker(link, g_strconcat(flag, write_script(link, text), NULL));
}

/* As the linker does for a program: what its libraries name, and what the user asks for. */
static void export_from_program(struct link *link, const GPtrArray *library_names)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "{ global: %s%s%s", replaceable, allocator, link->also_exports->str);
    for (guint i = 0; i < library_names->len; i++)
        if (strcmp(library_names->pdata[i], "main") != 0)
            g_string_append_printf(script, "\"%s\";\n", (const char *)library_names->pdata[i]);
    g_string_append(script, "local: *; };\n");
    add_script(link, "--version-script=", script->str);
    /* Of the names, it defines only a few. */
    add_for_linker(link, g_strdup("--undefined-version"));
}

static void add_own_words(struct link *link, const char *const *arguments)
{
    struct linked_libraries libraries = libraries_find(arguments);
    if (!link->request.library && !link->exports_all && !link->has_script)
        export_from_program(link, libraries.names);
    if (link->binds_locally) {
        g_autofree char *list = g_strdup_printf("{ %s };\n", replaceable);
        add_script(link, "--export-dynamic-symbol-list=", list);
    }
    /* So a guest runs where it was built, with no LD_LIBRARY_PATH. The user's own paths lead. */
    for (guint i = 0; i < libraries.folders->len; i++) {
        const char *output = link->request.output ? link->request.output : "a.out";
        add_for_linker(link, g_strdup("-rpath"));
        add_for_linker(link, libraries_run_path(output, libraries.folders->pdata[i]));
    }
    libraries_clear(&libraries);
}

char **exports_arrange(const char *const *arguments, GPtrArray *temporaries, GError **error)
{
    g_autoptr(GString) archives = g_string_new(NULL);
    g_autoptr(GString) also_exports = g_string_new(NULL);
    struct link link = {.request = arguments_classify(arguments),
                        .words = g_ptr_array_new_with_free_func(g_free),
                        .temporaries = temporaries,
                        .archives = archives,
                        .also_exports = also_exports};
    list_archives(arguments, archives);
    for (const char *const *word = arguments; *word; word += arguments_width(word))
        take_argument(&link, word);
    add_own_words(&link, arguments);
    g_ptr_array_add(link.words, NULL);
    if (link.error)
        g_propagate_error(error, link.error);
    return (char **)g_ptr_array_free(link.words, link.error != NULL);
}
