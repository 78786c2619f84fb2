/* A line on standard error that is redrawn as a sweep goes on. Only a terminal gets it. */
#ifndef A5DES_SWEEP_WORKERS_PROGRESS_H
#define A5DES_SWEEP_WORKERS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *label;
    uint64_t total;         /* runs */
    uint64_t branches_left; /* of an exploration */
    int64_t began_ns, next_ns;
    bool enabled, drawn;
};

struct progress progress_new(const char *label, uint64_t total, int64_t now_ns);
void progress_show(struct progress *progress, uint64_t runs, uint64_t failures, int64_t now_ns);
/* Before anything else is printed. */
void progress_erase(struct progress *progress);

#endif
