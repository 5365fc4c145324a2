#include "cli/commands.h"
#include "cli/options.h"
#include "cli/reader.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <dtphase/recover.h>
#include <string.h>

static const cli_option opt_scale = {
    .name = "scale",
    .kind = CLI_REAL,
    .help = "with mmse: root mean square of the non-zeros (default: learned)",
    .low = 1e-100,
    .high = 1e100};

/* It is in the units of y, so it has a wider range than a model's sigma. */
static const cli_option opt_noise = {
    .name = "sigma",
    .kind = CLI_REAL,
    .help = "with mmse: standard deviation of the noise (default: learned)",
    .high = 1e100};

static dtp_system read_system(const cli_args *args) {
    const char *const *paths = cli_operands(args);
    cli_array a = cli_read_matrix(paths[0]), y = cli_read_vector(paths[1]);
    if (y.rows != a.rows)
        cli_fail(CLI_BAD_INPUT, "%s has %zu rows and %zu columns, but %s has %zu values; %s",
                 paths[0], a.rows, a.columns, paths[1], y.rows,
                 y.rows == a.columns ? "is the matrix transposed?" : "it needs one for each row");
    return (dtp_system){.matrix = a.entries, .rows = a.rows, .columns = a.columns, .y = y.entries};
}

/* Each solver returns its report. */
static const char *solve_lasso(const dtp_system *system, const dtp_model *model, double *x) {
    dtp_optimality found;
    cli_require(dtp_recover_lasso(system, model->signal, model->lambda, x, &found));
    return cli_text("nonzeros %zu, l1 norm %.12g, relative misfit %.3g, KKT residual %.2g "
                    "(tolerance %.2g)",
                    found.nonzeros, found.norm, found.misfit, found.kkt, found.kkt_tolerance);
}

static const char *solve_l1(const dtp_system *system, const dtp_model *model, double *x) {
    dtp_optimality found;
    cli_require(dtp_recover_l1(system, model->signal, x, &found));
    return cli_text("nonzeros %zu, l1 norm %.12g, feasibility %.2g, duality gap %.2g (both "
                    "relative)",
                    found.nonzeros, found.norm, found.misfit, found.gap);
}

static const char *solve_bayes(const dtp_system *system, const dtp_bayes_options *options,
                               double *x) {
    dtp_bayes_result found;
    cli_require(dtp_recover_bayes(system, options, x, &found));
    return cli_text("rho %.6g, scale %.6g, sigma %.6g, predicted mse %.3g, iterations %zu",
                    found.parameters.rho, found.parameters.scale, found.parameters.sigma, found.mse,
                    found.iterations);
}

/* Refuses the options that the chosen estimate has no use for. Returns whether it is Bayes's. */
static bool choose(cli_args *args) {
    const char *denoiser = dtp_denoiser_name_at(cli_choice(args, &opt_denoiser));
    if (strcmp(denoiser, "mmse") == 0) {
        cli_set_default(args, &opt_algorithm, "vamp");
        return true;
    }
    if (strcmp(denoiser, "soft") != 0)
        cli_fail(CLI_BAD_INPUT, "recovery takes --denoiser soft or mmse, not %s", denoiser);
    const cli_option *const unused[] = {&opt_prior, &opt_rho, &opt_scale, &opt_noise, NULL};
    for (const cli_option *const *option = unused; *option; option++)
        cli_refuse(args, *option, "needs --denoiser mmse; l1 takes only --lambda");
    return false;
}

static int run(cli_args *args) {
    bool bayes = choose(args);
    dtp_model model = cli_model(args);
    dtp_bayes_options options = {.signal = model.signal,
                                 .prior = model.prior,
                                 .known = {.rho = cli_real(args, &opt_rho),
                                           .scale = cli_real(args, &opt_scale),
                                           .sigma = cli_real(args, &opt_noise)}};
    const char *algorithm = cli_value(args, &opt_algorithm);
    if (algorithm) cli_require(dtp_algorithm_parse(algorithm, &options.algorithm));
    if (!bayes) cli_set_default(args, &opt_prior, NULL);
    dtp_system system = read_system(args);
    double *x = cli_alloc(system.columns, sizeof *x);
    const char *report = bayes                               ? solve_bayes(&system, &options, x)
                         : model.tuning == DTP_TUNING_LAMBDA ? solve_lasso(&system, &model, x)
                                                             : solve_l1(&system, &model, x);
    if (algorithm && !bayes) cli_note("--algorithm is not used: an active set solves l1 exactly");
    cli_table *table = cli_table_open(args, "x");
    cli_table_comment(table, report);
    for (size_t j = 0; j < system.columns; j++) cli_table_real(table, x[j]);
    cli_table_close(table);
    cli_note("%s", report);
    return CLI_DONE;
}

static const cli_use uses[] = {
    {.option = &opt_lambda,
     .help =
         "LASSO penalty in |y - Ax|^2 / 2 + lambda |x|_1 (default: the least |x|_1 with Ax = y)"},
    {.option = &opt_signal, .fallback = "signed", .unserved = {"box", "complex", "block:B"}},
    {.option = &opt_denoiser,
     .fallback = "soft",
     .help = "soft for l1, or mmse for the posterior mean",
     .unserved = {"identity", "learned"}},
    {.option = &opt_prior,
     .help = "with mmse: law of the non-zeros, if not the signal class's own",
     .unserved = {"worst", "uniform"}},
    {.option = &opt_rho, .help = "with mmse: non-zeros per unknown, k/N (default: learned)"},
    {.option = &opt_scale},
    {.option = &opt_noise},
    {.option = &opt_algorithm,
     .help = "with mmse: vamp (the default), or amp for centred independent entries",
     .unserved = {"ista"}},
    /* The optimality conditions hold for the vector in full. */
    {.option = &opt_digits, .fallback = "17"},
    {0}};

const cli_command command_recover = {
    .name = "recover",
    .summary = "x from your own matrix and measurements: l1, the LASSO or the Bayes estimate",
    .example = "dtphase recover A.npy y.txt --lambda 0.1 -o x.dat",
    .operands = "A_FILE Y_FILE",
    .min_operands = 2,
    .max_operands = 2,
    .groups = {uses, cli_table_uses},
    .run = run};
