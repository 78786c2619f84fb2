#include "engine/run/children.h"

#include "engine/memory/address_space.h"
#include "engine/memory/models/model.h"
#include "engine/processes.h"
#include "engine/run/runner.h"
#include "engine/run/threads.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/verdict.h"
#include "engine/steps/stepping.h"

#include <stdio.h>
#include <string.h>

static bool has_crashed;

bool children_have_crashed(void)
{
    return has_crashed;
}

_Noreturn static void end_running_process(int status)
{
    struct thread *thread = machine.current;
    if (machine.access_pending)
        step_finish_access();
    runner_end_process(thread->process, status);
    dispatch(thread);
    __builtin_unreachable();
}

static void child_failed(enum verdict verdict, int status, const char *message,
                         const struct evidence *evidence)
{
    enum { EXIT_STATUS_MASK = 0xFF };
    struct process_info *info = &machine.current->process->info;
    info->verdict = verdict;
    info->message = engine_copy_text(message);
    info->failed_thread = machine.current->step.thread;
    if (evidence)
        info->stack = evidence->stack;
    has_crashed |= verdict != VERDICT_EXIT_STATUS;
    /* While the verdict stands, the observer keeps away from memory that may have faulted. */
    if (machine.access_pending)
        step_finish_access();
    verdict_reset();
    end_running_process(status < 0 && status > -NSIG ? status : status & EXIT_STATUS_MASK);
}

static void return_in_child(uintptr_t result, uintptr_t sp)
{
    struct thread *thread = machine.current;
    uintptr_t first_sp = thread->stack->first_sp;
    thread->crossing.guest_sp = first_sp;
    machine.spec->guests->returned_in_child(result, sp == first_sp - RED_ZONE_BYTES);
}

void children_begin_run(void)
{
    has_crashed = false;
    verdict_on_child_failure(child_failed);
    gate_on_inherited_return = return_in_child;
}

/* "child 2", and its first is "child 2.1". */
static const char *name_child(struct process *parent)
{
    char name[256];
    uint32_t number = ++parent->children_made;
    if (parent->lineage)
        snprintf(name, sizeof name, "%s.%u", parent->lineage, number);
    else if (machine.spec->case_count > 1 || machine.spec->cases->process_count > 1)
        snprintf(name, sizeof name, "%s's child %u", parent->spec->name, number);
    else
        snprintf(name, sizeof name, "child %u", number);
    return engine_copy_text(name);
}

uint32_t engine_process_create(void (*start)(void *argument), void *argument)
{
    struct thread *parent = step_announce(STEP_SPAWN, 0, 0, ORDER_RELAXED);
    spin_progress(parent);
    step_offer(parent, machine.scheduler.cost_ns(parent->host, HOST_THREAD_START_COST));
    step_commit(parent, 0);
    model_drain(parent);
    observe_step(parent, 0, machine.threads.count, 0);

    struct process *child = runner_add_process(parent->process->test_case, parent->process->spec);
    child->is_child = true;
    child->forked_by = parent->process;
    child->info.name = child->lineage = name_child(parent->process);
    child->info.parent = parent->process->index;
    child->info.started_ns = machine.now;
    thread_resume(thread_create(child, host_get(parent->host->index, child), parent, start,
                                argument, (struct stack_request){0}));
    return child->index;
}

uint32_t engine_process_main_thread(uint32_t process)
{
    return runner_process(process)->main_thread->step.thread;
}

void engine_process_rename(uint32_t index, const char *path)
{
    struct process *process = runner_process(index);
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    char name[512];
    snprintf(name, sizeof name, "%s (%s)",
             process->lineage ? process->lineage : process->spec->name, file);
    process->info.name = engine_copy_text(name);
}

void engine_process_copy_into(uint32_t index)
{
    struct thread *parent = machine.current;
    struct process *process = runner_process(index);
    struct thread *child = process->main_thread;
    process->info.image_path = parent->process->info.image_path;
    process->info.image_base = parent->process->info.image_base;
    process->info.image_size = parent->process->info.image_size;
    address_space_fork(parent, child);

    memcpy(child->crossing.preserved, parent->crossing.preserved, sizeof child->crossing.preserved);
    child->crossing.guest_sp = parent->crossing.guest_sp;
    child->crossing.engine_sp = (uintptr_t)child->engine_stack;
    child->crossing.attention.traps_calls = parent->crossing.attention.traps_calls;
    child->steps->stack_visited = parent->stack->lent || machine.is_exact;
    child->spin->locks = parent->spin->locks;
    child->entry = parent->entry;
}

void engine_process_replace_by(uint32_t index, const char *path)
{
    struct process *old = machine.current->process, *process = runner_process(index);
    process->is_child = old->is_child;
    process->forked_by = old->forked_by;
    process->lineage = old->lineage;
    process->children_made = old->children_made - 1;
    engine_process_rename(index, path);
    old->replacement = process;
    old->info.replaced = true;
    end_running_process(0);
}

void engine_process_die(int signal)
{
    machine.current->process->info.killed = true;
    end_running_process(-signal);
}

int engine_process_status(uint32_t process)
{
    return runner_process(process)->info.status;
}

void engine_process_acquire(uint32_t process)
{
    for (struct thread *thread = runner_process(process)->threads; thread;
         thread = thread->next_in_process) {
        model_drain(thread);
        order_acquire(machine.current, &thread->order->ended);
    }
}

int64_t engine_process_cpu_time(uint32_t process)
{
    int64_t total_ns = 0;
    for (const struct thread *thread = runner_process(process)->threads; thread;
         thread = thread->next_in_process)
        total_ns += machine.scheduler.cpu_time_ns(thread);
    return total_ns;
}

bool engine_thread_sleeps(uint32_t thread)
{
    enum thread_state state = machine_thread(thread)->state;
    return state == THREAD_BLOCKED || state == THREAD_ASLEEP;
}
