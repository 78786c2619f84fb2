/* Wide characters in the "C" locale, where each of the 128 that have a form is one byte. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <wchar.h>

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)
enum { CHARACTERS = 128 };

static size_t refuse(void)
{
    fail_with(EILSEQ);
    return INVALID;
}

static size_t sim_mbrtowc(wchar_t *character, const char *bytes, size_t size)
{
    if (!bytes)
        return 0;
    if (!size)
        return INCOMPLETE;
    observe_read(bytes, 1);
    unsigned char byte = (unsigned char)*bytes;
    if (byte >= CHARACTERS)
        return refuse();
    if (character)
        OBSERVED_STORE(character, byte);
    return byte != 0;
}

static size_t sim_mbrlen(const char *bytes, size_t size)
{
    return sim_mbrtowc(NULL, bytes, size);
}

static int sim_mbtowc(wchar_t *character, const char *bytes, size_t size)
{
    size_t length = sim_mbrtowc(character, bytes, size);
    return length == INCOMPLETE ? -1 : (int)length;
}

static int sim_mblen(const char *bytes, size_t size)
{
    return sim_mbtowc(NULL, bytes, size);
}

static size_t sim_wcrtomb(char *bytes, wchar_t character)
{
    if (bytes && (wint_t)character >= CHARACTERS)
        return refuse();
    if (bytes)
        OBSERVED_STORE(bytes, (char)character);
    return 1;
}

static int sim_wctomb(char *bytes, wchar_t character)
{
    return bytes ? (int)sim_wcrtomb(bytes, character) : 0;
}

/* Converts at most `most` characters either way. Without a target it only counts. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define CONVERSION(name, bounded_name, plain_name, from_type, to_type)                             \
    static size_t sim_##bounded_name(to_type *target, const from_type **source, size_t most,       \
                                     size_t room)                                                  \
    {                                                                                              \
        observe_read(source, sizeof *source);                                                      \
        const from_type *from = *source;                                                           \
        size_t count = 0;                                                                          \
        most = target ? MIN(most, room) : most;                                                    \
        while (count < most && from[count] > 0 && (wint_t)from[count] < CHARACTERS)                \
            count++;                                                                               \
        bool stopped = count < most;                                                               \
        bool ended = stopped && from[count] == 0;                                                  \
        observe_read(from, (count + stopped) * sizeof *from);                                      \
        if (target) {                                                                              \
            observe_write(target, (count + ended) * sizeof *target);                               \
            for (size_t i = 0; i < count + ended; i++)                                             \
                target[i] = (to_type)(from[i] & (CHARACTERS - 1));                                 \
            OBSERVED_STORE(source, ended ? NULL : from + count);                                   \
        }                                                                                          \
        return stopped && !ended ? refuse() : count;                                               \
    }                                                                                              \
    static size_t sim_##name(to_type *target, const from_type **source, size_t room)               \
    {                                                                                              \
        return sim_##bounded_name(target, source, SIZE_MAX, room);                                 \
    }                                                                                              \
    static size_t sim_##plain_name(to_type *target, const from_type *source, size_t room)          \
    {                                                                                              \
        return sim_##name(target, &source, room);                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

CONVERSION(mbsrtowcs, mbsnrtowcs, mbstowcs, char, wchar_t)
CONVERSION(wcsrtombs, wcsnrtombs, wcstombs, wchar_t, char)

static int sim_mbsinit(void)
{
    return 1;
}

static int sim_wcwidth(wchar_t character)
{
    return character == 0 ? 0 : character >= ' ' && character <= '~' ? 1 : -1;
}

const struct import multibyte_imports[] = {
    IMPORT(mbrtowc),
    IMPORT_AS("mbrlen __mbrlen", sim_mbrlen, GATE_VALUE),
    IMPORT(mbtowc),
    IMPORT(mblen),
    IMPORT(wcrtomb),
    IMPORT(wctomb),
    IMPORT_AS("mbsrtowcs __mbsrtowcs_chk", sim_mbsrtowcs, GATE_VALUE),
    IMPORT(mbsnrtowcs),
    IMPORT(mbstowcs),
    IMPORT(wcsrtombs),
    IMPORT(wcsnrtombs),
    IMPORT(wcstombs),
    IMPORT(mbsinit),
    IMPORT(wcwidth),
    {0},
};
