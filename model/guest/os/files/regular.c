#include "guest/os/files/regular.h"

#include "guest/os/descriptors/transfer.h"
#include "guest/os/files/folder.h"
#include "guest/os/files/host.h"
#include "guest/os/files/storage.h"
#include "guest/os/mappings.h"
#include "guest/os/signals/signals.h"

#include <string.h>
#include <unistd.h>

enum { TABLE_PAGES = 256 };
#define TABLE_REACH_BYTES (TABLE_PAGES * PAGE_BYTES)

struct page_table {
    char *pages[TABLE_PAGES];
};

struct inode *regular_new(mode_t permissions)
{
    struct inode *file = inode_new(S_IFREG | permissions);
    file->contents.seals = F_SEAL_SEAL;
    return file;
}

/* NULL if it has no table. */
static char **page_slot(const struct contents *contents, size_t offset)
{
    size_t index = offset / TABLE_REACH_BYTES;
    struct page_table *table = index < contents->table_count ? contents->tables[index] : NULL;
    return table ? &table->pages[offset / PAGE_BYTES % TABLE_PAGES] : NULL;
}

static char *written_page(const struct contents *contents, size_t offset)
{
    char **slot = page_slot(contents, offset);
    return slot ? *slot : NULL;
}

/* The bytes at `offset`, or NULL for a hole. `*size` is cut to how far that holds. */
static const char *stretch_at(struct inode *file, size_t offset, size_t *size)
{
    const struct contents *contents = &file->contents;
    if (contents->window)
        return contents->window + offset;
    if (offset < contents->table_count * TABLE_REACH_BYTES)
        *size = MIN(*size, PAGE_BYTES - offset % PAGE_BYTES);
    const char *page = written_page(contents, offset);
    if (page)
        return page + offset % PAGE_BYTES;
    if (offset >= contents->host_size || !host_read(file->host))
        return NULL;
    *size = MIN(*size, contents->host_size - offset);
    return file->host->data + offset;
}

void regular_copy_out(struct inode *file, size_t offset, char *target, size_t size)
{
    size = offset < file->size ? MIN(size, file->size - offset) : 0;
    mappings_unlock_window(file);
    for (size_t done = 0, piece = size; done < size; done += piece, piece = size - done) {
        const char *bytes = stretch_at(file, offset + done, &piece);
        if (bytes)
            memcpy(target + done, bytes, piece);
    }
    mappings_lock_window(file);
}

static char **made_page_slot(struct contents *contents, size_t offset)
{
    size_t index = offset / TABLE_REACH_BYTES;
    if (index >= contents->table_count) {
        size_t count = MAX(index + 1, 2 * contents->table_count);
        struct page_table **tables = engine_allocate(count * sizeof(struct page_table *));
        for (size_t i = 0; i < contents->table_count; i++)
            tables[i] = contents->tables[i];
        contents->tables = tables;
        contents->table_count = count;
    }
    if (!contents->tables[index])
        contents->tables[index] = engine_allocate(sizeof(struct page_table));
    return page_slot(contents, offset);
}

static char *page_to_write(struct inode *file, size_t offset)
{
    char **slot = made_page_slot(&file->contents, offset);
    if (!*slot && storage_bytes_free() >= PAGE_BYTES) {
        char *page = memset(storage_page_take(), 0, PAGE_BYTES);
        regular_copy_out(file, offset - offset % PAGE_BYTES, page, PAGE_BYTES);
        *slot = page;
    }
    return *slot;
}

static void drop_pages_from(struct contents *contents, size_t offset)
{
    size_t end = contents->table_count * TABLE_REACH_BYTES;
    for (size_t at = round_up(offset, PAGE_BYTES); at < end;) {
        char **slot = page_slot(contents, at);
        if (slot && *slot)
            storage_page_give_back(g_steal_pointer(slot));
        at = round_up(at + 1, slot ? PAGE_BYTES : TABLE_REACH_BYTES);
    }
    char *last = written_page(contents, offset);
    if (last)
        memset(last + offset % PAGE_BYTES, 0, PAGE_BYTES - offset % PAGE_BYTES);
    contents->host_size = MIN(contents->host_size, offset);
}

void regular_drop_pages(struct inode *file)
{
    drop_pages_from(&file->contents, 0);
}

void regular_drop_if_unused(struct inode *file)
{
    if (S_ISREG(file->mode) && !file->open && file->links == 0 && file->contents.descriptions == 0)
        regular_drop_pages(file);
}

static void note_change(struct inode *file)
{
    file->contents.modified = true;
    inode_touch(file);
    inode_publish(file, 0);
}

static int set_size(struct inode *file, size_t size)
{
    if (size != file->size &&
        (file->contents.seals & (size < file->size ? F_SEAL_SHRINK : F_SEAL_GROW)))
        return -EPERM;
    if (size < file->size)
        drop_pages_from(&file->contents, size);
    if (file->contents.window)
        mappings_resize_window(file, size);
    file->size = size;
    return 0;
}

static size_t size_limit(void)
{
    const struct rlimit *limits = this_process()->settings.limits;
    return limits ? limits[RLIMIT_FSIZE].rlim_cur : RLIM_INFINITY;
}

/* Only the process's own limit raises a signal. */
static int check_size(size_t size)
{
    if (size > size_limit())
        signal_raise_now(SIGXFSZ);
    return size > MIN(size_limit(), FILE_BYTES_MAX) ? -EFBIG : 0;
}

int regular_resize(struct inode *file, size_t size)
{
    int error = size > file->size ? check_size(size) : 0;
    if (!error)
        error = set_size(file, size);
    if (!error)
        note_change(file);
    return error;
}

static ssize_t read_file(struct description *description, struct transfer *transfer)
{
    struct inode *file = description->inode;
    size_t offset = (size_t)(transfer->positioned ? transfer->offset : description->position);
    size_t size = offset < file->size ? MIN(transfer_left(transfer), file->size - offset) : 0;
    mappings_unlock_window(file);
    for (size_t done = 0, piece = size; done < size; done += piece, piece = size - done) {
        const char *bytes = stretch_at(file, offset + done, &piece);
        transfer_put(transfer, bytes, piece);
    }
    mappings_lock_window(file);
    if (size && !transfer->positioned) {
        description->position += (off_t)size;
        inode_changed(file, 0);
    }
    /* A store through a mapping would not wake a loop that was parked on this call. */
    if (file->contents.window_in_use)
        engine_progress();
    return (ssize_t)size;
}

static size_t store(struct inode *file, size_t offset, size_t size, struct transfer *transfer)
{
    if (file->contents.window) {
        mappings_unlock_window(file);
        transfer_get(transfer, file->contents.window + offset, size);
        mappings_lock_window(file);
        engine_memory_changed(file->contents.window + offset, size);
        return size;
    }
    size_t done = 0;
    for (char *page; done < size && (page = page_to_write(file, offset + done));) {
        size_t begin = (offset + done) % PAGE_BYTES;
        done += transfer_get(transfer, page + begin, MIN(PAGE_BYTES - begin, size - done));
    }
    return done;
}

static ssize_t write_file(struct description *description, struct transfer *transfer)
{
    struct inode *file = description->inode;
    size_t old_size = file->size, size = transfer_left(transfer);
    size_t offset = (size_t)(transfer->positioned ? transfer->offset : description->position);
    /* Linux appends even for pwrite. */
    if (description->flags & O_APPEND)
        offset = old_size;
    if (size == 0)
        return 0;
    if (file->contents.seals & (F_SEAL_WRITE | F_SEAL_FUTURE_WRITE))
        return -EPERM;
    int error = check_size(offset + 1);
    if (error)
        return error;
    size = MIN(size, MIN(size_limit(), FILE_BYTES_MAX) - offset);
    error = set_size(file, MAX(old_size, offset + size));
    if (error)
        return error;
    size_t done = store(file, offset, size, transfer);
    file->size = done ? MAX(old_size, offset + done) : old_size;
    if (done == 0)
        return -ENOSPC;
    if (!transfer->positioned)
        description->position = (off_t)(offset + done);
    note_change(file);
    return (ssize_t)done;
}

static off_t seek_file(struct description *description, off_t offset, int whence)
{
    off_t size = (off_t)description->inode->size;
    /* As on a file system that keeps no track of holes. */
    if (whence == SEEK_DATA || whence == SEEK_HOLE) {
        if (offset < 0 || offset >= size)
            return -ENXIO;
        return whence == SEEK_DATA ? offset : size;
    }
    if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)
        return -EINVAL;
    off_t position = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? description->position : size;
    return __builtin_add_overflow(position, offset, &position) || position < 0 ? -EINVAL : position;
}

static size_t unread_bytes(struct description *description)
{
    return (size_t)MAX((off_t)description->inode->size - description->position, 0);
}

static void close_file(struct description *description)
{
    description->inode->contents.descriptions--;
    regular_drop_if_unused(description->inode);
}

static const struct description_ops file_ops = {.kind = "file",
                                                .read = read_file,
                                                .write = write_file,
                                                .seek = seek_file,
                                                .unread_bytes = unread_bytes,
                                                .close = close_file};

int regular_open(struct inode *file, int flags, struct description **opened)
{
    int error = flags & O_TRUNC ? regular_resize(file, 0) : 0;
    if (error)
        return error;
    if (file->contents.host_size && (flags & O_ACCMODE) != O_WRONLY && !host_read(file->host))
        return -EACCES;
    *opened = description_new(sizeof **opened, &file_ops, file, flags);
    file->contents.descriptions++;
    return 0;
}

struct inode *regular_from_bytes(const char *bytes, size_t size, mode_t permissions)
{
    struct inode *file = regular_new(permissions);
    struct iovec part = {(void *)bytes, size};
    file->size = store(file, 0, size, &(struct transfer){.parts = &part, .size = part.iov_len});
    return file;
}

int file_read_whole(const char *path, struct file_contents *contents)
{
    static char *copy;
    struct inode *file = NULL;
    int error = path_look(AT_FDCWD, path, 0, &file);
    if (error)
        return error;
    bool is_hosts = file->host && !file->contents.modified && !file->contents.window;
    if (!S_ISREG(file->mode) || file->open || !inode_allows(file, R_OK) ||
        (is_hosts && !host_read(file->host)))
        return S_ISDIR(file->mode) ? -EISDIR : -EACCES;
    engine_progress();
    *contents = (struct file_contents){
        .size = file->size, .path = inode_path(file), .inode = file->number, .mode = file->mode};
    if (is_hosts) {
        contents->data = file->host->data;
        contents->host_path = file->host->real_path;
        contents->hash = file->host->hash;
        return 0;
    }
    g_free(copy);
    contents->data = copy = g_try_malloc0(file->size + 1);
    if (!copy)
        return -ENOMEM;
    regular_copy_out(file, 0, copy, file->size);
    return 0;
}
