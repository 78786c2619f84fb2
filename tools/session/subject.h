/* One run under inspection: a simulation, and the choices that repeat the run on it. */
#ifndef A5DES_SESSION_SUBJECT_H
#define A5DES_SESSION_SUBJECT_H

#include "explain/view.h"
#include "session/replay.h"

struct view_window;

struct subject {
    struct simulation *simulation;
    uint64_t seed;
    struct replay *saved;   /* the file that it came from, or NULL */
    struct record *choices; /* NULL until they are known */
    json_t *search;         /* what replay_search gave, or NULL */
    char *title, *command;
};

/* These prepare and open the simulation. Clear the subject afterwards, whatever the outcome. */
bool subject_from_seed(struct subject *subject, const struct recipe *recipe, uint64_t seed,
                       struct problem *problem);
/* Takes a simulation that is prepared already. */
bool subject_from_simulation(struct subject *subject, struct simulation *simulation, uint64_t seed,
                             struct problem *problem);
/* `target` is as for replay_locate. */
bool subject_from_file(struct subject *subject, const char *path, const char *target,
                       struct problem *problem);
/* The run that --compare names: a seed, a replay file, NAME=VALUE or "pass". */
bool subject_for_comparison(struct subject *other, const struct subject *subject, const char *which,
                            struct problem *problem);
void subject_clear(struct subject *subject);

/* Makes the run. From the second time on, that takes only the run itself and no learning. */
const struct run_result *subject_run(struct subject *subject, const struct observer *observer);
struct view_run subject_view(struct subject *subject);
/* While this holds, a guest that uses a test framework ends at the check that failed. */
void subject_end_at_check(struct subject *subject, bool ends);
bool subject_save(struct subject *subject, const char *path, struct problem *problem);

#endif
