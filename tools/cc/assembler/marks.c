#include "cc/assembler/marks.h"

#include "cc/assembler/kinds.h"
#include "guest/instruction_abi.h"

#include <stdlib.h>
#include <string.h>

/* A function of the compiler's. */
struct function {
    const struct statement *end;
    bool has_hooks, has_vector_state, has_loop;
    long lowest_shared; /* the lowest place in its frame whose address it takes, or 0 */
};

struct marker {
    const char *text;
    const struct statement *end;
    struct coverage coverage;
    bool compiled, by_clang, beyond_sse;

    struct function function; /* over once `end` is passed */
    GHashTable *macros;
    /* A bit for each section that .pushsection has saved; the lowest is the current one. */
    guint64 code_sections;
    bool previous_section_is_code;

    GString *marked;
    size_t copied;
};

static bool is(const struct statement *statement, const char *name)
{
    return strcmp(statement->name, name) == 0;
}

/* Under no_sanitize, clang keeps the hooks of atomics, and gcc keeps none. */
static bool calls_hook(const struct marker *marker, const struct statement *statement)
{
    const char *hook = strstr(statement->operands, "__tsan_");
    return hook && !(marker->by_clang && g_str_has_prefix(hook, "__tsan_atomic"));
}

/* Gives 0 if it has no operand in the frame. */
static long frame_offset(const struct statement *statement)
{
    const char *at = strstr(statement->operands, "(%rbp");
    while (at && at > statement->operands && (g_ascii_isdigit(at[-1]) || at[-1] == '-'))
        at--;
    return at ? strtol(at, NULL, 10) : 0;
}

static bool jumps_back(const struct statement *first, const struct statement *jump)
{
    for (const struct statement *earlier = jump; *jump->name == 'j' && earlier >= first; earlier--)
        if (g_strcmp0(earlier->label, jump->operands) == 0)
            return true;
    return false;
}

static struct function read_function(const struct marker *marker, const struct statement *first)
{
    /* C++'s thunks only read a virtual table. */
    struct function function = {first, .has_hooks = g_str_has_prefix(first->operands, "_ZTv") ||
                                                    g_str_has_prefix(first->operands, "_ZTc")};
    for (; function.end < marker->end; function.end++) {
        if (is(function.end, ".size") && !function.end->inline_assembly)
            break;
        function.has_hooks |= calls_hook(marker, function.end);
        function.has_vector_state |= statement_does_vector_arithmetic(function.end);
    }
    for (const struct statement *statement = first; !function.has_hooks && statement < function.end;
         statement++) {
        function.has_loop = function.has_loop || jumps_back(first, statement);
        if (is(statement, "leaq") && !g_str_has_suffix(statement->operands, "%rsp"))
            function.lowest_shared = MIN(function.lowest_shared, frame_offset(statement));
    }
    return function;
}

static bool names_code_section(const char *operands)
{
    g_auto(GStrv) parts = g_strsplit(operands, ",", 3);
    return parts[0] && (strstr(parts[0], ".text") || (parts[1] && strchr(parts[1], 'x')));
}

static void follow_section(struct marker *marker, const struct statement *statement)
{
    bool was_code = marker->code_sections & 1;
    bool is_code = false;
    if (is(statement, ".popsection")) {
        marker->code_sections >>= 1;
        return;
    }
    if (is(statement, ".pushsection"))
        marker->code_sections <<= 1;
    if (is(statement, ".section") || is(statement, ".pushsection"))
        is_code = names_code_section(statement->operands);
    else if (is(statement, ".previous"))
        is_code = marker->previous_section_is_code;
    else if (is(statement, ".text"))
        is_code = true;
    else if (!is(statement, ".data") && !is(statement, ".bss"))
        return;
    marker->code_sections = (marker->code_sections & ~(guint64)1) | is_code;
    marker->previous_section_is_code = was_code;
}

static void follow_directive(struct marker *marker, const struct statement *statement)
{
    const char *operands = statement->operands;
    if (is(statement, ".macro"))
        g_hash_table_add(marker->macros,
                         g_ascii_strdown(operands, (gssize)strcspn(operands, " \t,")));
    else if (is(statement, ".type") && strstr(operands, "@function") && marker->compiled &&
             !statement->inline_assembly && statement >= marker->function.end)
        marker->function = read_function(marker, statement);
    else
        follow_section(marker, statement);
}

/* A function may wait on a local whose address it has given to another thread. */
static bool may_poll_frame(const struct function *function, const struct statement *statement)
{
    long offset = frame_offset(statement);
    return function->has_loop && offset < 0 && offset >= function->lowest_shared;
}

/* Gives the mark's flags, or -1 for no mark. */
static int choose_mark(const struct marker *marker, const struct statement *statement,
                       enum statement_kind kind)
{
    bool in_function = statement < marker->function.end;
    bool by_compiler = marker->compiled && !statement->inline_assembly;
    bool without_hooks =
        by_compiler && in_function && !marker->function.has_hooks && !marker->coverage.runtime;
    /* The least kind that is marked. A function's locals can be inline assembly's operands. */
    enum statement_kind least = marker->coverage.unobserved ? KIND_MACHINE
                                : without_hooks             ? KIND_ACCESS
                                : by_compiler               ? KIND_ORDERING
                                : in_function               ? KIND_STACK_ACCESS
                                                            : KIND_FRAME_ACCESS;
    if (least == KIND_ACCESS && may_poll_frame(&marker->function, statement))
        least = KIND_FRAME_ACCESS;
    if (kind < least)
        return -1;
    return (without_hooks ? MARK_MAY_RACE : 0) |
           (in_function && !marker->beyond_sse ? MARK_SSE_ALONE : 0) |
           (in_function && marker->function.has_vector_state ? MARK_VECTOR_STATE : 0);
}

static void copy_up_to(struct marker *marker, size_t offset)
{
    g_string_append_len(marker->marked, marker->text + marker->copied,
                        (gssize)(offset - marker->copied));
    marker->copied = offset;
}

static void insert_mark(struct marker *marker, size_t offset, int flags)
{
    copy_up_to(marker, offset);
    /* The lea and the push are bytes, which read the same in AT&T's syntax and in Intel's. */
    g_string_append_printf(marker->marked,
                           ".byte 0x48, 0x8d, 0x64, 0x24, 0x80, 0x6a, %d; call " MARK_FUNCTION "; ",
                           flags);
}

static enum statement_kind kind_after_prefix(const struct statement *prefix,
                                             const struct statement *statement)
{
    enum statement_kind kind = statement_kind(statement);
    bool locked = is(prefix, "lock") && kind != KIND_PREFIX;
    return locked || (is(prefix, "rep") && is(statement, "nop")) ? KIND_ORDERING : kind;
}

static bool is_data(const struct statement *statement)
{
    return is(statement, ".byte") && statement_kind(statement) == KIND_OTHER;
}

static void mark_all(struct marker *marker, const struct statement *first)
{
    const struct statement *start = first; /* of the instruction, with its prefixes */
    for (const struct statement *statement = first; statement < marker->end; statement++) {
        if (*statement->name == '.')
            follow_directive(marker, statement);
        enum statement_kind kind = KIND_OTHER;
        /* A macro is marked where it is defined. */
        if (marker->code_sections & 1 && !g_hash_table_contains(marker->macros, statement->name))
            kind = kind_after_prefix(start, statement);
        if (kind == KIND_PREFIX)
            continue;
        int flags = choose_mark(marker, statement, kind);
        bool in_table = is(statement, ".byte") && start > first && is_data(start - 1);
        if (flags >= 0 && !in_table) {
            insert_mark(marker, start->offset, flags);
        } else if (kind == KIND_ORDERING && marker->coverage.runtime) {
            copy_up_to(marker, start->offset);
            g_string_append_printf(marker->marked, "nopl %d(%%rax); ", MARK_MEANT_UNSEEN);
        }
        start = statement + 1;
    }
}

char *marks_insert(const char *text, struct coverage coverage)
{
    struct statements statements = statements_read(text);
    const struct statement *first = (const struct statement *)statements.list->data;
    g_autoptr(GHashTable) macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct marker marker = {.text = text,
                            .end = first + statements.list->len,
                            .coverage = coverage,
                            .function.end = first,
                            .macros = macros,
                            .code_sections = 1,
                            .marked = g_string_new(NULL)};
    for (const struct statement *statement = first; statement < marker.end; statement++) {
        marker.beyond_sse |= statement_goes_beyond_sse(statement);
        if (is(statement, ".ident")) {
            marker.by_clang |= strstr(statement->operands, "clang") != NULL;
            marker.compiled |= marker.by_clang || strstr(statement->operands, "GCC");
        }
    }
    mark_all(&marker, first);
    statements_clear(&statements);
    bool unchanged = marker.marked->len == 0;
    g_string_append(marker.marked, text + marker.copied);
    return g_string_free(marker.marked, unchanged);
}
