/* One run as a timeline: all that is known of it, and the parts of its drawing. Each drawing call
 * takes the top of its part and gives the bottom. */
#ifndef A5DES_DRAW_TIMELINE_PANEL_H
#define A5DES_DRAW_TIMELINE_PANEL_H

#include "draw/canvas.h"
#include "draw/timeline/activity.h"

enum { PAGE_WIDTH = 1360, PAGE_MARGIN = 20, AXIS_LEFT = 200, AXIS_WIDTH = 1130 };
enum { DISC_RADIUS = 9, BAR_HEIGHT = 18 };

struct panel {
    const struct explanation *explanation;
    const struct run_result *facts;
    struct axis axis;
    struct lanes lanes;
    struct activity *activity;
};

struct panel *panel_new(const struct view_run *run, const struct explanation *explanation,
                        uint32_t lane_budget);
void panel_free(struct panel *panel);

double panel_draw_axis(struct canvas *canvas, const struct panel *panel, double top);
/* `prefix` is as in struct step_graph. */
double panel_draw_lanes(struct canvas *canvas, const struct panel *panel, const char *prefix,
                        double top);
double panel_draw_table(struct canvas *canvas, const struct panel *panel, double top);
double panel_draw_legend(struct canvas *canvas, double top);

/* The bar of a lane, or a gauge's, in that box. */
void bars_draw_lane(struct canvas *canvas, const struct panel *panel, uint32_t index, double top);
void bars_draw_gauge(struct canvas *canvas, const struct panel *panel, const struct gauge *gauge,
                     uint64_t full, double top);
/* Words inside the bar, between the discs at `discs_x`. */
void bars_label_lane(struct canvas *canvas, const struct panel *panel, uint32_t lane, double top,
                     const GArray *discs_x);

void panel_make_disc(Agnode_t *node, struct point at, enum weight weight, char letter);
extern const struct line_style arrow_of_chain, arrow_of_context, arrow_of_wait;

#endif
