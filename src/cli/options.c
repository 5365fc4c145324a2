#include "cli/options.h"

#include <dtphase/dtphase.h>

const cli_option opt_delta = {.name = "delta",
                              .kind = CLI_REAL,
                              .help = "measurements per unknown, n/N",
                              .high = 1e6,
                              .hint = "delta is n/N"};
const cli_option opt_rho = {.name = "rho",
                            .kind = CLI_REAL,
                            .help = "non-zeros per unknown, k/N",
                            .high = 1,
                            .hint = "rho is k/N, a fraction"};
const cli_option opt_rho_dt = {.name = "rho-dt",
                               .kind = CLI_REAL,
                               .help = "non-zeros per measurement, k/n, in place of --rho",
                               .high = 1e6,
                               .hint = "rho-dt is k/n"};
const cli_option opt_size = {
    .name = "size", .kind = CLI_COUNT, .help = "unknowns, N", .low = 1, .high = DTP_MAX_SIZE};
const cli_option opt_trials = {
    .name = "trials", .kind = CLI_COUNT, .help = "random instances", .low = 1, .high = 1e9};
const cli_option opt_iterations = {.name = "iterations",
                                   .kind = CLI_COUNT,
                                   .help = "steps to take",
                                   .low = 1,
                                   .high = DTP_MAX_ITERATIONS};
const cli_option opt_tolerance = {.name = "tolerance",
                                  .kind = CLI_REAL,
                                  .help = "relative l2 error that counts as recovery",
                                  .low = 1e-14,
                                  .high = 0.99};
const cli_option opt_each = {.name = "each", .help = "list every trial"};

static const char *ratio_at(size_t index) { return index == 0 ? "k/N" : index == 1 ? "k/n" : NULL; }

const cli_option opt_rho_is = {.name = "rho-is",
                               .kind = CLI_TEXT,
                               .help = "what the input's rho column holds",
                               .choice_at = ratio_at};

const cli_option opt_signal = {
    .name = "signal", .kind = CLI_TEXT, .help = "signal class", .choice_at = dtp_signal_name_at};
const cli_option opt_prior = {.name = "prior",
                              .kind = CLI_TEXT,
                              .help = "law of the non-zeros, if not the signal class's own",
                              .choice_at = dtp_prior_name_at};
const cli_option opt_sigma = {.name = "sigma",
                              .kind = CLI_REAL,
                              .help = "standard deviation of the measurement noise",
                              .high = 1e6};
const cli_option opt_denoiser = {
    .name = "denoiser", .kind = CLI_TEXT, .help = "denoiser", .choice_at = dtp_denoiser_name_at};
const cli_option opt_alpha = {
    .name = "alpha",
    .kind = CLI_REAL,
    .help = "soft threshold over tau, or 'best' for the least error (default: the curve's at this "
            "delta)",
    .high = DTP_MAX_ALPHA,
    .word = "best"};
const cli_option opt_lambda = {.name = "lambda",
                               .kind = CLI_REAL,
                               .help = "LASSO penalty in |y - Ax|^2 / 2 + lambda |x|_1",
                               .high = 1e100};
const cli_option opt_weights = {
    .name = "weights", .kind = CLI_PATH, .help = "the learned denoiser, from 'dtphase train'"};

const cli_use cli_model_uses[] = {{.option = &opt_signal, .fallback = "signed"},
                                  {.option = &opt_prior, .unserved = {"worst"}},
                                  {.option = &opt_sigma, .fallback = "0"},
                                  {.option = &opt_denoiser, .fallback = "soft"},
                                  {.option = &opt_alpha},
                                  {.option = &opt_lambda},
                                  {.option = &opt_weights},
                                  {0}};

const cli_option opt_algorithm = {
    .name = "algorithm", .kind = CLI_TEXT, .help = "iteration", .choice_at = dtp_algorithm_name_at};
const cli_option opt_damping = {.name = "damping",
                                .kind = CLI_REAL,
                                .help = "share of each step that is taken; 1 is no damping",
                                .low = 1e-6,
                                .high = 1};
const cli_option opt_no_onsager = {.name = "no-onsager", .help = "leave out the Onsager term"};
const cli_option opt_matrix = {.name = "matrix",
                               .kind = CLI_PATH,
                               .placeholder = "MATRIX",
                               .help = "a text or .npy file, or an ensemble",
                               .choice_at = dtp_matrix_name_at};
const cli_option opt_seed = {.name = "seed",
                             .kind = CLI_COUNT,
                             .help = "key of the random streams",
                             .high = 999999999999999};

const cli_use cli_solver_uses[] = {{.option = &opt_algorithm, .fallback = "amp"},
                                   {.option = &opt_damping, .fallback = "1"},
                                   {.option = &opt_no_onsager},
                                   {.option = &opt_matrix, .fallback = "gaussian"},
                                   {.option = &opt_seed, .fallback = "1"},
                                   {0}};

static const char *format_at(size_t index) {
    return index == CLI_FORMAT_DAT ? "dat" : index == CLI_FORMAT_CSV ? "csv" : NULL;
}

const cli_option opt_output = {.name = "output",
                               .letter = 'o',
                               .kind = CLI_PATH,
                               .help = "write here, not to standard output",
                               .unrecorded = true};
const cli_option opt_format = {.name = "format",
                               .kind = CLI_TEXT,
                               .help = "layout of the table; a .csv output implies csv",
                               .choice_at = format_at};
const cli_option opt_digits = {
    .name = "digits", .kind = CLI_COUNT, .help = "significant digits", .low = 1, .high = 17};

const cli_use cli_table_uses[] = {{.option = &opt_output},
                                  {.option = &opt_format, .fallback = "dat"},
                                  {.option = &opt_digits, .fallback = "15"},
                                  {0}};

const cli_option opt_threads = {.name = "threads",
                                .kind = CLI_COUNT,
                                .help = "threads to use (default: all cores)",
                                .low = 1,
                                .high = 1024,
                                .unrecorded = true};
const cli_option opt_quiet = {
    .name = "quiet", .letter = 'q', .help = "no notes or progress bar", .unrecorded = true};
const cli_option opt_help = {
    .name = "help", .letter = 'h', .help = "show this help", .unrecorded = true};

const cli_use cli_common_uses[] = {
    {.option = &opt_seed, .idle = true, .help = "no effect: this command draws nothing at random"},
    {.option = &opt_threads},
    {.option = &opt_quiet},
    {.option = &opt_help},
    {0}};
