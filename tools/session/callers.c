#include "session/callers.h"

#include "explain/facts.h"
#include "symbols/image.h"
#include "symbols/symbols.h"

/* Repeating a longer run would keep the user waiting for its report. */
enum { REPEATED_STEPS_MAX = 10000000 };

struct earlier_access {
    const struct run_result *facts;
    struct evidence evidence;
};

static void note_earlier_access(void *self, const struct trace_event *event)
{
    struct earlier_access *access = self;
    struct evidence *evidence = &access->evidence;
    if (event->kind == TRACE_STEP && event->index == evidence->step_index &&
        event->step.thread == evidence->thread && event->stack.count > 0 &&
        event->stack.pc[0] == evidence->stack.pc[0])
        evidence->stack = symbols_unwind(access->facts, evidence->thread, &event->stack);
}

const struct run_result *callers_of_race(const struct run_result *result,
                                         const struct view_run *run, struct run_result *room)
{
    if ((result->verdict != VERDICT_DATA_RACE && result->verdict != VERDICT_MISUSE) ||
        result->evidence_count < 2 || result->steps > REPEATED_STEPS_MAX)
        return result;
    g_autoptr(facts_copy) facts = facts_keep(result);
    image_load_all(facts);
    struct earlier_access access = {facts, result->evidence[1]};
    *room = *run->repeat(run->self, &(struct observer){&access, note_earlier_access});
    if (room->digest == facts->digest)
        room->evidence[1] = access.evidence;
    return room;
}
