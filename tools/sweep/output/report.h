/* The report of a sweep. It is made as JSON (docs/commands.md), and every other form from that, so
 * `merge` can give all that `sweep` gives. */
#ifndef A5DES_SWEEP_OUTPUT_REPORT_H
#define A5DES_SWEEP_OUTPUT_REPORT_H

#include "support/options/command.h"
#include "support/text.h"
#include "sweep/sweep.h"

#define SWEEP_FORMAT "a5des-sweep"

/* The runs for one value of each --vary, or all runs without it. */
struct sweep_point {
    json_t *settings; /* those values, by name */
    struct tally *tally;
    enum sweep_end end;
};

/* An array of them that frees its elements. */
GArray *sweep_points_new(void);

/* For the key "stopped"; NULL for a sweep that is complete. */
const char *sweep_end_word(enum sweep_end end);

/* A new object with the keys of `plan`, which say what was asked for, and those of the points. */
json_t *sweep_report(json_t *plan, const GArray *points);
/* The two parts of a report again. The plan is a new object. Gives false if it is malformed. */
bool sweep_report_split(json_t *report, json_t **plan, GArray *points);
/* A new array of the objects that hold a tally: one for each value, or the report itself. */
json_t *sweep_report_parts(const json_t *report);

void sweep_report_as_text(const json_t *report, struct text *text);
/* A table with a row for each part that has makespans, or nothing. */
void sweep_add_makespans(struct text *text, const json_t *parts);
void sweep_add_timed_waits(struct text *text, const json_t *parts);
/* A cell for each --vary, with its name or with the part's value. */
struct table;
void sweep_add_settings(struct table *table, const json_t *part, bool as_titles);
/* A sweep that stops at its first failure is no sample of the rate. */
bool sweep_measures_rate(const json_t *part);
/* Whole lines, or nothing: whether an exploration is complete, and on what terms. */
void sweep_add_exploration(struct text *text, const json_t *part);
/* The verdict, after the test or the varied value. */
void sweep_add_group_name(struct text *text, const json_t *report, const json_t *part,
                          const json_t *group);
/* Two significant digits, and as many more as keep a rate from reading as 0 or 100. */
struct value_text format_percent(double rate);
/* "3.7 % (95 % interval 2.7 to 5.1 %)", for a part or a group. */
void sweep_add_rate(struct text *text, const json_t *object);
/* "12 of 1,000 runs failed: ..." */
void sweep_add_outcome(struct text *text, const json_t *part);
/* Whole lines, or nothing: on a group that did not repeat, and on the runs that were cut off. */
void sweep_add_doubt(struct text *text, const json_t *group);
void sweep_add_unfinished(struct text *text, const json_t *report, const json_t *part);
/* That doubt, and the group's replay files. */
void sweep_add_files(struct text *text, const json_t *group);

/* --junit, --html and --plot. */
extern const struct option_info sweep_output_options[];
bool sweep_outputs_check(const struct arguments *arguments, bool varies, struct problem *problem);
/* Writes those files, prints the report and gives the exit status. `simulations` is as for
 * sweep_page_write. */
int sweep_outputs_write(const struct arguments *arguments, const json_t *report,
                        const GPtrArray *simulations);

#endif
