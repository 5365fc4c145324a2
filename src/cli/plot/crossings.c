/* A transition in a figure that is not the delta-rho plane. */
#include "cli/plot/draw.h"
#include "cli/plot/theory.h"

#include <string.h>

static plot_layer *add_reference(plot_canvas *canvas, const plot_group *curve, plot_mark mark,
                                 const char *from, const char *to) {
    return plot_add_layer(
        canvas->panel,
        (plot_layer){.mark = mark,
                     .about = plot_group_origin(curve, from, to),
                     .style = cli_text(PLOT_DARK_LINE " %s", plot_dashes(++canvas->references)),
                     .title = plot_group_title(curve),
                     .is_backdrop = !curve->source->name && mark == PLOT_RULES});
}

/* The curve's `to` at the `from` that the line holds. */
static double meeting(const plot_group *curve, const plot_group *line, const char *from,
                      const char *to) {
    const plot_source *source = curve->source;
    return plot_interpolate(curve, plot_values(source, from), plot_values(source, to),
                            plot_held(line, from));
}

void plot_draw_crossings(plot_canvas *canvas, const plot_source *transition) {
    const char *across = strcmp(canvas->x, "delta") == 0 ? "rho" : "delta";
    bool is_halfway = plot_values(transition, "rho50") && strcmp(canvas->y, "probability") == 0;
    for (const plot_group *curve = plot_lines_of(across, transition); curve; curve = curve->next) {
        plot_layer *layer =
            add_reference(canvas, curve, is_halfway ? PLOT_CROSSES : PLOT_RULES, across, canvas->x);
        if (is_halfway) {
            layer->style = PLOT_DARK_LINE " pointtype 1";
            layer->title = transition->label;
        }
        for (const plot_source *source = canvas->sources; source; source = source->next) {
            if (plot_is_transition(source) || !plot_values(source, canvas->x) ||
                !plot_belongs_with(transition, source))
                continue;
            for (const plot_group *line = plot_lines_of(canvas->x, source); line; line = line->next)
                plot_add_point(
                    canvas->panel, layer,
                    (plot_point){.x = meeting(curve, line, across, canvas->x), .y = 0.5});
        }
    }
}

void plot_draw_limits(plot_canvas *canvas, const plot_source *transition) {
    const plot_group *curve = plot_lines_of("delta", transition);
    plot_layer *layer = add_reference(canvas, curve, PLOT_LINE, "delta", canvas->y);
    for (const plot_source *source = canvas->sources; source; source = source->next) {
        const double *size = plot_values(source, "size");
        if (!size || !plot_belongs_with(transition, source)) continue;
        for (const plot_group *line = plot_lines_of("size", source); line; line = line->next) {
            double y = meeting(curve, line, "delta", canvas->y);
            plot_add_point(canvas->panel, layer,
                           (plot_point){.x = size[line->rows[0]], .y = y, .starts_line = true});
            plot_add_point(canvas->panel, layer,
                           (plot_point){.x = size[line->rows[line->count - 1]], .y = y});
        }
    }
}
