/* The attributes of locks, conditions and barriers. They keep glibc's layout, and glibc's own
 * functions change them once the access has been shown. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#define ATTRIBUTES(kind)                                                                           \
    static int sim_pthread_##kind##_init(pthread_##kind##_t *attributes)                           \
    {                                                                                              \
        observe_write(attributes, sizeof *attributes);                                             \
        return pthread_##kind##_init(attributes);                                                  \
    }                                                                                              \
    static int sim_pthread_##kind##_destroy(pthread_##kind##_t *attributes)                        \
    {                                                                                              \
        observe_read(attributes, sizeof *attributes);                                              \
        return pthread_##kind##_destroy(attributes);                                               \
    }

#define ATTRIBUTE(kind, name)                                                                      \
    static int sim_pthread_##kind##_set##name(pthread_##kind##_t *attributes, int value)           \
    {                                                                                              \
        observe_write(attributes, sizeof *attributes);                                             \
        return pthread_##kind##_set##name(attributes, value);                                      \
    }                                                                                              \
    static int sim_pthread_##kind##_get##name(const pthread_##kind##_t *attributes, int *value)    \
    {                                                                                              \
        observe_read(attributes, sizeof *attributes);                                              \
        observe_write(value, sizeof *value);                                                       \
        return pthread_##kind##_get##name(attributes, value);                                      \
    }

ATTRIBUTES(mutexattr)
ATTRIBUTE(mutexattr, type)
ATTRIBUTE(mutexattr, pshared)
ATTRIBUTE(mutexattr, robust)
ATTRIBUTE(mutexattr, protocol)
ATTRIBUTE(mutexattr, prioceiling)
ATTRIBUTES(condattr)
ATTRIBUTE(condattr, clock)
ATTRIBUTE(condattr, pshared)
ATTRIBUTES(rwlockattr)
ATTRIBUTE(rwlockattr, pshared)
ATTRIBUTE(rwlockattr, kind_np)
ATTRIBUTES(barrierattr)
ATTRIBUTE(barrierattr, pshared)

#define ATTRIBUTES_IMPORTS(kind) IMPORT(pthread_##kind##_init), IMPORT(pthread_##kind##_destroy)
#define ATTRIBUTE_IMPORTS(kind, name)                                                              \
    IMPORT(pthread_##kind##_set##name), IMPORT(pthread_##kind##_get##name)

const struct import attribute_imports[] = {
    ATTRIBUTES_IMPORTS(mutexattr),
    ATTRIBUTE_IMPORTS(mutexattr, type),
    ATTRIBUTE_IMPORTS(mutexattr, pshared),
    ATTRIBUTE_IMPORTS(mutexattr, robust),
    ATTRIBUTE_IMPORTS(mutexattr, protocol),
    ATTRIBUTE_IMPORTS(mutexattr, prioceiling),
    ATTRIBUTES_IMPORTS(condattr),
    ATTRIBUTE_IMPORTS(condattr, clock),
    ATTRIBUTE_IMPORTS(condattr, pshared),
    ATTRIBUTES_IMPORTS(rwlockattr),
    ATTRIBUTE_IMPORTS(rwlockattr, pshared),
    ATTRIBUTE_IMPORTS(rwlockattr, kind_np),
    ATTRIBUTES_IMPORTS(barrierattr),
    ATTRIBUTE_IMPORTS(barrierattr, pshared),
    {0},
};
