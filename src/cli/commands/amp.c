#include "cli/commands.h"
#include "cli/grid.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/table.h"

static void write_each(cli_args *args, const dtp_amp_step *steps, size_t rows, size_t trials) {
    cli_table *table = cli_table_open(args, "trial iteration mse");
    for (size_t trial = 0; trial < trials; trial++) {
        for (size_t t = 0; t < rows; t++) {
            cli_table_count(table, trial);
            cli_table_count(table, t);
            cli_table_real(table, steps[trial * rows + t].mse);
        }
        cli_table_end_scan(table);
    }
    cli_table_close(table);
}

static void write_summary(cli_args *args, const dtp_amp_summary *summary, size_t rows) {
    cli_table *table = cli_table_open(
        args, "iteration mse mse_stderr mse_median mse_predicted noise_variance noise_kurtosis");
    for (size_t t = 0; t < rows; t++) {
        cli_table_count(table, t);
        cli_table_real(table, summary[t].mean.mse);
        cli_table_real(table, summary[t].mse_stderr);
        cli_table_real(table, summary[t].mse_median);
        cli_table_real(table, summary[t].mse_predicted);
        cli_table_real(table, summary[t].mean.noise_variance);
        cli_table_real(table, summary[t].mean.noise_kurtosis);
    }
    cli_table_close(table);
}

static int run(cli_args *args) {
    dtp_amp_options options = cli_amp_options(args);
    if (options.matrix.entries)
        cli_set_default(args, &opt_size, cli_text("%zu", options.matrix.columns));
    double delta = cli_real(args, &opt_delta);
    double rho = cli_rho(args, cli_sparsities(args).values[0], delta);
    size_t iterations = cli_count(args, &opt_iterations), trials = cli_count(args, &opt_trials);
    size_t rows = iterations + 1;
    dtp_shape shape;
    cli_require(dtp_shape_round(&options, cli_count(args, &opt_size), delta, rho, &shape));
    if (rho > 0 && shape.nonzeros == 0)
        cli_fail(CLI_BAD_INPUT, "rho %g at size %zu rounds to no non-zeros; raise --size", rho,
                 shape.size);
    dtp_amp_step *steps = cli_alloc(cli_row_count((double)trials * (double)rows), sizeof *steps);
    cli_require(dtp_amp_trace(&options, shape, iterations, 0, trials, cli_progress(), steps));
    if (cli_given(args, &opt_each)) {
        write_each(args, steps, rows, trials);
    } else {
        dtp_amp_summary *summary = cli_alloc(rows, sizeof *summary);
        cli_require(dtp_amp_summarise(&options, shape, iterations, trials, steps, summary));
        write_summary(args, summary, rows);
        if (summary[iterations].mean.mse > summary[0].mean.mse &&
            summary[iterations].mse_median < summary[0].mse_median)
            cli_note(
                "a few trials diverged and swamp the mean; see mse_median, or try --damping 0.95");
    }
    return CLI_DONE;
}

static const cli_use uses[] = {{.option = &opt_size, .fallback = "2000"},
                               {.option = &opt_delta, .fallback = "0.5"},
                               {.option = &opt_rho, .fallback = "0.1"},
                               {.option = &opt_rho_dt},
                               {.option = &opt_iterations, .fallback = "30"},
                               {.option = &opt_trials, .fallback = "20"},
                               {.option = &opt_each},
                               {0}};

const cli_command command_amp = {
    .name = "amp",
    .summary = "run AMP on random instances, with the error at each step beside its prediction",
    .example = "dtphase amp --size 4000 --delta 0.5 --rho 0.1 --sigma 0.01",
    .groups = {uses, cli_model_uses, cli_solver_uses, cli_table_uses},
    .run = run};
