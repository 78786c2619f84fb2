/* The ways in which a run ends. */
#ifndef A5DES_ENGINE_SCHEDULE_VERDICT_H
#define A5DES_ENGINE_SCHEDULE_VERDICT_H

#include "engine/base/compiler.h"
#include "engine/schedule/thread.h"

void verdict_reset(void);
enum verdict verdict_so_far(void);
void verdict_fill_result(struct run_result *result);
void verdict_note_limit(enum limit_kind limit); /* before the verdict `limit` */
/* Called for a failure that ends only the running process, and not the run. It must not return. */
typedef void (*child_failure_handler)(enum verdict verdict, int status, const char *message,
                                      const struct evidence *evidence);
void verdict_on_child_failure(child_failure_handler handler);
/* Where the thread stands now. */
struct evidence verdict_evidence(const struct thread *thread, const char *role);

_Noreturn void verdict_pass(void);
/* No thread is to blame. */
_Noreturn void verdict_end(enum verdict verdict, int status, const char *format, ...) FORMAT(3);
/* The running thread's latest step is. */
_Noreturn void verdict_fail_step(enum verdict verdict, int status, const char *format, ...)
    FORMAT(3);
/* The running thread is, at a place that is no step. */
_Noreturn void verdict_fail_at(enum verdict verdict, int status, const struct evidence *evidence,
                               const char *format, ...) FORMAT(4);
_Noreturn void verdict_use_after_free(uintptr_t address);
_Noreturn void verdict_out_of_bounds(struct extent block); /* by the running step */
_Noreturn void verdict_wild_object(uintptr_t address);

#endif
