#include "engine/memory/permits.h"

#include "engine/schedule/machine.h"

/* Threads share a few tables, so that readers of one line seldom push each other out, and yet all
 * permits for a line are quickly found. */
enum { TABLES = 4, SEARCHED_BYTES_MAX = 64 << 10 };

uint32_t permit_tables_in_use;

/* The tables are never cleared. Instead, no number is given to a holder twice. */
static _Alignas(LINE_BYTES) struct permit tables[TABLES][PERMITS_IN_TABLE];
static uint64_t last_holder, last_void_holder;
static uint64_t raced_at;

static void revoke_all(void)
{
    last_void_holder = last_holder;
    permit_tables_in_use = 0;
    gate_quiet.holder = 0;
}

void permits_reset(void)
{
    revoke_all();
    raced_at = 0;
}

void permits_present(struct thread *thread)
{
    if (thread->order->permit_holder <= last_void_holder)
        thread->order->permit_holder = ++last_holder;
    gate_quiet.holder = thread->order->permit_holder;
    gate_quiet.permits = tables[thread->step.thread % TABLES];
    permit_tables_in_use |= 1U << thread->step.thread % TABLES;
}

static bool is_held(const struct permit *permit, uintptr_t line)
{
    return permit->line == line / LINE_BYTES && permit->holder == gate_quiet.holder;
}

void permits_grant(uintptr_t line, uint64_t bytes, bool writes)
{
    struct permit *permit = &gate_quiet.permits[permit_place(line)];
    if (raced_at == machine.steps)
        return;
    if (!is_held(permit, line))
        *permit = (struct permit){.line = line / LINE_BYTES, .holder = gate_quiet.holder};
    permit->readable |= bytes;
    permit->writable |= writes ? bytes : 0;
}

bool permits_cover(uintptr_t line, uint64_t bytes, bool writes)
{
    const struct permit *permit = &gate_quiet.permits[permit_place(line)];
    return is_held(permit, line) && !(bytes & ~(writes ? permit->writable : permit->readable));
}

static void take_away(uintptr_t line, uint64_t bytes, bool reads_too, uint64_t spared_holder)
{
    for (uint32_t left = permit_tables_in_use; left; left &= left - 1) {
        struct permit *permit = &tables[__builtin_ctz(left)][permit_place(line)];
        if (permit->line != line / LINE_BYTES || permit->holder == spared_holder)
            continue;
        permit->readable &= ~(reads_too ? bytes : 0);
        permit->writable &= ~bytes;
    }
}

void permits_revoke(uintptr_t address, size_t size)
{
    if (size > SEARCHED_BYTES_MAX)
        revoke_all();
    for (uintptr_t line = line_of(address); permit_tables_in_use && line < address + size;
         line += LINE_BYTES)
        take_away(line, line_bytes(line, address, address + size), true, 0);
}

void permits_revoke_conflicting(uintptr_t word, uint32_t mask, bool writes)
{
    take_away(line_of(word), (uint64_t)mask << word % LINE_BYTES, writes,
              machine.current->order->permit_holder);
}

void permits_note_race(uintptr_t word)
{
    permits_revoke(word, sizeof(uint64_t));
    raced_at = machine.steps;
}
