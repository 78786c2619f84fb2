/* Follows the last values that a thread read back to the writes that made them. A history has no
 * data flow, so the read just before a write stands for what that write was based on. */
#include "search/shrink/entries.h"

/* How far back to look, in steps of one thread: a pass of a polling loop, or a check. */
enum { PASS_STEPS_MAX = 128, CHECK_STEPS_MAX = 16 };

struct flow {
    guint read, write; /* places */
};

static bool reads_memory(const struct step *step)
{
    return step->kind == STEP_READ || step->kind == STEP_LOAD || step->kind == STEP_UPDATE;
}

static bool writes_memory(const struct step *step)
{
    return step->kind == STEP_WRITE || step->kind == STEP_STORE || step->kind == STEP_UPDATE;
}

static guint write_seen_by(const struct history *history, guint read_place)
{
    const struct entry *read = entry_at(history, read_place);
    if (read->stale)
        return place_of_index(history, read_place, read->source_index);
    for (guint place = read_place; place-- > 0;) {
        const struct entry *write = entry_at(history, place);
        if (!writes_memory(&write->step) || !steps_overlap(&write->step, &read->step))
            continue;
        bool comparable = read->step.kind != STEP_UPDATE && write->step.kind != STEP_UPDATE &&
                          write->step.address == read->step.address &&
                          write->step.size == read->step.size &&
                          read->step.size <= sizeof read->value;
        /* Another value came from a private cache, or from code that is not observed. */
        return comparable && write->value != read->value ? NOWHERE_IN_HISTORY : place;
    }
    return NOWHERE_IN_HISTORY;
}

/* Leaves out what the run never wrote, and a thread's own locals. */
static bool find_flow(const struct history *history, const struct run_result *result, guint place,
                      struct flow *flow)
{
    const struct step *read = &entry_at(history, place)->step;
    if (!reads_memory(read))
        return false;
    *flow = (struct flow){place, write_seen_by(history, place)};
    if (flow->write == NOWHERE_IN_HISTORY)
        return false;
    const struct thread_info *reader = &result->threads[read->thread];
    return entry_at(history, flow->write)->step.thread != read->thread ||
           read->address < reader->stack_begin || read->address >= reader->stack_end;
}

static GArray *last_flows(const struct history *history, const struct run_result *result,
                          const struct moment_of_thread *moment)
{
    GArray *flows = g_array_new(FALSE, FALSE, sizeof(struct flow));
    uint32_t steps_left = moment->waits ? PASS_STEPS_MAX : CHECK_STEPS_MAX;
    uint32_t pauses_left = 2; /* a whole pass lies between two */
    for (guint place = history->entries->len; place-- > 0 && steps_left > 0 && pauses_left > 0;) {
        const struct entry *entry = entry_at(history, place);
        if (entry->step.thread != moment->thread || entry->index > moment->index)
            continue;
        steps_left--;
        pauses_left -= entry->step.kind == STEP_YIELD || entry->step.kind == STEP_SLEEP;
        struct flow flow;
        if (find_flow(history, result, place, &flow))
            g_array_append_val(flows, flow);
    }
    return flows;
}

static bool find_basis(const struct history *history, const struct run_result *result,
                       guint write_place, struct flow *basis)
{
    const struct step *write = &entry_at(history, write_place)->step;
    uint32_t steps_left = CHECK_STEPS_MAX;
    for (guint place = write_place; place-- > 0 && steps_left > 0;) {
        const struct step *step = &entry_at(history, place)->step;
        if (step->thread != write->thread)
            continue;
        steps_left--;
        if (!steps_overlap(step, write) && find_flow(history, result, place, basis))
            return true;
    }
    return false;
}

static gint latest_write_first(gconstpointer left, gconstpointer right)
{
    const struct flow *first = left, *second = right;
    return (first->write < second->write) - (first->write > second->write);
}

/* What changed last is likelier to be wrong than what was set up at the start. But the awaited
 * thread's last word comes first, however old it is. */
static void rank_flows(const struct history *history, GArray *flows, uint32_t awaited)
{
    g_array_sort(flows, latest_write_first);
    for (guint i = 0; i < flows->len; i++) {
        struct flow flow = g_array_index(flows, struct flow, i);
        if (entry_at(history, flow.write)->step.thread == awaited) {
            g_array_remove_index(flows, i);
            g_array_prepend_val(flows, flow);
            return;
        }
    }
}

static struct hand_off told_flow(const struct history *history, struct flow flow)
{
    return (struct hand_off){.sent.step = entry_at(history, flow.write)->step,
                             .received.step = entry_at(history, flow.read)->step};
}

static bool is_told(const struct cause *cause, const struct step *write)
{
    for (uint32_t i = 0; i < cause->origin_count; i++) {
        const struct step *told = &cause->origins[i].value.sent.step;
        if (told->pc == write->pc && told->thread == write->thread)
            return true;
    }
    return false;
}

void history_origins(const struct history *history, const struct run_result *result,
                     const struct moment_of_thread *moment, struct cause *cause)
{
    g_autoptr(GArray) flows = last_flows(history, result, moment);
    rank_flows(history, flows, moment->awaited);
    for (guint i = 0; i < flows->len && cause->origin_count < ORIGINS_MAX; i++) {
        struct flow flow = g_array_index(flows, struct flow, i), basis;
        const struct step *write = &entry_at(history, flow.write)->step;
        if (is_told(cause, write))
            continue;
        struct origin *origin = &cause->origins[cause->origin_count++];
        *origin = (struct origin){.value = told_flow(history, flow), .polled = moment->waits};
        origin->has_basis =
            write->thread != moment->thread && find_basis(history, result, flow.write, &basis);
        if (origin->has_basis)
            origin->basis = told_flow(history, basis);
    }
}
