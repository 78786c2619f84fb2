#include "search/explore/footprint.h"

#include "search/rng.h"

#include <glib.h>
#include <stdlib.h>

/* Keys hold the resource, above the kind of use, above the address. */
struct stretch {
    uint64_t begin, end;
};

enum { KIND_SHIFT = 56, RESOURCE_SHIFT = 58, KIND_MASK = 3 };
enum { FILTERED_BYTES = 8, FILTERED_WORDS_MAX = 8, SCANNED_MAX = 8 };
#define ADDRESS_MASK ((UINT64_C(1) << (KIND_SHIFT - 1)) - 1)

static struct stretch stretch_of(const struct use *use)
{
    uint64_t begin = (uint64_t)use->resource << RESOURCE_SHIFT | (uint64_t)use->kind << KIND_SHIFT |
                     (use->address & ADDRESS_MASK);
    return (struct stretch){begin, begin + CLAMP(use->size, 1, ADDRESS_MASK)};
}

static enum use_kind kind_of(struct stretch stretch)
{
    return (enum use_kind)(stretch.begin >> KIND_SHIFT & KIND_MASK);
}

static struct stretch with_kind(struct stretch stretch, enum use_kind kind)
{
    uint64_t change = (uint64_t)(kind ^ kind_of(stretch)) << KIND_SHIFT;
    return (struct stretch){stretch.begin ^ change, stretch.end ^ change};
}

static uint64_t filter_of(struct stretch stretch)
{
    stretch = with_kind(stretch, USE_READ);
    uint64_t first = stretch.begin / FILTERED_BYTES, last = (stretch.end - 1) / FILTERED_BYTES;
    if (last - first >= FILTERED_WORDS_MAX)
        return UINT64_MAX;
    uint64_t filter = 0;
    for (uint64_t word = first; word <= last; word++)
        filter |= UINT64_C(1) << (word * RNG_GOLDEN >> 58);
    return filter;
}

void footprint_clear(struct footprint *footprint)
{
    *footprint = (struct footprint){.stretches = footprint->stretches, .room = footprint->room};
}

void footprint_free(struct footprint *footprint)
{
    g_free(footprint->stretches);
    *footprint = (struct footprint){0};
}

static int by_begin(const void *left, const void *right)
{
    const struct stretch *first = left, *second = right;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

/* Leaves the stretches in order, and apart. */
static void sort(struct footprint *footprint)
{
    if (footprint->is_sorted || footprint->count == 0)
        return;
    struct stretch *stretches = footprint->stretches, *last = stretches;
    qsort(stretches, footprint->count, sizeof *stretches, by_begin);
    for (uint32_t i = 1; i < footprint->count; i++) {
        if (stretches[i].begin <= last->end)
            last->end = MAX(last->end, stretches[i].end);
        else
            *++last = stretches[i];
    }
    footprint->count = (uint32_t)(last - stretches) + 1;
    footprint->is_sorted = true;
}

static void add_stretch(struct footprint *footprint, struct stretch stretch)
{
    uint32_t count = footprint->count;
    if (count > 0 && footprint->stretches[count - 1].begin <= stretch.begin &&
        stretch.end <= footprint->stretches[count - 1].end)
        return;
    if (footprint->count == footprint->room) {
        sort(footprint);
        footprint->room = MAX(footprint->room, 2 * footprint->count + 4);
        footprint->stretches = g_renew(struct stretch, footprint->stretches, footprint->room);
    }
    footprint->stretches[footprint->count++] = stretch;
    footprint->is_sorted = false;
    uint64_t filter = filter_of(stretch);
    footprint->touched |= filter;
    footprint->changed |= kind_of(stretch) == USE_READ ? 0 : filter;
}

void footprint_add(struct footprint *footprint, const struct use *use)
{
    if (use->resource == RESOURCE_EVERYTHING)
        footprint->has_everything = true;
    else
        add_stretch(footprint, stretch_of(use));
}

void footprint_add_all(struct footprint *footprint, const struct footprint *other)
{
    footprint->has_everything |= other->has_everything;
    for (uint32_t i = 0; i < other->count; i++)
        add_stretch(footprint, other->stretches[i]);
}

static bool overlaps(struct footprint *footprint, struct stretch stretch)
{
    uint32_t low = 0, high = footprint->count;
    if (high > SCANNED_MAX) {
        sort(footprint);
        for (high = footprint->count; high - low > 1;) {
            uint32_t middle = (low + high) / 2;
            if (footprint->stretches[middle].begin < stretch.end)
                low = middle;
            else
                high = middle;
        }
    }
    for (uint32_t i = low; i < high; i++)
        if (footprint->stretches[i].begin < stretch.end &&
            stretch.begin < footprint->stretches[i].end)
            return true;
    return false;
}

static bool conflicts_with_stretch(struct footprint *footprint, struct stretch stretch)
{
    for (enum use_kind kind = USE_READ; kind <= USE_WRITE; kind++)
        if ((kind != kind_of(stretch) || kind == USE_WRITE) &&
            overlaps(footprint, with_kind(stretch, kind)))
            return true;
    return false;
}

void footprint_add_reads(struct footprint *footprint, const struct footprint *other,
                         struct footprint *except)
{
    for (uint32_t i = 0; i < other->count; i++)
        if (kind_of(other->stretches[i]) == USE_READ &&
            !conflicts_with_stretch(except, other->stretches[i]))
            add_stretch(footprint, other->stretches[i]);
}

bool footprints_overlap(struct footprint *first, struct footprint *second)
{
    if (!(first->changed & second->touched) && !(first->touched & second->changed))
        return false;
    struct footprint *smaller = first->count < second->count ? first : second;
    struct footprint *larger = smaller == first ? second : first;
    for (uint32_t i = 0; i < smaller->count; i++)
        if (conflicts_with_stretch(larger, smaller->stretches[i]))
            return true;
    return false;
}

bool footprints_conflict(struct footprint *first, struct footprint *second)
{
    return first->has_everything || second->has_everything || footprints_overlap(first, second);
}

bool footprint_conflicts_with(struct footprint *footprint, const struct use *use)
{
    return footprint->has_everything || conflicts_with_stretch(footprint, stretch_of(use));
}
