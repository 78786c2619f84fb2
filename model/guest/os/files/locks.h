/* Advisory locks on files: flock's, and fcntl's record locks of processes and of descriptions. */
#ifndef A5DES_GUEST_OS_FILES_LOCKS_H
#define A5DES_GUEST_OS_FILES_LOCKS_H

#include "guest/os/descriptors/description.h"

/* Steps, as flock and fcntl. `request` lies outside guest memory, and `pid` is the caller's. */
int lock_whole_file(int descriptor, int operation);
int lock_records(int descriptor, int command, struct flock *request, pid_t pid);

/* Any time. The owner is a description, or a process's struct process_files. */
void locks_drop(struct inode *inode, const void *owner);
/* Any time. Forgets the waits of one thread of a process, or with NO_THREAD of all. */
void lock_waits_drop(const struct process_files *files, uint32_t thread);

#endif
