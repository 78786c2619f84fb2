#include "engine/run/threads.h"

#include "engine/memory/address_space.h"
#include "engine/memory/cache.h"
#include "engine/memory/models/model.h"
#include "engine/run/runner.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/observe.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/transfers.h"
#include "engine/schedule/verdict.h"
#include "engine/steps/stepping.h"

/* One allocation holds what each part keeps for a thread. */
struct whole_thread {
    struct thread thread;
    struct thread_steps steps;
    struct thread_order order;
    struct spin spin;
};

static uint32_t live_threads;

void threads_reset(void)
{
    live_threads = 0;
}

static struct thread *allocate_thread(void)
{
    struct whole_thread *whole = engine_allocate(sizeof *whole);
    whole->thread.steps = &whole->steps;
    whole->thread.order = &whole->order;
    whole->thread.spin = &whole->spin;
    whole->spin.thread = &whole->thread;
    return &whole->thread;
}

static void thread_main(void)
{
    struct thread *thread = CONTAINER_OF(gate_crossing, struct thread, crossing);
    machine.current = thread;
    step_commit(thread, 0);
    observe_step(thread, 0, thread->parent, thread->order->spawned_at);
    thread->start(thread->argument);
    engine_thread_exit();
}

static void check_thread_limits(void)
{
    if (live_threads == ENGINE_LIVE_THREADS_MAX)
        verdict_end(VERDICT_LIMIT, 1, "more than %d threads at once", ENGINE_LIVE_THREADS_MAX);
    if (machine.threads.count == ENGINE_THREADS_MAX)
        verdict_end(VERDICT_LIMIT, 1, "more than %d threads in one run", ENGINE_THREADS_MAX);
}

struct thread *thread_create(struct process *process, struct host *host, struct thread *parent,
                             void (*start)(void *argument), void *argument,
                             struct stack_request stack)
{
    check_thread_limits();
    struct thread *thread = allocate_thread();
    thread->stack = stack_take(thread, stack);
    thread->stack_begin = thread->stack->begin;
    thread->stack_bytes = thread->stack->end - thread->stack->begin;
    thread->stack_low = thread->crossing.guest_sp = thread->stack->first_sp;
    /* We are not told when others reach memory that the guest gave for a stack. */
    thread->steps->stack_visited = thread->stack->lent || machine.is_exact;
    thread->crossing.attention.is_tracked = machine.strategy.tracker != NULL;
    thread->engine_stack = engine_stack_take();
    thread->context = context_create(thread->engine_stack, thread_main);
    if (parent)
        context_inherit_mode(thread->context);
    thread->step.thread = machine.threads.count;
    thread->parent = parent ? parent->step.thread : NO_THREAD;
    thread->start = start;
    thread->argument = argument;
    thread->host = host;
    thread->step_ns = host->step_ns;
    thread->use.affinity = parent && parent->host == host ? parent->use.affinity : NULL;
    thread->alarm.ring = thread_ring;
    thread->account.started_ns = thread->account.state_since_ns = machine.now;
    thread->account.ended_ns = TIME_NEVER;
    thread->state = THREAD_BLOCKED;

    thread->process = process;
    thread->number = process->threads_started++;
    thread->next_in_process = process->threads;
    process->threads = thread;
    if (!process->main_thread)
        process->main_thread = thread;
    process->live_threads++;
    process->test_case->live_threads++;
    live_threads++;
    *VECTOR_PUSH(machine.threads) = thread;
    order_begin_thread(thread, parent);

    if (machine.strategy.spawned)
        machine.strategy.spawned(machine.strategy.self, thread->parent, thread->step.thread);
    thread->suspended = true;
    return thread;
}

static void give_up_stack(struct thread *thread)
{
    struct stack *stack = thread->stack;
    if (!stack)
        return;
    if (!address_space_leave_stack(thread)) {
        stack_give_back(stack, thread->stack_low - RED_ZONE_BYTES);
        if (stack->dead_low && !thread->process->ended)
            shadow_mark_freed(stack->dead_low, stack->top - stack->dead_low);
    }
    thread->stack = NULL;
}

void threads_end_all(struct process *process)
{
    for (struct thread *thread = process->threads; thread; thread = thread->next_in_process) {
        buffers_drain_in_order(thread);
        if (thread->state != THREAD_ENDED)
            thread_end(thread);
        give_up_stack(thread);
    }
}

void thread_end(struct thread *thread)
{
    spin_stop_watching(thread);
    wait_list_remove(thread);
    transfer_cancel(thread);
    agenda_cancel(&thread->alarm);
    machine.scheduler.remove(thread);
    thread->suspended = false;
    thread->suspension.what = NULL;
    thread_set_can_progress_alone(thread, false);
    thread_set_state(thread, THREAD_ENDED);
    thread->account.ended_ns = thread->account.state_since_ns;
    thread->process->live_threads--;
    thread->process->test_case->live_threads--;
    live_threads--;
    order_end_thread(thread);
    /* As on Linux, the first thread's stack lasts as long as its process. */
    if (thread != thread->process->main_thread)
        give_up_stack(thread);
    if (!dispatch_stands_on(thread))
        thread_release(thread);
}

uint32_t engine_spawn(void (*start)(void *argument), void *argument, uintptr_t entry,
                      const char *host_name, struct stack_request stack)
{
    struct thread *parent = machine.current;
    uint32_t index = host_find(host_name);
    struct host *host = index == NO_HOST ? parent->host : host_get(index, parent->process);
    step_announce(STEP_SPAWN, 0, 0, ORDER_RELAXED);
    spin_progress(parent);
    step_offer(parent, machine.scheduler.cost_ns(host, HOST_THREAD_START_COST));
    step_commit(parent, 0);
    model_drain(parent);
    observe_step(parent, 0, machine.threads.count, 0);
    struct thread *child = thread_create(parent->process, host, parent, start, argument, stack);
    child->entry = entry;
    parent->steps->stack_accesses = 0;
    thread_resume(child);
    return child->step.thread;
}

void thread_exit(struct thread *thread, enum host_property cost)
{
    struct cpu *cpu = thread->cpu;
    thread_end(thread);
    if (cpu && !thread->host->property[HOST_DEDICATED])
        cpu_withhold(cpu, machine.scheduler.cost_ns(thread->host, cost));
}

static void track_end(const struct thread *thread)
{
    track(RESOURCE_THREAD_END, USE_ADD, thread->step.thread);
    if (thread->steps->has_had_visitor)
        TRACK(used, &(struct use){.kind = USE_WRITE,
                                  .address = thread->stack_begin,
                                  .size = thread->stack_bytes});
}

void engine_thread_exit(void)
{
    struct thread *thread = machine.current;
    engine_step(STEP_EXIT, NULL);
    track_end(thread);
    cache_end_thread(thread);
    while (thread->joiners.first)
        thread_wake(thread->joiners.first, 0);
    thread_exit(thread, HOST_THREAD_END_COST);
    if (!thread->process->live_threads)
        runner_end_process(thread->process, 0);
    dispatch(thread);
    __builtin_unreachable();
}

bool engine_join(uint32_t id, int64_t deadline_ns)
{
    struct thread *target = machine_thread(id);
    struct thread *thread = step_announce(STEP_JOIN, 0, 0, ORDER_RELAXED);
    spin_progress(thread);
    bool may_fail = deadline_ns != TIME_NEVER;
    track(RESOURCE_THREAD_END, may_fail ? USE_READ : USE_ARRIVE, id);
    if (may_fail && deadline_ns)
        track(RESOURCE_TIMERS, USE_READ, 0);
    if (!machine.scheduler.skips_futile_turns || target->state == THREAD_ENDED ||
        deadline_ns <= machine.now)
        step_offer(thread, step_call_cost(thread));
    struct suspension wait = {.state = THREAD_BLOCKED,
                              .what = "join",
                              .deadline_ns = deadline_ns,
                              .list = &target->joiners,
                              .awaited = id};
    while (target->state != THREAD_ENDED && deadline_ns > machine.now &&
           step_wait(thread, &wait) == WAIT_INTERRUPTED && !step_interrupt_wait(thread))
        continue;
    step_commit(thread, id);
    track(RESOURCE_THREAD_END, may_fail ? USE_READ : USE_AWAIT, id);
    bool ended = target->state == THREAD_ENDED;
    observe_step(thread, ended, id, ended ? target->order->ended.epoch : 0);
    if (ended) {
        model_drain(target);
        order_join(thread, target);
    }
    return ended;
}

void engine_detach(uint32_t id)
{
    order_detach(machine_thread(id));
}

uint32_t engine_thread_count(void)
{
    return machine.threads.count;
}

bool engine_on_thread(void)
{
    return machine.current != NULL;
}

uint32_t engine_thread(void)
{
    return machine.current->step.thread;
}

void engine_thread_stack(uint32_t id, uintptr_t *begin, uintptr_t *end)
{
    const struct thread *thread = machine_thread(id);
    *begin = thread->stack_begin;
    *end = thread->stack_begin + thread->stack_bytes;
}

void **engine_thread_data(void)
{
    return &machine.current->data;
}
