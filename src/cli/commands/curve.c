#include "cli/commands.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/table.h"

typedef struct {
    dtp_signal signal;
    bool at_rho;
    cli_grid grid;
    dtp_curve_point *points;
} job;

static dtp_status solve(void *context, size_t i) {
    const job *j = context;
    return (j->at_rho ? dtp_curve_at_rho : dtp_curve_at_delta)(j->signal, j->grid.values[i],
                                                               &j->points[i]);
}

static const char *kind_at(size_t index) { return index == 0 ? "weak" : NULL; }

static const cli_option opt_kind = {
    .name = "kind", .kind = CLI_TEXT, .help = "curve", .choice_at = kind_at};

static int run(cli_args *args) {
    cli_exclude(args, &opt_delta, &opt_rho);
    cli_choice(args, &opt_kind);
    job j = {.signal = cli_signal(args), .at_rho = cli_given(args, &opt_rho)};
    if (j.at_rho) cli_set_default(args, &opt_delta, NULL);
    j.grid = j.at_rho ? cli_values(args, &opt_rho) : cli_fractional_deltas(args);
    j.points = cli_alloc(j.grid.count, sizeof *j.points);
    cli_require(dtp_parallel_for(j.grid.count, solve, &j, cli_progress()));
    cli_table *table = cli_table_open(args, "delta rho rho_dt alpha error");
    for (const dtp_curve_point *p = j.points; p < j.points + j.grid.count; p++) {
        cli_table_real(table, p->delta);
        cli_table_real(table, p->rho);
        cli_table_real(table, p->rho_dt);
        cli_table_real(table, p->alpha);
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
    {0}};

const cli_command command_curve = {.name = "curve",
                                   .summary =
                                       "a phase transition: rho for each delta, or the inverse",
                                   .example = "dtphase curve --delta 0.5",
                                   .groups = {uses, cli_table_uses},
                                   .run = run};
