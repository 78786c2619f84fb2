#include "draw/plots/scale.h"

#include "draw/picture.h"

#include <math.h>
#include <stdio.h>

const char *const series_colours[SERIES_COLOURS] = {COLOUR_BLUE,   "#e69f00", "#009e73",
                                                    COLOUR_PURPLE, "#56b4e9", COLOUR_YELLOW,
                                                    "#7a4f2b",     "#9aa0a6"};

double scale_round_up(double value)
{
    double decade = pow(10, ceil(log10(value)));
    if (value <= decade / 5)
        return decade / 5;
    return value <= decade / 2 ? decade / 2 : decade;
}

struct value_text scale_duration(double time_ns, double largest_ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; largest_ns >= 1000 && unit + 1 < sizeof units / sizeof units[0]; unit++) {
        largest_ns /= 1000;
        time_ns /= 1000;
    }
    struct value_text result;
    snprintf(result.text, sizeof result.text, "%.10g %s", time_ns, units[unit]);
    return result;
}
