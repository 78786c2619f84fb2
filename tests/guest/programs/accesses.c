/* Library calls show what they read and write. `accesses NAME` gives a freed block to one of them,
 * `accesses list` names them, and `accesses beside` makes them all beside another thread's writes.
 */
#include <assert.h>
#include <fnmatch.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <wchar.h>

enum { BLOCK_BYTES = 256, UNTOUCHED_BYTE = 200 };

/* Each call must hold on a block that begins with "12 Ab", and is zero beyond that. */
#define CALLS(X)                                                                                   \
    X(strcasecmp, strcasecmp(block, "12 aB") == 0)                                                 \
    X(strncasecmp, strncasecmp("12 a?", block, 4) == 0)                                            \
    X(strcasestr, strcasestr(block, "ab") == (char *)block + 3)                                    \
    X(strstr, strstr("012 Abc", block) != NULL)                                                    \
    X(strchr, strchr(block, 0) == (char *)block + 5 && !strchr(block, 'z'))                        \
    X(strchrnul, strchrnul(block, 'z') == (char *)block + 5)                                       \
    X(strspn, strspn("21x", block) == 2)                                                           \
    X(strpbrk, *strpbrk("xyb", block) == 'b' && !strpbrk("xy", block))                             \
    X(strverscmp, strverscmp(block, "9") > 0)                                                      \
    X(memmem, memmem(block, BLOCK_BYTES, "Ab", 2) == (char *)block + 3)                            \
    X(memrchr, memrchr(block, 'A', 5) == (char *)block + 3)                                        \
    X(rawmemchr, rawmemchr(block, 'b') == (char *)block + 4)                                       \
    X(basename, basename(block) == block)                                                          \
    X(fnmatch, fnmatch("1*b", block, 0) == 0)                                                      \
    X(strtok, strcmp(strtok(block, " "), "12") == 0 && strcmp(strtok(NULL, " "), "Ab") == 0 &&     \
                  !strtok(NULL, " "))                                                              \
    X(strtok_r, !strtok_r((char[]){"  "}, " ", block))                                             \
    X(strsep, strcmp(strsep(&(char *){block}, " "), "12") == 0)                                    \
    X(strtol, strtol("7", block, 10) == 7 && **(char **)block == '\0')                             \
    X(strtod, strtod(block, NULL) == 12)                                                           \
    X(strerror_r, strerror_r(1000, block, 64) == block)                                            \
    X(strxfrm, strxfrm(block, "abc", BLOCK_BYTES) == 3)                                            \
    X(strftime, strftime(block, BLOCK_BYTES, "%Y", &(struct tm){.tm_year = 100}) == 4)             \
    X(setlocale, !setlocale(LC_ALL, block))                                                        \
    X(getenv, !getenv(block))                                                                      \
    X(wcslen, wcslen(block) == 2)                                                                  \
    X(wcscmp, wcscmp(block, L"") > 0)                                                              \
    X(wcsncpy, wcsncpy(block, L"a", 4) == block && wcslen(block) == 1)                             \
    X(wcschr, wcschr(block, L'b') == (wchar_t *)block + 1)                                         \
    X(wmemchr, wmemchr(block, 0, BLOCK_BYTES / sizeof(wchar_t)) == (wchar_t *)block + 2)           \
    X(wmemset, wmemset(block, L'x', 2) == block)                                                   \
    X(rand_r, rand_r(block) >= 0)                                                                  \
    X(nrand48, nrand48(block) == nrand48((unsigned short[]){0x3231, 0x4120, 0x62}))                \
    X(jrand48, jrand48(block) != 0)                                                                \
    X(frexp, frexp(8, block) == 0.5 && *(int *)block == 4)                                         \
    X(modfl, modfl(2.5L, block) == 0.5L && *(long double *)block == 2)                             \
    X(sincos, (sincos(0, &(double){0}, block), *(double *)block == 1))                             \
    X(sigaddset, sigaddset(block, SIGHUP) == 0 && sigaddset(block, 0) == -1)                       \
    X(pthread_mutexattr_init, pthread_mutexattr_init(block) == 0)                                  \
    X(clock_gettime, clock_gettime(CLOCK_MONOTONIC, block) == 0)                                   \
    X(time, time(block) > 0)                                                                       \
    X(gmtime_r, gmtime_r(&(time_t){0}, block)->tm_year == 70)                                      \
    X(ctime_r, strlen(ctime_r(&(time_t){0}, block)) == 25)

#define DEFINE(name, holds)                                                                        \
    static void call_##name(void *block)                                                           \
    {                                                                                              \
        int held = (holds);                                                                        \
        assert(held);                                                                              \
    }
CALLS(DEFINE)

#define LIST(name, holds) {#name, call_##name},
static const struct {
    const char *name;
    void (*make)(void *block);
} calls[] = {CALLS(LIST)};

static void *write_beyond(void *block)
{
    ((char *)block)[UNTOUCHED_BYTE] = 1;
    return NULL;
}

static void call_beside_a_write(void (*make)(void *block), char *block)
{
    pthread_t writer;
    pthread_create(&writer, NULL, write_beyond, block);
    make(block);
    pthread_join(writer, NULL);
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        char *volatile block = strncpy(malloc(BLOCK_BYTES), "12 Ab", BLOCK_BYTES);
        if (strcmp(argv[1], "list") == 0)
            puts(calls[i].name);
        else if (strcmp(argv[1], "beside") == 0)
            call_beside_a_write(calls[i].make, block);
        free(block);
        if (strcmp(argv[1], calls[i].name) == 0)
            calls[i].make(block); // NOLINT(clang-analyzer-unix.Malloc)
    }
    return 0;
}
