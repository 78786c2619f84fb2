/* memcpy and the string functions, whose accesses are seen like the guest's own. A search reads
 * only as far as it must, so that it does not race with writes beyond. A string is measured before
 * its step and read again after it, as others may run between. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/loader/space.h"
#include "guest/os/heap.h"

#include <fnmatch.h>
#include <strings.h>

static void prepare_large_write(const void *target, size_t size)
{
    struct block_info block;
    uintptr_t begin = (uintptr_t)target;
    if (size >= HUGE_PAGE_BYTES && heap_find(begin, &block) && block.state == BLOCK_MALLOC &&
        size <= block.size && begin - block.begin <= block.size - size)
        pages_prepare_fill(begin, size);
}

static void *sim_memmove(void *target, const void *source, size_t size)
{
    prepare_large_write(target, size);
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

static void *sim_memset(void *target, int byte, size_t size)
{
    prepare_large_write(target, size);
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

static void *sim_rawmemchr(const char *memory, int byte)
{
    observe_read(memory, (size_t)((const char *)rawmemchr(memory, byte) - memory) + 1);
    return rawmemchr(memory, byte);
}

static void *sim_memrchr(const char *memory, int byte, size_t size)
{
    const char *found = size ? memrchr(memory, byte, size) : NULL;
    size_t unread = found ? (size_t)(found - memory) : 0;
    observe_read(memory + unread, size - unread);
    return size ? memrchr(memory, byte, size) : NULL;
}

static void *sim_memmem(const char *memory, size_t size, const char *part, size_t part_size)
{
    observe_read(part, part_size);
    const char *found = memmem(memory, size, part, part_size);
    observe_read(memory, found ? (size_t)(found - memory) + part_size : size);
    return memmem(memory, size, part, part_size);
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

static int sim_strncasecmp(const char *left, const char *right, size_t most)
{
    size_t same = 0;
    while (same < most && left[same] && g_ascii_tolower(left[same]) == g_ascii_tolower(right[same]))
        same++;
    observe_read(left, MIN(same + 1, most));
    observe_read(right, MIN(same + 1, most));
    return strncasecmp(left, right, most);
}

static int sim_strcasecmp(const char *left, const char *right)
{
    return sim_strncasecmp(left, right, SSIZE_MAX);
}

static int sim_strverscmp(const char *left, const char *right)
{
    observe_string(left);
    observe_string(right);
    return strverscmp(left, right);
}

static int sim_fnmatch(const char *pattern, const char *string, int flags)
{
    observe_string(pattern);
    observe_string(string);
    return fnmatch(pattern, string, flags);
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
    size_t length = sim_strnlen(source, size);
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
    sim_memset(sim_mempcpy(end, source, sim_strnlen(source, most)), 0, 1);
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

static char *sim_strchrnul(const char *string, int character)
{
    observe_read(string, (size_t)(strchrnul(string, character) - string) + 1);
    return strchrnul(string, character);
}

static char *sim_strchr(const char *string, int character)
{
    char *end = sim_strchrnul(string, character);
    return *end == (char)character ? end : NULL;
}

static char *sim_strrchr(const char *string, int character)
{
    observe_string(string);
    return strrchr(string, character);
}

static char *sim_basename(const char *path)
{
    observe_string(path);
    return basename(path);
}

static char *find_part(const char *string, const char *part,
                       char *(*find)(const char *string, const char *part))
{
    size_t part_length = observe_string(part);
    const char *found = find(string, part);
    observe_read(string, found ? (size_t)(found - string) + part_length : strlen(string) + 1);
    return find(string, part);
}

static char *sim_strstr(const char *string, const char *part)
{
    return find_part(string, part, strstr);
}

static char *sim_strcasestr(const char *string, const char *part)
{
    return find_part(string, part, strcasestr);
}

static size_t sim_strspn(const char *string, const char *accepted)
{
    observe_string(accepted);
    observe_read(string, strspn(string, accepted) + 1);
    return strspn(string, accepted);
}

static size_t sim_strcspn(const char *string, const char *rejected)
{
    observe_string(rejected);
    observe_read(string, strcspn(string, rejected) + 1);
    return strcspn(string, rejected);
}

static char *sim_strpbrk(char *string, const char *wanted)
{
    char *end = string + sim_strcspn(string, wanted);
    return *end ? end : NULL;
}

static char *sim_strsep(char **rest, const char *separators)
{
    observe_read(rest, sizeof *rest);
    char *token = *rest;
    if (!token)
        return NULL;
    char *end = sim_strpbrk(token, separators);
    if (end)
        sim_memset(end++, 0, 1);
    OBSERVED_STORE(rest, end);
    return token;
}

static char *sim_strtok_r(char *string, const char *separators, char **rest)
{
    if (!string) {
        observe_read(rest, sizeof *rest);
        string = *rest;
    }
    char *token = string + sim_strspn(string, separators);
    char *end = token + sim_strcspn(token, separators);
    bool found = end != token;
    if (*end)
        sim_memset(end++, 0, 1);
    OBSERVED_STORE(rest, end);
    return found ? token : NULL;
}

static char *sim_strtok(char *string, const char *separators)
{
    return sim_strtok_r(string, separators, &libc_locals()->token_rest);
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

static int posix_strerror_r(int number, char *text, size_t size)
{
    const char *cause = sim_strerror(number);
    observe_write(text, MIN(strlen(cause) + 1, size));
    return g_strlcpy(text, cause, size) < size ? 0 : ERANGE;
}

static char *sim_strerror_r(int number, char *text, size_t size)
{
    posix_strerror_r(number, text, size);
    return text;
}

static size_t sim_strlcpy(char *target, const char *source, size_t size)
{
    size_t length = observe_string(source);
    observe_write(target, MIN(length + 1, size));
    return g_strlcpy(target, source, size);
}

static size_t sim_strlcat(char *target, const char *source, size_t size)
{
    size_t length = sim_strnlen(target, size);
    return length + sim_strlcpy(target + length, source, size - length);
}

static void *sim_memccpy(char *target, const char *source, int last, size_t size)
{
    const char *found = sim_memchr(source, last, size);
    size_t count = found ? (size_t)(found - source) + 1 : size;
    sim_memmove(target, source, count);
    return found ? target + count : NULL;
}

const struct import string_imports[] = {
    IMPORT_AS("strlcpy __strlcpy_chk", sim_strlcpy, GATE_VALUE),
    IMPORT_AS("strlcat __strlcat_chk", sim_strlcat, GATE_VALUE),
    IMPORT(memccpy),
    IMPORT_AS("memcpy memmove __tsan_memcpy __tsan_memmove __memcpy_chk __memmove_chk", sim_memmove,
              GATE_VALUE),
    IMPORT_AS("mempcpy __mempcpy_chk", sim_mempcpy, GATE_VALUE),
    IMPORT_VOID(bcopy),
    IMPORT_AS("memset __tsan_memset __memset_chk", sim_memset, GATE_VALUE),
    IMPORT_AS("bzero explicit_bzero", sim_bzero, GATE_VOID),
    IMPORT_AS("memcmp bcmp __memcmpeq", sim_memcmp, GATE_VALUE),
    IMPORT(memchr),
    IMPORT(rawmemchr),
    IMPORT(memrchr),
    IMPORT(memmem),
    IMPORT_AS("strlen", observe_string, GATE_VALUE),
    IMPORT(strnlen),
    IMPORT_AS("strcmp strcoll strcoll_l __strcoll_l", sim_strcmp, GATE_VALUE),
    IMPORT(strncmp),
    IMPORT_AS("strcasecmp strcasecmp_l", sim_strcasecmp, GATE_VALUE),
    IMPORT_AS("strncasecmp strncasecmp_l", sim_strncasecmp, GATE_VALUE),
    IMPORT(strverscmp),
    IMPORT(fnmatch),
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
    IMPORT(strchrnul),
    IMPORT(basename),
    IMPORT(strstr),
    IMPORT(strcasestr),
    IMPORT(strpbrk),
    IMPORT(strspn),
    IMPORT(strcspn),
    IMPORT(strsep),
    IMPORT_AS("strtok_r __strtok_r", sim_strtok_r, GATE_VALUE),
    IMPORT(strtok),
    IMPORT_AS("strerror strerror_l", sim_strerror, GATE_VALUE),
    IMPORT(strerror_r),
    IMPORT_AS("__xpg_strerror_r", posix_strerror_r, GATE_VALUE),
    {0},
};
