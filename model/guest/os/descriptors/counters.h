/* eventfd and timerfd: descriptors from which a count is read. All calls are steps. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_COUNTERS_H
#define A5DES_GUEST_OS_DESCRIPTORS_COUNTERS_H

#include <stdint.h>
#include <time.h>

int event_counter_create(unsigned value, int flags);

struct timer_setting {
    int64_t expiry_ns; /* an engine time; TIME_NEVER if it is not armed */
    int64_t interval_ns;
};

int timer_counter_create(clockid_t clock, int flags);
int timer_counter_clock(int descriptor, clockid_t *clock); /* no step */
/* `setting` may be NULL, to leave it as it is. */
int timer_counter_set(int descriptor, const struct timer_setting *setting,
                      struct timer_setting *old);

#endif
