/* The calls that clang makes of libomp. One that is missing here is an error of the link. Each
 * starts with the place in the source and the thread's number, which we do not need. */
#include "openmp.h"

#include <stdarg.h>
#include <stddef.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define CALL const void *place, int32_t thread
#define ALIAS(name, target) __attribute__((alias(#target))) __typeof__(target) __kmpc_##name;

void __tsan_atomic_thread_fence(int order);

/* --- Regions --- */

enum { ARGUMENTS_IN_REGISTERS = 4, ARGUMENTS_MAX = 256 };

/* Passed by value, it lies on the stack as that many further arguments would. */
struct stacked_arguments {
    void *words[ARGUMENTS_MAX - ARGUMENTS_IN_REGISTERS];
};

struct region {
    void (*function)(int32_t *thread, int32_t *number, void *, void *, void *, void *,
                     struct stacked_arguments);
    void *first[ARGUMENTS_IN_REGISTERS];
    struct stacked_arguments rest;
};

static void enter_region(void *argument)
{
    const struct region *region = argument;
    int32_t number = member_self()->number;
    void *const *first = region->first;
    region->function(&number, &number, first[0], first[1], first[2], first[3], region->rest);
}

void __kmpc_fork_call(const void *place, int32_t count, void (*function)(void), ...)
{
    if (count > ARGUMENTS_MAX)
        refuse("an OpenMP region that shares more than 256 variables");
    struct region region = {.function = (__typeof__(region.function))function};
    va_list arguments;
    va_start(arguments, function);
    for (int i = 0; i < count; i++) {
        if (i < ARGUMENTS_IN_REGISTERS)
            region.first[i] = va_arg(arguments, void *);
        else
            region.rest.words[i - ARGUMENTS_IN_REGISTERS] = va_arg(arguments, void *);
    }
    va_end(arguments);
    struct member *member = member_self();
    int threads = member->threads_asked;
    member->threads_asked = 0;
    team_run(enter_region, &region, threads);
}

int32_t __kmpc_global_thread_num(void)
{
    return member_self()->number;
}
void __kmpc_push_num_threads(CALL, int32_t threads)
{
    member_self()->threads_asked = threads;
}

void __kmpc_serialized_parallel(void)
{
    member_self()->threads_asked = 0;
    team_enter_alone();
}

void __kmpc_end_serialized_parallel(void)
{
    team_leave_alone();
}

static void nothing(void)
{
}
static int32_t never(void)
{
    return 0;
}

/* --- Synchronisation --- */

void __kmpc_barrier(void)
{
    team_barrier();
}
void __kmpc_flush(void)
{
    __tsan_atomic_thread_fence(__ATOMIC_SEQ_CST);
}
void __kmpc_critical(CALL, void **name)
{
    critical_begin(name);
}
void __kmpc_end_critical(CALL, void **name)
{
    critical_end(name);
}
int32_t __kmpc_master(void)
{
    return member_self()->number == 0;
}
int32_t __kmpc_masked(CALL, int32_t number)
{
    return member_self()->number == number;
}
int32_t __kmpc_single(void)
{
    return share_begin((struct loop){0});
}
void __kmpc_ordered(void)
{
    ordered_begin();
}
void __kmpc_end_ordered(void)
{
    ordered_end();
}

int32_t __kmpc_cancel_barrier(void)
{
    team_barrier();
    return 0;
}

void __kmpc_copyprivate(CALL, size_t size, void *data, void (*copy)(void *target, void *source),
                        int32_t ran_single)
{
    struct team *team = member_self()->team;
    if (ran_single)
        team->copied = data;
    team_barrier();
    if (!ran_single)
        copy(data, team->copied);
    team_barrier();
}

/* 1 asks the caller to add its part to the result, under our lock. */
int32_t __kmpc_reduce(CALL, int32_t count, size_t size, void *data, void (*combine)(void *, void *),
                      void **name)
{
    critical_begin(name);
    return 1;
}

void __kmpc_end_reduce(CALL, void **name)
{
    critical_end(name);
    team_barrier();
}

ALIAS(reduce_nowait, __kmpc_reduce)
ALIAS(end_reduce_nowait, __kmpc_end_critical)
ALIAS(critical_with_hint, __kmpc_critical)
ALIAS(push_proc_bind, nothing)
ALIAS(end_master, nothing)
ALIAS(end_masked, nothing)
ALIAS(end_single, nothing)
ALIAS(for_static_fini, nothing)
ALIAS(dispatch_deinit, nothing)
ALIAS(cancel, never)
ALIAS(cancellationpoint, never)

/* --- Loops. clang makes each count upwards by 1, and its bounds include the last value. --- */

enum {
    STATIC_CHUNKED = 33,
    STATIC_WHOLE,
    DYNAMIC,
    GUIDED,
    RUNTIME,
    AUTO,
    ORDERED_OFFSET = 32,
    MODIFIERS = 3 << 29,
};

static struct loop make_loop(int32_t type, uint64_t first, uint64_t count, int64_t chunk)
{
    type &= ~MODIFIERS;
    struct loop loop = {
        .first = first, .count = count, .ordered = type >= STATIC_CHUNKED + ORDERED_OFFSET};
    type -= loop.ordered ? ORDERED_OFFSET : 0;
    enum schedule_kind kind = type == DYNAMIC   ? SCHEDULE_DYNAMIC
                              : type == GUIDED  ? SCHEDULE_GUIDED
                              : type == RUNTIME ? SCHEDULE_RUNTIME
                                                : SCHEDULE_STATIC;
    loop.schedule = (struct schedule){kind, type == STATIC_WHOLE || type == AUTO ? 0
                                            : chunk > 0                          ? (uint64_t)chunk
                                                                                 : 1};
    return loop;
}

/* A thread's first chunk, and the distance to its next. */
struct static_chunks {
    uint64_t begin, end, stride;
    bool has_last;
};

static struct static_chunks divide(struct loop loop)
{
    const struct member *member = member_self();
    uint64_t size = (uint64_t)member->team->size, number = (uint64_t)member->number;
    uint64_t chunk = loop.schedule.chunk;
    if (chunk)
        return (struct static_chunks){number * chunk, (number + 1) * chunk, size * chunk,
                                      loop.count && (loop.count - 1) / chunk % size == number};
    struct static_chunks chunks = {.stride = loop.count};
    static_part(member, loop.count, &chunks.begin, &chunks.end);
    chunks.has_last = chunks.begin < chunks.end && chunks.end == loop.count;
    return chunks;
}

#define LOOPS(suffix, type, signed_type)                                                           \
    void __kmpc_for_static_init_##suffix(CALL, int32_t schedule, int32_t *has_last, type *lower,   \
                                         type *upper, signed_type *stride, signed_type step,       \
                                         signed_type chunk)                                        \
    {                                                                                              \
        uint64_t first = (uint64_t)*lower,                                                         \
                 count = *upper < *lower ? 0 : (uint64_t)*upper - first + 1;                       \
        struct static_chunks chunks = divide(make_loop(schedule, first, count, chunk));            \
        *has_last = chunks.has_last;                                                               \
        *lower = (type)(first + chunks.begin);                                                     \
        *upper = (type)(first + chunks.end - 1);                                                   \
        *stride = (signed_type)chunks.stride;                                                      \
    }                                                                                              \
    void __kmpc_dispatch_init_##suffix(CALL, int32_t schedule, type lower, type upper,             \
                                       signed_type step, signed_type chunk)                        \
    {                                                                                              \
        uint64_t first = (uint64_t)lower;                                                          \
        share_begin(                                                                               \
            make_loop(schedule, first, upper < lower ? 0 : (uint64_t)upper - first + 1, chunk));   \
    }                                                                                              \
    int32_t __kmpc_dispatch_next_##suffix(CALL, int32_t *has_last, type *lower, type *upper,       \
                                          signed_type *stride)                                     \
    {                                                                                              \
        struct member *member = member_self();                                                     \
        const struct loop *loop = &member->share->loop;                                            \
        if (!share_next_chunk(member))                                                             \
            return 0;                                                                              \
        *has_last = member->chunk_end == loop->count;                                              \
        *lower = (type)(loop->first + member->chunk_begin);                                        \
        *upper = (type)(loop->first + member->chunk_end - 1);                                      \
        *stride = 1;                                                                               \
        return 1;                                                                                  \
    }                                                                                              \
    ALIAS(dispatch_fini_##suffix, nothing)

LOOPS(4, int32_t, int32_t)
LOOPS(4u, uint32_t, int32_t)
LOOPS(8, int64_t, int64_t)
LOOPS(8u, uint64_t, int64_t)

/* --- Tasks --- */

enum {
    TASK_FINAL = 1 << 1,
    TASK_HAS_DESTRUCTORS = 1 << 3,
    TASK_DETACHED = 1 << 6,
    TASK_ALIGNMENT = 64
};

/* The start of what clang keeps for a task. Its private variables follow. */
struct compiled_task {
    void *shared;
    int32_t (*run)(int32_t thread, struct compiled_task *task);
    int32_t part;
    int32_t (*destroy)(int32_t thread, struct compiled_task *task);
};

/* What a task's data points to. */
struct task_block {
    struct task *task;
    bool has_destructors, has_parts_left;
    _Alignas(TASK_ALIGNMENT) struct compiled_task compiled;
};

static struct task_block *block_of(struct compiled_task *compiled)
{
    return (struct task_block *)((char *)compiled - offsetof(struct task_block, compiled));
}

/* An untied task is compiled in parts, each of which starts the task again to ask for the next. */
static void finish_parts(struct task_block *block)
{
    while (block->has_parts_left) {
        block->has_parts_left = false;
        block->compiled.run(0, &block->compiled);
    }
    if (block->has_destructors)
        block->compiled.destroy(0, &block->compiled);
}

static void run_task(struct task *task)
{
    struct task_block *block = task->data;
    block->has_parts_left = true;
    finish_parts(block);
}

struct compiled_task *__kmpc_omp_task_alloc(CALL, int32_t flags, size_t size, size_t shared_size,
                                            int32_t (*run)(int32_t, struct compiled_task *))
{
    if (flags & TASK_DETACHED)
        refuse("OpenMP's detached tasks");
    size_t shared_offset = (sizeof(struct task_block) + size) / TASK_ALIGNMENT * TASK_ALIGNMENT;
    struct task_block *block = aligned_alloc(TASK_ALIGNMENT, shared_offset + shared_size);
    if (!block)
        abort();
    *block = (struct task_block){.task = task_new(flags & TASK_FINAL),
                                 .has_destructors = flags & TASK_HAS_DESTRUCTORS,
                                 .compiled = {.shared = (char *)block + shared_offset, .run = run}};
    block->task->run = run_task;
    block->task->data = block;
    return &block->compiled;
}

int32_t __kmpc_omp_task(CALL, struct compiled_task *compiled)
{
    struct task_block *block = block_of(compiled);
    if (block->task == member_self()->task)
        block->has_parts_left = true;
    else
        task_start(block->task, true);
    return 0;
}

struct compiled_dependence {
    uintptr_t address;
    size_t size;
    uint8_t kind;
};

int32_t __kmpc_omp_task_with_deps(CALL, struct compiled_task *compiled, int32_t count,
                                  const struct compiled_dependence *list)
{
    enum { KIND_IN = 1 };
    struct task *task = block_of(compiled)->task;
    task->dependence_count = (size_t)count;
    task->dependences = allocate(task->dependence_count * sizeof *task->dependences);
    for (int32_t i = 0; i < count; i++)
        task->dependences[i] = (struct dependence){list[i].address, list[i].kind != KIND_IN};
    task_start(task, true);
    return 0;
}

void __kmpc_omp_task_begin_if0(CALL, struct compiled_task *compiled)
{
    task_enter(block_of(compiled)->task);
}

void __kmpc_omp_task_complete_if0(CALL, struct compiled_task *compiled)
{
    finish_parts(block_of(compiled));
    task_leave();
}

void __kmpc_omp_taskwait(void)
{
    tasks_await_children();
}
void __kmpc_omp_taskyield(void)
{
    compete();
}
void __kmpc_taskgroup(void)
{
    group_begin();
}
void __kmpc_end_taskgroup(void)
{
    group_end();
}
ALIAS(omp_wait_deps, __kmpc_omp_taskwait)
ALIAS(omp_taskwait_deps_51, __kmpc_omp_taskwait)
