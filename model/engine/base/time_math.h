/* Arithmetic on nanoseconds. */
#ifndef A5DES_ENGINE_BASE_TIME_MATH_H
#define A5DES_ENGINE_BASE_TIME_MATH_H

#include "engine/step.h"

#define NS_PER_SECOND INT64_C(1000000000)
enum { PER_MILLE = 1000 };

static inline int64_t time_min(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static inline int64_t time_max(int64_t first, int64_t second)
{
    return first > second ? first : second;
}

/* Sums and products that leave the range stay at TIME_NEVER. */
static inline int64_t time_add(int64_t first, int64_t second)
{
    int64_t sum;
    return __builtin_add_overflow(first, second, &sum) ? TIME_NEVER : sum;
}

static inline int64_t time_multiply(int64_t first, int64_t second)
{
    int64_t product;
    return __builtin_mul_overflow(first, second, &product) ? TIME_NEVER : product;
}

static inline int64_t time_scale(int64_t duration_ns, int64_t per_mille)
{
    return time_add(time_multiply(duration_ns / PER_MILLE, per_mille),
                    duration_ns % PER_MILLE * per_mille / PER_MILLE);
}

#endif
