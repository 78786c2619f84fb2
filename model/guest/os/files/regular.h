/* Regular files. Their bytes are copied from the host's a page at a time, as they are written. */
#ifndef A5DES_GUEST_OS_FILES_REGULAR_H
#define A5DES_GUEST_OS_FILES_REGULAR_H

#include "guest/loader/space.h"
#include "guest/os/descriptors/description.h"

/* Beyond this, EFBIG. Holes cost nothing. */
#define FILE_BYTES_MAX (256 * GIB)

/* No steps. */
struct inode *regular_new(mode_t permissions);
struct inode *regular_from_bytes(const char *bytes, size_t size, mode_t permissions);
int regular_open(struct inode *file, int flags, struct description **opened);
int regular_resize(struct inode *file, size_t size);
/* Copies all but holes, so the target must be zero. */
void regular_copy_out(struct inode *file, size_t offset, char *target, size_t size);
/* Frees its pages, once its bytes are in a window or nobody can reach them. */
void regular_drop_pages(struct inode *file);
void regular_drop_if_unused(struct inode *file);

#endif
