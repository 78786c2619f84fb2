/* A run's choices in a form that can be edited. A record names choices by their position, so one
 * change spoils all that follow; a plan names them by thread and place in the code, and plays
 * whatever still fits. */
#ifndef A5DES_SEARCH_REPLAY_PLAN_H
#define A5DES_SEARCH_REPLAY_PLAN_H

#include "engine/strategy.h"

#include <glib.h>

/* A thread runs until it stands before its nth step like `stop`, or else until it blocks. */
struct turn {
    uint32_t thread;
    struct step stop;
    uint64_t stop_arrival;  /* from 1; 0 for no stop */
    uint64_t begin, length; /* in steps that the strategy was told of */
    bool forced;
};

/* Holds and forced switches are numbered after the kinds of choice. */
enum { ANSWER_HOLD = CHOICE_KIND_COUNT, ANSWER_SWITCH, ANSWER_KIND_COUNT };

/* An answer to `draw` or `hold`. One that a plan lacks is 0, unless it is background. */
struct answer {
    uint64_t key;
    uint64_t value;
    uint64_t at; /* how many steps came before */
    unsigned kind;
    struct step step;
};

/* Durations, placements and the guest's own numbers: no value of these is plainer than another. */
static inline bool answer_is_background(unsigned kind)
{
    return kind == CHOICE_TIMING || kind == CHOICE_PLACEMENT || kind == CHOICE_GUEST;
}

static inline bool is_plain(const struct step *step)
{
    return step->kind == STEP_READ || step->kind == STEP_WRITE;
}

static inline bool steps_overlap(const struct step *first, const struct step *second)
{
    return first->address != 0 && first->address < second->address + MAX(second->size, 1) &&
           second->address < first->address + MAX(first->size, 1);
}

/* A place in the code at which the run departs from the plainest one, in one way. */
struct departure_site {
    uintptr_t pc;
    unsigned kind;
    uint64_t departures, chances;
    uint64_t latest; /* as answer.at */
    uint64_t value;  /* the latest answer */
};

struct plan {
    bool physical; /* then the turns are as they fell, and are not played */
    bool interleaves_all;
    GArray *turns;
    GArray *background, *departures;    /* of struct answer */
    GArray *sites;                      /* the latest departure first */
    GArray *interleaved;                /* the pcs of plain accesses that race or are stops */
    uint64_t counts[ANSWER_KIND_COUNT]; /* of departures */
    uint64_t steps;
};

struct plan *plan_new(void);
struct plan *plan_copy(const struct plan *plan);
void plan_free(struct plan *plan);

/* Forced switches, holds, evictions, and what the memory model or a standard merely allows. */
uint64_t plan_cost(const struct plan *plan);

/* For handing a plan to another process of the same program. */
void plan_write(const struct plan *plan, GByteArray *bytes);
struct plan *plan_read(const GByteArray *bytes);

/* --- Making a plan of a run (capture.c) --- */

struct capture;
/* With `trace`, also appends each struct step that is taken. */
struct capture *capture_new(const struct strategy *source, GArray *trace);
const struct strategy *capture_strategy(struct capture *capture);
/* After one run. Frees the capture. */
struct plan *capture_finish(struct capture *capture);

/* --- Playing one (player.c) --- */

/* After `after` steps, `thread` takes up to `length` steps out of turn, as soon as it can. */
struct detour {
    uint32_t thread;
    uint64_t after, length;
};

struct player;
/* The plan must outlast the player. `detour` may be NULL. */
struct player *player_new(const struct plan *plan, const struct detour *detour);
void player_free(struct player *player);
const struct strategy *player_strategy(struct player *player);
/* How many steps the latest run's detour took, and the last of them. */
uint64_t player_detour_taken(const struct player *player, struct step *last);

/* --- Guessing at a simpler one (probe.c) --- */

struct probe;
/* Each seed gives a run that departs from the plainest only at some of the plan's sites. */
struct probe *probe_new(const struct plan *plan);
void probe_free(struct probe *probe);
const struct strategy *probe_strategy(struct probe *probe, uint64_t seed);

#endif
