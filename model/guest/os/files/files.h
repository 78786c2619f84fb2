/* Descriptors and files, as the rest of the guest layer sees them. Functions that can fail give a
 * negative error number, as the kernel's do. */
#ifndef A5DES_GUEST_OS_FILES_FILES_H
#define A5DES_GUEST_OS_FILES_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct process;

void files_begin_run(void);

/* --- A process's descriptors, current folder and umask. No steps. --- */

/* For fork and posix_spawn. A process that inherits nothing has the three standard descriptors. */
void descriptors_inherit(struct process *child, struct process *parent);
void descriptors_close_on_exec(struct process *process);
/* Any time. For a process that has ended. */
void descriptors_close_all(struct process *process);
/* The running thread will not return to the call that it is blocked in, as when it is cancelled. */
void descriptors_leave_call(void);
/* 1 or 2 if what is written there is the run's own standard output or error; otherwise 0. */
int descriptor_console(int descriptor);

/* --- For the file actions of posix_spawn, on the running thread's process. Steps. --- */

int file_open(int folder, const char *path, int flags, mode_t mode); /* as openat */
int descriptor_close(int descriptor);
/* As dup2, but it clears close-on-exec also when the two are the same. */
int descriptor_move(int from, int to);
int folder_change(const char *path);
int folder_change_to(int descriptor);

/* --- A whole file, for dlopen and exec --- */

struct file_contents {
    const void *data; /* good until the next step */
    size_t size;
    const char *path;      /* absolute and without links; lasts for the run */
    const char *host_path; /* where the host has these very bytes, or NULL; lasts for good */
    const char *hash;      /* their SHA-256 in hexadecimal, if the host has them; or NULL */
    ino_t inode;           /* tells whether two paths name one file; never used again in a run */
    mode_t mode;
};

/* A step. Reads the file that the running thread's process knows by `path`. */
int file_read_whole(const char *path, struct file_contents *contents);

#endif
