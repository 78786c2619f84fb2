#include "report/comparison.h"

#include "explain/facts.h"
#include "explain/sight.h"
#include "explain/words.h"
#include "report/views.h"
#include "support/json.h"
#include "support/lettering.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <inttypes.h>

/* Each pass narrows the search to one of this many blocks of steps. */
enum { BLOCKS = 1 << 20, STEPS_LISTED = 4 };

struct fingerprints {
    uint64_t first, block_steps;
    bool by_code; /* addresses compare only between runs of the same guests */
    uint64_t *hashes;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

static void take_fingerprint(void *self, const struct trace_event *event)
{
    struct fingerprints *prints = self;
    uint64_t block = (event->index - prints->first) / prints->block_steps;
    if (event->kind != TRACE_STEP || event->index < prints->first || block >= BLOCKS)
        return;
    uint64_t hash = mix(prints->hashes[block] + 1, event->step.thread);
    hash = mix(hash, event->step.kind);
    hash = mix(hash, event->other == NO_THREAD ? 0 : event->other_index);
    prints->hashes[block] = mix(hash, prints->by_code ? event->step.pc : event->step.size);
}

static bool have_same_guests(const struct run_result *a, const struct run_result *b)
{
    for (uint32_t i = 0; i < MIN(a->process_count, b->process_count); i++) {
        const struct process_info *left = &a->processes[i];
        const struct process_info *right = &b->processes[i];
        if (left->image_path && right->image_path &&
            (left->image_path != right->image_path || left->image_base != right->image_base))
            return false;
    }
    return true;
}

uint64_t comparison_parting(const struct view_run *run, const struct view_run *other)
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

struct listing {
    uint64_t first;
    struct run_result *facts;
    GArray *sights;
    json_t *steps;
};

static void list_step(void *self, const struct trace_event *event)
{
    struct listing *listing = self;
    struct glimpse glimpse = sights_follow(listing->sights, event);
    facts_follow(listing->facts, event);
    if (event->kind != TRACE_STEP || event->index - listing->first >= STEPS_LISTED)
        return;
    uint32_t thread = event->step.thread;
    struct source_frame frame = symbols_at_stack(listing->facts, thread, &event->stack);
    g_autofree char *action =
        words_for_step(listing->facts, &event->step, event->value, event->other);
    json_array_append_new(
        listing->steps, json_pack("{sI sI so so sI sb so so sI}", "step", (json_int_t)event->index,
                                  "time_ns", (json_int_t)event->time_ns, "thread",
                                  json_text(facts_thread_name(listing->facts, thread)), "action",
                                  json_text(action), "saw_step", (json_int_t)glimpse.source,
                                  "stale", event->stale, "function", json_text(frame.function),
                                  "file", json_text(frame.file), "line", (json_int_t)frame.line));
}

static json_t *side_as_json(const struct view_run *run, uint64_t parting)
{
    g_autoptr(facts_copy) outcome = facts_gather(run, NULL);
    g_autoptr(facts_copy) facts = facts_for_following(outcome);
    g_autoptr(GArray) sights = sights_new();
    struct listing listing = {parting, facts, sights, json_array()};
    if (parting)
        run->repeat(run->self, &(struct observer){&listing, list_step});
    return json_pack("{so ss so}", "title", json_text(run->title), "verdict",
                     verdict_name(facts->verdict), "steps", listing.steps);
}

json_t *view_comparison(const struct view_run *run, const struct view_run *other)
{
    uint64_t parting = comparison_parting(run, other);
    json_t *runs = json_array();
    json_array_append_new(runs, side_as_json(run, parting));
    json_array_append_new(runs, side_as_json(other, parting));
    return json_pack("{so so}", "first_difference",
                     parting ? json_integer((json_int_t)parting) : json_null(), "runs", runs);
}

static void print_step(const json_t *step, FILE *out)
{
    g_autofree char *thread = json_get_visible(step, "thread");
    g_autofree char *action = json_get_visible(step, "action");
    g_autofree char *function = json_get_visible(step, "function");
    g_autofree char *file = json_get_visible(step, "file");
    fprintf(out, "  %6" PRId64 "  %s %s", json_get_integer(step, "step"), thread, action);
    if (json_is_true(json_object_get(step, "stale")))
        fprintf(out, ", an old value");
    if (json_get_integer(step, "saw_step"))
        fprintf(out, ", from step %" PRId64, json_get_integer(step, "saw_step"));
    if (json_get_integer(step, "line"))
        fprintf(out, "  in %s (%s:%" PRId64 ")", function, file, json_get_integer(step, "line"));
    fputc('\n', out);
}

void view_print_comparison(const json_t *comparison, FILE *out)
{
    int64_t parting = json_get_integer(comparison, "first_difference");
    if (parting)
        fprintf(out, "The runs part at step %" PRId64 ".\n", parting);
    else
        fprintf(out, "The runs take the same steps in the same order.\n");
    const json_t *runs = json_object_get(comparison, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *side = json_array_get(runs, i);
        const json_t *steps = json_object_get(side, "steps");
        g_autofree char *title = json_get_visible(side, "title");
        fprintf(out, "%s: %s\n", title, json_string_value(json_object_get(side, "verdict")));
        if (parting && json_array_size(steps) == 0)
            fprintf(out, "  ends before that step\n");
        for (size_t j = 0; j < json_array_size(steps); j++)
            print_step(json_array_get(steps, j), out);
    }
}
