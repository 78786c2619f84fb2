#include "engine/wait/polled.h"

#include "engine/base/hash.h"
#include "engine/memory/cache.h"
#include "engine/schedule/observe.h"
#include "engine/wait/recheck.h"

#include <string.h>

/* A loop that touches more words than this is at work, not waiting. */
enum { POLLED_WORDS_MAX = 2048 };

static uint64_t word_at(uintptr_t address)
{
    return *(const uint64_t *)(address / WORD_BYTES * WORD_BYTES);
}

void polled_clear(struct spin *spin)
{
    spin->polled.count = 0;
    memset(spin->filter, 0, sizeof spin->filter);
    spin->thread->view_changed = spin->grew = spin->polls_atomics = false;
    spin->deadline_ns = TIME_NEVER;
    spin->checked_at = machine_epoch();
}

/* A second entry for a cell does no harm, so the search may give up. It does for a private write,
 * whose hint nobody else has changed, and it leaves out the older part of a long set. */
static struct polled *find(struct spin *spin, struct cell *cell, uintptr_t address, bool written)
{
    enum { SEARCHED_MAX = 256 };
    struct polled *items = spin->polled.items;
    if (cell->poll_hint < spin->polled.count && items[cell->poll_hint].cell == cell)
        return &items[cell->poll_hint];
    if (written)
        return NULL;

    uint64_t bit = hash_mix(0, address / WORD_BYTES) % (POLLED_FILTER_WORDS * UINT64_C(64));
    uint64_t *word = &spin->filter[bit / 64], flag = UINT64_C(1) << bit % 64;
    if (!(*word & flag)) {
        *word |= flag;
        return NULL;
    }
    uint32_t first = spin->polled.count > SEARCHED_MAX ? spin->polled.count - SEARCHED_MAX : 0;
    for (uint32_t i = spin->polled.count; i-- > first;) {
        if (items[i].cell == cell) {
            cell->poll_hint = (uint16_t)i;
            return &items[i];
        }
    }
    return NULL;
}

void spin_add_polled(struct thread *thread, struct cell *cell, uintptr_t address, bool written)
{
    struct spin *spin = thread->spin;
    /* Its own write to private memory is no reason to look through them all again. */
    if (written && shadow.changed_at <= spin->checked_at)
        spin->checked_at = machine_epoch();
    struct polled *polled = find(spin, cell, address, written);
    if (polled) {
        if (written) {
            spin->thread->view_changed |= cell->changed_at > polled->epoch;
            polled->epoch = machine_epoch();
            polled->written = true;
        }
        if (unlikely(spin->skips_until_ns))
            spin_allow_skips(thread, cell);
        return;
    }
    if (spin->polled.count == POLLED_WORDS_MAX) {
        spin_progress(thread);
        return;
    }
    cell->poll_hint = (uint16_t)spin->polled.count;
    polled = VECTOR_PUSH(spin->polled);
    polled->cell = cell;
    polled->address = address;
    polled->word = word_at(address);
    polled->epoch = machine_epoch();
    polled->written = written;
    polled->synchronising = thread->step.kind != STEP_READ && thread->step.kind != STEP_WRITE;
    spin->polls_atomics |= polled->synchronising;
    spin->grew = true;
    if (spin->running_ahead && !spin->recheck.anchor)
        spin_stop_running_ahead(spin);
}

bool polled_are_current(struct spin *spin)
{
    if (spin->thread->view_changed || machine.now + spin->debt_ns >= spin->deadline_ns)
        return false;
    if (shadow.changed_at <= spin->checked_at)
        return true;
    for (uint32_t i = 0; i < spin->polled.count; i++)
        if (spin->polled.items[i].cell->changed_at > spin->polled.items[i].epoch)
            return false;
    spin->checked_at = machine_epoch();
    return true;
}

bool polled_changed_since_parking(const struct spin *spin)
{
    for (uint32_t i = 0; i < spin->earlier.count; i++) {
        const struct polled *polled = &spin->earlier.items[i];
        if (!polled->written && polled->cell->changed_at > polled->epoch)
            return true;
    }
    return false;
}

uintptr_t polled_find_unseen_write(const struct spin *spin)
{
    for (uint32_t i = 0; i < spin->polled.count; i++) {
        const struct polled *polled = &spin->polled.items[i];
        if (!polled->written && polled->word != word_at(polled->address))
            return polled->address;
    }
    return 0;
}

uint64_t polled_hash_private_state(const struct spin *spin, uint64_t hash)
{
    for (uint32_t i = 0; i < spin->polled.count; i++) {
        const struct polled *polled = &spin->polled.items[i];
        if (polled->written)
            hash = hash_mix(hash, word_at(polled->address));
    }
    return hash;
}

static void wake_poller(struct watcher *watcher)
{
    const struct polled *polled = CONTAINER_OF(watcher, struct polled, watcher);
    spin_wake(polled->thread, polled->address);
}

static void watch(struct thread *thread)
{
    struct spin *spin = thread->spin;
    cache_withdraw();
    for (uint32_t i = 0; i < spin->polled.count; i++) {
        struct polled *polled = &spin->polled.items[i];
        struct object *object = cell_first_object(polled->cell);
        if (!object)
            object = cell_object(polled->cell, polled->address);
        polled->word = word_at(polled->address);
        polled->thread = thread;
        polled->watcher = (struct watcher){object->watchers, &object->watchers, wake_poller};
        if (object->watchers)
            object->watchers->back = &polled->watcher.next;
        object->watchers = &polled->watcher;
    }
    spin->watching = true;
}

void spin_stop_watching(struct thread *thread)
{
    struct spin *spin = thread->spin;
    if (!spin->watching)
        return;
    spin->watching = false;
    recheck_remove(thread);
    for (uint32_t i = 0; i < spin->polled.count; i++) {
        const struct watcher *watcher = &spin->polled.items[i].watcher;
        *watcher->back = watcher->next;
        if (watcher->next)
            watcher->next->back = watcher->back;
    }
}

static void rouse(struct thread *thread)
{
    if (thread->spin->watching)
        polled_unpark(thread);
}

bool polled_park(struct thread *thread, int64_t work_ns, int64_t deadline_ns, bool repeats_forever)
{
    struct spin *spin = thread->spin;
    bool sleeps = spin->manner == SPIN_SLEEPING;
    if (sleeps && deadline_ns != TIME_NEVER)
        deadline_ns = spin_next_poll(machine.now, spin->period_ns, deadline_ns);
    bool for_good = repeats_forever || (work_ns == TIME_NEVER && deadline_ns == TIME_NEVER);
    spin->only_repeats &= for_good;
    if (!spin->only_repeats)
        spin->stopped_ns = machine.now;
    watch(thread);
    recheck_add(thread, work_ns == TIME_NEVER);
    spin->parked = true;
    spin->work = 0;
    thread_suspend(thread, &(struct suspension){.state = sleeps ? THREAD_ASLEEP : THREAD_SPINNING,
                                                .what = spin_name(spin->manner),
                                                .work_ns = sleeps ? 0 : work_ns,
                                                .yields = spin->manner == SPIN_YIELDING,
                                                .repeats_forever = repeats_forever,
                                                .deadline_ns = deadline_ns,
                                                .awaited = NO_THREAD,
                                                .ended = spin_stop_watching,
                                                .rouse = rouse});
    spin->parked = false;
    bool changed = !polled_are_current(spin);
    spin->only_repeats = for_good && !changed;
    return changed;
}

void polled_unpark(struct thread *thread)
{
    if (thread->spin->manner != SPIN_SLEEPING) {
        thread_resume(thread);
        return;
    }
    /* It looks again only at the end of the sleep that it is in. */
    spin_stop_watching(thread);
    int64_t poll_ns = spin_next_poll(thread->suspended_ns, thread->spin->period_ns, machine.now);
    thread_set_timer(thread, time_min(poll_ns, thread->suspension.deadline_ns));
    thread_set_can_progress_alone(thread, true);
}

void spin_wake(struct thread *thread, uintptr_t address)
{
    thread->view_changed = true;
    if (!thread->spin->watching)
        return;
    if (machine.observer)
        observe_wake(thread, address);
    polled_unpark(thread);
}

const polled_set *spin_polled(const struct thread *thread)
{
    const struct spin *spin = thread->spin;
    return spin->has_earlier && !spin->parked ? &spin->earlier : &spin->polled;
}
