/* What the workers of copied-libraries.c share with their kernel. */
#ifndef PROGRAMS_COPIED_LIBRARIES_H
#define PROGRAMS_COPIED_LIBRARIES_H

#include <stdatomic.h>

struct kernel_call {
    int input, output;
    atomic_bool done;
};

void *kernel_entry(void *call);

#endif
