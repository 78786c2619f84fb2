/* Whom a waiting thread waits for, and why that thread has not answered.  */
#ifndef A5DES_ENGINE_WAIT_DIAGNOSIS_H
#define A5DES_ENGINE_WAIT_DIAGNOSIS_H

#include "engine/schedule/thread.h"

/* NO_THREAD when the thread waits for nobody, or for nobody that we can name. */
uint32_t diagnosis_awaited(const struct thread *thread, bool *certain);
/* Whom to name for a deadlock without a cycle. The suspect may be only an idle worker, so this is
 * the main thread of its process, or the thread at the end of that one's joins and locks. */
struct thread *diagnosis_leading_thread(struct thread *suspect);
void diagnosis_describe_wait(const struct thread *thread, struct wait_info *wait);
/* The running thread has given up its wait. */
void diagnosis_note_expired_wait(const struct thread *thread, const char *what);
void diagnosis_note_expired_spin(const struct thread *thread);

void diagnosis_reset(void);
void diagnosis_fill_result(struct run_result *result); /* after the verdict's part */

#endif
