/* The Trace Event format, which Perfetto and chrome://tracing open. */
#ifndef A5DES_DRAW_PERFETTO_H
#define A5DES_DRAW_PERFETTO_H

#include "explain/view.h"

/* Several runs go into one file, each with processes of its own. */
bool perfetto_write(const struct view_run *runs, uint32_t count, const struct view_window *window,
                    const char *path, struct problem *problem);

#endif
