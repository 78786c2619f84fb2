/* The state of one run, private to the engine. It is cleared between seeds, and everything that it
 * points to lies in the run's arena. */
#ifndef A5DES_ENGINE_SCHEDULE_MACHINE_H
#define A5DES_ENGINE_SCHEDULE_MACHINE_H

#include "engine/base/agenda.h"
#include "engine/base/arena.h"
#include "engine/engine.h"
#include "engine/kernel.h"
#include "engine/memory/clocks.h"
#include "engine/schedule/gate.h"
#include "engine/wait/spin.h"

#include <assert.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

enum { PER_MILLE = 1000, STATUS_TIMED_OUT = 124 };

struct wait_list {
    struct thread *first, *last;
    uint32_t count;
};

/* Why a thread takes no steps, and what ends that. */
struct suspension {
    enum thread_state state;
    const char *what;     /* for reports; NULL when it waits for nothing */
    int64_t work_ns;      /* it burns this much CPU time, or TIME_NEVER; 0 leaves the CPU */
    bool yields;          /* it burns that time a yield at a turn */
    bool repeats_forever; /* its work or deadline will only lead back here */
    int64_t deadline_ns;  /* TIME_NEVER for none */
    struct wait_list *list;
    uint32_t awaited;
    const struct object *lock;
};

struct thread {
    struct crossing crossing;
    struct step step; /* pending while another thread runs */
    int64_t step_ns;
    struct thread_order order;
    struct cache *cache;
    struct stack *stack; /* NULL once it has ended */
    uintptr_t stack_begin, stack_bytes, stack_low;
    uint32_t stack_accesses, unstepped_accesses; /* see access_is_private */
    bool stack_visited;
    /* The plain write of the previous step, which an aggregate's copy makes only after the next. */
    const uint64_t *written_word;
    uint64_t written_word_before, written_ordinal;
    bool step_was_offered; /* false for a plain access of which the strategy is not told */
    struct spin spin;

    /* Its place on a CPU. With no work left, it runs its own code as soon as it has the CPU. */
    struct host *host;
    struct cpu *cpu, *last_cpu;
    struct thread *queue_next, *queue_previous;
    int64_t work_left_ns, turn_left_ns;
    int64_t cpu_ns, cpu_ns_at_wake;
    bool yielding, demoted;
    const uint64_t *affinity;     /* NULL allows every CPU */
    const struct load_spec *load; /* set for background load, which has no process and no code */

    bool suspended, timed_out, can_progress_alone;
    struct suspension suspension;
    int64_t suspended_ns;
    struct alarm alarm;
    struct thread *wait_next, *wait_previous;
    struct wait_list *waiting_in;
    struct wait_list joiners;
    const struct lock_request *lock_request;
    uint32_t waker, woken_at;
    int64_t last_in_time_ns, expired_deadline_ns; /* of its tests of deadlines */

    enum thread_state state;
    int64_t state_since_ns, state_since_cpu_ns;
    int64_t time_in_ns[THREAD_STATE_COUNT];
    int64_t starved_from_ns, starved_until_ns; /* its latest long stretch without a CPU */
    int64_t started_ns, ended_ns;

    struct process *process;
    struct thread *next_in_process;
    uint32_t parent, number; /* the number counts within the process */
    const char *name, *group;
    void (*start)(void *argument);
    void *argument, *data;
    uintptr_t entry, previous_pc;
    struct actor *actor;
    void *context;
};

struct cpu {
    struct host *host;
    struct thread *head; /* on the CPU; the rest of the ring follows in the order of their turns */
    uint32_t count, core, index;
    /* Both in the host's service time: how far it has been simulated, and when it next runs code.
     */
    int64_t time, due;
    struct alarm alarm;
    int64_t busy_ns;
    int64_t theft_begin_ns, theft_end_ns;
};

/* A set of CPUs: a shared host, or one process's copy of a dedicated one. */
struct host {
    const struct platform_host *spec;
    const int64_t *property;
    uint32_t index, owner;
    struct host *next;
    struct cpu *cpus; /* only in physical runs */
    uint32_t cpu_count, busy_cpus, runnable, idle_hint;
    int64_t step_ns;
    int64_t quota_ns;
    /* The quota's books at the latest change of busy_cpus. */
    int64_t anchor_ns, anchor_service, quota_used_ns, period_phase_ns;
};

struct process {
    uint32_t index;
    const struct process_spec *spec;
    struct test_case *test_case;
    struct thread *threads, *main_thread;
    uint32_t live_threads, threads_started;
    struct host *devices;
    VECTOR(struct cache *) caches;
    struct alarm start_alarm, kill_alarm;
    struct expired_wait *expired_waits; /* room for EXPIRED_WAITS_MAX, or NULL */
    uint32_t expired_wait_count;
    bool ended;
};

struct test_case {
    uint32_t index, first_process, live_processes;
    /* Threads, starts and kills that need nobody's help to happen. At 0 the case has hung. */
    uint32_t progress_sources;
    uint32_t clock_width;
    struct pause *pauses;
    struct alarm time_limit;
};

struct machine {
    struct thread *current; /* NULL between threads, where a crash would be our own */
    int64_t now;
    int64_t horizon; /* the current thread runs unquestioned until then */
    uint64_t steps, step_alarm;
    uint64_t digest;
    struct strategy strategy;
    const struct observer *observer;
    bool running, out_of_memory;
    bool physical, races;
    bool plainly_timed;  /* physical, and the strategy holds nobody */
    bool access_pending; /* a lent value or an untold step awaits the guest's access */
    bool tells_sources;
    enum memory_model memory;
    struct line *installed_lines;
    uint32_t pause_count;
    uint32_t changed_at; /* the latest step that changed any location */

    const struct run_spec *spec;
    struct cpu *running_cpu;
    int64_t stints, lookahead_ns, latest_ns, clock_seen_ns;
    uint64_t noise, steps_at_jump, burst_steps;

    VECTOR(struct thread *) threads;
    VECTOR(uint32_t) clock_slots; /* by thread */
    VECTOR(const struct step *) enabled;
    VECTOR(struct cpu *) cpus;
    VECTOR(struct process *) processes;
    struct process *last_to_give_up;
    struct host *hosts;
    uint32_t live_threads;

    struct test_case *cases;
    uint32_t cases_started, cases_running;
    struct alarm time_limit;

    struct case_info *case_infos;
    VECTOR(struct process_info) process_infos;
    VECTOR(struct memory_name) memory_names;
    VECTOR(struct milestone) milestones;
    VECTOR(struct artifact) artifacts;
    struct run_result result;
};

extern struct machine machine;

static inline int64_t time_min(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static inline int64_t time_max(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

/* Sums and products that leave the range stay at TIME_NEVER. */
static inline int64_t time_add(int64_t first, int64_t second)
{
    int64_t sum;
    return __builtin_add_overflow(first, second, &sum) ? TIME_NEVER : sum;
}

static inline int64_t time_multiply(int64_t first, int64_t second)
{
    int64_t product;
    return __builtin_mul_overflow(first, second, &product) ? TIME_NEVER : product;
}

static inline int64_t time_scale(int64_t duration_ns, int64_t per_mille)
{
    return time_add(time_multiply(duration_ns / PER_MILLE, per_mille),
                    duration_ns % PER_MILLE * per_mille / PER_MILLE);
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 29);
}

/* The step limit keeps step numbers within 32 bits, so they serve as epochs. */
static inline uint32_t machine_epoch(void)
{
    return (uint32_t)machine.steps;
}

static inline struct thread *machine_thread(uint32_t id)
{
    assert(id < machine.threads.count);
    return machine.threads.items[id];
}

static inline bool is_on_own_stack(const struct thread *thread, uintptr_t address)
{
    return address - thread->stack_begin < thread->stack_bytes;
}

/* The parts of spin.h that every step passes through. */

static inline void spin_progress(struct thread *thread)
{
    thread->spin.plain_reads = 0;
    if (thread->spin.armed)
        spin_disarm(thread);
}

/* What the thread reads next may differ, although memory has not changed. */
static inline void spin_spoil(struct thread *thread)
{
    thread->spin.spoilt = true;
}

/* Only unoptimised code waits on a plain variable, so plain reads are long given the benefit of
 * the doubt. */
static inline bool spin_plain_read(struct thread *thread)
{
    enum { UNSUSPECTED_READS = 64 };
    return ++thread->spin.plain_reads > UNSUSPECTED_READS && spin_arrive_plainly(thread);
}

static inline void spin_note_read(struct thread *thread, struct cell *cell, uintptr_t address)
{
    if (thread->spin.armed)
        spin_add_polled(thread, cell, address, false);
}

/* Where races end the run, plain data that a loop reads beside atomics and outside locks cannot
 * change unnoticed, so it needs no watching. */
static inline void spin_note_plain_read(struct thread *thread, struct cell *cell, uintptr_t address)
{
    if (!thread->spin.armed)
        return;
    if (thread->spin.polls_atomics && machine.races && !thread->spin.locks && !thread->cache)
        thread->spin.trail += address;
    else
        spin_add_polled(thread, cell, address, false);
}

static inline void spin_note_write(struct thread *thread, struct cell *cell, uintptr_t address,
                                   bool shared)
{
    if (shared)
        spin_progress(thread);
    else if (thread->spin.armed)
        spin_add_polled(thread, cell, address, true);
}

static inline void spin_run_ahead(struct thread *thread, int64_t cost_ns)
{
    thread->spin.debt_ns += cost_ns;
    thread->spin.burst_steps++;
}

#endif
