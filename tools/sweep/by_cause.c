#include "sweep/by_cause.h"

#include "explain/cause.h"
#include "report/report.h"

static uint64_t key_by_cause(const void *context, const struct run_result *result)
{
    (void)context;
    return result->verdict == VERDICT_PASS ? 0 : cause_key(result);
}

static json_t *describe_failure(const void *context, const struct simulation *simulation,
                                uint64_t seed, const struct run_result *result)
{
    (void)context;
    return report_in_brief(simulation, seed, result);
}

struct judge judge_by_cause(void)
{
    return (struct judge){.key = key_by_cause, .describe = describe_failure};
}
