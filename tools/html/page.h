/* --html: one page that needs no other file and no network. */
#ifndef A5DES_HTML_PAGE_H
#define A5DES_HTML_PAGE_H

#include "explain/view.h"
#include "support/json.h"

/* The format is markup. Every argument is escaped, so no guest's text can become markup. */
void page_add(GString *body, const char *format, ...) PRINTF_LIKE(2);
/* The same for a piece of any bytes, which are shown as in a terminal's report. */
void page_add_text(GString *body, const char *text);
/* The text of a report, which has been made fit to show already. It starts folded or open. */
void page_add_report(GString *body, const char *label, const char *report, bool is_open);
/* A command to copy. */
void page_add_command(GString *body, const char *label, const char *command);

/* A run's timeline, its latest steps and the source of its cause. `id` starts the names of its
 * anchors. Gives false for a window that holds nothing. */
bool page_add_run(GString *body, const char *id, const struct view_run *run,
                  const struct view_window *window, struct problem *problem);

/* The page of one run. `report` is as report_run gives it. */
bool page_write_run(const struct view_run *run, const struct view_window *window,
                    const json_t *report, const char *path, struct problem *problem);
bool page_write(const char *title, const GString *body, const char *path, struct problem *problem);

#endif
