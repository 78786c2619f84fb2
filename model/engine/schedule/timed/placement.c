#include "engine/schedule/timed/placement.h"

#include "engine/base/time_math.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/timed/cpu.h"

#include <string.h>

static struct cpu *idle_cpu(const struct thread *thread)
{
    struct host *host = thread->host;
    struct cpu *last = thread->use.last_cpu;
    if (last && !last->count && thread_may_use(thread, last->core))
        return last;
    for (uint32_t i = 0; host->busy_cpus < host->cpu_count && i < host->cpu_count; i++) {
        uint32_t core = (host->idle_hint + i) % host->cpu_count;
        if (!host->cpus[core].count && thread_may_use(thread, core)) {
            host->idle_hint = core + 1;
            return &host->cpus[core];
        }
    }
    return NULL;
}

static struct cpu *least_loaded_cpu(const struct thread *thread)
{
    struct host *host = thread->host;
    uint32_t first = (uint32_t)choose(CHOICE_PLACEMENT, host->cpu_count);
    struct cpu *best = NULL;
    for (uint32_t i = 0; i < host->cpu_count; i++) {
        struct cpu *cpu = &host->cpus[(first + i) % host->cpu_count];
        if (thread_may_use(thread, cpu->core) && (!best || cpu->count < best->count))
            best = cpu;
    }
    assert(best);
    return best;
}

/* Threads made in a row do not run in a row for ever, as a strict queue would have them. */
static uint32_t place_at_birth(const struct cpu *cpu)
{
    enum { OVERTAKEN_MAX = 16 };
    uint32_t places = cpu->count < OVERTAKEN_MAX ? cpu->count : OVERTAKEN_MAX;
    return cpu->count - (uint32_t)choose(CHOICE_PLACEMENT, places);
}

static uint32_t place_after_sleep(struct cpu *cpu)
{
    cpu_catch_up(cpu);
    if (cpu->host->property[HOST_DEMOTE_AFTER]) {
        struct thread *thread = cpu->head;
        for (uint32_t i = 0; i < cpu->count; i++, thread = thread->use.next)
            cpu_review_priority(thread);
    }
    uint64_t preempting = (uint64_t)cpu->host->property[HOST_WAKE_PREEMPTION];
    if (!cpu->head->use.demoted && choose(CHOICE_PLACEMENT, PER_MILLE) >= preempting)
        return 1;
    if (!cpu->head->use.work_left_ns && !cpu->head->suspended)
        thread_set_state(cpu->head, THREAD_STARVED);
    return 0;
}

void placement_arrive(struct thread *thread)
{
    assert(!running_cpu);
    thread->use.cpu_ns_at_wake = thread->use.cpu_ns;
    thread->use.demoted = false;
    struct cpu *cpu = idle_cpu(thread);
    uint32_t place = 0;
    if (!cpu) {
        cpu = least_loaded_cpu(thread);
        place = thread->use.last_cpu ? place_after_sleep(cpu) : place_at_birth(cpu);
    }
    cpu_insert(cpu, thread, place);
}

/* Takes one waiting thread from the longest queue, if that is longer by two. */
static void balance(struct cpu *target)
{
    struct host *host = target->host;
    if (host->runnable == host->busy_cpus)
        return;
    struct cpu *source = target;
    for (struct cpu *cpu = host->cpus; cpu < host->cpus + host->cpu_count; cpu++)
        if (cpu->count > source->count)
            source = cpu;
    if (source->count < target->count + 2)
        return;
    cpu_catch_up(source);
    for (struct thread *thread = source->head->use.previous; thread != source->head;
         thread = thread->use.previous) {
        if (thread_may_use(thread, target->core)) {
            cpu_remove(thread);
            cpu_insert(target, thread, target->count);
            return;
        }
    }
}

void placement_leave(struct thread *thread)
{
    struct cpu *cpu = thread->cpu;
    cpu_remove(thread);
    balance(cpu);
}

static size_t mask_words(const struct host *host)
{
    return (host->cpu_count + 63) / 64;
}

static void move_to_allowed_cpu(struct thread *thread)
{
    if (thread == machine.current) {
        thread_suspend(thread, &(struct suspension){.state = THREAD_STARVED,
                                                    .deadline_ns = machine.now,
                                                    .awaited = NO_THREAD});
        return;
    }
    cpu_remove(thread);
    struct cpu *cpu = least_loaded_cpu(thread);
    cpu_insert(cpu, thread, cpu->count);
}

bool engine_set_affinity(uint32_t id, const uint64_t *mask, size_t words)
{
    engine_step(STEP_CALL, NULL);
    struct thread *thread = machine_thread(id);
    uint64_t *allowed = engine_allocate(mask_words(thread->host) * sizeof *allowed);
    bool any = false;
    for (uint32_t core = 0; core < thread->host->cpu_count && core / 64 < words; core++) {
        uint64_t bit = mask[core / 64] & UINT64_C(1) << (core % 64);
        allowed[core / 64] |= bit;
        any |= bit != 0;
    }
    if (!any)
        return false;
    thread->use.affinity = allowed;
    if (thread->cpu && !thread_may_use(thread, thread->cpu->core))
        move_to_allowed_cpu(thread);
    return true;
}

void engine_get_affinity(uint32_t id, uint64_t *mask, size_t words)
{
    const struct thread *thread = machine_thread(id);
    memset(mask, 0, words * sizeof *mask);
    for (uint32_t core = 0; core < thread->host->cpu_count && core / 64 < words; core++)
        mask[core / 64] |= (uint64_t)thread_may_use(thread, core) << (core % 64);
}
