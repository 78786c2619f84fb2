/* Finding a saved failure again after the code or the machine model has changed. */
#ifndef A5DES_REPLAY_SEARCH_H
#define A5DES_REPLAY_SEARCH_H

#include "session/subject.h"
#include "support/text.h"

struct search_bounds {
    uint64_t runs;
    int64_t budget_ns; /* of real time */
};

/* Searches in a child, and gives a new object for the report's "search"; NULL for a problem. If the
 * failure is found by other choices than the saved ones, those become the subject's. */
json_t *replay_search(struct subject *subject, struct search_bounds bounds,
                      struct problem *problem);

void replay_search_as_text(const json_t *search, struct text *text);

#endif
