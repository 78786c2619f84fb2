/* epoll. All calls are steps, and their events lie outside guest memory. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_EPOLL_H
#define A5DES_GUEST_OS_DESCRIPTORS_EPOLL_H

#include <sys/epoll.h>

int epoll_open(int flags);
int epoll_control(int descriptor, int operation, int target, const struct epoll_event *event);
int epoll_collect(int descriptor, struct epoll_event *events, int most, int64_t deadline_ns);

#endif
