/* Which parts of a panel are drawn on, so that text can go where nothing is. */
#ifndef CLI_PLOT_INK_H
#define CLI_PLOT_INK_H

#include "cli/plot/figure.h"

#define PLOT_EM (PLOT_FONT_POINTS / 72.0)

enum { PLOT_INK_CELLS = 96 };

typedef struct {
    bool at[PLOT_INK_CELLS][PLOT_INK_CELLS];
    plot_pair size;
} plot_ink;

/* Labels the panel's contours where there is room, and returns all its ink. */
plot_ink *plot_name_contours(const plot_panel *panel, plot_pair size);

/* Puts each area's title in its most open spot, if it fits there. */
void plot_name_areas(const plot_ink *used, const plot_panel *panel);

/* Places are shares of the panel, and sizes and distances are in inches. */
void plot_ink_box(plot_ink *used, plot_pair from, plot_pair to);

/* The distance from a box to the nearest ink or edge; negative if they overlap. */
double plot_clearance(const plot_ink *used, plot_pair centre, plot_pair size);

#endif
