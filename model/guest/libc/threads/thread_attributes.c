/* The attributes of threads. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <sched.h>

#define STACK_BYTES_MIN (16 * KIB)

_Static_assert(sizeof(struct thread_attributes) <= sizeof(pthread_attr_t), "must fit");

static int sim_pthread_attr_init(struct thread_attributes *attributes)
{
    OBSERVED_STORE(attributes,
                   ((struct thread_attributes){.stack_size = 8 * MIB, .guard_size = PAGE_BYTES}));
    return 0;
}

static int sim_pthread_attr_destroy(struct thread_attributes *attributes)
{
    struct block_info block;
    observe_read(attributes, sizeof *attributes);
    if (heap_find((uintptr_t)attributes->affinity, &block) && block.state == BLOCK_INTERNAL)
        heap_recycle(block.begin);
    attributes->affinity = NULL;
    return 0;
}

#define GETTER(name, type, expression)                                                             \
    static int sim_pthread_attr_get##name(const struct thread_attributes *attributes, type *value) \
    {                                                                                              \
        observe_read(attributes, sizeof *attributes);                                              \
        OBSERVED_STORE(value, expression);                                                         \
        return 0;                                                                                  \
    }

#define ATTRIBUTE(name, type, field, is_valid)                                                     \
    GETTER(name, type, attributes->field)                                                          \
    static int sim_pthread_attr_set##name(struct thread_attributes *attributes, type value)        \
    {                                                                                              \
        if (!(is_valid))                                                                           \
            return EINVAL;                                                                         \
        OBSERVED_STORE(&attributes->field, value);                                                 \
        return 0;                                                                                  \
    }

ATTRIBUTE(detachstate, int, detach_state,
          value == PTHREAD_CREATE_DETACHED || value == PTHREAD_CREATE_JOINABLE)
ATTRIBUTE(stacksize, size_t, stack_size, value >= STACK_BYTES_MIN)
ATTRIBUTE(guardsize, size_t, guard_size, true)
ATTRIBUTE(inheritsched, int, inheritance,
          value == PTHREAD_INHERIT_SCHED || value == PTHREAD_EXPLICIT_SCHED)
ATTRIBUTE(schedpolicy, int, policy,
          value == SCHED_OTHER || value == SCHED_FIFO || value == SCHED_RR)
GETTER(scope, int, PTHREAD_SCOPE_SYSTEM)
GETTER(schedparam, struct sched_param, (struct sched_param){attributes->priority})

static int sim_pthread_attr_setscope(const struct thread_attributes *attributes, int scope)
{
    (void)attributes;
    return scope == PTHREAD_SCOPE_SYSTEM ? 0 : scope == PTHREAD_SCOPE_PROCESS ? ENOTSUP : EINVAL;
}

static int sim_pthread_attr_setschedparam(struct thread_attributes *attributes,
                                          const struct sched_param *parameters)
{
    observe_read(parameters, sizeof *parameters);
    if (!priority_is_valid(attributes->policy, parameters->sched_priority))
        return EINVAL;
    OBSERVED_STORE(&attributes->priority, parameters->sched_priority);
    return 0;
}

static int sim_pthread_attr_setstack(struct thread_attributes *attributes, void *stack, size_t size)
{
    int error = sim_pthread_attr_setstacksize(attributes, size);
    if (!error)
        attributes->stack = stack;
    return error;
}

static int sim_pthread_attr_getstack(const struct thread_attributes *attributes, void **stack,
                                     size_t *size)
{
    OBSERVED_STORE(stack, attributes->stack);
    return sim_pthread_attr_getstacksize(attributes, size);
}

static int sim_pthread_attr_setaffinity_np(struct thread_attributes *attributes, size_t size,
                                           const void *mask)
{
    observe_write(attributes, sizeof *attributes);
    if (!attributes->affinity)
        attributes->affinity =
            heap_allocate(CPU_WORDS * sizeof(uint64_t), HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
    cpu_mask_read(attributes->affinity, mask, size);
    return 0;
}

static int sim_pthread_attr_getaffinity_np(const struct thread_attributes *attributes, size_t size,
                                           void *mask)
{
    observe_read(attributes, sizeof *attributes);
    if (attributes->affinity)
        cpu_mask_write(mask, size, attributes->affinity);
    else
        engine_fill(mask, UINT8_MAX, size);
    return 0;
}

static int sim_pthread_getattr_np(pthread_t handle, struct thread_attributes *attributes)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    uintptr_t begin = 0;
    uintptr_t end = 0;
    engine_thread_stack(thread->number, &begin, &end);
    observe_write(attributes, sizeof *attributes);
    *attributes = (struct thread_attributes){
        .stack_size = end - begin,
        .guard_size = thread->guard_size,
        .stack = (void *)begin,
        .detach_state = thread->detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE,
        .policy = thread->policy};
    return 0;
}

#define ATTRIBUTE_IMPORTS(name) IMPORT(pthread_attr_set##name), IMPORT(pthread_attr_get##name)

const struct import thread_attribute_imports[] = {
    IMPORT_AS("pthread_attr_init pthread_getattr_default_np", sim_pthread_attr_init, GATE_VALUE),
    IMPORT(pthread_attr_destroy),
    ATTRIBUTE_IMPORTS(detachstate),
    ATTRIBUTE_IMPORTS(stacksize),
    ATTRIBUTE_IMPORTS(guardsize),
    ATTRIBUTE_IMPORTS(inheritsched),
    ATTRIBUTE_IMPORTS(schedpolicy),
    ATTRIBUTE_IMPORTS(schedparam),
    ATTRIBUTE_IMPORTS(scope),
    ATTRIBUTE_IMPORTS(stack),
    ATTRIBUTE_IMPORTS(affinity_np),
    IMPORT(pthread_getattr_np),
    {0},
};
