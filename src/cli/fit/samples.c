#include "cli/fit/samples.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A rate may have been rounded to whole per cents. */
static const double rate_rounding = 0.00501;
static const double max_trials = 1e12;

typedef struct {
    size_t size, trials, successes, failures, rate, outcome, first, seed;
    size_t *by;
} layout;

static bool has(size_t column) { return column != CLI_NO_COLUMN; }

static _Noreturn void fail_missing(const cli_data *data, const char *name) {
    cli_fail(CLI_BAD_INPUT, "%s has no column '%s'; %s%s", data->name, name,
             cli_describe_columns(data),
             data->has_header && !data->record ? cli_text("; name it with --columns %s=NAME", name)
                                               : "");
}

static layout find_layout(const cli_data *data, fit_names by) {
    layout at = {cli_column(data, "size"),           cli_column(data, "trials"),
                 cli_column(data, "successes"),      cli_column(data, "failures"),
                 cli_column(data, "rate"),           cli_column(data, "outcome"),
                 cli_column(data, "first_trial"),    cli_column(data, "seed"),
                 cli_alloc(by.count, sizeof(size_t))};
    if (has(at.successes) || has(at.trials)) at.outcome = CLI_NO_COLUMN;
    if (has(at.outcome)) {
        if (data->record) at.first = cli_column(data, "trial");
    } else if (!has(at.successes) && !has(at.failures) && !has(at.rate)) {
        fail_missing(data, "successes");
    } else if (!has(at.trials) && !(has(at.successes) && has(at.failures))) {
        fail_missing(data, "trials");
    }
    for (size_t i = 0; i < by.count; i++) at.by[i] = cli_column(data, by.at[i]);
    return at;
}

static uint64_t read_part(const fit_sample *sample, size_t column) {
    uint64_t part = cli_cell_count(sample->data, sample->row, column);
    if (part > sample->trials)
        cli_refuse_cell(sample->data, sample->row, column,
                        cli_text("more than the %.0f trials", (double)sample->trials));
    return part;
}

static uint64_t read_rate(const fit_sample *sample, size_t column) {
    double rate = cli_cell_real(sample->data, sample->row, column), trials = (double)sample->trials;
    if (sample->trials == 0) return 0;
    if (!(rate >= 0 && rate <= 1))
        cli_refuse_cell(sample->data, sample->row, column, "not a fraction from 0 to 1");
    if (fabs(round(rate * trials) / trials - rate) > rate_rounding)
        cli_refuse_cell(sample->data, sample->row, column,
                        cli_text("which no count of %.0f trials gives", trials));
    return (uint64_t)round(rate * trials);
}

static void read_counts(const layout *at, fit_sample *sample) {
    const cli_data *data = sample->data;
    size_t row = sample->row;
    if (has(at->outcome)) {
        sample->trials = 1;
        sample->successes = cli_cell_outcome(data, row, at->outcome);
        return;
    }
    sample->trials = has(at->trials) ? cli_cell_count(data, row, at->trials)
                                     : cli_cell_count(data, row, at->successes) +
                                           cli_cell_count(data, row, at->failures);
    if ((double)sample->trials > max_trials)
        cli_fail(CLI_BAD_INPUT, "%s, line %zu has more trials than the limit of %g", data->name,
                 data->rows[row].line, max_trials);
    sample->successes = has(at->successes)  ? read_part(sample, at->successes)
                        : has(at->failures) ? sample->trials - read_part(sample, at->failures)
                                            : read_rate(sample, at->rate);
}

/* A name is a column, or else a recorded setting, or else "file". NULL if it is none of them. */
static const char *find_label(const cli_data *data, size_t row, size_t column, const char *name) {
    if (has(column)) return cli_cell_text(data, row, column);
    const char *setting = cli_recorded(data->rows[row].record, name);
    if (setting) return *setting ? setting : "yes";
    return strcasecmp(name, "file") == 0 ? data->name : NULL;
}

static void read_table(const cli_args *args, const cli_data *data, fit_names by, bool *found,
                       fit_samples *samples) {
    layout at = find_layout(data, by);
    const cli_point *points = cli_read_points(args, data);
    const char **labels = cli_alloc(data->row_count * (by.count + 1), sizeof(char *));
    for (size_t row = 0; row < data->row_count; row++, labels += by.count + 1) {
        fit_sample sample = {data, row, labels, .delta = points[row].delta, .rho = points[row].rho};
        read_counts(&at, &sample);
        if (sample.trials == 0) continue;
        if (isnan(sample.delta) || isnan(sample.rho))
            cli_fail(CLI_BAD_INPUT, "%s, line %zu has trials, but a value that %s needs is missing",
                     data->name, data->rows[row].line, isnan(sample.delta) ? "delta" : "rho");
        if (has(at.size)) sample.size = (double)cli_cell_count(data, row, at.size);
        sample.numbered = has(at.first);
        if (sample.numbered) {
            const char *seed = find_label(data, row, at.seed, "seed");
            sample.first = cli_cell_count(data, row, at.first);
            sample.seed = seed ? seed : "";
        }
        for (size_t i = 0; i < by.count; i++) {
            const char *label = find_label(data, row, at.by[i], by.at[i]);
            found[i] |= label != NULL;
            labels[i] = label ? label : "none";
        }
        samples->at[samples->count++] = sample;
    }
}

fit_samples fit_read_samples(const cli_args *args, cli_data *const *tables, fit_names by) {
    size_t rows = 0;
    for (size_t t = 0; tables[t]; t++) rows += tables[t]->row_count;
    fit_samples samples = {cli_alloc(rows, sizeof(fit_sample)), 0};
    bool *found = cli_alloc(by.count, sizeof *found);
    for (size_t t = 0; tables[t]; t++) read_table(args, tables[t], by, found, &samples);
    if (samples.count == 0) cli_fail(CLI_BAD_INPUT, "no row has any trials");
    for (size_t i = 0; i < by.count; i++)
        if (!found[i])
            cli_fail(CLI_BAD_INPUT, "--by %s is not a column or a recorded setting of %s; %s",
                     by.at[i], samples.at->data->name, cli_describe_columns(samples.at->data));
    return samples;
}
