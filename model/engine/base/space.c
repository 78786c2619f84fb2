#include "engine/base/space.h"

#include "engine/base/arena.h"

#include <sys/mman.h>

void *space_map(uintptr_t address, size_t size)
{
    void *wanted = (void *)address;
    if (mmap(wanted, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != wanted)
        arena_exhausted();
    return wanted;
}
