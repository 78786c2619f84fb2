/* SimGrid aborts on a platform that it dislikes, so a child tries the file first. */
#include "engine/engine.h"
#include "input/platform/platform.h"
#include "support/files.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIAL_CPU_SECONDS_MAX = 20, LOG_BYTES_MAX = 16 << 20 };

struct memory_file {
    int fd;
    char path[sizeof "/proc/self/fd/2147483647"];
};

static bool memory_file_open(struct memory_file *file, const char *text)
{
    size_t size = strlen(text);
    file->fd = memfd_create("platform", MFD_CLOEXEC);
    g_snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
    return file->fd >= 0 && write(file->fd, text, size) == (ssize_t)size;
}

static _Noreturn void try_in_child(const char *path, int log_fd)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){TRIAL_CPU_SECONDS_MAX, TRIAL_CPU_SECONDS_MAX});
    for (const int *fatal = (const int[]){SIGABRT, SIGSEGV, SIGFPE, 0}; *fatal; fatal++)
        signal(*fatal, SIG_DFL);
    dup2(log_fd, STDOUT_FILENO);
    dup2(log_fd, STDERR_FILENO);
    engine_open(path);
    _exit(EXIT_SUCCESS);
}

/* The first group of the pattern's first match, or NULL. */
static char *first_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Keeps SimGrid's one sentence, and its line, which is also the line in the user's file. */
static bool explain(const struct platform_file *platform, const char *raw_log, int status,
                    struct problem *problem)
{
    g_autofree char *log = g_utf8_make_valid(raw_log, -1);
    g_autofree char *line = first_match("(?:/proc/self/fd/\\d+:|input line )(\\d+)", log);
    g_autofree char *reason = first_match(
        "(?:/proc/self/fd/\\d+:\\d+: |input line \\d+, state \\d+\\): |what\\(\\): +)(?!Parse)(.+)",
        log);

    if (!reason)
        reason = first_match("(?:CRITICAL|ERROR)\\] (?:Uncaught exception \\S+ )?(.+)", log);
    struct place place = {platform->path, line ? (uint32_t)strtoul(line, NULL, 10) : 0};
    if (!reason && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        problem_set(problem, place, "SimGrid needs too much time or memory for this platform");
        return problem_remedy(problem, "keep the hosts that the scenario uses");
    }
    problem_set(problem, place, "SimGrid refuses the platform%s%s", reason ? ": " : "",
                reason ? reason : "");
    return problem_remedy(problem,
                          "a <zone> holds either hosts or zones, then its links, then its routes; "
                          "`a5des list platforms` shows examples");
}

static bool refuse_for_system(struct problem *problem)
{
    problem_set(problem, NOWHERE, "cannot load the platform: %s", g_strerror(errno));
    return problem_remedy(problem, "check the limits on processes, memory and open files");
}

static bool try_platform(const struct platform_file *platform, const char *path,
                         const struct memory_file *log, struct problem *problem)
{
    int status = 0;

    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        try_in_child(path, log->fd);
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return refuse_for_system(problem);
    if (status == 0)
        return true;

    size_t size;
    g_autofree char *text = file_read(log->path, LOG_BYTES_MAX, &size, problem);
    return explain(platform, text ? text : "", status, problem);
}

bool platform_open(const struct platform_file *platform, struct problem *problem)
{
    struct memory_file file = {.fd = -1}, log = {.fd = -1};
    bool accepted = memory_file_open(&file, platform->engine_text) && memory_file_open(&log, "")
                        ? try_platform(platform, file.path, &log, problem)
                        : refuse_for_system(problem);

    if (accepted)
        engine_open(file.path);
    if (file.fd >= 0)
        close(file.fd);
    if (log.fd >= 0)
        close(log.fd);
    return accepted;
}
