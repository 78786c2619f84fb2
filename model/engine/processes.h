/* What fork, exec and wait are built on. As kernel.h, it is for the guest layer.
 *
 * The runner sees only the processes that it has launched. A crash, a failed assertion or an exit
 * status of any other ends that process alone, and a case is over when its launched ones are. */
#ifndef A5DES_ENGINE_PROCESSES_H
#define A5DES_ENGINE_PROCESSES_H

#include "engine/kernel.h"

/* A step. Makes a child of the running process, whose one thread will run `start`. */
uint32_t engine_process_create(void (*start)(void *argument), void *argument);
uint32_t engine_process_main_thread(uint32_t process);
/* Names it after the program that it now runs. */
void engine_process_rename(uint32_t index, const char *path);

/* Says that the pages of this range are the running process's own, so that a fork copies them. Its
 * threads' stacks need no mention. */
void engine_memory_own(const void *address, size_t size);
/* Gives a child that has not yet run a copy of those pages, at the same addresses, and makes the
 * present call its own too: its thread goes on with engine_jump. */
void engine_process_copy_into(uint32_t index);
/* The running process ends, and to the runner a child that has not yet run takes its place. */
_Noreturn void engine_process_replace_by(uint32_t index, const char *path);

/* The running process is killed from outside, which is no failure of its own. */
_Noreturn void engine_process_die(int signal);
/* Any time. Of a process that has ended: its exit status, or the negative of a signal. */
int engine_process_status(uint32_t process);
/* All that the threads of an ended process did happens before what this thread does next. */
void engine_process_acquire(uint32_t process);

/* Any time. Whether the thread is blocked or asleep. */
bool engine_thread_sleeps(uint32_t thread);

/* Any time. What a thread, or all threads of a process, have used so far. */
int64_t engine_thread_cpu_time(uint32_t thread);
int64_t engine_process_cpu_time(uint32_t process);

#endif
