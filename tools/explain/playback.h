/* Follows the events of a run, and works out what only several of them together tell of a step. */
#ifndef A5DES_EXPLAIN_PLAYBACK_H
#define A5DES_EXPLAIN_PLAYBACK_H

#include "explain/facts.h"
#include "explain/window.h"

enum { SPAN_DEPTH_MAX = 4 };

/* A step that was taken. Steps are named by their index; 0 is none. */
struct step_record {
    struct instant at;
    uint64_t index;
    struct step step;
    uint64_t value;
    uint32_t other; /* as in struct trace_event, like `stale` */
    bool stale;
    uint64_t source; /* the write that it read, or the signal that it waited for */
    /* This step or the thread's latest before it whose source was news: a step of another thread,
     * and later than any that it knew of. */
    uint64_t last_news;
    const char *span; /* the work that the thread had named, or NULL */
    /* The engine does not tell the turns that a computing thread takes on a shared CPU. After a
     * computation, this is how long it was kept off the CPU. */
    int64_t preempted_ns;
    int64_t starved_ns; /* since the thread's previous step, with `preempted_ns` */
};

struct playback {
    /* Its threads' backtraces keep up with the run, so that locals have the names of the time. */
    struct run_result *facts;
    struct instant now;
    GArray *threads;
};

/* `facts` is the run's result, or NULL where no names are needed. */
struct playback *playback_new(const struct run_result *facts);
void playback_free(struct playback *playback);
typedef struct playback playback_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(playback_t, playback_free)

/* To be given every event. Gives NULL for one that is no step; a record lasts until the next. */
const struct step_record *playback_follow(struct playback *playback,
                                          const struct trace_event *event);
/* The least that a computation still under way has been kept off the CPU. */
int64_t playback_preempted_ns(struct playback *playback, uint32_t thread, int64_t now_ns);
/* How long the thread has been without a CPU since its last step. */
int64_t playback_starved_ns(struct playback *playback, uint32_t thread, int64_t now_ns);

static inline uint64_t record_news(const struct step_record *record)
{
    return record->last_news == record->index ? record->source : 0;
}

static inline bool record_reads(const struct step_record *record)
{
    enum step_kind kind = record->step.kind;
    return kind == STEP_READ || kind == STEP_LOAD || kind == STEP_UPDATE;
}

static inline bool record_stores(const struct step_record *record)
{
    enum step_kind kind = record->step.kind;
    return kind == STEP_WRITE || kind == STEP_STORE || kind == STEP_UPDATE;
}

static inline bool record_touches(const struct step_record *record, uintptr_t address)
{
    return address - record->step.address < MAX(record->step.size, 1);
}

#endif
