/* Streams on memory and on the guest's own functions: fmemopen, open_memstream and fopencookie. */
#include "guest/libc/stdio/stream.h"

#include <unistd.h>

struct memory {
    char *bytes;
    size_t room, size, position;
    bool is_ours;
    /* Where open_memstream tells the guest. */
    char **bytes_place;
    size_t *size_place;
};

struct cookie {
    uintptr_t argument;
    cookie_io_functions_t functions;
    off_t offset; /* for the guest's seek function */
};

static struct stream *stream_with(enum stream_kind kind, int flags, const void *state, size_t size)
{
    struct stream *stream = stream_new(kind, flags);
    stream->state = heap_copy(state, size);
    return stream;
}

static off_t seek_memory(struct stream *stream, off_t offset, int whence)
{
    struct memory *memory = stream->state;
    offset += (off_t)(whence == SEEK_SET   ? 0
                      : whence == SEEK_CUR ? memory->position
                                           : memory->size);
    if (offset < 0 || (stream->kind == STREAM_FIXED_MEMORY && (size_t)offset > memory->room))
        return -EINVAL;
    if ((size_t)offset != memory->position)
        engine_progress();
    memory->position = (size_t)offset;
    return offset;
}

static ssize_t read_fixed(struct stream *stream, char *bytes, size_t size)
{
    struct memory *memory = stream->state;
    size = memory->position < memory->size ? MIN(size, memory->size - memory->position) : 0;
    copy_in(bytes, memory->bytes + memory->position, size);
    seek_memory(stream, (off_t)size, SEEK_CUR);
    return (ssize_t)size;
}

/* Text gets a NUL after it, which when the memory is full takes the place of its last byte. */
static ssize_t write_fixed(struct stream *stream, const char *bytes, size_t size)
{
    struct memory *memory = stream->state;
    size_t position = stream->appends ? memory->size : memory->position;
    bool needs_end = bytes[size - 1] != '\0';
    if (position + size > memory->room && memory->position + needs_end >= memory->room)
        return -ENOSPC;
    size = MIN(size, memory->room - position);
    copy_out(memory->bytes + position, bytes, size);
    seek_memory(stream, (off_t)(position + size), SEEK_SET);
    if (memory->position > memory->size) {
        memory->size = memory->position;
        if (needs_end && (memory->size < memory->room || !stream->appends))
            OBSERVED_STORE(&memory->bytes[MIN(memory->size, memory->room - 1)], '\0');
    }
    return size ? (ssize_t)size : -ENOSPC;
}

static int close_fixed(struct stream *stream)
{
    const struct memory *memory = stream->state;
    if (memory->is_ours)
        heap_recycle((uintptr_t)memory->bytes);
    heap_recycle((uintptr_t)memory);
    return 0;
}

const struct stream_backend fixed_memory_backend = {read_fixed, write_fixed, seek_memory,
                                                    close_fixed, NULL};

static struct stream *sim_fmemopen(char *bytes, size_t room, const char *mode)
{
    int flags = stream_parse_mode(mode);
    if (flags < 0)
        return null_with(-flags);
    struct memory memory = {.bytes = bytes, .room = room, .is_ours = !bytes};
    if (!bytes && !(memory.bytes = heap_allocate(room + 1, HEAP_ALIGNMENT, BLOCK_INTERNAL, true)))
        return null_with(ENOMEM);
    if (flags & O_APPEND) {
        observe_read(memory.bytes, MIN(strnlen(memory.bytes, room) + 1, room));
        memory.size = memory.position = strnlen(memory.bytes, room);
    } else if (!(flags & O_TRUNC)) {
        memory.size = room;
    } else if (room && (flags & O_ACCMODE) == O_RDWR) {
        OBSERVED_STORE(memory.bytes, '\0');
    }
    return stream_with(STREAM_FIXED_MEMORY, flags, &memory, sizeof memory);
}

/* Keeps zeroes from the end of the text to the end of its room. */
static int make_room(struct memory *memory, size_t size)
{
    if (size < memory->room)
        return 0;
    size_t room = MAX(2 * size, BUFSIZ);
    char *old = memory->bytes, *bytes = heap_allocate(room, HEAP_ALIGNMENT, BLOCK_MALLOC, true);
    if (!bytes)
        return -ENOMEM;
    memory->bytes = bytes;
    memory->room = room;
    if (old) {
        memcpy(bytes, old, memory->size);
        heap_free((uintptr_t)old);
    }
    return 0;
}

static ssize_t write_growing(struct stream *stream, const char *bytes, size_t size)
{
    struct memory *memory = stream->state;
    if (make_room(memory, memory->position + size) != 0)
        return -ENOMEM;
    copy_out(memory->bytes + memory->position, bytes, size);
    seek_memory(stream, (off_t)size, SEEK_CUR);
    memory->size = MAX(memory->size, memory->position);
    return (ssize_t)size;
}

static void tell_guest(struct stream *stream)
{
    struct memory *memory = stream->state;
    if (make_room(memory, memory->position) != 0)
        memory->position = memory->size;
    OBSERVED_STORE(memory->bytes_place, memory->bytes);
    OBSERVED_STORE(memory->size_place, memory->position);
}

static int close_growing(struct stream *stream)
{
    const struct memory *memory = stream->state;
    tell_guest(stream);
    OBSERVED_STORE(&memory->bytes[memory->position], '\0');
    heap_recycle((uintptr_t)memory);
    return 0;
}

const struct stream_backend growing_memory_backend = {NULL, write_growing, seek_memory,
                                                      close_growing, tell_guest};

static struct stream *sim_open_memstream(char **bytes, size_t *size)
{
    struct memory memory = {.bytes_place = bytes, .size_place = size};
    return stream_with(STREAM_GROWING_MEMORY, O_WRONLY, &memory, sizeof memory);
}

/* The guest's functions say what went wrong in errno. */
static long call_cookie(const struct cookie *cookie, uintptr_t function, uintptr_t second,
                        uintptr_t third)
{
    return (long)engine_call_guest(function, cookie->argument, second, third);
}

static long guest_error(void)
{
    return libc_locals()->error_number ? -libc_locals()->error_number : -EIO;
}

static ssize_t read_cookie(struct stream *stream, char *bytes, size_t size)
{
    const struct cookie *cookie = stream->state;
    if (!cookie->functions.read)
        return guest_error();
    long result = call_cookie(cookie, (uintptr_t)cookie->functions.read, (uintptr_t)bytes, size);
    return result < 0 ? guest_error() : result;
}

static ssize_t write_cookie(struct stream *stream, const char *bytes, size_t size)
{
    const struct cookie *cookie = stream->state;
    if (!cookie->functions.write)
        return 0;
    /* They may be on our own stack. */
    uintptr_t copy = (uintptr_t)heap_copy(bytes, size);
    long result = call_cookie(cookie, (uintptr_t)cookie->functions.write, copy, size);
    heap_recycle(copy);
    return MAX(result, 0);
}

static off_t seek_cookie(struct stream *stream, off_t offset, int whence)
{
    struct cookie *cookie = stream->state;
    cookie->offset = offset;
    if (!cookie->functions.seek)
        return -ESPIPE;
    int result = (int)call_cookie(cookie, (uintptr_t)cookie->functions.seek,
                                  (uintptr_t)&cookie->offset, (uintptr_t)whence);
    return result < 0 ? guest_error() : cookie->offset;
}

static int close_cookie(struct stream *stream)
{
    const struct cookie *cookie = stream->state;
    uintptr_t close_function = (uintptr_t)cookie->functions.close;
    bool failed = close_function && (int)call_cookie(cookie, close_function, 0, 0) != 0;
    heap_recycle((uintptr_t)cookie);
    return failed ? (int)guest_error() : 0;
}

const struct stream_backend cookie_backend = {read_cookie, write_cookie, seek_cookie, close_cookie,
                                              NULL};

static struct stream *sim_fopencookie(uintptr_t argument, const char *mode,
                                      cookie_io_functions_t functions)
{
    int flags = stream_parse_mode(mode);
    struct cookie cookie = {argument, functions, 0};
    return flags < 0 ? null_with(-flags)
                     : stream_with(STREAM_COOKIE, flags, &cookie, sizeof cookie);
}

const struct import memory_stream_imports[] = {
    IMPORT(fmemopen),
    IMPORT(open_memstream),
    IMPORT_VARIADIC(fopencookie), /* its last argument is passed on the stack */
    {0},
};
