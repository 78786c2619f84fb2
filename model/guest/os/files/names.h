/* The calls that make, move and remove names. Each is a step, and works as the system call of its
 * name with "at" does. file_open is in files.h. */
#ifndef A5DES_GUEST_OS_FILES_NAMES_H
#define A5DES_GUEST_OS_FILES_NAMES_H

#include "guest/os/files/folder.h"

int name_make_folder(int start, const char *path, mode_t mode);
/* A regular file, a named pipe or a socket's name. `made` may be NULL. */
int name_make_node(int start, const char *path, mode_t mode, struct inode **made);
int name_make_symbolic_link(const char *target, int start, const char *path);
int name_link(int old_start, const char *old_path, int start, const char *path, int flags);
int name_remove(int start, const char *path, int flags);
int name_rename(int old_start, const char *old_path, int start, const char *path, unsigned flags);

struct inode *symbolic_link_new(const char *target); /* no step */

#endif
