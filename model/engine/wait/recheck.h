/* Keeps parking sound beside code without hooks, which may read and write anything.
 *
 * - It may write what a loop polls. So the polled words are compared with what they held.
 * - The loop may read through it. So while others run, the loop is woken now and then for a turn.
 * - It may keep the loop's count. So all memory is hashed before and after such a turn.
 *
 * Before a hang is reported, every parked loop takes a turn that is hashed. */
#ifndef A5DES_ENGINE_WAIT_RECHECK_H
#define A5DES_ENGINE_WAIT_RECHECK_H

#include "engine/schedule/process.h"
#include "engine/wait/spin.h"

void rechecks_reset(void);

/* Due when a thread is parked, and when that ends. Only a loop that seems to repeat is rechecked.
 */
void recheck_add(struct thread *thread, bool repeats);
void recheck_remove(struct thread *thread);
/* Due whenever a thread stops running. */
void recheck_note_stop(struct thread *thread);

/* For a loop that wakes by itself: whether its next turn is to be a recheck. */
bool recheck_is_due(const struct thread *thread);
void recheck_begin_turn(struct thread *thread);
void recheck_end_turn(struct thread *thread, bool repeated);

/* Wakes every parked loop of the case for a last look. Gives whether there was any. */
bool recheck_all(const struct test_case *test_case);
/* Due when nothing can happen without help. True if nothing new has since the last look of all. */
bool recheck_confirms_hang(const struct test_case *test_case);

#endif
