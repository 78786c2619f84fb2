#include "engine/steps/quiet.h"

#include "engine/base/time_math.h"
#include "engine/memory/models/model.h"
#include "engine/steps/access.h"

#include <inttypes.h>

/* With no limit on steps given, a run may make this many. They take about as long as its steps. */
#define QUIET_ACCESSES_MAX (UINT64_C(10) * ENGINE_STEPS_DEFAULT_MAX)

static uint64_t quiet_accesses; /* with those that the gates have left */

void quiet_reset(void)
{
    permits_reset();
    gate_quiet = (struct quiet_gate){.clock_ns = &machine.now};
    quiet_accesses = 0;
}

void quiet_give_back(void)
{
    quiet_accesses -= gate_quiet.left;
    gate_quiet.left = 0;
}

/* --- Permits --- */

/* The bytes of a word that a lone thread may use. Its first use of what another has written stays a
 * step, since the report on a failed check must be able to say whose value that was. */
static uint32_t take_over(const struct thread *thread, struct cell *cell)
{
    uint32_t foreign = 0, seen = 0, written_at = 0;
    for (uint32_t place = 0; place < CELL_ACCESSES; place++) {
        struct access access = cell_access(cell, place);
        if (!access.who || access_thread(&access) == thread->step.thread)
            continue;
        if (!happens_before(access_thread(&access), access.epoch, thread))
            return 0;
        if (access.who & ACCESS_WRITE) {
            foreign |= access_mask(&access);
            written_at = access.epoch > written_at ? access.epoch : written_at;
        }
    }
    for (uint32_t place = 0; foreign && place < CELL_ACCESSES; place++) {
        struct access access = cell_access(cell, place);
        if (access_thread(&access) == thread->step.thread && access.epoch > written_at)
            seen |= access_mask(&access);
    }
    /* A store that could still be missed would be missed by later threads too. */
    if (cell->locations)
        model_settle(cell, UINT8_MAX);
    return UINT8_MAX & (seen | ~foreign);
}

/* What a lone thread may use of the line around an address. */
static uint64_t bytes_for_lone_thread(const struct thread *thread, uintptr_t address)
{
    uint64_t bytes = shadow_live_bytes(address);
    for (uintptr_t offset = 0; offset < LINE_BYTES; offset += WORD_BYTES) {
        uint32_t number = shadow_entry(line_of(address) + offset) & ~WORD_FREED;
        if (number && (bytes >> offset & UINT8_MAX))
            bytes &= ~((uint64_t)(UINT8_MAX ^ take_over(thread, shadow_cell(number))) << offset);
    }
    return bytes;
}

static bool has_permit(struct thread *thread, uintptr_t address, uint64_t bytes, bool writes)
{
    uintptr_t line = line_of(address);
    if (permits_cover(line, bytes, writes))
        return true;
    if (stack_is_private(thread, address))
        permits_grant(line, UINT64_MAX, true);
    else if (quiet_is_alone(thread))
        permits_grant(line, bytes_for_lone_thread(thread, address), true);
    else
        return false;
    return permits_cover(line, bytes, writes);
}

bool quiet_takes(struct thread *thread, uintptr_t address, size_t size, bool writes)
{
    if (size > DENSE_BYTES_MAX || !is_guest_address(address + size))
        return false;
    permits_present(thread);
    for (uintptr_t at = address, end = address + size; at < end; at = line_of(at) + LINE_BYTES)
        if (!has_permit(thread, at, line_bytes(line_of(at), address, end), writes))
            return false;
    gate_quiet.left--;
    step_note_depth(thread);
    step_pass_plainly(thread, access_cost(thread, size));
    return true;
}

static void grant_repeats(const struct step *step)
{
    uintptr_t end = step->address + step->size;
    for (uintptr_t line = line_of(step->address); line < end; line += LINE_BYTES)
        permits_grant(line, line_bytes(line, step->address, end), step->kind == STEP_WRITE);
}

/* --- How many in a row --- */

static void allow_more(struct thread *thread)
{
    if (quiet_accesses > QUIET_ACCESSES_MAX && !machine.spec->steps_max)
        engine_reach_limit(LIMIT_STEPS, STATUS_TIMED_OUT, "more than %" PRIu64 " accesses",
                           QUIET_ACCESSES_MAX);
    int64_t count = QUIET_ACCESSES_IN_A_ROW_MAX;
    gate_quiet.cost_ns = plain_step_ns(thread->step_ns);
    /* The access that reaches the horizon is a step, so the thread is preempted as it would be. */
    if (machine.scheduler.times_every_step && thread->step_ns)
        count = time_min(count, time_max(0, horizon.time_ns - machine.now - 1) / thread->step_ns);
    gate_quiet.left = spin_take_rest(thread->spin, (uint32_t)count);
    quiet_accesses += gate_quiet.left;
}

void quiet_go_on(struct thread *thread)
{
    const struct crossing *crossing = &thread->crossing;
    if (step_writes(thread->step.kind))
        spin_plain_write(thread);
    if (thread->spin->armed || history.displaced || crossing->attention.interrupted ||
        crossing->attention.traps_calls) {
        quiet_stop();
        return;
    }
    if (!gate_quiet.left)
        allow_more(thread);
    permits_present(thread);
    if (machine.races && thread->step.kind != STEP_STORE && thread->step.size <= DENSE_BYTES_MAX)
        grant_repeats(&thread->step);
}

void engine_end_stretch(void)
{
    permits_revoke_all_of(machine.current);
}
