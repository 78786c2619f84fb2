#include "cc/cache.h"

#include "cc/cc.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { UNUSED_SECONDS_MAX = 30 * 24 * 3600, OPEN_FOLDERS_MAX = 8 };

char *cache_open(struct problem *problem)
{
    const char *chosen = g_getenv("A5DES_CACHE");
    bool is_chosen = chosen && *chosen;
    char *folder = is_chosen ? g_canonicalize_filename(chosen, NULL)
                             : g_build_filename(g_get_user_cache_dir(), "a5des", NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0)
        return folder;
    if (!is_chosen) {
        /* Containers often have no home. Code is run from here, so it must be ours alone. */
        g_autofree char *spare = g_strdup_printf("%s/a5des-cache-%u", g_get_tmp_dir(), getuid());
        GStatBuf status;
        if ((g_mkdir(spare, 0700) == 0 || errno == EEXIST) && g_lstat(spare, &status) == 0 &&
            S_ISDIR(status.st_mode) && status.st_uid == getuid() && !(status.st_mode & 077)) {
            g_free(folder);
            return g_steal_pointer(&spare);
        }
    }
    problem_set(problem, IN_FILE(folder),
                "cannot write to this folder, where built guests are kept");
    problem_remedy(problem, "set A5DES_CACHE to a folder that you can write to");
    g_free(folder);
    return NULL;
}

void cache_hash_text(GChecksum *hash, const char *text)
{
    g_checksum_update(hash, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* No write or replacement leaves both the inode and its time of change as they were. */
void cache_hash_file_state(GChecksum *hash, const char *path)
{
    GStatBuf status;
    if (!path || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        status = (GStatBuf){0};
    int64_t state[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec};
    g_checksum_update(hash, (const guchar *)state, sizeof state);
}

/* Any word may name a program or a file, as in "gcc", "@FILE", "-specs=FILE" or "-BFOLDER". */
void cache_hash_word(GChecksum *hash, const char *word)
{
    g_autofree char *program = *word == '-' ? NULL : g_find_program_in_path(word);
    const char *value = strpbrk(word, "@=");
    g_autofree char *assembler =
        g_str_has_prefix(word, "-B") ? g_build_filename(word + 2, "as", NULL) : NULL;
    cache_hash_text(hash, word);
    cache_hash_file_state(hash, program);
    cache_hash_file_state(hash, value ? value + 1 : assembler);
    if (!cc_is_source(word))
        cache_hash_file_state(hash, word);
}

int cache_lock(const char *folder, const char *key, struct problem *problem)
{
    g_autofree char *path = g_strdup_printf("%s/%s.lock", folder, key);
    int lock = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (lock >= 0 && TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0)
        return lock;
    problem_set(problem, IN_FILE(path), "cannot lock this file: %s", g_strerror(errno));
    problem_remedy(problem, "set A5DES_CACHE to a folder on a local disk");
    if (lock >= 0)
        close(lock);
    return -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void cache_remove(const char *path)
{
    (void)nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

static bool is_cache_entry(const char *name)
{
    return g_regex_match_simple("^[0-9a-f]{32}(-.*\\.so|\\.(inputs|lock|partial|rules|runtime))$",
                                name, 0, 0);
}

void cache_remove_unused(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    gint64 oldest = g_get_real_time() / G_USEC_PER_SEC - UNUSED_SECONDS_MAX;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0 && status.st_mtime < oldest && is_cache_entry(name))
            cache_remove(path);
    }
}
