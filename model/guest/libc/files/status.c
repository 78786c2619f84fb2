/* Reading and changing what an inode says of itself: its mode, owner, times and size. */
#include "guest/libc/files/wrappers.h"
#include "guest/os/files/folder.h"
#include "guest/os/files/regular.h"
#include "guest/os/files/storage.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

enum { DEVICE_MINOR = 1, SECTOR_BYTES = 512, INODES_MAX = 1 << 24 };
#define LOOK_FLAGS (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)
/* Engine times reach some 290 years either way. */
#define TIME_REACH_S (INT64_MAX / SECOND_NS - 1)

/* For the calls that take a descriptor in place of a path. */
static const char *const no_path = "";

static int look_at(int start, const char *path, int flags, struct inode **inode)
{
    if (path == no_path)
        return start < 0 ? -EBADF : path_look(start, path, AT_EMPTY_PATH, inode);
    return observe_path(path) ? -EFAULT : path_look(start, path, flags & LOOK_FLAGS, inode);
}

static struct timespec time_of(int64_t time_ns)
{
    int64_t within_ns = (time_ns % SECOND_NS + SECOND_NS) % SECOND_NS;
    return (struct timespec){REALTIME_START_S + (time_ns - within_ns) / SECOND_NS, within_ns};
}

static nlink_t count_links(const struct inode *inode)
{
    /* A folder of the host's counts 1, as on file systems that do not count subfolders. */
    if (!S_ISDIR(inode->mode) || inode->host || inode->links == 0)
        return inode->parent || S_ISREG(inode->mode) ? inode->links : 1;
    nlink_t count = 2;
    for (size_t i = 0; i < inode->folder.count; i++)
        count += S_ISDIR(inode->folder.entries[i].inode->mode);
    return count;
}

static struct stat status_of(const struct inode *inode)
{
    unsigned owner = inode->belongs_to_root ? 0 : FILE_OWNER_ID;
    return (struct stat){.st_dev = makedev(0, DEVICE_MINOR),
                         .st_ino = inode->number,
                         .st_nlink = count_links(inode),
                         .st_mode = inode->mode,
                         .st_uid = owner,
                         .st_gid = owner,
                         .st_rdev = inode->device,
                         .st_size = (off_t)inode->size,
                         .st_blksize = PAGE_BYTES,
                         .st_blocks = (blkcnt_t)(round_up(inode->size, PAGE_BYTES) / SECTOR_BYTES),
                         .st_atim = time_of(inode->accessed_ns),
                         .st_mtim = time_of(inode->modified_ns),
                         .st_ctim = time_of(inode->changed_ns)};
}

int file_status(int start, const char *path, int flags, struct stat *status)
{
    struct inode *inode = NULL;
    int error = path_look(start, path, flags, &inode);
    if (!error)
        *status = status_of(inode);
    return error;
}

static long sim_fstatat(int start, const char *path, struct stat *status, int flags)
{
    struct inode *inode = NULL;
    int error =
        flags & ~(LOOK_FLAGS | AT_NO_AUTOMOUNT) ? -EINVAL : look_at(start, path, flags, &inode);
    if (error)
        return fail_with(-error);
    struct stat answer = status_of(inode);
    return or_errno(copy_out(status, &answer, sizeof answer));
}

static long sim_stat(const char *path, struct stat *status)
{
    return sim_fstatat(AT_FDCWD, path, status, 0);
}

static long sim_lstat(const char *path, struct stat *status)
{
    return sim_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

static long sim_fstat(int descriptor, struct stat *status)
{
    return sim_fstatat(descriptor, no_path, status, 0);
}

static struct statx_timestamp stamp_of(struct timespec time)
{
    return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

static long sim_statx(int start, const char *path, int flags, unsigned wanted, struct statx *status)
{
    (void)wanted;
    struct inode *inode = NULL;
    if (or_errno(look_at(start, path, flags, &inode)) < 0)
        return -1;
    struct stat basic = status_of(inode);
    struct statx answer = {.stx_mask = STATX_BASIC_STATS,
                           .stx_blksize = PAGE_BYTES,
                           .stx_nlink = (uint32_t)basic.st_nlink,
                           .stx_uid = basic.st_uid,
                           .stx_gid = basic.st_gid,
                           .stx_mode = (uint16_t)basic.st_mode,
                           .stx_ino = basic.st_ino,
                           .stx_size = inode->size,
                           .stx_blocks = (uint64_t)basic.st_blocks,
                           .stx_atime = stamp_of(basic.st_atim),
                           .stx_ctime = stamp_of(basic.st_ctim),
                           .stx_mtime = stamp_of(basic.st_mtim),
                           .stx_rdev_major = major(basic.st_rdev),
                           .stx_rdev_minor = minor(basic.st_rdev),
                           .stx_dev_minor = DEVICE_MINOR};
    return or_errno(copy_out(status, &answer, sizeof answer));
}

static long sim_faccessat(int start, const char *path, int access, int flags)
{
    struct inode *inode = NULL;
    int error = access & ~(R_OK | W_OK | X_OK) ? -EINVAL : look_at(start, path, flags, &inode);
    return or_errno(error || inode_allows(inode, access) ? error : -EACCES);
}

static long sim_access(const char *path, int access)
{
    return sim_faccessat(AT_FDCWD, path, access, 0);
}

static int look_at_own(int start, const char *path, int flags, struct inode **inode)
{
    int error = look_at(start, path, flags, inode);
    return error || !(*inode)->belongs_to_root ? error : -EPERM;
}

static long note_change(struct inode *inode)
{
    inode->changed_ns = engine_now();
    inode_publish(inode, 0);
    /* A walk depends on modes too. */
    engine_wake(inode->system->names, 0);
    return 0;
}

static long sim_fchmodat(int start, const char *path, mode_t mode, int flags)
{
    struct inode *inode = NULL;
    int error = look_at_own(start, path, flags, &inode);
    if (error || S_ISLNK(inode->mode))
        return fail_with(error ? -error : EOPNOTSUPP);
    inode->mode = (inode->mode & S_IFMT) | (mode & ALLPERMS);
    return note_change(inode);
}

static long sim_chmod(const char *path, mode_t mode)
{
    return sim_fchmodat(AT_FDCWD, path, mode, 0);
}

static long sim_lchmod(const char *path, mode_t mode)
{
    return sim_fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW);
}

static long sim_fchmod(int descriptor, mode_t mode)
{
    return sim_fchmodat(descriptor, no_path, mode, 0);
}

/* Guests are not root, and so cannot give a file away. */
static long sim_fchownat(int start, const char *path, int user, int group, int flags)
{
    struct inode *inode = NULL;
    int error = look_at(start, path, flags, &inode);
    if (error || (user == -1 && group == -1))
        return or_errno(error);
    bool stays = (user == -1 || user == FILE_OWNER_ID) && (group == -1 || group == FILE_OWNER_ID);
    return stays && !inode->belongs_to_root ? note_change(inode) : fail_with(EPERM);
}

static long sim_chown(const char *path, int user, int group)
{
    return sim_fchownat(AT_FDCWD, path, user, group, 0);
}

static long sim_lchown(const char *path, int user, int group)
{
    return sim_fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}

static long sim_fchown(int descriptor, int user, int group)
{
    return sim_fchownat(descriptor, no_path, user, group, 0);
}

static bool set_time(int64_t *time_ns, struct timespec time)
{
    if (time.tv_nsec == UTIME_NOW)
        *time_ns = engine_now();
    else if (time.tv_nsec >= 0 && time.tv_nsec < SECOND_NS)
        *time_ns =
            (CLAMP(time.tv_sec, REALTIME_START_S - TIME_REACH_S, TIME_REACH_S) - REALTIME_START_S) *
                SECOND_NS +
            time.tv_nsec;
    else
        return time.tv_nsec == UTIME_OMIT;
    return true;
}

/* `times` lie outside guest memory. */
static long set_times(int start, const char *path, const struct timespec times[2], int flags)
{
    struct inode *inode = NULL;
    if (or_errno(look_at_own(start, path, flags, &inode)) < 0)
        return -1;
    int64_t accessed_ns = inode->accessed_ns, modified_ns = inode->modified_ns;
    if (!set_time(&accessed_ns, times[0]) || !set_time(&modified_ns, times[1]))
        return fail_with(EINVAL);
    inode->accessed_ns = accessed_ns;
    inode->modified_ns = modified_ns;
    return note_change(inode);
}

#define BOTH_NOW                                                                                   \
    {                                                                                              \
        {0, UTIME_NOW},                                                                            \
        {                                                                                          \
            0, UTIME_NOW                                                                           \
        }                                                                                          \
    }

static long sim_utimensat(int start, const char *path, const struct timespec *times, int flags)
{
    struct timespec copy[2] = BOTH_NOW;
    if (times && copy_in(copy, times, sizeof copy))
        return fail_with(EFAULT);
    return set_times(start, path ? path : no_path, copy, flags);
}

static long sim_futimens(int descriptor, const struct timespec *times)
{
    return sim_utimensat(descriptor, NULL, times, 0);
}

static long set_coarse_times(int start, const char *path, const struct timeval *times, int flags)
{
    struct timeval coarse[2];
    struct timespec copy[2] = BOTH_NOW;
    if (times && copy_in(coarse, times, sizeof coarse))
        return fail_with(EFAULT);
    for (int i = 0; times && i < 2; i++)
        copy[i] = (struct timespec){coarse[i].tv_sec, CLAMP(coarse[i].tv_usec, -1, 1000000) * 1000};
    return set_times(start, path, copy, flags);
}

static long sim_utimes(const char *path, const struct timeval *times)
{
    return set_coarse_times(AT_FDCWD, path, times, 0);
}

static long sim_lutimes(const char *path, const struct timeval *times)
{
    return set_coarse_times(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

static long sim_futimes(int descriptor, const struct timeval *times)
{
    return set_coarse_times(descriptor, no_path, times, 0);
}

static long sim_utime(const char *path, const struct utimbuf *times)
{
    struct utimbuf seconds;
    if (!times)
        return sim_utimes(path, NULL);
    if (copy_in(&seconds, times, sizeof seconds))
        return fail_with(EFAULT);
    return set_times(AT_FDCWD, path, (struct timespec[]){{seconds.actime, 0}, {seconds.modtime, 0}},
                     0);
}

int file_truncate(int descriptor, off_t size)
{
    if (size < 0)
        return -EINVAL;
    const struct description *description = descriptor_look(descriptor);
    if (!description)
        return -EBADF;
    if (!S_ISREG(description->inode->mode) || !description_writes(description))
        return -EINVAL;
    return regular_resize(description->inode, (size_t)size);
}

static long sim_ftruncate(int descriptor, off_t size)
{
    return or_errno(file_truncate(descriptor, size));
}

static long sim_truncate(const char *path, off_t size)
{
    struct inode *file = NULL;
    int error = size < 0 ? -EINVAL : look_at(AT_FDCWD, path, 0, &file);
    if (!error && !S_ISREG(file->mode))
        error = S_ISDIR(file->mode) ? -EISDIR : -EINVAL;
    if (!error)
        error = inode_allows(file, W_OK) ? regular_resize(file, (size_t)size) : -EACCES;
    return or_errno(error);
}

/* Pages are found when they are written, so this only lengthens the file. */
static int allocate(int descriptor, int mode, off_t offset, off_t size)
{
    const struct description *description = descriptor_look(descriptor);
    if (!description || !description_writes(description))
        return -EBADF;
    struct inode *file = description->inode;
    if (offset < 0 || size <= 0)
        return -EINVAL;
    if (!S_ISREG(file->mode))
        return S_ISFIFO(file->mode) ? -ESPIPE : -ENODEV;
    if (mode)
        return mode == FALLOC_FL_KEEP_SIZE ? 0 : -EOPNOTSUPP;
    return regular_resize(file, MAX(file->size, (size_t)offset + (size_t)size));
}

static long sim_fallocate(int descriptor, int mode, off_t offset, off_t size)
{
    return or_errno(allocate(descriptor, mode, offset, size));
}

static long sim_posix_fallocate(int descriptor, off_t offset, off_t size)
{
    return -allocate(descriptor, 0, offset, size);
}

static long describe_system(int start, const char *path, void *answer, bool as_posix)
{
    struct inode *inode = NULL;
    if (or_errno(look_at(start, path, 0, &inode)) < 0)
        return -1;
    size_t pages = STORAGE_BYTES_MAX / PAGE_BYTES, free = storage_bytes_free() / PAGE_BYTES;
    /* Room changes with every file, which this step does not poll. */
    engine_progress();
    struct statvfs posix = {PAGE_BYTES, PAGE_BYTES, pages,
                            free,       free,       INODES_MAX,
                            INODES_MAX, INODES_MAX, .f_namemax = NAME_MAX};
    struct statfs native = {TMPFS_MAGIC,
                            PAGE_BYTES,
                            pages,
                            free,
                            free,
                            INODES_MAX,
                            INODES_MAX,
                            .f_namelen = NAME_MAX,
                            .f_frsize = PAGE_BYTES};
    return or_errno(as_posix ? copy_out(answer, &posix, sizeof posix)
                             : copy_out(answer, &native, sizeof native));
}

static long sim_statvfs(const char *path, struct statvfs *answer)
{
    return describe_system(AT_FDCWD, path, answer, true);
}

static long sim_fstatvfs(int descriptor, struct statvfs *answer)
{
    return describe_system(descriptor, no_path, answer, true);
}

static long sim_statfs(const char *path, struct statfs *answer)
{
    return describe_system(AT_FDCWD, path, answer, false);
}

static long sim_fstatfs(int descriptor, struct statfs *answer)
{
    return describe_system(descriptor, no_path, answer, false);
}

static long limit_of(int start, const char *path, int name)
{
    static const long limits[] = {
        [_PC_LINK_MAX] = 127,       [_PC_MAX_CANON] = MAX_CANON, [_PC_MAX_INPUT] = MAX_INPUT,
        [_PC_NAME_MAX] = NAME_MAX,  [_PC_PATH_MAX] = PATH_MAX,   [_PC_PIPE_BUF] = PIPE_BUF,
        [_PC_CHOWN_RESTRICTED] = 1, [_PC_NO_TRUNC] = 1,          [_PC_FILESIZEBITS] = 64,
        [_PC_2_SYMLINKS] = 1};
    struct inode *inode = NULL;
    if (name < 0 || name >= (int)G_N_ELEMENTS(limits))
        return fail_with(EINVAL);
    if (or_errno(look_at(start, path, 0, &inode)) < 0)
        return -1;
    return limits[name] || name == _PC_VDISABLE ? limits[name] : -1;
}

static long sim_pathconf(const char *path, int name)
{
    return limit_of(AT_FDCWD, path, name);
}

static long sim_fpathconf(int descriptor, int name)
{
    return limit_of(descriptor, no_path, name);
}

const struct import status_imports[] = {
    IMPORT_64(stat),
    IMPORT_64(lstat),
    IMPORT_64(fstat),
    IMPORT_64(fstatat),
    IMPORT(statx),
    IMPORT_AS("access euidaccess eaccess", sim_access, GATE_VALUE),
    IMPORT(faccessat),
    IMPORT(chmod),
    IMPORT(lchmod),
    IMPORT(fchmod),
    IMPORT(fchmodat),
    IMPORT(chown),
    IMPORT(lchown),
    IMPORT(fchown),
    IMPORT(fchownat),
    IMPORT(utimensat),
    IMPORT(futimens),
    IMPORT(utimes),
    IMPORT(lutimes),
    IMPORT(futimes),
    IMPORT(utime),
    IMPORT_64(truncate),
    IMPORT_64(ftruncate),
    IMPORT_64(fallocate),
    IMPORT_64(posix_fallocate),
    IMPORT_64(statvfs),
    IMPORT_64(fstatvfs),
    IMPORT_64(statfs),
    IMPORT_64(fstatfs),
    IMPORT(pathconf),
    IMPORT(fpathconf),
    {0},
};
