#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"

#include <dtphase/learned.h>

static const cli_option opt_steps = {.name = "steps",
                                     .kind = CLI_COUNT,
                                     .help = "steps of gradient descent, each on fresh pairs",
                                     .low = 1,
                                     .high = DTP_MAX_TRAINING_STEPS};

static int run(cli_args *args) {
    dtp_training training = {.rho = cli_real(args, &opt_rho),
                             .steps = cli_count(args, &opt_steps),
                             .seed = cli_count(args, &opt_seed)};
    cli_require(dtp_prior_parse(cli_value(args, &opt_prior), &training.prior));
    static dtp_network *network; /* stays reachable when an error exits */
    cli_require(dtp_network_train(&training, cli_progress(), &network));
    cli_output output = cli_output_open(cli_value(args, &opt_output));
    cli_require(dtp_network_write(network, output.stream));
    cli_output_commit(&output);
    dtp_network_free(network);
    return CLI_DONE;
}

static const cli_use uses[] = {{.option = &opt_prior,
                                .fallback = "gauss",
                                .help = "law of the non-zeros",
                                .unserved = {"worst"}},
                               {.option = &opt_rho, .required = true},
                               {.option = &opt_steps, .fallback = "20000"},
                               {.option = &opt_seed, .fallback = "1"},
                               {.option = &opt_output},
                               {0}};

const cli_command command_train = {
    .name = "train",
    .summary = "train the learned denoiser on a prior, and write its weights",
    .example = "dtphase train --prior gauss --rho 0.1 -o gauss.weights",
    .groups = {uses},
    .run = run};
