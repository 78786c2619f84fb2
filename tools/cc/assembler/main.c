/* The `as` that the compiler finds first under `a5des cc`. It marks its input (marks.h), and hands
 * that to the real assembler. */
#include "cc/assembler/marks.h"
#include "cc/flags.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_NOT_BUILT = 2 };

/* Gives whether it succeeded. With `quiet`, a failure prints nothing. */
static bool assemble(GPtrArray *command, const char *text, bool quiet)
{
    int input = memfd_create("assembly", 0);
    size_t size = strlen(text);
    g_autofree char *messages = NULL;
    int status = 0;
    if (input < 0 || pwrite(input, text, size, 0) != (ssize_t)size ||
        dup2(input, STDIN_FILENO) < 0 ||
        !g_spawn_sync(NULL, (char **)command->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL,
                      &messages, &status, NULL)) {
        messages = g_strdup("a5des: error: cannot run the assembler \"as\"\n  install binutils\n");
        status = EXIT_NOT_BUILT;
    }
    if (status == 0 || !quiet)
        (void)fputs(messages, stderr);
    return status == 0;
}

/* With its name, for the assembler's messages and for debug information. */
static char *read_input(const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path ? path : "/dev/stdin", &text, &size, NULL))
        return NULL;
    /* clang leaves zero bytes in its comments. */
    for (char *zero = text; (zero = memchr(zero, 0, size - (gsize)(zero - text)));)
        *zero = ' ';
    g_autofree char *name = g_strescape(path ? path : "{standard input}", NULL);
    return g_strdup_printf("# 1 \"%s\"\n%s", name, text);
}

int main(int argc, char **argv)
{
    static const char *const with_value[] = {"-o",   "-I",  "--defsym", "--debug-prefix-map",
                                             "--MD", "-MD", NULL};
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    const char *path = NULL;
    struct coverage coverage = {0};
    g_ptr_array_add(command, "as");
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], ASSEMBLER_UNOBSERVED) == 0)
            coverage.unobserved = true;
        else if (strcmp(argv[i], ASSEMBLER_RUNTIME) == 0)
            coverage.runtime = true;
        else if (argv[i][0] != '-' && !path && !g_strv_contains(with_value, argv[i - 1]))
            path = argv[i];
        else if (strcmp(argv[i], "-") != 0)
            g_ptr_array_add(command, argv[i]);
    }
    g_ptr_array_add(command, NULL);

    g_autofree char *text = read_input(path);
    if (!text) {
        (void)fprintf(stderr, "%s: error: cannot read this file\n", path ? path : "-");
        return EXIT_NOT_BUILT;
    }
    g_autofree char *marked = marks_insert(text, coverage);
    if (marked && assemble(command, marked, true))
        return 0;
    if (!assemble(command, text, false))
        return EXIT_NOT_BUILT;
    if (marked)
        (void)fputs("a5des: warning: the assembly in this file is not seen, because it no longer "
                    "assembles once its instructions are further apart\n"
                    "  look for a short jump, such as loop or jrcxz, or for .org\n",
                    stderr);
    return 0;
}
