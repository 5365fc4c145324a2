/* The shaded regions of the delta-rho plane. */
#include "cli/plot/draw.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static plot_layer *add_area(const plot_canvas *canvas, const char *name, const char *colour) {
    return plot_add_layer(
        canvas->panel,
        (plot_layer){.mark = PLOT_AREA,
                     .about = cli_text("The region named \"%s\"", name),
                     .style =
                         colour ? cli_text("fillcolor rgb '%s' fillstyle solid 1 noborder", colour)
                                : NULL,
                     .title = name});
}

static void extend(const plot_canvas *canvas, plot_layer *area, double x, double low, double high) {
    plot_add_point(canvas->panel, area, (plot_point){.x = x, .low = low, .high = high});
}

/* The greatest rho that any method can recover at this delta. The curve (delta_it, rho) ends short
 * of the threshold's last delta, and goes on as a ray, which without noise is exact. */
static double optimal_rho(const plot_group *curve, double delta) {
    const double *limit = plot_values(curve->source, "delta_it"),
                 *rho = plot_values(curve->source, "rho");

    size_t last = curve->count - 1;
    while (last && isnan(limit[curve->rows[last]])) last--;
    last = curve->rows[last];
    if (limit[last] == 0) return INFINITY;
    double found = plot_interpolate(curve, limit, rho, delta);
    return isnan(found) ? rho[last] * delta / limit[last] : found;
}

static void shade(const plot_canvas *canvas, const plot_group *curve) {
    const plot_source *source = curve->source;
    const double *delta = plot_values(source, "delta"), *y = plot_values(source, canvas->y);
    bool is_bayes = plot_values(source, "delta_it");
    const char *kind = cli_recorded(source->record, "kind");
    bool is_strong = kind && strcasecmp(kind, "strong") == 0;
    plot_layer *below = add_area(canvas,
                                 is_bayes    ? "easy"
                                 : is_strong ? "every signal"
                                             : "recovery",
                                 "#d3e6f5");
    plot_layer *between = add_area(canvas, "hard", "#f0bd68");
    plot_layer *above = add_area(canvas,
                                 is_bayes    ? "impossible"
                                 : is_strong ? "not every signal"
                                             : "failure",
                                 NULL);
    plot_layer *limit = plot_add_layer(
        canvas->panel, (plot_layer){.mark = PLOT_LINE,
                                    .about = "The limit of the best method of all, from delta_it",
                                    .style = "linecolor rgb '#8a5a00' linewidth 1",
                                    .is_backdrop = true});

    for (size_t i = 0; i < curve->count; i++) {
        double x = delta[curve->rows[i]], edge = y[curve->rows[i]], top = edge;

        if (is_bayes) {
            double inside = fmax(x, 1e-9); /* k/n has a limit at delta = 0 */
            top = strcmp(canvas->y, "rho") == 0 ? optimal_rho(curve, x)
                                                : optimal_rho(curve, inside) / inside;
            if (isinf(top)) top = strcmp(canvas->y, "rho") == 0 ? 1 : 1 / inside; /* k = N */
            plot_add_point(canvas->panel, limit, (plot_point){.x = x, .y = top});
            extend(canvas, between, x, edge, top);
        }
        extend(canvas, below, x, -(double)INFINITY, edge);
        extend(canvas, above, x, top, INFINITY);
    }
}

/* Past its peak, the inverse curve of a discrete prior doubles back, and has no one side below it.
 */
static bool runs_rightward(const plot_group *curve) {
    const double *delta = plot_values(curve->source, "delta");
    for (size_t i = 1; i < curve->count; i++)
        if (delta[curve->rows[i]] < delta[curve->rows[i - 1]]) return false;
    return curve->count > 1;
}

void plot_shade_phases(const plot_canvas *canvas) {
    const plot_source *curve = NULL, *bayes = NULL;
    size_t curves = 0, bayes_curves = 0;
    for (const plot_source *source = canvas->sources; source; source = source->next) {
        bool is_ours = source->record || !source->name;
        if (source->kind->role != PLOT_CURVE || !is_ours || plot_values(source, "target")) continue;
        curve = source;
        curves++;
        if (!plot_values(source, "delta_it")) continue;
        bayes = source;
        bayes_curves++;
    }
    const plot_source *chosen = bayes_curves == 1 ? bayes : curves == 1 ? curve : NULL;
    const plot_group *group = chosen ? plot_lines_of(canvas->x, chosen) : NULL;
    if (group && !group->next && runs_rightward(group)) shade(canvas, group);
}
