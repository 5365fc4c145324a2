#include "cli/commands.h"
#include "cli/options.h"
#include "cli/reader.h"
#include "cli/runner.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <math.h>
#include <strings.h>

/* A longer table is sampled. */
enum { MAX_TABLE_ROWS = 25 };

static const cli_option opt_curve = {
    .name = "curve", .kind = CLI_PATH, .help = "check this table of delta and rho, not our curve"};

typedef struct {
    dtp_verify_point *points;
    size_t count;
} claims;

static double computed_rho(dtp_signal signal, double delta) {
    dtp_curve_point point;
    cli_require(dtp_curve_at_delta(signal, delta, &point));
    return point.rho;
}

static claims our_claims(dtp_signal signal, cli_grid deltas) {
    claims c = {cli_alloc(deltas.count, sizeof *c.points), deltas.count};
    for (size_t i = 0; i < c.count; i++)
        c.points[i] = (dtp_verify_point){.delta = deltas.values[i],
                                         .rho = computed_rho(signal, deltas.values[i])};
    return c;
}

/* Keeps the row nearest each delta, and the row that is most likely to be wrong. */
static void sample(claims *c, dtp_signal signal, cli_grid deltas, bool add_suspect) {
    bool *kept = cli_alloc(c->count, sizeof *kept);
    for (const double *delta = deltas.values; delta < deltas.values + deltas.count; delta++) {
        size_t nearest = 0;
        for (size_t i = 0; i < c->count; i++)
            if (fabs(c->points[i].delta - *delta) < fabs(c->points[nearest].delta - *delta))
                nearest = i;
        kept[nearest] = true;
    }
    size_t suspect = 0, count = 0;
    double widest = 0;
    for (size_t i = 0; add_suspect && i < c->count; i++) {
        double gap = fabs(c->points[i].rho / computed_rho(signal, c->points[i].delta) - 1);
        if (gap > widest) suspect = i;
        widest = fmax(widest, gap);
    }
    kept[suspect] |= widest > 1e-3;
    for (size_t i = 0; i < c->count; i++)
        if (kept[i]) c->points[count++] = c->points[i];
    c->count = count;
}

/* One of our own tables says which signal it is for, and whether it is a weak l1 curve at all. */
static const cli_data *read_curve(cli_args *args) {
    const cli_data *data = cli_read_table(cli_value(args, &opt_curve));
    const char *signal = cli_recorded(data->record, "signal");
    const char *kind = cli_recorded(data->record, "kind");
    const char *denoiser = cli_recorded(data->record, "denoiser");
    bool has_budget = kind && cli_recorded(data->record, "iterations");
    if ((kind && strcasecmp(kind, "weak") != 0) ||
        (denoiser && strcasecmp(denoiser, "soft") != 0) || has_budget)
        cli_fail(CLI_BAD_INPUT, "%s is not the weak l1 curve, which is what verify measures",
                 data->name);
    if (signal) cli_set_default(args, &opt_signal, signal);
    return data;
}

static claims table_claims(cli_args *args, const cli_data *data, dtp_signal signal) {
    const cli_point *rows = cli_read_points(args, data);
    double least = 0, most = 0;
    dtp_verify_range(signal, &least, &most);
    claims c = {cli_alloc(data->row_count, sizeof *c.points), 0};
    for (size_t i = 0; i < data->row_count; i++)
        if (rows[i].delta >= least && rows[i].delta <= most && !isnan(rows[i].rho))
            c.points[c.count++] = (dtp_verify_point){.delta = rows[i].delta, .rho = rows[i].rho};
    if (!c.count)
        cli_fail(CLI_BAD_INPUT, "%s has no row with delta in [%g, %g], where AMP can measure",
                 data->name, least, most);
    bool chosen = cli_given(args, &opt_delta);
    if (chosen || c.count > MAX_TABLE_ROWS)
        sample(&c, signal, cli_fractional_deltas(args), !chosen);
    if (!chosen) cli_set_default(args, &opt_delta, NULL);
    if (c.count < data->row_count)
        cli_note("checking %zu of the %zu rows of %s", c.count, data->row_count, data->name);
    return c;
}

static size_t write_verdicts(const cli_args *args, claims c) {
    cli_table *table = cli_table_open(
        args, "delta rho rho_dt rho_measured rho_stderr success_below success_above pass");
    size_t failures = 0;
    for (const dtp_verify_point *p = c.points; p < c.points + c.count; p++) {
        cli_table_point(table, p->delta, p->rho);
        cli_table_real(table, p->rho_measured);
        cli_table_real(table, p->rho_stderr);
        cli_table_real(table, p->success_below);
        cli_table_real(table, p->success_above);
        cli_table_count(table, p->pass);
        failures += !p->pass;
    }
    cli_table_close(table);
    return failures;
}

static int run(cli_args *args) {
    const cli_data *table = cli_given(args, &opt_curve) ? read_curve(args) : NULL;
    dtp_verify_options options = {.signal = cli_signal(args),
                                  .size = cli_count(args, &opt_size),
                                  .trials = cli_count(args, &opt_trials),
                                  .seed = cli_count(args, &opt_seed)};
    double least = 0, most = 0;
    dtp_verify_range(options.signal, &least, &most);
    cli_set_default(args, &opt_delta, least < 0.1 ? "0.1:0.1:0.9" : "0.6:0.04:0.92");
    if (!table) cli_refuse(args, &opt_rho_is, "applies only to --curve");
    claims c = table ? table_claims(args, table, options.signal)
                     : our_claims(options.signal, cli_fractional_deltas(args));
    cli_require(dtp_verify(&options, c.points, c.count, cli_runner(), cli_progress()));
    size_t failures = write_verdicts(args, c);
    if (failures) cli_warn("AMP disagrees with the curve at %zu of %zu points", failures, c.count);
    return failures ? CLI_CHECK_FAILED : CLI_DONE;
}

static const cli_use uses[] = {
    {.option = &opt_delta,
     .grid = true,
     .help =
         "n/N to check; with --curve, its nearest rows (default: nine, from 0.1 or, for box, 0.6)"},
    {.option = &opt_curve},
    {.option = &opt_rho_is},
    {.option = &opt_signal, .fallback = "signed"},
    {.option = &opt_size, .help = "unknowns, N (default: chosen for each delta)"},
    {.option = &opt_trials,
     .help = "runs on each side that measure rho (default: until its standard error is 0.2%)"},
    {.option = &opt_seed, .fallback = "1"},
    {0}};

const cli_command command_verify = {.name = "verify",
                                    .summary =
                                        "check the weak curve, or a table of it, by running AMP",
                                    .example = "dtphase verify --delta 0.5",
                                    .groups = {uses, cli_table_uses},
                                    .run = run};
