#include "cc/assembler/kinds.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with_any(const char *text, const char *const *beginnings)
{
    for (; *beginnings; beginnings++)
        if (g_str_has_prefix(text, *beginnings))
            return true;
    return false;
}

/* Code that is older than an instruction's name spells it in bytes. */
static enum statement_kind kind_of_bytes(const char *operands)
{
    static const char *const prefixes[] = {"f0", "f2", "f3", "66", "48", "2e", "3e", NULL};
    static const char *const machine[] = {"0f31", "0f01f9", "0fa2", "0f05", "0f01d0", NULL};
    static const char *const ordering[] = {"f390", "0faef0", "0faee8", "0faef8", NULL};
    char bytes[16] = "";
    for (size_t length = 0; *operands; length += 2) {
        char *end = NULL;
        unsigned long byte = strtoul(operands, &end, 0);
        if (end == operands || length + 2 >= sizeof bytes)
            return KIND_OTHER;
        g_snprintf(bytes + length, 3, "%02lx", byte);
        operands = end + strspn(end, " \t,");
    }
    if (g_strv_contains(prefixes, bytes))
        return KIND_PREFIX;
    if (g_strv_contains(ordering, bytes))
        return KIND_ORDERING;
    bool random = strstr(bytes, "0fc7f") && g_regex_match_simple("^(66|4.)?0fc7f.$", bytes, 0, 0);
    return random || g_strv_contains(machine, bytes) ? KIND_MACHINE : KIND_OTHER;
}

/* Addresses and constants that only the loader writes. */
static bool reads_constant(const char *operands)
{
    return strcasestr(operands, "@got") || strcasestr(operands, "@tls") ||
           (strstr(operands, ".LC") && strstr(operands, "rip"));
}

static enum statement_kind kind_of_operands(const char *operands)
{
    if (strcasestr(operands, "fs:") || strcasestr(operands, "gs:"))
        return KIND_MACHINE;
    /* A macro's parameter may stand for any operand. */
    if (!strpbrk(operands, "([\\") || reads_constant(operands))
        return KIND_OTHER;
    if (strstr(operands, "(%rsp") || strstr(operands, "[rsp"))
        return KIND_STACK_ACCESS;
    return strstr(operands, "(%rbp") || strstr(operands, "[rbp") ? KIND_FRAME_ACCESS : KIND_ACCESS;
}

static const char *const string_stems[] = {"movs", "stos", "lods", "cmps", "scas", NULL};

static bool is_string_instruction(const char *name)
{
    return starts_with_any(name, string_stems) && strlen(name) == strlen("movsb");
}

enum statement_kind statement_kind(const struct statement *statement)
{
    static const char *const prefixes[] = {"lock",  "rep",    "repe",     "repz",
                                           "repne", "repnz",  "xacquire", "xrelease",
                                           "rex64", "data16", NULL};
    static const char *const machine[] = {"rdtsc",    "rdrand", "rdseed",  "rdpid",    "rdpmc",
                                          "cpuid",    "xgetbv", "syscall", "sysenter", "rdfsbase",
                                          "wrfsbase", "xbegin", "umwait",  "tpause",   NULL};
    static const char *const ordering[] = {"lock",   "xacquire", "xrelease", "mfence", "lfence",
                                           "sfence", "pause",    "movnt",    "vmovnt", NULL};
    static const char *const inert[] = {"lea",     "nop",    "prefetch", "j",   "call", "ret",
                                        "notrack", "data16", "rex64",    "bnd", NULL};
    const char *name = statement->name;
    const char *operands = statement->operands;
    if (strcmp(name, ".byte") == 0)
        return kind_of_bytes(operands);
    if (*name == '.' || *operands == '=' || strchr(name, '='))
        return KIND_OTHER;
    if (!*operands && g_strv_contains(prefixes, name))
        return KIND_PREFIX;
    if (starts_with_any(name, machine) || strcmp(name, "int") == 0)
        return KIND_MACHINE;
    if (starts_with_any(name, ordering))
        return KIND_ORDERING;
    if (g_str_has_prefix(name, "rep"))
        return g_str_has_prefix(operands, "nop")         ? KIND_ORDERING
               : starts_with_any(operands, string_stems) ? KIND_ACCESS
                                                         : kind_of_operands(operands);
    if (starts_with_any(name, inert))
        return KIND_OTHER;
    if (!*operands)
        return is_string_instruction(name) ? KIND_ACCESS : KIND_OTHER;
    enum statement_kind kind = kind_of_operands(operands);
    return kind != KIND_OTHER && g_str_has_prefix(name, "xchg") ? KIND_ORDERING : kind;
}

bool statement_does_vector_arithmetic(const struct statement *statement)
{
    static const char *const stems[] = {"adds", "addp", "subs", "subp", "muls", "mulp",
                                        "divs", "divp", "padd", "psub", "fm",   "fnm",
                                        "fadd", "fsub", "fdiv", NULL};
    return starts_with_any(statement->name + (*statement->name == 'v'), stems);
}

bool statement_goes_beyond_sse(const struct statement *statement)
{
    return *statement->name == 'v' || *statement->name == 'k' || strstr(statement->operands, "%mm");
}
