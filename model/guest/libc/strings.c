/* memcpy, the string functions and number parsing, whose accesses are seen like the guest's own.
 * A string is measured before its step and read again after it, as others may run between. */
#include "guest/libc/calls.h"

#include <strings.h>
#include <wchar.h>

static void *sim_memmove(void *target, const void *source, size_t size)
{
    if (size)
        engine_copy(target, source, size);
    return target;
}

static void *sim_mempcpy(void *target, const void *source, size_t size)
{
    return (char *)sim_memmove(target, source, size) + size;
}

static void sim_bcopy(const void *source, void *target, size_t size)
{
    sim_memmove(target, source, size);
}

static wchar_t *sim_wmemmove(wchar_t *target, const wchar_t *source, size_t count)
{
    return sim_memmove(target, source, count * sizeof *target);
}

static void *sim_memset(void *target, int byte, size_t size)
{
    if (size)
        engine_fill(target, byte, size);
    return target;
}

static void sim_bzero(void *target, size_t size)
{
    sim_memset(target, 0, size);
}

static int sim_memcmp(const void *left, const void *right, size_t size)
{
    observe_read(left, size);
    observe_read(right, size);
    return size ? memcmp(left, right, size) : 0;
}

static void *sim_memchr(const char *memory, int byte, size_t size)
{
    const char *found = size ? memchr(memory, byte, size) : NULL;
    observe_read(memory, found ? (size_t)(found - memory) + 1 : size);
    return size ? memchr(memory, byte, size) : NULL;
}

static size_t sim_strnlen(const char *string, size_t most)
{
    size_t length = strnlen(string, most);
    observe_read(string, length < most ? length + 1 : most);
    return strnlen(string, most);
}

size_t observe_string(const char *string)
{
    observe_read(string, strlen(string) + 1);
    return strlen(string);
}

static int sim_strncmp(const char *left, const char *right, size_t most)
{
    size_t same = 0;
    while (same < most && left[same] && left[same] == right[same])
        same++;
    observe_read(left, MIN(same + 1, most));
    observe_read(right, MIN(same + 1, most));
    return strncmp(left, right, most);
}

static int sim_strcmp(const char *left, const char *right)
{
    return sim_strncmp(left, right, SSIZE_MAX);
}

static char *sim_stpcpy(char *target, const char *source)
{
    return (char *)sim_mempcpy(target, source, strlen(source) + 1) - 1;
}

static char *sim_strcpy(char *target, const char *source)
{
    sim_stpcpy(target, source);
    return target;
}

static char *sim_stpncpy(char *target, const char *source, size_t size)
{
    size_t length = strnlen(source, size);
    return sim_memset(sim_mempcpy(target, source, length), 0, size - length);
}

static char *sim_strncpy(char *target, const char *source, size_t size)
{
    sim_stpncpy(target, source, size);
    return target;
}

static char *sim_strcat(char *target, const char *source)
{
    sim_stpcpy(target + observe_string(target), source);
    return target;
}

static char *sim_strncat(char *target, const char *source, size_t most)
{
    char *end = target + observe_string(target);
    sim_memset(sim_mempcpy(end, source, strnlen(source, most)), 0, 1);
    return target;
}

static char *sim_strndup(const char *source, size_t most)
{
    size_t length = strnlen(source, most);
    char *copy = sim_malloc(length + 1);
    copy[length] = '\0';
    return sim_memmove(copy, source, length);
}

static char *sim_strdup(const char *source)
{
    return sim_strndup(source, SSIZE_MAX);
}

/* A search that reads the string of its first argument. */
#define SEARCH(result, name, other_type)                                                           \
    static result sim_##name(const char *string, other_type other)                                 \
    {                                                                                              \
        observe_string(string);                                                                    \
        return name(string, other);                                                                \
    }

SEARCH(char *, strchr, int)
SEARCH(char *, strrchr, int)
SEARCH(char *, strstr, const char *)
SEARCH(char *, strpbrk, const char *)
SEARCH(size_t, strspn, const char *)
SEARCH(size_t, strcspn, const char *)

static char *sim_strtok(char *string, const char *separators)
{
    return strtok_r(string, separators, &libc_locals()->token_rest);
}

char *sim_strerror(int number)
{
    char *text = libc_locals()->text;
    const char *known = strerrordesc_np(number);
    if (known)
        g_strlcpy(text, known, sizeof libc_locals()->text);
    else
        (void)snprintf(text, sizeof libc_locals()->text, "Unknown error %d", number);
    return text;
}

static char *sim_strerror_r(int number, char *text, size_t size)
{
    g_strlcpy(text, sim_strerror(number), size);
    return text;
}

static int posix_strerror_r(int number, char *text, size_t size)
{
    return g_strlcpy(text, sim_strerror(number), size) < size ? 0 : ERANGE;
}

/* Parsers report a range error through errno, which the guest has its own of. */
#define PARSER(type, name, parameters, arguments)                                                  \
    static type sim_##name parameters                                                              \
    {                                                                                              \
        observe_read(text, 1);                                                                     \
        errno = 0;                                                                                 \
        type value = name arguments;                                                               \
        if (errno)                                                                                 \
            fail_with(errno);                                                                      \
        return value;                                                                              \
    }

PARSER(long, strtol, (const char *text, char **end, int base), (text, end, base))
PARSER(unsigned long, strtoul, (const char *text, char **end, int base), (text, end, base))
PARSER(float, strtof, (const char *text, char **end), (text, end))
PARSER(double, strtod, (const char *text, char **end), (text, end))
PARSER(long double, strtold, (const char *text, char **end), (text, end))

static long sim_atol(const char *text)
{
    return sim_strtol(text, NULL, 10);
}

static double sim_atof(const char *text)
{
    return sim_strtod(text, NULL);
}

const struct import string_imports[] = {
    IMPORT_AS("memcpy memmove __tsan_memcpy __tsan_memmove __memcpy_chk __memmove_chk", sim_memmove,
              GATE_VALUE),
    IMPORT_AS("mempcpy __mempcpy_chk", sim_mempcpy, GATE_VALUE),
    IMPORT_VOID(bcopy),
    IMPORT_AS("wmemcpy wmemmove __wmemcpy_chk", sim_wmemmove, GATE_VALUE),
    IMPORT_AS("memset __tsan_memset __memset_chk", sim_memset, GATE_VALUE),
    IMPORT_AS("bzero explicit_bzero", sim_bzero, GATE_VOID),
    IMPORT_AS("memcmp bcmp", sim_memcmp, GATE_VALUE),
    IMPORT(memchr),
    IMPORT_AS("strlen", observe_string, GATE_VALUE),
    IMPORT(strnlen),
    IMPORT_AS("strcmp strcoll __strcoll_l", sim_strcmp, GATE_VALUE),
    IMPORT(strncmp),
    IMPORT_AS("strcpy __strcpy_chk", sim_strcpy, GATE_VALUE),
    IMPORT_AS("stpcpy __stpcpy_chk", sim_stpcpy, GATE_VALUE),
    IMPORT_AS("strncpy __strncpy_chk", sim_strncpy, GATE_VALUE),
    IMPORT(stpncpy),
    IMPORT_AS("strcat __strcat_chk", sim_strcat, GATE_VALUE),
    IMPORT_AS("strncat __strncat_chk", sim_strncat, GATE_VALUE),
    IMPORT(strdup),
    IMPORT(strndup),
    IMPORT_AS("strchr index", sim_strchr, GATE_VALUE),
    IMPORT_AS("strrchr rindex", sim_strrchr, GATE_VALUE),
    IMPORT(strstr),
    IMPORT(strpbrk),
    IMPORT(strspn),
    IMPORT(strcspn),
    IMPORT(strtok),
    IMPORT(strerror),
    IMPORT(strerror_r),
    IMPORT_AS("__xpg_strerror_r", posix_strerror_r, GATE_VALUE),
    IMPORT_AS("strtol strtoll strtoimax __isoc23_strtol __isoc23_strtoll __isoc23_strtoimax",
              sim_strtol, GATE_VALUE),
    IMPORT_AS("strtoul strtoull strtoumax __isoc23_strtoul __isoc23_strtoull __isoc23_strtoumax",
              sim_strtoul, GATE_VALUE),
    IMPORT_AS("strtof strtof_l __strtof_l", sim_strtof, GATE_VALUE),
    IMPORT_AS("strtod strtod_l __strtod_l", sim_strtod, GATE_VALUE),
    IMPORT_AS("strtold strtold_l", sim_strtold, GATE_VALUE),
    IMPORT_AS("atoi atol atoll", sim_atol, GATE_VALUE),
    IMPORT(atof),
    {0},
};
