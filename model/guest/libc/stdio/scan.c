/* scanf and its kin. The host's C library does the parsing, and stores straight into guest memory;
 * we then show the engine what it stored. */
#include "guest/libc/stdio/stream.h"

#include <unistd.h>
#include <wchar.h>

enum { ARGUMENTS_MAX = 64 };

/* A directive that stores something. */
struct conversion {
    size_t argument;
    size_t width; /* 0 for none */
    int longs, shorts;
    bool allocates;
    char letter;
};

/* Gives the rest of the format, or NULL when no such directive is left. */
static const char *next_conversion(const char *format, size_t *next_argument,
                                   struct conversion *out)
{
    while ((format = strchr(format, '%')) && *++format) {
        char *end = NULL;
        size_t place = strtoul(format, &end, 10);
        bool is_placed = *end == '$' && place > 0;
        format = is_placed ? end + 1 : format;
        bool stores = !memchr(format, '*', strspn(format, "*'I"));
        format += strspn(format, "*'I");
        *out =
            (struct conversion){.width = g_ascii_isdigit(*format) ? strtoul(format, NULL, 10) : 0};
        for (format += strspn(format, G_CSET_DIGITS); *format && strchr("mhlLqjzt", *format);
             format++) {
            out->allocates |= *format == 'm';
            out->shorts += *format == 'h';
            out->longs += strchr("Lq", *format) ? 2 : strchr("ljzt", *format) != NULL;
        }
        out->letter = *format;
        if (*format == '[' && format[1])
            format =
                strchrnul(format + 1 + (format[1] == '^') + (format[1] != '^' || format[2]), ']');
        format += *format != '\0';
        if (stores && out->letter && out->letter != '%') {
            out->argument = is_placed ? place - 1 : (*next_argument)++;
            return format;
        }
    }
    return NULL;
}

static size_t stored_size(const struct conversion *conversion, const void *value)
{
    bool is_wide = conversion->longs || strchr("CS", conversion->letter);
    if (strchr("cC", conversion->letter))
        return MAX(conversion->width, 1) * (is_wide ? sizeof(wchar_t) : 1);
    if (strchr("sS[", conversion->letter))
        return is_wide ? (wcslen(value) + 1) * sizeof(wchar_t) : strlen(value) + 1;
    if (strchr("aAeEfFgG", conversion->letter))
        return sizeof(float) << MIN(conversion->longs, 2);
    if (conversion->longs || conversion->letter == 'p')
        return sizeof(long);
    return sizeof(int) >> MIN(conversion->shorts, 2);
}

/* %m has left memory of the host's there, which must go before any step. */
static void move_if_allocated(const struct conversion *conversion, void **place)
{
    if (!conversion->allocates)
        return;
    size_t size = stored_size(conversion, *place);
    void *copy = memcpy(sim_malloc(size), *place, size);
    free(*place);
    *place = copy;
}

static void show_stored(const struct conversion *conversion, void **place)
{
    observe_write(place, conversion->allocates ? sizeof *place : stored_size(conversion, place));
}

static void visit_stored(const char *format, va_list arguments, int stored,
                         void (*visit)(const struct conversion *conversion, void **place))
{
    struct conversion conversion;
    size_t next_argument = 0;
    while ((format = next_conversion(format, &next_argument, &conversion))) {
        /* A count after the last value may not have been reached, and so is left out. */
        if (stored <= 0 || conversion.argument >= ARGUMENTS_MAX)
            break;
        stored -= conversion.letter != 'n';
        va_list rest;
        va_copy(rest, arguments);
        void **place = NULL;
        for (size_t i = 0; i <= conversion.argument; i++)
            place = va_arg(rest, void **);
        va_end(rest);
        visit(&conversion, place);
    }
}

static int sim_vsscanf(const char *text, const char *format, va_list arguments)
{
    observe_string(text);
    va_list copy;
    va_copy(copy, arguments);
    errno = 0;
    int stored = vsscanf(text, format, copy);
    va_end(copy);
    if (errno == ERANGE)
        fail_with(ERANGE);
    visit_stored(format, arguments, stored, move_if_allocated);
    visit_stored(format, arguments, stored, show_stored);
    return stored;
}

/* A stream of the host's that reads the guest's a byte at a time. A thread may never come back from
 * the read, so the next run closes those that are left. */
struct relay {
    FILE *file;
    struct stream *source; /* NULL once it is only being emptied */
};

static GPtrArray *relays;

static void close_relay(void *data)
{
    struct relay *relay = data;
    relay->source = NULL;
    (void)fclose(relay->file);
    g_free(relay);
}

void scans_begin_run(void)
{
    if (relays)
        g_ptr_array_set_size(relays, 0);
}

static ssize_t relay_byte(void *data, char *byte, size_t size)
{
    const struct relay *relay = data;
    int character = relay->source && size ? stream_get(relay->source) : EOF;
    *byte = (char)character;
    return character != EOF;
}

static struct relay *relay_new(struct stream *source)
{
    if (!relays)
        relays = g_ptr_array_new_with_free_func(close_relay);
    struct relay *relay = g_new(struct relay, 1);
    *relay = (struct relay){fopencookie(relay, "r", (cookie_io_functions_t){.read = relay_byte}),
                            source};
    if (!relay->file)
        pages_exhausted(sizeof(FILE));
    (void)setvbuf(relay->file, NULL, _IONBF, 0);
    g_ptr_array_add(relays, relay);
    return relay;
}

static int sim_vfscanf(struct stream *stream, const char *format, va_list arguments)
{
    stream_enter(stream);
    struct relay *relay = relay_new(stream);
    va_list copy;
    va_copy(copy, arguments);
    int stored = vfscanf(relay->file, format, copy);
    va_end(copy);
    visit_stored(format, arguments, stored, move_if_allocated);
    /* It has looked one byte ahead. */
    relay->source = NULL;
    int unread = getc(relay->file);
    g_ptr_array_remove_fast(relays, relay);
    stream_unget(stream, unread);
    stream_leave(stream);
    visit_stored(format, arguments, stored, show_stored);
    return stored;
}

static int sim_vscanf(const char *format, va_list arguments)
{
    return sim_vfscanf(standard_stream(STDIN_FILENO), format, arguments);
}

VARIADIC(sscanf, sim_vsscanf(text, format, arguments), const char *text, const char *format)
VARIADIC(fscanf, sim_vfscanf(stream, format, arguments), struct stream *stream, const char *format)
VARIADIC(scanf, sim_vscanf(format, arguments), const char *format)

#define IMPORT_SCAN(name, kind)                                                                    \
    IMPORT_AS(#name " __isoc99_" #name " __isoc23_" #name, sim_##name, kind)

const struct import scan_imports[] = {
    IMPORT_SCAN(sscanf, GATE_VARIADIC),
    IMPORT_SCAN(fscanf, GATE_VARIADIC),
    IMPORT_SCAN(scanf, GATE_VARIADIC),
    IMPORT_SCAN(vsscanf, GATE_VALUE),
    IMPORT_SCAN(vfscanf, GATE_VALUE),
    IMPORT_SCAN(vscanf, GATE_VALUE),
    {0},
};
