#include "cli/commands.h"
#include "cli/grid.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <dtphase/evolution.h>
#include <math.h>

/* The grids, from the slowest in the table to the fastest. */
enum { DELTA, SPARSITY, SIGMA, TUNING, AXES };

static dtp_fixed_point point_at(const cli_args *args, const cli_grid axes[AXES], size_t row) {
    double at[AXES];
    for (int axis = AXES - 1; axis >= 0; axis--) {
        at[axis] = axes[axis].values[row % axes[axis].count];
        row /= axes[axis].count;
    }
    return (dtp_fixed_point){at[DELTA], cli_rho(args, at[SPARSITY], at[DELTA]), at[SIGMA],
                             .alpha = at[TUNING], .lambda = at[TUNING]};
}

/* The length of the fastest grid that has several values. */
static size_t scan_length(const cli_grid axes[AXES]) {
    int axis = AXES - 1;
    while (axis > 0 && axes[axis].count == 1) axis--;
    return axes[axis].count;
}

static int run(cli_args *args) {
    dtp_model model = cli_model(args);
    cli_grid axes[AXES] = {
        cli_values(args, &opt_delta), cli_sparsities(args), cli_values(args, &opt_sigma),
        cli_values(args, model.tuning == DTP_TUNING_LAMBDA ? &opt_lambda : &opt_alpha)};
    if (!axes[TUNING].count) axes[TUNING] = (cli_grid){&model.alpha, 1};
    double product = 1;
    for (int axis = 0; axis < AXES; axis++) product *= (double)axes[axis].count;
    size_t rows = cli_row_count(product), scan = scan_length(axes);
    dtp_fixed_point *points = cli_alloc(rows, sizeof *points);
    for (size_t row = 0; row < rows; row++) points[row] = point_at(args, axes, row);
    cli_require(dtp_fixed_points(&model, points, rows, cli_progress()));

    bool thresholded = dtp_model_has_threshold(&model), bayes = !isnan(points[0].mse_optimal);
    cli_table *table = cli_table_open(
        args, cli_text("delta rho rho_dt sigma tau2 mse%s", thresholded ? " alpha lambda"
                                                            : bayes     ? " mse_optimal"
                                                                        : ""));
    for (size_t row = 0; row < rows; row++) {
        const dtp_fixed_point *point = &points[row];
        cli_table_point(table, point->delta, point->rho);
        cli_table_real(table, point->sigma);
        cli_table_real(table, point->tau2);
        cli_table_real(table, point->mse);
        if (thresholded) cli_table_real(table, point->alpha);
        if (thresholded) cli_table_real(table, point->lambda);
        if (bayes) cli_table_real(table, point->mse_optimal);
        if (scan < rows && (row + 1) % scan == 0) cli_table_end_scan(table);
    }
    cli_table_close(table);
    return CLI_DONE;
}

static const cli_use uses[] = {{.option = &opt_delta, .grid = true, .fallback = "0.5"},
                               {.option = &opt_rho, .grid = true, .fallback = "0.1"},
                               {.option = &opt_rho_dt, .grid = true},
                               {.option = &opt_sigma, .grid = true, .fallback = "0"},
                               {.option = &opt_alpha, .grid = true},
                               {.option = &opt_lambda, .grid = true},
                               {.option = &opt_prior}, /* "worst" too, which has a fixed point */
                               {0}};

const cli_command command_mse = {
    .name = "mse",
    .summary = "the error that AMP ends with: state evolution's fixed point",
    .example = "dtphase mse --delta 0.5 --rho 0.1 --sigma log:0.001:1:4 --alpha best",
    .groups = {uses, cli_model_uses, cli_table_uses},
    .run = run};
