/* What becomes of a race or a misuse that need not end the run: it is suppressed, or listed. */
#ifndef A5DES_ENGINE_MEMORY_FINDINGS_H
#define A5DES_ENGINE_MEMORY_FINDINGS_H

#include "engine/schedule/thread.h"

void findings_reset(void);
void findings_fill_result(struct run_result *result);

/* About the running thread's access to this memory, and another's earlier one with the call stack
 * of that number. `earlier` is NO_THREAD for none. */
bool finding_is_suppressed(enum verdict verdict, uintptr_t address, size_t size, uint32_t earlier,
                           uint32_t earlier_stack);
/* Lists the running thread's step with the earlier access, unless these two stacks are listed. */
void findings_list_race(const struct evidence *earlier, uint32_t earlier_stack);

#endif
