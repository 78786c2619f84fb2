/* One run, which may be paused on its way. */
#ifndef A5DES_ENGINE_RUN_RUN_H
#define A5DES_ENGINE_RUN_RUN_H

#include "engine/engine.h"

/* The strategy has begun, and takes the place of the spec's. Gives NULL if the run is paused. */
const struct run_result *run_from_start(const struct run_spec *spec,
                                        const struct strategy *strategy, bool physical);
/* From within a call of the strategy. Comes back at run_go_on; a new run abandons this one. */
void run_pause(void);
const struct run_result *run_go_on(void);

#endif
