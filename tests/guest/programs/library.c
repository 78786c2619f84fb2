/* The rest of the C library. It passes natively too, and prints the same there. */
#include "cases.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

/* Each seed spoils these, so the next one fails unless they are reset. */
static int initialised = 5;
static char large_and_zero[200 * MIB];

static void machine_facts(void)
{
    struct utsname names;
    assert(uname(&names) == 0 && strcmp(names.machine, "x86_64") == 0);
    struct rlimit limit;
    assert(getrlimit(RLIMIT_STACK, &limit) == 0);
    assert(limit.rlim_cur >= MIB && limit.rlim_cur <= limit.rlim_max);
    assert(getrlimit(RLIM_NLIMITS, &limit) == -1 && errno == EINVAL);
}

static void fresh_memory(void)
{
    assert(initialised++ == 5);
    char *heap = calloc(64, MIB);
    char *small = calloc(1, 24);
    for (size_t at = 0; at < 64 * MIB; at += 7 * MIB + (size_t)(arc4random() % 3) * 4096)
        assert(large_and_zero[3 * at]++ == 0 && heap[at]++ == 0);
    assert(small[23]++ == 0);
}

static void allocation(void)
{
    for (size_t alignment = 16; alignment <= MIB; alignment *= 4) {
        void *memory = NULL;
        assert(posix_memalign(&memory, alignment, 40) == 0 && (uintptr_t)memory % alignment == 0);
        free(memory);
    }
    char *text = strdup("grows");
    for (size_t size = 6; size < MIB; size *= 3) {
        text = realloc(text, size);
        assert(text && strcmp(text, "grows") == 0);
        text[size - 1] = '\0';
    }
    free(text);
    volatile size_t too_much = SIZE_MAX / 2;
    assert(!calloc(too_much, 4) && errno == ENOMEM);

    /* More than the quarantine holds, so that blocks are used again. */
    for (int i = 0; i < 200; i++) {
        char *again = calloc(1, 16000);
        assert(again[15999]++ == 0);
        free(again);
    }
}

static void mappings(void)
{
    char name[32];
    snprintf(name, sizeof name, "/a5des-test-%d", getpid());
    assert(shm_open(name, O_RDWR, 0) == -1 && errno == ENOENT);
    int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    assert(file >= 0 && ftruncate(file, 8192) == 0);
    assert(shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600) == -1 && errno == EEXIST);
    volatile char *whole = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    volatile char *half = mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 4096);
    assert(close(file) == 0 && shm_unlink(name) == 0);
    assert(whole[4097]++ == 0 && half[1] == 1);

    char *own = mmap(NULL, 1024 * MIB, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert(own[1000 * MIB]++ == 0);
    assert(madvise(own + 1000 * MIB, 4096, MADV_DONTNEED) == 0 && own[1000 * MIB] == 0);
    assert(munmap(own, 1024 * MIB) == 0);
}

static int by_tens(const void *left, const void *right)
{
    return *(const int *)left / 10 - *(const int *)right / 10;
}

static void strings_and_numbers(void)
{
    char text[32];
    char *end = NULL;
    strncat(strncpy(text, "ab", 8), "cdef", 2);
    assert(strlen(text) == 4 && text[7] == '\0' && strchr(text, 'c') == text + 2);
    assert(strcmp(memmove(text + 1, text, 5), "abcd") == 0 && memcmp(text, "aab", 3) == 0);
    assert(snprintf(text, 6, "%s-%.1f", "long", 2.25) == 8 && strcmp(text, "long-") == 0);
    assert(strtol("99999999999999999999x", &end, 10) == LONG_MAX && errno == ERANGE && *end == 'x');
    assert(isalpha('a') && !isdigit('a') && toupper('q') == 'Q');
    volatile double two = 2;
    assert(pow(two, 10) == 1024 && fmodl(7, two) == 1 && strtod("1.5", NULL) == 1.5);
    int first = 0;
    assert(sscanf("12 word", "%d %31s", &first, text) == 2 && first == 12 && text[3] == 'd');

    int numbers[] = {31, 12, 35, 11, 27};
    int wanted = 20;
    qsort(numbers, 5, sizeof *numbers, by_tens);
    assert(memcmp(numbers, (int[]){12, 11, 27, 31, 35}, sizeof numbers) == 0);
    assert(bsearch(&wanted, numbers, 5, sizeof *numbers, by_tens) == &numbers[2]);
}

static void printing(void)
{
    time_t day = 86400;
    char date[32];
    strftime(date, sizeof date, "%F %T", gmtime(&day));
    srand(42);
    int first = rand();
    printf("%d %s %c %5.2f %Lg %ld %s %d %d\n", 1, "two", '3', 4.0, 5.0L, 6L, date, first, rand());
    printf("%600d\n", 1);
    fputs(strerror(ENOENT), stdout);
    putc_unlocked('\n', stdout);
    fflush(stdout);
    errno = EINVAL;
    perror("perror");
    warn("warn %d", 1);
    assert(getchar() == EOF && feof(stdin));
}

static void command_line(void)
{
    static const struct option names[] = {{"count", required_argument, NULL, 'c'}, {0}};
    char *words[] = {"test", "-vq", "file", "--count=3", NULL};
    assert(getopt_long(4, words, "vq", names, NULL) == 'v');
    assert(getopt_long(4, words, "vq", names, NULL) == 'q');
    assert(getopt_long(4, words, "vq", names, NULL) == 'c' && *optarg == '3');
    assert(getopt_long(4, words, "vq", names, NULL) == -1 && strcmp(words[optind], "file") == 0);

    assert(!getenv("A5DES_TEST") && setenv("A5DES_TEST", "1", 0) == 0);
    assert(setenv("A5DES_TEST", "2", 0) == 0 && strcmp(getenv("A5DES_TEST"), "1") == 0);
    assert(unsetenv("A5DES_TEST") == 0 && !getenv("A5DES_TEST"));
}

static jmp_buf landing;

static void jump_back(int number)
{
    longjmp(landing, number);
}

static void jumps_and_signals(void)
{
    assert(signal(SIGUSR1, SIG_IGN) == SIG_DFL && raise(SIGUSR1) == 0 && kill(getpid(), 0) == 0);
    if (setjmp(landing) == 0)
        jump_back(0);
}

static void say_first(void)
{
    puts("registered last, run first");
}

static void say_second(void)
{
    puts("registered first, run second");
}

__attribute__((destructor)) static void say_last(void)
{
    puts("destructor");
}

static void exit_handlers(void)
{
    atexit(say_second);
    atexit(say_first);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(fresh_memory), CASE(machine_facts),       CASE(allocation),
        CASE(mappings),     CASE(strings_and_numbers), CASE(printing),
        CASE(command_line), CASE(jumps_and_signals),   CASE(exit_handlers)};
    return RUN_CASES(argc, argv, cases);
}
