/* A scenario that is read can be read again from the text that a replay file would keep. */
#include "fuzz.h"
#include "input/scenario/scenario.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct problem problem;
    struct scenario *first = scenario_parse("s.xml", (const char *)data, size, NULL, &problem);
    if (!first)
        return refused(&problem);

    struct scenario *again =
        scenario_parse("s.xml", first->text, strlen(first->text), NULL, &problem);
    g_assert(again && strcmp(again->text, first->text) == 0);
    g_assert(again->case_count == first->case_count);
    scenario_free(again);
    scenario_free(first);
    return 0;
}
