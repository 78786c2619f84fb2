/* The calls that gcc makes of libgomp. One that is missing here is an error of the link. */
#include "openmp.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef unsigned long long wide;

#define ALIAS(name, target) __attribute__((alias(#target))) __typeof__(target) GOMP_##name;

void *unnamed_critical SHARED_NAME(unnamed_critical);
void *atomic_critical SHARED_NAME(atomic_critical);

/* --- Regions and synchronisation --- */

void GOMP_parallel(void (*function)(void *), void *data, unsigned threads, unsigned flags)
{
    team_run(function, data, (int)threads);
}
void GOMP_barrier(void)
{
    team_barrier();
}
void GOMP_critical_start(void)
{
    critical_begin(&unnamed_critical);
}
void GOMP_critical_end(void)
{
    critical_end(&unnamed_critical);
}
void GOMP_critical_name_start(void **name)
{
    critical_begin(name);
}
void GOMP_critical_name_end(void **name)
{
    critical_end(name);
}
void GOMP_atomic_start(void)
{
    critical_begin(&atomic_critical);
}
void GOMP_atomic_end(void)
{
    critical_end(&atomic_critical);
}
void GOMP_ordered_start(void)
{
    ordered_begin();
}
void GOMP_ordered_end(void)
{
    ordered_end();
}

/* Cancellation is off, as it is by default. */
bool GOMP_cancel(void)
{
    return false;
}
ALIAS(cancellation_point, GOMP_cancel)

bool GOMP_barrier_cancel(void)
{
    team_barrier();
    return false;
}
ALIAS(loop_end_cancel, GOMP_barrier_cancel)
ALIAS(sections_end_cancel, GOMP_barrier_cancel)

/* --- Loops --- */

static struct loop make_loop(bool up, bool empty, uint64_t first, uint64_t end, uint64_t stride)
{
    uint64_t span = up ? end - first : first - end;
    return (struct loop){.first = first,
                         .stride = stride,
                         .end = end,
                         .count = empty ? 0 : (span - 1) / (up ? stride : -stride) + 1};
}

static struct loop signed_loop(long first, long end, long stride)
{
    return make_loop(stride > 0, stride > 0 ? first >= end : first <= end, (uint64_t)first,
                     (uint64_t)end, (uint64_t)stride);
}

static struct loop unsigned_loop(bool up, wide first, wide end, wide stride)
{
    return make_loop(up, up ? first >= end : first <= end, first, end, stride);
}

static uint64_t value_at(const struct loop *loop, uint64_t iteration)
{
    return iteration == loop->count ? loop->end : loop->first + iteration * loop->stride;
}

/* Both results are a long or a wide. */
static bool next_chunk(void *begin, void *end)
{
    struct member *member = member_self();
    if (!share_next_chunk(member))
        return false;
    *(uint64_t *)begin = value_at(&member->share->loop, member->chunk_begin);
    *(uint64_t *)end = value_at(&member->share->loop, member->chunk_end);
    return true;
}

static struct loop scheduled(struct loop loop, enum schedule_kind kind, uint64_t chunk,
                             bool ordered)
{
    loop.schedule = (struct schedule){kind, chunk};
    loop.ordered = ordered;
    return loop;
}

static bool start_loop(struct loop loop, void *begin, void *end)
{
    share_begin(loop);
    return next_chunk(begin, end);
}

struct parallel_loop {
    void (*function)(void *);
    void *data;
    struct loop loop;
};

static void enter_parallel_loop(void *argument)
{
    const struct parallel_loop *region = argument;
    share_begin(region->loop);
    region->function(region->data);
}

/* A runtime schedule has no chunk among its arguments. */
#define CHUNKED(type) type chunk,
#define UNCHUNKED(type)
#define CHUNKED_SIZE (uint64_t) chunk
#define UNCHUNKED_SIZE 0

#define LOOP(name, kind, ordered, CHUNK)                                                           \
    bool GOMP_loop_##name##_start(long first, long end, long stride, CHUNK(long) long *from,       \
                                  long *to)                                                        \
    {                                                                                              \
        return start_loop(scheduled(signed_loop(first, end, stride), kind, CHUNK##_SIZE, ordered), \
                          from, to);                                                               \
    }                                                                                              \
    bool GOMP_loop_ull_##name##_start(bool up, wide first, wide end, wide stride,                  \
                                      CHUNK(wide) wide *from, wide *to)                            \
    {                                                                                              \
        return start_loop(                                                                         \
            scheduled(unsigned_loop(up, first, end, stride), kind, CHUNK##_SIZE, ordered), from,   \
            to);                                                                                   \
    }                                                                                              \
    ALIAS(loop_##name##_next, next_chunk)                                                          \
    ALIAS(loop_ull_##name##_next, next_chunk)

#define UNORDERED_LOOP(name, kind, CHUNK)                                                          \
    LOOP(name, kind, false, CHUNK)                                                                 \
    void GOMP_parallel_loop_##name(void (*function)(void *), void *data, unsigned threads,         \
                                   long first, long end, long stride, CHUNK(long) unsigned flags)  \
    {                                                                                              \
        struct parallel_loop region = {                                                            \
            function, data,                                                                        \
            scheduled(signed_loop(first, end, stride), kind, CHUNK##_SIZE, false)};                \
        team_run(enter_parallel_loop, &region, (int)threads);                                      \
    }

UNORDERED_LOOP(static, SCHEDULE_STATIC, CHUNKED)
UNORDERED_LOOP(dynamic, SCHEDULE_DYNAMIC, CHUNKED)
UNORDERED_LOOP(nonmonotonic_dynamic, SCHEDULE_DYNAMIC, CHUNKED)
UNORDERED_LOOP(guided, SCHEDULE_GUIDED, CHUNKED)
UNORDERED_LOOP(nonmonotonic_guided, SCHEDULE_GUIDED, CHUNKED)
UNORDERED_LOOP(runtime, SCHEDULE_RUNTIME, UNCHUNKED)
UNORDERED_LOOP(nonmonotonic_runtime, SCHEDULE_RUNTIME, UNCHUNKED)
UNORDERED_LOOP(maybe_nonmonotonic_runtime, SCHEDULE_RUNTIME, UNCHUNKED)
LOOP(ordered_static, SCHEDULE_STATIC, true, CHUNKED)
LOOP(ordered_dynamic, SCHEDULE_DYNAMIC, true, CHUNKED)
LOOP(ordered_guided, SCHEDULE_GUIDED, true, CHUNKED)
LOOP(ordered_runtime, SCHEDULE_RUNTIME, true, UNCHUNKED)

/* A member leaves a construct when it begins the next. */
void GOMP_loop_end_nowait(void)
{
}
ALIAS(sections_end_nowait, GOMP_loop_end_nowait)
ALIAS(loop_end, GOMP_barrier)
ALIAS(sections_end, GOMP_barrier)

/* --- Sections, which count from 1, and single --- */

static struct loop sections(unsigned count)
{
    return (struct loop){.count = count, .schedule.kind = SCHEDULE_DYNAMIC};
}

unsigned GOMP_sections_next(void)
{
    struct member *member = member_self();
    return share_next_chunk(member) ? (unsigned)member->chunk_end : 0;
}

unsigned GOMP_sections_start(unsigned count)
{
    share_begin(sections(count));
    return GOMP_sections_next();
}

void GOMP_parallel_sections(void (*function)(void *), void *data, unsigned threads, unsigned count,
                            unsigned flags)
{
    team_run(enter_parallel_loop, &(struct parallel_loop){function, data, sections(count)},
             (int)threads);
}

bool GOMP_single_start(void)
{
    return share_begin(sections(0));
}

void *GOMP_single_copy_start(void)
{
    if (GOMP_single_start())
        return NULL;
    team_barrier();
    return member_self()->team->copied;
}

void GOMP_single_copy_end(void *data)
{
    member_self()->team->copied = data;
    team_barrier();
}

/* --- Tasks --- */

enum {
    TASK_FINAL = 1 << 1,
    TASK_DEPENDS = 1 << 3,
    TASK_COUNTS_UP = 1 << 8,
    TASK_GRAIN_SIZE = 1 << 9,
    TASK_DEFERRED = 1 << 10,
    TASK_NO_GROUP = 1 << 11,
    TASK_REDUCTION = 1 << 12,
    TASK_DETACHED = 1 << 13,
    TASK_STRICT = 1 << 14,
};

struct task_body {
    void (*function)(void *);
    void *data;
    void (*copy)(void *target, void *source);
    long size, alignment;
    unsigned flags;
};

static void run_task(struct task *task)
{
    task->function(task->data);
}

static struct task *make_task(const struct task_body *body)
{
    if (body->flags & (TASK_REDUCTION | TASK_DETACHED))
        refuse("OpenMP's task reductions and detached tasks");
    struct task *task = task_new(body->flags & TASK_FINAL);
    task->run = run_task;
    task->function = body->function;
    task->data = aligned_alloc((size_t)body->alignment, (size_t)(body->size + body->alignment));
    if (!task->data)
        abort();
    if (body->copy)
        body->copy(task->data, body->data);
    else if (body->size)
        memcpy(task->data, body->data, (size_t)body->size);
    return task;
}

/* The list has two counts and then the addresses, with those that are written first. Its longer
 * form starts with 0 and four counts, and ends with objects that each hold an address and a kind.
 */
static void read_dependences(struct task *task, const uintptr_t *list)
{
    enum { KIND_IN = 1 };
    size_t count = list[0] ? list[0] : list[1];
    size_t written = list[0] ? list[1] : list[2] + list[3];
    size_t direct = list[0] || !count ? count : written + list[4];
    const uintptr_t *entries = list + (list[0] ? 2 : 5);
    task->dependences = allocate(count * sizeof *task->dependences);
    task->dependence_count = count;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t *object = (const uintptr_t *)entries[i];
        task->dependences[i] = i < direct ? (struct dependence){entries[i], i < written}
                                          : (struct dependence){object[0], object[1] != KIND_IN};
    }
}

void GOMP_task(void (*function)(void *), void *data, void (*copy)(void *, void *), long size,
               long alignment, bool deferred, unsigned flags, const uintptr_t *dependences)
{
    struct task *task =
        make_task(&(struct task_body){function, data, copy, size, alignment, flags});
    if (flags & TASK_DEPENDS)
        read_dependences(task, dependences);
    task_start(task, deferred);
}

static void run_task_loop(const struct task_body *body, uint64_t wanted, struct loop loop)
{
    uint64_t tasks = wanted ? wanted : (uint64_t)member_self()->team->size;
    bool exact_grain = body->flags & TASK_GRAIN_SIZE && body->flags & TASK_STRICT;
    if (body->flags & TASK_GRAIN_SIZE)
        tasks = wanted && loop.count > wanted ? loop.count / wanted : 1;
    if (!(body->flags & TASK_NO_GROUP))
        group_begin();
    for (uint64_t begin = 0, end = 0; begin < loop.count; begin = end, tasks--) {
        uint64_t left = loop.count - begin;
        end += exact_grain ? (left < wanted ? left : wanted) : (left - 1) / tasks + 1;
        struct task *task = make_task(body);
        uint64_t *bounds = task->data;
        bounds[0] = value_at(&loop, begin);
        bounds[1] = value_at(&loop, end);
        task_start(task, body->flags & TASK_DEFERRED);
    }
    if (!(body->flags & TASK_NO_GROUP))
        group_end();
}

void GOMP_taskloop(void (*function)(void *), void *data, void (*copy)(void *, void *), long size,
                   long alignment, unsigned flags, unsigned long tasks, int priority, long first,
                   long end, long stride)
{
    run_task_loop(&(struct task_body){function, data, copy, size, alignment, flags}, tasks,
                  signed_loop(first, end, stride));
}

void GOMP_taskloop_ull(void (*function)(void *), void *data, void (*copy)(void *, void *),
                       long size, long alignment, unsigned flags, unsigned long tasks, int priority,
                       wide first, wide end, wide stride)
{
    run_task_loop(&(struct task_body){function, data, copy, size, alignment, flags}, tasks,
                  unsigned_loop(flags & TASK_COUNTS_UP, first, end, stride));
}

void GOMP_taskwait(void)
{
    tasks_await_children();
}
ALIAS(taskwait_depend, GOMP_taskwait)
void GOMP_taskyield(void)
{
    compete();
}
void GOMP_taskgroup_start(void)
{
    group_begin();
}
void GOMP_taskgroup_end(void)
{
    group_end();
}
