#include "engine/wait/stall.h"

#include "engine/base/hash.h"
#include "engine/base/time_math.h"
#include "engine/wait/burst.h"
#include "engine/wait/recheck.h"

/* A main thread that waits is given less than one that sleeps, computes or is woken. */
#define WAITING_MAX_NS (11 * MINUTE_NS)
#define BUSY_MAX_NS (61 * MINUTE_NS)
/* Some programs lock a mutex twice, for another thread to unlock. */
#define SELF_LOCKED_MAX_NS MINUTE_NS
#define LOOK_INTERVAL_NS (MINUTE_NS / 6)
enum {
    WAITING_STEPS_MAX = 12000000,
    BUSY_STEPS_MAX = 24000000,
    TIMER_STEPS_MAX = 64000000, /* that are spent on reaching the end of a long sleep */
    PLACE_BITS = 1 << 14,
};

enum phase { WATCHING, AWAITING_TIMERS, LOOKING_LAST };

struct watch {
    uint64_t places[PLACE_BITS / 64]; /* at which threads have stopped, as a Bloom filter */
    int64_t since_ns;                 /* of the latest news */
    uint64_t since_steps;
    int64_t main_busy_ns;
    enum step_kind main_step; /* at its latest stop */
    enum phase phase;
    int64_t next_look_ns;
};

static struct watch **watches; /* by case */

void stalls_reset(void)
{
    watches = NULL;
}

static struct watch *watch_of(const struct test_case *test_case)
{
    if (!watches)
        watches = engine_allocate(machine.spec->case_count * sizeof(struct watch *));
    if (!watches[test_case->index])
        watches[test_case->index] = engine_allocate(sizeof(struct watch));
    return watches[test_case->index];
}

static bool is_new_place(struct watch *watch, const struct thread *thread)
{
    uintptr_t sp = thread->crossing.guest_sp;
    uint64_t depth =
        is_on_own_stack(thread, sp) ? thread->stack_begin + thread->stack_bytes - sp : 0;
    uint64_t bit = hash_mix(hash_mix(0, thread->step.pc), depth) % PLACE_BITS;
    uint64_t *word = &watch->places[bit / 64], before = *word;
    *word |= UINT64_C(1) << bit % 64;
    return *word != before;
}

/* Gives whether it has joined a thread since it last stopped. */
static bool note_main_thread(struct watch *watch, const struct thread *thread)
{
    bool was_woken = !thread->timed_out;
    bool joined = watch->main_step == STEP_JOIN && was_woken;
    bool is_idle = thread->spin->parked
                       ? !thread->spin->clock_read_at
                       : thread->state == THREAD_BLOCKED || thread->suspension.lock;
    if (!is_idle || (watch->main_step == STEP_RESUME && was_woken))
        watch->main_busy_ns = machine.now;
    watch->main_step = thread->step.kind;
    return joined;
}

static bool has_waited_since(const struct thread *thread, int64_t time_ns)
{
    if (thread->spin->parked)
        return thread->spin->began_ns <= time_ns;
    return thread->suspended && !thread->can_progress_alone && thread->suspended_ns <= time_ns;
}

/* The thread that holds the lock for which this one waits, or that it joins; or NULL. */
static struct thread *holder_for(const struct thread *thread)
{
    const struct suspension *how = &thread->suspension;
    if (!thread->suspended || thread->spin->parked)
        return NULL;
    uint32_t id = how->lock ? how->lock->owner : how->awaited;
    return id == NO_THREAD ? NULL : machine_thread(id);
}

/* The last of the chain of threads behind which the main thread has waited since that time. */
static struct thread *follow_main_thread(const struct process *process, int64_t time_ns)
{
    struct thread *thread = process->main_thread;
    for (uint32_t links = 0; links < process->live_threads; links++) {
        struct thread *holder = holder_for(thread);
        if (!holder || !has_waited_since(holder, time_ns))
            break;
        thread = holder;
    }
    return thread;
}

/* Where the main thread is the heartbeat, or joins it, the last thread to have begun a wait. */
static struct thread *find_waiter(const struct process *process, const struct watch *watch)
{
    int64_t midway_ns = watch->since_ns + (machine.now - watch->since_ns) / 2;
    struct thread *best = follow_main_thread(process, midway_ns);
    bool main_waits = best->state != THREAD_ENDED && watch->main_busy_ns < midway_ns;
    if (main_waits && best->step.kind != STEP_JOIN)
        return best;
    struct thread *latest = NULL;
    for (struct thread *thread = process->threads; thread; thread = thread->next_in_process) {
        if (thread->step.kind != STEP_JOIN && has_waited_since(thread, midway_ns) &&
            (!latest || thread->account.state_since_ns > latest->account.state_since_ns))
            latest = thread;
    }
    return latest ? latest : best->state != THREAD_ENDED ? best : NULL;
}

/* When the long sleeps and timed waits that are worth waiting for will have ended. */
static int64_t last_long_timer_ns(const struct test_case *test_case, const struct watch *watch)
{
    int64_t stalled_ns = machine.now - watch->since_ns, last_ns = machine.now;
    int64_t steps = (int64_t)(machine.steps - watch->since_steps);
    int64_t reach_ns = time_add(machine.now, time_multiply(stalled_ns, TIMER_STEPS_MAX / steps));
    for (uint32_t id = 0; id < machine.threads.count; id++) {
        const struct thread *thread = machine_thread(id);
        const struct suspension *how = &thread->suspension;
        if (thread->process->test_case != test_case || !thread->suspended ||
            !thread->can_progress_alone || thread->spin->parked)
            continue;
        int64_t end_ns = how->work_ns ? time_add(thread->suspended_ns, how->work_ns) : TIME_NEVER;
        end_ns = time_min(end_ns, how->deadline_ns);
        if (end_ns <= reach_ns || thread == thread->process->main_thread)
            last_ns = time_max(last_ns, end_ns);
    }
    return last_ns;
}

static bool is_overdue(const struct watch *watch)
{
    int64_t stalled_ns = machine.now - watch->since_ns;
    uint64_t steps = machine.steps - watch->since_steps;
    if (watch->main_busy_ns > watch->since_ns + stalled_ns / 2)
        return stalled_ns >= BUSY_MAX_NS && steps >= BUSY_STEPS_MAX;
    return stalled_ns >= WAITING_MAX_NS && steps >= WAITING_STEPS_MAX;
}

static bool is_using_full_budget(const struct process *process)
{
    for (const struct thread *thread = process->threads; thread; thread = thread->next_in_process) {
        const struct spin *spin = thread->spin;
        if (thread->state != THREAD_ENDED && spin->armed && spin->count.has_full_budget &&
            !burst_has_used_budget(thread))
            return true;
    }
    return false;
}

static struct stall look(const struct process *process, struct watch *watch)
{
    struct thread *last = follow_main_thread(process, machine.now - SELF_LOCKED_MAX_NS);
    if (holder_for(last) == last && has_waited_since(last, machine.now - SELF_LOCKED_MAX_NS))
        return (struct stall){.kind = STALL_SELF_LOCKED, .waiter = last};
    /* A time limit says how long the program may take. */
    if (machine.spec->timeout_ns || machine.spec->case_timeout_ns || !is_overdue(watch))
        return (struct stall){.kind = STALL_NONE};
    if (watch->phase == WATCHING) {
        watch->phase = AWAITING_TIMERS;
        watch->next_look_ns =
            time_add(last_long_timer_ns(process->test_case, watch), LOOK_INTERVAL_NS);
    } else if (watch->phase == AWAITING_TIMERS) {
        watch->phase = LOOKING_LAST;
        recheck_all(process->test_case);
    } else if (!is_using_full_budget(process)) {
        struct thread *waiter = find_waiter(process, watch);
        return (struct stall){waiter ? STALL_NOTHING_NEW : STALL_NONE, waiter,
                              machine.now - watch->since_ns, machine.steps - watch->since_steps};
    }
    return (struct stall){.kind = STALL_NONE};
}

struct stall stall_check(const struct thread *stopped)
{
    const struct process *process = stopped->process;
    struct watch *watch = watch_of(process->test_case);
    bool joined = stopped == process->main_thread && note_main_thread(watch, stopped);
    if (is_new_place(watch, stopped) || joined) {
        watch->since_ns = machine.now;
        watch->since_steps = machine.steps;
        watch->phase = WATCHING;
        watch->next_look_ns =
            time_min(watch->next_look_ns, time_add(machine.now, LOOK_INTERVAL_NS));
    }
    if (machine.now < watch->next_look_ns || process->spec->killed)
        return (struct stall){.kind = STALL_NONE};
    watch->next_look_ns = time_add(machine.now, LOOK_INTERVAL_NS);
    return look(process, watch);
}
