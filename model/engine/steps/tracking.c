#include "engine/steps/tracking.h"

#include "engine/schedule/dispatch.h"
#include "engine/schedule/stack.h"
#include "engine/steps/stepping.h"
#include "engine/wait/memory_hash.h"

static void track_reach(const struct thread *thread)
{
    const struct guest_layer *guests = machine.spec->guests;
    enum call_reach reach =
        guests->reach_of ? guests->reach_of(thread->crossing.slot) : CALL_REACHES_NOTHING;
    if (reach == CALL_REACHES_SYSTEM)
        track(RESOURCE_SYSTEM, USE_WRITE, 0);
    else if (reach == CALL_REACHES_EVERYTHING)
        track_everything();
}

void tracking_note_call(struct thread *thread)
{
    thread->steps->calls++;
    track_reach(thread);
}

static void track_access(const struct thread *thread, enum use_kind kind)
{
    const struct step *step = &thread->step;
    bool is_local = step->kind == STEP_WRITE && is_on_own_stack(thread, step->address);
    TRACK(used,
          &(struct use){RESOURCE_MEMORY, kind, step->address, step->size, .is_local = is_local});
}

void tracking_note_step(const struct thread *thread)
{
    if (thread->cache)
        TRACK(gap, GAP_PRIVATE_CACHE);
    if (machine.pause_count)
        TRACK(gap, GAP_SCRIPTED_PAUSE);
    if (thread->spin->running_ahead)
        TRACK(gap, GAP_COUNTED_LOOP);
    track_reach(thread);
    switch (thread->step.kind) {
    case STEP_READ:
    case STEP_LOAD:
        track_access(thread, USE_READ);
        break;
    case STEP_WRITE:
    case STEP_STORE:
    case STEP_FREE:
        track_access(thread, USE_WRITE);
        break;
    case STEP_CLOCK:
        track(RESOURCE_CLOCK, USE_READ, 0);
        break;
    case STEP_SPAWN:
        track(RESOURCE_THREAD_LIST, USE_WRITE, 0);
        break;
    default:
        break;
    }
}

void engine_depend_on_all(void)
{
    track_everything();
}

bool engine_standing(uint32_t thread, struct standing *standing)
{
    const struct thread *who = machine_thread(thread);
    const struct step *step = &who->step;
    uintptr_t sp = who->crossing.guest_sp;
    if (who->state == THREAD_ENDED)
        return false;
    /* Nobody knows where a fiber's stack ends, and another process's may not be in place. */
    bool is_known = is_on_own_stack(who, sp) && who->process == dispatch_carrier()->process;
    uint64_t state = is_known ? memory_hash_words(sp, who->stack->first_sp) : step->ordinal;
    for (size_t i = 0; i < PRESERVED_REGISTERS; i++)
        state = hash_mix(state, who->crossing.preserved[i]);
    uint64_t site = hash_mix(hash_mix(hash_mix(step->kind, step->pc), step->address), sp);
    if (step->kind == STEP_CLOCK || step->kind == STEP_COMPUTE)
        site = 0;
    *standing = (struct standing){site, state, who->steps->calls, who->spin->locks};
    return true;
}

bool engine_is_parked(uint32_t thread)
{
    return machine_thread(thread)->spin->parked;
}

int64_t engine_early_timer(uint32_t thread)
{
    const struct timer *timer = &machine_thread(thread)->timer;
    return timer->state == TIMER_EARLY ? timer->end_ns : TIME_NEVER;
}
