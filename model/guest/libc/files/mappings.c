/* mmap and its kin; and shared memory and named semaphores, which are files in /dev/shm. */
#include "guest/os/mappings.h"

#include "guest/libc/files/wrappers.h"
#include "guest/os/files/names.h"
#include "guest/os/files/regular.h"

#include <semaphore.h>
#include <sys/mman.h>

#define SHARED_FOLDER "/dev/shm"
#define SEMAPHORE_PREFIX "sem."
enum { SHARED_PATH_BYTES = sizeof SHARED_FOLDER "/" + NAME_MAX, MEMORY_NAME_LENGTH_MAX = 249 };

/* MAP_FAILED is -1 too. */
static long sim_mmap(uintptr_t address, size_t size, int protection, int flags, int descriptor,
                     off_t offset)
{
    return or_errno(mapping_create(address, size, protection, flags, descriptor, offset));
}

static long sim_munmap(uintptr_t address, size_t size)
{
    return or_errno(mapping_remove(address, size));
}

static long sim_mremap(uintptr_t address, size_t old_size, size_t size, int flags)
{
    return or_errno(mapping_resize(address, old_size, size, flags));
}

static long sim_mprotect(uintptr_t address, size_t size, int protection)
{
    return or_errno(mapping_protect(address, size, protection));
}

static long sim_madvise(uintptr_t address, size_t size, int advice)
{
    return or_errno(mapping_advise(address, size, advice));
}

/* glibc drops POSIX_MADV_DONTNEED, which unlike Linux's must not lose data. */
static long sim_posix_madvise(uintptr_t address, size_t size, int advice)
{
    return advice == POSIX_MADV_DONTNEED ? 0 : -mapping_advise(address, size, advice);
}

/* A mapping and its file are one memory, and no page is ever swapped out. So these do little. */
static long sim_msync(uintptr_t address, size_t size, int flags)
{
    if ((flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE)) ||
        ((flags & MS_ASYNC) && (flags & MS_SYNC)))
        return fail_with(EINVAL);
    /* Linux refuses this for pages that are locked, and we do not know which those are. */
    if (flags & MS_INVALIDATE && this_process()->has_locked_memory)
        stop_unsupported("msync with MS_INVALIDATE, after mlock");
    return or_errno(mapping_synchronise(address, size));
}

static long sim_munlock(uintptr_t address, size_t size)
{
    return or_errno(mapping_check(address - address % PAGE_BYTES, size + address % PAGE_BYTES));
}

static long sim_mlock(uintptr_t address, size_t size)
{
    this_process()->has_locked_memory = true;
    return sim_munlock(address, size);
}

static long sim_mlockall(int flags)
{
    this_process()->has_locked_memory = true;
    bool is_valid = (flags & (MCL_CURRENT | MCL_FUTURE)) &&
                    !(flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT));
    return is_valid ? 0 : fail_with(EINVAL);
}

static long sim_memfd_create(const char *name, unsigned flags)
{
    if (observe_path(name))
        return fail_with(EFAULT);
    if ((flags & ~(MFD_CLOEXEC | MFD_ALLOW_SEALING)) || strlen(name) > MEMORY_NAME_LENGTH_MAX)
        return fail_with(EINVAL);
    descriptors_look();
    struct inode *file = regular_new(ACCESSPERMS);
    g_autofree char *label = g_strconcat("/memfd:", name, " (deleted)", NULL);
    file->name = engine_copy_text(label);
    if (flags & MFD_ALLOW_SEALING)
        file->contents.seals = 0;
    struct description *description = NULL;
    regular_open(file, O_RDWR, &description);
    return or_errno(descriptor_add(description, 0, flags & MFD_CLOEXEC ? O_CLOEXEC : 0));
}

static int shared_path(const char *prefix, const char *name, char path[SHARED_PATH_BYTES])
{
    observe_string(name);
    name += strspn(name, "/");
    if (!*name || strchr(name, '/'))
        return -EINVAL;
    int length = g_snprintf(path, SHARED_PATH_BYTES, SHARED_FOLDER "/%s%s", prefix, name);
    return length < SHARED_PATH_BYTES ? 0 : -ENAMETOOLONG;
}

static long sim_shm_open(const char *name, int flags, mode_t mode)
{
    char path[SHARED_PATH_BYTES];
    int error = shared_path("", name, path);
    int result = error ? error : file_open(AT_FDCWD, path, flags | O_NOFOLLOW | O_CLOEXEC, mode);
    return or_errno(result == -EISDIR ? -EINVAL : result);
}

static long remove_shared(const char *prefix, const char *name)
{
    char path[SHARED_PATH_BYTES];
    int error = shared_path(prefix, name, path);
    return or_errno(error == -EINVAL ? -ENOENT : error ? error : name_remove(AT_FDCWD, path, 0));
}

static long sim_shm_unlink(const char *name)
{
    return remove_shared("", name);
}

static long sim_sem_unlink(const char *name)
{
    return remove_shared(SEMAPHORE_PREFIX, name);
}

static intptr_t map_semaphore(int descriptor)
{
    return mapping_create(0, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

static intptr_t open_semaphore(const char *path)
{
    int descriptor = file_open(AT_FDCWD, path, O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0);
    if (descriptor < 0)
        return descriptor;
    intptr_t result = map_semaphore(descriptor);
    descriptor_close(descriptor);
    return result;
}

/* It gets its name last, so that nobody finds it half made. */
static intptr_t create_semaphore(const char *path, mode_t mode, unsigned value)
{
    int descriptor = file_open(AT_FDCWD, SHARED_FOLDER, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0)
        return descriptor;
    struct inode *file = descriptor_find(descriptor)->inode;
    regular_resize(file, sizeof(sem_t));
    file->contents.seals |= F_SEAL_GROW; /* so that its window has no room to spare */
    intptr_t result = map_semaphore(descriptor);
    if (result > 0) {
        engine_name_memory((void *)result, sizeof(sem_t), path, NULL);
        semaphore_set_up((struct semaphore *)result, value);
        int error = name_link(descriptor, "", AT_FDCWD, path, AT_EMPTY_PATH);
        if (error) {
            mapping_remove((uintptr_t)result, sizeof(sem_t));
            result = error;
        }
    }
    descriptor_close(descriptor);
    return result;
}

static void *sim_sem_open(const char *name, int flags, mode_t mode, unsigned value)
{
    char path[SHARED_PATH_BYTES];
    intptr_t result = shared_path(SEMAPHORE_PREFIX, name, path);
    bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    while (result == 0) {
        result = is_exclusive ? -ENOENT : open_semaphore(path);
        if (result == -ENOENT && (flags & O_CREAT))
            result = value > INT_MAX ? -EINVAL : create_semaphore(path, mode, value);
        if (result == -EEXIST && !is_exclusive)
            result = 0;
    }
    return result < 0 ? null_with((int)-result) : (void *)result;
}

static long sim_sem_close(uintptr_t semaphore)
{
    struct block_info block;
    if (!heap_find(semaphore, &block) || block.state != BLOCK_SHARED ||
        mapping_check(semaphore, sizeof(sem_t)) != 0)
        return fail_with(EINVAL);
    return sim_munmap(semaphore, sizeof(sem_t));
}

const struct import mapping_imports[] = {
    IMPORT_64(mmap),
    IMPORT(munmap),
    IMPORT(mremap),
    IMPORT(mprotect),
    IMPORT(madvise),
    IMPORT(posix_madvise),
    IMPORT(msync),
    IMPORT_AS("mlock mlock2", sim_mlock, GATE_VALUE),
    IMPORT(munlock),
    IMPORT(mlockall),
    IMPORT_SUCCEEDING("munlockall"),
    IMPORT(memfd_create),
    IMPORT(shm_open),
    IMPORT(shm_unlink),
    IMPORT(sem_open),
    IMPORT(sem_close),
    IMPORT(sem_unlink),
    {0},
};
