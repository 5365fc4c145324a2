#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/plot/kinds.h"
#include "cli/plot/render.h"
#include "cli/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char formats[] = "pdf svg png";

static const cli_option opt_out = {.name = "out",
                                   .letter = 'o',
                                   .kind = CLI_PATH,
                                   .placeholder = "DIR",
                                   .help = "the folder to write"};

/* The folders that this run made, the innermost first. */
static struct made_folder {
    const char *path;
    struct made_folder *next;
} * made_folders;

/* rmdir spares any that holds a file. */
static void remove_empty_folders(void) {
    for (; made_folders; made_folders = made_folders->next) rmdir(made_folders->path);
}

static void remember_folder(const char *path) {
    struct made_folder *made = cli_alloc(1, sizeof *made);
    *made = (struct made_folder){cli_text("%s", path), made_folders};
    if (!made_folders) atexit(remove_empty_folders);
    made_folders = made;
}

static void make_folder(const char *path) {
    char *parents = cli_text("%s/", path);
    for (char *slash = parents; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(parents, 0777) == 0)
            remember_folder(parents);
        else if (errno != EEXIST)
            cli_fail(CLI_SYSTEM_FAILED, "cannot make the folder '%s': %s", parents,
                     strerror(errno));
        *slash = '/';
    }
}

/* Runs a command with the words in `own`, and with each typed option that it takes too. */
static int run_step(const cli_args *args, const cli_command *command, const char *own,
                    const char *path) {
    const cli_use *uses[CLI_MAX_USES];
    const char *words[2 * CLI_MAX_USES] = {"dtphase", cli_text("--output=%s", path)};
    int count = 2;
    for (size_t i = cli_uses(command, uses); i-- > 0;) {
        const cli_option *option = uses[i]->option;
        if (!cli_given(args, option) || (option == &opt_delta && command != &command_verify))
            continue;
        words[count++] = option->kind == CLI_FLAG
                             ? cli_text("--%s", option->name)
                             : cli_text("--%s=%s", option->name, cli_value(args, option));
    }
    for (char *rest = own ? cli_text("%s", own) : NULL; rest;) words[count++] = strsep(&rest, " ");
    int status = cli_run(command, count, words);
    cli_report_as(command_diagram.name, cli_given(args, &opt_quiet));
    return status;
}

/* The best alpha grows like the square root of the block's length. Without a threshold there is no
 * surface. */
static const char *risk_grid(dtp_signal signal, bool has_threshold) {
    if (!has_threshold) return NULL;
    return cli_text("--rho=0:0.01:1 --alpha=lin:0:%g:121", ceil(sqrt(signal.block)) + 2);
}

static bool draw(const cli_args *args, const char *stem, const char *const *tables,
                 const char *ratios) {
    plot_request request = {.ratios = ratios, .width = strtod(PLOT_COLUMN_WIDTH, NULL)};
    return plot_render(plot_make_figure(plot_load(args, tables), &request), stem, formats);
}

static void summarise_check(const char *path) {
    const cli_data *data = cli_read_table(path);
    size_t theory = cli_need_column(data, "rho"), measured = cli_need_column(data, "rho_measured");
    size_t pass = cli_need_column(data, "pass"), passed = 0, count = data->row_count;
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        passed += cli_cell_count(data, i, pass);
        widest = fmax(widest,
                      fabs(cli_cell_real(data, i, measured) / cli_cell_real(data, i, theory) - 1));
    }
    if (passed == count)
        printf("Verified: AMP agrees at %zu of %zu deltas, to %.2f%% or better.\n", passed, count,
               ceil(1e4 * widest) / 100);
    else
        printf("NOT VERIFIED: AMP disagrees at %zu of %zu deltas; see the column 'pass'.\n",
               count - passed, count);
}

static int run(cli_args *args) {
    dtp_signal signal = cli_signal(args);
    dtp_curve_point half;
    cli_require(dtp_curve_at_delta(signal, 0.5, &half));
    const char *folder = cli_value(args, &opt_out),
               *type = opt_format.choice_at(cli_choice(args, &opt_format));
    const char *curve = cli_text("%s/curve.%s", folder, type),
               *risk = cli_text("%s/risk.%s", folder, type);
    const char *check = cli_text("%s/verify.%s", folder, type);
    const char *phase_figure = cli_text("%s/phase", folder),
               *risk_figure = cli_text("%s/risk", folder);
    make_folder(folder);
    cli_output_check(curve);
    cli_output_check(risk);
    plot_check_outputs(phase_figure, formats);
    plot_check_outputs(risk_figure, formats);

    /* The step that can refuse its options comes first, so that a refusal changes nothing. */
    int verdict = run_step(args, &command_verify, NULL, check);
    run_step(args, &command_curve, "--delta=0:0.002:1", curve);
    run_step(args, &command_risk, risk_grid(signal, !isnan(half.alpha)), risk);
    bool is_drawn = draw(args, phase_figure, (const char *[]){curve, check, NULL}, "rho rho_dt");
    is_drawn &= draw(args, risk_figure, (const char *[]){risk, NULL}, "rho");
    if (!is_drawn) cli_warn("no figures were drawn, because " PLOT_NO_GNUPLOT);

    printf("Donoho-Tanner transition for %s signals, at delta = n/N = 0.5:\n"
           "  rho    = k/N = %.14g\n  rho_dt = k/n = %.14g\n",
           cli_value(args, &opt_signal), half.rho, half.rho_dt);
    summarise_check(check);
    printf("Written to %s:\n  tables   curve.%s risk.%s verify.%s\n  scripts  phase.gp risk.gp\n%s",
           folder, type, type, type,
           is_drawn ? "  figures  phase.{pdf,svg,png} risk.{pdf,svg,png}\n" : "");
    cli_flush_stdout();
    return verdict;
}

static const cli_use uses[] = {
    {.option = &opt_out, .fallback = "diagram"},
    {.option = &opt_signal, .fallback = "signed"},
    {.option = &opt_delta, .grid = true, .help = "where to verify the curve (default: as verify)"},
    {.option = &opt_size, .help = "unknowns in each trial, N (default: as verify)"},
    {.option = &opt_trials, .help = "random instances (default: as verify)"},
    {.option = &opt_seed, .help = "key of the random streams (default: as verify)"},
    {.option = &opt_format, .fallback = "dat", .help = "layout of the tables"},
    {.option = &opt_digits, .fallback = "15"},
    {0}};

const cli_command command_diagram = {
    .name = "diagram",
    .summary = "the Donoho-Tanner diagram: computed, verified by AMP and drawn",
    .example = "dtphase diagram --out diagram",
    .groups = {uses},
    .run = run};
