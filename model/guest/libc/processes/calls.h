/* What the files of this folder share, and the calls that `syscall` makes too. */
#ifndef A5DES_GUEST_LIBC_PROCESSES_CALLS_H
#define A5DES_GUEST_LIBC_PROCESSES_CALLS_H

#include "guest/libc/calls.h"
#include "guest/os/processes/task.h"

/* These give 0 or an error number. */
int process_join_group(struct task *task, pid_t group); /* 0 for a group of its own */
int process_begin_session(struct task *task);

pid_t sim_wait4(pid_t pid, int *status, int options, struct rusage *usage);
pid_t fork_without_handlers(void);
/* For guest_layer.returned_in_child. */
_Noreturn void fork_returned_in_child(uintptr_t result, bool outermost);

/* Finds the program that exec would run, in PATH too if `searches`. Gives 0 or an error number. */
int program_find(const char *path, bool searches, const char *search_path,
                 struct guest_program *program);
/* Copies a guest's list of strings, so that it outlasts the guest's memory. */
const char *const *program_copy_strings(char *const *strings);
/* The PATH of the running process. */
const char *program_search_path(void);

#endif
