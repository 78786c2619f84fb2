/* SIGINT, SIGTERM and SIGHUP as a request to stop, print and save. */
#ifndef A5DES_SWEEP_WORKERS_INTERRUPT_H
#define A5DES_SWEEP_WORKERS_INTERRUPT_H

#include <stdbool.h>

/* From now on those signals are held back. Gives a descriptor that is readable once one came. */
int interrupt_watch(void);
/* The signal that came, or 0. */
int interrupt_signal(void);
/* In a child: lets the signals through again. A worker leaves Ctrl-C to its parent. */
void interrupt_release(bool is_worker);

/* As shells report an end by a signal. */
static inline int interrupt_status(void)
{
    return 128 + interrupt_signal();
}

#endif
