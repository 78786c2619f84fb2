#include "checks.h"
#include "support/files.h"
#include "support/paths.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct problem problem;

/* Each test starts in a folder that holds only the file "old". */
static int enter_folder(void **state)
{
    *state = g_dir_make_tmp("a5des-test-XXXXXX", NULL);
    return !*state || chdir(*state) != 0 || !g_file_set_contents("old", "old text", -1, NULL);
}

static int leave_folder(void **state)
{
    g_autofree char *folder = *state;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; (entry = g_dir_read_name(listing));)
        remove(entry);
    return rmdir(folder);
}

static void assert_holds(const char *path, const char *text)
{
    size_t size;
    g_autofree char *bytes = file_read(path, 100, &size, &problem);
    assert_non_null(bytes);
    assert_string_equal(bytes, text);
}

static void assert_untouched(void)
{
    g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
    assert_string_equal(g_dir_read_name(listing), "old");
    assert_null(g_dir_read_name(listing));
    assert_holds("old", "old text");
}

TEST(reads_are_bounded)
{
    size_t size;
    free(file_read("old", 8, &size, &problem));
    assert_int_equal(size, 8);
    assert_null(file_read("old", 7, &size, &problem));
    assert_problem(&problem, "*larger than the limit of 7 B*");
    assert_null(file_read("/dev/zero", 1 << 20, &size, &problem));
    assert_problem(&problem, "*larger than the limit of 1.00 MiB*");
    assert_null(file_read(".", 7, &size, &problem));
    assert_problem(&problem, "*not a folder*");
}

TEST(replacing_keeps_links_and_permissions)
{
    struct stat status;
    assert_int_equal(chmod("old", 0640) | symlink("old", "link") | symlink("new", "dangling"), 0);
    assert_true(file_write("link", "one", 3, &problem));
    assert_true(file_write("dangling", "two", 3, &problem));
    assert_holds("old", "one");
    assert_holds("new", "two");
    assert_int_equal(stat("old", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
}

TEST(a_full_disk_spoils_nothing)
{
    static const char bytes[1 << 16];
    struct rlimit usual;

    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    bool written = file_write("old", bytes, sizeof bytes, &problem) ||
                   file_write("new", bytes, sizeof bytes, &problem);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_problem(&problem, "*cannot write*free some space*");
    assert_untouched();

    assert_false(file_write("/dev/full", "x", 1, &problem));
    assert_problem(&problem, "*No space left*");
}

TEST(a_kill_spoils_nothing)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        FILE *stream = output_stream(output_open("old", &problem));
        fputs("half", stream);
        fflush(stream);
        raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_holds("old", "old text");

    /* Without nameless files, a hidden draft stays behind. */
    int nameless = open(".", O_TMPFILE | O_WRONLY, 0600);
    if (nameless >= 0 && close(nameless) == 0)
        assert_untouched();
}

TEST(a_closed_pipe_is_an_error)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
    signal(SIGPIPE, SIG_IGN);
    assert_true(file_write(path, "x", 1, &problem));
    close(ends[0]);
    assert_false(file_write(path, "x", 1, &problem));
    assert_string_equal(problem.cause, "cannot write the file: Broken pipe");
    close(ends[1]);
}

TEST(a_descriptor_is_written_in_place)
{
    int fd = open("old", O_WRONLY | O_APPEND);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", fd);
    assert_true(file_write(path, "!", 1, &problem));
    assert_holds("old", "old text!");
    close(fd);
}

TEST(asking_leaves_nothing)
{
    assert_true(file_check_writable("new", &problem));
    assert_true(file_check_writable("old", &problem));
    assert_false(file_check_writable("missing/new", &problem));
    assert_problem(&problem, "*its folder exists*");
    assert_false(file_check_writable(".", &problem));
    assert_false(file_check_writable("", &problem));
    assert_untouched();
}

TEST(paths_between_files)
{
    assert_int_equal(mkdir("in", 0700), 0);
    g_autofree char *up = path_from("in/a.xml", "old"), *down = path_from("a.xml", "./in/b.c");
    g_autofree char *back = path_beside("in/a.xml", up);
    assert_string_equal(up, "../old");
    assert_string_equal(down, "in/b.c");
    assert_holds(back, "old text");
    assert_false(check_readable("../olt", (struct place){"in/a.xml", 3}, &problem));
    assert_problem(&problem, "3: cannot read*did you mean \"../old\"?");
}

TEST(a_suffix_alone_makes_no_likeness)
{
    assert_true(file_write("bare.xml", "", 0, &problem));
    assert_false(check_readable("nope.xml", NOWHERE, &problem));
    assert_problem(&problem, "*; check the path");
    assert_false(check_readable("bare.xlm", NOWHERE, &problem));
    assert_problem(&problem, "*did you mean \"bare.xml\"?");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(reads_are_bounded),
        IN_FOLDER(replacing_keeps_links_and_permissions),
        IN_FOLDER(a_full_disk_spoils_nothing),
        IN_FOLDER(a_kill_spoils_nothing),
        IN_FOLDER(a_closed_pipe_is_an_error),
        IN_FOLDER(a_descriptor_is_written_in_place),
        IN_FOLDER(asking_leaves_nothing),
        IN_FOLDER(paths_between_files),
        IN_FOLDER(a_suffix_alone_makes_no_likeness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
