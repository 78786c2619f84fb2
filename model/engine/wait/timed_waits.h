/* Measures the waits that have a deadline: blocking calls, and loops that test one by a call. Only
 * runs whose time is physical are measured, and measuring changes nothing in them. */
#ifndef A5DES_ENGINE_WAIT_TIMED_WAITS_H
#define A5DES_ENGINE_WAIT_TIMED_WAITS_H

#include "engine/result.h"

struct thread;

void timed_waits_reset(void);
void timed_waits_fill_result(struct run_result *result);

/* A loop's wait begins with the reading of the clock from which it made its deadline. */
void timed_waits_note_clock(struct thread *thread, int64_t time_ns);
void timed_waits_test(struct thread *thread, int64_t deadline_ns, bool reached);
/* The thread may be parked, in a loop that has made all its tests since that epoch. */
void timed_waits_park(struct thread *thread, uint32_t epoch);
/* The yield that follows a test is part of that wait, even if the loop then ends. */
void timed_waits_yield(struct thread *thread);
void timed_waits_block(struct thread *thread, const char *what, int64_t deadline_ns);
/* After any of those three. It is harmless after none. */
void timed_waits_resume(struct thread *thread, bool ran_out);

#endif
