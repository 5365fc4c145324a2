#include "cli/commands.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <dtphase/evolution.h>
#include <dtphase/polytope.h>

enum { WEAK, STRONG };

typedef struct {
    dtp_model model;
    dtp_budget budget; /* no iterations: no limit */
    bool strong, bayes, at_rho;
    cli_grid grid;
    dtp_transition *rows;
} job;

static dtp_status solve(void *context, size_t i) {
    const job *j = context;
    double at = j->grid.values[i];
    dtp_transition *row = &j->rows[i];
    if (j->budget.iterations)
        return (j->at_rho ? dtp_budget_curve_at_rho
                          : dtp_budget_curve_at_delta)(&j->model, j->budget, at, row);
    if (j->bayes)
        return (j->at_rho ? dtp_bayes_curve_at_rho : dtp_bayes_curve_at_delta)(&j->model, at, row);
    if (j->strong)
        return (j->at_rho ? dtp_strong_curve_at_rho : dtp_strong_curve_at_delta)(j->model.signal,
                                                                                 at, &row->point);
    return (j->at_rho ? dtp_curve_at_rho : dtp_curve_at_delta)(j->model.signal, at, &row->point);
}

static const char *kind_at(size_t index) {
    return index == WEAK ? "weak" : index == STRONG ? "strong" : NULL;
}

static const cli_option opt_kind = {.name = "kind",
                                    .kind = CLI_TEXT,
                                    .help = "recovery of almost every signal, or of all at once",
                                    .choice_at = kind_at};

/* The recorded command names only the options that this kind of curve depends on. */
static void read_model(cli_args *args, job *j) {
    const dtp_denoiser *soft = dtp_model_defaults().denoiser, *denoiser = soft, *mmse = NULL;
    cli_require(dtp_denoiser_parse("mmse", &mmse));
    if (cli_given(args, &opt_denoiser))
        cli_require(dtp_denoiser_parse(cli_value(args, &opt_denoiser), &denoiser));
    if (denoiser != soft && denoiser != mmse)
        cli_refuse(args, &opt_denoiser,
                   "must be soft or mmse for a curve; 'dtphase mse' takes the others");
    j->bayes = denoiser == mmse;
    j->strong = cli_choice(args, &opt_kind) == STRONG;
    j->budget = (dtp_budget){cli_count(args, &opt_iterations), cli_real(args, &opt_tolerance)};
    if (j->strong && (j->bayes || j->budget.iterations))
        cli_refuse(args, &opt_kind,
                   "strong is a property of exact l1 minimisation, so it takes no --denoiser mmse "
                   "or --iterations");
    if (j->budget.iterations) {
        cli_refuse(args, &opt_sigma,
                   "does not go with --iterations, whose curve is one of exact recovery");
    } else {
        cli_refuse(args, &opt_tolerance, "needs --iterations");
        cli_refuse(args, &opt_alpha, "needs --iterations; the limiting curve has its own alpha");
    }
    if (j->bayes || j->budget.iterations) {
        j->model = cli_model(args);
        return;
    }
    cli_refuse(args, &opt_sigma, "needs --denoiser mmse; with noise, see 'dtphase mse' for l1");
    cli_refuse(args, &opt_prior,
               "needs --denoiser mmse or --iterations; the l1 curve is the same for every prior");
    j->model.signal = cli_signal(args);
}

static int run(cli_args *args) {
    cli_exclude(args, &opt_delta, &opt_rho);
    job j = {.at_rho = cli_given(args, &opt_rho)};
    read_model(args, &j);
    if (j.at_rho) cli_set_default(args, &opt_delta, NULL);
    j.grid = j.at_rho ? cli_values(args, &opt_rho) : cli_fractional_deltas(args);
    j.rows = cli_alloc(j.grid.count, sizeof *j.rows);
    cli_require(dtp_parallel_for(j.grid.count, solve, &j, cli_progress()));
    cli_table *table = cli_table_open(args, j.bayes ? "delta rho rho_dt delta_it error"
                                                    : "delta rho rho_dt alpha error");
    for (const dtp_transition *row = j.rows; row < j.rows + j.grid.count; row++) {
        const dtp_curve_point *p = &row->point;
        cli_table_real(table, p->delta);
        cli_table_real(table, p->rho);
        cli_table_real(table, p->rho_dt);
        cli_table_real(table, j.bayes ? row->delta_it : p->alpha);
        cli_table_error(table, j.at_rho ? p->delta : p->rho, p->error);
    }
    cli_table_close(table);
    return CLI_DONE;
}

static const cli_use uses[] = {
    {.option = &opt_delta, .grid = true, .fallback = "0:0.01:1"},
    {.option = &opt_rho, .grid = true, .help = "solve for delta at these k/N instead"},
    {.option = &opt_signal, .fallback = "signed"},
    {.option = &opt_kind, .fallback = "weak"},
    {.option = &opt_denoiser,
     .help = "soft (the default) for l1, or mmse for Bayes-AMP",
     .unserved = {"identity", "learned"}},
    {.option = &opt_prior, .unserved = {"worst"}},
    {.option = &opt_sigma, .fallback = "0", .help = "with mmse, the measurement noise"},
    {.option = &opt_iterations, .help = "the curve of AMP stopped after this many steps"},
    {.option = &opt_tolerance, .fallback = "1e-4"},
    {.option = &opt_alpha,
     .help = "with --iterations, the threshold over tau, or 'best' (default: the curve's)"},
    {0}};

const cli_command command_curve = {.name = "curve",
                                   .summary =
                                       "a phase transition: rho for each delta, or the inverse",
                                   .example = "dtphase curve --delta 0.5",
                                   .groups = {uses, cli_table_uses},
                                   .run = run};
