/* A platform that is read is the same machine when read from the text in a replay file. */
#include "fuzz.h"
#include "input/platform/platform.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct host_setting setting = {NULL, "time-slice", "1ms", NOWHERE};
    struct problem problem;
    struct platform_file *first = platform_parse("p.xml", (const char *)data, size, &problem);

    if (!first || !platform_apply(first, &setting, 1, &problem)) {
        platform_free(first);
        return refused(&problem);
    }
    struct platform_file *again =
        platform_parse("p.xml", first->text, strlen(first->text), &problem);
    g_assert(again && strcmp(again->engine_text, first->engine_text) == 0);
    platform_free(again);
    platform_free(first);
    return 0;
}
