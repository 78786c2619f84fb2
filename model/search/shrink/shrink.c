/* Two methods take turns. Editing drops turns and answers from the plan in ever smaller runs of
 * them, as delta debugging does; it is thorough, and suits short runs. Probing (probe.c) narrows
 * down the sites that a failure needs, and suits long ones. */
#include "search/shrink/shrink.h"

/* At effort 1. Work is counted in steps, with a charge for each run and each change of thread. */
#define EDITING_WORK INT64_C(20000000)
#define PROBING_WORK INT64_C(100000000)
#define TRANSFER_WORK INT64_C(10000000)
enum { RUN_WORK = 200, HANDOVER_WORK = 8, THREADS_PER_WORK = 128 };
/* How many probes in a row may find nothing better. */
enum { PATIENCE = 4000, LAST_DEPARTURE_PATIENCE = 200, TRANSFER_PATIENCE = 500 };
enum { HOLD_PRECISION = 64 };

struct shrinker {
    const struct subject *subject;
    struct plan *best;
    int64_t work_left;
    uint64_t step_work;
    uint64_t probes;
};

/* Steps cost more among thousands of threads, whether they are picked from or queue for CPUs. */
static uint64_t step_work(const struct plan *plan)
{
    uint32_t last_thread = 0;
    for (guint i = 0; i < plan->turns->len; i++)
        last_thread = MAX(last_thread, g_array_index(plan->turns, struct turn, i).thread);
    return 1 + last_thread / THREADS_PER_WORK;
}

static void allow(struct shrinker *shrinker, int64_t work)
{
    shrinker->work_left = work * shrinker->subject->effort;
}

static bool may_go_on(const struct shrinker *shrinker)
{
    return shrinker->work_left > 0 && g_get_monotonic_time() < shrinker->subject->deadline_us;
}

struct plan *shrink_capture(const struct subject *subject, const struct strategy *strategy)
{
    struct capture *capture = capture_new(strategy, NULL);
    const struct run_result *result = subject->run(subject->self, capture_strategy(capture), NULL);
    struct plan *plan = capture_finish(capture);
    if (subject->same_failure(subject->self, result))
        return plan;
    plan_free(plan);
    return NULL;
}

/* Most tries pass, so only one that fails is run again to be captured. */
static struct plan *try_strategy(struct shrinker *shrinker, const struct strategy *strategy)
{
    const struct subject *subject = shrinker->subject;
    const struct run_result *result = subject->run(subject->self, strategy, NULL);
    int64_t work = (int64_t)(RUN_WORK + shrinker->step_work * result->steps +
                             HANDOVER_WORK * result->handovers);
    shrinker->work_left -= work;
    if (!subject->same_failure(subject->self, result))
        return NULL;
    shrinker->work_left -= work;
    return shrink_capture(subject, strategy);
}

static struct plan *try_plan(struct shrinker *shrinker, const struct plan *plan)
{
    struct player *player = player_new(plan, NULL);
    struct plan *played = try_strategy(shrinker, player_strategy(player));
    player_free(player);
    return played;
}

static bool is_simpler(const struct plan *plan, const struct plan *other)
{
    if (plan_cost(plan) != plan_cost(other))
        return plan_cost(plan) < plan_cost(other);
    if (plan->departures->len != other->departures->len)
        return plan->departures->len < other->departures->len;
    if (plan->turns->len != other->turns->len)
        return plan->turns->len < other->turns->len;
    return plan->steps < other->steps;
}

/* Takes over `plan`, which may be NULL. */
static bool keep_if_simpler(struct shrinker *shrinker, struct plan *plan)
{
    if (plan == NULL || !is_simpler(plan, shrinker->best)) {
        plan_free(plan);
        return false;
    }
    plan_free(shrinker->best);
    shrinker->best = plan;
    return true;
}

/* --- Editing. An edit changes `count` items from `first`, and says whether anything changed. ---
 */

typedef bool plan_edit(struct plan *plan, guint first, guint count);

static bool drop_departures(struct plan *plan, guint first, guint count)
{
    g_array_remove_range(plan->departures, first, count);
    return true;
}

/* Their steps fall to the threads' next turns. */
static bool drop_turns(struct plan *plan, guint first, guint count)
{
    g_array_remove_range(plan->turns, first, count);
    return true;
}

static bool drop_stops(struct plan *plan, guint first, guint count)
{
    bool changed = false;
    for (guint i = first; i < first + count; i++) {
        struct turn *turn = &g_array_index(plan->turns, struct turn, i);
        changed |= turn->forced;
        if (turn->forced)
            turn->stop_arrival = 0;
    }
    return changed;
}

/* Each thread takes all its turns among these, and its next one after them, at the first. */
static bool join_turns(struct plan *plan, guint first, guint count)
{
    bool changed = false;
    guint end = first + count;
    for (guint i = first; i < MIN(end, plan->turns->len); i++) {
        for (guint later = i + 1; later < plan->turns->len; later++) {
            struct turn *turn = &g_array_index(plan->turns, struct turn, i);
            struct turn next = g_array_index(plan->turns, struct turn, later);
            if (!turn->forced)
                break;
            if (next.thread != turn->thread)
                continue;
            next.length += turn->length;
            *turn = next;
            g_array_remove_index(plan->turns, later);
            changed = true;
            if (later-- >= end)
                break;
            end--;
        }
    }
    return changed;
}

static bool try_edit(struct shrinker *shrinker, plan_edit *edit, guint first, guint count)
{
    struct plan *edited = plan_copy(shrinker->best);
    bool kept = edit(edited, first, count) && keep_if_simpler(shrinker, try_plan(shrinker, edited));
    plan_free(edited);
    return kept;
}

static guint item_count(const struct plan *plan, plan_edit *edit)
{
    if (edit == drop_departures)
        return plan->departures->len;
    return plan->physical ? 0 : plan->turns->len;
}

/* From the end backwards, since a late edit disturbs the least. */
static bool sweep_edit(struct shrinker *shrinker, plan_edit *edit, guint size)
{
    bool improved = false;
    for (guint end = item_count(shrinker->best, edit); end > 0 && may_go_on(shrinker);) {
        guint first = end - MIN(size, end);
        improved |= try_edit(shrinker, edit, first, end - first);
        end = MIN(first, item_count(shrinker->best, edit));
    }
    return improved;
}

/* Finds the point of no return, after which the plainest choices fail too. */
static void cut_tail(struct shrinker *shrinker)
{
    guint too_few = 0, enough = item_count(shrinker->best, drop_turns);
    while (enough - too_few > 1 && may_go_on(shrinker)) {
        guint middle = too_few + (enough - too_few) / 2;
        struct plan *edited = plan_copy(shrinker->best);
        g_array_set_size(edited->turns, MIN(middle, edited->turns->len));
        struct plan *played = try_plan(shrinker, edited);
        if (played != NULL)
            enough = middle;
        else
            too_few = middle;
        keep_if_simpler(shrinker, played);
        plan_free(edited);
    }
}

static void edit_best(struct shrinker *shrinker, int64_t work)
{
    static plan_edit *const edits[] = {drop_departures, drop_stops, drop_turns, join_turns};
    allow(shrinker, work);
    cut_tail(shrinker);
    for (bool improved = true; improved && may_go_on(shrinker);) {
        improved = false;
        guint most = MAX(item_count(shrinker->best, drop_turns), shrinker->best->departures->len);
        for (guint size = 1U << g_bit_storage(most); size > 0; size /= 2)
            for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
                if (size / 2 < item_count(shrinker->best, edits[i]))
                    improved |= sweep_edit(shrinker, edits[i], size);
    }
}

/* The shortest hold that fails points at the time limit that it breaks. */
static void shorten_holds(struct shrinker *shrinker)
{
    allow(shrinker, EDITING_WORK);
    for (guint i = 0; i < shrinker->best->departures->len; i++) {
        struct answer *hold = &g_array_index(shrinker->best->departures, struct answer, i);
        uint64_t too_short = 0, enough = hold->value;
        while (hold->kind == ANSWER_HOLD && enough - too_short > enough / HOLD_PRECISION + 1 &&
               may_go_on(shrinker)) {
            hold->value = too_short + (enough - too_short) / 2;
            struct plan *played = try_plan(shrinker, shrinker->best);
            bool fails = played != NULL && plan_cost(played) == plan_cost(shrinker->best);
            if (fails)
                enough = hold->value;
            else
                too_short = hold->value;
            plan_free(played);
        }
        hold->value = enough;
    }
    struct plan *played = try_plan(shrinker, shrinker->best);
    if (played != NULL) {
        plan_free(shrinker->best);
        shrinker->best = played;
    }
}

/* --- Probing --- */

static bool is_narrower(const struct plan *plan, const struct plan *other)
{
    if (plan->sites->len != other->sites->len)
        return plan->sites->len < other->sites->len;
    return plan_cost(plan) < plan_cost(other);
}

/* The first failing probe of `lead` that is narrower or cheaper than `rival`, if that is given. */
static struct plan *probe_for(struct shrinker *shrinker, const struct plan *lead,
                              const struct plan *rival, uint64_t patience)
{
    struct probe *probe = probe_new(lead);
    struct plan *found = NULL;
    patience *= shrinker->subject->effort;
    for (; found == NULL && patience > 0 && may_go_on(shrinker); patience--) {
        found = try_strategy(shrinker, probe_strategy(probe, shrinker->probes++));
        if (found != NULL && rival != NULL && !is_narrower(found, lead) &&
            plan_cost(found) >= plan_cost(rival)) {
            plan_free(found);
            found = NULL;
        }
    }
    probe_free(probe);
    return found;
}

/* The lead may cost more than the best for a while: many departures at few sites fail often. */
static void probe_best(struct shrinker *shrinker, int64_t work)
{
    allow(shrinker, work);
    struct plan *lead = plan_copy(shrinker->best);
    while (lead != NULL && plan_cost(shrinker->best) > 0) {
        uint64_t patience = plan_cost(shrinker->best) > 1 ? PATIENCE : LAST_DEPARTURE_PATIENCE;
        struct plan *found = probe_for(shrinker, lead, shrinker->best, patience);
        plan_free(lead);
        lead = found;
        if (found != NULL)
            keep_if_simpler(shrinker, plan_copy(found));
    }
    plan_free(lead);
}

/* --- The whole --- */

static struct plan *find_again(struct shrinker *shrinker, const struct plan *plan)
{
    allow(shrinker, TRANSFER_WORK);
    struct plan *found = try_plan(shrinker, plan);
    return found != NULL ? found : probe_for(shrinker, plan, NULL, TRANSFER_PATIENCE);
}

/* A failure that needs only an order, and not the passing of time, is best told as one. */
static void leave_machine(struct shrinker *shrinker)
{
    struct plan *order = plan_copy(shrinker->best);
    order->physical = false;
    struct plan *found = find_again(shrinker, order);
    plan_free(order);
    if (found != NULL) {
        plan_free(shrinker->best);
        shrinker->best = found;
    }
}

struct plan *shrink_plan(const struct subject *subject, const struct plan *plan)
{
    struct shrinker shrinker = {
        .subject = subject, .best = plan_copy(plan), .step_work = step_work(plan)};
    if (plan->physical) {
        edit_best(&shrinker, EDITING_WORK / 2);
        leave_machine(&shrinker);
    }
    edit_best(&shrinker, EDITING_WORK / 2);
    uint64_t edited_cost = plan_cost(shrinker.best);
    probe_best(&shrinker, PROBING_WORK);
    if (plan_cost(shrinker.best) < edited_cost || edited_cost > 1)
        edit_best(&shrinker, EDITING_WORK);
    if (shrinker.best->counts[ANSWER_HOLD] > 0)
        shorten_holds(&shrinker);
    return shrinker.best;
}

struct plan *shrink_transfer(const struct subject *subject, const struct plan *plan)
{
    struct shrinker shrinker = {.subject = subject, .step_work = step_work(plan)};
    shrinker.best = find_again(&shrinker, plan);
    if (shrinker.best != NULL && plan_cost(shrinker.best) > plan_cost(plan)) {
        edit_best(&shrinker, TRANSFER_WORK);
        probe_best(&shrinker, TRANSFER_WORK);
    }
    if (shrinker.best == NULL || plan_cost(shrinker.best) <= plan_cost(plan))
        return shrinker.best;
    plan_free(shrinker.best);
    return NULL;
}
