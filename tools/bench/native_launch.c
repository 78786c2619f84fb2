/* Writes down what it takes to run a scenario's process on real threads.
 *
 *     native-launch SCENARIO FOLDER [NAME=VALUE...]
 *
 * The folder gets `program` (the native runtime's name, or nothing), `sources`, `flags` and
 * `arguments`, one word a line, and the compiled `workload`. The status is 1, and nothing is
 * written, for a scenario with several processes or a patch file. */
#include "input/scenario/scenario.h"
#include "support/files.h"

#include <stdio.h>

static bool write_lines(const char *folder, const char *name, const char *const *lines,
                        struct problem *problem)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *lines != NULL; lines++)
        g_string_append_printf(text, "%s\n", *lines);
    return file_write(path, text->str, text->len, problem);
}

static bool write_launch(const struct scenario *scenario, const char *folder,
                         struct problem *problem)
{
    const struct scenario_process *process = &scenario->cases[0].processes[0];
    const struct scenario_guest *guest = &scenario->guests[process->guest];
    g_autofree char *program = g_strjoin("-", "a5des-native", guest->fault, NULL);
    g_autofree char *workload_path = g_build_filename(folder, "workload", NULL);
    size_t size = 0;
    const void *workload = process->workload ? g_bytes_get_data(process->workload, &size) : "";
    return write_lines(folder, "program",
                       (const char *[]){guest->is_runtime ? program : NULL, NULL}, problem) &&
           write_lines(folder, "sources", guest->sources, problem) &&
           write_lines(folder, "flags", guest->flags, problem) &&
           write_lines(folder, "arguments", process->argv + 1, problem) &&
           file_write(workload_path, workload, size, problem);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        (void)fputs("usage: native-launch SCENARIO FOLDER [NAME=VALUE...]\n", stderr);
        return EXIT_BAD_INPUT;
    }
    struct problem problem;
    struct scenario *scenario = scenario_load(argv[1], (const char *const *)argv + 3, &problem);
    if (scenario == NULL)
        return problem_report(&problem);
    int status = 1;
    if (scenario->case_count == 1 && scenario->cases[0].process_count == 1 &&
        !scenario->guests[0].patch)
        status = write_launch(scenario, argv[2], &problem) ? 0 : problem_report(&problem);
    scenario_free(scenario);
    return status;
}
