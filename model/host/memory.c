#include "host/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "host/failure.h"

/* Under a sanitizer calloc writes every byte, so large pieces are mapped. */
enum { MAPPED_SIZE_MIN = 1 << 20 };

struct piece {
    struct piece *next;
    void *start;
    size_t size;
};

static struct piece *pieces[MEMORY_FOR_ROUND + 1];

static void *obtain(size_t size)
{
    if (size < MAPPED_SIZE_MIN)
        return calloc(1, size);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *memory_allocate(enum memory_lifetime lifetime, size_t size, size_t alignment)
{
    struct piece *piece = malloc(sizeof *piece);
    char *start = size <= SIZE_MAX - alignment ? obtain(size + alignment) : NULL;
    if (!piece || !start) {
        char message[128];
        snprintf(message, sizeof message,
                 "could not reserve %zu bytes of device memory; use smaller rings or tensors",
                 size);
        failure_of_host(message);
    }
    *piece = (struct piece){pieces[lifetime], start, size + alignment};
    pieces[lifetime] = piece;
    return start + (-(uintptr_t)start & (alignment - 1));
}

void memory_end_round(void)
{
    while (pieces[MEMORY_FOR_ROUND]) {
        struct piece *piece = pieces[MEMORY_FOR_ROUND];
        pieces[MEMORY_FOR_ROUND] = piece->next;
        if (piece->size < MAPPED_SIZE_MIN)
            free(piece->start);
        else
            munmap(piece->start, piece->size);
        free(piece);
    }
}
