/* Hands the processor from thread to thread, in the order that the scheduler gives. */
#ifndef A5DES_ENGINE_SCHEDULE_DISPATCH_H
#define A5DES_ENGINE_SCHEDULE_DISPATCH_H

#include "engine/schedule/thread.h"

/* What the parts above do at the dispatcher's moments. They may end the run. */
struct dispatch_hooks {
    void (*set_up)(void);
    void (*before_switch)(struct thread *from);
    void (*switch_memory)(struct process *to); /* only for one that has forked or been forked */
};

/* Starts the run, and comes back when it has ended. */
void dispatch_run(const struct dispatch_hooks *given);
_Noreturn void dispatch_end_run(void);
/* Makes dispatch_run come back early. dispatch_go_on then takes its place. */
void dispatch_pause(void);
void dispatch_go_on(void);
/* Runs other threads until this one may go on, which an ended thread never may. */
void dispatch(struct thread *from);

void dispatch_rename(struct thread *thread); /* moves it to an actor of its new name */
/* Whether the engine is using this thread's stack and actor. */
bool dispatch_stands_on(const struct thread *thread);
struct thread *dispatch_carrier(void); /* that thread, or NULL */
uint64_t dispatch_handovers(void);
/* For the schedulers: takes the earliest alarm off the agenda. */
struct alarm *dispatch_take_alarm(void);

#endif
