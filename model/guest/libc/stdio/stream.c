/* A stream's buffer. */
#include "guest/libc/stdio/stream.h"

#include <unistd.h>

/* glibc writes whole blocks past the buffer only from this size on. */
enum { DIRECT_BLOCK_BYTES_MIN = 128, PUSHED_BACK_BYTES = 64 };

static ssize_t read_descriptor(struct stream *stream, char *bytes, size_t size)
{
    return descriptor_read(stream->descriptor, bytes, size);
}

static ssize_t write_descriptor(struct stream *stream, const char *bytes, size_t size)
{
    return descriptor_write(stream->descriptor, bytes, size);
}

static off_t seek_descriptor(struct stream *stream, off_t offset, int whence)
{
    return descriptor_seek(stream->descriptor, offset, whence);
}

static int close_descriptor(struct stream *stream)
{
    return descriptor_close(stream->descriptor);
}

static const struct stream_backend *backend_of(const struct stream *stream)
{
    static const struct stream_backend descriptor_backend = {
        read_descriptor, write_descriptor, seek_descriptor, close_descriptor, NULL};
    static const struct stream_backend *const backends[STREAM_KINDS] = {
        [STREAM_DESCRIPTOR] = &descriptor_backend,
        [STREAM_FIXED_MEMORY] = &fixed_memory_backend,
        [STREAM_GROWING_MEMORY] = &growing_memory_backend,
        [STREAM_COOKIE] = &cookie_backend};
    return backends[stream->kind];
}

static void note_change(struct stream *stream)
{
    if (stream->is_shared)
        engine_wake(&stream->object, 0);
    else
        engine_progress();
}

/* While one thread has the stream to itself, its flags are plain memory of that thread's. A loop
 * that meets the end of a file, clears the flag and tries again is then seen to repeat. */
void stream_set_flags(struct stream *stream, int flags)
{
    if (flags == stream->flags)
        return;
    if (!stream->is_shared)
        engine_write(&stream->flags, sizeof stream->flags);
    stream->flags = flags;
    if (stream->is_shared) {
        engine_memory_changed(&stream->flags, sizeof stream->flags);
        note_change(stream);
    }
}

/* An error of 0 leaves errno as the guest's own function set it. */
static int fail(struct stream *stream, long error)
{
    stream_set_flags(stream, stream->flags | _IO_ERR_SEEN);
    return error ? fail_with((int)-error) : EOF;
}

static void make_buffer(struct stream *stream)
{
    if (!stream->buffer)
        stream->buffer = heap_allocate(stream->block_size, HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
}

void stream_drop_buffer(struct stream *stream)
{
    if (stream->buffer)
        heap_recycle((uintptr_t)g_steal_pointer(&stream->buffer));
    stream->begin = stream->end = 0;
}

static size_t write_out(struct stream *stream, const char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written = backend_of(stream)->write(stream, bytes + done, size - done);
        if (written <= 0) {
            fail(stream, written);
            break;
        }
        done += (size_t)written;
    }
    return done;
}

static int write_buffer(struct stream *stream)
{
    if (!stream->is_writing || stream->end == 0)
        return 0;
    size_t size = stream->end;
    stream->end = 0;
    return write_out(stream, stream->buffer, size) == size ? 0 : EOF;
}

/* Puts the backend where the guest believes it is. A pipe cannot go back, and keeps its buffer. */
static off_t give_back_unread(struct stream *stream)
{
    off_t unread = stream->is_writing ? 0 : (off_t)(stream->end - stream->begin);
    off_t result = unread ? backend_of(stream)->seek(stream, -unread, SEEK_CUR) : 0;
    if (unread && result >= 0)
        stream->begin = stream->end = 0;
    return MIN(result, 0);
}

int stream_flush(struct stream *stream)
{
    off_t error = give_back_unread(stream);
    int result = error && error != -ESPIPE ? fail_with((int)-error) : write_buffer(stream);
    if (backend_of(stream)->flushed)
        backend_of(stream)->flushed(stream);
    return result;
}

static size_t fill_buffer(struct stream *stream, const char *bytes, size_t size)
{
    size = stream->buffer ? MIN(size, stream->block_size - stream->end) : 0;
    if (size)
        memcpy(stream->buffer + stream->end, bytes, size);
    stream->end += size;
    return size;
}

static size_t write_buffered(struct stream *stream, const char *bytes, size_t size)
{
    size_t done = fill_buffer(stream, bytes, size);
    if (done == size || write_buffer(stream) != 0)
        return done;
    make_buffer(stream);
    size_t rest =
        stream->block_size < DIRECT_BLOCK_BYTES_MIN ? 0 : (size - done) % stream->block_size;
    done += write_out(stream, bytes + done, size - done - rest);
    return done + rest < size ? done : done + fill_buffer(stream, bytes + done, rest);
}

size_t stream_write(struct stream *stream, const char *bytes, size_t size)
{
    if (!stream->may_write) {
        fail(stream, -EBADF);
        return 0;
    }
    if (!stream->is_writing) {
        give_back_unread(stream);
        stream->begin = stream->end = 0;
        stream->is_writing = true;
    }
    stream->orientation = stream->orientation ? stream->orientation : -1;
    if (stream->buffering == _IONBF || (stream->end == 0 && descriptor_console(stream->descriptor)))
        return write_out(stream, bytes, size);

    note_change(stream);
    const char *newline = stream->buffering == _IOLBF ? memrchr(bytes, '\n', size) : NULL;
    size_t lines = newline ? (size_t)(newline - bytes) + 1 : 0;
    if (lines && (write_buffered(stream, bytes, lines) < lines || write_buffer(stream) != 0))
        return 0;
    return lines + write_buffered(stream, bytes + lines, size - lines);
}

/* So that a prompt shows before its answer is awaited. */
static void flush_prompt(const struct stream *reader)
{
    struct stream *output = standard_stream(STDOUT_FILENO);
    if (reader->buffering != _IOFBF && output->buffering == _IOLBF && output->end > 0) {
        stream_enter(output);
        write_buffer(output);
        stream_leave(output);
    }
}

static bool start_reading(struct stream *stream)
{
    if (!stream->may_read) {
        fail(stream, -EBADF);
        return false;
    }
    stream->orientation = stream->orientation ? stream->orientation : -1;
    bool is_flushed = write_buffer(stream) == 0;
    stream->is_writing = false;
    return is_flushed;
}

static size_t read_in(struct stream *stream, char *bytes, size_t size)
{
    if (stream->flags & _IO_EOF_SEEN)
        return 0;
    flush_prompt(stream);
    ssize_t result = backend_of(stream)->read(stream, bytes, size);
    if (result < 0)
        fail(stream, result);
    else if (result == 0)
        stream_set_flags(stream, stream->flags | _IO_EOF_SEEN);
    return (size_t)MAX(result, 0);
}

size_t stream_fill(struct stream *stream)
{
    if (!start_reading(stream))
        return 0;
    if (stream->begin == stream->end) {
        make_buffer(stream);
        stream->begin = stream->end = 0;
        stream->end = read_in(stream, stream->buffer, stream->block_size);
    }
    return stream->end - stream->begin;
}

void stream_consume(struct stream *stream, size_t size)
{
    stream->begin += size;
    note_change(stream);
}

size_t stream_read(struct stream *stream, char *bytes, size_t size)
{
    size_t done = 0;
    for (size_t piece = start_reading(stream); piece && done < size; done += piece) {
        size_t left = size - done;
        if (stream->begin == stream->end && left >= stream->block_size) {
            piece = read_in(stream, bytes + done, left - left % stream->block_size);
        } else if ((piece = stream_fill(stream))) {
            piece = MIN(piece, left);
            memcpy(bytes + done, stream->buffer + stream->begin, piece);
            stream_consume(stream, piece);
        }
    }
    return done;
}

int stream_get(struct stream *stream)
{
    if (stream_fill(stream) == 0)
        return EOF;
    stream_consume(stream, 1);
    return (unsigned char)stream->buffer[stream->begin - 1];
}

int stream_unget(struct stream *stream, int character)
{
    if (character == EOF || !stream->may_read || !start_reading(stream))
        return EOF;
    if (stream->begin == 0) {
        size_t unread = stream->end, lead = MAX(unread, PUSHED_BACK_BYTES);
        size_t room = lead + MAX(unread, stream->block_size);
        char *buffer = heap_allocate(room, HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
        if (unread)
            memcpy(buffer + lead, stream->buffer, unread);
        stream_drop_buffer(stream);
        stream->buffer = buffer;
        stream->begin = lead;
        stream->end = lead + unread;
    }
    stream->buffer[--stream->begin] = (char)character;
    note_change(stream);
    stream_set_flags(stream, stream->flags & ~_IO_EOF_SEEN);
    return (unsigned char)character;
}

int stream_seek(struct stream *stream, off_t offset, int whence)
{
    if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)
        return fail_with(EINVAL);
    if (write_buffer(stream) != 0)
        return EOF;
    off_t unread = (off_t)(stream->end - stream->begin);
    off_t position =
        backend_of(stream)->seek(stream, whence == SEEK_CUR ? offset - unread : offset, whence);
    if (position < 0)
        return fail_with((int)-position);
    if (unread)
        note_change(stream);
    stream->begin = stream->end = 0;
    stream_set_flags(stream, stream->flags & ~_IO_EOF_SEEN);
    return 0;
}

off_t stream_tell(struct stream *stream)
{
    off_t held = (off_t)(stream->end - stream->begin);
    bool goes_to_end = stream->appends && stream->is_writing && held;
    off_t position = backend_of(stream)->seek(stream, 0, goes_to_end ? SEEK_END : SEEK_CUR);
    if (position < 0)
        return fail_with((int)-position);
    position += stream->is_writing ? held : -held;
    return position < 0 ? fail_with(EIO) : position;
}

int stream_close(struct stream *stream)
{
    int result = write_buffer(stream);
    int error = backend_of(stream)->close(stream);
    stream_drop_buffer(stream);
    stream_set_up(stream, STREAM_DESCRIPTOR, O_PATH);
    note_change(stream);
    return error ? fail_with(-error) : result;
}
