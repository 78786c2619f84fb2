/* Starting and reaping children, for the tests of processes. */
#ifndef TESTS_GUEST_CHILDREN_H
#define TESTS_GUEST_CHILDREN_H

#include "waiting.h"

#include <sys/mman.h>
#include <sys/wait.h>

static inline pid_t in_child(void (*function)(void))
{
    pid_t pid = fork();
    assert(pid >= 0);
    if (pid == 0) {
        function();
        _exit(0);
    }
    return pid;
}

static inline int status_of(pid_t child)
{
    int status = -1;
    assert(waitpid(child, &status, 0) == child);
    return status;
}

static inline void *map_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(memory != MAP_FAILED);
    return memory;
}

static inline void pause_for_ever(void)
{
    for (;;)
        pause();
}

#endif
