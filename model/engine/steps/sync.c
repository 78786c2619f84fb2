/* Locks, and waiting on objects. */
#include "engine/base/time_math.h"
#include "engine/memory/models/model.h"
#include "engine/schedule/verdict.h"
#include "engine/steps/stepping.h"

static struct cell *cell_at(const void *address)
{
    if (!is_guest_address((uintptr_t)address))
        verdict_wild_object((uintptr_t)address);
    return shadow_cell(shadow_number((uintptr_t)address));
}

/* A futex may be woken, and a condition variable destroyed, while waiters are still on their way
 * out. NULL for memory that no step has touched. */
static struct cell *cell_even_if_freed(const void *address)
{
    uint32_t entry = is_guest_address((uintptr_t)address) ? shadow_entry((uintptr_t)address) : 0;
    return entry & ~WORD_FREED ? shadow_cell(entry & ~WORD_FREED) : NULL;
}

static struct object *object_at(const void *address)
{
    return cell_object(cell_at(address), (uintptr_t)address);
}

static void commit_on(struct thread *thread, const void *address)
{
    step_commit(thread,
                is_guest_address((uintptr_t)address) ? shadow_entry((uintptr_t)address) : 0);
    /* A thread's end may come any time later, so its buffer can wait for whoever learns of that. */
    if (thread->step.kind != STEP_EXIT)
        model_drain(thread);
    if (thread->step.kind == STEP_WAIT || thread->step.kind == STEP_SIGNAL)
        model_use_object();
}

static bool has_waiting_writer(const struct object *lock)
{
    for (const struct thread *rival = lock->waiters.first; rival; rival = rival->wait_next)
        if (rival->steps->lock_request && !rival->steps->lock_request->shared)
            return true;
    return false;
}

static bool is_available(const struct object *lock, const struct lock_request *request)
{
    if (lock->owner != NO_THREAD)
        return false;
    return request->shared ? !request->follows_writers || !has_waiting_writer(lock)
                           : !lock->readers;
}

static struct suspension lock_wait(struct object *lock, const struct lock_request *request)
{
    return (struct suspension){.state = request->spins ? THREAD_SPINNING : THREAD_BLOCKED,
                               .what = request->what,
                               .work_ns = request->spins ? TIME_NEVER : 0,
                               .interruptible = true,
                               .deadline_ns = request->deadline_ns,
                               .awaited = NO_THREAD,
                               .lock = lock};
}

/* Without a CPU model, a thread that wants a held lock is not enabled: being picked only in order
 * to block would waste a choice and a hand-over. So contenders stay listed until they have it. */
static void lock_out_contenders(struct object *lock)
{
    for (struct thread *rival = lock->waiters.first; rival; rival = rival->wait_next) {
        const struct lock_request *request = rival->steps->lock_request;
        if (request && !rival->suspended && request->deadline_ns == TIME_NEVER &&
            !rival->crossing.attention.interrupted && !is_available(lock, request)) {
            struct suspension wait = lock_wait(lock, request);
            thread_stop(rival, &wait);
        }
    }
}

/* On CPUs a sleeper wakes alone and may find the lock taken again, as on Linux. */
static void wake_contenders(const struct object *lock)
{
    bool woke_writer = false;
    for (struct thread *rival = lock->waiters.first; rival; rival = rival->wait_next) {
        const struct lock_request *request = rival->steps->lock_request;
        if (!request || !is_available(lock, request))
            continue;
        bool one_at_a_time =
            !machine.scheduler.skips_futile_turns && !request->shared && !request->spins;
        if (rival->suspended && !(one_at_a_time && woke_writer))
            thread_wake(rival, lock->address);
        woke_writer |= one_at_a_time;
    }
}

/* A request that may fail looks at the lock's state. Any other can only wait for it. */
static void track_look(const struct object *lock, const struct lock_request *request)
{
    if (request->deadline_ns == TIME_NEVER)
        return;
    track(RESOURCE_LOCK_STATE, USE_READ, lock->address);
    if (request->deadline_ns)
        track(RESOURCE_TIMERS, USE_READ, 0);
}

static void track_lock(const struct object *lock, const struct lock_request *request, bool taken)
{
    track_look(lock, request);
    track_object(USE_READ, lock->address);
    if (request->follows_writers)
        TRACK(gap, GAP_WRITERS_FIRST);
    if (!taken)
        return;
    track(RESOURCE_LOCK_STATE, USE_ADD, lock->address);
    track(RESOURCE_TAKING, request->shared ? USE_ADD : USE_WRITE, lock->address);
    if (request->deadline_ns != TIME_NEVER)
        return;
    track(RESOURCE_RELEASE, USE_AWAIT, lock->address);
    if (!request->shared)
        track(RESOURCE_READERS_RELEASE, USE_AWAIT, lock->address);
}

static void track_release(const struct object *lock)
{
    track_object(USE_READ, lock->address);
    track(RESOURCE_LOCK_STATE, USE_ADD, lock->address);
    track(lock->owner != NO_THREAD ? RESOURCE_RELEASE : RESOURCE_READERS_RELEASE, USE_ADD,
          lock->address);
}

/* It may never come back from a handler, so it is no contender meanwhile. */
static void interrupt_contender(struct thread *thread, struct object *lock,
                                const struct lock_request *request)
{
    wait_list_remove(thread);
    thread->steps->lock_request = NULL;
    wake_contenders(lock);
    step_interrupt_wait(thread);
    thread->steps->lock_request = request;
    wait_list_add(&lock->waiters, thread);
}

static void contend(struct thread *thread, struct object *lock, const struct lock_request *request,
                    bool may_offer)
{
    bool waits = request->deadline_ns > machine.now;
    if (!machine.scheduler.skips_futile_turns || !waits) {
        if (may_offer)
            step_offer(thread, step_call_cost(thread));
        may_offer = false;
    }
    if (!waits || (!may_offer && is_available(lock, request)))
        return;

    thread->steps->lock_request = request;
    wait_list_add(&lock->waiters, thread);
    if (may_offer && is_available(lock, request))
        step_offer(thread, 0);
    struct suspension wait = lock_wait(lock, request);
    for (enum wait_end end = WAIT_WOKEN; end != WAIT_TIMED_OUT && !is_available(lock, request);) {
        track_look(lock, request);
        if (end == WAIT_INTERRUPTED)
            interrupt_contender(thread, lock, request);
        end = end == WAIT_INTERRUPTED ? WAIT_WOKEN : step_wait(thread, &wait);
    }
    wait_list_remove(thread);
    thread->steps->lock_request = NULL;
    thread->suspension.what = NULL;
}

bool engine_lock(const void *address, const struct lock_request *request)
{
    struct thread *thread = step_announce(STEP_LOCK, (uintptr_t)address, 0, ORDER_ACQUIRE);
    struct object *lock = object_at(address);
    if (request->deadline_ns == TIME_NEVER)
        track(RESOURCE_LOCK_STATE, USE_ARRIVE, lock->address);
    else if (request->deadline_ns)
        track(RESOURCE_TIMERS, USE_READ, 0);
    contend(thread, lock, request, !spin_poll(thread));
    commit_on(thread, address);
    struct cell *cell = cell_at(address);
    bool taken = is_available(lock, request);
    if (unlikely(machine.strategy.tracker))
        track_lock(lock, request, taken);
    observe_step(thread, taken, taken ? lock->releaser : lock->owner,
                 taken ? lock->released_at : 0);
    if (!taken) {
        spin_note_read(thread, cell, lock->address);
        if (request->deadline_ns) {
            spin_progress(thread);
            wake_contenders(lock); /* readers may have queued behind it */
        }
        return false;
    }

    machine.now = time_max(machine.now, lock->stored_ns);
    order_acquire(thread, &lock->released);
    if (request->shared) {
        lock->readers++;
        lock->last_reader = thread->step.thread;
    } else {
        lock->owner = thread->step.thread;
        lock->taken_at = (uint32_t)machine.steps;
        order_acquire(thread, &lock->released_by_readers);
    }
    lock->held_at_fork &= request->shared && lock->readers > 1;
    thread->spin->locks++;
    if (machine.scheduler.skips_futile_turns)
        lock_out_contenders(lock);
    return true;
}

void engine_unlock(const void *address)
{
    struct thread *thread = step_announce(STEP_UNLOCK, (uintptr_t)address, 0, ORDER_RELEASE);
    step_offer(thread, step_call_cost(thread));
    commit_on(thread, address);
    observe_step(thread, 0, NO_THREAD, 0);
    struct cell *cell = cell_at(address);
    struct object *lock = cell_object(cell, (uintptr_t)address);
    if (unlikely(machine.strategy.tracker))
        track_release(lock);
    if (lock->owner != NO_THREAD) {
        lock->owner = NO_THREAD;
        order_release_also(thread, &lock->released);
    } else if (lock->readers) {
        lock->readers--;
        order_release_also(thread, &lock->released_by_readers);
    }
    lock->releaser = thread->step.thread;
    lock->released_at = machine_epoch();
    lock->stored_ns = machine.now;
    spin_note_unlock(thread);
    cell_changed(cell);
    wake_contenders(lock);
}

void engine_lock_abandon(const void *address)
{
    struct cell *cell = cell_even_if_freed(address);
    struct object *lock = cell ? cell_find_object(cell, (uintptr_t)address) : NULL;
    if (!lock || lock->owner == NO_THREAD)
        return;
    track_release(lock);
    struct thread *owner = machine_thread(lock->owner);
    if (owner->state == THREAD_ENDED)
        stamp_merge(&lock->released, &owner->order->ended);
    else
        order_release_also(owner, &lock->released);
    lock->releaser = lock->owner;
    lock->owner = NO_THREAD;
    engine_memory_changed(address, 1);
    wake_contenders(lock);
}

void engine_lock_forget(const void *address)
{
    const struct cell *cell = cell_even_if_freed(address);
    struct object *lock = cell ? cell_find_object(cell, (uintptr_t)address) : NULL;
    if (!lock || (lock->owner == NO_THREAD && !lock->readers))
        return;
    track_release(lock);
    lock->owner = NO_THREAD;
    lock->readers = 0;
    engine_memory_changed(address, 1);
    wake_contenders(lock);
}

static bool find_waiter(const struct object *object, const struct process *except,
                        struct evidence *waiter)
{
    const struct thread *thread = object->waiters.first;
    while (thread && (!thread->suspended || thread->process == except))
        thread = thread->wait_next;
    if (thread) {
        *waiter = verdict_evidence(thread, "waits");
        waiter->address = object->address;
        waiter->step_index = 0;
    }
    return thread != NULL;
}

bool engine_find_waiter(const void *address, struct evidence *waiter)
{
    return find_waiter(object_at(address), NULL, waiter);
}

bool engine_find_outside_waiter(const void *address, struct evidence *waiter)
{
    const struct cell *cell = cell_even_if_freed(address);
    const struct object *object = cell ? cell_find_object(cell, (uintptr_t)address) : NULL;
    return object && find_waiter(object, machine.current->process, waiter);
}

uint32_t engine_lock_owner(const void *address)
{
    return object_at(address)->owner;
}

uint32_t engine_lock_taken_at(const void *address)
{
    return object_at(address)->taken_at;
}

bool engine_lock_is_held(const void *address)
{
    const struct object *lock = object_at(address);
    return lock->owner != NO_THREAD || lock->readers;
}

void engine_step(enum step_kind kind, const void *address)
{
    struct thread *thread = step_announce(kind, (uintptr_t)address, 0, ORDER_RELAXED);
    if (kind != STEP_WAIT)
        spin_progress(thread);
    if (kind != STEP_WAIT || !spin_poll(thread))
        step_offer(thread, step_call_cost(thread));
    commit_on(thread, address);
    observe_step(thread, 0, NO_THREAD, 0);
    if (kind == STEP_CALL)
        track(RESOURCE_SYSTEM, USE_WRITE, 0);
    if (!address)
        return;
    track_object(kind == STEP_WAIT ? USE_READ : USE_WRITE, (uintptr_t)address);
    struct cell *cell = cell_at(address);
    if (kind == STEP_WAIT)
        spin_note_read(thread, cell, (uintptr_t)address);
}

void engine_progress(void)
{
    track(RESOURCE_PROGRESS, USE_WRITE, machine.current->step.thread);
    spin_progress(machine.current);
}

bool engine_wait(const void *address, const char *what, uint32_t awaited, int64_t deadline_ns)
{
    struct thread *thread = machine.current;
    if (machine.access_pending)
        step_finish_access();
    thread->step.kind = STEP_RESUME;
    thread->step.address = (uintptr_t)address;
    thread->steps->waker = NO_THREAD;
    track_object(USE_WRITE, (uintptr_t)address);
    const struct cell *cell = cell_at(address);
    struct suspension wait = {.state = THREAD_BLOCKED,
                              .what = what,
                              .deadline_ns = deadline_ns,
                              .list = &object_at(address)->waiters,
                              .awaited = awaited};
    uint32_t began_at = machine_epoch();
    enum wait_end end = WAIT_WOKEN;
    while ((end = step_wait(thread, &wait)) == WAIT_INTERRUPTED && !step_interrupt_wait(thread)) {
        /* A wake-up that it has missed on its way may have been meant for it. */
        if (cell->changed_at > began_at) {
            end = WAIT_WOKEN;
            break;
        }
    }
    bool woken = end == WAIT_WOKEN;
    step_commit(thread, woken);
    observe_step(thread, woken, thread->steps->waker, woken ? thread->steps->woken_at : 0);
    return woken;
}

bool engine_wakes_spuriously(int64_t deadline_ns)
{
    struct thread *thread = machine.current;
    /* Tests often time a wait that nobody is there to end, and Linux lets that run its course.
     * Which threads have ended depends on the order of steps, so an exact run counts them too. */
    const struct process *process = thread->process;
    if (deadline_ns != TIME_NEVER &&
        (machine.is_exact ? process->threads_started : process->live_threads) == 1)
        return false;
    bool wakes = machine.spec->wakes_spuriously && deadline_ns > machine.now &&
                 !thread->crossing.attention.interrupted && step_fails_spuriously(thread);
    if (wakes)
        engine_progress();
    return wakes;
}

static struct thread *choose_waiter(const struct wait_list *waiters)
{
    struct thread *waiter = waiters->first;
    for (uint64_t passed = machine.scheduler.choose_waiter(waiters->count); passed; passed--)
        waiter = waiter->wait_next;
    return waiter;
}

uint32_t engine_wake(const void *address, uint32_t count)
{
    struct thread *thread = machine.current;
    struct cell *cell = cell_even_if_freed(address);
    track_object(USE_WRITE, (uintptr_t)address);
    uint32_t waker = thread ? thread->step.thread : NO_THREAD;
    if (thread)
        spin_progress(thread);
    if (!cell)
        return 0;
    struct object *object = cell_object(cell, (uintptr_t)address);
    object->releaser = waker;
    cell_changed(cell);
    /* Between steps, the latest one may have been a look at this very object. */
    if (!thread || thread->state == THREAD_ENDED)
        engine_memory_changed(address, 1);

    struct wait_list *waiters = &object->waiters;
    bool all = count >= waiters->count;
    uint32_t woken = 0;
    for (; woken < count && waiters->first && !waiters->first->steps->lock_request; woken++) {
        struct thread *waiter = all ? waiters->first : choose_waiter(waiters);
        waiter->steps->waker = waker;
        waiter->steps->woken_at = machine_epoch();
        thread_wake(waiter, object->address);
    }
    return woken;
}

void engine_release(const void *address)
{
    track_object(USE_ADD, (uintptr_t)address);
    struct thread *thread = machine.current;
    if (thread && thread->state == THREAD_ENDED)
        stamp_merge(&object_at(address)->released, &thread->order->ended);
    else if (thread)
        order_release_also(thread, &object_at(address)->released);
}

void engine_acquire(const void *address)
{
    track_object(USE_READ, (uintptr_t)address);
    const struct cell *cell = cell_even_if_freed(address);
    const struct object *object = cell ? cell_find_object(cell, (uintptr_t)address) : NULL;
    if (object && machine.current && machine.current->state != THREAD_ENDED)
        order_acquire(machine.current, &object->released);
}
