/* The memory that holds what is written to files, pipes and sockets. It lasts for one run. */
#ifndef A5DES_GUEST_OS_FILES_STORAGE_H
#define A5DES_GUEST_OS_FILES_STORAGE_H

#include "guest/loader/space.h"

/* Beyond this, writing a file gives ENOSPC. */
#define STORAGE_BYTES_MAX GIB

void storage_begin_run(void);
size_t storage_bytes_free(void);
char *storage_page_take(void); /* not zeroed */
void storage_page_give_back(char *page);

#endif
