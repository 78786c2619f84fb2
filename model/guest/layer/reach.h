/* What each call can affect without the engine's being told, which `explore` has to assume. */
#ifndef A5DES_GUEST_LAYER_REACH_H
#define A5DES_GUEST_LAYER_REACH_H

#include "engine/engine.h"

enum call_reach reach_of_call(uint32_t slot);

#endif
