/* The bytes that a tensor view touches. The answers here are worked out from the bytes and not by
 * the runtime's overlap rules, so that they can judge those rules. */
#ifndef A5DES_HOST_REGION_H
#define A5DES_HOST_REGION_H

#include <stdbool.h>
#include <stdint.h>

/* A view's five dimensions, and the bytes of an element. */
enum { REGION_AXES_MAX = 6 };

struct region_axis {
    uint64_t stride, steps; /* it reaches 0, stride, ..., steps * stride */
};

struct region {
    uint64_t first, last; /* offsets into the buffer */
    uint32_t axis_count;
    struct region_axis axes[REGION_AXES_MAX]; /* the longest stride first */
};

/* A run of at least one byte. */
void region_init(struct region *region, uint64_t first, uint64_t bytes);
/* Makes it `count` copies of itself, `stride` bytes apart. */
void region_repeat(struct region *region, uint64_t stride, uint64_t count);

/* A true answer is certain. A false one is too, except for views that interleave intricately. */
bool region_overlaps(const struct region *one, const struct region *other);
bool region_covers(const struct region *outer, const struct region *inner);

#endif
