/* Tells the strategy's tracker, if it has one. Nothing here may change the run. */
#ifndef A5DES_ENGINE_SCHEDULE_TRACK_H
#define A5DES_ENGINE_SCHEDULE_TRACK_H

#include "engine/base/compiler.h"
#include "engine/schedule/machine.h"
#include "engine/tracker.h"

/* Calls the tracker's function of that name. */
#define TRACK(function, ...)                                                                       \
    (unlikely(machine.strategy.tracker)                                                            \
         ? machine.strategy.tracker->function(machine.strategy.tracker->self, __VA_ARGS__)         \
         : (void)0)

static inline void track(enum resource resource, enum use_kind kind, uintptr_t address)
{
    TRACK(used, &(struct use){.resource = resource, .kind = kind, .address = address, .size = 1});
}

/* A lock, a condition or the like. None is smaller than a futex, which atomics use too. */
static inline void track_object(enum use_kind kind, uintptr_t address)
{
    TRACK(used, &(struct use){.kind = kind, .address = address, .size = sizeof(uint32_t)});
}

static inline void track_everything(void)
{
    track(RESOURCE_EVERYTHING, USE_WRITE, 0);
}

#endif
