#include "cli/commands.h"
#include "cli/options.h"
#include "cli/plot/kinds.h"
#include "cli/plot/render.h"

#include <string.h>
#include <strings.h>

static const char *const axes[][2] = {
    {"rho", "rho"}, {"rho-dt", "rho_dt"}, {"both", "rho rho_dt"}, {0}};

static const char *axis_at(size_t index) { return axes[index][0]; }

static const cli_option opt_axis = {.name = "axis",
                                    .kind = CLI_TEXT,
                                    .help = "show sparsity as k/N, as k/n, or a panel of each",
                                    .choice_at = axis_at};
static const cli_option opt_x = {.name = "x",
                                 .kind = CLI_TEXT,
                                 .placeholder = "COLUMN",
                                 .help = "draw lines against this column"};
static const cli_option opt_y = {
    .name = "y", .kind = CLI_TEXT, .placeholder = "COLUMN", .help = "draw lines of this column"};
static const cli_option opt_map = {.name = "map", .help = "draw a map even of a coarse grid"};
static const cli_option opt_title = {.name = "title",
                                     .kind = CLI_TEXT,
                                     .placeholder = "TEXT",
                                     .help = "title (default: the settings that the tables share)"};
static const cli_option opt_no_title = {.name = "no-title", .help = "leave the title out"};
static const cli_option opt_labels = {.name = "labels",
                                      .kind = CLI_TEXT,
                                      .placeholder = "A;B;...",
                                      .help = "the tables' names in the key"};
static const cli_option opt_width = {.name = "width",
                                     .kind = CLI_REAL,
                                     .placeholder = "INCHES",
                                     .help = "width in print; text stays 8 pt",
                                     .low = 2.5,
                                     .high = 20,
                                     .hint = "it is in inches"};

static const char *format_of(const char *path) {
    static const char *const formats[] = {"pdf", "svg", "png", "tex"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof formats / sizeof *formats; i++)
        if (strcmp(dot + 1, formats[i]) == 0) return formats[i];
    cli_fail(CLI_BAD_INPUT, "the figure's name, '%s', must end in .pdf, .svg, .png or .tex", path);
}

static int run(cli_args *args) {
    cli_exclude(args, &opt_title, &opt_no_title);
    cli_exclude(args, &opt_map, &opt_x);
    cli_exclude(args, &opt_map, &opt_y);
    const char *path = cli_value(args, &opt_output), *format = format_of(path);
    const char *stem = cli_text("%.*s", (int)(strlen(path) - strlen(format) - 1), path);
    plot_request request = {.ratios = axes[cli_choice(args, &opt_axis)][1],
                            .x = cli_value(args, &opt_x),
                            .y = cli_value(args, &opt_y),
                            .map = cli_given(args, &opt_map),
                            .title =
                                cli_given(args, &opt_no_title) ? "" : cli_value(args, &opt_title),
                            .labels = cli_value(args, &opt_labels),
                            .width = cli_real(args, &opt_width)};
    plot_check_outputs(stem, format);
    const plot_figure *figure = plot_make_figure(plot_load(args, cli_operands(args)), &request);
    if (!plot_render(figure, stem, format))
        cli_fail(CLI_SYSTEM_FAILED, PLOT_NO_GNUPLOT "; only the script '%s.gp' was written", stem);
    return CLI_DONE;
}

static const cli_use uses[] = {
    {.option = &opt_output,
     .required = true,
     .help = "the figure: NAME.pdf, .svg, .png or .tex; NAME.gp is written beside it"},
    {.option = &opt_axis, .fallback = "rho"},
    {.option = &opt_x},
    {.option = &opt_y},
    {.option = &opt_map},
    {.option = &opt_title},
    {.option = &opt_no_title},
    {.option = &opt_labels},
    {.option = &opt_width, .fallback = PLOT_COLUMN_WIDTH},
    {.option = &opt_rho_is},
    {0}};

const cli_command command_plot = {.name = "plot",
                                  .summary =
                                      "the figure that suits some tables, and its gnuplot script",
                                  .example = "dtphase plot curve.dat verify.dat -o phase.pdf",
                                  .operands = "FILE...",
                                  .min_operands = 1,
                                  .max_operands = SIZE_MAX,
                                  .groups = {uses},
                                  .run = run};
