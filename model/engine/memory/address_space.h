/* After a fork, several processes have private memory at the same addresses. Each such region holds
 * the pages and the shadow of one process at a time, and they are exchanged when another is to run.
 * What a process maps later has addresses of its own, and so needs none of this. */
#ifndef A5DES_ENGINE_MEMORY_ADDRESS_SPACE_H
#define A5DES_ENGINE_MEMORY_ADDRESS_SPACE_H

#include "engine/base/compiler.h"
#include "engine/schedule/process.h"
#include "engine/schedule/thread.h"

void address_spaces_reset(void); /* before the arena */

/* The thread of a new process gets a copy of the running one's memory, and takes over its stack. */
void address_space_fork(struct thread *parent, struct thread *child);
/* For a thread that ends. False if no fork has copied its stack, which is then the caller's. */
bool address_space_leave_stack(struct thread *thread);
void address_space_end(struct process *process);

void address_space_switch(struct process *process);
/* Puts the process's memory in place. */
static inline void address_space_enter(struct process *process)
{
    if (unlikely(process->address_space))
        address_space_switch(process);
}

#endif
