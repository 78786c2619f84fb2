/* One CPU's run queue: a ring whose threads take turns. Threads that only burn time rotate without
 * the simulator: a CPU is brought up to date when something happens to it, and its alarm is set for
 * the next moment at which it runs code. */
#ifndef A5DES_ENGINE_SCHEDULE_TIMED_CPU_H
#define A5DES_ENGINE_SCHEDULE_TIMED_CPU_H

#include "engine/schedule/host.h"
#include "engine/schedule/thread.h"

struct cpu {
    struct host *host;
    struct thread *head; /* on the CPU; the rest of the ring follows in the order of their turns */
    uint32_t count, core, index;
    /* Both in the host's service time: how far it is simulated, and when it next runs code. */
    int64_t time, due;
    int64_t stood_ns; /* plain time less service time, when its thread last began to run */
    struct alarm alarm;
    int64_t busy_ns;
    int64_t theft_begin_ns, theft_end_ns;
};

extern struct cpu *running_cpu; /* that of the running thread; NULL between threads */

void cpu_advance(struct cpu *cpu, int64_t service);
void cpu_catch_up(struct cpu *cpu); /* to now, also under the running thread */
void cpu_plan(struct cpu *cpu);     /* due after any change; the running CPU's is put off */

/* `ahead` threads will have their turns before it. */
void cpu_insert(struct cpu *cpu, struct thread *thread, uint32_t ahead);
void cpu_remove(struct thread *thread);
void cpu_end_turn(struct cpu *cpu);
/* No thread has the CPU for this long: the kernel has it, or the hypervisor. */
void cpu_withhold(struct cpu *cpu, int64_t duration_ns);

/* The running thread goes on to burn CPU time. */
void cpu_burn(struct thread *thread, int64_t work_ns, bool yields);
/* A burning thread is to run code again. */
void cpu_rouse(struct thread *thread);
void cpu_stop_yielding(struct thread *thread);
void cpu_review_priority(struct thread *thread);

#endif
