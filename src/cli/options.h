/* The options that more than one command takes. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/args.h"

extern const cli_option opt_delta, opt_rho, opt_rho_dt, opt_size, opt_trials, opt_iterations,
    opt_tolerance, opt_each, opt_rho_is;

extern const cli_option opt_signal, opt_prior, opt_sigma, opt_denoiser, opt_alpha, opt_lambda,
    opt_weights;
extern const cli_use cli_model_uses[];

extern const cli_option opt_algorithm, opt_damping, opt_no_onsager, opt_matrix, opt_seed;
extern const cli_use cli_solver_uses[];

extern const cli_option opt_output, opt_format, opt_digits;
extern const cli_use cli_table_uses[];

extern const cli_option opt_threads, opt_quiet, opt_help;
extern const cli_use cli_common_uses[];

/* cli_choice's answers. */
enum { CLI_FORMAT_DAT, CLI_FORMAT_CSV };
enum { CLI_RHO_PER_SIZE, CLI_RHO_PER_MEASUREMENT };

#endif
