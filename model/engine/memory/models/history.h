/* The recent values of recently written locations, on which `tso` and `weak` are built.
 *
 * Memory holds the last of a location's versions, so code without hooks sees what it would see
 * under `sc`. An access that uses another version has that one put in memory for its duration. */
#ifndef A5DES_ENGINE_MEMORY_MODELS_HISTORY_H
#define A5DES_ENGINE_MEMORY_MODELS_HISTORY_H

#include "engine/memory/race.h"

/* A store becomes visible to all when it is old, has been missed this often, or has to make room.
 */
enum { MISSES_MAX = 16, VERSIONS_MAX = 32, LOCATIONS_MAX = 256, READERS_MAX = 3 };

struct moment {
    uint32_t thread, epoch;
};

/* Which of the events of sc_order.h a version has to do with, a bit for each. */
struct sc_marks {
    uint32_t generation;
    bool is_seq_cst;
    uint64_t event;
    uint64_t writing, reading; /* the accesses themselves, and the fences before them */
    uint64_t dropped;          /* those of earlier versions that are no longer kept */
};

struct version {
    struct version *earlier, *later;
    /* These two hold only while another version is in memory. */
    uint64_t value;
    struct stamp released;

    struct moment made;
    uint32_t site, misses;
    int64_t time_ns;
    bool settled; /* no thread can go before it any more */

    /* tso */
    struct location *location;
    struct version *next_buffered;

    /* weak */
    bool is_update;
    uint32_t reader_count;
    struct moment readers[READERS_MAX];
    struct stamp head; /* its thread's latest release to this location */
    struct sc_marks marks;
};

/* Some bytes of one word, which have been accessed as a whole. */
struct location {
    uintptr_t address;
    uint32_t size, mask;
    struct cell *cell;     /* NULL for a place that is not in use */
    uint32_t next_in_cell; /* a number, as in cell.locations */
    uint32_t count;
    struct version *first, *last, *in_memory; /* the first is settled */
    uint32_t sc_generation;                   /* in which its versions were last marked */
};

struct history {
    struct location *displaced; /* its last version is not in memory */
    struct location locations[LOCATIONS_MAX];
};

extern struct history history;

static inline struct location *history_location(uint32_t number)
{
    return number ? &history.locations[number - 1] : NULL;
}

void history_reset(void);
/* The place that the next location takes. Its present one has to be removed first. */
struct location *history_next_place(void);
/* For the bytes of the thread's step, with one version. */
struct location *location_create(const struct thread *thread, struct cell *cell);
void location_remove(struct location *location);

/* Swaps the version's value and release with those in memory. */
void location_install(struct location *location, struct version *version);
/* Installs the version until history_restore. */
void location_lend(struct location *location, struct version *version);
void history_restore(void);
uint64_t version_value(const struct location *location, const struct version *version);

/* Adds the store that the thread is about to make in memory, next after the version in memory. */
struct version *location_add(struct location *location, const struct thread *thread);
void version_stamp(struct version *version, const struct thread *thread); /* as its store */
void location_drop_first(struct location *location);
void location_make_second(struct location *location, struct version *version);

bool version_is_settled(struct version *version);

#endif
