/* What plot computes itself, to set an experiment beside its theory. */
#ifndef CLI_PLOT_THEORY_H
#define CLI_PLOT_THEORY_H

#include "cli/plot/source.h"

#include <dtphase/fit.h>

/* Appends tables that the user did not bring: the transition for each recorded model, the best
 * alpha for a map of the risk, and the fitted 50% points for a map of counts. */
void plot_add_theory(plot_source *sources);

/* False only for a table that was computed for some table other than `source`. */
bool plot_belongs_with(const plot_source *table, const plot_source *source);

/* For counts at one size and delta, with a 95% interval. */
dtp_fit plot_fit_counts(const plot_group *group);

#endif
