/* exec and posix_spawn. The only program that it runs is itself, in a role that argv[0] names. */
#define _GNU_SOURCE 1
#include "cases.h"
#include "children.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>

#define SELF "/proc/self/exe"
#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})
enum { KEPT = 20, CLOSED = 21 };

static int touched;

/* --- Roles. Each gives an exit status. --- */

static int checks_what_it_inherits(char **arguments)
{
    sigset_t set;
    struct itimerval timer;
    assert(!touched && getpid() == strtol(arguments[1], NULL, 10) && gettid() == getpid());
    assert(strcmp(getenv("NAME"), "value") == 0 && !environ[1]);
    assert(signal(SIGUSR1, SIG_DFL) == SIG_DFL && signal(SIGHUP, SIG_DFL) == SIG_IGN);
    assert(sigpending(&set) == 0 && sigismember(&set, SIGUSR2));
    assert(getitimer(ITIMER_REAL, &timer) == 0 && timer.it_value.tv_sec > 0 && umask(0) == 027);
    assert(fcntl(KEPT, F_GETFD) == 0 && FAILS(fcntl(CLOSED, F_GETFD), EBADF));
    assert(strcmp(getcwd((char[8]){0}, 8), "/dev") == 0);
    return 7;
}

static int copies_its_input(void)
{
    for (int character; (character = getchar()) != EOF;)
        putchar(character + 1);
    return 0;
}

static int checks_its_attributes(void)
{
    sigset_t set;
    assert(getpgrp() == getpid() && signal(SIGHUP, SIG_DFL) == SIG_DFL);
    assert(sigprocmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, SIGUSR2));
    assert(strcmp(getcwd((char[8]){0}, 8), "/dev") == 0 && read(KEPT, (char[1]){1}, 1) == 1);
    return 0;
}

static int knows_its_path(void)
{
    char path[4096] = "";
    return readlink(SELF, path, sizeof path - 1) > 0 && strstr(path, "/folder/copy") ? 0 : 1;
}

/* --- Cases --- */

static void ignore(int number)
{
    (void)number;
}

static void *waits(void *unused)
{
    pause_for_ever();
    return unused;
}

static void *executes(void *unused)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    raise(SIGUSR2);
    execle(SELF, "=inherits", pid, NULL, WORDS("NAME=value"));
    return unused;
}

static void executes_in_a_thread(void)
{
    touched = 1;
    signal(SIGUSR1, ignore);
    signal(SIGHUP, SIG_IGN);
    mask(SIG_BLOCK, SIGUSR2);
    alarm(1000);
    umask(027);
    assert(dup2(STDERR_FILENO, KEPT) == KEPT && dup3(KEPT, CLOSED, O_CLOEXEC) == CLOSED);
    assert(chdir("/dev") == 0);
    start(waits, NULL);
    pthread_join(start(executes, NULL), NULL);
}

static void exec_keeps_what_the_kernel_holds(void)
{
    assert(status_of(in_child(executes_in_a_thread)) == W_EXITCODE(7, 0));
}

static void exec_says_why_it_cannot(void)
{
    int file = open("text", O_WRONLY | O_CREAT, 0600);
    assert(write(file, "text\n", 5) == 5 && close(file) == 0);
    assert(FAILS(execl("absent", "", NULL), ENOENT) && FAILS(execl("", "", NULL), ENOENT));
    assert(FAILS(execl("text", "", NULL), EACCES) && FAILS(execl(".", "", NULL), EACCES));
    assert(FAILS(execl("text/more", "", NULL), ENOTDIR));
    assert(chmod("text", 0700) == 0 && FAILS(execl("text", "", NULL), ENOEXEC));
    assert(setenv("PATH", "absent:.", true) == 0 && FAILS(execlp("absent", "", NULL), ENOENT));
    assert(unlink("text") == 0);

    pid_t child = 0;
    assert(posix_spawn(&child, "absent", NULL, NULL, WORDS(""), NULL) == ENOENT);
    assert(FAILS(wait(NULL), ECHILD));
}

static void executes_by_descriptor(void)
{
    fexecve(open(SELF, O_RDONLY), WORDS("=exits"), environ);
}

static void a_copy_is_found_in_the_path(void)
{
    static char bytes[1 << 16];
    assert(mkdir("folder", 0700) == 0);
    int from = open(SELF, O_RDONLY), to = open("folder/copy", O_WRONLY | O_CREAT, 0700);
    for (ssize_t size; (size = read(from, bytes, sizeof bytes)) > 0;)
        assert(write(to, bytes, (size_t)size) == size);
    assert(close(from) == 0 && close(to) == 0 && setenv("PATH", "absent:folder", true) == 0);
    pid_t child = 0;
    assert(posix_spawnp(&child, "copy", NULL, NULL, WORDS("=copy"), environ) == 0);
    assert(status_of(child) == 0);
    assert(unlink("folder/copy") == 0 && rmdir("folder") == 0);
    assert(status_of(in_child(executes_by_descriptor)) == W_EXITCODE(9, 0));
}

static void vfork_goes_on_at_the_exec(void)
{
    int ends[2];
    assert(pipe2(ends, O_CLOEXEC) == 0);
    pid_t child = vfork(); // NOLINT(clang-analyzer-*)
    if (child == 0) {
        execv(SELF, WORDS("=pauses"));
        _exit(1);
    }
    assert(close(ends[1]) == 0 && read(ends[0], (char[1]){0}, 1) == 0 && close(ends[0]) == 0);
    assert(FAILS(setpgid(child, child), EACCES));
    assert(kill(child, SIGTERM) == 0 && status_of(child) == SIGTERM);
}

static pid_t spawn_filter(int input, int output)
{
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    assert(posix_spawn(&child, SELF, &actions, NULL, WORDS("=filter"), environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    assert(close(input) == 0 && close(output) == 0);
    return child;
}

static void spawned_programs_form_a_pipeline(void)
{
    int pipes[3][2];
    char text[8] = "";
    for (int i = 0; i < 3; i++)
        assert(pipe2(pipes[i], O_CLOEXEC) == 0);
    pid_t first = spawn_filter(pipes[0][0], pipes[1][1]);
    pid_t second = spawn_filter(pipes[1][0], pipes[2][1]);
    assert(write(pipes[0][1], "abc", 3) == 3 && close(pipes[0][1]) == 0);
    assert(read(pipes[2][0], text, sizeof text) == 3 && strcmp(text, "cde") == 0);
    assert(status_of(first) == 0 && status_of(second) == 0 && close(pipes[2][0]) == 0);
}

static void spawn_applies_its_attributes(void)
{
    pid_t child = 0;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t blocked = only(SIGUSR2), restored = only(SIGHUP);
    signal(SIGHUP, SIG_IGN);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, "/dev");
    posix_spawn_file_actions_addopen(&actions, KEPT, "zero", O_RDONLY, 0);
    assert(posix_spawn(&child, SELF, &actions, &attributes, WORDS("=attributes"), NULL) == 0);
    assert(status_of(child) == 0);
    posix_spawn_file_actions_addopen(&actions, CLOSED, "absent", O_RDONLY, 0);
    assert(posix_spawn(&child, SELF, &actions, NULL, WORDS("=exits"), NULL) == ENOENT);
    posix_spawn_file_actions_destroy(&actions);
}

static void the_first_process_can_exec(void)
{
    execv(SELF, WORDS("=filter"));
    abort();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(exec_keeps_what_the_kernel_holds), CASE(exec_says_why_it_cannot),
        CASE(a_copy_is_found_in_the_path),      CASE(vfork_goes_on_at_the_exec),
        CASE(spawned_programs_form_a_pipeline), CASE(spawn_applies_its_attributes),
        CASE(the_first_process_can_exec)};
    if (strcmp(argv[0], "=inherits") == 0)
        return checks_what_it_inherits(argv);
    if (strcmp(argv[0], "=filter") == 0)
        return copies_its_input();
    if (strcmp(argv[0], "=attributes") == 0)
        return checks_its_attributes();
    if (strcmp(argv[0], "=copy") == 0)
        return knows_its_path();
    if (strcmp(argv[0], "=pauses") == 0)
        pause_for_ever();
    return strcmp(argv[0], "=exits") == 0 ? 9 : RUN_CASES(argc, argv, cases);
}
