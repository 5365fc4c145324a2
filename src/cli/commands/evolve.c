#include "cli/commands.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <dtphase/evolution.h>

static int run(cli_args *args) {
    dtp_model model = cli_model(args);
    double delta = cli_real(args, &opt_delta);
    double rho = cli_rho(args, cli_sparsities(args).values[0], delta);
    size_t iterations = cli_count(args, &opt_iterations);
    double *tau2 = cli_alloc(iterations + 1, sizeof *tau2);
    double *mse = cli_alloc(iterations + 1, sizeof *mse);
    cli_require(dtp_evolve(&model, delta, rho, iterations, tau2, mse));
    cli_table *table = cli_table_open(args, "iteration tau2 mse");
    for (size_t t = 0; t <= iterations; t++) {
        cli_table_count(table, t);
        cli_table_real(table, tau2[t]);
        cli_table_real(table, mse[t]);
    }
    cli_table_close(table);
    return CLI_DONE;
}

static const cli_use uses[] = {{.option = &opt_delta, .fallback = "0.5"},
                               {.option = &opt_rho, .fallback = "0.1"},
                               {.option = &opt_rho_dt},
                               {.option = &opt_iterations, .fallback = "30"},
                               {0}};

const cli_command command_evolve = {
    .name = "evolve",
    .summary = "state evolution: AMP's predicted error at each step",
    .example = "dtphase evolve --delta 0.5 --rho 0.1 --sigma 0.01 --iterations 20",
    .groups = {uses, cli_model_uses, cli_table_uses},
    .run = run};
