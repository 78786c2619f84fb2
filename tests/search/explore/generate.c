#include "oracle.h"

#include "search/rng.h"

static const char *const names[] = {
    "load",      "store",      "add",        "cas",        "fence",       "sleep",
    "skip-if-0", "spin",       "spin-yield", "spin-sleep", "spin-either", "spin-locked",
    "spin-swap", "post",       "take",       "try-take",   "signal",      "broadcast",
    "lock",      "lock-share", "try-lock",   "unlock",     "wait",        "timed-wait"};

/* Each program takes its rarer operations from a few kinds, so that those meet. */
struct maker {
    struct rng rng;
    struct program program;
    uint8_t favourites[3];
    uint8_t value;
};

static void add(struct maker *maker, uint32_t thread, uint32_t kind, uint32_t object)
{
    uint8_t value = kind == SPIN_SWAPPING ? (uint8_t)rng_index(&maker->rng, 2) : ++maker->value;
    maker->program.operations[thread][maker->program.counts[thread]++] =
        (struct operation){(uint8_t)kind, (uint8_t)object, value};
}

static uint32_t draw_kind(struct maker *maker)
{
    static const uint8_t common[] = {LOAD, STORE, STORE};
    struct rng *rng = &maker->rng;
    return (rng_one_in(rng, 2) ? common : maker->favourites)[rng_index(rng, 3)];
}

static void add_section(struct maker *maker, uint32_t thread, uint32_t kind)
{
    struct rng *rng = &maker->rng;
    bool waits = kind == WAIT || kind == TIMED_WAIT;
    uint32_t lock = kind == LOCK_SHARED || (!waits && rng_one_in(rng, 3));
    uint32_t first = maker->program.counts[thread], inner = waits ? kind : draw_kind(maker);
    add(maker, thread, kind == LOCK_SHARED || kind == TRY_LOCK ? kind : LOCK, lock);
    if (!waits && (inner > BROADCAST || inner == SKIP_IF_ZERO || inner == SPIN_UNDER_LOCK))
        inner = ADD;
    add(maker, thread, inner, rng_index(rng, VARIABLES));
    add(maker, thread, UNLOCK, lock);
    maker->program.operations[thread][first].value = 2;
}

static void add_piece(struct maker *maker, uint32_t thread)
{
    struct rng *rng = &maker->rng;
    uint32_t kind = draw_kind(maker), room = OPERATIONS_MAX - maker->program.counts[thread];
    if (room < 3)
        return;
    if (kind >= LOCK) {
        add_section(maker, thread, kind);
        return;
    }
    add(maker, thread, kind, rng_index(rng, VARIABLES));
    if (kind == SKIP_IF_ZERO)
        add(maker, thread, rng_one_in(rng, 2) ? STORE : ADD, rng_index(rng, VARIABLES));
}

struct program program_generate(uint32_t seed)
{
    struct maker maker = {.rng = rng_seeded(seed)};
    struct rng *rng = &maker.rng;
    maker.program.threads = (uint8_t)(2 + rng_index(rng, THREADS_MAX - 1));
    for (size_t i = 0; i < G_N_ELEMENTS(maker.favourites); i++) {
        uint8_t earlier = i ? maker.favourites[i - 1] : LOAD;
        maker.favourites[i] = (uint8_t)rng_index(rng, TIMED_WAIT + 1);
        if (earlier == WAIT || earlier == TIMED_WAIT)
            maker.favourites[i] = rng_one_in(rng, 2) ? SIGNAL : BROADCAST;
        else if (earlier == TAKE || earlier == TRY_TAKE)
            maker.favourites[i] = POST;
    }
    for (uint32_t i = 0, pieces = 4 + rng_index(rng, 4); i < pieces; i++)
        add_piece(&maker, i < maker.program.threads ? i : rng_index(rng, maker.program.threads));
    return maker.program;
}

char *program_describe(const struct program *program, const struct outcome *outcome)
{
    GString *text = g_string_new(NULL);
    for (size_t thread = 0; thread < program->threads; thread++) {
        for (size_t i = 0; i < program->counts[thread]; i++) {
            struct operation operation = program->operations[thread][i];
            g_string_append_printf(text, "%s(%u, %u)=%d ", names[operation.kind], operation.object,
                                   operation.value, outcome->results[thread][i] - 1);
        }
        g_string_append(text, "\n");
    }
    g_string_append_printf(text, outcome->has_ended ? "leaves %u, %u" : "hangs", outcome->left[0],
                           outcome->left[1]);
    return g_string_free(text, FALSE);
}
