#include "cli/commands.h"
#include "cli/fit/groups.h"
#include "cli/options.h"
#include "cli/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const cli_option opt_by = {.name = "by",
                                  .kind = CLI_TEXT,
                                  .placeholder = "NAMES",
                                  .help = "columns or recorded settings that get separate fits"};
static const cli_option opt_pool = {.name = "pool",
                                    .kind = CLI_TEXT,
                                    .placeholder = "NAMES",
                                    .help = "columns or settings that may differ within a fit"};
static const cli_option opt_columns = {
    .name = "columns",
    .kind = CLI_TEXT,
    .placeholder = "OURS=THEIRS,...",
    .help = "another program's names for size, measurements, nonzeros, delta, rho, rho_dt, trials, "
            "successes, failures, rate or outcome"};
static const cli_option opt_confidence = {.name = "confidence",
                                          .kind = CLI_REAL,
                                          .help = "level of the interval",
                                          .low = 0.5,
                                          .high = 0.999999,
                                          .hint = "it is a fraction, as in 0.95"};

typedef struct {
    fit_groups groups;
    double confidence;
    dtp_fit *fits;
} job;

static dtp_status fit_group_at(void *context, size_t i) {
    const job *work = context;
    const fit_group *group = &work->groups.at[i];
    return dtp_fit_counts(group->cells, group->cell_count, work->confidence, &work->fits[i]);
}

/* Size and delta always get separate fits, and a name counts once. */
static fit_names labels_wanted(const cli_args *args) {
    fit_names typed = fit_split_names(cli_value(args, &opt_by)), by = {typed.at, 0};
    for (size_t i = 0; i < typed.count; i++) {
        bool known = cli_same_name(typed.at[i], "size") || cli_same_name(typed.at[i], "delta");
        for (size_t j = 0; j < by.count; j++) known |= cli_same_name(typed.at[i], by.at[j]);
        if (!known) by.at[by.count++] = typed.at[i];
    }
    return by;
}

/* A label's name is one word, and is not one of the fit's own. */
static const char *column_names(fit_names by, bool sized) {
    const char *names = cli_text("%sdelta rho50 rho50_low rho50_high rho50_dt width status trials",
                                 sized ? "size " : "");
    for (size_t i = by.count; i-- > 0;) {
        char *word = cli_text("%s", by.at[i]);
        for (char *c = word; *c; c++)
            if (isascii(*c) && !isalnum(*c)) *c = '_';
        bool taken = strcasestr(cli_text(" %s ", names), cli_text(" %s ", word));
        names = cli_text("%s%s %s", taken ? "by_" : "", word, names);
    }
    return names;
}

static void write_fit(cli_table *table, const fit_group *group, const dtp_fit *fit, bool sized) {
    const fit_sample *sample = group->sample;
    for (const char **label = sample->labels; *label; label++) cli_table_text(table, *label);
    if (sized && sample->size > 0) cli_table_count(table, (uint64_t)sample->size);
    if (sized && sample->size == 0) cli_table_real(table, NAN);
    cli_table_real(table, sample->delta);
    cli_table_real(table, fit->rho50);
    cli_table_real(table, fit->low);
    cli_table_real(table, fit->high);
    cli_table_real(table, fit->rho50 / sample->delta);
    cli_table_real(table, fit->width);
    cli_table_text(table, dtp_fit_status_name(fit->status));
    cli_table_count(table, group->trials);
}

static int run(cli_args *args) {
    fit_names by = labels_wanted(args);
    cli_data *const *tables =
        fit_read_tables(cli_operands(args), fit_split_names(cli_value(args, &opt_columns)));
    fit_samples samples = fit_read_samples(args, tables, by);
    fit_groups groups = fit_group_samples(samples, by, fit_split_names(cli_value(args, &opt_pool)));
    job work = {groups, cli_real(args, &opt_confidence), cli_alloc(groups.count, sizeof(dtp_fit))};
    cli_require(dtp_parallel_for(groups.count, fit_group_at, &work, cli_progress()));

    bool sized = false, has_scans = false;
    for (size_t i = 0; i < groups.count; i++) {
        sized |= groups.at[i].sample->size > 0;
        has_scans |= !groups.at[i].starts_scan;
    }
    cli_table *table = cli_table_open(args, column_names(by, sized));
    const char *settings = fit_common_settings(samples);
    if (*settings) cli_table_comment(table, cli_text(CLI_INHERITED "%s", settings));
    for (size_t i = 0; i < groups.count; i++) {
        if (i && has_scans && groups.at[i].starts_scan) cli_table_end_scan(table);
        write_fit(table, &groups.at[i], &work.fits[i], sized);
    }
    cli_table_close(table);
    return CLI_DONE;
}

static const cli_use uses[] = {{.option = &opt_by},
                               {.option = &opt_pool},
                               {.option = &opt_columns},
                               {.option = &opt_rho_is},
                               {.option = &opt_confidence, .fallback = "0.95"},
                               {0}};

const cli_command command_fit = {
    .name = "fit",
    .summary = "the 50% point of counted recoveries, by a logistic fit at each size and delta",
    .example = "dtphase fit counts.dat",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .groups = {uses, cli_table_uses},
    .run = run};
