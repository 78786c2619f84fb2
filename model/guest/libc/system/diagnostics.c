/* What programs report their own troubles with: backtraces and the system log. */
#include "guest/libc/system/system.h"

#include <syslog.h>

enum { LINE_BYTES = 1024 };

static int sim_backtrace(uintptr_t *frames, int most)
{
    struct backtrace stack;
    engine_backtrace(&stack);
    int count = CLAMP(most, 0, (int)stack.count);
    observe_write(frames, (size_t)count * sizeof *frames);
    memcpy(frames, stack.pc, (size_t)count * sizeof *frames);
    return count;
}

/* In glibc's form, which programs parse: "./test(run+0x1a) [0x5600]". Gives its length. */
static size_t describe_frame(uintptr_t pc, const char *gap, char line[LINE_BYTES])
{
    Dl_info info;
    if (describe_address(pc, &info))
        (void)snprintf(line, LINE_BYTES, "%s(%s+%#tx)%s[%p]", info.dli_fname,
                       info.dli_sname ? info.dli_sname : "",
                       (char *)pc - (char *)(info.dli_sname ? info.dli_saddr : info.dli_fbase), gap,
                       (void *)pc);
    else
        (void)snprintf(line, LINE_BYTES, "[%p]", (void *)pc);
    return strlen(line);
}

static char **sim_backtrace_symbols(const uintptr_t *frames, int count)
{
    count = MAX(count, 0);
    observe_read(frames, (size_t)count * sizeof *frames);
    char line[LINE_BYTES];
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += sizeof(char *) + describe_frame(frames[i], " ", line) + 1;
    char **lines = sim_malloc(size);
    char *text = (char *)(lines + count);
    for (int i = 0; i < count; i++) {
        lines[i] = text;
        text = mempcpy(text, line, describe_frame(frames[i], " ", line) + 1);
    }
    return lines;
}

static void sim_backtrace_symbols_fd(const uintptr_t *frames, int count, int descriptor)
{
    ssize_t (*write_to)(int, const void *, size_t) =
        (ssize_t(*)(int, const void *, size_t))import_target("write");
    for (int i = 0; i < count; i++) {
        char line[LINE_BYTES];
        observe_read(&frames[i], sizeof *frames);
        size_t length = describe_frame(frames[i], "", line);
        line[length] = '\n';
        write_to(descriptor, line, length + 1);
    }
}

/* No daemon listens, so messages go nowhere. */
static void sim_openlog(const char *name, int options)
{
    (void)name;
    if (options & LOG_PERROR)
        stop_unsupported("openlog with LOG_PERROR");
}

static void discard(void)
{
}

static int sim_setlogmask(int mask)
{
    int *hidden = &this_process()->globals->hidden_log_levels;
    int before = *hidden ^ LOG_UPTO(LOG_DEBUG);
    if (mask) {
        *hidden = mask ^ LOG_UPTO(LOG_DEBUG);
        engine_progress();
    }
    return before;
}

const struct import diagnostic_imports[] = {
    IMPORT(backtrace),
    IMPORT(backtrace_symbols),
    IMPORT_VOID(backtrace_symbols_fd),
    IMPORT_VOID(openlog),
    IMPORT(setlogmask),
    IMPORT_AS("syslog vsyslog __syslog_chk __vsyslog_chk closelog", discard, GATE_VOID),
    /* glibc's own do nothing either. */
    IMPORT_AS("__cyg_profile_func_enter __cyg_profile_func_exit", discard, GATE_VOID),
    {0},
};
