/* Filled contours, which gnuplot 5 cannot draw by itself. */
#ifndef CLI_PLOT_CONTOUR_H
#define CLI_PLOT_CONTOUR_H

#include "cli/plot/figure.h"

/* A surface on a mesh: node (i, j) is nodes[i * rows + j]. A NaN value leaves a hole. */
typedef struct {
    struct plot_node {
        double x, y, value;
    } * nodes;
    size_t columns, rows;
} plot_mesh;

/* Adds a layer for each closed contour, outer ones first, so that each paints over the last. With
 * `logarithmic`, values are interpolated in their logarithms. */
void plot_add_contours(plot_panel *panel, const plot_mesh *mesh, const plot_scale *scale,
                       bool logarithmic);

#endif
