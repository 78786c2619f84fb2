#include "engine/schedule/timed/load.h"

#include "engine/base/compiler.h"
#include "engine/base/time_math.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/timed/placement.h"

static void become_busy(struct alarm *alarm)
{
    struct thread *thread = CONTAINER_OF(alarm, struct thread, alarm);
    const struct load_spec *spec = thread->use.load;
    thread->use.work_left_ns =
        spec->idle_ns ? time_add(choose_exponential(spec->busy_ns), 1) : TIME_NEVER;
    placement_arrive(thread);
}

static void sleep_until_busy(struct thread *thread)
{
    agenda_set(&thread->alarm,
               time_add(machine.now, choose_exponential(thread->use.load->idle_ns)));
}

void load_rest(struct thread *thread)
{
    placement_leave(thread);
    sleep_until_busy(thread);
}

/* The load was there before the run, which meets it at any point of its cycle and of its turn. */
static void start_thread(struct thread *thread)
{
    const struct load_spec *spec = thread->use.load;
    if (spec->idle_ns &&
        choose_between(1, time_add(spec->busy_ns, spec->idle_ns)) > spec->busy_ns) {
        sleep_until_busy(thread);
        return;
    }
    become_busy(&thread->alarm);
    if (thread->cpu->head == thread) {
        thread->use.turn_left_ns = choose_between(1, thread->use.turn_left_ns);
        cpu_plan(thread->cpu);
    }
}

void load_start(const struct load_spec *spec)
{
    uint32_t index = host_find(spec->host);
    struct host *host = host_get(index == NO_HOST ? 0 : index, NULL);
    for (uint32_t i = 0; i < spec->threads; i++) {
        struct thread *thread = engine_allocate(sizeof *thread);
        thread->use.load = spec;
        thread->host = host;
        thread->use.yielding = spec->yields;
        thread->alarm.ring = become_busy;
        start_thread(thread);
    }
}
