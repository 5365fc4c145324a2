/* Sources into panels. */
#ifndef CLI_PLOT_DRAW_H
#define CLI_PLOT_DRAW_H

#include "cli/plot/source.h"

#define PLOT_DARK_LINE "linecolor rgb '#222222' linewidth 1.6"

/* A panel being filled. */
typedef struct {
    plot_panel *panel;
    const plot_source *sources; /* all that the figure shows */
    const char *x, *y;          /* columns */
    const plot_group *map;      /* or NULL */
    size_t first_point_colour;
    /* The next series of each sort. The nth line, points and bundle share a colour. */
    size_t lines, points, bundles, references;
} plot_canvas;

/* A new panel whose axes suit these columns of `source`. */
plot_canvas plot_start_panel(plot_figure *figure, const plot_source *sources,
                             const plot_source *source, const char *x, const char *y);

/* The source's rows, split into lines along a column. */
plot_group *plot_lines_of(const char *column, const plot_source *source);

/* Draws each of those as a line if it is computed, or as points if it is measured. */
void plot_draw_series(plot_canvas *canvas, const plot_source *source);

/* Draws a transition across a figure whose x is rho or delta, at the other coordinate of each line
 * of the other sources. */
void plot_draw_crossings(plot_canvas *canvas, const plot_source *transition);

/* Draws a transition as the level that each line against N tends to. */
void plot_draw_limits(plot_canvas *canvas, const plot_source *transition);

/* Shades and names the phases, if the canvas has one curve to take them from. */
void plot_shade_phases(const plot_canvas *canvas);

/* Whether the source is a surface that is better seen as a map than as lines. */
bool plot_wants_map(const plot_source *source);

/* The colours for the maps among `sources`, of which `source` is one. */
plot_scale plot_scale_for(const plot_source *sources, const plot_source *source);

void plot_draw_map(plot_canvas *canvas, const plot_group *group, const plot_scale *scale);

#endif
