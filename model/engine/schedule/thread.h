/* A simulated thread as the schedulers see it: its step, its stack, and its waits. */
#ifndef A5DES_ENGINE_SCHEDULE_THREAD_H
#define A5DES_ENGINE_SCHEDULE_THREAD_H

#include "engine/arch/arch.h"
#include "engine/base/agenda.h"
#include "engine/engine.h"

struct thread;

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
    bool is_scripted;     /* nobody is ever late for its end */
    bool interruptible;   /* engine_interrupt ends it */
    int64_t deadline_ns;  /* TIME_NEVER for none */
    struct wait_list *list;
    uint32_t awaited;
    const struct object *lock;
    void (*ended)(struct thread *thread); /* or NULL */
    void (*rouse)(struct thread *thread); /* has a parked loop take a turn; NULL for other waits */
};

/* Its place on a CPU. With no work left, it runs its own code as soon as it has the CPU. */
struct cpu_use {
    struct cpu *last_cpu;
    struct thread *next, *previous; /* in the run queue */
    int64_t work_left_ns, turn_left_ns;
    int64_t cpu_ns, cpu_ns_at_wake;
    bool yielding, demoted;
    const uint64_t *affinity;     /* NULL allows every CPU */
    const struct load_spec *load; /* set for background load, which has no process and no code */
};

/* The end of its sleep or timed wait, as timers.h keeps it. */
struct timer {
    enum { TIMER_NONE, TIMER_UNASKED, TIMER_EARLY } state;
    int64_t end_ns;
    bool is_listed;
};

/* How it has spent its time. */
struct time_account {
    int64_t state_since_ns, state_since_cpu_ns;
    int64_t time_in_ns[THREAD_STATE_COUNT];
    int64_t starved_from_ns, starved_until_ns; /* its latest long stretch without a CPU */
    int64_t started_ns, ended_ns;
};

struct thread {
    struct crossing crossing;
    struct step step; /* pending while another thread runs */
    uintptr_t previous_pc;
    int64_t step_ns;
    bool view_changed; /* what it reads next may differ, although memory has not changed */

    /* What the parts above keep for it. */
    struct thread_order *order;
    struct cache *cache; /* or NULL */
    struct spin *spin;
    struct thread_steps *steps;

    struct stack *stack; /* NULL once it has ended */
    uintptr_t stack_begin, stack_bytes, stack_low;
    void *engine_stack;
    struct actor *actor;
    void *context;

    struct host *host;
    struct cpu *cpu; /* NULL off the CPUs, and in an unphysical run */
    struct cpu_use use;

    enum thread_state state;
    struct time_account account;
    bool suspended, timed_out, can_progress_alone;
    struct suspension suspension;
    int64_t suspended_ns;
    struct alarm alarm;
    struct timer timer;
    struct thread *wait_next, *wait_previous;
    struct wait_list *waiting_in;
    struct wait_list joiners;

    struct process *process;
    struct thread *next_in_process;
    uint32_t parent, number; /* the number counts within the process */
    const char *name, *group;
    void (*start)(void *argument);
    void *argument, *data;
    uintptr_t entry;
};

const char *thread_name(struct thread *thread);
/* For messages: with the name of its process, if a guest has started that. */
const char *thread_title(struct thread *thread);
void thread_release(struct thread *thread); /* its engine stack and its actor */

static inline bool is_on_own_stack(const struct thread *thread, uintptr_t address)
{
    return address - thread->stack_begin < thread->stack_bytes;
}

void thread_change_state(struct thread *thread, enum thread_state state);
static inline void thread_set_state(struct thread *thread, enum thread_state state)
{
    if (thread->state != state)
        thread_change_state(thread, state);
}
/* Its times in each state, the present one included. */
void thread_times(const struct thread *thread, int64_t time_in_ns[THREAD_STATE_COUNT]);
void thread_set_can_progress_alone(struct thread *thread, bool can_progress_alone);

/* Stops the running thread until it is resumed (true), or its work or deadline is over (false). */
bool thread_suspend(struct thread *thread, const struct suspension *how);
/* The same for a thread that is not running, in an unphysical run. */
void thread_stop(struct thread *thread, const struct suspension *how);
void thread_resume(struct thread *thread);
/* The running thread's step ends another's wait. */
void thread_wake(struct thread *waiter, uintptr_t address);
void thread_end_suspension(struct thread *thread, bool timed_out);
void thread_ring(struct alarm *alarm);
/* Sets the alarm of a suspended thread, which others may then be late for. */
void thread_set_timer(struct thread *thread, int64_t time_ns);

void wait_list_add(struct wait_list *list, struct thread *thread);
void wait_list_remove(struct thread *thread);

#endif
