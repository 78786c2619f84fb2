/* Whatever is imported is a scenario that can be read. The input is a deps.json, then a swimlane
 * file and a name map if it has them, with form feeds between. */
#include "fuzz.h"
#include "input/scenario/scenario.h"
#include "workload/import/import.h"

static struct trace_file take_file(const char *path, const char **rest, const char *end)
{
    if (!*rest)
        return (struct trace_file){0};
    const char *bytes = *rest, *mark = memchr(bytes, '\f', (size_t)(end - bytes));
    *rest = mark ? mark + 1 : NULL;
    return (struct trace_file){
        .path = path, .bytes = bytes, .size = (size_t)((mark ? mark : end) - bytes)};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *rest = (const char *)data, *end = rest + size;
    struct import_request request = {.name = "fuzz"};
    struct import_result result = {0};
    struct problem problem;

    request.deps = take_file("deps.json", &rest, end);
    request.swimlane = take_file("swimlane.json", &rest, end);
    request.name_map = take_file("names.json", &rest, end);
    if (!import_traces(&request, &result, &problem))
        return refused(&problem);

    struct scenario *scenario =
        scenario_parse("s.xml", result.scenario->str, result.scenario->len, NULL, &problem);
    if (!scenario)
        g_error("line %u: %s\n%s", problem.line, problem.cause, result.scenario->str);
    scenario_free(scenario);
    import_result_clear(&result);
    return 0;
}
