/* Graphviz graphs, and their way into .dot, .svg and .png files. */
#ifndef A5DES_DRAW_PICTURE_H
#define A5DES_DRAW_PICTURE_H

#include "engine/trace.h"
#include "support/problem.h"

#include <cgraph.h>
#include <glib.h>

/* From the palette of Okabe and Ito, which every common kind of colour blindness tells apart.
 * The states also differ in lightness, and so survive a grey print. */
#define COLOUR_BLUE "#0072b2"
#define COLOUR_SKY "#b5dcf4"
#define COLOUR_YELLOW "#f0e442"
#define COLOUR_PURPLE "#cc79a7"
#define COLOUR_ALARM "#c44e00"
#define COLOUR_ALARM_PALE "#fdeee3"
#define COLOUR_INK "#1a1a1a"
#define COLOUR_MUTED "#5f6368"
#define COLOUR_RULE "#c8ccd0"
#define COLOUR_GREY "#e2e4e7"
#define COLOUR_BAND "#f4f5f6"
#define COLOUR_PAPER "#ffffff"

#define FONT_PLAIN "Helvetica"
#define FONT_BOLD "Helvetica-Bold"

struct state_style {
    const char *fill, *ink;
};
extern const struct state_style state_styles[THREAD_STATE_COUNT];

/* `layout` is the Graphviz engine. It is stored in the graph, where plain `dot` finds it too. */
Agraph_t *picture_new(const char *name, const char *layout);
/* These free the graph. The text is for the caller to g_free, or NULL for a problem. */
bool picture_write(Agraph_t *graph, const char *path, struct problem *problem);
char *picture_svg(Agraph_t *graph, struct problem *problem);

/* For a graph, a node or an edge. */
void picture_set(void *object, const char *name, const char *value, ...) PRINTF_LIKE(3);
/* Any text, or NULL for none, as the value of an attribute of our own. */
void picture_set_text(void *object, const char *name, const char *text);
void picture_set_tooltip(void *object, const char *format, ...) PRINTF_LIKE(2);
/* Any text, fit to be a name or a value. For the caller to g_free. */
char *picture_escape(const char *text);
void picture_default(Agraph_t *graph, int kind, const char *name, const char *value);
/* Adds any text as one line of a label, ended by Graphviz's 'l', 'n' or 'r' for its alignment. */
void picture_append_line(GString *label, const char *text, char alignment);

#endif
