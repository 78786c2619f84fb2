/* Whatever is read as a value prints in a form that reads back the same. */
#include "fuzz.h"
#include "support/values.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct range any = RANGE(-INT64_MAX, INT64_MAX);
    g_autofree char *text = g_strndup((const char *)data, size);

    for (enum value_type type = VALUE_INTEGER; text && type <= VALUE_SWITCH; type++) {
        struct problem problem;
        struct range range;
        int64_t again = 0;
        if (!parse_range(text, type, type == VALUE_SWITCH ? RANGE(0, 1) : any, &range, &problem)) {
            refused(&problem);
            continue;
        }
        g_assert(range.min <= range.max);
        g_assert(parse_value(format_value(type, range.max).text, type, any, &again, &problem));
        g_assert(again == range.max);
    }
    return 0;
}
