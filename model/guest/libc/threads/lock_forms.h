/* What all kinds of lock share. The engine knows who holds each. */
#ifndef A5DES_GUEST_LIBC_THREADS_LOCK_FORMS_H
#define A5DES_GUEST_LIBC_THREADS_LOCK_FORMS_H

#include "guest/libc/calls.h"

static inline int lock_take(const void *object, struct lock_request request)
{
    if (engine_lock(object, &request))
        return 0;
    return request.deadline_ns == TRY_ONLY ? EBUSY : ETIMEDOUT;
}

static inline bool lock_is_mine(const void *object)
{
    return engine_lock_owner(object) == engine_thread();
}

/* The step shows a use after free, where the lock was destroyed and then freed. */
static inline int lock_refuse(const void *object, int error)
{
    engine_step(STEP_CALL, object);
    return error;
}

/* As in glibc, unlocking what nobody holds does nothing. */
static inline void lock_give_up(const void *object)
{
    if (engine_lock_is_held(object))
        engine_unlock(object);
    else
        engine_step(STEP_UNLOCK, object);
}

/* A thread's handle in four bytes, never 0. Unlike its number, it stays the same across fork. */
static inline uint32_t lock_holder(void)
{
    return (uint32_t)this_thread()->handle;
}

/* The four forms of one way to lock. `refuse_time` answers for a time that is not valid. */
#define LOCK_FORMS(family, verb, take, refuse_time)                                                \
    static int sim_##family##_##verb(void *object)                                                 \
    {                                                                                              \
        return take(object, TIME_NEVER);                                                           \
    }                                                                                              \
    static int sim_##family##_try##verb(void *object)                                              \
    {                                                                                              \
        return take(object, TRY_ONLY);                                                             \
    }                                                                                              \
    static int sim_##family##_clock##verb(void *object, clockid_t clock,                           \
                                          const struct timespec *time)                             \
    {                                                                                              \
        int64_t deadline_ns = 0;                                                                   \
        if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)                                   \
            return EINVAL;                                                                         \
        if (!deadline_at(clock, time, &deadline_ns))                                               \
            return refuse_time(object);                                                            \
        return take(object, deadline_ns);                                                          \
    }                                                                                              \
    static int sim_##family##_timed##verb(void *object, const struct timespec *time)               \
    {                                                                                              \
        return sim_##family##_clock##verb(object, CLOCK_REALTIME, time);                           \
    }

#define LOCK_IMPORTS(family, verb)                                                                 \
    IMPORT(family##_##verb), IMPORT(family##_try##verb), IMPORT(family##_clock##verb),             \
        IMPORT(family##_timed##verb)

#endif
