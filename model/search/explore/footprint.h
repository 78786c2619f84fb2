/* The set of resources that transitions have used, and whether two such sets conflict. */
#ifndef A5DES_SEARCH_EXPLORE_FOOTPRINT_H
#define A5DES_SEARCH_EXPLORE_FOOTPRINT_H

#include "engine/tracker.h"

/* All zero is an empty one. */
struct footprint {
    struct stretch *stretches;
    uint32_t count, room;
    uint64_t touched, changed; /* Bloom filters */
    bool is_sorted, has_everything;
};

void footprint_clear(struct footprint *footprint); /* keeps its memory */
void footprint_free(struct footprint *footprint);

/* The use is a read, an addition or a write. */
void footprint_add(struct footprint *footprint, const struct use *use);
void footprint_add_all(struct footprint *footprint, const struct footprint *other);
/* Adds those reads of `other` that `except` does not change. */
void footprint_add_reads(struct footprint *footprint, const struct footprint *other,
                         struct footprint *except);

/* These may sort their arguments. */
bool footprints_conflict(struct footprint *first, struct footprint *second);
/* The same, but for RESOURCE_EVERYTHING. */
bool footprints_overlap(struct footprint *first, struct footprint *second);
bool footprint_conflicts_with(struct footprint *footprint, const struct use *use);

#endif
