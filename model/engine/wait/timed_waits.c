#include "engine/wait/timed_waits.h"

#include "engine/base/arena.h"
#include "engine/base/hash.h"
#include "engine/base/time_math.h"
#include "engine/schedule/gate.h"
#include "engine/wait/spin.h"

enum { RECENT_MAX = 8 };

/* A thread's latest wait at one site. To come back there with the same deadline is to go on. */
struct recent_wait {
    uint64_t stack; /* a hash */
    uintptr_t pc;
    int64_t deadline_ns, began_ns;
    uint32_t index;     /* among the run's waits */
    uint32_t tested_at; /* an epoch */
};

struct recent_waits {
    struct recent_wait items[RECENT_MAX];
    uint32_t added;
    uint32_t yielded_at; /* an epoch */
};

static struct {
    VECTOR(struct timed_wait) waits;
    VECTOR(struct wait_site) sites;
} all;

void timed_waits_reset(void)
{
    all = (__typeof__(all)){0};
}

void timed_waits_fill_result(struct run_result *result)
{
    result->timed_waits = all.waits.items;
    result->timed_wait_count = all.waits.count;
    result->wait_sites = all.sites.items;
    result->wait_site_count = all.sites.count;
}

static uint32_t count_of(const struct recent_waits *recent)
{
    return !recent ? 0 : recent->added < RECENT_MAX ? recent->added : RECENT_MAX;
}

static struct timed_wait *record_of(const struct recent_wait *wait)
{
    return &all.waits.items[wait->index];
}

/* Gives the thread's entry for the place where it stands, and that site's number. */
static struct recent_wait *find_site(struct thread *thread, const char *what, uint32_t *site)
{
    struct wait_site here = {.what = what, .thread = thread->step.thread};
    gate_backtrace(thread, &here.stack);
    here.stack.sp = 0; /* the thread will have moved on */
    uint64_t hash = 0;
    for (uint32_t i = 0; i < here.stack.count; i++)
        hash = hash_mix(hash, here.stack.pc[i]);

    if (!thread->spin->recent_waits)
        thread->spin->recent_waits = engine_allocate(sizeof(struct recent_waits));
    struct recent_waits *recent = thread->spin->recent_waits;
    for (uint32_t i = 0; i < count_of(recent); i++) {
        if (recent->items[i].stack == hash) {
            *site = record_of(&recent->items[i])->site;
            return &recent->items[i];
        }
    }
    *site = all.sites.count;
    *VECTOR_PUSH(all.sites) = here;
    struct recent_wait *wait = &recent->items[recent->added++ % RECENT_MAX];
    wait->stack = hash;
    return wait;
}

/* NULL for one that is not measured. */
static struct recent_wait *find_wait(struct thread *thread, const char *what, int64_t began_ns,
                                     int64_t deadline_ns)
{
    if (!machine.scheduler.times_every_step || deadline_ns == TIME_NEVER)
        return NULL;
    struct recent_waits *recent = thread->spin->recent_waits;
    for (uint32_t i = 0; i < count_of(recent); i++)
        if (recent->items[i].deadline_ns == deadline_ns && recent->items[i].pc == thread->step.pc)
            return &recent->items[i];
    if (deadline_ns <= began_ns || all.waits.count == TIMED_WAITS_MAX ||
        all.sites.count == WAIT_SITES_MAX)
        return NULL;

    uint32_t site = 0;
    struct recent_wait *wait = find_site(thread, what, &site);
    *wait = (struct recent_wait){wait->stack, thread->step.pc, deadline_ns, began_ns,
                                 .index = all.waits.count};
    *VECTOR_PUSH(all.waits) = (struct timed_wait){.site = site, .limit_ns = deadline_ns - began_ns};
    return wait;
}

static void extend(const struct recent_wait *wait, bool ran_out)
{
    struct timed_wait *record = record_of(wait);
    record->is_under_way = false;
    if (record->ran_out)
        return;
    record->took_ns = time_max(machine.now - wait->began_ns, ran_out ? record->limit_ns : 0);
    record->ran_out = ran_out;
}

void timed_waits_note_clock(struct thread *thread, int64_t time_ns)
{
    thread->spin->reading_ns = time_ns;
    thread->spin->has_reading = true;
}

void timed_waits_test(struct thread *thread, int64_t deadline_ns, bool reached)
{
    struct spin *spin = thread->spin;
    struct recent_wait *wait =
        find_wait(thread, "spin", spin->has_reading ? spin->reading_ns : machine.now, deadline_ns);
    spin->has_reading = false;
    if (!wait)
        return;
    wait->tested_at = machine_epoch();
    extend(wait, reached);
}

void timed_waits_park(struct thread *thread, uint32_t epoch)
{
    struct recent_waits *recent = thread->spin->recent_waits;
    for (uint32_t i = 0; i < count_of(recent); i++)
        record_of(&recent->items[i])->is_under_way = recent->items[i].tested_at > epoch;
}

void timed_waits_yield(struct thread *thread)
{
    struct recent_waits *recent = thread->spin->recent_waits;
    if (!recent)
        return;
    /* Otherwise it has made progress since its last test. */
    if (thread->spin->armed && thread->spin->deadline_ns != TIME_NEVER)
        timed_waits_park(thread, recent->yielded_at);
    recent->yielded_at = machine_epoch();
}

void timed_waits_block(struct thread *thread, const char *what, int64_t deadline_ns)
{
    struct recent_wait *wait = find_wait(thread, what, machine.now, deadline_ns);
    if (wait)
        record_of(wait)->is_under_way = true;
}

void timed_waits_resume(struct thread *thread, bool ran_out)
{
    struct recent_waits *recent = thread->spin->recent_waits;
    for (uint32_t i = 0; i < count_of(recent); i++)
        if (record_of(&recent->items[i])->is_under_way)
            extend(&recent->items[i], ran_out);
}
