/* Reading and writing characters, lines and blocks. In the "C" locale a wide character is ASCII. */
#include "guest/libc/stdio/stream.h"

#include <unistd.h>
#include <wchar.h>

enum { ASCII_END = 128, FIRST_LINE_BYTES = 120 };

size_t stream_put(struct stream *stream, const char *bytes, size_t size)
{
    stream_enter(stream);
    size = size ? stream_write(stream, bytes, size) : 0;
    stream_leave(stream);
    return size;
}

static size_t sim_fwrite(const char *items, size_t size, size_t count, struct stream *stream)
{
    observe_read(items, size * count);
    return size && count ? stream_put(stream, items, size * count) / size : 0;
}

static int sim_fputs(const char *text, struct stream *stream)
{
    size_t length = observe_string(text);
    return stream_put(stream, text, length) == length ? 1 : EOF;
}

static int sim_puts(const char *text)
{
    size_t length = observe_string(text);
    struct stream *stream = standard_stream(STDOUT_FILENO);
    stream_enter(stream);
    bool is_written = stream_write(stream, text, length) == length && stream_write(stream, "\n", 1);
    stream_leave(stream);
    return is_written ? (int)MIN(length + 1, INT_MAX) : EOF;
}

static int sim_fputc(int character, struct stream *stream)
{
    char byte = (char)character;
    return stream_put(stream, &byte, 1) ? (unsigned char)byte : EOF;
}

static int sim_putchar(int character)
{
    return sim_fputc(character, standard_stream(STDOUT_FILENO));
}

static int sim___overflow(struct stream *stream, int character)
{
    return character == EOF ? 0 : sim_fputc(character, stream);
}

static int sim_fgetc(struct stream *stream)
{
    stream_enter(stream);
    int character = stream_get(stream);
    stream_leave(stream);
    return character;
}

static int sim_getchar(void)
{
    return sim_fgetc(standard_stream(STDIN_FILENO));
}

static int sim_ungetc(int character, struct stream *stream)
{
    stream_enter(stream);
    character = stream_unget(stream, character);
    stream_leave(stream);
    return character;
}

static size_t sim_fread(char *items, size_t size, size_t count, struct stream *stream)
{
    if (size == 0 || count == 0)
        return 0;
    stream_enter(stream);
    size_t done = stream_read(stream, items, size * count);
    stream_leave(stream);
    observe_write(items, done);
    return done / size;
}

static size_t sim___fread_chk(char *items, size_t room, size_t size, size_t count,
                              struct stream *stream)
{
    check_room(size * count, room);
    return sim_fread(items, size, count, stream);
}

/* Reads up to `most` bytes, or through a delimiter. */
static size_t read_until(struct stream *stream, int delimiter, char *text, size_t most)
{
    size_t done = 0;
    for (size_t size; done < most && (size = stream_fill(stream));) {
        const char *bytes = stream->buffer + stream->begin;
        size = MIN(size, most - done);
        const char *found = memchr(bytes, delimiter, size);
        size = found ? (size_t)(found - bytes) + 1 : size;
        memcpy(text + done, bytes, size);
        stream_consume(stream, size);
        done += size;
        if (found)
            break;
    }
    return done;
}

static char *sim_fgets(char *text, int room, struct stream *stream)
{
    if (room <= 0)
        return NULL;
    stream_enter(stream);
    int earlier_flags = stream->flags;
    size_t length = read_until(stream, '\n', text, (size_t)room - 1);
    /* A descriptor that would block ends the line early, and is no failure. */
    bool failed =
        (stream->flags & ~earlier_flags & _IO_ERR_SEEN) && libc_locals()->error_number != EAGAIN;
    stream_leave(stream);
    if ((length == 0 && room > 1) || failed)
        return NULL;
    observe_write(text, length + 1);
    text[length] = '\0';
    return text;
}

static char *sim___fgets_chk(char *text, size_t real_room, int room, struct stream *stream)
{
    check_room((size_t)MAX(room, 0), real_room);
    return sim_fgets(text, room, stream);
}

static bool grow_line(char **line, size_t *room, size_t size)
{
    char *grown = sim_realloc(*line, size);
    if (grown) {
        OBSERVED_STORE(line, grown);
        OBSERVED_STORE(room, size);
    }
    return grown != NULL;
}

static ssize_t sim_getdelim(char **line, size_t *room, int delimiter, struct stream *stream)
{
    if (!line || !room)
        return fail_with(EINVAL);
    observe_read(line, sizeof *line);
    observe_read(room, sizeof *room);
    if ((!*line || *room == 0) && !grow_line(line, room, FIRST_LINE_BYTES))
        return -1;
    stream_enter(stream);
    size_t length = 0;
    while (!(stream->flags & _IO_ERR_SEEN)) {
        length += read_until(stream, delimiter, *line + length, *room - 1 - length);
        if (length < *room - 1 || (length && (*line)[length - 1] == (char)delimiter) ||
            !grow_line(line, room, 2 * *room))
            break;
    }
    stream_leave(stream);
    if (length == 0)
        return -1;
    observe_write(*line, length + 1);
    (*line)[length] = '\0';
    return (ssize_t)length;
}

static ssize_t sim_getline(char **line, size_t *room, struct stream *stream)
{
    return sim_getdelim(line, room, '\n', stream);
}

static void make_wide(struct stream *stream)
{
    stream_enter(stream);
    stream->orientation = stream->orientation ? stream->orientation : 1;
    stream_leave(stream);
}

static wint_t sim_fputwc(wchar_t character, struct stream *stream)
{
    make_wide(stream);
    bool is_ascii = character >= 0 && character < ASCII_END;
    return sim_fputc(is_ascii ? character : '?', stream) == EOF ? WEOF : (wint_t)character;
}

static wint_t sim_putwchar(wchar_t character)
{
    return sim_fputwc(character, standard_stream(STDOUT_FILENO));
}

static int sim_fputws(const wchar_t *text, struct stream *stream)
{
    observe_read(text, (wcslen(text) + 1) * sizeof *text);
    for (; *text; text++)
        if (sim_fputwc(*text, stream) == WEOF)
            return EOF;
    return 1;
}

static wint_t sim_fgetwc(struct stream *stream)
{
    make_wide(stream);
    int character = sim_fgetc(stream);
    return (wint_t)(character < ASCII_END ? character : fail_with(EILSEQ));
}

const struct import character_imports[] = {
    IMPORT_UNLOCKED(fwrite),
    IMPORT_UNLOCKED(fputs),
    IMPORT(puts),
    IMPORT_AS("fputc putc fputc_unlocked putc_unlocked _IO_putc", sim_fputc, GATE_VALUE),
    IMPORT_UNLOCKED(putchar),
    IMPORT(__overflow),
    IMPORT_AS("fgetc getc fgetc_unlocked getc_unlocked _IO_getc __uflow", sim_fgetc, GATE_VALUE),
    IMPORT_UNLOCKED(getchar),
    IMPORT_AS("ungetc ungetwc", sim_ungetc, GATE_VALUE),
    IMPORT_UNLOCKED(fread),
    IMPORT_AS("__fread_chk __fread_unlocked_chk", sim___fread_chk, GATE_VALUE),
    IMPORT_UNLOCKED(fgets),
    IMPORT_AS("__fgets_chk __fgets_unlocked_chk", sim___fgets_chk, GATE_VALUE),
    IMPORT_AS("getdelim __getdelim", sim_getdelim, GATE_VALUE),
    IMPORT(getline),
    IMPORT_AS("fputwc putwc fputwc_unlocked putwc_unlocked", sim_fputwc, GATE_VALUE),
    IMPORT_UNLOCKED(putwchar),
    IMPORT_UNLOCKED(fputws),
    IMPORT_AS("fgetwc getwc fgetwc_unlocked getwc_unlocked", sim_fgetwc, GATE_VALUE),
    {0},
};
