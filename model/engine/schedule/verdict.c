#include "engine/schedule/verdict.h"

#include "engine/schedule/dispatch.h"
#include "engine/schedule/gate.h"
#include "engine/schedule/observe.h"
#include "engine/schedule/stack.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include <string.h>

enum { MESSAGE_BYTES = 1024 };

static char message[MESSAGE_BYTES];
static struct {
    enum verdict verdict;
    enum limit_kind limit;
    int status;
    uint32_t failed_thread, evidence_count;
} outcome;
static struct evidence exhibits[EVIDENCE_MAX];
static child_failure_handler on_child_failure;

void verdict_reset(void)
{
    outcome = (__typeof__(outcome)){.failed_thread = NO_THREAD};
}

enum verdict verdict_so_far(void)
{
    return outcome.verdict;
}

void verdict_fill_result(struct run_result *result)
{
    result->verdict = outcome.verdict;
    result->limit = outcome.limit;
    result->status = outcome.status;
    result->message = outcome.verdict == VERDICT_PASS ? "" : message;
    result->failed_thread = outcome.failed_thread;
    result->evidence_count = outcome.evidence_count;
    memcpy(result->evidence, exhibits, outcome.evidence_count * sizeof *exhibits);
}

void verdict_note_limit(enum limit_kind limit)
{
    outcome.limit = limit;
}

#define FORMAT_MESSAGE(format)                                                                     \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(message, sizeof message, format, arguments);                                     \
        va_end(arguments);                                                                         \
    } while (0)

void verdict_on_child_failure(child_failure_handler handler)
{
    on_child_failure = handler;
}

/* What the kernel would tell only its parent. Our own findings end the run in any process. */
static bool ends_only_a_child(enum verdict verdict)
{
    const struct process *process = machine.current ? machine.current->process : NULL;
    return process && process->is_child && !process->ended &&
           (verdict == VERDICT_ASSERTION || verdict == VERDICT_CRASH ||
            verdict == VERDICT_EXIT_STATUS || verdict == VERDICT_RUNTIME_ERROR ||
            verdict == VERDICT_WRONG_RESULT);
}

static _Noreturn void finish(enum verdict verdict, int status, const struct evidence *first)
{
    outcome.verdict = verdict;
    outcome.status = status;
    outcome.failed_thread = first ? first->thread : NO_THREAD;
    if (first) {
        outcome.evidence_count += outcome.evidence_count < EVIDENCE_MAX;
        memmove(exhibits + 1, exhibits, (outcome.evidence_count - 1) * sizeof *exhibits);
        exhibits[0] = *first;
    }
    if (ends_only_a_child(verdict))
        on_child_failure(verdict, status, message, first);
    if (verdict != VERDICT_PASS)
        engine_debug_break();
    dispatch_end_run();
}

void engine_add_evidence(const struct evidence *evidence)
{
    if (outcome.evidence_count < EVIDENCE_MAX)
        exhibits[outcome.evidence_count++] = *evidence;
}

struct evidence verdict_evidence(const struct thread *thread, const char *role)
{
    struct evidence evidence = {
        .role = role, .thread = thread->step.thread, .step_index = machine.steps};
    gate_backtrace(thread, &evidence.stack);
    return evidence;
}

void verdict_pass(void)
{
    finish(VERDICT_PASS, 0, NULL);
}

void verdict_end(enum verdict verdict, int status, const char *format, ...)
{
    FORMAT_MESSAGE(format);
    finish(verdict, status, NULL);
}

void verdict_fail_at(enum verdict verdict, int status, const struct evidence *evidence,
                     const char *format, ...)
{
    FORMAT_MESSAGE(format);
    finish(verdict, status, evidence);
}

void verdict_fail_step(enum verdict verdict, int status, const char *format, ...)
{
    FORMAT_MESSAGE(format);
    const struct step *step = &machine.current->step;
    struct evidence evidence = verdict_evidence(machine.current, step_kind_name(step->kind));
    evidence.address = step->address;
    evidence.size = step->size;
    finish(verdict, status, &evidence);
}

void verdict_wild_object(uintptr_t address)
{
    machine.current->step.address = address;
    verdict_fail_step(VERDICT_CRASH, -SIGSEGV, "%s uses a lock or the like at an invalid address",
                      thread_name(machine.current));
}

static _Noreturn void fail_here(enum verdict verdict, int status)
{
    struct thread *thread = machine.current;
    if (!thread)
        finish(verdict, status, NULL);
    engine_progress(); /* so that a wait which it has just given up is noted */
    struct evidence evidence = verdict_evidence(thread, "failed");
    finish(verdict, status, &evidence);
}

void engine_fail(enum verdict verdict, int status, const char *format, ...)
{
    FORMAT_MESSAGE(format);
    fail_here(verdict, status);
}

void engine_fail_on(enum verdict verdict, const void *object, const char *action)
{
    struct evidence evidence = verdict_evidence(machine.current, "misuses");
    evidence.address = (uintptr_t)object;
    verdict_fail_at(verdict, -SIGABRT, &evidence, "%s %s", thread_title(machine.current), action);
}

void engine_reach_limit(enum limit_kind limit, int status, const char *format, ...)
{
    FORMAT_MESSAGE(format);
    outcome.limit = limit;
    fail_here(VERDICT_LIMIT, status);
}

/* The step ends before its effect, where the observer would have been told. */
static void refuse_step(uintptr_t address, uintptr_t block)
{
    struct thread *thread = machine.current;
    if (machine.spec->guests->explain_freed)
        machine.spec->guests->explain_freed(block);
    if (thread->step.address == address && machine.observer)
        observe_refused_step(thread);
    thread->step.address = address;
}

void verdict_use_after_free(uintptr_t address)
{
    const char *name = thread_title(machine.current);
    const struct stack *stack = stack_at(address);
    refuse_step(address, address);
    if (stack)
        verdict_fail_step(VERDICT_USE_AFTER_FREE, -SIGSEGV,
                          "%s uses the stack of %s, which has ended", name,
                          thread_title(stack->owner));
    verdict_fail_step(VERDICT_USE_AFTER_FREE, -SIGSEGV, "%s uses memory that has been freed", name);
}

void verdict_out_of_bounds(struct extent block)
{
    const struct step *step = &machine.current->step;
    const char *name = thread_title(machine.current);
    const char *verb = !step->size ? "uses" : step_writes(step->kind) ? "writes" : "reads";
    refuse_step(step->address, block.begin);
    if (!block.begin)
        verdict_fail_step(VERDICT_OUT_OF_BOUNDS, -SIGSEGV, "%s %s the heap outside any block", name,
                          verb);
    verdict_fail_step(VERDICT_OUT_OF_BOUNDS, -SIGSEGV, "%s %s %s of a heap block of %zu byte%s",
                      name, verb, step->address < block.begin ? "before the start" : "past the end",
                      block.size, block.size == 1 ? "" : "s");
}

__attribute__((noinline, used)) void engine_debug_break(void)
{
    __asm__ volatile("" ::: "memory");
}
