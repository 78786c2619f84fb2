/* Why a run ended as it did, as one value. Reports, pictures and the shrinker only render it. The
 * rules that make it know verdicts and steps, and nothing of any guest. */
#ifndef A5DES_EXPLAIN_EXPLANATION_H
#define A5DES_EXPLAIN_EXPLANATION_H

#include "explain/history.h"

enum { EVENTS_MAX = 26, HAND_OFFS_MAX = 4, ORIGINS_MAX = 4 };

enum event_kind {
    EVENT_STEP,
    EVENT_CALL, /* evidence that is no step, such as an allocation */
    EVENT_OUTPUT,
    EVENT_DELAY,   /* a long wait for a CPU is over */
    EVENT_GIVE_UP, /* a wait ran out */
    EVENT_FAILURE, /* the call or the access that ended the run */
    EVENT_END,     /* how a thread stood when the run ended */
};

enum weight { WEIGHT_CONTEXT, WEIGHT_CHAIN, WEIGHT_FAILURE };

enum remark {
    REMARK_NONE,
    REMARK_OLD_VALUE,
    REMARK_UNWRITTEN,
    REMARK_LOST_UPDATE,
    REMARK_STALE_CHECK,
    REMARK_REQUEST,
    REMARK_LATE_ANSWER,
    REMARK_UNHEARD,
    REMARK_LAST_CHANGE,
    REMARK_LAST_SIGNAL,
};

struct event {
    enum event_kind kind;
    struct instant at;
    uint32_t thread;
    struct step_record record;       /* its index is 0 for a step that the run did not take */
    const struct evidence *evidence; /* that it stands for, or NULL */
    const char *text;                /* the line that it prints, or the wait that it gives up */
    struct backtrace stack;

    /* For those in explanation.events. The others have no letter. */
    char letter;
    enum weight weight;
    enum remark remark;
    bool is_parting; /* the first step at which two runs differ */

    /* In the words of the source, as things were at the time. All but the first may be NULL. */
    const char *action; /* "writes flag = 1" */
    const char *variable, *value, *place;
};

enum causal_kind {
    CAUSAL_NEXT,     /* the same thread's next event */
    CAUSAL_SAW,      /* from a write or a signal to the step that saw it */
    CAUSAL_MISSED,   /* from a write to a later access that acts as if it had not happened */
    CAUSAL_CONFLICT, /* from an access or a free to the failing step that clashes with it */
    CAUSAL_OUTDATED, /* from a check to the write that makes it stale */
    CAUSAL_AWAITS,
};

struct causal_edge {
    enum causal_kind kind;
    const struct event *from, *to; /* `to` is NULL for an awaited thread with no last event */
    uint32_t to_thread;
};

enum finding_kind {
    FINDING_LAST_WORDS,
    FINDING_CONFLICT,
    FINDING_MISSED_WRITE,
    FINDING_STALE_CHECK,
    FINDING_GAVE_UP,
    FINDING_UNHEARD,
    FINDING_CYCLE,
    FINDING_STUCK,
    FINDING_SLOW_HAND_OFFS,
    FINDING_STARVED,
    FINDING_ORIGIN,
    FINDING_OVERLOAD,
};

/* A sentence on what was measured in the run. It names events by their letters. */
struct run_finding {
    enum finding_kind kind;
    const char *text;
};

enum cause_kind {
    CAUSE_NONE,
    CAUSE_ORDER,      /* with `second` before `first`, the verdict is `otherwise` */
    CAUSE_STALE_READ, /* `second` misses the write `first`; if it does not, `otherwise` */
    CAUSE_OLD_CACHE,  /* `second` misses the write `first`, though no choice made it */
    CAUSE_RACE,       /* nothing orders the two */
    CAUSE_FREED,      /* `second` uses what `first` has freed */
    CAUSE_HOLD,       /* one thread loses its CPU between the two; if not, `otherwise` */
    CAUSE_DELAY,      /* `first` gives up waiting before `second`'s thread has come to it */
};

/* The two steps that decide the verdict. */
struct cause {
    enum cause_kind kind;
    const struct event *first, *second; /* either may be NULL */
    bool tested;                        /* by another run; if not, it is only read from this one */
    enum verdict otherwise;
    enum delay_cause delay;
};

/* One step sees what another did. */
struct flow {
    struct event *write, *read;
};

struct origin {
    struct flow value; /* its write is NULL for a variable that nobody has written */
    struct flow basis; /* what another thread had last read when it wrote the value, or NULLs */
    bool is_operand;   /* read by the function that made the check, or written by the awaited */
};

/* No barrier of this order lies between two steps of one thread. */
struct missing_barrier {
    enum step_order order;
    const struct event *after, *before;
};

struct explanation {
    const struct run_result *facts;
    struct history *history;
    bool *shown;                       /* for each thread */
    uint32_t culprit;                  /* NO_THREAD for a pass */
    const struct expired_wait *expiry; /* the wait that the failure is put down to, or NULL */
    struct cause cause;

    /* The few that tell how the run ended: in its order once finished, and lettered from A. */
    struct event *events[EVENTS_MAX];
    uint32_t event_count, event_limit;
    bool is_brief;                 /* leaves out steps that are only context */
    const struct event *stale_act; /* what a thread did on a check that had gone stale, or NULL */
    GArray *edges;                 /* between those */
    GArray *findings;              /* the most telling first */

    /* Where the values came from that the culprit polls, or had last read; the likeliest first. */
    struct origin origins[ORIGINS_MAX];
    uint32_t origin_count;
    bool polls;
    /* Those that lie between the two steps of a missed write or a race, of which one should have
     * ordered them. With no such pair and no origins, the last before the failure. */
    struct flow hand_offs[HAND_OFFS_MAX];
    uint32_t hand_off_count;
    struct missing_barrier barriers[2]; /* for a stale read: the sender's, the receiver's or both */
    uint32_t barrier_count;
    /* With no origins, the culprit may only pass on what another thread found: this is the last
     * step after which another wrote to standard error, or NULL. */
    const struct event *complaint;
    uint64_t queued_max; /* the most threads that wanted the shared CPUs at once */

    GPtrArray *mentioned; /* owns every event */
};

/* Repeats the run two or three times. NULL, with `problem`, for a window that holds nothing. */
struct explanation *explanation_new(const struct view_run *run, const struct view_window *window,
                                    struct problem *problem);
void explanation_free(struct explanation *explanation);

/* The same in two halves, for one who has more to add: events, or a tested cause. Events have no
 * words until the second. `kept` is as for history_take. */
struct explanation *explanation_begin(const struct view_run *run, const struct view_window *window,
                                      const uint64_t *kept, struct problem *problem);
void explanation_finish(struct explanation *explanation, const struct view_run *run);

/* The event of a step, which gets its words without being lettered. NULL for NULL. */
struct event *explanation_step(struct explanation *explanation, const struct step_record *record);
/* Likewise for anything else. */
struct event *explanation_mention(struct explanation *explanation, struct event event);
/* Puts it among the lettered events. NULL for NULL, for no room, or for one outside the window. */
struct event *explanation_add(struct explanation *explanation, struct event *event,
                              enum weight weight);

/* The lettered event of that step, or NULL. */
const struct event *explanation_find(const struct explanation *explanation, uint64_t index);
/* The edge of that kind that ends at the event or starts there, or NULL. */
const struct causal_edge *explanation_edge_to(const struct explanation *explanation,
                                              const struct event *event, enum causal_kind kind);
const struct causal_edge *explanation_edge_from(const struct explanation *explanation,
                                                const struct event *event, enum causal_kind kind);
#define EDGES_FOR_EACH(edge, explanation)                                                          \
    for (const struct causal_edge *edge = (void *)(explanation)->edges->data,                      \
                                  *edge##_end = (edge) + (explanation)->edges->len;                \
         (edge) < edge##_end; (edge)++)

/* --- Words that last for good (wording.c) --- */

extern const char *const weight_names[], *const causal_names[], *const finding_names[];

/* The thread's name, with its process's only where the events lie in several. */
const char *explanation_thread(const struct explanation *explanation, uint32_t thread);
/* "an old value", or NULL. */
const char *explanation_remark(const struct explanation *explanation, const struct event *event);
/* Its action with its edges and its remark: "loads ready = 0, after B: an old value". */
const char *explanation_sentence(const struct explanation *explanation, const struct event *event);

#endif
