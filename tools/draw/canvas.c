#include "draw/canvas.h"

#include "support/lettering.h"

#include <math.h>
#include <stdio.h>

#define POINTS_PER_INCH 72.0
#define PIXELS_PER_INCH 96.0
#define BOLD_WIDENING 1.13
#define LINE_SPACING 1.4

static void place(Agnode_t *node, struct box box)
{
    picture_set(node, "pos", "%.1f,%.1f", box.x + box.width / 2, -(box.y + box.height / 2));
    picture_set(node, "width", "%.4f", box.width / POINTS_PER_INCH);
    picture_set(node, "height", "%.4f", box.height / POINTS_PER_INCH);
}

static Agnode_t *add_node(struct canvas *canvas, const char *kind, struct box box)
{
    char name[32];
    snprintf(name, sizeof name, "%s%u", kind, canvas->shapes++);
    Agnode_t *node = agnode(canvas->layer, name, TRUE);
    place(node, box);
    picture_set(node, "label", "%s", "");
    return node;
}

struct canvas canvas_new(const char *name, double width)
{
    /* "nop2" is the layout that keeps the positions of nodes and edges as given. */
    struct canvas canvas = {.graph = picture_new(name, "nop2"), .width = width};
    picture_default(canvas.graph, AGRAPH, "pad", "0");
    picture_default(canvas.graph, AGNODE, "fixedsize", "shape");
    picture_default(canvas.graph, AGNODE, "margin", "0");
    picture_default(canvas.graph, AGNODE, "fontsize", "1");
    picture_default(canvas.graph, AGNODE, "color", "none");
    /* Or else a browser would show each shape's name. */
    picture_default(canvas.graph, AGNODE, "tooltip", " ");
    /* Subgraphs without a name come before all others. */
    canvas.layer = canvas.background = agsubg(canvas.graph, NULL, TRUE);
    picture_set(canvas.background, "class", "background");
    canvas.paper = canvas_box(&canvas, (struct box){0, 0, width, 1}, COLOUR_PAPER);
    return canvas;
}

Agraph_t *canvas_finish(struct canvas *canvas, double height)
{
    place(canvas->paper, (struct box){0, 0, canvas->width, ceil(height)});
    /* Graphviz works in points; this scale makes each of them a pixel. */
    picture_set(canvas->graph, "size", "%.3f,%.3f", canvas->width / PIXELS_PER_INCH,
                2 * height / PIXELS_PER_INCH);
    return canvas->graph;
}

bool canvas_write(struct canvas *canvas, double height, const char *path, struct problem *problem)
{
    return picture_write(canvas_finish(canvas, height), path, problem);
}

Agnode_t *canvas_box(struct canvas *canvas, struct box box, const char *fill)
{
    /* Graphviz rounds sizes, so only whole positions leave no seams between neighbours. */
    double left = round(box.x);
    double top = round(box.y);
    struct box whole = {left, top, fmax(1, round(box.x + box.width) - left),
                        fmax(1, round(box.y + box.height) - top)};
    Agnode_t *node = add_node(canvas, "box", whole);
    picture_set(node, "style", "filled");
    picture_set(node, "fillcolor", "%s", fill);
    return node;
}

static double measuring_size(struct text_style style)
{
    return style.size * (style.bold ? BOLD_WIDENING : 1);
}

double canvas_text_width(const char *text, struct text_style style)
{
    g_autofree char *visible = lettering_visible(text);
    return lettering_width(visible, measuring_size(style));
}

static void set_label(Agnode_t *node, const char *text, struct text_style style)
{
    g_autoptr(GString) label = g_string_new(NULL);
    picture_append_line(label, text, (char)style.alignment);
    picture_set(node, "label", "%s", label->str);
    picture_set(node, "fontsize", "%g", style.size);
    picture_set(node, "fontcolor", "%s", style.colour);
    if (style.bold)
        picture_set(node, "fontname", FONT_BOLD);
}

static struct box box_at(struct point at, enum alignment alignment, double width, double height)
{
    double share_left = alignment == ALIGN_LEFT ? 0 : alignment == ALIGN_RIGHT ? 1 : 0.5;
    return (struct box){at.x - width * share_left, at.y - height / 2, width, height};
}

/* How wide a box at `x` can be without leaving the paper. */
static double room_at(const struct canvas *canvas, double x, enum alignment alignment)
{
    if (alignment == ALIGN_CENTRE)
        return 2 * fmin(x, canvas->width - x);
    return alignment == ALIGN_LEFT ? canvas->width - x : x;
}

double canvas_text(struct canvas *canvas, struct point at, struct text_style style,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *whole = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!style.alignment)
        style.alignment = ALIGN_LEFT;
    double room = floor(room_at(canvas, at.x, style.alignment)) - 2;
    g_autofree char *text = lettering_fit(whole, measuring_size(style),
                                          style.width_max > 0 ? fmin(style.width_max, room) : room);
    double width = lettering_width(text, measuring_size(style));
    if (text[0] == '\0')
        return 0;
    if (style.ground) {
        struct box ground = box_at(at, style.alignment, width, style.size + 2);
        canvas_box(canvas, ground, style.ground);
    }
    /* Text is aligned within its box, which must be wider than it in any font. */
    Agnode_t *node = add_node(canvas, "text",
                              box_at(at, style.alignment, fmin(room, round(width * 1.25 + 8)), 2));
    picture_set(node, "shape", "plaintext");
    set_label(node, text, style);
    return width;
}

double canvas_paragraph(struct canvas *canvas, struct point at, struct text_style style,
                        unsigned lines_max, const char *text)
{
    g_auto(GStrv) lines = lettering_wrap(text, measuring_size(style), style.width_max, lines_max);
    double pitch = round(style.size * LINE_SPACING);
    double height = 0;
    for (char **line = lines; *line; line++) {
        canvas_text(canvas, (struct point){at.x, at.y + height + pitch / 2}, style, "%s", *line);
        height += pitch;
    }
    return height;
}

void canvas_make_disc(Agnode_t *node, struct point centre, double radius, const char *fill,
                      const char *ink, char letter)
{
    place(node, box_at(centre, ALIGN_CENTRE, 2 * radius, 2 * radius));
    picture_set(node, "label", "%s", "");
    picture_set(node, "shape", "circle");
    picture_set(node, "style", "filled");
    picture_set(node, "fillcolor", "%s", fill);
    picture_set(node, "color", "%s", g_str_equal(ink, COLOUR_PAPER) ? COLOUR_PAPER : ink);
    if (letter)
        set_label(node, (char[]){letter, '\0'},
                  (struct text_style){
                      .size = 11, .colour = ink, .bold = true, .alignment = ALIGN_CENTRE});
}

Agnode_t *canvas_disc(struct canvas *canvas, struct point centre, double radius, const char *fill,
                      const char *ink, char letter)
{
    Agnode_t *node = add_node(canvas, "disc", (struct box){0});
    canvas_make_disc(node, centre, radius, fill, ink, letter);
    return node;
}

/* The point that lies `distance` from `from` on the way to `to`. */
static struct point towards(struct point from, struct point to, double distance)
{
    double length = hypot(to.x - from.x, to.y - from.y);
    double share = length > 0 ? fmin(distance / length, 1) : 0;
    return (struct point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

Agedge_t *canvas_join(struct canvas *canvas, Agnode_t *tail, struct point from, Agnode_t *head,
                      struct point to, struct line_style style)
{
    struct point start = towards(from, to, style.gap);
    struct point tip = towards(to, from, style.gap);
    struct point end = towards(tip, start, style.head);
    Agedge_t *edge = agedge(canvas->graph, tail, head, NULL, TRUE);
    g_autoptr(GString) spline = g_string_new(NULL);
    if (style.head > 0) {
        g_string_append_printf(spline, "e,%.1f,%.1f ", tip.x, -tip.y);
        picture_set(edge, "arrowsize", "%.2f", style.head / 10);
    } else {
        picture_set(edge, "dir", "none");
    }
    g_string_append_printf(spline, "%.1f,%.1f %.1f,%.1f %.1f,%.1f %.1f,%.1f", start.x, -start.y,
                           start.x, -start.y, end.x, -end.y, end.x, -end.y);
    picture_set(edge, "pos", "%s", spline->str);
    picture_set(edge, "color", "%s", style.colour);
    picture_set(edge, "penwidth", "%g", style.width);
    if (style.dashed)
        picture_set(edge, "style", "dashed");
    return edge;
}

Agnode_t *canvas_point(struct canvas *canvas, struct point at)
{
    Agnode_t *node = add_node(canvas, "end", box_at(at, ALIGN_CENTRE, 1, 1));
    picture_set(node, "style", "invis");
    return node;
}

Agedge_t *canvas_line(struct canvas *canvas, struct point from, struct point to,
                      struct line_style style)
{
    Agnode_t *tail = canvas_point(canvas, from);
    Agedge_t *edge = canvas_join(canvas, tail, from, canvas_point(canvas, to), to, style);
    picture_set(edge, "kind", "decoration");
    return edge;
}
