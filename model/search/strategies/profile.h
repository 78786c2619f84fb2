/* What the runs of a block have shown about the guest: which places in its code meet other
 * threads, and how often. */
#ifndef A5DES_SEARCH_STRATEGIES_PROFILE_H
#define A5DES_SEARCH_STRATEGIES_PROFILE_H

#include "engine/step.h"

#include <glib.h>

enum { SITE_THREAD_WORDS = 4, SITE_THREAD_BITS = 64 * SITE_THREAD_WORDS };
enum { OBJECT_BITS = 13, PAIR_BITS = 14, ACCESSES_MAX = 1 << 16 };

/* Stands for every site that a profile which has stopped learning does not know. */
enum { SITE_UNKNOWN = 0 };

/* A place in the guest's code that takes steps. */
struct site {
    uint64_t key;
    enum step_kind kind;
    bool known;                  /* an earlier run came here */
    bool racy;                   /* it was part of a data race */
    bool shared;                 /* it used an object that one thread changes and another uses */
    bool begins_wait;            /* an unlock that also starts a wait, and so can miss a signal */
    bool contested;              /* a thread stood here while another could run */
    uint32_t visits, visits_max; /* in this run, and in any */
    uint32_t tries;              /* how many runs have aimed at it */
    uintptr_t address;           /* the latest */
    uint64_t threads[SITE_THREAD_WORDS];
};

/* Objects that collide in the table replace each other, which costs only precision. */
struct object {
    uintptr_t address;
    uint64_t run;            /* all but `shared` holds for this run only */
    uint32_t writer, reader; /* the latest of each, or NO_THREAD */
    uint32_t write_site;
    uint32_t writes;
    bool many_readers;
    bool shared;
};

struct access {
    uintptr_t address;
    uint32_t thread, site;
};

struct profile {
    /* Once it is false, nothing that outlasts a run changes until profile_forget. */
    bool learning;
    uint32_t runs; /* learnt from */
    uint64_t steps;
    uint64_t run, block_run; /* stamps: of this run, and of the block's first */

    struct site *sites;
    uint32_t site_count;
    uint32_t *site_table; /* open addressing; twice as many places as there is room for sites */
    uint32_t site_mask;
    bool has_races;
    GArray *targets;        /* indexes of the sites where the order of threads matters */
    uint64_t target_visits; /* in the latest run */

    struct object objects[1 << OBJECT_BITS];
    uint8_t pair_counts[1 << PAIR_BITS];

    /* Of the latest run. */
    struct access accesses[ACCESSES_MAX];
    uint32_t access_count;
    GArray *parents; /* by thread */
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);
void profile_forget(struct profile *profile);

void profile_begin_run(struct profile *profile);
void profile_spawned(struct profile *profile, uint32_t parent, uint32_t child);
void profile_taken(struct profile *profile, const struct step *step, uint32_t site);
void profile_raced(struct profile *profile, const struct step *step, uintptr_t earlier_pc);
void profile_end_run(struct profile *profile);

uint32_t profile_site(struct profile *profile, const struct step *step);
bool profile_is_racy(const struct profile *profile, const struct step *step);

/* The object as this run has left it so far. */
struct object *profile_object(struct profile *profile, uintptr_t address);

/* Names a step at `site` together with the write that it would see or replace. */
uint32_t profile_pair(const struct object *object, uint32_t thread, uint32_t site);

/* Whether the order of a step here and another thread's step can matter, as far as is known. */
static inline bool site_matters(const struct site *site)
{
    switch (site->kind) {
    case STEP_READ:
    case STEP_WRITE:
        return site->racy || !site->known;
    case STEP_UNLOCK:
        return site->begins_wait;
    case STEP_CACHE:
        return true;
    case STEP_START:
    case STEP_FENCE:
    case STEP_SPAWN:
    case STEP_JOIN:
    case STEP_COMPUTE:
    case STEP_EXIT:
        return false;
    default:
        return site->racy || site->shared || !site->known;
    }
}

static inline bool site_has_thread(const struct site *site, uint32_t thread)
{
    return site->threads[thread % SITE_THREAD_BITS / 64] >> thread % 64 & 1;
}

#endif
