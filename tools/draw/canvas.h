/* Drawing at positions of our own, as a graph that Graphviz only has to render. Units are screen
 * pixels from the top left corner. What is drawn later lies on top. */
#ifndef A5DES_DRAW_CANVAS_H
#define A5DES_DRAW_CANVAS_H

#include "draw/picture.h"

struct point {
    double x, y;
};

struct box {
    double x, y, width, height;
};

struct canvas {
    Agraph_t *graph;
    /* Where shapes go. A DOT file lists subgraphs first, so those in `background`, the first
     * subgraph, lie under a caller's own subgraphs, and those in `graph` itself over them. */
    Agraph_t *layer, *background;
    Agnode_t *paper;
    double width;
    unsigned shapes;
};

enum alignment { ALIGN_LEFT = 'l', ALIGN_CENTRE = 'n', ALIGN_RIGHT = 'r' };

struct text_style {
    double size;
    const char *colour;
    bool bold;
    enum alignment alignment; /* 0 for left */
    double width_max;         /* longer text is cut; 0 for up to the paper's edge */
    const char *ground;       /* a colour to put behind the text, or NULL */
};

struct line_style {
    const char *colour;
    double width;
    bool dashed;
    double head; /* the arrowhead's length, or 0 */
    double gap;  /* left free at each end */
};

struct canvas canvas_new(const char *name, double width);
/* Cuts the paper to that height. */
Agraph_t *canvas_finish(struct canvas *canvas, double height);
/* That, and writes it and frees it. */
bool canvas_write(struct canvas *canvas, double height, const char *path, struct problem *problem);

Agnode_t *canvas_box(struct canvas *canvas, struct box box, const char *fill);
/* `at.y` is the middle of the line. Gives the width used. */
double canvas_text(struct canvas *canvas, struct point at, struct text_style style,
                   const char *format, ...) PRINTF_LIKE(4);
/* `at` is the top left corner. Gives the height used. */
double canvas_paragraph(struct canvas *canvas, struct point at, struct text_style style,
                        unsigned lines_max, const char *text);
/* A circle, with a letter in it unless that is 0. */
Agnode_t *canvas_disc(struct canvas *canvas, struct point centre, double radius, const char *fill,
                      const char *ink, char letter);
/* Makes a node of the caller's own into such a circle. */
void canvas_make_disc(Agnode_t *node, struct point centre, double radius, const char *fill,
                      const char *ink, char letter);
/* A node that is not seen, for an edge to end at. */
Agnode_t *canvas_point(struct canvas *canvas, struct point at);
Agedge_t *canvas_line(struct canvas *canvas, struct point from, struct point to,
                      struct line_style style);
/* The same as an edge between two discs. */
Agedge_t *canvas_join(struct canvas *canvas, Agnode_t *tail, struct point from, Agnode_t *head,
                      struct point to, struct line_style style);

double canvas_text_width(const char *text, struct text_style style);

#endif
