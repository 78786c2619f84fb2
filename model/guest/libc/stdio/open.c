/* Opening, closing, positioning and asking about streams. */
#include "guest/libc/stdio/stream.h"

#include <unistd.h>

int stream_parse_mode(const char *mode)
{
    observe_string(mode);
    int flags = *mode == 'r'   ? O_RDONLY
                : *mode == 'w' ? O_WRONLY | O_CREAT | O_TRUNC
                : *mode == 'a' ? O_WRONLY | O_CREAT | O_APPEND
                               : -EINVAL;
    if (strstr(mode, ",ccs="))
        stop_unsupported("fopen with a character set");
    for (; flags >= 0 && *++mode && *mode != ',';) {
        if (*mode == '+')
            flags = (flags & ~O_ACCMODE) | O_RDWR;
        flags |= *mode == 'x' ? O_EXCL : *mode == 'e' ? O_CLOEXEC : 0;
    }
    return flags;
}

static int open_for_stream(const char *path, int flags)
{
    if (flags < 0 || observe_path(path))
        return flags < 0 ? flags : -EFAULT;
    int descriptor = file_open(AT_FDCWD, path, flags, DEFFILEMODE);
    if (descriptor >= 0 && (flags & O_APPEND) && (flags & O_ACCMODE) == O_WRONLY)
        descriptor_seek(descriptor, 0, SEEK_END);
    return descriptor;
}

static struct stream *stream_of(int descriptor, int flags)
{
    if (descriptor < 0)
        return null_with(-descriptor);
    struct stream *stream = stream_new(STREAM_DESCRIPTOR, flags);
    stream->descriptor = descriptor;
    return stream;
}

static struct stream *sim_fopen(const char *path, const char *mode)
{
    int flags = stream_parse_mode(mode);
    return stream_of(open_for_stream(path, flags), flags);
}

static struct stream *sim_tmpfile(void)
{
    return stream_of(file_open_temporary(), O_RDWR);
}

static struct stream *sim_fdopen(int descriptor, const char *mode)
{
    int flags = stream_parse_mode(mode);
    struct description *description = descriptor_look(descriptor);
    if (flags < 0 || !description)
        return null_with(flags < 0 ? -flags : EBADF);
    int access = description->flags & O_ACCMODE;
    if (access != O_RDWR && access != (flags & O_ACCMODE))
        return null_with(EINVAL);
    engine_progress();
    if (flags & O_APPEND & ~description->flags) {
        description->flags |= O_APPEND;
        if ((flags & O_ACCMODE) == O_WRONLY)
            descriptor_seek(descriptor, 0, SEEK_END);
    }
    return stream_of(descriptor, flags);
}

/* The stream keeps its descriptor's number, which is how programs redirect their output. */
static struct stream *sim_freopen(const char *path, const char *mode, struct stream *stream)
{
    int flags = stream_parse_mode(mode);
    stream_enter(stream);
    stream_flush(stream);
    int old = stream->descriptor;
    char own_path[32];
    g_snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", old);
    int descriptor = path || flags < 0 ? open_for_stream(path, flags)
                                       : file_open(AT_FDCWD, own_path, flags, DEFFILEMODE);
    if (descriptor < 0 || old < 0) {
        stream_close(stream);
    } else if (descriptor != old) {
        descriptor_duplicate_to(descriptor, old, flags);
        descriptor_close(descriptor);
        descriptor = old;
    }
    if (descriptor >= 0) {
        stream_drop_buffer(stream);
        stream_set_up(stream, STREAM_DESCRIPTOR, flags);
        stream->descriptor = descriptor;
        stream_set_flags(stream, 0);
    }
    stream_leave(stream);
    return descriptor < 0 ? null_with(-descriptor) : stream;
}

static int sim_fclose(struct stream *stream)
{
    stream_enter(stream);
    int result = stream_close(stream);
    stream_free(stream);
    return result;
}

/* Defines sim_NAME, which evaluates `value` with its parameter `stream` entered. */
#define WITH_STREAM(name, value, ...)                                                              \
    static long sim_##name(__VA_ARGS__)                                                            \
    {                                                                                              \
        stream_enter(stream);                                                                      \
        long result = (value);                                                                     \
        stream_leave(stream);                                                                      \
        return result;                                                                             \
    }

static int clear_flags(struct stream *stream)
{
    stream_set_flags(stream, 0);
    return 0;
}

static int rewind_stream(struct stream *stream)
{
    stream_seek(stream, 0, SEEK_SET);
    return clear_flags(stream);
}

static int purge(struct stream *stream)
{
    stream->begin = stream->end = 0;
    engine_progress();
    return 0;
}

static int orient(struct stream *stream, int wanted)
{
    if (stream->orientation == 0)
        stream->orientation = (wanted > 0) - (wanted < 0);
    return stream->orientation;
}

/* We take the size of the guest's buffer, and keep the bytes in one of our own. */
static int set_buffering(struct stream *stream, const char *buffer, int mode, size_t size)
{
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF)
        return EOF;
    if (stream->kind == STREAM_GROWING_MEMORY)
        return 0;
    if (mode == _IONBF || buffer || stream->buffering == _IONBF) {
        if (stream_flush(stream) != 0)
            return EOF;
        stream_drop_buffer(stream);
        stream->block_size = mode == _IONBF ? 1 : buffer ? MAX(size, 1) : PAGE_BYTES;
    }
    stream->buffering = mode;
    return 0;
}

WITH_STREAM(flush, stream_flush(stream), struct stream *stream)
WITH_STREAM(fseek, stream_seek(stream, offset, whence), struct stream *stream, off_t offset,
            int whence)
WITH_STREAM(ftell, stream_tell(stream), struct stream *stream)
WITH_STREAM(rewind, rewind_stream(stream), struct stream *stream)
WITH_STREAM(feof, (stream->flags & _IO_EOF_SEEN) != 0, struct stream *stream)
WITH_STREAM(ferror, (stream->flags & _IO_ERR_SEEN) != 0, struct stream *stream)
WITH_STREAM(clearerr, clear_flags(stream), struct stream *stream)
WITH_STREAM(fwide, orient(stream, wanted), struct stream *stream, int wanted)
WITH_STREAM(setvbuf, set_buffering(stream, buffer, mode, size), struct stream *stream,
            const char *buffer, int mode, size_t size)
WITH_STREAM(__fpurge, purge(stream), struct stream *stream)
WITH_STREAM(__fpending, stream->is_writing ? (long)stream->end : 0, struct stream *stream)
WITH_STREAM(__fbufsize, stream->buffer ? (long)stream->block_size : 0, struct stream *stream)
WITH_STREAM(__flbf, stream->buffering == _IOLBF, struct stream *stream)
WITH_STREAM(__freadable, stream->may_read, struct stream *stream)
WITH_STREAM(__fwritable, stream->may_write, struct stream *stream)
WITH_STREAM(__freading, !stream->may_write || (stream->buffer && !stream->is_writing),
            struct stream *stream)
WITH_STREAM(__fwriting, !stream->may_read || stream->is_writing, struct stream *stream)

static long sim_fflush(struct stream *stream)
{
    return stream ? sim_flush(stream) : streams_flush_all();
}

static long sim_fileno(const struct stream *stream)
{
    standard_stream(STDIN_FILENO);
    return stream->descriptor < 0 ? fail_with(EBADF) : stream->descriptor;
}

static long sim_fgetpos(struct stream *stream, fpos_t *position)
{
    fpos_t now = {.__pos = sim_ftell(stream)};
    return now.__pos < 0 ? -1 : or_errno(copy_out(position, &now, sizeof now));
}

static long sim_fsetpos(struct stream *stream, const fpos_t *position)
{
    observe_read(position, sizeof *position);
    return sim_fseek(stream, position->__pos, SEEK_SET);
}

static void sim_setbuffer(struct stream *stream, const char *buffer, size_t size)
{
    sim_setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size);
}

static void sim_setbuf(struct stream *stream, const char *buffer)
{
    sim_setbuffer(stream, buffer, BUFSIZ);
}

static void sim_setlinebuf(struct stream *stream)
{
    sim_setvbuf(stream, NULL, _IOLBF, 0);
}

const struct import stream_imports[] = {
    IMPORT_64(fopen),
    IMPORT_64(freopen),
    IMPORT_64(tmpfile),
    IMPORT(fdopen),
    IMPORT(fclose),
    IMPORT_UNLOCKED(fflush),
    IMPORT_AS("fseek fseeko fseeko64", sim_fseek, GATE_VALUE),
    IMPORT_AS("ftell ftello ftello64", sim_ftell, GATE_VALUE),
    IMPORT_64(fgetpos),
    IMPORT_64(fsetpos),
    IMPORT(rewind),
    IMPORT_UNLOCKED(feof),
    IMPORT_UNLOCKED(ferror),
    IMPORT_UNLOCKED(clearerr),
    IMPORT_UNLOCKED(fileno),
    IMPORT(fwide),
    IMPORT(setvbuf),
    IMPORT_VOID(setbuffer),
    IMPORT_VOID(setbuf),
    IMPORT_VOID(setlinebuf),
    IMPORT(__fpurge),
    IMPORT(__fpending),
    IMPORT(__fbufsize),
    IMPORT(__flbf),
    IMPORT(__freadable),
    IMPORT(__fwritable),
    IMPORT(__freading),
    IMPORT(__fwriting),
    {0},
};
