/* A thread's start and its end. */
#ifndef A5DES_ENGINE_RUN_THREADS_H
#define A5DES_ENGINE_RUN_THREADS_H

#include "engine/schedule/host.h"
#include "engine/schedule/thread.h"

void threads_reset(void);
struct thread *thread_create(struct process *process, struct host *host, struct thread *parent,
                             void (*start)(void *argument), void *argument,
                             struct stack_request stack);
void thread_end(struct thread *thread);
void threads_end_all(struct process *process); /* which has ended */
/* The running thread ends, and leaves the kernel to clear up. */
void thread_exit(struct thread *thread, enum host_property cost);

#endif
