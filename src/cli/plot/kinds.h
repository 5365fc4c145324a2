/* Chooses the figure that suits some tables, and fills it in. */
#ifndef CLI_PLOT_KINDS_H
#define CLI_PLOT_KINDS_H

#include "cli/plot/source.h"

/* The width of one column of a journal, in inches. */
#define PLOT_COLUMN_WIDTH "3.4"

/* What the user asks of a figure. Any of the texts may be NULL. */
typedef struct {
    const char *ratios; /* the columns that show sparsity, a panel for each: "rho rho_dt" */
    const char *x, *y;  /* columns, for a figure of lines */
    bool map;           /* draw every surface as a map */
    const char *title;
    const char *labels; /* one for each table, separated by semicolons */
    double width;
} plot_request;

/* The figure, laid out and ready to render. */
const plot_figure *plot_make_figure(plot_source *sources, const plot_request *request);

#endif
