#include "cc/arguments.h"

#include <glib.h>
#include <string.h>

int arguments_width(const char *const *word)
{
    static const char *const flags[] = {
        "-o",        "-x",        "-I",       "-L",          "-D",
        "-U",        "-l",        "-MF",      "-MT",         "-MQ",
        "-include",  "-imacros",  "-isystem", "-iquote",     "-idirafter",
        "-isysroot", "-Xlinker",  "-Xclang",  "-Xassembler", "-mllvm",
        "--param",   "-u",        "-z",       "-T",          "-Xpreprocessor",
        "-target",   "--sysroot", "-B",       "-e",          NULL};
    return word[1] && g_strv_contains(flags, word[0]) ? 2 : 1;
}

struct request arguments_classify(const char *const *arguments)
{
    static const char *const early_stops[] = {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only",
                                              NULL};
    struct request request = {0};
    bool stops_early = false;
    for (const char *const *word = arguments; *word; word += arguments_width(word)) {
        const char *value = arguments_width(word) == 2 ? word[1] : "";
        bool precompiles = strcmp(*word, "-x") == 0 && g_str_has_suffix(value, "-header");
        if (precompiles || g_strv_contains(early_stops, *word))
            stops_early = true;
        else if (g_str_has_prefix(*word, "-o"))
            request.output = *value ? value : *word + 2;
        else if (strcmp(*word, "-shared") == 0)
            request.library = true;
        else if (strcmp(*word, "-fno-sanitize=thread") == 0 ||
                 strcmp(*word, "-fno-sanitize=all") == 0)
            request.unobserved = true;
        else if ((*word)[0] != '-' || (*word)[1] == '\0')
            request.has_input = true;
    }
    request.links = request.has_input && !stops_early;
    return request;
}
