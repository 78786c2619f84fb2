#include "search/strategies/search.h"

#include "search/strategies/bias.h"
#include "search/strategies/portfolio.h"

#include <assert.h>
#include <string.h>

enum { BLOCK_SIZE = 100 };
/* Most bugs show in a block's first seeds, and a spurious wake-up hides a lost one. */
enum { SPURIOUS_AFTER_SEEDS = 7 };
enum { THOROUGH_AFTER_RUNS = 8, THOROUGH_ODDS = 8 };
/* Whatever a member prefers, a step that has been passed over this often gets a turn. */
enum { PASSED_OVER_MAX = 8192, FAIRNESS_INTERVAL = 1024, OWED_TURN_PICKS = 256 };
/* A run this long may have a thread that others spoil for ever, as a writer does a sequence lock's
 * reader. So random threads get turns of their own, which grow with the run. */
enum { LONG_RUN_PICKS = 1 << 18, LONG_RUN_TURN_DIVISOR = 1024, LONG_RUN_TURN_SPACING = 4 };

const char *const search_names[] = {
    "timed", "starve", "random",   "pct",       "pos",          "surw",
    "delay", "steer",  "lockstep", "portfolio", SEARCH_EXPLORE, NULL,
};

/* In the order of the names. `portfolio` is the others in turn. */
static const struct member *const members[] = {
    &member_timed, &member_starve, &member_random, &member_pct,      &member_pos,
    &member_surw,  &member_delay,  &member_steer,  &member_lockstep,
};
enum { PORTFOLIO = G_N_ELEMENTS(members), EXPLORE, NO_STRATEGY };

struct search {
    uint32_t index;            /* into search_names */
    struct explorer *explorer; /* if there is one, nothing below is used */
    struct strategy strategy;
    const struct member *member; /* of the prepared run */
    struct bias bias;
    struct run run;
    bool interleaves_all;
    uint32_t owed_thread, owed_picks; /* the turn of a thread that was passed over for too long */
    uint64_t next_turn_at;            /* in a long run */

    struct profile *profile;
    uint64_t block;       /* the first seed of the block that the profile is of */
    uint64_t learnt;      /* how many of its seeds the profile has got past */
    bool profile_pending; /* a run has begun that the profile has yet to learn from */
};

/* --- Names and blocks --- */

static uint32_t index_of(const char *name)
{
    uint32_t index = 0;
    while (index < NO_STRATEGY && strcmp(search_names[index], name) != 0)
        index++;
    return index;
}

static uint64_t block_size(uint32_t index)
{
    assert(index != NO_STRATEGY);
    if (index == EXPLORE)
        return INT64_MAX;
    return index == PORTFOLIO || members[index]->pick != NULL ? BLOCK_SIZE : 1;
}

static uint64_t place_in_block(uint32_t index, uint64_t seed)
{
    return seed == 0 ? 0 : (seed - 1) % block_size(index);
}

static const struct member *member_at(uint32_t index, uint64_t place)
{
    assert(index <= PORTFOLIO);
    return index == PORTFOLIO ? portfolio_member(place) : members[index];
}

const char *search_summary(const char *name)
{
    uint32_t index = index_of(name);
    if (index == PORTFOLIO)
        return "deals the seeds to all of the above; use this one to find bugs";
    if (index == EXPLORE)
        return "every distinct execution of a small test, one for each seed; see `a5des explore`";
    return index == NO_STRATEGY ? NULL : members[index]->summary;
}

bool search_is_physical(const char *name)
{
    uint32_t index = index_of(name);
    return index < PORTFOLIO && members[index]->pick == NULL;
}

uint64_t search_block_size(const char *name)
{
    return block_size(index_of(name));
}

uint64_t search_block_first(const char *name, uint64_t seed)
{
    return seed - place_in_block(index_of(name), seed);
}

uint64_t search_block_last(const char *name, uint64_t seed)
{
    uint64_t first = search_block_first(name, seed);
    return seed == 0 ? 0 : first + MIN(search_block_size(name) - 1, UINT64_MAX - first);
}

const char *search_member(const char *name, uint64_t seed)
{
    uint32_t index = index_of(name);
    if (index == EXPLORE)
        return search_names[index];
    const struct member *member = member_at(index, place_in_block(index, seed));
    for (index = 0; members[index] != member;)
        index++;
    return search_names[index];
}

/* --- The strategy that the engine sees --- */

void runner_advance(struct run *run, struct runner *runner, const struct step *step)
{
    struct site *previous = &run->profile->sites[runner->site];
    if (step->kind == STEP_RESUME && previous->kind == STEP_UNLOCK && run->profile->learning)
        previous->begins_wait = true;
    runner->next_ordinal = step->ordinal + 1;
    runner->site = profile_site(run->profile, step);
    runner->matters = run->thorough || site_matters(&run->profile->sites[runner->site]);
    runner->leaves = step->kind == STEP_EXIT && runner->is_main && !run->thorough;
    runner->weighed = runner->held = false;
    runner->step_priority = 0;
    runner->passed_over = 0;
}

static bool on_begin(void *self, uint64_t seed)
{
    struct search *search = self;
    const struct member *member = search->member;
    struct run *run = &search->run;
    bool physical = member->pick == NULL;
    (member->steady ? bias_steady : bias_varied)(&search->bias, seed);
    if (!physical && place_in_block(search->index, seed) < SPURIOUS_AFTER_SEEDS)
        search->bias.odds[CHOICE_SPURIOUS].one_in = 0;
    run->rng = rng_seeded(~seed);
    run->picks = 0;
    search->owed_picks = 0;
    search->next_turn_at = LONG_RUN_PICKS;
    run->plain = (struct plain){0};
    run->profile = physical ? NULL : search->profile;
    run->thorough = !physical && search->profile->runs >= THOROUGH_AFTER_RUNS &&
                    rng_one_in(&run->rng, THOROUGH_ODDS);
    memset(run->state, 0, member->state_size);
    if (member->begin != NULL)
        member->begin(run);
    if (!physical)
        profile_begin_run(search->profile);
    if (!physical && search->profile->learning) {
        search->learnt = place_in_block(search->index, seed) + 1;
        search->profile_pending = true;
    }
    return physical;
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    return bias_draw(&((struct search *)self)->bias, choice);
}

static void note_contested(struct run *run, const struct step *step)
{
    uint32_t site = runner_at(run, step)->site;
    run->profile->sites[site].contested = true;
}

/* Counts only now and then, since some members never look at most of the enabled steps. */
static void note_passed_over(struct search *search, const struct step *const *enabled,
                             uint32_t count)
{
    uint32_t longest = PASSED_OVER_MAX;
    for (uint32_t i = 0; i < count; i++) {
        struct runner *runner = runner_at(&search->run, enabled[i]);
        runner->passed_over += FAIRNESS_INTERVAL;
        if (runner->passed_over > longest) {
            longest = runner->passed_over;
            search->owed_thread = enabled[i]->thread;
            search->owed_picks = OWED_TURN_PICKS;
        }
    }
}

static void grant_turn(struct search *search, const struct step *const *enabled, uint32_t count)
{
    struct run *run = &search->run;
    search->owed_thread = enabled[rng_index(&run->rng, count)]->thread;
    search->owed_picks = (uint32_t)(run->picks / LONG_RUN_TURN_DIVISOR);
    search->next_turn_at = run->picks + (uint64_t)LONG_RUN_TURN_SPACING * search->owed_picks;
}

/* Gives `count` when no thread that can run is owed a turn. */
static uint32_t pick_owed(struct search *search, const struct step *const *enabled, uint32_t count)
{
    if (search->run.picks % FAIRNESS_INTERVAL == 0)
        note_passed_over(search, enabled, count);
    if (search->run.picks >= search->next_turn_at && !search->owed_picks)
        grant_turn(search, enabled, count);
    for (uint32_t i = 0; search->owed_picks > 0 && i < count; i++) {
        if (enabled[i]->thread == search->owed_thread) {
            search->owed_picks--;
            return i;
        }
    }
    search->owed_picks = 0;
    return count;
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    struct search *search = self;
    struct run *run = &search->run;
    run->picks++;
    uint32_t picked = pick_owed(search, enabled, count);
    if (picked == count)
        picked = search->member->pick(run, enabled, count, running);
    plain_picked(&run->plain, enabled[picked]);
    if (run->profile->learning) {
        note_contested(run, enabled[picked]);
        if (running < count)
            note_contested(run, enabled[running]);
    }
    return picked;
}

static int64_t on_hold(void *self, const struct step *step, int64_t now_ns)
{
    struct search *search = self;
    return search->member->hold(&search->run, step, now_ns);
}

static bool on_interleaves(void *self, const struct step *step)
{
    const struct search *search = self;
    return search->interleaves_all || profile_is_racy(search->profile, step);
}

static void on_taken(void *self, const struct step *step)
{
    struct search *search = self;
    profile_taken(search->profile, step, runner_at(&search->run, step)->site);
}

static void on_spawned(void *self, uint32_t parent, uint32_t child)
{
    struct search *search = self;
    struct run *run = &search->run;
    if (child >= run->runner_room) {
        run->runner_room = 2 * (child + 1);
        run->runners = g_renew(struct runner, run->runners, run->runner_room);
    }
    run->runners[child] = (struct runner){.is_main = parent == NO_THREAD};
    profile_spawned(search->profile, parent, child);
    if (search->member->spawned != NULL)
        search->member->spawned(run, parent, child);
}

static void on_raced(void *self, const struct step *step, uintptr_t earlier_pc)
{
    profile_raced(((struct search *)self)->profile, step, earlier_pc);
}

static const struct strategy *on_make_anew(void *self, const struct run_spec *spec)
{
    return search_prepare(self, spec);
}

static const struct strategy *strategy_for(struct search *search, const struct member *member,
                                           const struct run_spec *spec)
{
    struct strategy *strategy = &search->strategy;
    search->member = member;
    search->run.lateness_ns = spec->lateness_ns;
    *strategy = (struct strategy){
        .self = search,
        .begin = on_begin,
        .draw = on_draw,
        .pick = on_pick,
        .hold = member->hold != NULL ? on_hold : NULL,
        .make_anew = member->pick == NULL ? on_make_anew : NULL,
    };
    if (member->pick == NULL)
        return strategy;
    /* Where a race ends the run, none can have gone unnoticed, so no plain access need switch. */
    search->interleaves_all = !spec->races && search->profile->runs == 0;
    if (search->interleaves_all || search->profile->has_races)
        strategy->interleaves = on_interleaves;
    strategy->taken = on_taken;
    strategy->spawned = on_spawned;
    strategy->raced = on_raced;
    return strategy;
}

/* --- Learning --- */

static void finish_profile_run(struct search *search)
{
    if (search->profile_pending)
        profile_end_run(search->profile);
    search->profile_pending = false;
}

/* Brings the profile to what it is when the block's seeds are run in order up to this one. */
static void catch_up(struct search *search, const struct run_spec *spec, uint64_t place)
{
    struct profile *profile = search->profile;
    finish_profile_run(search);
    if (search->block != spec->seed - place || place < search->learnt) {
        profile_forget(profile);
        search->block = spec->seed - place;
        search->learnt = 0;
    }
    for (uint64_t next = search->learnt; next < place && profile->learning; next++) {
        const struct member *member = member_at(search->index, next);
        if (member->pick == NULL)
            continue;
        struct run_spec earlier = *spec;
        earlier.seed = search->block + next;
        earlier.strategy = strategy_for(search, member, spec);
        earlier.observer = NULL;
        earlier.break_at_step = 0;
        engine_run(&earlier);
        finish_profile_run(search);
    }
}

const struct strategy *search_prepare(struct search *search, const struct run_spec *spec)
{
    if (search->explorer != NULL)
        return explorer_prepare(search->explorer, spec);
    uint64_t place = place_in_block(search->index, spec->seed);
    const struct member *member = member_at(search->index, place);
    if (member->pick != NULL)
        catch_up(search, spec, place);
    return strategy_for(search, member, spec);
}

const struct exploration *search_exploration(const struct search *search)
{
    return search->explorer != NULL ? explorer_state(search->explorer) : NULL;
}

struct search *search_new_exploration(struct explore_bounds bounds)
{
    struct search *search = g_new0(struct search, 1);
    search->index = EXPLORE;
    search->explorer = explorer_new(bounds);
    return search;
}

struct search *search_new(const char *name)
{
    uint32_t index = index_of(name);
    if (index == NO_STRATEGY)
        return NULL;
    if (index == EXPLORE)
        return search_new_exploration(
            (struct explore_bounds){EXPLORE_UNBOUNDED, EXPLORE_UNBOUNDED});
    size_t state_size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        state_size = MAX(state_size, members[i]->state_size);
    struct search *search = g_new0(struct search, 1);
    search->index = index;
    search->run.state = g_malloc(state_size);
    search->run.mixed = index == PORTFOLIO;
    search->profile = block_size(index) > 1 ? profile_new() : NULL;
    return search;
}

void search_free(struct search *search)
{
    if (search == NULL)
        return;
    explorer_free(search->explorer);
    profile_free(search->profile);
    g_free(search->run.runners);
    g_free(search->run.state);
    g_free(search);
}
