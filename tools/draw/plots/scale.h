/* The ticks of an axis that starts at a round number, and the colours of what is plotted. */
#ifndef A5DES_DRAW_PLOTS_SCALE_H
#define A5DES_DRAW_PLOTS_SCALE_H

#include "support/values.h"

enum { SERIES_COLOURS = 8 };
extern const char *const series_colours[SERIES_COLOURS];

/* The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no less than `value`. */
double scale_round_up(double value);
/* "250 µs", in the unit that suits `largest_ns`, with no digit lost. */
struct value_text scale_duration(double time_ns, double largest_ns);

#endif
