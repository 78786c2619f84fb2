#include "guest/os/files/devices.h"

#include "guest/os/descriptors/transfer.h"
#include "guest/os/files/names.h"
#include "guest/os/files/regular.h"

#include <glib.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { MEMORY_MAJOR = 1, ZERO_MINOR = 5, TERMINAL_MAJOR = 5 };

static ssize_t read_nothing(struct description *description, struct transfer *transfer)
{
    (void)description, (void)transfer;
    return 0;
}

static ssize_t read_zeroes(struct description *description, struct transfer *transfer)
{
    (void)description;
    return (ssize_t)transfer_put(transfer, NULL, SIZE_MAX);
}

/* One choice for each read, however long. */
static ssize_t read_random(struct description *description, struct transfer *transfer)
{
    (void)description;
    uint64_t seed = engine_random(UINT64_MAX);
    const guint32 halves[] = {(guint32)seed, (guint32)(seed >> 32)};
    g_autoptr(GRand) generator = g_rand_new_with_seed_array(halves, G_N_ELEMENTS(halves));
    while (transfer_left(transfer)) {
        guint32 word = g_rand_int(generator);
        transfer_put(transfer, &word, sizeof word);
    }
    return (ssize_t)transfer->size;
}

static ssize_t discard(struct description *description, struct transfer *transfer)
{
    (void)description;
    return (ssize_t)transfer_get(transfer, NULL, SIZE_MAX);
}

static ssize_t find_no_room(struct description *description, struct transfer *transfer)
{
    (void)description, (void)transfer;
    return -ENOSPC;
}

static off_t stay(struct description *description, off_t offset, int whence)
{
    (void)description, (void)offset, (void)whence;
    return 0;
}

static const struct device {
    unsigned minor;
    struct description_ops ops;
} devices[] = {
    {3, {.kind = "null", .read = read_nothing, .write = discard, .seek = stay}},
    {ZERO_MINOR, {.kind = "zero", .read = read_zeroes, .write = discard, .seek = stay}},
    {7, {.kind = "full", .read = read_zeroes, .write = find_no_room, .seek = stay}},
    {8, {.kind = "random", .read = read_random, .write = discard, .seek = stay}},
    {9, {.kind = "urandom", .read = read_random, .write = discard, .seek = stay}},
};

static int open_device(struct inode *inode, int flags, struct description **opened)
{
    *opened = description_new(sizeof **opened, inode->state, inode, flags);
    return 0;
}

static struct inode *add(struct inode *folder, const char *name, struct inode *inode)
{
    inode->belongs_to_root = true;
    folder_set(folder, name, inode);
    return inode;
}

struct inode *devices_folder_new(void)
{
    struct inode *folder = folder_new(0755);
    folder->belongs_to_root = true;
    for (size_t i = 0; i < G_N_ELEMENTS(devices); i++) {
        struct inode *inode = add(folder, devices[i].ops.kind, inode_new(S_IFCHR | DEFFILEMODE));
        inode->device = makedev(MEMORY_MAJOR, devices[i].minor);
        inode->state = (void *)&devices[i].ops;
        inode->open = open_device;
    }
    /* No process has a terminal, so opening this gives ENXIO. */
    add(folder, "tty", inode_new(S_IFCHR | DEFFILEMODE))->device = makedev(TERMINAL_MAJOR, 0);
    add(folder, "shm", folder_new(S_ISVTX | ACCESSPERMS));
    add(folder, "fd", symbolic_link_new("/proc/self/fd"));
    add(folder, "stdin", symbolic_link_new("/proc/self/fd/0"));
    add(folder, "stdout", symbolic_link_new("/proc/self/fd/1"));
    add(folder, "stderr", symbolic_link_new("/proc/self/fd/2"));
    return folder;
}

bool is_zero_device(const struct inode *inode)
{
    return S_ISCHR(inode->mode) && inode->device == makedev(MEMORY_MAJOR, ZERO_MINOR);
}

static unsigned has_ended(struct description *description)
{
    (void)description;
    return POLLHUP;
}

static unsigned has_room(struct description *description)
{
    (void)description;
    return POLLOUT;
}

/* They look like pipes, as under a test runner. descriptor_send captures the output itself. */
static const struct description_ops standard_ops[] = {
    {.kind = "standard input", .read = read_nothing, .events = has_ended},
    {.kind = "standard output", .events = has_room},
    {.kind = "standard error", .events = has_room},
};

int console_number(const struct description *description)
{
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
        if (description->ops == &standard_ops[i] && description_writes(description))
            return i;
    return 0;
}

static struct description *open_input(const char *path)
{
    struct place place;
    struct description *description = NULL;
    if (path_walk(AT_FDCWD, path, true, &place) != 0 || !place.inode ||
        !S_ISREG(place.inode->mode) || regular_open(place.inode, O_RDONLY, &description) != 0)
        engine_fail(VERDICT_LIMIT, 1, "its standard input, %s, is not a file that can be read",
                    path);
    return description;
}

struct description *standard_description(int descriptor, const char *input_path)
{
    if (descriptor == STDIN_FILENO && input_path)
        return open_input(input_path);
    struct inode *inode = inode_new(S_IFIFO | S_IRUSR | S_IWUSR);
    inode->name = standard_ops[descriptor].kind;
    inode->state = (void *)&standard_ops[descriptor];
    inode->open = open_device;
    struct description *description = NULL;
    open_device(inode, descriptor == STDIN_FILENO ? O_RDONLY : O_WRONLY, &description);
    return description;
}
