/* mmap and its kin. The engine knows a location by its address, so a file that is mapped as shared
 * has one address in all processes: its bytes move into a window, which has room to grow.
 * Protection is real, and that of a shared page is the most that any of its mappings allows. */
#ifndef A5DES_GUEST_OS_MAPPINGS_H
#define A5DES_GUEST_OS_MAPPINGS_H

#include "guest/os/files/inode.h"

void mappings_begin_run(void);

/* As the system calls. All but the first with anonymous memory may take steps. */
intptr_t mapping_create(uintptr_t address, size_t size, int protection, int flags, int descriptor,
                        off_t offset);
int mapping_remove(uintptr_t address, size_t size);
intptr_t mapping_resize(uintptr_t address, size_t old_size, size_t size, int flags);
int mapping_protect(uintptr_t address, size_t size, int protection);
int mapping_advise(uintptr_t address, size_t size, int advice);
/* -ENOMEM if the guest has unmapped some of it, or never had it. */
int mapping_check(uintptr_t address, size_t size);
int mapping_synchronise(uintptr_t address, size_t size);
/* The signal for an access that has faulted. Stops the run if Linux might have allowed it. */
int mapping_classify_fault(uintptr_t address);

/* Any time. For fork; and for exec and a process that has ended. */
void mappings_inherit(const struct process *child, const struct process *parent);
void mappings_drop(const struct process *process);
/* Any time. Around moving a process's private pages out of the way, and back. */
void mappings_lift_protection(const struct process *process);
void mappings_apply_protection(const struct process *process);

/* For read and write, around their use of the window. */
void mappings_unlock_window(struct inode *file);
void mappings_lock_window(struct inode *file);
/* Before the file's size changes. */
void mappings_resize_window(struct inode *file, size_t size);
bool mappings_may_write(const struct inode *file);

#endif
