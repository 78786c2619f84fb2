/* The standard streams. Output is captured as it is written, with no buffer, so that all of it is
 * there after a crash. Input is empty. */
#include "guest/libc/calls.h"

#include <printf.h>
#include <stdarg.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SHORT_TEXT_BYTES = 512, OBSERVED_ARGUMENTS_MAX = 32 };

static int sim_fileno(const FILE *stream)
{
    const struct libc_globals *globals = this_process()->globals;
    for (int i = 0; i < STANDARD_STREAMS; i++)
        if ((const char *)stream == globals->stream_bodies[i])
            return i;
    engine_fail(VERDICT_CRASH, -SIGSEGV, "use of a FILE that is not open");
}

static ssize_t emit(int descriptor, const char *text, size_t size)
{
    if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO)
        return fail_with(EBADF);
    if (size)
        engine_output(descriptor, text, size);
    return (ssize_t)size;
}

static ssize_t sim_write(int descriptor, const char *text, size_t size)
{
    observe_read(text, size);
    return emit(descriptor, text, size);
}

static ssize_t sim_writev(int descriptor, const struct iovec *parts, int count)
{
    ssize_t total = 0;
    for (int i = 0; i < count; i++) {
        ssize_t written = sim_write(descriptor, parts[i].iov_base, parts[i].iov_len);
        if (written < 0)
            return written;
        total += written;
    }
    return total;
}

static size_t sim_fwrite(const char *items, size_t size, size_t count, const FILE *stream)
{
    return sim_write(sim_fileno(stream), items, size * count) > 0 ? count : 0;
}

static int sim_fputs(const char *text, const FILE *stream)
{
    return emit(sim_fileno(stream), text, observe_string(text)) < 0 ? EOF : 1;
}

static int sim_puts(const char *text)
{
    emit(STDOUT_FILENO, text, observe_string(text));
    return (int)emit(STDOUT_FILENO, "\n", 1);
}

static int sim_fputc(int character, const FILE *stream)
{
    char byte = (char)character;
    return emit(sim_fileno(stream), &byte, 1) < 0 ? EOF : (unsigned char)byte;
}

static int sim_putchar(int character)
{
    return sim_fputc(character, this_process()->globals->streams[STDOUT_FILENO]);
}

static int overflow(const FILE *stream, int character)
{
    return character == EOF ? 0 : sim_fputc(character, stream);
}

/* Printing a freed string is a use after free. A precision may bound a string that has no end, so
 * only its first byte is observed. */
static void observe_arguments(const char *format, va_list arguments)
{
    int types[OBSERVED_ARGUMENTS_MAX];
    size_t count =
        strchr(format, 's') ? parse_printf_format(format, G_N_ELEMENTS(types), types) : 0;
    va_list rest;
    va_copy(rest, arguments);
    for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(types)); i++) {
        if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) { // NOLINT(bugprone-branch-clone)
            (void)va_arg(rest, long double);
        } else if ((types[i] & ~PA_FLAG_MASK) == PA_DOUBLE) {
            (void)va_arg(rest, double);
        } else {
            const void *word = va_arg(rest, const void *);
            if (types[i] == PA_STRING && word)
                observe_read(word, 1);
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
    return length;
}

static int sim_vdprintf(int descriptor, const char *format, va_list arguments)
{
    /* Kept, since a thread may never come back from engine_output. */
    static char *long_text;
    char short_text[SHORT_TEXT_BYTES];
    observe_arguments(format, arguments);
    int length = format_into(short_text, sizeof short_text, format, arguments);
    if (length < SHORT_TEXT_BYTES)
        return length < 0 ? length : (int)emit(descriptor, short_text, (size_t)length);
    size_t size = MIN((size_t)length, ENGINE_OUTPUT_BYTES_MAX) + 2;
    g_free(long_text);
    long_text = g_try_malloc(size);
    if (!long_text)
        pages_exhausted(size);
    format_into(long_text, size, format, arguments);
    return (int)emit(descriptor, long_text, MIN((size_t)length, size - 1));
}

static int sim_vfprintf(const FILE *stream, const char *format, va_list arguments)
{
    return sim_vdprintf(sim_fileno(stream), format, arguments);
}

static int sim_vprintf(const char *format, va_list arguments)
{
    return sim_vdprintf(STDOUT_FILENO, format, arguments);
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

static int sim_vasprintf(char **text, const char *format, va_list arguments)
{
    observe_arguments(format, arguments);
    int length = format_into(NULL, 0, format, arguments);
    if (length < 0)
        return length;
    *text = sim_malloc((size_t)length + 1);
    return format_into(*text, (size_t)length + 1, format, arguments);
}

/* glibc would allocate the result of %m on the host's heap. */
static int sim_vsscanf(const char *text, const char *format, va_list arguments)
{
    if (strstr(format, "%m"))
        stop_unsupported("sscanf with %m");
    observe_string(text);
    return vsscanf(text, format, arguments);
}

#define VARIADIC(name, call, ...)                                                                  \
    static int sim_##name(__VA_ARGS__, ...)                                                        \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        int result = call;                                                                         \
        va_end(arguments);                                                                         \
        return result;                                                                             \
    }

VARIADIC(printf, sim_vprintf(format, arguments), const char *format)
VARIADIC(fprintf, sim_vfprintf(stream, format, arguments), const FILE *stream, const char *format)
VARIADIC(dprintf, sim_vdprintf(descriptor, format, arguments), int descriptor, const char *format)
VARIADIC(sprintf, sim_vsprintf(text, format, arguments), char *text, const char *format)
VARIADIC(snprintf, sim_vsnprintf(text, size, format, arguments), char *text, size_t size,
         const char *format)
VARIADIC(asprintf, sim_vasprintf(text, format, arguments), char **text, const char *format)
VARIADIC(sscanf, sim_vsscanf(text, format, arguments), const char *text, const char *format)

/* Libraries that were built elsewhere, with _FORTIFY_SOURCE, call these. Their extra arguments ask
 * for checks, which we leave out. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
VARIADIC(__printf_chk, sim_vprintf(format, arguments), int level, const char *format)
VARIADIC(__fprintf_chk, sim_vfprintf(stream, format, arguments), const FILE *stream, int level,
         const char *format)
VARIADIC(__sprintf_chk, sim_vsnprintf(text, room, format, arguments), char *text, int level,
         size_t room, const char *format)
VARIADIC(__snprintf_chk, sim_vsnprintf(text, size, format, arguments), char *text, size_t size,
         int level, size_t room, const char *format)

static int sim___vprintf_chk(int level, const char *format, va_list arguments)
{
    return sim_vprintf(format, arguments);
}

static int sim___vfprintf_chk(const FILE *stream, int level, const char *format, va_list arguments)
{
    return sim_vfprintf(stream, format, arguments);
}

static int sim___vsnprintf_chk(char *text, size_t size, int level, size_t room, const char *format,
                               va_list arguments)
{
    return sim_vsnprintf(text, size, format, arguments);
}
#pragma GCC diagnostic pop

void print_to_stderr(const char *format, ...)
{
    char text[2 * SHORT_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_into(text, sizeof text, format, arguments);
    va_end(arguments);
    emit(STDERR_FILENO, text, strlen(text));
}

static void sim_perror(const char *prefix)
{
    const char *cause = sim_strerror(libc_locals()->error_number);
    bool has_prefix = prefix && *prefix;
    print_to_stderr("%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "", cause);
}

/* BSD's err.h. With a status of -1 it only warns. */
static int complain(int status, bool with_cause, const char *format, va_list arguments)
{
    int cause = libc_locals()->error_number;
    print_to_stderr("%s: ", this_process()->globals->program_name);
    if (format)
        sim_vdprintf(STDERR_FILENO, format, arguments);
    if (with_cause)
        print_to_stderr("%s%s", format ? ": " : "", sim_strerror(cause));
    print_to_stderr("\n");
    if (status != -1)
        process_exit(status);
    return 0;
}

VARIADIC(warn, complain(-1, true, format, arguments), const char *format)
VARIADIC(warnx, complain(-1, false, format, arguments), const char *format)
VARIADIC(err, complain(status & 0xff, true, format, arguments), int status, const char *format)
VARIADIC(errx, complain(status & 0xff, false, format, arguments), int status, const char *format)

static ssize_t sim_read(int descriptor)
{
    if (descriptor >= STANDARD_STREAMS)
        stop_unsupported("read of shared memory through its descriptor");
    return descriptor == STDIN_FILENO ? 0 : fail_with(EBADF);
}

static long end_of_input(void)
{
    return EOF;
}

static int sim_feof(const FILE *stream)
{
    return sim_fileno(stream) == STDIN_FILENO;
}

static int sim_close(int descriptor)
{
    bool standard = descriptor >= 0 && descriptor < STANDARD_STREAMS;
    return standard || mapping_close(descriptor) ? 0 : fail_with(EBADF);
}

static int sim_isatty(void)
{
    fail_with(ENOTTY);
    return 0;
}

static void sim_flockfile(const FILE *stream)
{
    pthread_mutex_t *mutex = &this_process()->globals->stream_locks[sim_fileno(stream)];
    mutex->__data.__kind = PTHREAD_MUTEX_RECURSIVE;
    mutex_lock(mutex, TIME_NEVER);
}

static void sim_funlockfile(const FILE *stream)
{
    mutex_unlock(&this_process()->globals->stream_locks[sim_fileno(stream)]);
}

const struct import stdio_imports[] = {
    IMPORT_AS("fileno fileno_unlocked", sim_fileno, GATE_VALUE),
    IMPORT(write),
    IMPORT(writev),
    IMPORT_AS("fwrite fwrite_unlocked", sim_fwrite, GATE_VALUE),
    IMPORT_AS("fputs fputs_unlocked", sim_fputs, GATE_VALUE),
    IMPORT(puts),
    IMPORT_AS("fputc putc fputc_unlocked putc_unlocked", sim_fputc, GATE_VALUE),
    IMPORT_AS("putchar putchar_unlocked", sim_putchar, GATE_VALUE),
    IMPORT_AS("__overflow", overflow, GATE_VALUE),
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
    IMPORT_VARIADIC(__printf_chk),
    IMPORT_VARIADIC(__fprintf_chk),
    IMPORT_VARIADIC(__sprintf_chk),
    IMPORT_VARIADIC(__snprintf_chk),
    IMPORT(__vprintf_chk),
    IMPORT(__vfprintf_chk),
    IMPORT(__vsnprintf_chk),
    IMPORT_AS("sscanf __isoc99_sscanf __isoc23_sscanf", sim_sscanf, GATE_VARIADIC),
    IMPORT_AS("vsscanf __isoc99_vsscanf __isoc23_vsscanf", sim_vsscanf, GATE_VALUE),
    IMPORT_VOID(perror),
    IMPORT_VARIADIC(warn),
    IMPORT_VARIADIC(warnx),
    IMPORT_VARIADIC(err),
    IMPORT_VARIADIC(errx),
    IMPORT(read),
    IMPORT_AS("getc fgetc getchar ungetc getline getdelim __getdelim __uflow scanf fscanf "
              "__isoc99_scanf __isoc99_fscanf __isoc23_scanf __isoc23_fscanf",
              end_of_input, GATE_VALUE),
    IMPORT(feof),
    IMPORT(close),
    IMPORT(isatty),
    IMPORT_VOID(flockfile),
    IMPORT_VOID(funlockfile),
    IMPORT_SUCCEEDING("fread fgets fflush fflush_unlocked fclose setvbuf setbuf setlinebuf ferror "
                      "clearerr fsync"),
    {0},
};
