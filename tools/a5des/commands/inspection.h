/* What `run` and `replay` share: the options that look into one run, and acting on them. */
#ifndef A5DES_COMMANDS_INSPECTION_H
#define A5DES_COMMANDS_INSPECTION_H

#include "session/subject.h"
#include "support/options/command.h"

extern const struct option_info inspection_options[];

/* Refuses what could not be done, before any run is made. */
bool inspection_check(const struct arguments *arguments, struct problem *problem);

/* Makes the run, writes the files, prints the report and gives the exit status. `budget_ns` bounds
 * the real time of the run itself; 0 for no limit. */
int inspection_run(const struct arguments *arguments, struct subject *subject, int64_t budget_ns);

#endif
