/* printf and its kin, and the calls that print an error. The host's C library does the formatting.
 */
#include "guest/libc/stdio/stream.h"

#include <printf.h>
#include <unistd.h>

enum { SHORT_TEXT_BYTES = 512, OBSERVED_ARGUMENTS_MAX = 32 };

/* Whether some %s has a precision, and so may be given a string that has no end. */
static bool bounds_a_string(const char *format)
{
    for (const char *point = format; (point = strchr(point, '.')); point++)
        if (point[1 + strspn(point + 1, "0123456789*$")] == 's')
            return true;
    return false;
}

static size_t count_size(int type)
{
    if (type & (PA_FLAG_LONG | PA_FLAG_LONG_LONG))
        return sizeof(long);
    return type & PA_FLAG_SHORT ? sizeof(short) : 1; /* %n and %hhn have one type */
}

static void observe_arguments(const char *format, va_list arguments)
{
    int types[OBSERVED_ARGUMENTS_MAX];
    size_t count =
        strpbrk(format, "sn") ? parse_printf_format(format, G_N_ELEMENTS(types), types) : 0;
    va_list rest;
    va_copy(rest, arguments);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(types)); i++) {
        if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) { // NOLINT(bugprone-branch-clone)
            (void)va_arg(rest, long double);
        } else if ((types[i] & ~PA_FLAG_MASK) == PA_DOUBLE) {
            (void)va_arg(rest, double);
        } else {
            char *word = va_arg(rest, char *);
            if (types[i] == PA_STRING && word)
                observe_read(word, bounds_a_string(format) ? 1 : strlen(word) + 1);
            else if (types[i] & PA_FLAG_PTR)
                observe_write(word, count_size(types[i]));
        }
    }
    va_end(rest);
}

static int format_into(char *text, size_t size, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    const struct libc_locals *locals = this_thread()->libc_locals;
    errno = locals ? locals->error_number : 0; /* for %m */
    int length = vsnprintf(text, size, format, copy);
    va_end(copy);
    return length < 0 ? fail_with(errno) : length;
}

/* To the stream, or without one to the descriptor. */
static int print(struct stream *stream, int descriptor, const char *format, va_list arguments)
{
    char short_text[SHORT_TEXT_BYTES], *text = short_text;
    observe_arguments(format, arguments);
    int length = format_into(text, sizeof short_text, format, arguments);
    if (length < 0)
        return length;
    size_t size = (size_t)length, done = 0;
    /* A thread may never come back from a write, and the guest's heap is reset anyway. */
    if (length >= SHORT_TEXT_BYTES) {
        text = heap_allocate(size + 1, HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
        format_into(text, size + 1, format, arguments);
    }
    if (stream)
        done = stream_put(stream, text, size);
    for (long written = 0; !stream && done < size && written >= 0; done += (size_t)MAX(written, 0))
        written = or_errno(descriptor_write(descriptor, text + done, size - done));
    if (text != short_text)
        heap_recycle((uintptr_t)text);
    return done == size ? length : EOF;
}

static int sim_vfprintf(struct stream *stream, const char *format, va_list arguments)
{
    if (!stream)
        stream_enter(stream); /* crashes, as glibc does */
    return print(stream, -1, format, arguments);
}

static int sim_vdprintf(int descriptor, const char *format, va_list arguments)
{
    return print(NULL, descriptor, format, arguments);
}

static int sim_vprintf(const char *format, va_list arguments)
{
    return sim_vfprintf(standard_stream(STDOUT_FILENO), format, arguments);
}

static int sim_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    char short_text[SHORT_TEXT_BYTES];
    observe_arguments(format, arguments);
    int length = format_into(short_text, sizeof short_text, format, arguments);
    if (length < 0 || size == 0)
        return length;
    size_t written = MIN((size_t)length + 1, size);
    engine_write(text, written);
    if (length >= SHORT_TEXT_BYTES)
        return format_into(text, written, format, arguments);
    memcpy(text, short_text, written - 1);
    text[written - 1] = '\0';
    return length;
}

static int sim_vsprintf(char *text, const char *format, va_list arguments)
{
    return sim_vsnprintf(text, SIZE_MAX, format, arguments);
}

static int sim_vasprintf(char **result, const char *format, va_list arguments)
{
    observe_arguments(format, arguments);
    int length = format_into(NULL, 0, format, arguments);
    if (length < 0)
        return length;
    char *text = sim_malloc((size_t)length + 1);
    format_into(text, (size_t)length + 1, format, arguments);
    OBSERVED_STORE(result, text);
    return length;
}

VARIADIC(printf, sim_vprintf(format, arguments), const char *format)
VARIADIC(fprintf, sim_vfprintf(stream, format, arguments), struct stream *stream,
         const char *format)
VARIADIC(dprintf, sim_vdprintf(descriptor, format, arguments), int descriptor, const char *format)
VARIADIC(sprintf, sim_vsprintf(text, format, arguments), char *text, const char *format)
VARIADIC(snprintf, sim_vsnprintf(text, size, format, arguments), char *text, size_t size,
         const char *format)
VARIADIC(asprintf, sim_vasprintf(text, format, arguments), char **text, const char *format)

/* Libraries that were built elsewhere, with _FORTIFY_SOURCE, call these. `level` asks for checks of
 * the format, which we leave out. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static int sim___vprintf_chk(int level, const char *format, va_list arguments)
{
    return sim_vprintf(format, arguments);
}

static int sim___vfprintf_chk(struct stream *stream, int level, const char *format,
                              va_list arguments)
{
    return sim_vfprintf(stream, format, arguments);
}

static int sim___vdprintf_chk(int descriptor, int level, const char *format, va_list arguments)
{
    return sim_vdprintf(descriptor, format, arguments);
}

static int sim___vasprintf_chk(char **text, int level, const char *format, va_list arguments)
{
    return sim_vasprintf(text, format, arguments);
}

static int sim___vsnprintf_chk(char *text, size_t size, int level, size_t room, const char *format,
                               va_list arguments)
{
    check_room(size, room);
    return sim_vsnprintf(text, size, format, arguments);
}

static int sim___vsprintf_chk(char *text, int level, size_t room, const char *format,
                              va_list arguments)
{
    int length = sim_vsnprintf(text, room, format, arguments);
    check_room((size_t)length + 1, room);
    return length;
}

VARIADIC(__printf_chk, sim_vprintf(format, arguments), int level, const char *format)
VARIADIC(__fprintf_chk, sim_vfprintf(stream, format, arguments), struct stream *stream, int level,
         const char *format)
VARIADIC(__dprintf_chk, sim_vdprintf(descriptor, format, arguments), int descriptor, int level,
         const char *format)
VARIADIC(__asprintf_chk, sim_vasprintf(text, format, arguments), char **text, int level,
         const char *format)
VARIADIC(__sprintf_chk, sim___vsprintf_chk(text, level, room, format, arguments), char *text,
         int level, size_t room, const char *format)
VARIADIC(__snprintf_chk, sim___vsnprintf_chk(text, size, level, room, format, arguments),
         char *text, size_t size, int level, size_t room, const char *format)
#pragma GCC diagnostic pop

void print_to_stderr(const char *format, ...)
{
    char text[2 * SHORT_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_into(text, sizeof text, format, arguments);
    va_end(arguments);
    stream_put(standard_stream(STDERR_FILENO), text, strlen(text));
}

static void sim_perror(const char *prefix)
{
    const char *cause = sim_strerror(libc_locals()->error_number);
    bool has_prefix = prefix && observe_string(prefix);
    print_to_stderr("%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", cause);
}

enum { NO_CAUSE = -1 };

static int complain(int cause, const char *format, va_list arguments)
{
    print_to_stderr("%s: ", this_process()->globals->program_name);
    if (format)
        sim_vfprintf(standard_stream(STDERR_FILENO), format, arguments);
    if (cause != NO_CAUSE)
        print_to_stderr("%s%s", format ? ": " : "", sim_strerror(cause));
    print_to_stderr("\n");
    return 0;
}

/* BSD's err.h. */
static int sim_vwarn(const char *format, va_list arguments)
{
    return complain(libc_locals()->error_number, format, arguments);
}

static int sim_vwarnx(const char *format, va_list arguments)
{
    return complain(NO_CAUSE, format, arguments);
}

static int sim_verr(int status, const char *format, va_list arguments)
{
    sim_vwarn(format, arguments);
    process_exit(status);
}

static int sim_verrx(int status, const char *format, va_list arguments)
{
    sim_vwarnx(format, arguments);
    process_exit(status);
}

/* GNU's error.h. */
static int report_error(int status, int cause, const char *format, va_list arguments)
{
    struct stream *output = standard_stream(STDOUT_FILENO);
    stream_enter(output);
    stream_flush(output);
    stream_leave(output);
    complain(cause ? cause : NO_CAUSE, format, arguments);
    if (status)
        process_exit(status);
    return 0;
}

VARIADIC(warn, sim_vwarn(format, arguments), const char *format)
VARIADIC(warnx, sim_vwarnx(format, arguments), const char *format)
VARIADIC(err, sim_verr(status, format, arguments), int status, const char *format)
VARIADIC(errx, sim_verrx(status, format, arguments), int status, const char *format)
VARIADIC(error, report_error(status, cause, format, arguments), int status, int cause,
         const char *format)

const struct import print_imports[] = {
    IMPORT(vprintf),
    IMPORT(vfprintf),
    IMPORT(vdprintf),
    IMPORT(vsprintf),
    IMPORT(vsnprintf),
    IMPORT(vasprintf),
    IMPORT_VARIADIC(printf),
    IMPORT_VARIADIC(fprintf),
    IMPORT_VARIADIC(dprintf),
    IMPORT_VARIADIC(sprintf),
    IMPORT_VARIADIC(snprintf),
    IMPORT_VARIADIC(asprintf),
    IMPORT(__vprintf_chk),
    IMPORT(__vfprintf_chk),
    IMPORT(__vdprintf_chk),
    IMPORT(__vsprintf_chk),
    IMPORT(__vsnprintf_chk),
    IMPORT(__vasprintf_chk),
    IMPORT_VARIADIC(__printf_chk),
    IMPORT_VARIADIC(__fprintf_chk),
    IMPORT_VARIADIC(__dprintf_chk),
    IMPORT_VARIADIC(__sprintf_chk),
    IMPORT_VARIADIC(__snprintf_chk),
    IMPORT_VARIADIC(__asprintf_chk),
    IMPORT_VOID(perror),
    IMPORT(vwarn),
    IMPORT(vwarnx),
    IMPORT(verr),
    IMPORT(verrx),
    IMPORT_VARIADIC(warn),
    IMPORT_VARIADIC(warnx),
    IMPORT_VARIADIC(err),
    IMPORT_VARIADIC(errx),
    IMPORT_VARIADIC(error),
    {0},
};
