#include "engine/wait/liveness.h"

#include "engine/memory/address_space.h"
#include "engine/schedule/verdict.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/pause.h"
#include "engine/wait/recheck.h"
#include "engine/wait/spin.h"
#include "engine/wait/stall.h"

#include <inttypes.h>
#include <stdio.h>

enum { PREDICATE_BYTES = 256 };

static _Noreturn void report_hang(enum verdict verdict, struct thread *thread,
                                  const char *predicate)
{
    struct wait_info wait;
    address_space_enter(thread->process);
    diagnosis_describe_wait(thread, &wait);
    struct evidence evidence = verdict_evidence(thread, thread->spin->parked ? "polls" : "waits");
    evidence.address = wait.address_count ? wait.addresses[0] : 0;
    verdict_fail_at(verdict, STATUS_TIMED_OUT, &evidence, "%s %s", thread_title(thread), predicate);
}

static bool is_in(const struct thread *thread, const struct test_case *test_case)
{
    return thread->process->test_case == test_case && thread->state != THREAD_ENDED;
}

static struct thread *certainly_awaited(const struct thread *thread)
{
    bool certain;
    uint32_t id = diagnosis_awaited(thread, &certain);
    return certain && id != NO_THREAD ? machine_thread(id) : NULL;
}

/* The first thread on a cycle of locks and joins. */
static struct thread *find_cycle(const struct test_case *test_case)
{
    uint32_t *reached_from = engine_allocate(machine.threads.count * sizeof *reached_from);
    for (uint32_t first = 0; first < machine.threads.count; first++) {
        struct thread *thread = machine_thread(first);
        for (; thread && is_in(thread, test_case) && !reached_from[thread->step.thread];
             thread = certainly_awaited(thread))
            reached_from[thread->step.thread] = first + 1;
        if (thread && reached_from[thread->step.thread] == first + 1)
            return thread;
    }
    return NULL;
}

static _Noreturn void report_cycle(struct thread *thread)
{
    thread->process->test_case->info->hung = true;
    if (thread->suspension.lock && certainly_awaited(thread) == thread)
        report_hang(VERDICT_DEADLOCK, thread, "waits for a lock that it holds itself");
    report_hang(VERDICT_DEADLOCK, thread, "is on a cycle of threads that wait for one another");
}

/* The thread of the same process that alone can end this one's wait. Some programs lock a mutex
 * twice and have another thread unlock it, so a wait for oneself does not count. */
static struct thread *sole_helper(const struct thread *thread)
{
    const struct suspension *how = &thread->suspension;
    if (!thread->suspended || thread->can_progress_alone ||
        !(how->lock || thread->step.kind == STEP_JOIN))
        return NULL;
    uint32_t id = how->lock ? how->lock->owner : how->awaited;
    struct thread *helper = id == NO_THREAD ? NULL : machine_thread(id);
    return helper && helper != thread && helper->process == thread->process ? helper : NULL;
}

/* Threads on a cycle of locks and joins have hung, however busy the others are, and whether or not
 * anybody waits for them. */
static void check_for_cycle(struct thread *thread)
{
    const struct process *process = thread->process;
    if (process->spec->killed)
        return;
    for (uint32_t links = 0; thread && links < process->live_threads; links++)
        thread = sole_helper(thread);
    const struct guest_layer *guests = machine.spec->guests;
    if (!thread || (guests->awaits_handler && guests->awaits_handler(process->index)))
        return;
    struct thread *first = thread;
    for (struct thread *other = sole_helper(thread); other != thread; other = sole_helper(other))
        first = other->step.thread < first->step.thread ? other : first;
    report_cycle(first);
}

enum suspicion { JOINS, SLEEPS_FOR_EVER, BLOCKS, POLLS, COMPUTES_FOR_EVER };

static enum suspicion suspicion_of(const struct thread *thread)
{
    if (thread->state == THREAD_RUNNING)
        return COMPUTES_FOR_EVER;
    if (thread->spin->parked && (thread->spin->polled.count || thread->state != THREAD_ASLEEP))
        return POLLS;
    if (thread->state == THREAD_ASLEEP)
        return SLEEPS_FOR_EVER;
    return thread->step.kind == STEP_JOIN ? JOINS : BLOCKS;
}

static int64_t stopped_ns(const struct thread *thread)
{
    return thread->spin->parked ? thread->spin->stopped_ns : thread->suspended_ns;
}

/* Among equals it is the last to have stopped: those before were idle and would have gone on. */
static struct thread *find_suspect(const struct test_case *test_case)
{
    struct thread *suspect = NULL;
    for (uint32_t id = 0; id < machine.threads.count; id++) {
        struct thread *thread = machine_thread(id);
        if (!is_in(thread, test_case))
            continue;
        if (!suspect || suspicion_of(thread) > suspicion_of(suspect) ||
            (suspicion_of(thread) == suspicion_of(suspect) &&
             stopped_ns(thread) > stopped_ns(suspect)))
            suspect = thread;
    }
    return suspect;
}

static _Noreturn void report_loop(struct thread *thread)
{
    const struct spin *spin = thread->spin;
    if (!thread->suspension.repeats_forever)
        report_hang(VERDICT_LIVELOCK, thread,
                    "is in a loop that can never end: nobody can write what it polls");
    if (!spin->count.turns)
        report_hang(VERDICT_LIVELOCK, thread,
                    "has polled the clock for 30 days, and nobody can write what else it polls");
    char text[PREDICATE_BYTES];
    snprintf(text, sizeof text,
             "is still in its loop after %" PRIu64 " turns, and nobody can write what it polls",
             spin->count.turns);
    report_hang(VERDICT_LIVELOCK, thread, text);
}

void liveness_check(struct test_case *test_case)
{
    if (!test_case->live_processes || pauses_give_up(test_case) ||
        !recheck_confirms_hang(test_case))
        return;
    test_case->info->hung = true;
    struct thread *thread = find_cycle(test_case);
    if (thread)
        report_cycle(thread);

    thread = find_suspect(test_case);
    assert(thread);
    switch (suspicion_of(thread)) {
    case COMPUTES_FOR_EVER:
        report_hang(VERDICT_LIVELOCK, thread, "computes for ever");
    case POLLS:
        report_loop(thread);
    case SLEEPS_FOR_EVER:
        report_hang(VERDICT_LIVELOCK, thread, "sleeps for ever");
    default:
        report_hang(VERDICT_DEADLOCK, diagnosis_leading_thread(thread),
                    "waits, and nobody is left who could wake it");
    }
}

static _Noreturn void report_stall(struct test_case *test_case, const struct stall *stall)
{
    test_case->info->hung = true;
    struct thread *thread = find_cycle(test_case);
    if (thread)
        report_cycle(thread);
    int64_t minutes = stall->duration_ns / MINUTE_NS;
    char text[PREDICATE_BYTES];
    snprintf(text, sizeof text,
             "has got no further in %" PRId64 " virtual %s and %" PRIu64
             " million steps, while threads only went round their loops; if the program is just "
             "slow, give it a time limit",
             minutes < 120 ? minutes : minutes / 60, minutes < 120 ? "minutes" : "hours",
             stall->steps / 1000000);
    report_hang(VERDICT_TIMEOUT, stall->waiter, text);
}

static void check_for_stall(struct thread *stopped)
{
    struct stall stall = stall_check(stopped);
    if (stall.kind == STALL_SELF_LOCKED)
        report_cycle(stall.waiter);
    if (stall.kind == STALL_NOTHING_NEW)
        report_stall(stopped->process->test_case, &stall);
}

void liveness_check_stopped(struct thread *thread)
{
    struct test_case *test_case = thread->process->test_case;
    recheck_note_stop(thread);
    if (!test_case->progress_sources) {
        liveness_check(test_case);
        return;
    }
    if (!thread->suspended)
        return;
    if (!thread->can_progress_alone && !thread->spin->parked)
        check_for_cycle(thread);
    if (machine.now >= STALL_WATCH_FROM_NS)
        check_for_stall(thread);
}
