/* The omp_ functions, and critical sections. gcc's omp.h and clang's give a lock at least 4 bytes,
 * and a nestable one at least 8. */
#include "openmp.h"

#include <limits.h>
#include <sched.h>
#include <time.h>

enum { ACTIVE_LEVELS_MAX = 255, SCHEDULE_KIND_MASK = 0xFF };

/* --- The team --- */

int omp_get_thread_num(void)
{
    return member_self()->number;
}
int omp_get_num_threads(void)
{
    return member_self()->team->size;
}
int omp_get_level(void)
{
    return member_self()->team->level;
}
int omp_get_active_level(void)
{
    return member_self()->team->active_level;
}
int omp_in_parallel(void)
{
    return omp_get_active_level() > 0;
}
int omp_in_final(void)
{
    return member_self()->task->final;
}

static const struct member *ancestor(int level)
{
    const struct member *member = member_self();
    while (member && member->team->level != level)
        member = member->team->parent;
    return member;
}

int omp_get_ancestor_thread_num(int level)
{
    return ancestor(level) ? ancestor(level)->number : -1;
}
int omp_get_team_size(int level)
{
    return ancestor(level) ? ancestor(level)->team->size : -1;
}

/* --- Settings --- */

static struct settings *settings(void)
{
    return &member_self()->task->settings;
}
void omp_set_num_threads(int threads)
{
    settings()->threads = threads > 0 ? threads : 1;
}
int omp_get_max_threads(void)
{
    return settings()->threads;
}
/* It allows smaller teams, and does not demand them. */
void omp_set_dynamic(int dynamic)
{
    settings()->dynamic = dynamic;
}
int omp_get_dynamic(void)
{
    return settings()->dynamic;
}

void omp_set_max_active_levels(int levels)
{
    if (levels >= 0)
        settings()->active_levels_max = levels < ACTIVE_LEVELS_MAX ? levels : ACTIVE_LEVELS_MAX;
}

int omp_get_max_active_levels(void)
{
    return settings()->active_levels_max;
}
int omp_get_supported_active_levels(void)
{
    return ACTIVE_LEVELS_MAX;
}
void omp_set_nested(int nested)
{
    omp_set_max_active_levels(nested ? ACTIVE_LEVELS_MAX : 1);
}
int omp_get_nested(void)
{
    return omp_get_max_active_levels() > 1 && omp_get_max_active_levels() > omp_get_active_level();
}

void omp_set_schedule(int kind, int chunk)
{
    kind &= SCHEDULE_KIND_MASK; /* every schedule here is monotonic */
    if (kind >= SCHEDULE_STATIC && kind <= SCHEDULE_AUTO)
        settings()->schedule = (struct schedule){
            (enum schedule_kind)kind, chunk > 0 ? (uint64_t)chunk : kind != SCHEDULE_STATIC};
}

void omp_get_schedule(int *kind, int *chunk)
{
    *kind = (int)settings()->schedule.kind;
    *chunk = (int)settings()->schedule.chunk;
}

/* --- The machine: no devices, places or leagues of teams --- */

int omp_get_num_procs(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

double omp_get_wtick(void)
{
    return 1e-9;
}

double omp_get_wtime(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * omp_get_wtick();
}

#define CONSTANT(name, value)                                                                      \
    int omp_##name(void)                                                                           \
    {                                                                                              \
        return value;                                                                              \
    }

CONSTANT(get_thread_limit, INT_MAX)
CONSTANT(get_cancellation, 0)
CONSTANT(get_max_task_priority, 0)
CONSTANT(get_proc_bind, 0)
CONSTANT(get_num_places, 0)
CONSTANT(get_place_num, -1)
CONSTANT(get_partition_num_places, 0)
CONSTANT(get_num_devices, 0)
CONSTANT(get_default_device, 0)
CONSTANT(get_initial_device, 0)
CONSTANT(is_initial_device, 1)
CONSTANT(get_num_teams, 1)
CONSTANT(get_team_num, 0)

/* --- Locks --- */

void omp_init_lock(pthread_spinlock_t *lock)
{
    pthread_spin_init(lock, PTHREAD_PROCESS_PRIVATE);
}
void omp_destroy_lock(pthread_spinlock_t *lock)
{
    pthread_spin_destroy(lock);
}
void omp_set_lock(pthread_spinlock_t *lock)
{
    pthread_spin_lock(lock);
}
void omp_unset_lock(pthread_spinlock_t *lock)
{
    pthread_spin_unlock(lock);
}
int omp_test_lock(pthread_spinlock_t *lock)
{
    return pthread_spin_trylock(lock) == 0;
}

struct nestable_lock {
    pthread_spinlock_t lock;
    int depth;
    const struct task *owner;
};

void omp_init_nest_lock(struct nestable_lock **lock)
{
    *lock = allocate(sizeof **lock);
    omp_init_lock(&(*lock)->lock);
}

void omp_destroy_nest_lock(struct nestable_lock **lock)
{
    omp_destroy_lock(&(*lock)->lock);
    free(*lock);
}

/* Gives the new depth, or 0. */
static int take_nestable(struct nestable_lock *lock, bool waits)
{
    const struct task *task = member_self()->task;
    if (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != task) {
        if (waits)
            omp_set_lock(&lock->lock);
        else if (!omp_test_lock(&lock->lock))
            return 0;
        __atomic_store_n(&lock->owner, task, __ATOMIC_RELAXED);
    }
    return ++lock->depth;
}

void omp_set_nest_lock(struct nestable_lock **lock)
{
    take_nestable(*lock, true);
}
int omp_test_nest_lock(struct nestable_lock **lock)
{
    return take_nestable(*lock, false);
}

void omp_unset_nest_lock(struct nestable_lock **lock)
{
    if (--(*lock)->depth == 0) {
        __atomic_store_n(&(*lock)->owner, NULL, __ATOMIC_RELAXED);
        omp_unset_lock(&(*lock)->lock);
    }
}

/* Hints only tune a lock. */
void omp_init_lock_with_hint(pthread_spinlock_t *lock)
{
    omp_init_lock(lock);
}
void omp_init_nest_lock_with_hint(struct nestable_lock **lock)
{
    omp_init_nest_lock(lock);
}

void critical_begin(void **name)
{
    void *mutex = __atomic_load_n(name, __ATOMIC_ACQUIRE);
    if (!mutex) {
        /* Zeroed memory is an unlocked mutex. */
        void *made = allocate(sizeof(pthread_mutex_t));
        if (__atomic_compare_exchange_n(name, &mutex, made, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            mutex = made;
        else
            free(made);
    }
    pthread_mutex_lock(mutex);
}

void critical_end(void **name)
{
    pthread_mutex_unlock(*name);
}
