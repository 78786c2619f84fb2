/* Questions about the machine and the C library. */
#include "guest/libc/system/system.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MEMORY_BYTES (16 * GIB)
enum { CACHE_LINE_BYTES = 64, CLOCK_TICKS = 100, GROUPS_MAX = 65536, SIGNAL_STACK_KIB = 16 };

static long limit_as_long(int resource)
{
    rlim_t limit = resource_limit(resource).rlim_cur;
    return limit == RLIM_INFINITY ? -1 : (long)limit;
}

/* A usual server's. For each level the names come as size, ways and line. */
static long cache_figure(int name)
{
    static const long figures[][3] = {{32 * KIB, 8, CACHE_LINE_BYTES},
                                      {32 * KIB, 8, CACHE_LINE_BYTES},
                                      {MIB, 16, CACHE_LINE_BYTES},
                                      {32 * MIB, 16, CACHE_LINE_BYTES},
                                      {0, 0, 0}};
    int index = name - _SC_LEVEL1_ICACHE_SIZE;
    return figures[index / 3][index % 3];
}

static long sim_sysconf(int name)
{
    switch (name) {
    case _SC_NPROCESSORS_ONLN:
    case _SC_NPROCESSORS_CONF:
        return engine_cpu_count();
    case _SC_PAGESIZE:
        return PAGE_BYTES;
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES:
        return MEMORY_BYTES / PAGE_BYTES;
    case _SC_CLK_TCK:
        return CLOCK_TICKS;
    case _SC_THREAD_STACK_MIN:
    case _SC_SIGSTKSZ:
    case _SC_MINSIGSTKSZ:
        return SIGNAL_STACK_KIB * KIB;
    case _SC_ARG_MAX:
        return 2 * MIB;
    case _SC_NGROUPS_MAX:
        return GROUPS_MAX;
    case _SC_OPEN_MAX:
        return limit_as_long(RLIMIT_NOFILE);
    case _SC_CHILD_MAX:
        return limit_as_long(RLIMIT_NPROC);
    case _SC_SIGQUEUE_MAX:
        return limit_as_long(RLIMIT_SIGPENDING);
    case _SC_XBS5_ILP32_OFF32:
    case _SC_XBS5_ILP32_OFFBIG:
    case _SC_V6_ILP32_OFF32:
    case _SC_V6_ILP32_OFFBIG:
    case _SC_V7_ILP32_OFF32:
    case _SC_V7_ILP32_OFFBIG:
        return -1;
    default:
        break;
    }
    if (name >= _SC_LEVEL1_ICACHE_SIZE && name <= _SC_LEVEL4_CACHE_LINESIZE)
        return cache_figure(name);
    /* All the rest are constants of glibc's. */
    errno = 0;
    long value = sysconf(name);
    return value == -1 && errno ? fail_with(errno) : value;
}

static size_t sim_confstr(int name, char *text, size_t size)
{
    size_t needed = confstr(name, NULL, 0);
    if (!needed)
        fail_with(EINVAL);
    if (!needed || !text)
        return needed;
    observe_write(text, MIN(needed, size));
    return confstr(name, text, size);
}

/* Guests are compiled against the host's headers, so its version is the one that they expect. */
static const char *sim_gnu_get_libc_version(void)
{
    return libc_constant(gnu_get_libc_version());
}

static const char *sim_gnu_get_libc_release(void)
{
    return libc_constant(gnu_get_libc_release());
}

static unsigned long sim_getauxval(unsigned long type)
{
    const struct process *process = this_process();
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)process->base;
    const struct {
        unsigned long type, value;
    } vector[] = {{AT_PAGESZ, PAGE_BYTES},
                  {AT_CLKTCK, CLOCK_TICKS},
                  {AT_MINSIGSTKSZ, SIGNAL_STACK_KIB * KIB},
                  {AT_UID, USER_ID},
                  {AT_EUID, USER_ID},
                  {AT_GID, USER_ID},
                  {AT_EGID, USER_ID},
                  {AT_SECURE, 0},
                  {AT_FLAGS, 0},
                  {AT_HWCAP, 0},
                  {AT_HWCAP2, 0},
                  {AT_PHDR, process->base + header->e_phoff},
                  {AT_PHENT, header->e_phentsize},
                  {AT_PHNUM, header->e_phnum},
                  {AT_ENTRY, process->base + header->e_entry},
                  {AT_EXECFN, (uintptr_t)process->globals->program_name}};
    for (size_t i = 0; i < G_N_ELEMENTS(vector); i++)
        if (vector[i].type == type)
            return vector[i].value;
    if (type == AT_PLATFORM)
        return (uintptr_t)libc_constant("x86_64");
    if (type == AT_RANDOM)
        return (uintptr_t)libc_constant("sixteen bytes...");
    fail_with(ENOENT);
    return 0;
}

static int sim_getpagesize(void)
{
    return PAGE_BYTES;
}

static long memory_pages(void)
{
    return MEMORY_BYTES / PAGE_BYTES;
}

static int sim_getdtablesize(void)
{
    return (int)limit_as_long(RLIMIT_NOFILE);
}

static int sim_sysinfo(struct sysinfo *info)
{
    struct sysinfo now = {.uptime = engine_clock() / SECOND_NS,
                          .totalram = MEMORY_BYTES,
                          .freeram = MEMORY_BYTES,
                          .procs = 1,
                          .mem_unit = 1};
    observe_write(info, sizeof *info);
    memcpy(info, &now, sizeof now);
    return 0;
}

/* The machine has only just started. */
static int sim_getloadavg(double *averages, int count)
{
    count = CLAMP(count, 0, 3);
    for (int i = 0; i < count; i++)
        OBSERVED_STORE(&averages[i], 0);
    return count;
}

static int sim_gethostname(char *name, size_t size)
{
    observe_write(name, MIN(sizeof HOST_NAME, size));
    memcpy(name, HOST_NAME, MIN(sizeof HOST_NAME, size));
    return sizeof HOST_NAME <= size ? 0 : fail_with(ENAMETOOLONG);
}

static int sim_uname(struct utsname *names)
{
    static const struct utsname model = {"Linux", HOST_NAME, "6.1.0", "#1", "x86_64", "(none)"};
    OBSERVED_STORE(names, model);
    return 0;
}

const struct import configuration_imports[] = {
    IMPORT_AS("sysconf __sysconf", sim_sysconf, GATE_VALUE),
    IMPORT_AS("confstr __confstr_chk", sim_confstr, GATE_VALUE),
    IMPORT(gnu_get_libc_version),
    IMPORT(gnu_get_libc_release),
    IMPORT_AS("getauxval __getauxval", sim_getauxval, GATE_VALUE),
    IMPORT_AS("getpagesize __getpagesize", sim_getpagesize, GATE_VALUE),
    IMPORT_AS("get_phys_pages get_avphys_pages", memory_pages, GATE_VALUE),
    IMPORT(getdtablesize),
    IMPORT(sysinfo),
    IMPORT(getloadavg),
    IMPORT_AS("gethostname __gethostname_chk", sim_gethostname, GATE_VALUE),
    IMPORT(uname),
    {0},
};
