/* What the files of this folder share. Functions that mirror POSIX give 0 or an error number. */
#ifndef A5DES_GUEST_LIBC_CALLS_H
#define A5DES_GUEST_LIBC_CALLS_H

#include "guest/loader/imports.h"
#include "guest/os/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#define MICROSECOND_NS INT64_C(1000)
#define SECOND_NS INT64_C(1000000000)
/* CLOCK_REALTIME at the start of every run: 2025-01-01 00:00:00 UTC. */
#define REALTIME_START_S INT64_C(1735689600)

/* Deadlines are engine times. TRY_ONLY does not wait at all. */
enum { TRY_ONLY = 0 };
/* Both give false for a clock or a time that is not valid. */
bool deadline_at(clockid_t clock, const struct timespec *time, int64_t *deadline_ns);
bool deadline_after(const struct timespec *duration, int64_t *deadline_ns);
static inline struct timespec timespec_of(int64_t duration_ns)
{
    return (struct timespec){duration_ns / SECOND_NS, duration_ns % SECOND_NS};
}

bool clock_has_timers(clockid_t clock); /* and sleeps */
bool clock_measures_cpu_time(clockid_t clock);
int64_t cpu_clock_read(clockid_t clock); /* a step; of such a clock */
struct rusage usage_of(int64_t cpu_ns);
int sim_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                        struct timespec *left);
int sim_clock_gettime(clockid_t clock, struct timespec *time);
int sim_nanosleep(const struct timespec *duration, struct timespec *left);

int posix_thread_create(pthread_t *handle, const pthread_attr_t *attributes, uintptr_t function,
                        uintptr_t argument);
int posix_thread_join(pthread_t handle, void **result, int64_t deadline_ns);
bool thread_is_other_and_alive(pthread_t handle); /* and of this process */
/* Ends the running thread, whose result is set. */
_Noreturn void posix_thread_finish(void);
int sim_pthread_detach(pthread_t handle);
pthread_t sim_pthread_self(void);
int sim_pthread_setname_np(pthread_t handle, const char *name);
/* Runs the destructors of thread-locals and keys, and gives their memory back. */
void thread_locals_destroy(struct thread *thread);
void thread_locals_reap(struct thread *thread); /* see REAPED_THREADS_KEPT */
int sim_pthread_key_create(pthread_key_t *key, uintptr_t destructor);
int sim_pthread_key_delete(pthread_key_t key);
void *sim_pthread_getspecific(pthread_key_t key);
int sim_pthread_setspecific(pthread_key_t key, const void *value);

/* Our layout of a pthread_attr_t. */
struct thread_attributes {
    size_t stack_size, guard_size;
    void *stack;
    uint64_t *affinity; /* CPU_WORDS of them, or NULL */
    int detach_state, inheritance, policy, priority;
};
enum { CPU_WORDS = ENGINE_CPUS_MAX / 64 };
int sim_sched_yield(void);
int sim_sched_setaffinity(pid_t id, size_t size, const void *mask);
int sim_sched_getaffinity(pid_t id, size_t size, void *mask);
void cpu_mask_read(uint64_t words[CPU_WORDS], const void *mask, size_t size);
void cpu_mask_write(void *mask, size_t size, const uint64_t words[CPU_WORDS]);
bool priority_is_valid(int policy, int priority);
int policy_check(int policy, int priority); /* whether a guest may have them */

void mutex_init(pthread_mutex_t *mutex, int kind);
int mutex_lock(pthread_mutex_t *mutex, int64_t deadline_ns);
int mutex_unlock(pthread_mutex_t *mutex);
int sim_pthread_mutex_destroy(pthread_mutex_t *mutex);
/* Frees the robust mutexes that a dead thread holds; with NULL, those of the whole process. */
void robust_mutexes_abandon(struct process *process, const struct thread *thread);
int sim_pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes);
int sim_pthread_cond_destroy(pthread_cond_t *condition);
int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline_ns);
int sim_pthread_cond_signal(pthread_cond_t *condition);
int sim_pthread_cond_broadcast(pthread_cond_t *condition);
struct semaphore;
void semaphore_set_up(struct semaphore *semaphore, unsigned value); /* no step */
long futex(uint32_t *word, int operation, uint32_t value, const struct timespec *timeout,
           uint32_t last);

void *sim_malloc(size_t size);
void *sim_realloc(void *memory, size_t size);

void scans_begin_run(void);

/* The string's length, after a step for reading it. */
size_t observe_string(const char *string);
char *sim_strerror(int number);
void locale_fill_constants(void);
/* A copy of the text that the guest can read, the same for each call in a process. */
const char *libc_constant(const char *text);
/* As dladdr, for an address in one of the process's modules. */
bool describe_address(uintptr_t address, Dl_info *info);
/* "UTC", where the guest can read it. */
const char *time_zone_name(void);
__attribute__((format(printf, 1, 2))) void print_to_stderr(const char *format, ...);

char *sim_getenv(const char *name);
/* Whether Linux would let the running thread's stack grow further than ours does. */
bool stack_limit_is_raised(void);

/* For fork: each gives the child a copy of one file's state. */
void thread_locals_fork(struct thread *child, const struct thread *parent);
void generators_fork(struct process *child, const struct process *parent);
void option_scan_fork(struct process *child, const struct process *parent);

ssize_t sim_getrandom(void *buffer, size_t size);
pid_t sim_getpid(void);
pid_t sim_gettid(void);

long sim_syscall(long number, uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                 uintptr_t fifth, uintptr_t sixth);

#endif
