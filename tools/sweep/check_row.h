/* Holding one <expect> row to its runs. */
#ifndef A5DES_SWEEP_CHECK_ROW_H
#define A5DES_SWEEP_CHECK_ROW_H

#include "input/scenario/expectation.h"
#include "sweep/sweep.h"

/* `base` is the command line's recipe, which wins over the row. Unless the sweep ends as
 * SWEEP_INTERRUPTED or worse, `outcome` gets the keys of a row of check's JSON report. */
enum sweep_end check_row(const struct expectation *row, const struct recipe *base, bool is_long,
                         uint32_t jobs, json_t *outcome);

#endif
