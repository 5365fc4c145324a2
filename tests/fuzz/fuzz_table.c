/* Tables, their recorded commands, and all that `fit` does with them. */
#include "cli/fit/groups.h"
#include "cli/options.h"
#include "support.h"

#include <stdlib.h>

static int fit_input(cli_args *args) {
    fit_names none = fit_split_names(NULL);
    const char *paths[] = {"-", NULL};
    fit_samples samples = fit_read_samples(args, fit_read_tables(paths, none), none);
    fit_groups groups = fit_group_samples(samples, none, none);
    fit_common_settings(samples);
    for (const fit_group *group = groups.at; group < groups.at + groups.count; group++) {
        dtp_fit fit;
        if (dtp_fit_counts(group->cells, group->cell_count, 0.95, &fit) != DTP_OK) abort();
        bool ordered = fit.low <= fit.rho50 && fit.rho50 <= fit.high;
        if (ordered != (fit.status <= DTP_FIT_SEPARATED)) abort();
    }
    return CLI_DONE;
}

static void run_command(void) {
    static const cli_use uses[] = {{.option = &opt_rho_is, .fallback = "k/n"}, {0}};
    static const cli_command command = {.name = "fit", .groups = {uses}, .run = fit_input};
    const char *words[] = {"fit", NULL};
    cli_run(&command, 1, words);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    fuzz_run(run_command, bytes, count);
    return 0;
}
