#include "support/files.h"

#include "support/paths.h"
#include "support/values.h"

#include <errno.h>
#include <fcntl.h>
#include <libxml/encoding.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK_BYTES = 64 << 10, LINKS_MAX = 40 };

static bool refuse(const char *path, const char *action, int error, struct problem *problem)
{
    problem_set(problem, IN_FILE(path), "cannot %s: %s", action, g_strerror(error));
    switch (error) {
    case ENOENT:
    case ENOTDIR:
        return problem_remedy(problem, "check the path, and that its folder exists");
    case EISDIR:
        return problem_remedy(problem, "name a file, not a folder");
    case EACCES:
    case EROFS:
        return problem_remedy(problem, "check the permissions, or use another place");
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return problem_remedy(problem, "free some space, or use another place");
    case ENOMEM:
        return problem_remedy(problem, "raise the limit on memory, or use a smaller file");
    default:
        return false;
    }
}

/* Stops once it has more than size_max bytes. Gives an errno, or 0. */
static int read_all(int fd, size_t size_max, char **bytes, size_t *size)
{
    struct stat status;
    size_t capacity = READ_CHUNK_BYTES;

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        if ((uint64_t)status.st_size > size_max)
            return EFBIG;
        capacity = (size_t)status.st_size + 1;
    }
    for (*size = 0;; capacity += MIN(capacity, size_max - *size) + 1) {
        char *grown = realloc(*bytes, capacity + 1);
        if (!grown)
            return ENOMEM;
        *bytes = grown;
        while (*size < capacity) {
            ssize_t got = read(fd, grown + *size, capacity - *size);
            if (got == 0) {
                grown[*size] = '\0';
                return 0;
            }
            if (got < 0 && errno != EINTR)
                return errno;
            *size += (size_t)MAX(got, 0);
            if (*size > size_max)
                return EFBIG;
        }
    }
}

char *file_read(const char *path, size_t size_max, size_t *size, struct problem *problem)
{
    char *bytes = NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int error = fd < 0 ? errno : read_all(fd, size_max, &bytes, size);

    if (fd >= 0)
        close(fd);
    if (error == 0)
        return bytes;
    free(bytes);
    if (error == EFBIG) {
        problem_set(problem, IN_FILE(path), "the file is larger than the limit of %s",
                    format_size(size_max).text);
        problem_remedy(problem, "check that this is the file you meant");
    } else {
        refuse(path, "read the file", error, problem);
    }
    return NULL;
}

char *file_read_repeatably(const char *path, size_t size_max, size_t *size, struct problem *problem)
{
    static GData *pipes; /* GBytes with the final NUL, by device and inode */
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return file_read(path, size_max, size, problem);
    g_autofree char *key = g_strdup_printf("%lu:%lu", status.st_dev, status.st_ino);
    GBytes *kept = g_datalist_get_data(&pipes, key);
    if (kept) {
        *size = g_bytes_get_size(kept) - 1;
        return g_memdup2(g_bytes_get_data(kept, NULL), *size + 1);
    }
    char *bytes = file_read(path, size_max, size, problem);
    if (bytes)
        g_datalist_set_data(&pipes, key, g_bytes_new(bytes, *size + 1));
    return bytes;
}

GBytes *utf8_from_bytes(const char *path, const char *bytes, size_t size, struct problem *problem)
{
    static const char mark[] = "\ufeff";
    const char *encoding =
        xmlGetCharEncodingName(xmlDetectCharEncoding(BAD_CAST bytes, (int)MIN(size, 4)));
    gsize used = 0, length = 0;
    char *text = g_convert(bytes, (gssize)size, "UTF-8", encoding ? encoding : "UTF-8", &used,
                           &length, NULL);
    if (!text) {
        problem_set(problem, IN_FILE(path), "a damaged file, or not text: see byte %zu", used);
        problem_remedy(problem, "check that this is the file you meant, and copy it again");
        return NULL;
    }
    size_t skipped = g_str_has_prefix(text, mark) ? strlen(mark) : 0;
    return g_bytes_new_with_free_func(text + skipped, length - skipped, g_free, text);
}

struct output {
    char *path;   /* as the user gave it */
    char *target; /* the file to replace; NULL when writing in place */
    char *draft;  /* the new contents' name beside it; NULL while they have none */
    FILE *stream;
};

/* The descriptor of ours that the path stands for, or -1. */
static int named_descriptor(const char *path)
{
    guint64 number;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if ((g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/")) &&
        g_ascii_string_to_unsigned(strrchr(path, '/') + 1, 10, 0, INT_MAX, &number, NULL))
        return (int)number;
    return -1;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made. */
static char *follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int links = 0; links < LINKS_MAX && named_descriptor(target) < 0; links++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link)
            break;
        g_autofree char *holder = target;
        target = path_beside(holder, link);
    }
    return target;
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* A draft without a name vanishes when the process is killed. Not every file system has them. */
static int open_draft(struct output *output)
{
    struct stat old;
    bool replaces = stat(output->target, &old) == 0;
    if (replaces && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    if (replaces ? access(output->target, W_OK) != 0 : errno != ENOENT || !output->target[0])
        return -1;

    g_autofree char *folder = g_path_get_dirname(output->target);
    int fd = access("/proc/self/fd", X_OK) == 0
                 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                 : -1;
    if (fd < 0) {
        g_autofree char *draft = path_beside(output->target, ".a5des-XXXXXX");
        fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
        if (fd >= 0)
            output->draft = g_steal_pointer(&draft);
    }
    if (fd >= 0 && replaces)
        fchmod(fd, old.st_mode & ACCESSPERMS);
    return fd;
}

static int open_target(struct output *output)
{
    g_autofree char *target = follow_links(output->path);
    int descriptor = named_descriptor(target);

    if (descriptor >= 0) {
        fflush(NULL);
        return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    }
    if (is_special(target))
        return open(target, O_WRONLY | O_CLOEXEC);
    output->target = g_steal_pointer(&target);
    return open_draft(output);
}

struct output *output_open(const char *path, struct problem *problem)
{
    struct output *output = g_new0(struct output, 1);
    output->path = g_strdup(path);
    /* A limit on file size is then an error with a message, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);

    int fd = open_target(output);
    output->stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (output->stream)
        return output;
    refuse(path, "write the file", errno, problem);
    if (fd >= 0)
        close(fd);
    output_discard(output);
    return NULL;
}

FILE *output_stream(struct output *output)
{
    return output->stream;
}

void output_discard(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->draft)
        unlink(output->draft);
    g_free(output->draft);
    g_free(output->target);
    g_free(output->path);
    g_free(output);
}

static int flush_error(FILE *stream)
{
    int earlier = errno;
    if (fflush(stream) != 0)
        return errno;
    if (!ferror(stream))
        return 0;
    return earlier == ENOSPC || earlier == EDQUOT || earlier == EFBIG || earlier == EPIPE ? earlier
                                                                                          : EIO;
}

static int replace_target(struct output *output)
{
    int fd = fileno(output->stream);
    if (fsync(fd) != 0 && errno != EINVAL)
        return errno;
    if (!output->draft) {
        g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", fd);
        if (linkat(AT_FDCWD, handle, AT_FDCWD, output->target, AT_SYMLINK_FOLLOW) == 0)
            return 0;
        /* A link cannot replace a file, so that takes a name and a rename. */
        g_autofree char *name = g_strdup_printf(".a5des-%d-%08x", getpid(), g_random_int());
        g_autofree char *draft = path_beside(output->target, name);
        if (linkat(AT_FDCWD, handle, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0)
            return errno;
        output->draft = g_steal_pointer(&draft);
    }
    if (rename(output->draft, output->target) != 0)
        return errno;
    g_clear_pointer(&output->draft, g_free);
    return 0;
}

bool output_commit(struct output *output, struct problem *problem)
{
    int error = flush_error(output->stream);
    if (error == 0 && output->target)
        error = replace_target(output);
    if (error != 0)
        refuse(output->path, "write the file", error, problem);
    output_discard(output);
    return error == 0;
}

bool file_write(const char *path, const void *data, size_t size, struct problem *problem)
{
    struct output *output = output_open(path, problem);
    if (!output)
        return false;
    if (size > 0)
        fwrite(data, 1, size, output->stream);
    return output_commit(output, problem);
}

bool file_check_writable(const char *path, struct problem *problem)
{
    /* Opening a pipe and closing it again would end its reader. */
    if (is_special(path))
        return access(path, W_OK) == 0 || refuse(path, "write the file", errno, problem);
    struct output *output = output_open(path, problem);
    if (!output)
        return false;
    output_discard(output);
    return true;
}

bool stdout_flush(struct problem *problem)
{
    int error = flush_error(stdout);
    return error == 0 || refuse(NULL, "write to standard output", error, problem);
}
