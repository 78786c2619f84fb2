/* `sc` and x86-TSO as abstract machines, by a search of all their states. Any buffer may give its
 * oldest store to memory at any time. */
#include "oracle.h"

struct state {
    struct outcome outcome; /* `left` is the memory */
    uint8_t next[THREADS_MAX];
    uint8_t flushed[THREADS_MAX]; /* a thread's stores from here up to `next` are in its buffer */
};

struct search {
    const struct litmus *test;
    bool has_buffers;
    GHashTable *seen, *outcomes;
};

static bool is_buffered(const struct search *search, const struct operation *operation)
{
    return search->has_buffers && operation->kind == STORE && operation->order != SEQ_CST;
}

static bool needs_empty_buffer(const struct operation *operation)
{
    if (operation->kind == STORE || operation->kind == FENCE)
        return operation->order == SEQ_CST;
    return operation->kind != LOAD;
}

static void perform(const struct search *search, struct state *state, uint32_t thread)
{
    const struct operation *operations = search->test->operations;
    uint8_t index = state->next[thread]++;
    const struct operation *operation = &operations[index];
    uint8_t *memory = &state->outcome.left[operation->variable], found = *memory;
    for (uint8_t i = state->flushed[thread]; i < index; i++)
        if (is_buffered(search, &operations[i]) && operations[i].variable == operation->variable)
            found = operations[i].value;
    if (operation_reads(operation))
        state->outcome.read[index] = found;

    if (operation->kind == ADD)
        *memory = found + ADDEND;
    else if (operation->kind == SWAP ||
             (operation->kind == STORE && !is_buffered(search, operation)) ||
             (operation->kind == COMPARE_EXCHANGE && found == operation->expected))
        *memory = operation->value;
}

static void skip_unbuffered(const struct search *search, struct state *state, uint32_t thread)
{
    while (state->flushed[thread] < state->next[thread] &&
           !is_buffered(search, &search->test->operations[state->flushed[thread]]))
        state->flushed[thread]++;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the test is long */
static void visit(const struct search *search, const struct state *state)
{
    const struct litmus *test = search->test;
    if (!g_hash_table_add(search->seen, g_bytes_new(state, sizeof *state)))
        return;
    /* Starting a thread empties the buffer. */
    bool started = state->flushed[0] >= test->early, ended = true;
    for (uint32_t thread = 0; thread < (started ? test->threads : 1U); thread++) {
        uint8_t next = state->next[thread];
        bool is_empty = state->flushed[thread] == next;
        if (!is_empty) {
            struct state after = *state;
            const struct operation *store = &test->operations[after.flushed[thread]++];
            after.outcome.left[store->variable] = store->value;
            skip_unbuffered(search, &after, thread);
            visit(search, &after);
        }
        bool has_next = next < test->count && test->operations[next].thread == thread;
        if (has_next && (started || next < test->early) &&
            (is_empty || !needs_empty_buffer(&test->operations[next]))) {
            struct state after = *state;
            perform(search, &after, thread);
            skip_unbuffered(search, &after, thread);
            visit(search, &after);
        }
        ended &= is_empty && !has_next;
    }
    if (started && ended)
        outcomes_add(search->outcomes, &state->outcome);
}

static GHashTable *outcomes_of_machine(const struct litmus *test, bool has_buffers)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct search search = {test, has_buffers, seen, outcomes_new()};
    struct state start = {0};
    for (uint8_t i = test->count; i-- > 0;)
        start.next[test->operations[i].thread] = start.flushed[test->operations[i].thread] = i;
    visit(&search, &start);
    return search.outcomes;
}

GHashTable *outcomes_of_sc(const struct litmus *test)
{
    return outcomes_of_machine(test, false);
}

GHashTable *outcomes_of_tso(const struct litmus *test)
{
    return outcomes_of_machine(test, true);
}
