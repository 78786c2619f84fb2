/* Clues in what threads read and wrote. */
#include "explain/clues.h"

#include "explain/facts.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <string.h>

/* How much of a story each kind of clue may take. */
enum { WRITES_MAX = 3, STALE_READS_MAX = 2 };
/* A wait for a CPU is a clue when it is longer than a time slice, and a good part of the run. */
enum { DELAY_MIN_NS = 10000000, DELAY_SHARE_DIVISOR = 5 };

void clues_add_chain(struct story *story, const struct mark *from, int hops)
{
    while (from && hops > 0 && story->count + 2 <= story->count_max) {
        const struct mark *learner = survey_mark(story->survey, from->last_news);
        from = learner ? survey_mark(story->survey, learner->source) : NULL;
        if (from && from->step.kind != STEP_SPAWN && from->step.kind != STEP_EXIT) {
            story_add_step(story, learner, WEIGHT_CHAIN);
            story_add_step(story, from, WEIGHT_CHAIN);
            hops--;
        }
    }
}

/* The thread's look at the variable that it then wrote, as in a lost update; or NULL. */
static const struct mark *read_before(const struct survey *survey, const struct mark *write)
{
    const struct mark *mark = survey_before(survey, write->index);
    while (mark &&
           (mark->step.thread != write->step.thread || !mark_touches(mark, write->step.address)))
        mark = survey_before(survey, mark->index);
    bool is_recent = mark && write->step.ordinal - mark->step.ordinal <= CHECK_STEPS_MAX;
    return is_recent && !step_writes(mark->step.kind) ? mark : NULL;
}

/* How a variable came to its value: its last writes, and where they crossed, what each had read. */
static void add_history(struct story *story, const struct mark *read)
{
    const struct survey *survey = story->survey;
    const struct mark *write = survey_last_write(survey, read->step.address, read->index);
    for (int left = WRITES_MAX; write && left > 0; left--) {
        const struct mark *earlier = survey_last_write(survey, read->step.address, write->index);
        const struct mark *look =
            write->step.kind == STEP_UPDATE ? NULL : read_before(survey, write);
        struct moment *moment = story_add_step(story, write, WEIGHT_CHAIN);
        if (moment && earlier && look && look->index < earlier->index) {
            moment->conflict = earlier->index;
            moment->remark = "overwrites a value that it never saw";
            story_add_step(story, look, WEIGHT_CHAIN);
            story_add_step(story, earlier, WEIGHT_CHAIN);
            story_add_step(story, read_before(survey, earlier), WEIGHT_CHAIN);
            return;
        }
        /* Writing the same value again changed nothing. */
        write = earlier && earlier->value != write->value ? earlier : NULL;
    }
}

static const char *function_of(const struct story *story, const struct mark *mark)
{
    return symbols_at(story->survey->facts, mark->step.thread, mark->step.pc).function;
}

/* Memory that nobody has written is mostly constants and arguments, unless it is a variable. */
static bool is_operand(const struct story *story, const struct mark *mark)
{
    return mark->step.thread == story->culprit && mark_reads(mark) &&
           (mark->source || mark->step.kind != STEP_READ ||
            symbols_is_global(story->survey->facts, mark->step.address));
}

const struct mark *clues_add_operands(struct story *story, uint64_t complaint, int count_max)
{
    const struct survey *survey = story->survey;
    const struct mark *last = NULL;
    const struct mark *origin = NULL;
    int count = 0;
    for (const struct mark *mark = survey_before(survey, complaint + 1); mark && count < count_max;
         mark = survey_before(survey, mark->index)) {
        if (!is_operand(story, mark) || (last && mark->step.address == last->step.address))
            continue;
        if (last && (function_of(story, mark) != function_of(story, last) ||
                     last->step.ordinal - mark->step.ordinal > CHECK_STEPS_MAX))
            break;
        last = last ? last : mark;
        count++;
        struct moment *moment = story_add_step(story, mark, WEIGHT_CHAIN);
        if (moment && !mark->source && !mark->stale)
            moment->remark = "nobody has written it yet";
        const struct mark *write = survey_mark(survey, mark->source);
        story_add_step(story, write, WEIGHT_CHAIN);
        if (story->count + WRITES_MAX < story->count_max)
            add_history(story, mark);
        origin = origin ? origin : write;
    }
    story->operand = last ? last->index : 0;
    return origin;
}

bool clues_add_delay(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    const struct survey_thread *worst = NULL;
    int64_t longest_ns = MAX(DELAY_MIN_NS, facts->virtual_ns / DELAY_SHARE_DIVISOR);
    for (uint32_t i = 0; facts->physical && i < facts->thread_count; i++) {
        const struct survey_thread *thread = survey_thread(story->survey, i);
        if (thread->longest_delay_ns > longest_ns && facts_same_case(facts, i, story->culprit)) {
            worst = thread;
            longest_ns = thread->longest_delay_ns;
        }
    }
    if (!worst || !story_add_step(story, &worst->before_delay, WEIGHT_CHAIN))
        return false;
    story_add(story, (struct moment){.kind = MOMENT_DELAY,
                                     .weight = WEIGHT_CHAIN,
                                     .at = worst->after_delay,
                                     .index = worst->after_delay.step,
                                     .thread = worst->before_delay.step.thread,
                                     .action = g_strdup_printf("goes on after %s without a CPU",
                                                               format_duration(longest_ns).text),
                                     .awaited = NO_THREAD});
    return true;
}

void clues_add_stale_reads(struct story *story)
{
    const struct survey *survey = story->survey;
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    int left = STALE_READS_MAX;
    for (const struct mark *mark = survey_before(survey, survey->newest + 1); mark && left > 0;
         mark = survey_before(survey, mark->index)) {
        uintptr_t key = mark->step.address ^ ((uintptr_t)mark->step.thread << 48);
        if (!mark_reads(mark) || !g_hash_table_add(later, GSIZE_TO_POINTER(key)) || !mark->stale ||
            !facts_same_case(survey->facts, mark->step.thread, story->culprit))
            continue;
        const struct mark *missed = survey_last_write(survey, mark->step.address, mark->index);
        if (missed && missed->value == mark->value && missed->step.address == mark->step.address)
            continue;
        struct moment *moment = story_add_step(story, mark, WEIGHT_CHAIN);
        if (moment && missed && story_add_step(story, missed, WEIGHT_CHAIN))
            moment->conflict = missed->index;
        left--;
    }
}

static struct moment *add_failing_step(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    const struct evidence *evidence = facts->evidence_count ? &facts->evidence[0] : NULL;
    const struct mark *mark = evidence ? survey_mark(story->survey, evidence->step_index) : NULL;
    struct moment *moment = NULL;
    if (mark && evidence->address && mark_touches(mark, evidence->address)) {
        moment = story_add_step(story, mark, WEIGHT_FAILURE);
        if (moment)
            moment->remark = verdict_name(facts->verdict);
    } else if (evidence && evidence->address) {
        moment = story_add_at_end(
            story, story->culprit, WEIGHT_FAILURE,
            g_strdup_printf("%s of %s", evidence->role,
                            symbols_variable(facts, evidence->address, evidence->size)));
        if (moment)
            moment->remark = verdict_name(facts->verdict);
    } else {
        moment = story_add_at_end(story, story->culprit, WEIGHT_FAILURE,
                                  g_strconcat("fails: ", verdict_name(facts->verdict), NULL));
    }
    if (moment && evidence && evidence->stack.count)
        moment->stack = evidence->stack;
    return moment;
}

static void add_call(struct story *story, const struct evidence *evidence, struct instant at,
                     enum weight weight)
{
    const char *block = symbols_variable(story->survey->facts, evidence->address, WHOLE_OBJECT);
    story_add(story, (struct moment){.kind = MOMENT_CALL,
                                     .weight = weight,
                                     .at = at,
                                     .index = evidence->step_index,
                                     .thread = evidence->thread,
                                     .stack = evidence->stack,
                                     .action = g_strdup_printf("%s %s", evidence->role, block),
                                     .awaited = NO_THREAD});
}

void clues_add_evidence(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    struct moment *failure = add_failing_step(story);
    for (uint32_t i = 1; i < facts->evidence_count; i++) {
        const struct evidence *evidence = &facts->evidence[i];
        const struct mark *mark = survey_mark(story->survey, evidence->step_index);
        if (!mark)
            continue;
        enum weight weight = i == 1 ? WEIGHT_CHAIN : WEIGHT_CONTEXT;
        if (mark->step.thread != evidence->thread || !mark_touches(mark, evidence->address)) {
            add_call(story, evidence, mark->at, weight);
            continue;
        }
        struct moment *moment = story_add_step(story, mark, weight);
        /* A lone address has no callers, which the step itself will give. */
        if (moment && evidence->stack.count > 1)
            moment->stack = evidence->stack;
        if (failure && i == 1)
            failure->conflict = evidence->step_index;
    }
}
