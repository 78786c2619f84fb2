/* What steps and calls use, for a tracker. Locks, waits and threads tell the rest themselves. */
#ifndef A5DES_ENGINE_STEPS_TRACKING_H
#define A5DES_ENGINE_STEPS_TRACKING_H

#include "engine/schedule/track.h"

void tracking_note_call(struct thread *thread); /* at a gate */
void tracking_note_step(const struct thread *thread);

/* An update's use is known only once it has found its value. */
static inline void tracking_note_update(const struct step *step, enum use_kind kind, bool is_futile)
{
    TRACK(used,
          &(struct use){RESOURCE_MEMORY, kind, step->address, step->size, .is_futile = is_futile});
}

#endif
