#include "engine/run/verdict.h"

#include "engine/memory/cache.h"
#include "engine/run/diagnosis.h"
#include "engine/run/observe.h"
#include "engine/schedule/stepping.h"
#include "engine/schedule/thread.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024, STATUS_BAD_INPUT = 2 };

static char message[MESSAGE_BYTES];

#define FORMAT_MESSAGE(format)                                                                     \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(message, sizeof message, format, arguments);                                     \
        va_end(arguments);                                                                         \
    } while (0)

static _Noreturn void finish(enum verdict verdict, int status, const struct evidence *first)
{
    struct run_result *result = &machine.result;
    result->verdict = verdict;
    result->status = status;
    result->message = verdict == VERDICT_PASS ? "" : message;
    result->failed_thread = first ? first->thread : NO_THREAD;
    if (first) {
        result->evidence_count += result->evidence_count < EVIDENCE_MAX;
        memmove(result->evidence + 1, result->evidence,
                (result->evidence_count - 1) * sizeof *result->evidence);
        result->evidence[0] = *first;
    }
    if (verdict != VERDICT_PASS)
        engine_debug_break();
    if (machine.access_pending)
        step_finish_access();
    cache_withdraw();
    dispatch_end_run();
}

void engine_add_evidence(const struct evidence *evidence)
{
    if (machine.result.evidence_count < EVIDENCE_MAX)
        machine.result.evidence[machine.result.evidence_count++] = *evidence;
}

static struct evidence evidence_of(const struct thread *thread, const char *role)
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
    struct evidence evidence = evidence_of(machine.current, step_kind_name(step->kind));
    evidence.address = step->address;
    evidence.size = step->size;
    finish(verdict, status, &evidence);
}

void engine_fail(enum verdict verdict, int status, const char *format, ...)
{
    FORMAT_MESSAGE(format);
    struct thread *thread = machine.current;
    if (!thread)
        finish(verdict, status, NULL);
    spin_progress(thread);
    struct evidence evidence = evidence_of(thread, "failed");
    finish(verdict, status, &evidence);
}

void verdict_hang(enum verdict verdict, struct thread *thread, const char *predicate)
{
    struct wait_info wait;
    diagnosis_describe_wait(thread, &wait);
    struct evidence evidence = evidence_of(thread, thread->spin.parked ? "polls" : "waits");
    evidence.address = wait.address_count ? wait.addresses[0] : 0;
    verdict_fail_at(verdict, STATUS_TIMED_OUT, &evidence, "%s %s", thread_name(thread), predicate);
}

void verdict_use_after_free(uintptr_t address)
{
    struct thread *thread = machine.current;
    if (machine.spec->guests->explain_freed)
        machine.spec->guests->explain_freed(address);
    /* The step ends before its effect, where the observer would have been told. */
    if (thread->step.address == address && machine.observer)
        observe_refused_step(thread);
    thread->step.address = address;
    verdict_fail_step(VERDICT_USE_AFTER_FREE, -SIGSEGV, "%s uses memory that has been freed",
                      thread_name(thread));
}

void verdict_wild_object(uintptr_t address)
{
    machine.current->step.address = address;
    verdict_fail_step(VERDICT_CRASH, -SIGSEGV, "%s uses a lock or the like at an invalid address",
                      thread_name(machine.current));
}

void verdict_out_of_memory(void)
{
    static const char text[] =
        "out of memory; raise the limit on memory, or simulate fewer threads";
    if (!machine.running) {
        fprintf(stderr, "a5des: %s\n", text);
        _Exit(STATUS_BAD_INPUT);
    }
    /* Nothing more may be allocated, and what was being changed may be half done. */
    machine.observer = NULL;
    machine.out_of_memory = true;
    verdict_end(VERDICT_LIMIT, 1, "%s", text);
}
