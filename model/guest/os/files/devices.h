/* /dev, and what the three standard descriptors are at the start. No steps. */
#ifndef A5DES_GUEST_OS_FILES_DEVICES_H
#define A5DES_GUEST_OS_FILES_DEVICES_H

#include "guest/os/descriptors/description.h"

struct inode *devices_folder_new(void);
bool is_zero_device(const struct inode *inode);

/* Standard input is the host's file of this path, or with NULL a pipe that has ended. */
struct description *standard_description(int descriptor, const char *input_path);
/* As descriptor_console. */
int console_number(const struct description *description);

#endif
