/* Follows values back to the writes that made them. A history has no data flow, so the read just
 * before a write stands for what that write was based on. */
#include "explain/rules.h"

#include "explain/waits.h"
#include "search/replay/arrivals.h"
#include "symbols/symbols.h"

/* How far back to look, in steps of one thread: for a pass of a polling loop or the last operand
 * of a check, and from there for the rest of the expression. */
enum { PASS_STEPS_MAX = 128, OPERAND_STEPS_MAX = 16, RANGE_BYTES_MAX = 4096 };
enum { FORMATTING_STEPS_MAX = 4096 };

/* Whether the two accesses show different values of the very same variable. */
static bool values_differ(const struct step_record *read, const struct step_record *write)
{
    return read->step.kind != STEP_UPDATE && write->step.kind != STEP_UPDATE &&
           write->step.address == read->step.address && write->step.size == read->step.size &&
           read->step.size <= sizeof read->value && write->value != read->value;
}

static const struct step_record *store_before(const struct history *history,
                                              const struct step_record *read)
{
    if (read->stale || history_at(history, read->source))
        return history_at(history, read->source);
    HISTORY_BACK_FROM (write, history, read->index)
        if (record_stores(write) && steps_overlap(&write->step, &read->step))
            return write;
    return NULL;
}

static const char *function_of(const struct history *history, const struct step_record *record)
{
    return symbols_at(history->facts, record->step.thread, record->step.pc).function;
}

/* Leaves out a value from a private cache or from unobserved code, and a thread's own locals: all
 * of them, or with `counts_results` those that no other function has filled in. */
static const struct step_record *write_seen_by(const struct history *history,
                                               const struct step_record *read, bool counts_results)
{
    const struct step_record *write = record_reads(read) ? store_before(history, read) : NULL;
    if (!write || !record_stores(write) || values_differ(read, write))
        return NULL;
    if (write->step.thread != read->step.thread || !history_is_on_own_stack(history, read))
        return write;
    return counts_results && function_of(history, write) != function_of(history, read) ? write
                                                                                       : NULL;
}

/* Other memory that nobody has written is mostly constants and arguments. */
static bool is_unwritten_variable(const struct history *history, const struct step_record *read)
{
    return record_reads(read) && !read->source &&
           (read->step.kind != STEP_READ ||
            symbols_is_global(history->facts, read->step.address)) &&
           (read->stale || !store_before(history, read));
}

static struct flow basis_of(struct explanation *explanation, const struct step_record *write)
{
    const struct step_record *read = write;
    for (int left = OPERAND_STEPS_MAX; left > 0; left--) {
        if (!(read = history_own_before(explanation->history, write->step.thread, read->index)))
            break;
        const struct step_record *source = steps_overlap(&read->step, &write->step)
                                               ? NULL
                                               : write_seen_by(explanation->history, read, false);
        if (source)
            return (struct flow){explanation_step(explanation, source),
                                 explanation_step(explanation, read)};
    }
    return (struct flow){0};
}

/* A test that ends with an exit status has found its fault by the time that it says so. */
const struct step_record *flows_deciding_step(const struct explanation *explanation)
{
    const struct history *history = explanation->history;
    const struct run_result *facts = explanation->facts;
    const struct printed_line *line = NULL;
    if (explanation->expiry)
        return history_own_before(history, explanation->expiry->thread,
                                  explanation->expiry->step_index + 1);
    for (uint64_t age = 0;
         facts->verdict == VERDICT_EXIT_STATUS && (line = history_line(history, age)); age++)
        if (line->thread == explanation->culprit)
            return history_at(history, line->after);
    uint64_t failed_at =
        facts->evidence_count > 0 ? facts->evidence[facts_leading_evidence(facts)].step_index : 0;
    return history_own_before(history, explanation->culprit,
                              failed_at ? failed_at + 1 : HISTORY_END);
}

struct operand {
    const struct step_record *read, *write;
    int rank;
};

/* What changed last is likelier to be wrong than what was set up at the start. */
static gint likeliest_first(gconstpointer left, gconstpointer right)
{
    const struct operand *a = left;
    const struct operand *b = right;
    uint64_t a_written = a->write ? a->write->index : 0;
    uint64_t b_written = b->write ? b->write->index : 0;
    return a->rank != b->rank ? b->rank - a->rank
                              : (a_written < b_written) - (a_written > b_written);
}

static bool is_in_library(const struct history *history, const struct step_record *record)
{
    return symbols_at(history->facts, record->step.thread, record->step.pc).library;
}

/* Between a check and its message, a test framework takes hundreds of steps to format text. Gives
 * the step before those. */
static const struct step_record *before_formatting(const struct history *history,
                                                   const struct step_record *last)
{
    const struct step_record *record = last;
    for (int left = FORMATTING_STEPS_MAX; record && left > 0; left--) {
        const struct step_record *write = write_seen_by(history, record, true);
        bool is_news = write && write->step.thread != record->step.thread;
        bool is_own_data = write ? !is_in_library(history, write) : record->step.kind == STEP_LOAD;
        if (is_news || (is_own_data && !is_in_library(history, record)))
            return record;
        record = history_own_before(history, record->step.thread, record->index);
    }
    return last;
}

/* A wait is for the awaited thread's last word, however old. A check rests on the last read, and
 * then on the others of that function. */
static GArray *last_operands(const struct explanation *explanation, const struct step_record *last,
                             uint32_t awaited)
{
    const struct history *history = explanation->history;
    GArray *operands = g_array_new(FALSE, FALSE, sizeof(struct operand));
    const char *checker = NULL;
    int pauses_left = 2; /* a whole pass lies between two */
    int steps_left = PASS_STEPS_MAX;
    for (const struct step_record *read = last; read && steps_left-- > 0 && pauses_left > 0;
         read = history_own_before(history, read->step.thread, read->index)) {
        pauses_left -= read->step.kind == STEP_YIELD || read->step.kind == STEP_SLEEP;
        struct operand operand = {read,
                                  write_seen_by(history, read, !explanation->polls && !checker), 0};
        if (!operand.write && (explanation->polls || !is_unwritten_variable(history, read)))
            continue;
        struct source_frame frame = symbols_at(history->facts, read->step.thread, read->step.pc);
        const char *function = frame.function;
        if (!explanation->polls) {
            operand.rank = checker ? function == checker : 2;
            checker = checker ? checker : function;
            steps_left = MIN(steps_left, OPERAND_STEPS_MAX);
        } else {
            operand.rank = operand.write->step.thread == awaited;
        }
        if (operand.rank > 0 || (operand.write && !frame.library))
            g_array_append_val(operands, operand);
    }
    g_array_sort(operands, likeliest_first);
    return operands;
}

static bool is_listed(const struct explanation *explanation, const struct operand *operand)
{
    for (uint32_t i = 0; i < explanation->origin_count; i++) {
        const struct flow *value = &explanation->origins[i].value;
        if (value->read->record.step.address == operand->read->step.address ||
            (value->write && operand->write &&
             value->write->thread == operand->write->step.thread &&
             value->write->record.step.pc == operand->write->step.pc))
            return true;
    }
    return false;
}

void flows_find_origins(struct explanation *explanation)
{
    const struct thread_info *culprit = &explanation->facts->threads[explanation->culprit];
    const struct wait_info *wait =
        explanation->expiry ? &explanation->expiry->wait : &culprit->wait;
    explanation->polls =
        explanation->expiry || (facts_is_hang(explanation->facts) &&
                                culprit->state != THREAD_BLOCKED && wait->address_count > 0);
    const struct step_record *last = flows_deciding_step(explanation);
    if (explanation->facts->verdict == VERDICT_EXIT_STATUS && !explanation->polls)
        last = before_formatting(explanation->history, last);
    g_autoptr(GArray) operands = last_operands(explanation, last, wait->awaited);
    for (guint i = 0; i < operands->len && explanation->origin_count < ORIGINS_MAX; i++) {
        const struct operand *operand = &g_array_index(operands, struct operand, i);
        if (is_listed(explanation, operand))
            continue;
        struct origin *origin = &explanation->origins[explanation->origin_count++];
        origin->value = (struct flow){explanation_step(explanation, operand->write),
                                      explanation_step(explanation, operand->read)};
        origin->is_operand = operand->rank > 0;
        if (operand->write && operand->write->step.thread != operand->read->step.thread)
            origin->basis = basis_of(explanation, operand->write);
    }
}

uint32_t flows_trail(struct explanation *explanation, const struct step_record *from,
                     struct flow *flows, uint32_t count_max)
{
    uint32_t count = 0;
    while (from && count < count_max) {
        const struct step_record *learner = history_at(explanation->history, from->last_news);
        from = learner ? history_at(explanation->history, learner->source) : NULL;
        /* Starts and joins are passed through: they say little. */
        if (from && from->step.kind != STEP_SPAWN && from->step.kind != STEP_EXIT)
            flows[count++] = (struct flow){explanation_step(explanation, from),
                                           explanation_step(explanation, learner)};
    }
    return count;
}

/* The last read that missed another thread's write and was not just a poll that came too early,
 * the culprit's if it has one. The engine cannot call a read stale while the newer value is still
 * in a private cache, so reads are also compared with the latest write. */
static const struct step_record *last_missing_read(const struct history *history, uint32_t culprit)
{
    g_autoptr(GHashTable) writes = tally_new(); /* by address */
    g_autoptr(GHashTable) last_reads = tally_new();
    g_autoptr(GPtrArray) misses = g_ptr_array_new();
    HISTORY_ON_FROM (record, history, 0) {
        const struct step *step = &record->step;
        if (record_stores(record)) {
            tally_set(writes, step->address, record->index);
            /* What follows in a range has been written too, with values that are not known. */
            for (uint32_t at = 1; at < MIN(step->size, RANGE_BYTES_MAX); at++)
                g_hash_table_remove(writes, GSIZE_TO_POINTER(step->address + at));
        } else if (record_reads(record)) {
            const struct step_record *write = history_at(history, tally_get(writes, step->address));
            tally_set(last_reads, rng_combine(arrival_key(step), step->address), record->index);
            if (write && write->step.thread != step->thread &&
                (record->stale || values_differ(record, write)))
                g_ptr_array_add(misses, (void *)record);
        }
    }
    const struct step_record *found = NULL;
    for (guint i = 0; i < misses->len; i++) {
        const struct step_record *read = misses->pdata[i];
        uint64_t key = rng_combine(arrival_key(&read->step), read->step.address);
        /* What a thread gets wrong later may only follow from its first wrong value. */
        if (tally_get(last_reads, key) == read->index &&
            (!found || (found->step.thread != read->step.thread && found->step.thread != culprit)))
            found = read;
    }
    return found;
}

static bool has_private_cache(const struct run_result *facts, uint32_t thread)
{
    return engine_platform()->hosts[facts->threads[thread].host].property[HOST_PRIVATE_CACHES];
}

static bool guess_old_cache(struct explanation *explanation)
{
    const struct history *history = explanation->history;
    bool any_cache = false;
    for (uint32_t i = 0; i < explanation->facts->thread_count; i++)
        any_cache |= has_private_cache(explanation->facts, i);
    const struct step_record *read =
        any_cache ? last_missing_read(history, explanation->culprit) : NULL;
    if (!read || !has_private_cache(explanation->facts, read->step.thread))
        return false;
    const struct step_record *write = history_last_write(history, read->step.address, read->index);
    explanation->cause = (struct cause){.kind = CAUSE_OLD_CACHE,
                                        .first = explanation_step(explanation, write),
                                        .second = explanation_step(explanation, read)};
    return true;
}

static void guess_delay(struct explanation *explanation, const struct event *waiter,
                        const struct wait_info *wait)
{
    if (waiter && wait->awaited < explanation->facts->thread_count)
        explanation->cause = (struct cause){.kind = CAUSE_DELAY,
                                            .first = waiter,
                                            .second = rules_end_of(explanation, wait->awaited),
                                            .delay = wait->cause};
}

void flows_guess_cause(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    bool is_race = facts->verdict == VERDICT_DATA_RACE;
    if ((is_race || facts->verdict == VERDICT_USE_AFTER_FREE) && facts->evidence_count >= 2) {
        explanation->cause = (struct cause){.kind = is_race ? CAUSE_RACE : CAUSE_FREED,
                                            .first = rules_evidence(explanation, 1),
                                            .second = rules_evidence(explanation, 0)};
        return;
    }
    if (guess_old_cache(explanation))
        return;
    if (explanation->expiry)
        guess_delay(explanation, rules_giving_up(explanation), &explanation->expiry->wait);
    for (uint32_t i = 0; i < facts->thread_count && facts->verdict == VERDICT_TIMEOUT; i++) {
        if (waits_for(facts, i) != NO_THREAD && facts->threads[i].wait.cause == DELAY_STARVED) {
            guess_delay(explanation, rules_end_of(explanation, i), &facts->threads[i].wait);
            return;
        }
    }
}
