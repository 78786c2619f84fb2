#include "search/search.h"

#include "search/rng.h"

#include <glib.h>
#include <string.h>

struct search {
    struct strategy strategy;
    struct rng rng;
    bool physical;
};

const char *const search_names[] = {"timed", "random", NULL};

const char *search_summary(const char *name)
{
    if (strcmp(name, "timed") == 0)
        return "the platform's CPUs and latencies, with seeded jitter";
    return strcmp(name, "random") == 0 ? "any thread at every step" : NULL;
}

uint64_t search_block_size(const char *name)
{
    (void)name;
    return 1;
}

uint64_t search_block_first(const char *name, uint64_t seed)
{
    return seed == 0 ? 0 : seed - (seed - 1) % search_block_size(name);
}

uint64_t search_block_last(const char *name, uint64_t seed)
{
    uint64_t first = search_block_first(name, seed);
    return seed == 0 ? 0 : first + MIN(search_block_size(name) - 1, UINT64_MAX - first);
}

const char *search_member(const char *name, uint64_t seed)
{
    (void)seed;
    return name;
}

static bool begin(void *self, uint64_t seed)
{
    struct search *search = self;
    search->rng = rng_seeded(seed);
    return search->physical;
}

static uint64_t draw(void *self, const struct choice *choice)
{
    struct search *search = self;
    bool rare = choice->kind == CHOICE_STALE || choice->kind == CHOICE_EVICTION;
    if (rare && !rng_one_in(&search->rng, 16))
        return 0;
    return rng_below(&search->rng, choice->bound);
}

static uint32_t pick(void *self, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    (void)enabled;
    (void)running;
    return rng_index(&((struct search *)self)->rng, count);
}

struct search *search_new(const char *name)
{
    if (search_summary(name) == NULL)
        return NULL;
    struct search *search = g_new0(struct search, 1);
    search->strategy =
        (struct strategy){.self = search, .begin = begin, .draw = draw, .pick = pick};
    search->physical = strcmp(name, "timed") == 0;
    return search;
}

void search_free(struct search *search)
{
    g_free(search);
}

const struct strategy *search_prepare(struct search *search, const struct run_spec *spec)
{
    (void)spec;
    return &search->strategy;
}
