/* An OpenMP runtime for guests, with gcc's interface (gnu.c) and clang's (llvm.c).
 *
 * It is compiled without hooks, so its own locks order nothing in the simulator's eyes. It states
 * each ordering that OpenMP promises with __tsan_release and __tsan_acquire, and no others, so that
 * the program's races show. It is an ordinary threaded library too, for native runs. */
#ifndef A5DES_CC_RUNTIME_OPENMP_OPENMP_H
#define A5DES_CC_RUNTIME_OPENMP_OPENMP_H

#include "guest/include/a5des-unobserved.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* The program and its libraries each link a copy, and all use the first one's state. */
#define SHARED_NAME(name) __asm__("__a5des_omp_" #name)

void __tsan_acquire(void *object);
void __tsan_release(void *object);

/* As omp_sched_t numbers them. */
enum schedule_kind {
    SCHEDULE_RUNTIME,
    SCHEDULE_STATIC,
    SCHEDULE_DYNAMIC,
    SCHEDULE_GUIDED,
    SCHEDULE_AUTO
};

struct schedule {
    enum schedule_kind kind;
    uint64_t chunk; /* 0 for the default */
};

/* What OpenMP calls internal control variables. */
struct settings {
    int threads, active_levels_max;
    bool dynamic;
    struct schedule schedule;
};

/* Values wrap around, so that one type serves signed and unsigned loops in both directions. */
struct loop {
    uint64_t first, stride, end, count;
    struct schedule schedule;
    bool ordered;
};

/* A construct whose work the team divides: a loop, sections or a single. */
struct share {
    struct share *next;
    int members_left;
    struct loop loop;
    uint64_t taken;        /* iterations */
    uint64_t ordered_turn; /* the first iteration of the chunk that may run ordered code */
};

struct group {
    struct group *outer;
    uint64_t unfinished;
};

struct dependence {
    uintptr_t address;
    bool writes;
};

struct task {
    struct task *next, *parent;
    struct group *group;
    struct settings settings;
    void (*run)(struct task *task);
    void (*function)(void *data);
    void *data;        /* freed after it has run */
    uint64_t children; /* unfinished */
    bool final, finished;

    struct dependence *dependences; /* freed after it has run */
    size_t dependence_count;
    /* The unfinished children that have dependences, newest first. */
    struct task *newest_dependent, *older_dependent;
};

struct team {
    int size, level, active_level;
    struct member *members, *parent;
    void (*function)(void *data);
    void *data;

    /* Guards all of the team's state. No step is ever taken under it. */
    bool locked;
    uint32_t changes, sleepers;
    uint64_t barriers;
    int arrived;
    uint64_t phases[2]; /* objects to order by, for even and odd barriers */
    struct task *queue, *queue_last;
    uint64_t queued, unfinished_tasks;
    void *copied; /* of copyprivate */
};

/* A thread, in one team. */
struct member {
    struct team *team;
    int number;
    struct task *task, implicit_task;
    struct share *share;
    uint64_t chunks, chunk_begin, chunk_end; /* of its current loop */
    int threads_asked;                       /* for its next region */
};

/* team.c */
struct member *member_self(void) SHARED_NAME(member_self);
/* 0 threads means the default number. */
void team_run(void (*function)(void *), void *data, int threads) SHARED_NAME(team_run);
/* A region that the calling thread runs alone. */
void team_enter_alone(void) SHARED_NAME(team_enter_alone);
void team_leave_alone(void) SHARED_NAME(team_leave_alone);

/* waiting.c */
void *allocate(size_t size) SHARED_NAME(allocate); /* zeroed */
_Noreturn void refuse(const char *what) SHARED_NAME(refuse);
void team_lock(struct team *team) SHARED_NAME(team_lock);
void team_unlock(struct team *team) SHARED_NAME(team_unlock);
/* Unlocks, and wakes those who wait. */
void team_announce(struct team *team) SHARED_NAME(team_announce);
/* With the lock held, before and after. It may return with nothing changed. */
void team_wait(struct team *team) SHARED_NAME(team_wait);
/* A step that orders nothing, before a thread competes for work. */
void compete(void) SHARED_NAME(compete);

/* tasks.c */
void team_barrier(void) SHARED_NAME(team_barrier);
struct task *task_new(bool final) SHARED_NAME(task_new);
void task_start(struct task *task, bool deferred) SHARED_NAME(task_start);
/* Around a task that its creator runs by itself. */
void task_enter(struct task *task) SHARED_NAME(task_enter);
void task_leave(void) SHARED_NAME(task_leave);
void tasks_await_children(void) SHARED_NAME(tasks_await_children);
void group_begin(void) SHARED_NAME(group_begin);
void group_end(void) SHARED_NAME(group_end);

/* dependences.c. The first three need the team's lock. */
void dependences_add(struct task *task) SHARED_NAME(dependences_add);
void dependences_remove(struct task *task) SHARED_NAME(dependences_remove);
bool dependences_are_met(const struct task *task) SHARED_NAME(dependences_are_met);
void dependences_acquire(const struct task *task) SHARED_NAME(dependences_acquire);
void dependences_release(const struct task *task) SHARED_NAME(dependences_release);

/* shares.c. Beginning gives whether this thread came first. */
bool share_begin(struct loop loop) SHARED_NAME(share_begin);
void share_leave(struct share *share) SHARED_NAME(share_leave);
/* Sets the member's chunk; false when none is left. */
bool share_next_chunk(struct member *member) SHARED_NAME(share_next_chunk);
void ordered_begin(void) SHARED_NAME(ordered_begin);
void ordered_end(void) SHARED_NAME(ordered_end);
/* The part of a static loop without a chunk size that falls to this member. */
void static_part(const struct member *member, uint64_t count, uint64_t *begin, uint64_t *end)
    SHARED_NAME(static_part);

/* api.c. A critical section's name is a zeroed pointer. */
void critical_begin(void **name) SHARED_NAME(critical_begin);
void critical_end(void **name) SHARED_NAME(critical_end);

#endif
