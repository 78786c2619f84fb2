/* Makes a scenario from upstream's trace files. */
#ifndef A5DES_WORKLOAD_IMPORT_IMPORT_H
#define A5DES_WORKLOAD_IMPORT_IMPORT_H

#include "workload/import/json_stream.h"

#include <glib.h>

struct import_request {
    struct trace_file deps, swimlane, name_map; /* the last two are optional */
    const char *name;                           /* of the scenario */
};

struct import_result {
    GString *scenario;
    GPtrArray *guesses; /* a sentence for each thing that the files do not say */
    uint32_t tasks, allocations, explicit_edges;
    uint32_t added_edges; /* edges of the file that had to be made explicit */
    bool is_measured;     /* the swimlane has rows, of which these two are the totals */
    int64_t makespan_ns, kernel_ns;
};

/* Reads no file and starts no engine. */
bool import_traces(const struct import_request *request, struct import_result *result,
                   struct problem *problem);
void import_result_clear(struct import_result *result);

#endif
