/* Which threads get a lane of their own, and which share one. */
#ifndef A5DES_DRAW_TIMELINE_LANES_H
#define A5DES_DRAW_TIMELINE_LANES_H

#include "explain/explanation.h"

#define NO_LANE UINT32_MAX

struct lane {
    char *label;
    char *heading;    /* starts a group of lanes, or NULL */
    uint32_t process; /* NO_PROCESS where it holds several */
    uint32_t thread;  /* the only one, or the first */
    uint32_t size;    /* how many threads */
};

struct lanes {
    GArray *list;
    uint32_t *of_thread; /* NO_LANE for a thread that is not shown */
};

/* `budget` is how many lanes to aim for. The threads of the explanation always get their own. */
struct lanes lanes_choose(const struct explanation *explanation, uint32_t budget);
void lanes_free(struct lanes *lanes);

static inline struct lane *lanes_at(const struct lanes *lanes, uint32_t index)
{
    return &g_array_index(lanes->list, struct lane, index);
}

#endif
