#include "engine/wait/liveness.h"

#include "engine/schedule/verdict.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/pause.h"
#include "engine/wait/spin.h"

static _Noreturn void report_hang(enum verdict verdict, struct thread *thread,
                                  const char *predicate)
{
    struct wait_info wait;
    diagnosis_describe_wait(thread, &wait);
    struct evidence evidence = verdict_evidence(thread, thread->spin->parked ? "polls" : "waits");
    evidence.address = wait.address_count ? wait.addresses[0] : 0;
    verdict_fail_at(verdict, STATUS_TIMED_OUT, &evidence, "%s %s", thread_name(thread), predicate);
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

/* A process whose main thread waits behind a cycle of locks and joins has hung, however busy its
 * other threads are. */
static void check_main_thread(struct process *process)
{
    struct thread *thread = process->spec->killed ? NULL : process->main_thread;
    for (uint32_t links = 0; thread && links < process->live_threads; links++)
        thread = sole_helper(thread);
    if (!thread)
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
             thread->suspended_ns > suspect->suspended_ns))
            suspect = thread;
    }
    return suspect;
}

void liveness_check(struct test_case *test_case)
{
    if (!test_case->live_processes || pauses_give_up(test_case))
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
        report_hang(VERDICT_LIVELOCK, thread,
                    thread->suspension.repeats_forever
                        ? "has outrun the budget for a loop, and nobody can write what it polls"
                        : "is in a loop that can never end: nobody can write what it polls");
    case SLEEPS_FOR_EVER:
        report_hang(VERDICT_LIVELOCK, thread, "sleeps for ever");
    default:
        report_hang(VERDICT_DEADLOCK, diagnosis_leading_thread(thread),
                    "waits, and nobody is left who could wake it");
    }
}

void liveness_check_stopped(struct thread *thread)
{
    if (!thread->process->test_case->progress_sources)
        liveness_check(thread->process->test_case);
    else if (thread->suspended && !thread->can_progress_alone && !thread->spin->parked)
        check_main_thread(thread->process);
}
