/* Everything that is due at a time, earliest first. Ties go by the order of setting. */
#ifndef A5DES_ENGINE_BASE_AGENDA_H
#define A5DES_ENGINE_BASE_AGENDA_H

#include <stdint.h>

struct alarm {
    void (*ring)(struct alarm *alarm); /* NULL for a CPU's, which the dispatcher handles */
    uint32_t place;                    /* 0 when not set */
};

/* The running thread goes on unquestioned until `time_ns`. Setting an alarm brings that forward,
 * to `lookahead_ns` after the alarm. */
struct horizon {
    int64_t time_ns, lookahead_ns;
};

extern struct horizon horizon;

void agenda_reset(void);
void agenda_set(struct alarm *alarm, int64_t time_ns); /* TIME_NEVER cancels */
void agenda_cancel(struct alarm *alarm);
int64_t agenda_next_time(void);
struct alarm *agenda_next(void);

#endif
