/* Lines and points. */
#include "cli/plot/draw.h"
#include "cli/plot/text.h"
#include "cli/plot/theory.h"

#include <math.h>
#include <string.h>

enum { MOST_MARKERS = 40, LOGISTIC_POINTS = 100 };

plot_canvas plot_start_panel(plot_figure *figure, const plot_source *sources,
                             const plot_source *source, const char *x, const char *y) {
    plot_panel *panel = plot_add_panel(figure, plot_axis_for(source, x), plot_axis_for(source, y));
    return (plot_canvas){.panel = panel, .sources = sources, .x = x, .y = y};
}

/* A column that varies but is no input follows from the last one, as delta does from rho in an
 * inverse curve. */
plot_group *plot_lines_of(const char *column, const plot_source *source) {
    bool follows = !plot_is_constant(source, column) && source->input_count &&
                   plot_levels(source, column) == 1;
    return plot_groups(source, follows ? source->inputs[source->input_count - 1].name : column,
                       NULL);
}

static const double *beside(const plot_canvas *canvas, const plot_group *group,
                            const char *suffix) {
    return plot_values(group->source, cli_text("%s%s", canvas->y, suffix));
}

/* Draws every `stride`th row of the column Y + `suffix`. */
static void draw(const plot_canvas *canvas, const plot_group *group, const char *suffix,
                 plot_layer look, size_t stride) {
    const double *x = plot_values(group->source, canvas->x), *y = beside(canvas, group, suffix);
    const double *low = beside(canvas, group, "_low"), *high = beside(canvas, group, "_high");
    if (!y) return;
    if (look.mark == PLOT_POINTS && low && high) look.mark = PLOT_BARS;
    look.about = plot_group_origin(group, canvas->x, cli_text("%s%s", canvas->y, suffix));
    look.is_backdrop = !group->source->name;
    plot_layer *layer = plot_add_layer(canvas->panel, look);
    for (size_t i = 0; i < group->count; i += stride) {
        size_t row = group->rows[i];
        plot_point point = {.x = x[row], .y = y[row]};
        if (look.mark == PLOT_BARS)
            point = (plot_point){.x = x[row], .y = y[row], .low = low[row], .high = high[row]};
        plot_add_point(canvas->panel, layer, point);
    }
}

static plot_layer look(plot_mark mark, const char *style, const char *title) {
    return (plot_layer){.mark = mark, .style = style, .title = title};
}

static bool is_computed(const plot_source *source) {
    return source->kind->role == PLOT_CURVE || source->kind->role == PLOT_THEORY;
}

/* A table's own prediction is not drawn over the same one from another table. */
static void draw_prediction(const plot_canvas *canvas, const plot_group *group) {
    for (const plot_source *other = canvas->sources; other; other = other->next)
        if (other == group->source->theory ||
            (is_computed(other) && plot_same_model(other, group->source)))
            return;
    const char *title =
        group->source->kind->role == PLOT_TRIALS ? "state evolution" : "curve checked";
    draw(canvas, group, "_predicted", look(PLOT_LINE, PLOT_DARK_LINE, title), 1);
}

static void draw_computed(plot_canvas *canvas, const plot_group *group) {
    const char *title = plot_group_title(group);
    bool is_dark = canvas->map || !group->source->name;
    size_t index = is_dark ? canvas->references++ : canvas->lines++;
    const char *style =
        is_dark ? cli_text("%s %s", PLOT_DARK_LINE, plot_dashes(index)) : plot_line_style(index);
    if (group->count == 1)
        draw(canvas, group, "", look(PLOT_POINTS, plot_point_style(index, index), title), 1);
    else
        draw(canvas, group, "", look(PLOT_LINE, style, title), 1);
    draw(canvas, group, "_optimal",
         look(PLOT_LINE, cli_text("%s linewidth 1.4 dashtype (2,4)", plot_colour(index)),
              group->next ? NULL : "optimum"),
         1);
}

static bool draw_logistic(const plot_canvas *canvas, const plot_group *group, size_t index) {
    if (!plot_same_quantity(canvas->x, "rho") || strcmp(canvas->y, "probability") != 0)
        return false;
    dtp_fit fit = plot_fit_counts(group);
    if (fit.status != DTP_FIT_OK) return false;
    plot_layer fitted = look(
        PLOT_LINE, cli_text("%s linewidth 1.6 %s", plot_colour(index), plot_dashes(index)), NULL);
    fitted.about = "The logistic curve that fits those counts best";
    plot_layer *layer = plot_add_layer(canvas->panel, fitted);
    const double *rho = plot_values(group->source, "rho");
    double first = rho[group->rows[0]], last = rho[group->rows[group->count - 1]];
    double unit =
        strcmp(canvas->x, "rho") == 0 ? 1 : plot_values(group->source, "delta")[group->rows[0]];
    /* Across the width, the odds fall from 9 to 1/9. */
    for (int i = 0; i <= LOGISTIC_POINTS; i++) {
        double at = first + (last - first) * i / LOGISTIC_POINTS;
        plot_add_point(
            canvas->panel, layer,
            (plot_point){.x = at / unit, .y = 1 / (1 + pow(81, (at - fit.rho50) / fit.width))});
    }
    return true;
}

/* Whether a few slow or diverging trials have carried the mean far above the typical one. */
static bool leaves_median(const plot_canvas *canvas, const plot_group *group) {
    const double *mean = beside(canvas, group, ""), *median = beside(canvas, group, "_median");
    for (size_t i = 0; median && i < group->count; i++)
        if (mean[group->rows[i]] > 10 * median[group->rows[i]]) return true;
    return false;
}

/* Markers that would overlap are thinned out, and a thin line then carries every value. */
static void draw_measured(plot_canvas *canvas, const plot_group *group) {
    size_t index = canvas->points++, stride = (group->count + MOST_MARKERS - 1) / MOST_MARKERS;
    plot_role role = group->source->kind->role;
    bool is_fitted = role == PLOT_COUNTS && draw_logistic(canvas, group, index);
    if (is_fitted || role == PLOT_ESTIMATES)
        stride = 1;
    else
        draw(canvas, group, "",
             look(PLOT_LINE, cli_text("%s linewidth 0.8", plot_colour(index)), NULL), 1);
    draw(canvas, group, "",
         look(PLOT_POINTS, plot_point_style(index, index + canvas->first_point_colour),
              plot_group_title(group)),
         stride);
    if (leaves_median(canvas, group))
        draw(canvas, group, "_median",
             look(PLOT_LINE, cli_text("%s linewidth 2 dashtype (4,3)", plot_colour(index)),
                  plot_join(plot_group_title(group), "median")),
             1);
    draw_prediction(canvas, group);
    draw(canvas, group, "_failed",
         look(PLOT_CROSSES, "linecolor rgb '#000000' linewidth 2 pointtype 2", "fails the check"),
         1);
}

/* Single trials are a pale bundle, behind whatever else is drawn. */
static void draw_trials(plot_canvas *canvas, const plot_source *source) {
    const plot_group *groups = plot_lines_of(canvas->x, source);
    plot_layer bundle =
        look(PLOT_BUNDLE, cli_text("%s linewidth 0.7", plot_pale_colour(canvas->bundles++)),
             source->label);
    bundle.about = plot_group_origin(groups, canvas->x, canvas->y);
    plot_layer *layer = plot_add_layer(canvas->panel, bundle);
    const double *x = plot_values(source, canvas->x), *y = plot_values(source, canvas->y);
    for (const plot_group *group = groups; group; group = group->next)
        for (size_t i = 0; i < group->count; i++)
            plot_add_point(canvas->panel, layer,
                           (plot_point){.x = x[group->rows[i]],
                                        .y = y[group->rows[i]],
                                        .starts_line = i == 0});
}

void plot_draw_series(plot_canvas *canvas, const plot_source *source) {
    if (source->kind->role == PLOT_TRIALS && plot_values(source, "trial")) {
        draw_trials(canvas, source);
        return;
    }
    size_t count = 0;
    for (plot_group *group = plot_lines_of(canvas->x, source); group; group = group->next) {
        /* A map of one size takes only the lines of that size, and its title says which. */
        if (canvas->map && plot_levels(canvas->map->source, "size") > 1 &&
            plot_levels(source, "size") > 1) {
            if (plot_held(group, "size") != plot_held(canvas->map, "size")) continue;
            if (source->input_count == 2) group->label = "";
        }
        if (++count > PLOT_MAX_KEY)
            cli_fail(CLI_BAD_INPUT,
                     "%s holds more than %d lines, too many to tell apart; use fewer settings, or "
                     "another --x",
                     source->name, PLOT_MAX_KEY);
        if (source->kind->role == PLOT_VECTOR)
            draw(canvas, group, "",
                 look(PLOT_STEMS, cli_text("%s linewidth 1.2", plot_colour(canvas->lines++)),
                      source->label),
                 1);
        else
            (is_computed(source) ? draw_computed : draw_measured)(canvas, group);
    }
}
