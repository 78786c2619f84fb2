/* Optional calls for a guest that knows it runs under a5des. Ordinary programs need none of them.
 * `a5des cc` puts this header on the include path and defines __A5DES__. */
#ifndef A5DES_H
#define A5DES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* --- Time --- */

#define A5DES_FOREVER INT64_MAX

/* Uses this much CPU time, whatever the host's `speed`; its speed_file stretches that. Code that
 * touches no shared memory otherwise takes none. */
void a5des_compute(int64_t duration_ns);
/* The same for a small cost inside a polling loop: it is no step, and the loop still parks. */
void a5des_charge(int64_t duration_ns);
/* CLOCK_MONOTONIC, which starts at 0. */
int64_t a5des_now(void);
/* A loop that tests its deadline this way ends exactly on time, at no cost to the simulator. */
bool a5des_time_reached(int64_t deadline_ns);
/* The time, read without a step, for records that must not change the run. */
int64_t a5des_timestamp(void);
/* A seeded number below `bound`. */
uint64_t a5des_random(uint64_t bound);

/* --- The platform --- */

bool a5des_has_host(const char *name_or_role);
/* Where the threads that this thread creates from now on will run; NULL for its own host. */
void a5des_place_threads(const char *name_or_role);
/* Waits for `bytes` to cross the links to that host, which it shares with other transfers. Returns
 * at once if the platform has no such host. A host without a route is an error of the platform. */
void a5des_transfer(const char *name_or_role, uint64_t bytes);
/* The property "guest.NAME" of this thread's host. */
int64_t a5des_platform_ns(const char *name, int64_t fallback_ns);

/* Sends this thread's plain and volatile accesses through the process's private cache of that
 * number, on hosts that have such caches. A NULL address means every line. Invalidating writes a
 * dirty line back first. None of these orders anything: add the fences yourself. */
#define A5DES_NO_CACHE UINT32_MAX
void a5des_cache_attach(uint32_t cache);
void a5des_cache_invalidate(const volatile void *address, size_t size);
void a5des_cache_write_back(const volatile void *address, size_t size);

/* --- Verdicts --- */

enum a5des_verdict { A5DES_ASSERTION, A5DES_RUNTIME_ERROR, A5DES_WRONG_RESULT };
__attribute__((noreturn)) void a5des_fail(enum a5des_verdict verdict, int status,
                                          const char *message);
/* Marks where an error is raised. A later runtime error of this process leads with the first such
 * place. It is no step. */
void a5des_note_error(void);

/* --- Data in and out --- */

/* Read-only bytes that the scenario gave this process under that name, or NULL. */
const void *a5des_input(const char *name, size_t *size);
/* Appends to the named result of this process. */
void a5des_artifact(const char *name, const void *data, size_t size);

/* --- Names for reports and timelines. None is a step or changes a digest. --- */

void a5des_name_thread(const char *group, const char *name);
/* `type` is a C type of this guest, such as "struct ring", or NULL. */
void a5des_name_memory(const volatile void *address, size_t size, const char *name,
                       const char *type);
/* Sweeps report how long after its case's start each milestone was reached. */
void a5des_milestone(const char *name);
void a5des_counter(const char *name, uint64_t value, uint64_t capacity);
void a5des_span_begin(const char *name, uint64_t id);
void a5des_span_end(void);

#ifdef __cplusplus
}
#endif

#endif
