/* Hints to the compiler. */
#ifndef A5DES_ENGINE_BASE_COMPILER_H
#define A5DES_ENGINE_BASE_COMPILER_H

#include <stddef.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define FORMAT(position) __attribute__((format(printf, position, (position) + 1)))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#endif
