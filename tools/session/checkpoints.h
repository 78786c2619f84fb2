/* Sixteen bits of a run's digest at evenly spaced steps, to find where a second run departs from
 * it. They stand at every step until there are too many, and then at every second, and so on. */
#ifndef A5DES_SESSION_CHECKPOINTS_H
#define A5DES_SESSION_CHECKPOINTS_H

#include "engine/trace.h"

#include <glib.h>

enum { CHECKPOINTS_MAX = 1 << 18, CHECKPOINT_SIZE = 2 };

struct checkpoints {
    uint64_t steps;    /* that the run told its observer of */
    uint64_t stride;   /* a power of two */
    GByteArray *marks; /* for steps stride, 2 * stride, ...; the low byte first */
};

/* Starts afresh. Give the observer to one run. */
struct observer checkpoints_record(struct checkpoints *checkpoints);

struct checkpoint_step {
    uint64_t index; /* 0 for none */
    int64_t time_ns;
    struct step step;
};

struct checkpoint_match {
    const struct checkpoints *expected;
    uint64_t steps;
    bool departed;
    /* The first step that differs is one from `earliest` to `latest`. While the run has not
     * departed, `latest` is its last step, and `earliest` the first that is not yet vouched for. */
    struct checkpoint_step earliest, latest;
};

struct observer checkpoints_match(struct checkpoint_match *match,
                                  const struct checkpoints *expected);

#endif
