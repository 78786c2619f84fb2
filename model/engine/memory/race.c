#include "engine/memory/race.h"

#include "engine/memory/findings.h"
#include "engine/schedule/modules.h"
#include "engine/schedule/verdict.h"

/* ThreadSanitizer's, since only under it would a real runner see the race. */
enum { STATUS_DATA_RACE = 66 };

uintptr_t race_site_pc(uint32_t thread, uint32_t site)
{
    if (machine.keeps_stacks && site) {
        struct call_stack stack = call_stack_get(thread, site);
        return stack.count ? stack.pc[0] : 0;
    }
    const struct module_info *module =
        site ? module_table_find(machine_thread(thread)->process->index, site) : NULL;
    return module ? module->base + (uint32_t)(site - (uint32_t)module->base) : 0;
}

static const char *earlier_role(const struct access *access)
{
    static const char *const roles[] = {"earlier read", "earlier write", "earlier atomic read",
                                        "earlier atomic write"};
    return roles[access->who & (ACCESS_WRITE | ACCESS_ATOMIC)];
}

static struct evidence earlier_evidence(const struct access *earlier, uintptr_t word, uintptr_t pc)
{
    uint32_t mask = access_mask(earlier);
    struct evidence evidence = {.role = earlier_role(earlier),
                                .thread = access_thread(earlier),
                                .step_index = earlier->epoch,
                                .address = word + (uintptr_t)__builtin_ctz(mask),
                                .size = (size_t)__builtin_popcount(mask),
                                .stack = {.count = pc != 0, .pc = {pc}}};
    if (machine.keeps_stacks) {
        struct call_stack stack = call_stack_get(evidence.thread, earlier->site);
        for (uint32_t i = 1; i < stack.count && i < BACKTRACE_FRAMES_MAX; i++)
            evidence.stack.pc[evidence.stack.count++] = stack.pc[i];
    }
    return evidence;
}

void race_found(const struct thread *thread, const struct access *earlier, uintptr_t word)
{
    struct thread *other = machine_thread(access_thread(earlier));
    permits_note_race(word);
    if (other->process->test_case != thread->process->test_case)
        return;
    uintptr_t pc = race_site_pc(other->step.thread, earlier->site);
    if (machine.strategy.raced)
        machine.strategy.raced(machine.strategy.self, &thread->step, pc);
    if ((!machine.spec->races && !machine.spec->lists_races) ||
        finding_is_suppressed(VERDICT_DATA_RACE, thread->step.address, thread->step.size,
                              other->step.thread, earlier->site))
        return;

    struct evidence evidence = earlier_evidence(earlier, word, pc);
    const struct guest_layer *guests = machine.spec->guests;
    if (guests->tolerates_race && guests->tolerates_race(&thread->step, &evidence))
        return;
    if (!machine.spec->races) {
        findings_list_race(&evidence, earlier->site);
        return;
    }
    engine_add_evidence(&evidence);
    verdict_fail_step(VERDICT_DATA_RACE, STATUS_DATA_RACE,
                      "nothing orders a %s by %s after an %s by %s",
                      step_kind_name(thread->step.kind), thread_title(machine.current),
                      earlier_role(earlier), thread_title(other));
}

/* Atomic reads seldom race, and the last write also says whom a poller waits for. */
uint32_t race_least_useful(const struct cell *cell)
{
    static const uint64_t ranks[] = {
        [ACCESS_ATOMIC] = 0, [0] = 1, [ACCESS_WRITE] = 2, [ACCESS_WRITE | ACCESS_ATOMIC] = 2};
    uint64_t least = UINT64_MAX;
    for (uint32_t place = 0; place < CELL_ACCESSES; place++) {
        uint64_t use =
            ranks[cell->who[place] & (ACCESS_WRITE | ACCESS_ATOMIC)] << 32 | cell->epoch[place];
        uint64_t key = use * CELL_ACCESSES + place;
        least = key < least ? key : least;
    }
    return least % CELL_ACCESSES;
}

struct source race_last_write(const struct cell *cell, uint32_t mask)
{
    struct source source = {.thread = NO_THREAD};
    for (uint32_t place = 0; place < CELL_ACCESSES; place++) {
        struct access old = cell_access(cell, place);
        if ((old.who & ACCESS_WRITE) && (access_mask(&old) & mask) && old.epoch > source.epoch)
            source = (struct source){access_thread(&old), old.epoch, old.site, false};
    }
    return source;
}
