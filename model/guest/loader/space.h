/* The guest layer's part of the address space. Every address follows from the run alone, and
 * mappings outlast runs, so that a small guest needs no system call from one seed to the next. */
#ifndef A5DES_GUEST_LOADER_SPACE_H
#define A5DES_GUEST_LOADER_SPACE_H

#include "engine/kernel.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* Read-only tables that all processes share. */
#define SPACE_CONSTANTS ENGINE_GUEST_SPACE_BEGIN
#define CONSTANTS_BYTES (16 * KIB)
/* A word for each case, of which only the address matters. */
#define SPACE_CASE_OBJECTS (SPACE_CONSTANTS + CONSTANTS_BYTES)
/* A few words for each process: see os/processes/task.c. */
#define SPACE_TASK_WORDS (SPACE_CASE_OBJECTS + ENGINE_PROCESSES_MAX * sizeof(uint64_t))
#define TASK_WORDS_BYTES ((size_t)64)
/* Never mapped. The variables that the model lacks are bound here, each to a stretch of its own. */
#define SPACE_UNSUPPORTED (SPACE_CONSTANTS + 256 * MIB)
#define UNSUPPORTED_VARIABLE_BYTES (32 * KIB)
/* A word for each file, pipe and socket, of which only the address matters. */
#define SPACE_KERNEL_OBJECTS (SPACE_CONSTANTS + 512 * MIB)
#define KERNEL_OBJECTS_BYTES (256 * MIB)
/* A process's first program lies in the slot of its number, if it fits. Libraries and all other
 * programs follow the slots, in the order in which they are loaded. */
#define SPACE_IMAGES (SPACE_CONSTANTS + GIB)
#define IMAGE_SLOT_BYTES (128 * MIB)
#define IMAGE_BYTES_MAX (2 * GIB)
#define SPACE_MORE_IMAGES (SPACE_IMAGES + ENGINE_PROCESSES_MAX * IMAGE_SLOT_BYTES)
#define SPACE_HEAP (SPACE_MORE_IMAGES + 512 * GIB)

#define HUGE_PAGE_BYTES (2 * MIB)

static inline size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

/* Maps zeroed pages, which take memory only once they are touched. Ends the run if it cannot. */
void pages_map(uintptr_t begin, size_t size);
_Noreturn void pages_exhausted(size_t size);

/* Brings in a range that is about to be written all over, in huge pages where they fit. Those cost
 * far less to fault in, and to fork for a snapshot. */
void pages_prepare_fill(uintptr_t begin, size_t size);

/* Zeroes any range, at a cost that follows the pages in use and not its size. */
void pages_zero(uintptr_t begin, size_t size);
/* A guest has forked, so from now on pages can come into use by being moved. */
void pages_note_fork(void);
/* Zeroes whole pages, and gives their memory back. */
void pages_release(uintptr_t begin, size_t size);

#endif
