/* Temporary files. Their names follow from a count, so a run needs no choices for them. */
#include "guest/libc/files/wrappers.h"
#include "guest/os/files/names.h"

#define PATTERN "XXXXXX"
enum { PATTERN_LETTERS = sizeof PATTERN - 1 };

enum temporary_kind { TEMPORARY_FILE, TEMPORARY_FOLDER, TEMPORARY_NAME };

static void next_name(char letters[PATTERN_LETTERS])
{
    static const char alphabet[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS;
    /* An odd multiplier, to make them look as scattered as glibc's. */
    uint64_t number = ++process_files()->system->temporary_names * UINT64_C(0x9E3779B97F4A7C15);
    for (int i = 0; i < PATTERN_LETTERS; i++, number /= sizeof alphabet - 1)
        letters[i] = alphabet[number % (sizeof alphabet - 1)];
}

static int try_name(const char *path, enum temporary_kind kind, int flags)
{
    if (kind == TEMPORARY_FILE)
        return file_open(AT_FDCWD, path, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL,
                         S_IRUSR | S_IWUSR);
    if (kind == TEMPORARY_FOLDER)
        return name_make_folder(AT_FDCWD, path, S_IRWXU);
    struct inode *inode = NULL;
    int error = path_look(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, &inode);
    return error == -ENOENT ? 0 : error ? error : -EEXIST;
}

static long make_temporary(char *path, int suffix_length, enum temporary_kind kind, int flags)
{
    size_t length = observe_string(path);
    if (suffix_length < 0 || length < PATTERN_LETTERS + (size_t)suffix_length)
        return fail_with(EINVAL);
    char *pattern = path + length - suffix_length - PATTERN_LETTERS;
    if (memcmp(pattern, PATTERN, PATTERN_LETTERS) != 0)
        return fail_with(EINVAL);
    int result = -EEXIST;
    while (result == -EEXIST) {
        observe_write(pattern, PATTERN_LETTERS);
        next_name(pattern);
        engine_progress();
        result = try_name(path, kind, flags);
    }
    return or_errno(result);
}

static long sim_mkostemps(char *path, int suffix_length, int flags)
{
    return make_temporary(path, suffix_length, TEMPORARY_FILE, flags);
}

static long sim_mkstemps(char *path, int suffix_length)
{
    return sim_mkostemps(path, suffix_length, 0);
}

static long sim_mkostemp(char *path, int flags)
{
    return sim_mkostemps(path, 0, flags);
}

static long sim_mkstemp(char *path)
{
    return sim_mkostemps(path, 0, 0);
}

static char *sim_mkdtemp(char *path)
{
    return make_temporary(path, 0, TEMPORARY_FOLDER, 0) < 0 ? NULL : path;
}

static char *sim_mktemp(char *path)
{
    if (make_temporary(path, 0, TEMPORARY_NAME, 0) < 0)
        OBSERVED_STORE(path, '\0');
    return path;
}

static char *sim_tmpnam(char *path)
{
    static const char model[] = P_tmpdir "/file" PATTERN;
    _Static_assert(sizeof model <= L_tmpnam, "must fit");
    if (path)
        copy_out(path, model, sizeof model);
    else
        path = heap_copy(model, sizeof model);
    return make_temporary(path, 0, TEMPORARY_NAME, 0) < 0 ? NULL : path;
}

static char *sim_tmpnam_r(char *path)
{
    return path ? sim_tmpnam(path) : NULL;
}

int file_open_temporary(void)
{
    return file_open(AT_FDCWD, P_tmpdir, O_TMPFILE | O_RDWR, S_IRUSR | S_IWUSR);
}

const struct import temporary_imports[] = {
    IMPORT_64(mkstemp),   IMPORT_64(mkstemps), IMPORT_64(mkostemp),
    IMPORT_64(mkostemps), IMPORT(mkdtemp),     IMPORT(mktemp),
    IMPORT(tmpnam),       IMPORT(tmpnam_r),    {0},
};
