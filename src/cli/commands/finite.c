#include "cli/commands.h"
#include "cli/grid.h"
#include "cli/options.h"
#include "cli/table.h"

#include <dtphase/polytope.h>
#include <math.h>

static const cli_option opt_finite_size = {.name = "size",
                                           .kind = CLI_COUNT,
                                           .help = "unknowns, N",
                                           .low = 1,
                                           .high = DTP_MAX_FINITE_SIZE};
static const cli_option opt_measurements = {.name = "measurements",
                                            .kind = CLI_COUNT,
                                            .help = "Gaussian measurements, n",
                                            .high = DTP_MAX_FINITE_SIZE};
static const cli_option opt_nonzeros = {.name = "nonzeros",
                                        .kind = CLI_COUNT,
                                        .help = "non-zero entries, k",
                                        .high = DTP_MAX_FINITE_SIZE};
static const cli_option opt_probability = {
    .name = "probability",
    .kind = CLI_REAL,
    .help = "find the fewest measurements or the most non-zeros, whichever is left out, that reach "
            "this chance",
    .low = DTP_MIN_PROBABILITY,
    .high = 1,
    .hint = "it is a fraction, such as 0.95"};

/* A scan is one size and one of `outer`, at each of `inner`. When solving, those are the targets
 * and the given counts; otherwise the non-zeros and the measurements. */
typedef struct {
    cli_grid sizes, outer;
    size_t *inner, scan_length;
    dtp_status (*solver)(size_t size, size_t given, double target, dtp_finite_point *point);
    dtp_finite_point *points;
} job;

static size_t size_of(const job *j, size_t scan) {
    return (size_t)j->sizes.values[scan / j->outer.count];
}

static double outer_of(const job *j, size_t scan) { return j->outer.values[scan % j->outer.count]; }

static dtp_status compute_scan(void *context, size_t scan) {
    const job *j = context;
    return dtp_finite_probabilities(size_of(j, scan), j->inner, j->scan_length,
                                    (size_t)outer_of(j, scan), j->points + scan * j->scan_length);
}

static dtp_status solve_row(void *context, size_t row) {
    const job *j = context;
    size_t scan = row / j->scan_length;
    return j->solver(size_of(j, scan), j->inner[row % j->scan_length], outer_of(j, scan),
                     &j->points[row]);
}

/* Meets an impossible pair before any long work. With no measurements the call costs nothing. */
static void check_sparsities(cli_grid sizes, cli_grid nonzeros) {
    double smallest = INFINITY, most = 0;
    for (size_t i = 0; i < sizes.count; i++) smallest = fmin(smallest, sizes.values[i]);
    for (size_t i = 0; i < nonzeros.count; i++) most = fmax(most, nonzeros.values[i]);
    dtp_finite_point point;
    cli_require(dtp_finite_probability((size_t)smallest, 0, (size_t)most, &point));
}

static job read_job(const cli_args *args) {
    cli_grid measurements = cli_values(args, &opt_measurements);
    cli_grid nonzeros = cli_values(args, &opt_nonzeros);
    cli_grid targets = cli_values(args, &opt_probability);
    if (!measurements.count + !nonzeros.count + !targets.count != 1)
        cli_fail(CLI_BAD_INPUT,
                 "give two of --measurements, --nonzeros and --probability, to get the third");
    cli_grid inner = measurements.count ? measurements : nonzeros;
    job j = {.sizes = cli_values(args, &opt_finite_size),
             .outer = targets.count ? targets : nonzeros,
             .inner = cli_alloc(inner.count, sizeof(size_t)),
             .scan_length = inner.count};
    check_sparsities(j.sizes, nonzeros);
    for (size_t i = 0; i < inner.count; i++) j.inner[i] = (size_t)inner.values[i];
    if (targets.count)
        j.solver = nonzeros.count ? dtp_finite_fewest_measurements : dtp_finite_most_nonzeros;
    return j;
}

static void write_rows(const cli_args *args, const job *j, size_t rows) {
    cli_table *table =
        cli_table_open(args, cli_text("size measurements nonzeros probability failure%s",
                                      j->solver ? " target" : ""));
    bool surface = j->scan_length > 1 && rows > j->scan_length;
    for (size_t row = 0; row < rows; row++) {
        const dtp_finite_point *point = &j->points[row];
        cli_table_count(table, point->size);
        cli_table_count(table, point->measurements);
        cli_table_count(table, point->nonzeros);
        cli_table_real(table, point->probability);
        cli_table_real(table, point->failure);
        if (j->solver) cli_table_real(table, outer_of(j, row / j->scan_length));
        if (surface && (row + 1) % j->scan_length == 0) cli_table_end_scan(table);
    }
    cli_table_close(table);
}

static int run(cli_args *args) {
    job j = read_job(args);
    size_t rows = cli_row_count((double)j.sizes.count * j.outer.count * j.scan_length);
    cli_require(dtp_memory_check((double)rows * sizeof *j.points, "this table"));
    j.points = cli_alloc(rows, sizeof *j.points);
    cli_require(j.solver
                    ? dtp_parallel_for(rows, solve_row, &j, cli_progress())
                    : dtp_parallel_for(rows / j.scan_length, compute_scan, &j, cli_progress()));
    write_rows(args, &j, rows);
    return CLI_DONE;
}

static const cli_use uses[] = {{.option = &opt_finite_size, .grid = true, .required = true},
                               {.option = &opt_measurements, .grid = true},
                               {.option = &opt_nonzeros, .grid = true},
                               {.option = &opt_probability, .grid = true},
                               {0}};

const cli_command command_finite = {
    .name = "finite",
    .summary = "the exact chance of l1 recovery at a finite size, or the measurements it takes",
    .example = "dtphase finite --size 1000 --nonzeros 50 --probability 0.99",
    .groups = {uses, cli_table_uses},
    .run = run};
