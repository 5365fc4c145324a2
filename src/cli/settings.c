#include "cli/settings.h"
#include "cli/options.h"
#include "cli/reader.h"

#include <dtphase/learned.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

dtp_signal cli_signal(const cli_args *args) {
    dtp_signal signal = dtp_signal_signed();
    const char *name = cli_value(args, &opt_signal);
    if (name) cli_require(dtp_signal_parse(name, &signal));
    return signal;
}

static const dtp_network *load_weights(const char *path) {
    static dtp_network *network; /* lasts until exit */
    dtp_status status = dtp_network_load(path, &network);
    if (status == DTP_ERROR_SYSTEM) cli_fail(CLI_BAD_INPUT, "%s", dtp_last_error());
    cli_require(status);
    return network;
}

dtp_model cli_model(cli_args *args) {
    dtp_model model = dtp_model_defaults();
    model.signal = cli_signal(args);
    if (cli_given(args, &opt_weights)) cli_set_default(args, &opt_denoiser, "learned");
    const char *prior = cli_value(args, &opt_prior), *denoiser = cli_value(args, &opt_denoiser);
    if (prior) cli_require(dtp_prior_parse(prior, &model.prior));
    if (denoiser) cli_require(dtp_denoiser_parse(denoiser, &model.denoiser));
    if (cli_value(args, &opt_sigma)) model.sigma = cli_real(args, &opt_sigma);
    cli_exclude(args, &opt_alpha, &opt_lambda);
    if (cli_given(args, &opt_alpha)) {
        model.alpha = cli_real(args, &opt_alpha);
        model.tuning = isnan(model.alpha) ? DTP_TUNING_BEST : DTP_TUNING_ALPHA;
    } else if (cli_given(args, &opt_lambda)) {
        model.lambda = cli_real(args, &opt_lambda);
        model.tuning = DTP_TUNING_LAMBDA;
    }
    if (denoiser && strcasecmp(denoiser, "learned") != 0)
        cli_refuse(args, &opt_weights, "applies only to --denoiser learned");
    if (cli_given(args, &opt_weights)) model.network = load_weights(cli_value(args, &opt_weights));
    cli_require(dtp_model_check(&model));
    cli_set_default(args, &opt_prior, dtp_model_prior_name(&model));
    return model;
}

/* What --matrix names: an ensemble, or else a text or .npy file. */
static dtp_matrix find_matrix(const char *name_or_path) {
    dtp_matrix matrix;
    if (dtp_matrix_parse(name_or_path, &matrix) == DTP_OK) return matrix;
    if (strcmp(name_or_path, "-") != 0 && access(name_or_path, F_OK) != 0 && errno == ENOENT)
        cli_fail(CLI_BAD_INPUT, "--matrix '%s' is neither a file nor an ensemble: %s", name_or_path,
                 dtp_last_error());
    cli_array array = cli_read_matrix(name_or_path);
    return dtp_matrix_given(array.entries, array.rows, array.columns);
}

dtp_amp_options cli_amp_options(cli_args *args) {
    dtp_amp_options options = dtp_amp_defaults();
    options.model = cli_model(args);
    cli_require(dtp_algorithm_parse(cli_value(args, &opt_algorithm), &options.algorithm));
    options.damping = cli_real(args, &opt_damping);
    options.onsager = !cli_given(args, &opt_no_onsager);
    options.seed = cli_count(args, &opt_seed);
    if (cli_value(args, &opt_tolerance)) options.tolerance = cli_real(args, &opt_tolerance);
    options.matrix = find_matrix(cli_value(args, &opt_matrix));
    return options;
}

cli_grid cli_sparsities(cli_args *args) {
    cli_exclude(args, &opt_rho, &opt_rho_dt);
    if (!cli_given(args, &opt_rho_dt)) return cli_values(args, &opt_rho);
    cli_set_default(args, &opt_rho, NULL);
    return cli_values(args, &opt_rho_dt);
}

double cli_rho(const cli_args *args, double sparsity, double delta) {
    if (!cli_given(args, &opt_rho_dt)) return sparsity;
    if (sparsity * delta > 1)
        cli_fail(CLI_BAD_INPUT, "--rho-dt %g at delta %g means more non-zeros than unknowns",
                 sparsity, delta);
    return sparsity * delta;
}

cli_grid cli_fractional_deltas(const cli_args *args) {
    cli_grid deltas = cli_values(args, &opt_delta);
    for (size_t i = 0; i < deltas.count; i++)
        if (deltas.values[i] > 1)
            cli_fail(CLI_BAD_INPUT, "--delta %.15g is outside [0, 1]; delta is n/N, a fraction",
                     deltas.values[i]);
    return deltas;
}
