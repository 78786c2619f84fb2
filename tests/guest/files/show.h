/* For programs whose output must be the same natively and simulated. */
#ifndef TESTS_GUEST_FILES_SHOW_H
#define TESTS_GUEST_FILES_SHOW_H

#include "../programs/cases.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Prints a call with its result, or with its error. */
#define SHOW(call) show(#call, (long)(call))

static inline long show(const char *text, long result)
{
    if (result == -1)
        printf("%s: %s\n", text, strerror(errno));
    else
        printf("%s: %ld\n", text, result);
    return result;
}

/* What one read gives. */
#define SHOW_READ(descriptor) show_read(#descriptor, descriptor)

static inline void show_read(const char *name, int descriptor)
{
    char text[64];
    ssize_t size = read(descriptor, text, sizeof text);
    if (size < 0)
        printf("read %s: %s\n", name, strerror(errno));
    else
        printf("read %s: %zd \"%.*s\"\n", name, size, (int)size, text);
}

static inline int events(int descriptor)
{
    struct pollfd entry = {descriptor, POLLIN | POLLOUT | POLLRDHUP, 0};
    assert(poll(&entry, 1, 0) >= 0);
    return entry.revents;
}

/* A real kernel may take a moment to get there. */
static inline void await(int descriptor, short wanted)
{
    assert(poll(&(struct pollfd){descriptor, wanted, 0}, 1, -1) == 1);
}

static inline pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

#endif
