/* What programs ask of the system as they start. All that is printed is the same natively. */
#include "cases.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fenv.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <netdb.h>
#include <pwd.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#define SHOW(value) (errno = 0, show(#value, (long)(value)))

static void show(const char *text, long value)
{
    printf("%s: %ld %d\n", text, value, errno);
}

static void configuration(void)
{
    for (int name = -1; name < 300; name++) {
        errno = 0;
        if (sysconf(name) == -1 && errno)
            printf("no sysconf %d\n", name);
    }
    SHOW(sysconf(_SC_MONOTONIC_CLOCK));
    SHOW(sysconf(_SC_THREAD_KEYS_MAX));
    SHOW(sysconf(_SC_OPEN_MAX) == getdtablesize());
    SHOW(getauxval(AT_PAGESZ));
    SHOW(getauxval(12345));
    char text[8];
    SHOW(confstr(_CS_PATH, text, sizeof text));
    printf("%s %s\n", text, gnu_get_libc_version());
    printf("%d\n", mallopt(M_ARENA_MAX, 1));
    struct sysinfo info;
    SHOW(sysinfo(&info) == 0 && info.totalram > 0);
    SHOW(syscall(SYS_getuid) == getuid());
    SHOW(syscall(100000));
    long commands = syscall(SYS_membarrier, 0, 0, 0);
    assert(commands >= 0 || errno == ENOSYS || errno == EPERM);
}

static void settings(void)
{
    struct rlimit limit = {0, 0};
    SHOW(setrlimit(RLIMIT_CORE, &limit));
    SHOW(setrlimit(RLIMIT_CORE, &(struct rlimit){1, 0}));
    SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, 200}));
    SHOW(getrlimit(RLIMIT_NOFILE, &limit) + (long)(limit.rlim_cur + limit.rlim_max));
    SHOW(sysconf(_SC_OPEN_MAX));
    char name[16];
    SHOW(prctl(PR_SET_NAME, "a name that is too long") + prctl(PR_GET_NAME, name));
    puts(name);
    SHOW(prctl(PR_SET_DUMPABLE, 2L));
    SHOW(prctl(PR_SET_DUMPABLE, 0L) == 0 && prctl(PR_GET_DUMPABLE) == 0);
    SHOW(setuid(getuid()));
    puts(getpwuid(0)->pw_name);
    SHOW(setlogmask(LOG_MASK(LOG_ERR)));
    SHOW(setlogmask(0));
}

static void variables(void)
{
    char text[INET6_ADDRSTRLEN];
    puts(inet_ntop(AF_INET6, &in6addr_any, text, sizeof text));
    puts(inet_ntop(AF_INET6, &in6addr_loopback, text, sizeof text));
    SHOW(inet_ntop(AF_INET6, &in6addr_loopback, text, 2));
    struct in_addr address;
    SHOW(inet_pton(AF_INET, "10.0.0.256", &address));
    SHOW(inet_aton("10.1", &address));
    puts(inet_ntoa(address));
    SHOW(setenv("TZ", "UTC", 1));
    tzset();
    printf("%s %ld %d %d\n", tzname[0], timezone, daylight, h_errno);
    SHOW(unsetenv("A=B"));
    SHOW(putenv((char[]){"TZ"}) || getenv("TZ"));
}

static void mathematics(void)
{
    volatile double negative = -0.5;
    SHOW(isnan(sqrt(negative)) != 0);
    SHOW(isinf(powf(10, (float)(-200 * negative))));
    SHOW(isnan(logl(negative)) != 0);
    SHOW(ldexpl(3, 4) + ldexpf(1, 3) + fmodl(7, 4));
    SHOW(lgamma(negative) > 1 ? signgam : 0);
    fenv_t environment;
    SHOW(fegetenv(&environment) + fesetround(FE_DOWNWARD));
    SHOW(lrint(negative));
    SHOW(fesetenv(&environment) == 0 && fegetround() == FE_TONEAREST);
}

static void characters(void)
{
    wchar_t wide[4];
    char narrow[4];
    const char *rest = "abcdef";
    SHOW(mbsrtowcs(wide, &rest, 4, NULL));
    puts(rest);
    SHOW(mbstowcs(NULL, "abc", 0));
    SHOW(wcstombs(narrow, L"ab", sizeof narrow));
    puts(narrow);
    SHOW(wcstombs(narrow, L"a\x20ac", sizeof narrow));
    SHOW(mbrtowc(wide, "x", 0, NULL));
    SHOW(wctomb(narrow, L'x') + mblen("", 1));
    SHOW(iswalpha(L'x') && !iswdigit(L'x'));
    SHOW((char *)memccpy(narrow, "a:b", ':', 3) - narrow);
}

static void expressions(void)
{
    regex_t regex;
    regmatch_t matches[2];
    char text[16];
    SHOW(regerror(regcomp(&regex, "a(", REG_EXTENDED), &regex, text, sizeof text));
    puts(text);
    SHOW(regcomp(&regex, "a(b+)$", REG_EXTENDED | REG_ICASE));
    SHOW(regexec(&regex, "xABB", 2, matches, 0));
    SHOW((long)regex.re_nsub * 100 + matches[1].rm_so * 10L + matches[1].rm_eo);
    SHOW(regexec(&regex, "abc", 0, NULL, 0));
    regfree(&regex);
}

static void stack_trace(void)
{
    void *frames[8];
    int count = backtrace(frames, 8);
    char **lines = backtrace_symbols(frames, count);
    assert(count >= 2 && strstr(lines[1], "probes") && strstr(lines[1], "(+0x") &&
           strstr(lines[1], ") [0x"));
    free(lines);
}

/* Natively these need glibc 2.38. */
static void newer_functions(void)
{
    size_t (*append)(char *, const char *, size_t) = NULL;
    long (*parse)(const char *, char **, int) = NULL;
    *(void **)&append = dlsym(RTLD_DEFAULT, "strlcat");
    *(void **)&parse = dlsym(RTLD_DEFAULT, "__isoc23_strtol");
    char text[5] = "ab";
    char *end = NULL;
    assert(append(text, "cdef", sizeof text) == 6 && strcmp(text, "abcd") == 0);
    assert(parse(" -0b101x", &end, 0) == -5 && *end == 'x');
    assert(parse("0b2", &end, 2) == 0 && *end == 'b' && parse("0b1", NULL, 16) == 0xb1);
}

static void unknown_system_call(void)
{
    syscall(SYS_chroot, "");
}

static void unknown_variable(void)
{
    printf("%d\n", getdate_err);
}

int main(int argc, char **argv)
{
    static const struct test_case agreeing[] = {
        CASE(configuration), CASE(settings),    CASE(variables),  CASE(mathematics),
        CASE(characters),    CASE(expressions), CASE(stack_trace)};
    static const struct test_case simulated[] = {CASE(newer_functions), CASE(unknown_system_call),
                                                 CASE(unknown_variable)};
    return argc < 2 ? RUN_CASES(argc, argv, agreeing) : RUN_CASES(argc, argv, simulated);
}
