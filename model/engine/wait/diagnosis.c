#include "engine/wait/diagnosis.h"

#include "engine/base/time_math.h"
#include "engine/schedule/gate.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/timed/quota.h"
#include "engine/wait/spin.h"

#include <string.h>

enum { CHAIN_MAX = 64 };

struct expired_waits {
    uint32_t count;
    struct expired_wait items[EXPIRED_WAITS_MAX];
};

static struct process *last_to_give_up;

void diagnosis_reset(void)
{
    last_to_give_up = NULL;
}

static bool is_waiting(const struct thread *thread)
{
    if (!thread->suspended || !thread->suspension.what)
        return false;
    if (thread->spin->parked)
        return !thread->view_changed && thread->spin->polled.count;
    return thread->state == THREAD_BLOCKED || thread->suspension.lock;
}

/* For a thread that computes among others, how long it has been off the CPU since it began. */
static int64_t starved_ns(const struct thread *thread)
{
    int64_t elapsed_ns = time_max(0, machine.now - thread->account.state_since_ns);
    if (thread->state == THREAD_STARVED)
        return elapsed_ns;
    if (thread->state != THREAD_RUNNING || !thread->cpu)
        return 0;
    /* Only a run's own steps may bring a CPU up to date; an observer's look must change nothing. */
    if (machine.current)
        cpu_catch_up(thread->cpu);
    int64_t unbooked_ns = time_max(0, service_now(thread->host) - thread->cpu->time);
    return time_max(0, elapsed_ns - unbooked_ns -
                           (thread->use.cpu_ns - thread->account.state_since_cpu_ns));
}

static enum delay_cause own_cause(const struct thread *thread)
{
    bool endless = thread->suspended && thread->state == THREAD_RUNNING &&
                   thread->suspension.work_ns == TIME_NEVER;
    if (thread->state == THREAD_ENDED || endless || is_waiting(thread) ||
        (thread->suspended && !thread->can_progress_alone))
        return DELAY_STUCK;
    bool mostly = starved_ns(thread) > (machine.now - thread->account.state_since_ns) / 2;
    return thread->state == THREAD_STARVED || mostly ? DELAY_STARVED : DELAY_SLOW;
}

static bool polls(const struct thread *thread, const struct cell *cell)
{
    for (uint32_t i = 0; thread->spin->parked && i < thread->spin->polled.count; i++)
        if (thread->spin->polled.items[i].cell == cell)
            return true;
    return false;
}

/* The best guess so far at who would write a polled location. */
struct guess {
    const struct thread *waiter;
    uint32_t thread;
    int64_t rank, time;
};

/* Best is a thread that has written the very word, then one that has used its line; among those,
 * one with something to do, and then the one that has been at it longest. A thread that polls the
 * same word is as much in the dark as the waiter. */
static void consider(struct guess *guess, uint32_t id, int64_t closeness, const struct cell *polled)
{
    const struct thread *other = machine_thread(id);
    if (other == guess->waiter || (is_waiting(other) && polls(other, polled)))
        return;
    int64_t liveliness = other->state == THREAD_ENDED ? 0 : is_waiting(other) ? 1 : 2;
    int64_t rank = liveliness ? closeness * 3 + liveliness : closeness / 2;
    if (rank && (rank > guess->rank ||
                 (rank == guess->rank && other->account.state_since_ns < guess->time)))
        *guess = (struct guess){guess->waiter, id, rank, other->account.state_since_ns};
}

static void guess_from_line(struct guess *guess, uintptr_t address)
{
    uint32_t own = is_guest_address(address) ? shadow_entry(address) & ~WORD_FREED : 0;
    if (!own)
        return;
    const struct cell *polled = shadow_cell(own);
    const struct object *object = cell_find_object(polled, address);
    if (object && (object->owner != NO_THREAD || object->releaser != NO_THREAD))
        consider(guess, object->owner != NO_THREAD ? object->owner : object->releaser, 2, polled);

    uintptr_t line = address / LINE_BYTES * LINE_BYTES;
    for (uintptr_t word = line; word < line + LINE_BYTES; word += WORD_BYTES) {
        uint32_t number = shadow_entry(word) & ~WORD_FREED;
        for (uint32_t place = 0; number && place < CELL_ACCESSES; place++) {
            struct access access = cell_access(shadow_cell(number), place);
            /* A plain write may only have set the word up; an atomic one signals. */
            bool signals =
                number == own && (access.who & ACCESS_WRITE) && (access.who & ACCESS_ATOMIC);
            if (access.who)
                consider(guess, access_thread(&access), signals ? 2 : 1, polled);
        }
    }
}

/* Plain data that a loop reads on its way is not what it waits for, unless that is all it reads. */
static bool has_synchronising_read(const polled_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i].synchronising)
            return true;
    return false;
}

static bool is_news(const struct polled *polled, bool only_synchronising)
{
    return only_synchronising ? polled->synchronising : !polled->written;
}

static uint32_t find_awaited(const struct thread *thread, bool spins, bool *certain)
{
    const struct suspension *how = &thread->suspension;
    struct guess guess = {thread, NO_THREAD, 0, 0};
    *certain = false;
    if (spins) {
        const polled_set *set = spin_polled(thread);
        bool only_synchronising = has_synchronising_read(set);
        for (uint32_t i = 0; i < set->count; i++)
            if (is_news(&set->items[i], only_synchronising))
                guess_from_line(&guess, set->items[i].address);
    } else if (how->lock) {
        *certain = how->lock->owner != NO_THREAD || how->lock->readers == 1;
        guess.thread = how->lock->readers ? how->lock->last_reader : how->lock->owner;
    } else if (how->awaited != NO_THREAD) {
        *certain = true;
        guess.thread = how->awaited;
    } else {
        guess_from_line(&guess, thread->step.address);
    }
    return guess.thread;
}

uint32_t diagnosis_awaited(const struct thread *thread, bool *certain)
{
    *certain = false;
    return is_waiting(thread) ? find_awaited(thread, thread->spin->parked, certain) : NO_THREAD;
}

struct thread *diagnosis_leading_thread(struct thread *suspect)
{
    struct thread *leading = suspect;
    struct thread *thread = suspect->process->main_thread;
    for (int links = 0; links < CHAIN_MAX && thread && is_waiting(thread); links++) {
        bool certain;
        uint32_t awaited = diagnosis_awaited(thread, &certain);
        if (thread->step.kind != STEP_JOIN)
            leading = thread;
        thread = certain && awaited != NO_THREAD ? machine_thread(awaited) : NULL;
    }
    return leading;
}

/* A thread that waits for a starved one is held up by that starvation too. */
static enum delay_cause root_cause(const struct thread *waiter, uint32_t awaited)
{
    if (awaited == NO_THREAD)
        return DELAY_UNKNOWN;
    for (int links = 0; links < CHAIN_MAX && awaited != NO_THREAD; links++) {
        const struct thread *thread = machine_thread(awaited);
        bool certain;
        if (thread == waiter)
            break;
        if (!is_waiting(thread))
            return own_cause(thread);
        awaited = diagnosis_awaited(thread, &certain);
    }
    return DELAY_STUCK;
}

static void describe(const struct thread *thread, bool spins, bool waits, struct wait_info *wait)
{
    const char *what = spins ? spin_name(thread->spin->manner) : thread->suspension.what;
    int64_t since_ns = spins ? thread->spin->began_ns : thread->suspended_ns;
    *wait = (struct wait_info){.what = what, .since_ns = since_ns, .awaited = NO_THREAD};
    if (!what && !waits)
        return;
    wait->kind = spins ? WAIT_SPIN : thread->step.kind == STEP_JOIN ? WAIT_JOIN : WAIT_OTHER;
    if (spins) {
        const polled_set *set = spin_polled(thread);
        bool only_synchronising = has_synchronising_read(set);
        for (uint32_t i = 0; i < set->count && wait->address_count < POLLED_MAX; i++)
            if (is_news(&set->items[i], only_synchronising))
                wait->addresses[wait->address_count++] = set->items[i].address;
    } else if (thread->step.address) {
        wait->addresses[wait->address_count++] = thread->step.address;
    }
    if (waits) {
        wait->awaited = find_awaited(thread, spins, &wait->awaited_is_certain);
        wait->cause = root_cause(thread, wait->awaited);
        wait->held_at_fork =
            !spins && thread->suspension.lock && thread->suspension.lock->held_at_fork;
    }
}

void diagnosis_describe_wait(const struct thread *thread, struct wait_info *wait)
{
    describe(thread, thread->spin->parked && thread->suspension.what, is_waiting(thread), wait);
}

/* How much of a wait a thread spent starved, if that is over. */
static int64_t past_starvation_ns(const struct thread *thread, const struct wait_info *wait)
{
    return time_max(0, thread->account.starved_until_ns -
                           time_max(thread->account.starved_from_ns, wait->since_ns));
}

/* How much of a wait a thread accounts for, by having had work that it did not get through. */
static int64_t blame_ns(const struct thread *thread, const struct wait_info *wait)
{
    bool busy = thread->state == THREAD_RUNNING || thread->state == THREAD_STARVED;
    return time_max(busy ? machine.now - thread->account.state_since_ns : 0,
                    past_starvation_ns(thread, wait));
}

/* A loop that polls many words, as a watchdog does, points at many threads. If the one guessed
 * cannot account for the wait and another of the process can, that other is to blame. */
static void reconsider_guess(const struct thread *waiter, struct wait_info *wait)
{
    int64_t longest_ns = (machine.now - wait->since_ns) / 2;
    if (wait->awaited != NO_THREAD && blame_ns(machine_thread(wait->awaited), wait) >= longest_ns)
        return;
    for (const struct thread *other = waiter->process->threads; other;
         other = other->next_in_process) {
        if (other != waiter && blame_ns(other, wait) > longest_ns) {
            longest_ns = blame_ns(other, wait);
            wait->awaited = other->step.thread;
            wait->cause = own_cause(other);
        }
    }
}

/* Periodic timeouts must not crowd out the one that starvation caused: the least starved goes. */
static void forget_an_expired_wait(struct expired_waits *list)
{
    struct expired_wait *waits = list->items;
    uint32_t least = 0;
    for (uint32_t i = 1; i < EXPIRED_WAITS_MAX / 2; i++)
        if (waits[i].awaited_starved_ns < waits[least].awaited_starved_ns)
            least = i;
    memmove(waits + least, waits + least + 1, (--list->count - least) * sizeof *waits);
}

/* `what` is NULL for a spin. */
static void note_expiry(const struct thread *thread, const char *what)
{
    bool spins = !what;
    struct process *process = last_to_give_up = thread->process;
    if (!process->expired_waits)
        process->expired_waits = engine_allocate(sizeof *process->expired_waits);
    struct expired_waits *list = process->expired_waits;
    if (list->count == EXPIRED_WAITS_MAX)
        forget_an_expired_wait(list);
    struct expired_wait *expired = &list->items[list->count++];
    expired->thread = thread->step.thread;
    expired->time_ns = machine.now;
    expired->step_index = machine.steps;
    gate_backtrace(thread, &expired->stack);
    describe(thread, spins, true, &expired->wait);
    if (what)
        expired->wait.what = what;
    if (spins)
        reconsider_guess(thread, &expired->wait);
    expired->awaited_starved_ns = 0;
    if (expired->wait.awaited == NO_THREAD)
        return;
    const struct thread *awaited = machine_thread(expired->wait.awaited);
    int64_t starvation_ns = past_starvation_ns(awaited, &expired->wait);
    expired->awaited_starved_ns = time_max(starved_ns(awaited), starvation_ns);
    if (starvation_ns > (machine.now - expired->wait.since_ns) / 2)
        expired->wait.cause = DELAY_STARVED;
}

void diagnosis_note_expired_wait(const struct thread *thread, const char *what)
{
    note_expiry(thread, what);
}

void diagnosis_note_expired_spin(const struct thread *thread)
{
    note_expiry(thread, NULL);
}

void diagnosis_fill_result(struct run_result *result)
{
    const struct process *process = result->failed_thread == NO_THREAD
                                        ? last_to_give_up
                                        : machine_thread(result->failed_thread)->process;
    const struct expired_waits *list = process ? process->expired_waits : NULL;
    result->expired_waits = list ? list->items : NULL;
    result->expired_wait_count = list ? list->count : 0;
}
