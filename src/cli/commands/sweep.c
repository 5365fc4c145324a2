#include "cli/commands.h"
#include "cli/grid.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/runner.h"
#include "cli/settings.h"
#include "cli/table.h"

#include <dtphase/sweep.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static const cli_option opt_first_trial = {.name = "first-trial",
                                           .kind = CLI_COUNT,
                                           .help = "index of the first trial in each cell",
                                           .high = 1e14};
static const cli_option opt_shard = {.name = "shard",
                                     .kind = CLI_TEXT,
                                     .placeholder = "I/COUNT",
                                     .help = "run part I of each cell's trials, I = 1 .. COUNT"};

typedef struct {
    dtp_shape *shapes;
    size_t count;
} shape_list;

static void take_shard(const char *text, dtp_sweep_options *options) {
    char *slash = NULL, *end = NULL;
    long long index = strtoll(text, &slash, 10);
    long long count = *slash == '/' ? strtoll(slash + 1, &end, 10) : 0;
    if (!end || *end || index < 1 || index > count)
        cli_fail(CLI_BAD_INPUT, "--shard '%.80s' is not I/COUNT with I from 1 to COUNT, as in 3/8",
                 text);
    if ((uint64_t)count > options->trials)
        cli_fail(CLI_BAD_INPUT, "--shard %s needs --trials %lld or more, one for each shard", text,
                 count);
    cli_require(dtp_sweep_shard(options, (uint64_t)index - 1, (uint64_t)count));
}

/* The grids' distinct shapes. With no sparsities they are the pilot's scans, of one block each. */
static shape_list grid_shapes(cli_args *args, const dtp_sweep_options *options, cli_grid rhos) {
    cli_grid sizes = cli_values(args, &opt_size), deltas = cli_values(args, &opt_delta);
    size_t depth = rhos.count ? rhos.count : 1;
    size_t count = cli_row_count((double)sizes.count * (double)deltas.count * (double)depth);
    dtp_shape *shapes = cli_alloc(count, sizeof *shapes);
    for (size_t i = 0; i < count; i++) {
        double size = sizes.values[i / depth / deltas.count];
        double delta = deltas.values[i / depth % deltas.count];
        double rho = rhos.count ? cli_rho(args, rhos.values[i % depth], delta) : 1;
        cli_require(dtp_shape_round(&options->amp, (size_t)size, delta, rho, &shapes[i]));
        dtp_trial trial = {.shape = shapes[i], .iterations = options->iterations};
        cli_require(dtp_trial_check(&options->amp, &trial));
    }
    size_t distinct = dtp_shapes_sort(shapes, count);
    if (distinct < count)
        cli_note("%zu of the grid's points round to the same counts as others, and run once",
                 count - distinct);
    return (shape_list){shapes, distinct};
}

/* What a journal must agree on: all but the number of trials and the form of the table. */
static const char *journal_settings(const cli_args *args, const dtp_sweep_options *options) {
    const cli_use *uses[CLI_MAX_USES];
    const char *text = "";
    for (size_t i = 0, count = cli_uses(&command_sweep, uses); i < count; i++) {
        const cli_option *option = uses[i]->option;
        if (option->unrecorded || option == &opt_trials || option == &opt_each ||
            option == &opt_format || option == &opt_digits)
            continue;
        const char *value = cli_value(args, option);
        text = value ? cli_text("%s--%s%s%s\n", text, option->name, *value ? " " : "", value)
                     : cli_text("%swithout --%s\n", text, option->name);
    }
    return cli_text("%strials from index %" PRIu64, text, options->first_trial);
}

/* Beside the file itself, so that two names for one output meet at one journal. */
static const char *journal_path(const char *output) {
    char resolved[PATH_MAX];
    struct stat about;
    bool is_link = lstat(output, &about) == 0 && S_ISLNK(about.st_mode);
    return cli_text("%s.journal", is_link && realpath(output, resolved) ? resolved : output);
}

static void write_shape(cli_table *table, dtp_shape shape) {
    cli_table_count(table, shape.size);
    cli_table_count(table, shape.measurements);
    cli_table_count(table, shape.nonzeros);
    cli_table_point(table, (double)shape.measurements / (double)shape.size,
                    (double)shape.nonzeros / (double)shape.size);
}

static void write_trial(void *table, const dtp_trial *trial, const dtp_trial_result *result) {
    write_shape(table, trial->shape);
    cli_table_count(table, trial->index);
    cli_table_text(table, dtp_outcome_name(result->outcome));
    cli_table_count(table, result->iterations);
    cli_table_real(table, result->error);
}

static void list_trials(const cli_args *args, const dtp_sweep_options *options, shape_list cells) {
    cli_table *table = cli_table_open(
        args,
        "size measurements nonzeros delta rho rho_dt trial outcome iterations relative_error");
    cli_require(dtp_sweep_each(options, cells.shapes, cells.count, write_trial, table));
    cli_table_close(table);
}

static bool same_scan(dtp_shape a, dtp_shape b) {
    return a.size == b.size && a.measurements == b.measurements;
}

/* Outcomes which mean that the settings, and not the problem, placed the transition. */
static void advise(const dtp_counts *counts, size_t cells, double trials) {
    double successes = 0, capped = 0, diverged = 0;
    for (size_t i = 0; i < cells; i++) {
        successes += (double)counts[i].successes;
        capped += (double)counts[i].capped;
        diverged += (double)counts[i].diverged;
    }
    if (diverged > trials / 2)
        cli_note("most trials diverged; such a matrix may need --algorithm vamp");
    else if (capped > trials / 10)
        cli_note("%.0f%% of the trials were still gaining at the cap, which lowers the transition; "
                 "raise --iterations",
                 100 * capped / trials);
    else if (successes == 0)
        cli_note("no trial succeeded; --each shows the errors that they ended with");
}

static void count_trials(const cli_args *args, const dtp_sweep_options *options, shape_list cells) {
    dtp_counts *counts = cli_alloc(cells.count, sizeof *counts);
    cli_require(dtp_sweep_count(options, cells.shapes, cells.count, counts));
    cli_table *table =
        cli_table_open(args, "size measurements nonzeros delta rho rho_dt trials successes stalled "
                             "capped diverged rate rate_low rate_high first_trial");
    const dtp_shape *shape = cells.shapes;
    bool surface = cells.count > 2 && same_scan(shape[0], shape[1]) &&
                   !same_scan(shape[0], shape[cells.count - 1]);
    for (size_t i = 0; i < cells.count; i++) {
        write_shape(table, shape[i]);
        cli_table_count(table, options->trials);
        cli_table_count(table, counts[i].successes);
        cli_table_count(table, counts[i].stalled);
        cli_table_count(table, counts[i].capped);
        cli_table_count(table, counts[i].diverged);
        dtp_rate rate = dtp_wilson(counts[i].successes, options->trials);
        cli_table_real(table, rate.rate);
        cli_table_real(table, rate.low);
        cli_table_real(table, rate.high);
        cli_table_count(table, options->first_trial);
        if (surface && (i + 1 == cells.count || !same_scan(shape[i], shape[i + 1])))
            cli_table_end_scan(table);
    }
    cli_table_close(table);
    advise(counts, cells.count, (double)cells.count * (double)options->trials);
}

/* A user's matrix sets the size, and its rows may not reach the usual deltas. */
static void fit_defaults_to(cli_args *args, const dtp_matrix *matrix) {
    double most = (double)matrix->rows / (double)matrix->columns;
    cli_set_default(args, &opt_size, cli_text("%zu", matrix->columns));
    if (most < 0.9)
        cli_set_default(args, &opt_delta, cli_text("lin:%.15g:%.15g:5", most / 5, most));
}

static int run(cli_args *args) {
    dtp_sweep_options options = {.amp = cli_amp_options(args),
                                 .first_trial = cli_count(args, &opt_first_trial),
                                 .trials = cli_count(args, &opt_trials),
                                 .runner = cli_runner()};
    cli_set_default(args, &opt_iterations, cli_text("%zu", dtp_sweep_cap(&options.amp)));
    options.iterations = cli_count(args, &opt_iterations);
    if (options.amp.matrix.entries) fit_defaults_to(args, &options.amp.matrix);
    if (cli_given(args, &opt_shard)) take_shard(cli_value(args, &opt_shard), &options);
    cli_grid rhos = cli_sparsities(args);
    shape_list cells = grid_shapes(args, &options, rhos);
    bool each = cli_given(args, &opt_each);
    size_t most_cells = cells.count * (rhos.count ? 1 : DTP_PILOT_CELLS);
    cli_row_count((double)most_cells * (each ? (double)options.trials : 1));

    static dtp_journal *journal; /* stays reachable when an error exits */
    const char *output = cli_value(args, &opt_output);
    const char *path = cli_output_is_file(output) ? journal_path(output) : NULL;
    if (path)
        cli_require(
            dtp_journal_open(path, journal_settings(args, &options), &options.amp, &journal));
    options.journal = journal;

    if (!rhos.count) {
        shape_list scans = cells;
        cells.shapes = cli_alloc(most_cells, sizeof(dtp_shape));
        options.progress = cli_progress();
        cli_require(
            dtp_sweep_pilot(&options, scans.shapes, scans.count, cells.shapes, &cells.count));
    }
    options.progress = cli_progress();
    (each ? list_trials : count_trials)(args, &options, cells);

    if (journal) cli_require(dtp_journal_finish(journal));
    if (journal && dtp_journal_reused(journal))
        cli_note("reused %" PRIu64 " trials from '%s'", dtp_journal_reused(journal), path);
    dtp_journal_close(journal);
    return CLI_DONE;
}

static const cli_use uses[] = {
    {.option = &opt_size, .grid = true, .fallback = "1000"},
    {.option = &opt_delta, .grid = true, .fallback = "0.1:0.1:0.9"},
    {.option = &opt_rho,
     .grid = true,
     .help = "non-zeros per unknown, k/N (default: find the transition, and sample across it)"},
    {.option = &opt_rho_dt, .grid = true},
    {.option = &opt_trials, .fallback = "100", .help = "random instances in each cell"},
    {.option = &opt_first_trial, .fallback = "0"},
    {.option = &opt_shard},
    {.option = &opt_each},
    {.option = &opt_iterations,
     .help = "most steps in a trial (default: 5000, or more with heavier damping or a tighter "
             "tolerance)"},
    {.option = &opt_tolerance, .fallback = "1e-4"},
    {.option = &opt_damping, .fallback = "0.95"},
    {0}};

const cli_command command_sweep = {
    .name = "sweep",
    .summary = "count recoveries over sizes, deltas and rhos: an empirical phase diagram",
    .example = "dtphase sweep --size 500 --delta 0.25,0.5 --trials 20 -o counts.dat",
    .groups = {uses, cli_model_uses, cli_solver_uses, cli_table_uses},
    .run = run};
