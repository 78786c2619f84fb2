/* The ways in which a run ends. */
#ifndef A5DES_ENGINE_RUN_VERDICT_H
#define A5DES_ENGINE_RUN_VERDICT_H

#include "engine/schedule/machine.h"

#define FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

_Noreturn void verdict_pass(void);
/* No thread is to blame. */
_Noreturn void verdict_end(enum verdict verdict, int status, const char *format, ...) FORMAT(3);
/* The running thread's latest step is. */
_Noreturn void verdict_fail_step(enum verdict verdict, int status, const char *format, ...)
    FORMAT(3);
/* The running thread is, at a place that is no step. */
_Noreturn void verdict_fail_at(enum verdict verdict, int status, const struct evidence *evidence,
                               const char *format, ...) FORMAT(4);
_Noreturn void verdict_hang(enum verdict verdict, struct thread *thread, const char *predicate);
_Noreturn void verdict_use_after_free(uintptr_t address);
_Noreturn void verdict_wild_object(uintptr_t address);
_Noreturn void verdict_out_of_memory(void); /* outside a run, it ends the process */

#endif
