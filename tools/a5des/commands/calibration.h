/* Measures the real machine that a5des runs on. It takes a few seconds and keeps at most two CPUs
 * busy. Each figure is a median, so that a stray interruption does not move it. */
#ifndef A5DES_COMMANDS_CALIBRATION_H
#define A5DES_COMMANDS_CALIBRATION_H

#include "engine/platform.h"

struct problem;

struct calibration {
    uint32_t cpus; /* those that this process may run on */
    int64_t cycles_per_second;
    int64_t property[HOST_PROPERTY_COUNT]; /* in the engine's units */
    bool measured[HOST_PROPERTY_COUNT];
    double lone_share; /* of a CPU that a lone spinning thread got; 1 on a quiet machine */
};

bool calibrate(struct calibration *calibration, struct problem *problem);

#endif
