/* /proc and /sys: the few files that programs read to learn about themselves and the machine. */
#ifndef A5DES_GUEST_OS_FILES_PROC_H
#define A5DES_GUEST_OS_FILES_PROC_H

#include "guest/os/files/inode.h"

struct inode *proc_folder_new(void);
struct inode *sys_folder_new(void);

#endif
