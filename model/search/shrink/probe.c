/* In a long run, an early edit changes which thread does what, and the late choices that mattered
 * no longer fit. What survives is where in the code they were made. A probe starts afresh, lets
 * threads run until they block, and departs from that only at a few of the plan's sites. */
#include "guest/loader/space.h"
#include "search/plain.h"
#include "search/replay/arrivals.h"

enum { HOLD_PICKS_MAX = 4096, ANY_COPY_PERIOD = 4 };

struct quota {
    uint64_t departures, chances; /* that are left */
    uint64_t value;
};

struct waiter {
    uint64_t next_ordinal;
    uint64_t held_until; /* a number of picks, or 0 */
    uint64_t rank;
};

struct probe {
    struct strategy strategy;
    const struct plan *plan;
    struct player *player; /* for the background, which should stay as it was */
    GHashTable *places;    /* by site_key: one more than the index into the sites and quotas */
    struct quota *quotas;
    uint64_t seed;

    struct rng rng;
    struct plain plain;
    GArray *waiters; /* by thread */
    uint64_t picks;
    uint32_t release_odds; /* of a held thread, at each free switch; 0 for only when it must */
    bool ranks;            /* free switches go by a fixed order of threads, not at random */
    bool new_background;
    uint32_t work_odds; /* of a computation taking its time; 0 for as in the plan */
};

/* From 1 to `max`, each doubling about as likely as the next. */
static uint64_t draw_scale(struct rng *rng, uint64_t max)
{
    uint64_t low = UINT64_C(1) << rng_index(rng, g_bit_storage(max));
    return MIN(low + rng_below(rng, low), max);
}

static bool always_kept(const struct departure_site *site)
{
    return site->kind == CHOICE_WORK || site->kind == CHOICE_WAKE;
}

static void draw_quotas(struct probe *probe)
{
    struct rng *rng = &probe->rng;
    GArray *sites = probe->plan->sites;
    /* The departures that matter are likelier to be late ones. */
    uint64_t latest = rng_one_in(rng, 2) ? sites->len : draw_scale(rng, MAX(sites->len, 1));
    uint64_t odds = rng_one_in(rng, 2) ? 1 : draw_scale(rng, MAX(latest / 2, 2));
    enum { ONCE, FEWER, ANY, AMOUNT_COUNT } amount = rng_index(rng, AMOUNT_COUNT);
    for (guint i = 0; i < sites->len; i++) {
        const struct departure_site *site = &g_array_index(sites, struct departure_site, i);
        struct quota *quota = &probe->quotas[i];
        *quota = (struct quota){.chances = site->chances, .value = site->value};
        if (always_kept(site))
            quota->departures = site->departures;
        else if (i < latest && rng_one_in(rng, odds))
            quota->departures = amount == ONCE ? 1
                                               : draw_scale(rng, amount == FEWER ? site->departures
                                                                                 : site->chances);
    }
}

static bool on_begin(void *self, uint64_t seed)
{
    struct probe *probe = self;
    struct rng *rng = &probe->rng;
    *rng = rng_seeded(probe->seed);
    probe->plain = (struct plain){0};
    probe->picks = 0;
    g_array_set_size(probe->waiters, 0);
    probe->release_odds = rng_one_in(rng, 2) ? 0 : (uint32_t)draw_scale(rng, 16);
    probe->ranks = rng_one_in(rng, 2);
    probe->new_background = rng_one_in(rng, probe->plan->physical ? 2 : 4);
    probe->work_odds = rng_one_in(rng, 3) ? (uint32_t)draw_scale(rng, 4) : 0;
    draw_quotas(probe);
    const struct strategy *player = player_strategy(probe->player);
    return player->begin(player->self, seed);
}

/* Each process has its program at an address of its own. Some probes take a line of any copy for
 * the plan's, since a smaller scenario may lack the copy that failed. */
static uint64_t place_of(const struct probe *probe, uintptr_t pc, unsigned kind)
{
    bool in_any_copy = probe->seed % ANY_COPY_PERIOD == ANY_COPY_PERIOD - 1;
    return tally_get(probe->places, site_key(in_any_copy ? pc % IMAGE_SLOT_BYTES : pc, kind));
}

/* Spreads a site's departures evenly over the chances that the plan's run had there. */
static uint64_t depart(struct probe *probe, unsigned kind, const struct step *step)
{
    uint64_t place = place_of(probe, step != NULL ? step->pc : 0, kind);
    if (place == 0)
        return 0;
    struct quota *quota = &probe->quotas[place - 1];
    bool departs = rng_below(&probe->rng, quota->chances) < quota->departures;
    quota->chances -= quota->chances > 1;
    quota->departures -= departs;
    return departs ? quota->value : 0;
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    struct probe *probe = self;
    if (answer_is_background(choice->kind)) {
        const struct strategy *player = player_strategy(probe->player);
        return probe->new_background ? rng_below(&probe->rng, choice->bound)
                                     : player->draw(player->self, choice);
    }
    if (choice->kind == CHOICE_WORK && probe->work_odds != 0)
        return rng_one_in(&probe->rng, probe->work_odds);
    uint64_t value = depart(probe, choice->kind, choice->step);
    bool as_it_was = value < choice->bound && (value == 0 || rng_one_in(&probe->rng, 2));
    return as_it_was ? value : 1 + rng_below(&probe->rng, choice->bound - 1);
}

static int64_t on_hold(void *self, const struct step *step, int64_t now_ns)
{
    (void)now_ns;
    return (int64_t)depart(self, ANSWER_HOLD, step);
}

static bool on_interleaves(void *self, const struct step *step)
{
    const struct probe *probe = self;
    return place_of(probe, step->pc, ANSWER_SWITCH) != 0;
}

static void on_spawned(void *self, uint32_t parent, uint32_t child)
{
    (void)parent;
    struct probe *probe = self;
    g_array_set_size(probe->waiters, MAX(probe->waiters->len, child + 1));
    g_array_index(probe->waiters, struct waiter, child).rank = rng_next(&probe->rng);
}

/* Each step of each thread is one chance for a hold. */
static struct waiter *waiter_at(struct probe *probe, const struct step *step)
{
    struct waiter *waiter = &g_array_index(probe->waiters, struct waiter, step->thread);
    if (waiter->next_ordinal != step->ordinal + 1) {
        waiter->next_ordinal = step->ordinal + 1;
        waiter->held_until = depart(probe, ANSWER_SWITCH, step) ? probe->picks + HOLD_PICKS_MAX : 0;
    }
    return waiter;
}

static uint32_t pick_freely(struct probe *probe, const struct step *const *enabled, uint32_t count,
                            uint32_t running)
{
    /* Fixed ranks could starve a thread that others poll for. */
    bool ranks = probe->ranks && running == count && !rng_one_in(&probe->rng, 64);
    bool releases = probe->release_odds != 0 && rng_one_in(&probe->rng, probe->release_odds);
    uint32_t best = 0;
    uint64_t best_score = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct waiter *waiter = waiter_at(probe, enabled[i]);
        bool held = waiter->held_until > probe->picks && !releases;
        uint64_t tier = i == running ? !held : held ? 0 : 2;
        uint64_t score = tier << 62 | (ranks && !held ? waiter->rank : rng_next(&probe->rng)) >> 2;
        if (score >= best_score && !(held && i == running)) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    struct probe *probe = self;
    probe->picks++;
    uint32_t picked = running;
    if (!plain_goes_on(&probe->plain, enabled, count, running) ||
        waiter_at(probe, enabled[running])->held_until != 0)
        picked = pick_freely(probe, enabled, count, running);
    plain_picked(&probe->plain, enabled[picked]);
    return picked;
}

static void on_taken(void *self, const struct step *step)
{
    waiter_at(self, step);
}

struct probe *probe_new(const struct plan *plan)
{
    struct probe *probe = g_new(struct probe, 1);
    *probe = (struct probe){
        .plan = plan,
        .player = player_new(plan, NULL),
        .places = tally_new(),
        .quotas = g_new(struct quota, plan->sites->len),
        .waiters = g_array_new(FALSE, TRUE, sizeof(struct waiter)),
    };
    for (guint i = 0; i < plan->sites->len; i++) {
        const struct departure_site *site = &g_array_index(plan->sites, struct departure_site, i);
        tally_set(probe->places, site_key(site->pc, site->kind), i + 1);
        tally_set(probe->places, site_key(site->pc % IMAGE_SLOT_BYTES, site->kind), i + 1);
    }
    const struct strategy *player = player_strategy(probe->player);
    probe->strategy = (struct strategy){
        .self = probe,
        .begin = on_begin,
        .draw = on_draw,
        .pick = on_pick,
        .hold = player->hold ? on_hold : NULL,
        .interleaves = player->interleaves ? on_interleaves : NULL,
        .taken = plan->physical ? NULL : on_taken,
        .spawned = plan->physical ? NULL : on_spawned,
    };
    return probe;
}

void probe_free(struct probe *probe)
{
    player_free(probe->player);
    g_hash_table_unref(probe->places);
    g_array_unref(probe->waiters);
    g_free(probe->quotas);
    g_free(probe);
}

const struct strategy *probe_strategy(struct probe *probe, uint64_t seed)
{
    probe->seed = seed;
    return &probe->strategy;
}
