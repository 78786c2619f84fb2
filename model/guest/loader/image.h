/* A guest in memory: one copy for each process, so that each has its own globals. */
#ifndef A5DES_GUEST_LOADER_IMAGE_H
#define A5DES_GUEST_LOADER_IMAGE_H

#include "guest/loader/elf.h"

void image_begin_run(void);
/* Gives the base of a copy whose data is as the file has it. */
uintptr_t image_load(const struct guest *guest, uint32_t process);

#endif
