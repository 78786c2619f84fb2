/* The parts of a run's section. */
#ifndef A5DES_HTML_PARTS_H
#define A5DES_HTML_PARTS_H

#include "explain/explanation.h"
#include "html/page.h"

/* A figure that zooms by up to two to the power of `doublings`. */
void figure_begin(GString *body, const char *title, const char *remark, double doublings);
void figure_end(GString *body);

/* A lane for each thread, and in it a box for each of the latest steps. Repeats the run. */
void page_add_steps(GString *body, const char *id, const struct view_run *run,
                    const struct explanation *explanation);
/* The source around each event of the chain. */
void page_add_sources(GString *body, const char *id, const struct explanation *explanation);

#endif
