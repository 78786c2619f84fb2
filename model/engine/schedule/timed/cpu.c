#include "engine/schedule/timed/cpu.h"

#include "engine/base/time_math.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/observe.h"
#include "engine/schedule/timed/quota.h"

struct cpu *running_cpu;

static int64_t turn_length(const struct thread *thread)
{
    const int64_t *property = thread->host->property;
    if (thread->use.yielding)
        return property[HOST_YIELD_COST];
    if (thread->use.demoted)
        return time_scale(property[HOST_TIME_SLICE], property[HOST_DEMOTED_SHARE]);
    return property[HOST_TIME_SLICE];
}

static void spend(struct cpu *cpu, struct thread *thread, int64_t span)
{
    thread->use.cpu_ns += span;
    cpu->busy_ns += span;
    cpu->time += span;
}

static void work(struct cpu *cpu, struct thread *thread, int64_t span)
{
    spend(cpu, thread, span);
    if (thread->use.work_left_ns != TIME_NEVER)
        thread->use.work_left_ns -= span;
}

static void rotate(struct cpu *cpu)
{
    cpu->head->use.turn_left_ns = turn_length(cpu->head);
    cpu->head = cpu->head->use.next;
}

/* Every thread burns, and has a whole turn ahead. Leaves the rotation in which one finishes. */
static void skip_rotations(struct cpu *cpu, int64_t service)
{
    int64_t rotation = 0, count = TIME_NEVER;
    struct thread *thread = cpu->head;
    do {
        rotation += thread->use.turn_left_ns;
        if (thread->use.work_left_ns != TIME_NEVER)
            count = time_min(count, (thread->use.work_left_ns - 1) / thread->use.turn_left_ns);
        thread = thread->use.next;
    } while (thread != cpu->head);

    count = time_min(count, (service - cpu->time) / rotation);
    if (count == 0)
        return;
    do {
        work(cpu, thread, count * thread->use.turn_left_ns);
        thread = thread->use.next;
    } while (thread != cpu->head);
}

void cpu_advance(struct cpu *cpu, int64_t service)
{
    for (uint32_t turns = 0; cpu->head && cpu->head->use.work_left_ns; turns++) {
        if (turns == cpu->count)
            skip_rotations(cpu, time_max(service, cpu->time));
        struct thread *thread = cpu->head;
        int64_t span = time_min(time_min(thread->use.turn_left_ns, thread->use.work_left_ns),
                                time_max(0, service - cpu->time));
        work(cpu, thread, span);
        thread->use.turn_left_ns -= span;
        if (thread->use.turn_left_ns || !thread->use.work_left_ns)
            return;
        rotate(cpu);
    }
}

void cpu_catch_up(struct cpu *cpu)
{
    /* A profile stops the CPU so often that a cost which runs past a stop must be paid in full. */
    int64_t service = cpu == running_cpu && cpu->host->profile ? machine.now - cpu->stood_ns
                                                               : service_now(cpu->host);
    if (!cpu->head) {
        cpu->time = time_max(cpu->time, service);
    } else if (cpu != running_cpu) {
        cpu_advance(cpu, service);
    } else if (service > cpu->time) {
        cpu->head->use.turn_left_ns =
            time_max(0, cpu->head->use.turn_left_ns - (service - cpu->time));
        spend(cpu, cpu->head, service - cpu->time);
    }
}

/* No thread finishes in the first rotation, which ends at `start`. */
static int64_t first_finish_after(const struct cpu *cpu, int64_t start, int64_t rotation)
{
    int64_t first = TIME_NEVER;
    const struct thread *thread = cpu->head;
    do {
        int64_t turn = turn_length(thread);
        if (thread->use.work_left_ns != TIME_NEVER) {
            int64_t left = thread->use.work_left_ns - thread->use.turn_left_ns;
            int64_t whole_turns = (left - 1) / turn;
            first = time_min(first, time_add(time_multiply(whole_turns, rotation),
                                             start + (left - whole_turns * turn)));
        }
        start += turn;
        thread = thread->use.next;
    } while (thread != cpu->head);
    return first;
}

static int64_t next_code(const struct cpu *cpu)
{
    const struct thread *thread = cpu->head;
    if (!thread)
        return TIME_NEVER;
    int64_t time = cpu->time, rotation = 0;
    bool any_finishes = false;
    do {
        if (thread->use.work_left_ns <= thread->use.turn_left_ns)
            return time + thread->use.work_left_ns;
        any_finishes |= thread->use.work_left_ns != TIME_NEVER;
        time += thread->use.turn_left_ns;
        rotation += turn_length(thread);
        thread = thread->use.next;
    } while (thread != cpu->head);
    return any_finishes ? first_finish_after(cpu, time, rotation) : TIME_NEVER;
}

void cpu_plan(struct cpu *cpu)
{
    if (cpu == running_cpu)
        return;
    cpu->due = next_code(cpu);
    agenda_set(&cpu->alarm, quota_time_of(cpu->host, cpu->due));
}

/* The quota runs out sooner or later with the number of busy CPUs, which moves all their alarms. */
static void set_busy_cpus(struct host *host, uint32_t count)
{
    if (!host->quota_ns) {
        host->busy_cpus = count;
        return;
    }
    quota_close_books(host);
    host->busy_cpus = count;
    for (struct cpu *cpu = host->cpus; cpu < host->cpus + host->cpu_count; cpu++)
        if (cpu->alarm.place)
            agenda_set(&cpu->alarm, quota_time_of(host, cpu->due));
    if (running_cpu && running_cpu->host == host)
        horizon.time_ns = time_min(horizon.time_ns, quota_next_stop(host, machine.now));
}

static void link_before(struct thread *thread, struct thread *next)
{
    thread->use.next = next;
    thread->use.previous = next->use.previous;
    next->use.previous->use.next = thread;
    next->use.previous = thread;
}

static struct thread *queued_at(const struct cpu *cpu, uint32_t place)
{
    struct thread *thread = cpu->head;
    bool forwards = place <= cpu->count / 2;
    for (uint32_t steps = forwards ? place : cpu->count - place; steps; steps--)
        thread = forwards ? thread->use.next : thread->use.previous;
    return thread;
}

void cpu_insert(struct cpu *cpu, struct thread *thread, uint32_t ahead)
{
    cpu_catch_up(cpu);
    thread->cpu = thread->use.last_cpu = cpu;
    thread->use.turn_left_ns = turn_length(thread);
    if (!cpu->head) {
        cpu->head = thread->use.next = thread->use.previous = thread;
        set_busy_cpus(cpu->host, cpu->host->busy_cpus + 1);
    } else {
        link_before(thread, queued_at(cpu, ahead));
        if (!ahead)
            cpu->head = thread;
    }
    cpu->count++;
    cpu->host->runnable++;
    observe_run_queue(cpu);
    cpu_plan(cpu);
}

void cpu_remove(struct thread *thread)
{
    struct cpu *cpu = thread->cpu;
    cpu_catch_up(cpu);
    if (cpu == running_cpu && cpu->head == thread)
        running_cpu = NULL;
    thread->cpu = NULL;
    thread->use.previous->use.next = thread->use.next;
    thread->use.next->use.previous = thread->use.previous;
    if (cpu->head == thread)
        cpu->head = thread->use.next;
    cpu->host->runnable--;
    if (--cpu->count == 0) {
        cpu->head = NULL;
        set_busy_cpus(cpu->host, cpu->host->busy_cpus - 1);
    }
    observe_run_queue(cpu);
    cpu_plan(cpu);
}

void cpu_review_priority(struct thread *thread)
{
    int64_t limit_ns = thread->host->property[HOST_DEMOTE_AFTER];
    thread->use.demoted = limit_ns && thread->use.cpu_ns - thread->use.cpu_ns_at_wake > limit_ns;
}

void cpu_end_turn(struct cpu *cpu)
{
    cpu_review_priority(cpu->head);
    rotate(cpu);
}

void cpu_withhold(struct cpu *cpu, int64_t duration_ns)
{
    cpu_catch_up(cpu);
    cpu->time += duration_ns;
    cpu_plan(cpu);
}

/* Linux ends a slice only at a tick, and its CPUs tick together. Whole slices then stay in step. */
static int64_t turn_to_nearest_tick(const struct cpu *cpu, int64_t turn_ns)
{
    int64_t tick_ns = cpu->host->property[HOST_TIME_SLICE];
    int64_t end = (cpu->time + turn_ns + tick_ns / 2) / tick_ns * tick_ns;
    return time_max(0, end - cpu->time);
}

void cpu_burn(struct thread *thread, int64_t work_ns, bool yields)
{
    cpu_catch_up(thread->cpu);
    cpu_review_priority(thread);
    thread->use.work_left_ns = work_ns;
    thread->use.yielding = yields;
    thread->use.turn_left_ns = time_min(thread->use.turn_left_ns, turn_length(thread));
    if (thread->cpu->count > 1 && !yields && !thread->use.demoted)
        thread->use.turn_left_ns = turn_to_nearest_tick(thread->cpu, thread->use.turn_left_ns);
}

void cpu_stop_yielding(struct thread *thread)
{
    if (thread->use.yielding) {
        thread->use.yielding = false;
        thread->use.turn_left_ns = turn_length(thread);
    }
}

void cpu_rouse(struct thread *thread)
{
    struct cpu *cpu = thread->cpu;
    cpu_catch_up(cpu);
    cpu_stop_yielding(thread);
    /* On the CPU it sees the news after the memory's latency; in the queue, with its turn. */
    int64_t latency_ns = thread->host->property[HOST_MEMORY_LATENCY];
    int64_t delay_ns = thread == cpu->head ? latency_ns / 2 + noise_below(latency_ns) : 0;
    thread->use.work_left_ns = time_min(thread->use.work_left_ns, delay_ns);
    cpu_plan(cpu);
}
