#include "cc/driver.h"

#include "cc/arguments.h"
#include "cc/exports.h"
#include "cc/flags.h"
#include "cc/unseen.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_NOT_BUILT = 2 };

static const char *const link_flags[] = {
    "-shared",
    /* Keeps the sanitizer's runtime out. */
    "-nodefaultlibs", "-Wl,--build-id=none,-z,now,-z,relro,-z,noexecstack,--eh-frame-hdr",
    "-Wl,-u,__a5des_link_start,-u,__a5des_link_thread_exit,-u,__a5des_link_abort",
    "-Wl,-u,__a5des_link_ctype",
    /* See dlopen.c, exceptions.c and future.cpp in runtime/. */
    "-Wl,--wrap=dlopen,--wrap=__cxa_end_catch",
    "-Wl,--wrap=_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv",
    "-Wl,--wrap=_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", NULL};

/* A program also gets an entry point, so that build tools and configure-time probes can run it,
 * and its missing symbols are errors, as those probes expect. */
static const char *const program_flags[] = {"-l:Scrt1.o", "-Wl,-e,_start,-z,defs,--gc-sections",
                                            NULL};

static const char *const library_flags[] = {"-Wl,-u,__a5des_link_library", NULL};

/* The C++ library is linked in, so that its calls to the system become the guest's own. */
static const char *const libraries[] = {"-l:libstdc++.a",
                                        "-lgcc",
                                        "-lgcc_eh",
                                        "-Wl,--end-group",
                                        "-Wl,--as-needed",
                                        "-latomic",
                                        "-lm",
                                        "-lc",
                                        NULL};

/* Other ways to instrument or to link, which a guest cannot have as well; and the compiler's own
 * libraries, which must not come before ours. libtool repeats those that it has seen us pass. */
static bool is_dropped(const char *flag)
{
    return g_regex_match_simple(
        "^(-static|-static-pie|-pie|-no-pie|-rdynamic|-s)$|^-f(sanitize|tls-model)=|"
        "^-mtls-dialect=|/libg?omp\\.so$|"
        "^-l(stdc\\+\\+|:libstdc\\+\\+\\.a|gcc(_eh|_s)?|c|g?omp|(t|a|ub)san)$",
        flag, 0, 0);
}

static void add_all(GPtrArray *command, const char *const *words)
{
    for (; *words; words++)
        g_ptr_array_add(command, g_strdup(*words));
}

/* Gives whether the compiler is clang. It may be several words, as in "ccache gcc". */
static bool add_compiler(GPtrArray *command, enum cc_language language)
{
    const char *chosen = g_getenv(language == CC_C ? "A5DES_CC" : "A5DES_CXX");
    g_auto(GStrv) words = NULL;
    if (!chosen || !g_shell_parse_argv(chosen, NULL, &words, NULL)) {
        g_ptr_array_add(command, g_strdup(language == CC_C ? "gcc" : "g++"));
        return false;
    }
    add_all(command, (const char *const *)words);
    return strstr(chosen, "clang") != NULL;
}

static void add_defaults(GPtrArray *command, const char *prefix)
{
    add_all(command, default_flags);
    g_ptr_array_add(command, g_strdup_printf("-B%s/" CC_ASSEMBLER_FOLDER "/", prefix));
}

static void add_users_arguments(GPtrArray *command, const char *const *arguments)
{
    for (const char *const *word = arguments; *word; word += arguments_width(word))
        for (int i = 0; i < arguments_width(word) && !is_dropped(*word); i++)
            g_ptr_array_add(command, g_strdup(word[i]));
}

/* These precede the user's files, so that the start-up code can draw main out of an archive. */
static void add_link(GPtrArray *command, bool library)
{
    add_all(command, link_flags);
    add_all(command, library ? library_flags : program_flags);
}

/* The support archive follows all of the user's code: see runtime/start.c. */
static void add_libraries(GPtrArray *command, const char *prefix)
{
    /* For -lruntime. The user's own folders come first. */
    g_ptr_array_add(command, g_strdup_printf("-L%s/lib/a5des/guests", prefix));
    add_all(command, (const char *const[]){"-Wl,--start-group", "-Xlinker", NULL});
    g_ptr_array_add(command, g_build_filename(prefix, CC_SUPPORT_ARCHIVE, NULL));
    add_all(command, libraries);
}

char **cc_translate(const char *prefix, enum cc_language language, const char *const *arguments)
{
    struct request request = arguments_classify(arguments);
    GPtrArray *command = g_ptr_array_new();
    bool clang = add_compiler(command, language);
    if (request.has_input)
        add_defaults(command, prefix);
    if (request.links)
        add_link(command, request.library);
    add_users_arguments(command, arguments);
    if (request.has_input) {
        add_all(command, forced_flags);
        add_all(command, clang ? clang_flags : gcc_flags);
        g_ptr_array_add(command, g_strdup_printf("-I%s/include/a5des", prefix));
        g_ptr_array_add(command, g_strdup_printf("-I%s/include", prefix));
        if (request.unobserved)
            add_all(command, unobserved_flags);
    }
    if (request.links)
        add_libraries(command, prefix);
    g_ptr_array_add(command, NULL);
    return (char **)g_ptr_array_free(command, FALSE);
}

static int run_compiler(const char *prefix, enum cc_language language, const char *const *arguments)
{
    g_auto(GStrv) command = cc_translate(prefix, language, arguments);
    g_autoptr(GError) error = NULL;
    int status = 0;
    /* Open descriptors may be make's job server. */
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (!g_spawn_sync(NULL, command, NULL, flags, NULL, NULL, NULL, NULL, &status, &error)) {
        (void)fprintf(stderr,
                      "a5des: error: cannot run the compiler \"%s\"\n"
                      "  install it, or name another in %s\n",
                      command[0], language == CC_C ? "A5DES_CC" : "A5DES_CXX");
        return EXIT_NOT_BUILT;
    }
    return status == 0 ? 0 : EXIT_NOT_BUILT;
}

int cc_run(const char *prefix, enum cc_language language, const char *const *arguments)
{
    if (!arguments_classify(arguments).links)
        return run_compiler(prefix, language, arguments);
    g_autoptr(GPtrArray) temporaries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) arranged = exports_arrange(arguments, temporaries, &error);
    int status = EXIT_NOT_BUILT;
    if (arranged)
        status = run_compiler(prefix, language, (const char *const *)arranged);
    else
        (void)fprintf(stderr, "a5des: error: %s\n  set TMPDIR to a folder that you can write to\n",
                      error->message);
    for (guint i = 0; i < temporaries->len; i++)
        (void)remove(temporaries->pdata[i]);
    const char *output = arguments_classify(arguments).output;
    if (status == 0)
        unseen_warn(output ? output : "a.out");
    return status;
}
