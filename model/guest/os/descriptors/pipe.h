/* Pipes, with and without a name. They fill as Linux's do: 16 pages, of which a write shares the
 * last only if all of its odd part fits there. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_PIPE_H
#define A5DES_GUEST_OS_DESCRIPTORS_PIPE_H

#include "guest/os/descriptors/description.h"

int pipe_create(int descriptors[2], int flags); /* a step */

/* No steps. */
struct inode *pipe_inode_new(mode_t permissions);
/* As F_GETPIPE_SZ and F_SETPIPE_SZ. */
int pipe_capacity(const struct description *description);
int pipe_set_capacity(struct description *description, size_t size);

#endif
