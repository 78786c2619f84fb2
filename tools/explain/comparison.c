#include "explain/comparison.h"

#include "support/hash.h"

/* Each pass narrows the search to one of this many blocks of steps. */
enum { BLOCKS = 1 << 20, EVENTS_COMPARED = 8, CHECKS_MAX = 2 };

struct fingerprints {
    uint64_t first, block_steps;
    bool by_code; /* addresses compare only between runs of the same guests */
    uint64_t *hashes;
};

static void take_fingerprint(void *self, const struct trace_event *event)
{
    struct fingerprints *prints = self;
    uint64_t block = (event->index - prints->first) / prints->block_steps;
    if (event->kind != TRACE_STEP || event->index < prints->first || block >= BLOCKS)
        return;
    uint64_t hash = hash_mix(prints->hashes[block] + 1, event->step.thread);
    hash = hash_mix(hash, event->step.kind);
    hash = hash_mix(hash, event->other == NO_THREAD ? 0 : event->other_index);
    prints->hashes[block] = hash_mix(hash, prints->by_code ? event->step.pc : event->step.size);
}

static bool have_same_guests(const struct run_result *a, const struct run_result *b)
{
    for (uint32_t i = 0; i < MIN(a->module_count, b->module_count); i++)
        if (!g_str_equal(a->modules[i].path, b->modules[i].path) ||
            a->modules[i].base != b->modules[i].base)
            return false;
    return true;
}

static uint64_t find_parting(const struct view_run *run, const struct view_run *other)
{
    g_autoptr(facts_copy) facts = facts_gather(run, NULL);
    g_autoptr(facts_copy) other_facts = facts_gather(other, NULL);
    uint64_t first = 1;
    for (uint64_t steps = MAX(facts->steps, other_facts->steps) + 1; steps > 1;) {
        g_autofree uint64_t *hashes = g_new0(uint64_t, BLOCKS);
        g_autofree uint64_t *other_hashes = g_new0(uint64_t, BLOCKS);
        struct fingerprints prints = {first, (steps + BLOCKS - 1) / BLOCKS,
                                      have_same_guests(facts, other_facts), hashes};
        run->repeat(run->self, &(struct observer){&prints, take_fingerprint});
        prints.hashes = other_hashes;
        other->repeat(other->self, &(struct observer){&prints, take_fingerprint});
        uint64_t block = 0;
        while (block < BLOCKS && hashes[block] == other_hashes[block])
            block++;
        if (block == BLOCKS)
            return 0;
        first += block * prints.block_steps;
        steps = prints.block_steps;
    }
    return facts->steps || other_facts->steps ? first : 0;
}

/* The same thread's step at the same place: the one with the same number, or else the last. */
static const struct step_record *counterpart(const struct history *history,
                                             const struct event *event)
{
    uintptr_t pc = event->stack.count ? event->stack.pc[0] : event->record.step.pc;
    const struct step_record *found = NULL;
    HISTORY_BACK_FROM (record, history, HISTORY_END)
        if (pc && record->step.thread == event->thread && record->step.pc == pc &&
            (!found || record->step.ordinal == event->record.step.ordinal))
            found = record;
    return found;
}

/* The check that went stale is what decides. Here, its last few turns show what it saw instead. */
static void add_checks(struct explanation *passed, const struct event *check)
{
    int left = CHECKS_MAX;
    HISTORY_BACK_FROM (record, passed->history, HISTORY_END) {
        if (record->step.pc != check->record.step.pc ||
            record->step.address != check->record.step.address)
            continue;
        explanation_add(passed, explanation_step(passed, record), WEIGHT_CHAIN);
        explanation_add(passed,
                        explanation_step(passed, history_at(passed->history, record->source)),
                        WEIGHT_CHAIN);
        if (--left == 0)
            return;
    }
}

static void add_counterparts(struct explanation *passed, const struct explanation *failed)
{
    passed->event_limit = EVENTS_MAX;
    for (uint32_t i = 0; i < failed->event_count; i++) {
        const struct event *event = failed->events[i];
        if (event->remark == REMARK_STALE_CHECK)
            add_checks(passed, event);
        if (event->weight != WEIGHT_CONTEXT)
            explanation_add(passed, explanation_step(passed, counterpart(passed->history, event)),
                            WEIGHT_CONTEXT);
    }
}

static bool begin_side(struct comparison *comparison, int side, const struct view_run *run,
                       const struct view_window *window, struct problem *problem)
{
    uint64_t kept[PARTING_STEPS + 1] = {0};
    for (uint64_t i = 0; comparison->parting && i < PARTING_STEPS; i++)
        kept[i] = comparison->parting + i;
    struct explanation *explanation = explanation_begin(run, window, kept, problem);
    if (!explanation)
        return false;
    comparison->sides[side] = explanation;
    explanation->is_brief = true;
    explanation->event_limit = EVENTS_COMPARED;
    for (int i = 0; i < PARTING_STEPS; i++) {
        struct event *step =
            explanation_step(explanation, history_at(explanation->history, kept[i]));
        comparison->steps[side][i] = step;
        if (i == 0 && explanation_add(explanation, step, WEIGHT_CONTEXT))
            step->is_parting = true;
    }
    return true;
}

bool comparison_make(struct comparison *comparison, const struct view_run runs[2],
                     const struct view_window *window, struct problem *problem)
{
    *comparison = (struct comparison){.parting = find_parting(&runs[0], &runs[1])};
    if (!begin_side(comparison, 0, &runs[0], window, problem) ||
        !begin_side(comparison, 1, &runs[1], window, problem)) {
        comparison_clear(comparison);
        return false;
    }
    int first = comparison->sides[0]->culprit == NO_THREAD;
    explanation_finish(comparison->sides[first], &runs[first]);
    if (comparison->sides[!first]->culprit == NO_THREAD)
        add_counterparts(comparison->sides[!first], comparison->sides[first]);
    explanation_finish(comparison->sides[!first], &runs[!first]);
    return true;
}

void comparison_clear(struct comparison *comparison)
{
    g_clear_pointer(&comparison->sides[0], explanation_free);
    g_clear_pointer(&comparison->sides[1], explanation_free);
}
