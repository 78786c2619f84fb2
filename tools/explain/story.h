/* The few moments that explain how a run ended. The rules know verdicts and steps, and nothing of
 * any guest. */
#ifndef A5DES_EXPLAIN_STORY_H
#define A5DES_EXPLAIN_STORY_H

#include "explain/survey.h"

enum { MOMENTS_MAX = 26 };

enum moment_kind {
    MOMENT_STEP,
    MOMENT_CALL, /* evidence that is no step, such as an allocation */
    MOMENT_OUTPUT,
    MOMENT_DELAY,   /* a long wait for a CPU is over */
    MOMENT_GIVE_UP, /* a wait ran out */
    MOMENT_END,     /* what a thread was doing when the run ended */
};

enum weight { WEIGHT_CONTEXT, WEIGHT_CHAIN, WEIGHT_FAILURE };

struct moment {
    enum moment_kind kind;
    enum weight weight;
    struct instant at;
    uint64_t index; /* the run's latest step */
    uint32_t thread;
    int rank;         /* among moments of one kind and instant */
    struct step step; /* for MOMENT_STEP, like the next three */
    uint64_t value;
    uint32_t other;
    bool is_parting; /* the first step at which two runs differ */
    struct backtrace stack;
    char *action;       /* "writes flag = 1" */
    const char *remark; /* "an old value", or NULL */
    const char *span;
    uint64_t source;   /* the step that it saw, or 0 */
    uint64_t conflict; /* the step that it clashes with, or 0 */
    uint32_t awaited;  /* the thread that it waits for, or NO_THREAD */
};

/* Moments are in the order of the run once the story is told, and lettered from A. */
struct story {
    struct survey *survey;
    bool *shown; /* for each thread */
    uint32_t culprit;
    const struct expired_wait *expiry; /* the wait that the failure is put down to, or NULL */
    uint64_t operand;                  /* the read that a failed check rests on, or 0 */
    uint64_t unheard;                  /* the write after that wait, if no other thread saw it */
    struct moment moments[MOMENTS_MAX];
    uint32_t count, count_max;
};

/* Surveys the run, and again if what matters lies too far back. `wanted` ends with 0, or is NULL.
 * Gives NULL and fills `problem` for a window that holds nothing. */
struct story *story_begin(const struct view_run *run, const struct view_window *window,
                          const uint64_t *wanted, struct problem *problem);
/* These give NULL when the story is full, or the thread is not shown. They take over the action. */
struct moment *story_add(struct story *story, struct moment moment);
struct moment *story_add_at_end(struct story *story, uint32_t thread, enum weight weight,
                                char *action);
/* NULL too for a NULL mark. */
struct moment *story_add_step(struct story *story, const struct mark *mark, enum weight weight);
/* Chooses the moments, up to `count_max` with those already added. */
void story_tell(struct story *story);
/* Gives a step its whole stack, and its words from what the run held at the time. */
void story_revisit(struct moment *moment, const struct run_result *then,
                   const struct backtrace *stack);
void story_free(struct story *story);

/* The moment of that step, or NULL. */
const struct moment *story_find(const struct story *story, uint64_t index);
/* The thread's name, with its process's only where the story has several. */
const char *story_thread_name(const struct story *story, uint32_t thread);
char story_letter(const struct story *story, const struct moment *moment);

#endif
