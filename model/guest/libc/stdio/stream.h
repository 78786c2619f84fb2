/* What a FILE is. It lies in guest memory with its buffer, so that fork copies both.
 *
 * Buffers fill and empty as glibc's do, with one exception: what goes to the run's own output is
 * captured at once, so that all of it is there after a crash. No guest can read that back. */
#ifndef A5DES_GUEST_LIBC_STDIO_STREAM_H
#define A5DES_GUEST_LIBC_STDIO_STREAM_H

#include "guest/libc/files/wrappers.h"

#include <stdarg.h>

struct stream;

/* Where a stream's bytes come from and go to. All give a negative error number on failure. */
struct stream_backend {
    ssize_t (*read)(struct stream *stream, char *bytes, size_t size);
    ssize_t (*write)(struct stream *stream, const char *bytes, size_t size);
    off_t (*seek)(struct stream *stream, off_t offset, int whence);
    int (*close)(struct stream *stream);
    void (*flushed)(struct stream *stream); /* or NULL */
};

/* Guest memory must hold no address of ours, so a stream knows its backend by number. */
enum stream_kind {
    STREAM_UNUSED, /* a standard stream before its first use */
    STREAM_DESCRIPTOR,
    STREAM_FIXED_MEMORY,
    STREAM_GROWING_MEMORY,
    STREAM_COOKIE,
    STREAM_KINDS,
};
extern const struct stream_backend fixed_memory_backend, growing_memory_backend, cookie_backend;

struct stream {
    /* What glibc's inline functions read. They find no buffer, and so call us. */
    int flags;
    const char *buffer_pointers[6];

    uint64_t object; /* for the engine */
    enum stream_kind kind;
    int descriptor; /* or -1 */
    void *state;    /* the backend's */
    struct stream *next;
    bool may_read, may_write, appends;
    int buffering;   /* _IOFBF and its kin */
    int orientation; /* as fwide gives it */

    /* It holds either bytes read ahead, from `begin` to `end`, or bytes to write, up to `end`. */
    char *buffer;
    size_t block_size, begin, end;
    bool is_writing;

    /* Threads by number plus 1, or 0. */
    uint32_t owner, last_user;
    uint32_t owner_process, depth, explicit_depth;
    bool has_waiters, is_shared;
};
_Static_assert(sizeof(struct stream) <= sizeof(FILE), "must fit");
_Static_assert(offsetof(struct stream, object) > offsetof(FILE, _IO_write_end), "must not overlap");

struct stream *standard_stream(int descriptor);
/* `flags` are those of open. */
struct stream *stream_new(enum stream_kind kind, int flags);
void stream_set_up(struct stream *stream, enum stream_kind kind, int flags);
/* Gives open's flags for fopen's mode, or -EINVAL. */
int stream_parse_mode(const char *mode);

/* Around every call: a step, and the stream's lock. As under ThreadSanitizer, that lock orders
 * nothing, or every printf would hide races. */
void stream_enter(struct stream *stream);
void stream_leave(struct stream *stream);

/* The rest are for an entered stream. They set errno and the stream's flags. */
size_t stream_write(struct stream *stream, const char *bytes, size_t size);
size_t stream_read(struct stream *stream, char *bytes, size_t size);
/* Gives how many bytes wait at `buffer + begin`: at least one, or 0 at the end or on an error. */
size_t stream_fill(struct stream *stream);
void stream_consume(struct stream *stream, size_t size);
int stream_get(struct stream *stream);
int stream_unget(struct stream *stream, int character);
/* These give 0 or EOF. */
int stream_flush(struct stream *stream);
int stream_seek(struct stream *stream, off_t offset, int whence);
int stream_close(struct stream *stream); /* it can then be set up again */
off_t stream_tell(struct stream *stream);
void stream_set_flags(struct stream *stream, int flags);
void stream_drop_buffer(struct stream *stream);
/* Leaves it, and frees it unless it is a standard one. */
void stream_free(struct stream *stream);

/* As fwrite of bytes that have been shown to the engine already. */
size_t stream_put(struct stream *stream, const char *bytes, size_t size);
int streams_flush_all(void);

/* Defines sim_NAME, whose last named parameter is `format`, by a call that takes `arguments`. */
#define VARIADIC(name, call, ...)                                                                  \
    static int sim_##name(__VA_ARGS__, ...)                                                        \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        int result = call;                                                                         \
        va_end(arguments);                                                                         \
        return result;                                                                             \
    }

#define IMPORT_UNLOCKED(name) IMPORT_AS(#name " " #name "_unlocked", sim_##name, GATE_VALUE)

#endif
