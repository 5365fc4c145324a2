/* From options to the library's settings. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "cli/args.h"

#include <dtphase/dtphase.h>

dtp_signal cli_signal(const cli_args *args);

/* The checked model from whichever of cli_model_uses the command takes. Of a grid it takes the
 * first value. The prior in force is recorded. */
dtp_model cli_model(cli_args *args);

/* The model, with cli_solver_uses and --tolerance. */
dtp_amp_options cli_amp_options(cli_args *args);

/* The grid of --rho or --rho-dt, whichever was typed; empty if neither has a value. */
cli_grid cli_sparsities(cli_args *args);

/* k/N for one of those values at this delta. */
double cli_rho(const cli_args *args, double sparsity, double delta);

/* --delta, for a command where it cannot pass 1. */
cli_grid cli_fractional_deltas(const cli_args *args);

#endif
