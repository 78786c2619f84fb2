/* Waiting for any of several descriptors. A blocked thread is woken only once its wait is over, so
 * that traffic elsewhere neither costs it steps nor hides its hang. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_READINESS_H
#define A5DES_GUEST_OS_DESCRIPTORS_READINESS_H

#include "guest/os/descriptors/description.h"

/* No steps. */
unsigned description_events(struct description *description);
int64_t description_ready_at(struct description *description);

/* A step, so that a loop that polls a timer is parked no longer than until it expires. */
void readiness_note_time(int64_t ready_at_ns);

struct readiness {
    bool ready;
    int64_t ready_at_ns; /* when time alone will make it so, or TIME_NEVER */
};

struct readiness_wait {
    /* Has no effects. It is called on other threads too, and so must read no guest memory. */
    struct readiness (*check)(const void *argument);
    const void *argument; /* is copied, since a handler may jump out of the wait */
    size_t argument_size;
    const char *what;
    const char *name;    /* of what it waits for */
    int64_t deadline_ns; /* 0 only looks */
};

/* A step. Gives 1 if `check` finds it ready on return, 0 at the deadline, or -EINTR. */
int readiness_await(const struct readiness_wait *wait);

/* Any time. Something that a check could see has changed. */
void readiness_changed(struct file_system *system);
/* Any time. Forgets the waits of one thread of a process, or with NO_THREAD of all. */
void pollers_drop(const struct process_files *files, uint32_t thread);

/* Among an entry's events: a hang-up counts only for a reader, and an error not for POLLPRI. */
enum { POLL_AS_SELECT = 0x4000 };

/* A step, as poll. `entries` lie outside guest memory, and are at most DESCRIPTORS_MAX. */
int descriptors_poll(struct pollfd *entries, size_t count, const char *what, int64_t deadline_ns);

#endif
