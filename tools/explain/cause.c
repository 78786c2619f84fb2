#include "explain/cause.h"

#include "explain/test_failure.h"
#include "explain/waits.h"
#include "support/hash.h"
#include "symbols/symbols.h"

#include <string.h>

/* "Core 7 timed out" and "Core 12 timed out" give the same, as do "-1.5 ms" and "0x40 s". */
static uint64_t hash_without_numbers(uint64_t hash, const char *text)
{
    static const char *const units[] = {" ns", " us", " µs", " ms", " s"};
    while (*text) {
        bool negative = text[0] == '-' && g_ascii_isdigit(text[1]);
        if (!negative && !g_ascii_isdigit(*text)) {
            hash = hash * 1099511628211U + (unsigned char)*text++;
            continue;
        }
        text++;
        while (g_ascii_isalnum(*text) ||
               ((*text == '.' || *text == ',') && g_ascii_isdigit(text[1])))
            text++;
        for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
            if (g_str_has_prefix(text, units[i]) && !g_ascii_isalpha(text[strlen(units[i])]))
                text += strlen(units[i]);
    }
    return hash_mix(hash, 0);
}

struct source_line {
    uint64_t hash;
    bool library;
};

/* By line and not by address, since one line can be inlined in many places. */
static struct source_line source_line_of(const struct run_result *run, struct site site)
{
    struct source_frame frame = symbols_at_stack_cached(run, site.thread, site.stack);
    return (struct source_line){hash_text(frame.line, frame.line ? frame.file : frame.function),
                                frame.library};
}

static void add_site(GArray *sites, uint32_t thread, const struct backtrace *stack)
{
    struct site site = {thread, stack};
    if (thread != NO_THREAD && stack->count > 0)
        g_array_append_val(sites, site);
}

/* The cycle; without one, whoever waits for something other than a thread's end. */
static void add_deadlock_sites(const struct run_result *failure, GArray *sites)
{
    g_autoptr(GArray) cycle = waits_cycle(failure);
    for (guint i = 0; i < cycle->len; i++) {
        uint32_t thread = g_array_index(cycle, uint32_t, i);
        add_site(sites, thread, &failure->threads[thread].stack);
    }
    for (uint32_t thread = 0; cycle->len == 0 && thread < failure->thread_count; thread++) {
        uint32_t awaited = waits_certainly_for(failure, thread);
        if (awaited == NO_THREAD || failure->threads[awaited].state == THREAD_ENDED)
            add_site(sites, thread, &failure->threads[thread].stack);
    }
}

GArray *cause_sites(const struct run_result *failure)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct site));
    if (failure->verdict == VERDICT_DEADLOCK) {
        add_deadlock_sites(failure, sites);
    } else if (failure->verdict == VERDICT_LIVELOCK) {
        uint32_t thread = waits_culprit(failure);
        if (thread != NO_THREAD)
            add_site(sites, thread, &failure->threads[thread].stack);
    } else if (failure->verdict != VERDICT_TIMEOUT &&
               (failure->verdict != VERDICT_LIMIT || failure->limit == LIMIT_UNSUPPORTED_CALL)) {
        /* A race and a use after free are between two places. */
        bool pair =
            failure->verdict == VERDICT_DATA_RACE || failure->verdict == VERDICT_USE_AFTER_FREE;
        uint32_t first = facts_leading_evidence(failure);
        for (uint32_t i = first; i < MIN(failure->evidence_count, pair ? 2U : first + 1); i++)
            add_site(sites, failure->evidence[i].thread, &failure->evidence[i].stack);
    }
    return sites;
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Only a repeated run knows who called a race's earlier access, so the callers do not count. Nor
 * does a line in a library: one unguarded container would make dozens of causes. */
static uint64_t hash_site(const struct run_result *failure, struct site site)
{
    if (failure->verdict != VERDICT_DATA_RACE || site.stack != &failure->evidence[1].stack)
        return source_line_of(failure, site).hash;
    struct backtrace access = {.count = 1, .pc = {site.stack->pc[0]}};
    struct source_line line = source_line_of(failure, (struct site){site.thread, &access});
    return line.library ? 0 : line.hash;
}

/* Of the set of lines, so that neither their order nor the number of threads counts. */
static uint64_t hash_sites(uint64_t hash, const struct run_result *failure)
{
    g_autoptr(GArray) sites = cause_sites(failure);
    g_autofree uint64_t *lines = g_new(uint64_t, sites->len + 1);
    for (guint i = 0; i < sites->len; i++)
        lines[i] = hash_site(failure, g_array_index(sites, struct site, i));
    qsort(lines, sites->len, sizeof *lines, compare_hashes);
    for (guint i = 0; i < sites->len; i++)
        if (i == 0 || lines[i] != lines[i - 1])
            hash = hash_mix(hash, lines[i]);
    return hash;
}

const char *cause_last_words(const struct run_result *failure)
{
    if (failure->verdict != VERDICT_EXIT_STATUS)
        return "";
    const char *line = failure->output + failure->output_size;
    while (line > failure->output && g_ascii_isspace(line[-1]))
        line--;
    while (line > failure->output && line[-1] != '\n')
        line--;
    return line;
}

uint64_t cause_key(const struct run_result *failure)
{
    g_autoptr(test_failure_t) test =
        failure->verdict == VERDICT_EXIT_STATUS ? test_failure_find(failure) : NULL;
    if (test && test->place)
        return hash_text(hash_text(0, test->test), test->place) | 1;

    uint64_t hash = hash_text((uint32_t)failure->status, verdict_name(failure->verdict));
    switch (failure->verdict) {
    case VERDICT_ASSERTION:
    case VERDICT_RUNTIME_ERROR:
    case VERDICT_WRONG_RESULT:
    case VERDICT_LIMIT:
        hash = hash_without_numbers(hash, failure->message);
        break;
    case VERDICT_EXIT_STATUS:
        hash = hash_without_numbers(hash, cause_last_words(failure));
        break;
    default: /* these messages name threads and cases, which vary within one cause */
        break;
    }
    hash = hash_sites(hash, failure);
    return hash ? hash : 1;
}
