/* Files, folders, streams and mappings, in the working folder. */
#include "show.h"

#include <dirent.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static int make(const char *path, const char *text)
{
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
    assert(pwrite(file, text, strlen(text), 0) == (ssize_t)strlen(text));
    return file;
}

static long size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static void data(void)
{
    int file = make("data", "0123456789");
    SHOW(lseek(file, -4, SEEK_END));
    SHOW_READ(file);
    SHOW_READ(file);
    SHOW(lseek(file, -20, SEEK_CUR));
    SHOW(pwrite(file, "x", 1, 9000));
    char bytes[4] = "abc";
    SHOW(pread(file, bytes, 3, 5000) + bytes[0] + bytes[2]);
    SHOW(ftruncate(file, 3) + ftruncate(file, 5) + pread(file, bytes, 4, 2) + bytes[0] + bytes[1]);
    SHOW(ftruncate(file, -1));
    SHOW(posix_fallocate(file, 0, 100) + size_of("data"));
    int appender = open("data", O_WRONLY | O_APPEND | O_TRUNC);
    SHOW(writev(appender, (struct iovec[]){{"ab", 2}, {"", 0}, {"cd", 2}}, 3));
    SHOW(pwrite(appender, "e", 1, 0));
    SHOW_READ(appender);
    int copy = make("copy", "");
    SHOW(sendfile(copy, file, &(off_t){1}, 2));
    SHOW(copy_file_range(file, &(off_t){3}, copy, NULL, 100, 0));
    SHOW(unlink("copy") + lseek(copy, 0, SEEK_SET));
    SHOW_READ(copy);
    SHOW(close(file) + close(appender) + close(copy));
    SHOW(close(file));
}

static void descriptors(void)
{
    int file = make("shared", "abcdef"), twin = fcntl(file, F_DUPFD_CLOEXEC, 50);
    SHOW(twin);
    SHOW(lseek(file, 4, SEEK_SET));
    SHOW_READ(twin);
    SHOW(fcntl(file, F_GETFD) + 10 * fcntl(twin, F_GETFD));
    SHOW(fcntl(file, F_SETFL, O_APPEND) + (fcntl(twin, F_GETFL) & (O_APPEND | O_ACCMODE)));
    SHOW(dup2(file, twin) + fcntl(twin, F_GETFD));
    SHOW(dup3(twin, twin, 0));
    SHOW(dup2(99, 60));
    SHOW(isatty(file));
    int other = open("shared", O_RDWR);
    SHOW(flock(file, LOCK_EX) + flock(twin, LOCK_EX | LOCK_NB));
    SHOW(flock(other, LOCK_SH | LOCK_NB));
    struct flock range = {.l_type = F_WRLCK, .l_start = 2, .l_len = 2};
    SHOW(fcntl(file, F_OFD_SETLK, &range));
    SHOW(fcntl(other, F_OFD_SETLK, &range));
    SHOW(close(file) + close(twin) + flock(other, LOCK_EX | LOCK_NB));
    SHOW(fcntl(other, F_OFD_SETLK, &range) + close(other));
}

static void names(void)
{
    SHOW(mkdir("top", 0777) + mkdir("top/inner", 0777) + close(make("top/file", "text")));
    SHOW(mkdir("top", 0777));
    SHOW(open("top/file", O_CREAT | O_EXCL, 0600));
    SHOW(open("top/file/", O_RDONLY));
    SHOW(open("top", O_WRONLY));
    SHOW(open("absent/../top", O_RDONLY));
    SHOW(rmdir("top"));
    SHOW(unlink("top/inner"));
    SHOW(rename("top", "top/inner/top"));
    SHOW(rename("top/file", "top/inner"));
    SHOW(symlink("top/inner", "link") + size_of("link/../file"));
    SHOW(symlink("loop", "loop") + size_of("loop"));
    SHOW(open("link", O_RDONLY | O_NOFOLLOW));
    char text[8];
    SHOW(readlink("link", text, sizeof text));
    SHOW(link("top/file", "top/second") + rename("top/file", "top/first"));
    SHOW(renameat2(AT_FDCWD, "top/first", AT_FDCWD, "link", RENAME_NOREPLACE));
    struct stat status;
    SHOW(chmod("top/first", 0640) + stat("top/second", &status));
    printf("%o %d\n", status.st_mode, (int)status.st_nlink);
    SHOW(utimensat(AT_FDCWD, "top/first", (struct timespec[]){{1, 0}, {2000000000, 0}}, 0));
    SHOW(stat("top/first", &status) + status.st_mtime);
    struct dirent **entries;
    for (int i = 0, count = scandir("top", &entries, NULL, alphasort); i < count; i++)
        puts(entries[i]->d_name);
    char *real = realpath("link/.././first", NULL);
    SHOW(chdir("link") + access("../first", R_OK) + chdir("../.."));
    puts(strstr(real, "/top/first"));
    free(real);
    char folder[] = "folderXXXXXX", file[] = "fileXXXXXX.so";
    SHOW(rmdir(mkdtemp(folder)) + close(mkstemps(file, 3)) + unlink(file));
}

static void streams(void)
{
    FILE *file = fopen("stream", "w+");
    SHOW(fprintf(file, "%d apples\nsecond line\n", 12));
    SHOW(size_of("stream"));
    SHOW(fflush(file) + size_of("stream"));
    rewind(file);
    char word[16], *line = NULL;
    size_t room = 0;
    SHOW(fscanf(file, "%15s apples\n", word));
    SHOW(ftell(file));
    SHOW(ungetc('S', file) + getline(&line, &room, file));
    printf("%s %s", word, line);
    SHOW(fgetc(file) == EOF && feof(file) && !ferror(file));
    SHOW(freopen("stream", "r", file) == file && fputc('x', file) == EOF && ferror(file));
    SHOW(fseek(file, 3, SEEK_SET) + (long)fread(word, 2, 3, file) + fclose(file));
    SHOW(fopen("absent", "r") ? 0 : -1);
    free(line);
    file = open_memstream(&line, &room);
    SHOW(fputs("in memory", file) >= 0 && fclose(file) == 0);
    file = fmemopen(line, room, "r");
    puts(fgets(word, 5, file));
    SHOW(fclose(file) + fclose(tmpfile()));
    free(line);
}

static void mappings(void)
{
    int file = make("mapped", "abc");
    char *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    char *private = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    private[0] = 'P';
    shared[1] = 'S';
    SHOW(pwrite(file, "W", 1, 2) + msync(shared, 4096, MS_SYNC));
    printf("%s %s\n", shared, private);
    SHOW(munmap(shared, 4096) + munmap(private, 4096));
    SHOW_READ(file);
    int reader = open("mapped", O_RDONLY);
    SHOW(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, reader, 0));
    SHOW(mmap(NULL, 4096, PROT_READ, MAP_SHARED, reader, 1));
    int memory = memfd_create("sealed", MFD_ALLOW_SEALING);
    SHOW(fcntl(memory, F_ADD_SEALS, F_SEAL_GROW) + ftruncate(memory, 1));
    SHOW(close(file) + close(reader) + close(memory));
}

static void by_number(void)
{
    long file = syscall(SYS_openat, AT_FDCWD, "numbered", O_RDWR | O_CREAT, 0600);
    SHOW(syscall(SYS_write, file, "abcdef", 6));
    SHOW(syscall(SYS_lseek, file, 1L << 33, SEEK_SET));
    char text[4096];
    SHOW(syscall(SYS_pread64, file, text, 10, 2));
    struct stat status;
    SHOW(syscall(SYS_newfstatat, AT_FDCWD, "numbered", &status, 0) + status.st_size);
    SHOW(syscall(SYS_faccessat, AT_FDCWD, "numbered", R_OK, -1));
    SHOW(syscall(SYS_fchmodat, AT_FDCWD, "numbered", 0400, -1));
    char *mapped = (char *)syscall(SYS_mmap, NULL, 6, PROT_READ, MAP_PRIVATE, file, 0L);
    puts(mapped);
    long size = syscall(SYS_getcwd, text, sizeof text);
    SHOW(size - (long)strlen(text));
    SHOW(syscall(SYS_close, syscall(SYS_eventfd2, 0, 0)) + syscall(SYS_close, file));
    SHOW(syscall(SYS_unlink, "absent"));
}

static volatile sig_atomic_t size_signals;

static void count_size_signal(int number)
{
    size_signals += number == SIGXFSZ;
}

static void limits(void)
{
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, usual.rlim_max}));
    int last = 0, ends[2];
    for (int next; (next = fcntl(0, F_DUPFD, 3)) >= 0;)
        last = next;
    SHOW(last);
    SHOW(dup(0));
    SHOW(open("limited", O_CREAT | O_WRONLY, 0600));
    SHOW(size_of("limited"));
    SHOW(dup2(0, 20));
    SHOW(fcntl(0, F_DUPFD, 20));
    SHOW(poll((struct pollfd[21]){0}, 21, 0));
    SHOW(close(last) + pipe(ends));
    SHOW(setrlimit(RLIMIT_NOFILE, &usual));
    closefrom(3);

    /* Standard output may be a file too. */
    fflush(stdout);
    int file = make("limited", "");
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, count_size_signal);
    SHOW(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}));
    SHOW(write(file, "abcdef", 6));
    SHOW(write(file, "g", 1));
    SHOW(ftruncate(file, 5));
    SHOW(size_signals);
    SHOW(setrlimit(RLIMIT_FSIZE, &usual) + close(file));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(data),    CASE(descriptors), CASE(names),
                                             CASE(streams), CASE(mappings),    CASE(by_number),
                                             CASE(limits)};
    umask(022);
    return RUN_CASES(argc, argv, cases);
}
