/* The functions of strings.c, for wide characters. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <wchar.h>

#define LENGTH_MAX (SSIZE_MAX / sizeof(wchar_t))

static void observe_characters(const wchar_t *characters, size_t count)
{
    observe_read(characters, count * sizeof *characters);
}

static wchar_t *sim_wmemmove(wchar_t *target, const wchar_t *source, size_t count)
{
    if (count)
        engine_copy(target, source, count * sizeof *target);
    return target;
}

static wchar_t *sim_wmemset(wchar_t *target, wchar_t character, size_t count)
{
    observe_write(target, count * sizeof *target);
    return wmemset(target, character, count);
}

static int sim_wmemcmp(const wchar_t *left, const wchar_t *right, size_t count)
{
    observe_characters(left, count);
    observe_characters(right, count);
    return wmemcmp(left, right, count);
}

static wchar_t *sim_wmemchr(const wchar_t *characters, wchar_t wanted, size_t count)
{
    const wchar_t *found = wmemchr(characters, wanted, count);
    observe_characters(characters, found ? (size_t)(found - characters) + 1 : count);
    return wmemchr(characters, wanted, count);
}

static size_t sim_wcsnlen(const wchar_t *string, size_t most)
{
    observe_characters(string, MIN(wcsnlen(string, most) + 1, most));
    return wcsnlen(string, most);
}

static size_t sim_wcslen(const wchar_t *string)
{
    observe_characters(string, wcslen(string) + 1);
    return wcslen(string);
}

static int sim_wcsncmp(const wchar_t *left, const wchar_t *right, size_t most)
{
    size_t same = 0;
    while (same < most && left[same] && left[same] == right[same])
        same++;
    observe_characters(left, MIN(same + 1, most));
    observe_characters(right, MIN(same + 1, most));
    return wcsncmp(left, right, most);
}

static int sim_wcscmp(const wchar_t *left, const wchar_t *right)
{
    return sim_wcsncmp(left, right, LENGTH_MAX);
}

static wchar_t *sim_wcscpy(wchar_t *target, const wchar_t *source)
{
    return sim_wmemmove(target, source, wcslen(source) + 1);
}

static wchar_t *sim_wcsncpy(wchar_t *target, const wchar_t *source, size_t count)
{
    size_t length = sim_wcsnlen(source, count);
    sim_wmemmove(target, source, length);
    sim_wmemset(target + length, 0, count - length);
    return target;
}

static wchar_t *sim_wcschr(const wchar_t *string, wchar_t wanted)
{
    observe_characters(string, (size_t)(wcschrnul(string, wanted) - string) + 1);
    return wcschr(string, wanted);
}

static size_t sim_wcslcpy(wchar_t *target, const wchar_t *source, size_t size)
{
    size_t length = sim_wcslen(source);
    if (size) {
        sim_wmemmove(target, source, MIN(length, size - 1));
        sim_wmemset(target + MIN(length, size - 1), 0, 1);
    }
    return length;
}

static size_t sim_wcslcat(wchar_t *target, const wchar_t *source, size_t size)
{
    size_t length = sim_wcsnlen(target, size);
    return length + sim_wcslcpy(target + length, source, size - length);
}

const struct import wide_string_imports[] = {
    IMPORT(wcslcpy),
    IMPORT(wcslcat),
    IMPORT_AS("wmemcpy wmemmove __wmemcpy_chk", sim_wmemmove, GATE_VALUE),
    IMPORT(wmemset),
    IMPORT(wmemcmp),
    IMPORT(wmemchr),
    IMPORT(wcsnlen),
    IMPORT(wcslen),
    IMPORT(wcsncmp),
    IMPORT(wcscmp),
    IMPORT(wcscpy),
    IMPORT(wcsncpy),
    IMPORT(wcschr),
    {0},
};
