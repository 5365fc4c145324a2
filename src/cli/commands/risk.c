#include "cli/commands.h"
#include "cli/grid.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/table.h"

/* A surface is computed in bands of about this many cells, so that memory stays small. */
enum { BAND_CELLS = 1 << 16, MIN_BAND_ROWS = 16 };

typedef struct {
    dtp_signal signal;
    cli_grid rhos;
    dtp_risk_point *points;
} minima;

static void write_point(cli_table *table, const dtp_risk_point *point) {
    cli_table_real(table, point->rho);
    cli_table_real(table, point->alpha);
    cli_table_real(table, point->risk);
    cli_table_error(table, point->risk, point->error);
}

static dtp_status minimise(void *context, size_t i) {
    const minima *job = context;
    return dtp_risk_minimum(job->signal, job->rhos.values[i], &job->points[i]);
}

static void write_minima(cli_table *table, dtp_signal signal, cli_grid rhos) {
    minima job = {signal, rhos, cli_alloc(rhos.count, sizeof(dtp_risk_point))};
    cli_require(dtp_parallel_for(rhos.count, minimise, &job, cli_progress()));
    for (size_t i = 0; i < rhos.count; i++) write_point(table, &job.points[i]);
}

static void write_surface(cli_table *table, dtp_signal signal, cli_grid rhos, cli_grid alphas) {
    cli_row_count((double)rhos.count * (double)alphas.count);
    size_t band = MIN_BAND_ROWS + BAND_CELLS / alphas.count;
    if (band > rhos.count) band = rhos.count;
    dtp_risk_point *points = cli_alloc(band * alphas.count, sizeof *points);
    for (size_t first = 0; first < rhos.count; first += band) {
        size_t rows = rhos.count - first < band ? rhos.count - first : band;
        cli_require(
            dtp_risk_grid(signal, rhos.values + first, rows, alphas.values, alphas.count, points));
        for (size_t i = 0; i < rows; i++) {
            for (size_t j = 0; j < alphas.count; j++)
                write_point(table, &points[i * alphas.count + j]);
            if (rhos.count > 1 && alphas.count > 1) cli_table_end_scan(table);
        }
    }
}

static int run(cli_args *args) {
    dtp_signal signal = cli_signal(args);
    cli_grid rhos = cli_values(args, &opt_rho), alphas = cli_values(args, &opt_alpha);
    cli_table *table = cli_table_open(args, "rho alpha risk error");
    if (alphas.count)
        write_surface(table, signal, rhos, alphas);
    else
        write_minima(table, signal, rhos);
    cli_table_close(table);
    return CLI_DONE;
}

static const cli_use uses[] = {
    {.option = &opt_rho, .grid = true, .fallback = "0:0.01:1"},
    {.option = &opt_alpha, .grid = true, .help = "soft threshold over tau (default: the best)"},
    {.option = &opt_signal, .fallback = "signed"},
    {0}};

const cli_command command_risk = {
    .name = "risk",
    .summary = "the soft-threshold risk M(rho, alpha), or its minimum over alpha",
    .example = "dtphase risk --rho 0.1 --alpha 0:0.5:3",
    .groups = {uses, cli_table_uses},
    .run = run};
