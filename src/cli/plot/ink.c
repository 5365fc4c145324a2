#include "cli/plot/ink.h"
#include "cli/plot/text.h"
#include "cli/report.h"

#include <math.h>

enum { CELLS = PLOT_INK_CELLS };

static int cell_of(double share) { return (int)fmax(0, fmin(CELLS - 1, share * CELLS)); }

void plot_ink_box(plot_ink *used, plot_pair from, plot_pair to) {
    if (to.x < 0 || from.x > 1 || to.y < 0 || from.y > 1) return;
    for (int i = cell_of(from.x); i <= cell_of(to.x); i++)
        for (int j = cell_of(from.y); j <= cell_of(to.y); j++) used->at[i][j] = true;
}

static void ink_line(plot_ink *used, plot_pair from, plot_pair to) {
    int steps = 1 + 2 * cell_of(hypot(to.x - from.x, to.y - from.y));
    for (int i = 1; i <= steps; i++) {
        plot_pair at = {from.x + (to.x - from.x) * i / steps, from.y + (to.y - from.y) * i / steps};
        plot_ink_box(used, at, at);
    }
}

static plot_pair place(const plot_panel *panel, double x, double y) {
    return (plot_pair){plot_share(&panel->x, x), fmax(-1, fmin(2, plot_share(&panel->y, y)))};
}

static void ink_layer(plot_ink *used, const plot_panel *panel, const plot_layer *layer) {
    for (const plot_point *p = layer->points; p < layer->points + layer->count; p++) {
        const plot_point *before = p->starts_line ? p : p - 1;
        plot_pair at = place(panel, p->x, p->y), low = place(panel, p->x, p->low);
        plot_pair high = place(panel, p->x, p->high);
        if (layer->mark == PLOT_CELLS) {
            /* Text may go on the palest cells. */
            if (p->y > 0) plot_ink_box(used, low, place(panel, p->right, p->high));
        } else if (layer->mark == PLOT_AREA) {
            ink_line(used, place(panel, before->x, before->low), low);
            ink_line(used, place(panel, before->x, before->high), high);
            if (p->starts_line || p + 1 == layer->points + layer->count)
                plot_ink_box(used, low, high);
        } else if (layer->mark == PLOT_RULES) {
            plot_ink_box(used, (plot_pair){at.x, 0}, (plot_pair){at.x, 1});
        } else if (plot_is_joined(layer->mark)) {
            ink_line(used, place(panel, before->x, before->y), at);
        } else {
            plot_ink_box(used, (plot_pair){at.x - 0.01, at.y - 0.01},
                         (plot_pair){at.x + 0.01, at.y + 0.01});
            if (layer->mark == PLOT_BARS) ink_line(used, low, high);
            if (layer->mark == PLOT_STEMS) ink_line(used, place(panel, p->x, 0), at);
        }
    }
}

double plot_clearance(const plot_ink *used, plot_pair centre, plot_pair size) {
    double least = fmin(fmin(centre.x, 1 - centre.x) * used->size.x - size.x / 2,
                        fmin(centre.y, 1 - centre.y) * used->size.y - size.y / 2);
    for (int i = 0; i < CELLS && least >= 0; i++) {
        double across = fabs((i + 0.5) / CELLS - centre.x) * used->size.x - size.x / 2;
        for (int j = 0; j < CELLS && across < least; j++) {
            if (!used->at[i][j]) continue;
            double up = fabs((j + 0.5) / CELLS - centre.y) * used->size.y - size.y / 2;
            least = fmin(least, fmax(across, up));
        }
    }
    return least;
}

/* Finds the most open spot in the area for its title, and returns whether the title fits there. */
static bool name_area(const plot_ink *used, const plot_panel *panel, plot_layer *area) {
    plot_pair size = {plot_text_width(area->title) * PLOT_EM, 0.8 * PLOT_EM};
    double best = 0, last_x = -1, tallest = 0;
    for (const plot_point *p = area->points; p < area->points + area->count; p++) {
        plot_pair low = place(panel, p->x, p->low), high = place(panel, p->x, p->high);
        if (fabs(low.x - last_x) < 1.0 / CELLS) continue;
        last_x = low.x;
        tallest = fmax(tallest, fmin(high.y, 1) - fmax(low.y, 0));
        for (int j = cell_of(low.y) + 1; j < cell_of(high.y); j++) {
            plot_pair centre = {low.x, (j + 0.5) / CELLS};
            double room = plot_clearance(used, centre, size);
            if (room <= best) continue;
            best = room;
            area->name_at = centre;
        }
    }
    if (tallest < 1e-3) area->count = 0; /* it is outside the panel */
    return best > 0;
}

void plot_name_areas(const plot_ink *used, const plot_panel *panel) {
    for (plot_layer *layer = panel->layers; layer; layer = layer->next)
        if (layer->mark == PLOT_AREA && layer->title)
            layer->is_named |= name_area(used, panel, layer);
}

static bool is_under(const plot_panel *panel, const plot_point *p, plot_pair centre,
                     plot_pair reach) {
    plot_pair at = place(panel, p->x, p->y);
    return fabs(at.x - centre.x) < reach.x && fabs(at.y - centre.y) < reach.y;
}

/* The gap is cut by dropping points, so the label goes only where they are close together. Beyond
 * `ample` room, the spot nearest the middle of the panel is preferred. */
static void name_contour(const plot_ink *used, const plot_panel *panel, plot_layer *contour,
                         plot_ink *labels) {
    const double ample = 0.04, em = PLOT_SMALL_TEXT * PLOT_EM;
    plot_pair size = {plot_text_width(contour->title) * em, 0.8 * em};
    plot_pair reach = {(size.x + 0.2 * em) / 2 / used->size.x,
                       (size.y + 0.3 * em) / 2 / used->size.y};
    double best = -INFINITY;
    plot_point *points = contour->points;
    for (size_t i = 1; i + 1 < contour->count; i++) {
        plot_pair at = place(panel, points[i].x, points[i].y);
        if (!is_under(panel, &points[i - 1], at, reach) ||
            !is_under(panel, &points[i + 1], at, reach))
            continue;
        double room = plot_clearance(used, at, size);
        double merit = fmin(room, ample) - 0.01 * hypot(at.x - 0.5, at.y - 0.5);
        if (room < 0.003 || merit <= best) continue;
        best = merit;
        contour->name_at = at;
        contour->is_named = true;
    }
    if (!contour->is_named) return;
    plot_pair at = contour->name_at;
    plot_ink_box(labels, (plot_pair){at.x - reach.x, at.y - reach.y},
                 (plot_pair){at.x + reach.x, at.y + reach.y});
    size_t count = contour->count;
    contour->count = 0;
    for (size_t i = 0; i < count; i++)
        plot_add_point(panel, contour,
                       is_under(panel, &points[i], at, reach) ? (plot_point){.x = NAN} : points[i]);
}

/* The edges of bands lie under the contours, so they go when a contour is left out. */
static void ink_all_but(plot_ink *used, const plot_panel *panel, const plot_layer *left_out) {
    for (const plot_layer *layer = panel->layers; layer; layer = layer->next)
        if (layer != left_out && !(left_out && layer->mark == PLOT_BAND))
            ink_layer(used, panel, layer);
}

plot_ink *plot_name_contours(const plot_panel *panel, plot_pair size) {
    plot_ink *labels = cli_alloc(1, sizeof *labels);
    labels->size = size;
    size_t tries = 2 * PLOT_MAX_LEVELS;
    for (plot_layer *layer = panel->layers; layer && tries; layer = layer->next) {
        if (layer->mark != PLOT_CONTOUR) continue;
        plot_ink used = *labels;
        ink_all_but(&used, panel, layer);
        name_contour(&used, panel, layer, labels);
        tries--;
    }
    ink_all_but(labels, panel, NULL);
    return labels;
}
