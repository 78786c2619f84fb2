/* The orchestration API on paper: it runs nothing, and writes down what it is asked to do. */
#ifndef A5DES_TESTS_PAPER_RUNTIME_H
#define A5DES_TESTS_PAPER_RUNTIME_H

#include "support/problem.h"
#include "workload/record/submits.h"

struct rt_orchestrator {
    struct submits submits;
    GString *log; /* a line for each call */
    uint32_t depth;
    bool manual[RT_SCOPE_DEPTH_MAX];
    bool reuses_heap; /* a ring's heap starts again whenever its scope ends */
    uint64_t heap_tops[RT_RINGS], external_top;
};

/* One at a time. */
struct rt_orchestrator *paper_begin(void);
void paper_end(struct rt_orchestrator *rt);
/* Compiles the first <workload> of the XML, and runs it. */
bool paper_run(struct rt_orchestrator *rt, const char *xml, struct problem *problem);

#endif
