/* Reading folders: opendir and its kin, and scandir. */
#include "guest/libc/files/wrappers.h"
#include "guest/os/files/folder.h"

#include <dirent.h>
#include <unistd.h>

/* What a DIR points to. It lies in the guest's heap, so that fork copies it. */
struct listing {
    int descriptor;
    off_t position;
    size_t begin, end;
    _Alignas(struct dirent) char records[2 * PAGE_BYTES];
    struct dirent room_to_copy_the_last;
};

static long sim_getdents64(int descriptor, void *records, size_t size)
{
    ssize_t done =
        is_wild(records) ? -EFAULT : folder_read(descriptor_look(descriptor), records, size);
    if (done > 0)
        observe_write(records, (size_t)done);
    return or_errno(done);
}

static struct listing *listing_new(int descriptor)
{
    if (descriptor < 0)
        return null_with(-descriptor);
    struct listing *listing = heap_allocate(sizeof *listing, HEAP_ALIGNMENT, BLOCK_MALLOC, true);
    listing->descriptor = descriptor;
    return listing;
}

static struct listing *open_listing(int start, const char *path)
{
    return listing_new(file_open(start, path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC, 0));
}

static struct listing *sim_opendir(const char *path)
{
    observe_string(path);
    return open_listing(AT_FDCWD, path);
}

static struct listing *sim_fdopendir(int descriptor)
{
    const struct description *description = descriptor_look(descriptor);
    if (!description || !S_ISDIR(description->inode->mode))
        return null_with(description ? ENOTDIR : EBADF);
    process_files()->slots[descriptor].closes_on_exec = true;
    engine_progress();
    return listing_new(descriptor);
}

static long sim_closedir(struct listing *listing)
{
    if (!listing)
        return fail_with(EINVAL);
    engine_step(STEP_SIGNAL, listing);
    int descriptor = listing->descriptor;
    heap_free((uintptr_t)listing);
    return or_errno(descriptor_close(descriptor));
}

static struct dirent *sim_readdir(struct listing *listing)
{
    engine_step(STEP_WAIT, listing);
    while (listing->begin == listing->end) {
        /* Another thread may fill the buffer while this one is about to. */
        struct description *description = descriptor_look(listing->descriptor);
        if (listing->begin != listing->end)
            break;
        ssize_t size = folder_read(description, listing->records, sizeof listing->records);
        if (size <= 0)
            return size == 0 || size == -ENOENT ? NULL : null_with((int)-size);
        listing->begin = 0;
        listing->end = (size_t)size;
    }
    struct dirent *entry = (struct dirent *)(listing->records + listing->begin);
    listing->begin += entry->d_reclen;
    listing->position = entry->d_off;
    engine_wake(listing, 0);
    return entry;
}

static long sim_readdir_r(struct listing *listing, struct dirent *entry, struct dirent **result)
{
    const struct dirent *found = sim_readdir(listing);
    if (found) {
        struct dirent copy = *found;
        copy_out(entry, &copy, offsetof(struct dirent, d_name) + strlen(copy.d_name) + 1);
    }
    OBSERVED_STORE(result, found ? entry : NULL);
    return 0;
}

static void sim_seekdir(struct listing *listing, off_t position)
{
    engine_step(STEP_SIGNAL, listing);
    descriptor_seek(listing->descriptor, position, SEEK_SET);
    listing->begin = listing->end = 0;
    listing->position = position;
    engine_wake(listing, 0);
}

static void sim_rewinddir(struct listing *listing)
{
    sim_seekdir(listing, 0);
}

static long sim_telldir(const struct listing *listing)
{
    engine_step(STEP_WAIT, listing);
    return listing->position;
}

static long sim_dirfd(const struct listing *listing)
{
    observe_read(listing, sizeof listing->descriptor);
    return listing->descriptor;
}

/* By insertion, since they come in the order of their names, which is what most callers want. */
static void sort(struct dirent **entries, size_t count, uintptr_t compare)
{
    for (size_t next = 1; next < count; next++) {
        for (struct dirent **place = &entries[next];
             place > entries &&
             (int)engine_call_guest(compare, (uintptr_t)(place - 1), (uintptr_t)place, 0) > 0;
             place--) {
            struct dirent *moved = *place;
            *place = place[-1];
            place[-1] = moved;
        }
    }
}

static long scan(struct listing *listing, struct dirent ***result, uintptr_t filter,
                 uintptr_t compare)
{
    if (!listing)
        return -1;
    struct dirent **entries = NULL;
    size_t count = 0;
    for (const struct dirent *entry; (entry = sim_readdir(listing));) {
        if (filter && !(int)engine_call_guest(filter, (uintptr_t)entry, 0, 0))
            continue;
        if ((count & (count - 1)) == 0) {
            struct dirent **more = sim_malloc(MAX(2 * count, 1) * sizeof *more);
            if (entries) {
                memcpy(more, entries, count * sizeof *more);
                heap_recycle((uintptr_t)entries);
            }
            entries = more;
        }
        entries[count++] = memcpy(sim_malloc(entry->d_reclen), entry, entry->d_reclen);
    }
    sim_closedir(listing);
    if (compare)
        sort(entries, count, compare);
    OBSERVED_STORE(result, entries);
    return (long)count;
}

static long sim_scandirat(int start, const char *path, struct dirent ***result, uintptr_t filter,
                          uintptr_t compare)
{
    observe_string(path);
    return scan(open_listing(start, path), result, filter, compare);
}

static long sim_scandir(const char *path, struct dirent ***result, uintptr_t filter,
                        uintptr_t compare)
{
    return sim_scandirat(AT_FDCWD, path, result, filter, compare);
}

static long sim_alphasort(const struct dirent **left, const struct dirent **right)
{
    observe_string((*left)->d_name);
    observe_string((*right)->d_name);
    return strcmp((*left)->d_name, (*right)->d_name);
}

static long sim_versionsort(const struct dirent **left, const struct dirent **right)
{
    sim_alphasort(left, right);
    return strverscmp((*left)->d_name, (*right)->d_name);
}

const struct import folder_imports[] = {
    IMPORT(getdents64),
    IMPORT(opendir),
    IMPORT(fdopendir),
    IMPORT(closedir),
    IMPORT_64(readdir),
    IMPORT_AS("readdir_r readdir64_r", sim_readdir_r, GATE_VALUE),
    IMPORT_VOID(seekdir),
    IMPORT_VOID(rewinddir),
    IMPORT(telldir),
    IMPORT(dirfd),
    IMPORT_64(scandir),
    IMPORT_64(scandirat),
    IMPORT_64(alphasort),
    IMPORT_64(versionsort),
    {0},
};
