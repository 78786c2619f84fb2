#include "host/oracle/region.h"

enum { SEARCH_TRIES_MAX = 4096 };

/* Keeps the axes sorted, and joins those of one stride. Returns their new number. */
static uint32_t insert_axis(struct region_axis *axes, uint32_t count, struct region_axis axis)
{
    for (uint32_t i = 0; i < count; i++) {
        if (axes[i].stride == axis.stride) {
            axes[i].steps += axis.steps;
            return count;
        }
        if (axes[i].stride < axis.stride) {
            struct region_axis displaced = axes[i];
            axes[i] = axis;
            axis = displaced;
        }
    }
    axes[count] = axis;
    return count + 1;
}

/* An axis that carries on where the next finer one ends is part of that one. */
static void join_seamless_axes(struct region *region)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < region->axis_count; i++) {
        struct region_axis axis = region->axes[i];
        if (kept > 0 && region->axes[kept - 1].stride == axis.stride * (axis.steps + 1)) {
            kept--;
            axis.steps += region->axes[kept].steps * (axis.steps + 1);
        }
        region->axes[kept++] = axis;
    }
    region->axis_count = kept;
}

void region_init(struct region *region, uint64_t first, uint64_t bytes)
{
    region->first = region->last = first;
    region->axis_count = 0;
    region_repeat(region, 1, bytes);
}

void region_repeat(struct region *region, uint64_t stride, uint64_t count)
{
    if (stride == 0 || count <= 1)
        return;
    region->last += stride * (count - 1);
    region->axis_count =
        insert_axis(region->axes, region->axis_count, (struct region_axis){stride, count - 1});
    join_seamless_axes(region);
}

/* Whether steps along the axes, which reach `reach` in all, can add up to `distance`. A stride
 * of 0 ends the axes. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are axes
static bool can_travel(const struct region_axis *axes, uint64_t reach, uint64_t distance,
                       uint32_t *tries)
{
    if (distance == 0 || distance >= reach || axes->stride == 0)
        return distance == 0 || distance == reach;
    uint64_t rest = reach - axes->stride * axes->steps;
    uint64_t fewest = distance > rest ? (distance - rest + axes->stride - 1) / axes->stride : 0;
    uint64_t most = distance / axes->stride < axes->steps ? distance / axes->stride : axes->steps;
    for (uint64_t steps = fewest; steps <= most && ++*tries < SEARCH_TRIES_MAX; steps++) {
        if (can_travel(axes + 1, rest, distance - steps * axes->stride, tries))
            return true;
    }
    return false;
}

/* They share a byte if a walk up from one's first byte meets a walk down from the other's last. */
bool region_overlaps(const struct region *one, const struct region *other)
{
    if (one->last < other->first || other->last < one->first)
        return false;
    if (one->first == other->first)
        return true;
    struct region_axis axes[2 * REGION_AXES_MAX + 1] = {{0}};
    uint32_t count = 0;
    for (uint32_t i = 0; i < one->axis_count; i++)
        count = insert_axis(axes, count, one->axes[i]);
    for (uint32_t i = 0; i < other->axis_count; i++)
        count = insert_axis(axes, count, other->axes[i]);
    uint64_t reach = (one->last - one->first) + (other->last - other->first);
    uint32_t tries = 0;
    return can_travel(axes, reach, other->last - one->first, &tries);
}

/* Writes the inner region's start and each of its axes as steps along the outer one's axes. */
bool region_covers(const struct region *outer, const struct region *inner)
{
    if (inner->first < outer->first || inner->last > outer->last)
        return false;
    uint64_t offset = inner->first - outer->first;
    uint32_t placed = 0;
    for (uint32_t i = 0; i < outer->axis_count; i++) {
        struct region_axis axis = outer->axes[i];
        uint64_t steps = offset / axis.stride;
        offset %= axis.stride;
        for (; placed < inner->axis_count && inner->axes[placed].stride % axis.stride == 0;
             placed++)
            steps += inner->axes[placed].stride / axis.stride * inner->axes[placed].steps;
        if (steps > axis.steps)
            return false;
    }
    return offset == 0 && placed == inner->axis_count;
}
