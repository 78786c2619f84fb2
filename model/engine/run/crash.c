#include "engine/run/crash.h"

#include "engine/base/space.h"
#include "engine/schedule/gate.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/observe.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/verdict.h"
#include "engine/steps/stepping.h"
#include "engine/wait/memory_hash.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

enum {
    SIGNAL_STACK_BYTES = 512 << 10,
    MESSAGE_BYTES = 256,
    TICK_US = 5000,
    STEPLESS_TICKS_MAX = 3 * 1000000 / TICK_US,
};

static const struct {
    int number;
    const char *name;
} faults[] = {
    {SIGSEGV, "a segmentation fault"},  {SIGBUS, "a bus error"}, {SIGFPE, "an arithmetic fault"},
    {SIGILL, "an illegal instruction"}, {SIGTRAP, "a trap"},
};
enum { FAULT_COUNT = sizeof faults / sizeof *faults };

static struct sigaction earlier_actions[FAULT_COUNT];
static bool handlers_set, timer_set;

static struct evidence interrupted_at(struct interrupted at, const char *role)
{
    const struct thread *thread = machine.current;

    struct evidence evidence = {
        .role = role, .thread = thread->step.thread, .step_index = machine.steps};
    if (is_guest_code(at.pc))
        gate_backtrace_from(thread, at.pc + 1, at.frame, &evidence.stack);
    else if (at.sp >= thread->stack->begin &&
             at.sp < thread->stack->end) /* it called a bad pointer */
        gate_backtrace_from(thread, *(const uintptr_t *)at.sp, at.frame, &evidence.stack);
    else
        gate_backtrace(thread, &evidence.stack);
    return evidence;
}

/* Guest code that a real signal has caught between two calls, and that is to make one now. */
struct detour {
    struct crossing crossing;
    siginfo_t info;
    char message[MESSAGE_BYTES];
};

/* Gives room for the detour on the thread's engine stack, from which `function` goes on. */
static struct detour *make_detour(void *context, bool overflowed, void (*function)(void *detour))
{
    struct thread *thread = machine.current;
    struct interrupted at = arch_interrupted(context);
    bool in_engine = at.sp - ENGINE_STACKS_BEGIN < STACKS_BEGIN - ENGINE_STACKS_BEGIN;
    uintptr_t top = in_engine ? at.sp - RED_ZONE_BYTES : thread->crossing.engine_sp;
    struct detour *detour = (struct detour *)top - 1;
    detour->crossing = thread->crossing;
    if (!in_engine) {
        /* After an overflow the code cannot go on, so any word serves for the return address. */
        uintptr_t sp = overflowed ? thread->stack->begin : at.sp - RED_ZONE_BYTES - sizeof sp;
        *(uintptr_t *)sp = at.pc + 1;
        thread->crossing.guest_sp = sp;
        thread->crossing.slot = 0;
        arch_copy_preserved(context, &thread->crossing);
    }
    arch_call_after_signal(context, (uintptr_t)detour, function, detour);
    return detour;
}

static void run_fault_handler(void *argument)
{
    struct detour *detour = argument;
    struct thread *thread = machine.current;
    struct step step = thread->step;
    machine.spec->guests->faulted(&detour->info, detour->message);
    step.ordinal = thread->step.ordinal;
    thread->step = step;
    detour->crossing.attention = thread->crossing.attention;
    thread->crossing = detour->crossing;
}

static void compute_for_ever(void *unused)
{
    (void)unused;
    engine_compute(TIME_NEVER);
}

static size_t fault_index(int number)
{
    size_t index = 0;
    while (faults[index].number != number)
        index++;
    return index;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    memory_hash_catch_fault();
    if (number == SIGSEGV && info->si_code > 0 && stack_grow((uintptr_t)info->si_addr))
        return;
    struct thread *thread = machine.current;
    if (!thread || !thread->stack || info->si_code <= 0) {
        sigaction(number, &earlier_actions[fault_index(number)], NULL);
        raise(number);
        return;
    }
    struct evidence evidence = interrupted_at(arch_interrupted(context), "crashed");
    if (number == SIGSEGV || number == SIGBUS)
        evidence.address = (uintptr_t)info->si_addr;
    const struct guest_layer *guests = machine.spec->guests;
    if (evidence.address && guests->is_freed_code && guests->is_freed_code(evidence.address)) {
        evidence.role = "runs";
        guests->explain_freed(evidence.address);
        verdict_fail_at(VERDICT_USE_AFTER_FREE, -number, &evidence,
                        "%s runs in a library that has been closed", thread_name(thread));
    }
    bool overflowed =
        stack_at(evidence.address) == thread->stack && evidence.address < thread->stack->begin;
    if (overflowed && thread->stack->capped)
        verdict_fail_at(VERDICT_LIMIT, 1, &evidence,
                        "%s needs more than the %zu MiB of stack that a5des can give",
                        thread_name(thread), thread->stack_bytes >> 20);
    if (number == SIGSEGV && guests->classify_fault)
        info->si_signo = number = guests->classify_fault(evidence.address, overflowed);
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s crashed with %s%s", thread_name(thread),
             faults[fault_index(number)].name, overflowed ? ": its stack has overflowed" : "");
    if (!guests->catches_fault || !guests->catches_fault(number, overflowed))
        verdict_fail_at(VERDICT_CRASH, -number, &evidence, "%s", message);
    /* The access has not happened, and the observer must not look at its memory. */
    observe_forget_value();
    struct detour *detour = make_detour(context, overflowed, run_fault_handler);
    detour->info = *info;
    memcpy(detour->message, message, sizeof message);
}

static void on_cpu_tick(int number, siginfo_t *info, void *context)
{
    static uint64_t steps, digest;
    static int stepless_ticks;
    (void)number;
    (void)info;
    bool must_stop = step_must_stop();
    if (must_stop)
        step_alarm_at = 0;
    if (!machine.current || steps != machine.steps || digest != machine.digest) {
        steps = machine.steps;
        digest = machine.digest;
        stepless_ticks = 0;
        return;
    }
    struct interrupted at = arch_interrupted(context);
    if (must_stop && is_guest_code(at.pc)) {
        struct evidence evidence = interrupted_at(at, "runs");
        verdict_note_limit(LIMIT_TIME_BUDGET);
        verdict_fail_at(VERDICT_LIMIT, STATUS_TIMED_OUT, &evidence, STOPPED_MESSAGE);
    }
    /* Library code may hold a lock or the heap, so it is given much longer to come back. */
    int limit = is_guest_code(at.pc) ? STEPLESS_TICKS_MAX : 4 * STEPLESS_TICKS_MAX;
    /* An optimiser makes that of a wait on a plain flag. Nothing is gained by watching longer. */
    bool jumps_to_itself = is_guest_code(at.pc) && arch_jumps_to_itself(at.pc);
    if (++stepless_ticks < limit && !jumps_to_itself)
        return;
    stepless_ticks = 0;
    const struct guest_layer *guests = machine.spec->guests;
    if (jumps_to_itself && guests->expects_interrupt && guests->expects_interrupt()) {
        make_detour(context, false, compute_for_ever);
        return;
    }
    struct evidence evidence = interrupted_at(at, "loops");
    verdict_note_limit(LIMIT_STEPLESS_LOOP);
    verdict_fail_at(VERDICT_LIMIT, STATUS_TIMED_OUT, &evidence,
                    "%s loops without touching shared memory; a wait on a plain "
                    "variable compiles to such a loop, so make the variable atomic",
                    thread_name(machine.current));
}

static void forget_timer(void)
{
    timer_set = false;
}

/* The handlers leave by switching contexts, so they must block no signal. */
static void set_handlers(void)
{
    static _Alignas(16) char stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < FAULT_COUNT; i++)
        sigaction(faults[i].number, &action, &earlier_actions[i]);
    action.sa_sigaction = on_cpu_tick;
    sigaction(SIGVTALRM, &action, NULL);
    pthread_atfork(NULL, NULL, forget_timer);
    handlers_set = true;
}

void crash_guard(void)
{
    if (timer_set)
        return;
    if (!handlers_set)
        set_handlers();
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{.tv_usec = TICK_US}, {.tv_usec = TICK_US}},
              NULL);
    timer_set = true;
}
