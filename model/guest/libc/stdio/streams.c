/* A process's streams, and their locks. */
#include "guest/libc/stdio/stream.h"

#include <unistd.h>

void stream_set_up(struct stream *stream, enum stream_kind kind, int flags)
{
    stream->kind = kind;
    stream->descriptor = -1;
    stream->may_read = (flags & O_ACCMODE) != O_WRONLY && !(flags & O_PATH);
    stream->may_write = (flags & O_ACCMODE) != O_RDONLY;
    stream->appends = flags & O_APPEND;
    stream->buffering = kind == STREAM_GROWING_MEMORY ? _IONBF : _IOFBF;
    stream->block_size = kind == STREAM_DESCRIPTOR ? PAGE_BYTES : BUFSIZ;
    stream->orientation = 0;
    stream->is_writing = false;
}

/* The list of all streams begins with the standard ones. */
static struct stream *own_stream(int descriptor)
{
    struct libc_globals *globals = this_process()->globals;
    struct stream *stream = (struct stream *)globals->stream_bodies[descriptor];
    if (stream->kind != STREAM_UNUSED)
        return stream;
    stream_set_up(stream, STREAM_DESCRIPTOR, descriptor == STDIN_FILENO ? O_RDONLY : O_WRONLY);
    stream->descriptor = descriptor;
    if (descriptor == STDERR_FILENO) {
        stream->buffering = _IONBF;
        stream->block_size = 1;
    } else {
        stream->next = own_stream(descriptor + 1);
    }
    return stream;
}

/* A guest may assign to stdout. */
struct stream *standard_stream(int descriptor)
{
    own_stream(STDIN_FILENO);
    return (struct stream *)this_process()->globals->streams[descriptor];
}

struct stream *stream_new(enum stream_kind kind, int flags)
{
    struct stream *stream = heap_allocate(sizeof(FILE), HEAP_ALIGNMENT, BLOCK_MALLOC, true);
    struct stream *last_standard = own_stream(STDIN_FILENO)->next->next;
    stream_set_up(stream, kind, flags);
    stream->next = last_standard->next;
    return last_standard->next = stream;
}

void stream_free(struct stream *stream)
{
    struct stream **link = &own_stream(STDERR_FILENO)->next;
    while (*link && *link != stream)
        link = &(*link)->next;
    stream_leave(stream);
    if (*link) {
        *link = stream->next;
        /* Its lock orders nothing, so the free would seem to race with its other users. */
        engine_memory_renew(stream, sizeof(FILE));
        heap_free((uintptr_t)stream);
    }
}

static void check_open(struct stream *stream)
{
    if (stream->kind == STREAM_UNUSED)
        own_stream(STDIN_FILENO);
    if (stream->kind == STREAM_UNUSED || stream->kind >= STREAM_KINDS) {
        engine_read(stream, sizeof stream->flags); /* which says so if it has been freed */
        engine_fail(VERDICT_CRASH, -SIGSEGV, "use of a FILE that is not open");
    }
}

/* The child of a fork finds the locks free, as glibc leaves them. */
static bool is_held_by_another(struct stream *stream)
{
    if (stream->owner && stream->owner_process != engine_process())
        stream->owner = stream->depth = stream->explicit_depth = 0;
    return stream->owner && stream->owner != engine_thread() + 1;
}

static void take(struct stream *stream)
{
    stream->owner = engine_thread() + 1;
    stream->owner_process = engine_process();
    stream->depth++;
    if (stream->last_user && stream->last_user != stream->owner && !stream->is_shared) {
        stream->is_shared = true;
        engine_memory_renew(&stream->flags, sizeof(uint64_t));
    }
    stream->last_user = stream->owner;
    /* These streams show their use of the guest's memory, so their lock must order it. */
    if (stream->kind != STREAM_DESCRIPTOR)
        engine_acquire(&stream->object);
}

static void await_and_take(struct stream *stream)
{
    while (is_held_by_another(stream)) {
        stream->has_waiters = true;
        /* The owner may be parked in a loop that lets go of the lock at every turn. */
        engine_wake(&stream->object, 0);
        engine_wait(&stream->object, "stream lock", stream->owner - 1, TIME_NEVER);
    }
    take(stream);
}

void stream_enter(struct stream *stream)
{
    check_open(stream);
    if (!descriptor_console(stream->descriptor))
        engine_step(STEP_WAIT, &stream->object);
    await_and_take(stream);
}

void stream_leave(struct stream *stream)
{
    if (stream->kind != STREAM_DESCRIPTOR)
        engine_release(&stream->object);
    if (stream->depth == 0 || --stream->depth > 0)
        return;
    stream->owner = 0;
    if (stream->has_waiters)
        engine_wake(&stream->object, UINT32_MAX);
    stream->has_waiters = false;
}

void streams_leave_call(void)
{
    for (struct stream *stream = own_stream(STDIN_FILENO); stream; stream = stream->next)
        while (stream->owner == engine_thread() + 1 && stream->depth > stream->explicit_depth)
            stream_leave(stream);
}

static void note_explicit_lock(struct stream *stream)
{
    stream->explicit_depth++;
    engine_acquire(&stream->object);
    engine_progress();
}

static void sim_flockfile(struct stream *stream)
{
    check_open(stream);
    engine_step(STEP_WAIT, &stream->object);
    await_and_take(stream);
    note_explicit_lock(stream);
}

static int sim_ftrylockfile(struct stream *stream)
{
    check_open(stream);
    engine_step(STEP_WAIT, &stream->object);
    if (is_held_by_another(stream)) {
        if (!stream->has_waiters)
            engine_wake(&stream->object, 0);
        stream->has_waiters = true;
        return EBUSY;
    }
    take(stream);
    note_explicit_lock(stream);
    return 0;
}

static void sim_funlockfile(struct stream *stream)
{
    check_open(stream);
    engine_step(STEP_SIGNAL, &stream->object);
    stream->explicit_depth -= stream->explicit_depth > 0;
    engine_release(&stream->object);
    stream_leave(stream);
}

/* The list may change at every step, so each stream is found from its start. */
static struct stream *nth_stream(size_t index)
{
    struct stream *stream = own_stream(STDIN_FILENO);
    for (; stream && index > 0; index--)
        stream = stream->next;
    return stream;
}

static size_t count_streams(void)
{
    size_t count = 0;
    for (const struct stream *stream = own_stream(STDIN_FILENO); stream; stream = stream->next)
        count++;
    return count;
}

int streams_flush_all(void)
{
    int result = 0;
    for (size_t index = count_streams(); index-- > 0;) {
        struct stream *stream = nth_stream(index);
        if (stream && stream->is_writing && stream->end > 0) {
            await_and_take(stream);
            result |= stream_flush(stream);
            stream_leave(stream);
        }
    }
    return result;
}

/* As in glibc, exit does not wait for a lock: its owner may be blocked for good. */
void streams_finish(void)
{
    if (((const struct stream *)this_process()->globals->stream_bodies)->kind == STREAM_UNUSED)
        return;
    for (size_t index = count_streams(); index-- > 0;) {
        struct stream *stream = nth_stream(index);
        if (stream && stream->end > stream->begin) {
            stream->owner = stream->depth = 0;
            take(stream);
            stream_flush(stream);
            stream_leave(stream);
        }
    }
}

const struct import stream_lock_imports[] = {
    IMPORT_VOID(flockfile),
    IMPORT(ftrylockfile),
    IMPORT_VOID(funlockfile),
    {0},
};
