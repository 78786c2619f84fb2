/* The machine model alone says who runs. */
#include "search/strategies/policy.h"

const struct member member_timed = {
    .summary = "the platform's CPUs, slices and latencies, with jitter; rates and times are real",
    .steady = true,
};
