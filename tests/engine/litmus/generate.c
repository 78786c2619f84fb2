#include "oracle.h"

#include <string.h>

enum { ACCESSES_MIN = 4 };

static guint hash_outcome(gconstpointer outcome)
{
    guint hash = 0;
    for (size_t i = 0; i < sizeof(struct outcome); i++)
        hash = hash * 31 + ((const uint8_t *)outcome)[i];
    return hash;
}

static gboolean equal_outcomes(gconstpointer first, gconstpointer second)
{
    return memcmp(first, second, sizeof(struct outcome)) == 0;
}

GHashTable *outcomes_new(void)
{
    return g_hash_table_new_full(hash_outcome, equal_outcomes, g_free, NULL);
}

bool outcomes_add(GHashTable *outcomes, const struct outcome *outcome)
{
    return !g_hash_table_contains(outcomes, outcome) &&
           g_hash_table_add(outcomes, g_memdup2(outcome, sizeof *outcome));
}

static uint8_t below(GRand *random, uint32_t bound)
{
    return (uint8_t)g_rand_int_range(random, 0, (int32_t)bound);
}

/* Relaxed accesses that mostly go from one variable to the next, as in the classic shapes. */
static struct litmus draw_accesses(GRand *random, uint32_t accesses_max)
{
    static const uint8_t kinds[] = {LOAD,  LOAD,  LOAD,  LOAD, LOAD, STORE,           STORE,
                                    STORE, STORE, STORE, SWAP, ADD,  COMPARE_EXCHANGE};
    struct litmus test = {.threads = 2 + below(random, THREADS_MAX - 1)};
    uint32_t least = MIN(MAX(ACCESSES_MIN, test.threads + 2U), accesses_max);
    test.count = (uint8_t)(least + below(random, accesses_max - least + 1));
    uint32_t lengths[THREADS_MAX] = {0}, variables = 2 + (below(random, 4) == 0);
    for (uint32_t i = 0; i < test.count; i++)
        lengths[i < test.threads ? i : below(random, test.threads)]++;

    uint8_t index = 0;
    for (uint8_t thread = 0; thread < test.threads; thread++) {
        uint8_t variable = below(random, variables);
        for (uint32_t i = 0; i < lengths[thread]; i++, index++) {
            variable = (uint8_t)((variable + (below(random, 5) ? 1U : 0U)) % variables);
            test.operations[index] = (struct operation){
                .kind = kinds[below(random, G_N_ELEMENTS(kinds))],
                .thread = thread,
                .variable = variable,
                .value = index + 1,
                .expected = below(random, 2) ? 0 : 1 + below(random, test.count)};
        }
    }
    test.early = below(random, 6) == 0;
    return test;
}

static bool goes_beyond_sc(const struct litmus *test)
{
    g_autoptr(GHashTable) sc = outcomes_of_sc(test), weak = outcomes_of_rc11(test);
    return g_hash_table_size(weak) > g_hash_table_size(sc);
}

/* In tenths. An outcome is forbidden only if every link holds, so each test has its own mix. */
struct mix {
    uint8_t seq_cst, synchronising, fences;
};

static uint8_t draw_order(GRand *random, struct mix mix, uint8_t kind)
{
    if (below(random, 10) < mix.seq_cst)
        return SEQ_CST;
    if (below(random, 10) >= mix.synchronising)
        return RELAXED;
    if (kind == LOAD || kind == STORE)
        return kind == LOAD ? ACQUIRE : RELEASE;
    return ACQUIRE + below(random, 3);
}

static struct litmus add_orders(GRand *random, const struct litmus *bare, enum style style)
{
    static const struct mix mixes[] = {{0, 0, 2}, {0, 7, 2}, {0, 0, 8}, {3, 5, 3},
                                       {7, 5, 0}, {8, 8, 2}, {5, 0, 5}};
    struct mix mix = mixes[below(random, G_N_ELEMENTS(mixes))];
    struct litmus test = {.threads = bare->threads, .early = bare->early};
    for (uint32_t i = 0; i < bare->count; i++) {
        struct operation access = bare->operations[i];
        bool follows = i > 0 && bare->operations[i - 1].thread == access.thread;
        if (follows && test.count + bare->count - i < OPERATIONS_MAX &&
            below(random, 10) < mix.fences)
            test.operations[test.count++] =
                (struct operation){.kind = FENCE,
                                   .order = below(random, 2) ? SEQ_CST : ACQUIRE + below(random, 3),
                                   .thread = access.thread};
        access.order = draw_order(random, mix, access.kind);
        if (access.order != RELAXED && access.order != RELEASE && below(random, 2))
            access.failure_order = access.order == SEQ_CST ? SEQ_CST : ACQUIRE;
        if (access.order == RELAXED && access.kind <= STORE && below(random, 2))
            access.style = (uint8_t)style;
        test.operations[test.count++] = access;
    }
    return test;
}

struct litmus litmus_generate(uint32_t seed, uint32_t accesses_max, enum style style)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct litmus bare;
    do
        bare = draw_accesses(random, accesses_max);
    while (!goes_beyond_sc(&bare));
    return add_orders(random, &bare, style);
}

char *litmus_describe(const struct litmus *test, const struct outcome *outcome)
{
    static const char *const kinds[] = {"load", "store", "swap", "add", "cas", "fence"};
    static const char *const orders[] = {"", "", ".acq", ".rel", ".acq_rel", ".sc"};
    static const char *const styles[] = {"", ".volatile", ".plain"};
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < test->count; i++) {
        const struct operation *each = &test->operations[i];
        const char *gap = i == test->early ? "; spawn; " : "; ";
        if (i > 0)
            g_string_append(text, each[-1].thread != each->thread ? " | " : gap);
        g_string_append_printf(text, "%s%s%s", kinds[each->kind], orders[each->order],
                               styles[each->style]);
        if (each->kind == COMPARE_EXCHANGE)
            g_string_append_printf(text, "/%s %u", orders[each->failure_order], each->expected);
        if (each->kind != FENCE)
            g_string_append_printf(text, " %c", 'x' + each->variable);
        if (each->kind == STORE || each->kind == SWAP || each->kind == COMPARE_EXCHANGE)
            g_string_append_printf(text, " %u", each->value);
        if (operation_reads(each))
            g_string_append_printf(text, " reads %u", outcome->read[i]);
    }
    g_string_append_printf(text, ", leaving %u %u %u", outcome->left[0], outcome->left[1],
                           outcome->left[2]);
    return g_string_free(text, FALSE);
}
