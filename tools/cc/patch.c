#include "cc/patch.h"

#include "support/files.h"
#include "support/paths.h"

#include <stdlib.h>
#include <string.h>

enum { PATCH_BYTES_MAX = 16 << 20 };

#define HOW_TO_MAKE "make it with `git diff -- model/core model/host model/port`, or `diff -ru`"

char *patch_read(const char *path, struct problem *problem)
{
    size_t size = 0;
    g_autofree char *bytes = file_read_repeatably(path, PATCH_BYTES_MAX, &size, problem);
    g_autoptr(GBytes) utf8 = bytes ? utf8_from_bytes(path, bytes, size, problem) : NULL;
    if (!utf8)
        return NULL;
    const char *text = g_bytes_get_data(utf8, &size);
    if (size == 0 || g_utf8_validate_len(text, size, NULL))
        return g_strndup(size ? text : "", size);
    problem_set(problem, IN_FILE(path), "this patch is not UTF-8 text");
    problem_remedy(problem, HOW_TO_MAKE);
    return NULL;
}

/* The name in a "---" or "+++" line, from "model/" on; NULL if it is no file of the runtime. */
static char *runtime_file(const char *line)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "^.{4}(?:[^\\t]*/)?(model/(?:core|host|port)(?:/\\w[\\w.-]*)+)(?:\\s|$)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* What follows the name stays: a date of 1970 or /dev/null marks a file that comes or goes. */
static void rename_header(char **line, const char *file)
{
    if (g_str_has_prefix(*line + 4, "/dev/null"))
        return;
    g_autofree char *old = *line;
    *line = g_strdup_printf("%.4s%s%s", old, file, old + strcspn(old, "\t\r"));
}

static bool begins_file(char **lines)
{
    return g_str_has_prefix(lines[0], "--- ") && lines[1] && g_str_has_prefix(lines[1], "+++ ") &&
           lines[2] && g_str_has_prefix(lines[2], "@@ ");
}

/* Gives the diff with plain names in its headers and nothing else of git's, so that the patch
 * program changes the listed files and no others. Its lines keep their numbers. */
static char *list_files(struct patch patch, GPtrArray *files, struct problem *problem)
{
    g_auto(GStrv) lines = g_strsplit(patch.text, "\n", -1);
    for (uint32_t i = 0; lines[i]; i++) {
        struct place place = {patch.path, i + 1};
        if (g_str_has_prefix(lines[i], "rename from ") ||
            g_str_has_prefix(lines[i], "copy from ")) {
            problem_set(problem, place, "this patch renames or copies a file");
            problem_remedy(problem, "make it with `git diff --no-renames`");
            return NULL;
        }
        if (g_str_has_prefix(lines[i], "diff ") || g_str_has_prefix(lines[i], "Index:"))
            lines[i][0] = '\0';
        if (!begins_file(&lines[i]))
            continue;
        char *file = runtime_file(lines[i + 1]);
        file = file ? file : runtime_file(lines[i]);
        if (!file) {
            g_autofree char *name = g_strndup(lines[i + 1] + 4, strcspn(lines[i + 1] + 4, "\t\r"));
            problem_set(problem, place, "%s is not in model/core, model/host or model/port", name);
            problem_remedy(problem, HOW_TO_MAKE);
            return NULL;
        }
        g_ptr_array_add(files, file);
        rename_header(&lines[i], file);
        rename_header(&lines[i + 1], file);
    }
    if (files->len > 0)
        return g_strjoinv("\n", lines);
    problem_set(problem, IN_FILE(patch.path), "this is no unified diff, or it changes nothing");
    problem_remedy(problem, HOW_TO_MAKE);
    return NULL;
}

static bool refuse(struct patch patch, char *messages, struct problem *problem)
{
    g_autofree char *sources = installed_path("share/a5des/runtime");
    g_auto(GStrv) lines = g_strsplit(g_strstrip(messages), "\n", -1);
    g_autofree char *joined = g_strjoinv("; ", lines);
    problem_set(problem, IN_FILE(patch.path), "this patch does not apply: %s", joined);
    return problem_remedy(problem, "make it against the sources in %s", sources);
}

bool patch_apply(struct patch patch, const char *tree, GPtrArray *files, struct problem *problem)
{
    g_autofree char *diff = list_files(patch, files, problem);
    g_autofree char *input = g_build_filename(tree, "fault.patch", NULL);
    if (!diff || !file_write(input, diff, strlen(diff), problem))
        return false;
    const char *const command[] = {"patch",
                                   "--unified",
                                   "--strip=0",
                                   "--fuzz=0",
                                   "--forward",
                                   "--batch",
                                   "--reject-file=-",
                                   "--no-backup-if-mismatch",
                                   "--input=fault.patch",
                                   NULL};
    g_autofree char *output = NULL, *errors = NULL;
    int status = 0;
    if (!g_spawn_sync(tree, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &errors, &status, NULL)) {
        problem_set(problem, IN_FILE(patch.path), "cannot run the program \"patch\"");
        return problem_remedy(problem, "install it");
    }
    g_autofree char *messages = g_strconcat(output, errors, NULL);
    return status == 0 || refuse(patch, messages, problem);
}
