#include "theory/numerics.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_integration.h>
#include <gsl/gsl_min.h>
#include <gsl/gsl_roots.h>
#include <math.h>

enum { MAX_INTERVALS = 64, MAX_STEPS = 300 };

double dtp_integrate(dtp_function f, void *context, double low, double high, double *error) {
    gsl_function function = {f, context};
    gsl_integration_workspace *workspace = gsl_integration_workspace_alloc(MAX_INTERVALS);
    double value = NAN;
    gsl_integration_qag(&function, low, high, 0, 1e-13, MAX_INTERVALS, GSL_INTEG_GAUSS61, workspace,
                        &value, error);
    gsl_integration_workspace_free(workspace);
    return value;
}

/* Keeps from GSL the values that would call its handler, and spares it the two ends. */
typedef struct {
    dtp_function f;
    void *context;
    double ends[2], values[2];
    bool failed;
} guarded;

static double guarded_value(double x, void *context) {
    guarded *g = context;
    double value = x == g->ends[0]   ? g->values[0]
                   : x == g->ends[1] ? g->values[1]
                                     : g->f(x, g->context);
    if (isnan(value)) g->failed = true;
    return isnan(value) ? 0 : fmax(-1e150, fmin(value, 1e150));
}

static dtp_status root_between(guarded g, double absolute, double relative, double *root) {
    double low = g.ends[0], high = g.ends[1];
    bool rises = g.values[0] <= 0 && g.values[1] >= 0, falls = g.values[0] >= 0 && g.values[1] <= 0;
    if (!(low <= high && (rises || falls)))
        return dtp_fail(DTP_ERROR_CONVERGENCE, "no root between %g and %g", low, high);
    gsl_function function = {guarded_value, &g};
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    gsl_root_fsolver_set(solver, &function, low, high);
    bool found = false;
    for (int step = 0; step < MAX_STEPS && !found; step++) {
        gsl_root_fsolver_iterate(solver);
        *root = gsl_root_fsolver_root(solver);
        double width = gsl_root_fsolver_x_upper(solver) - gsl_root_fsolver_x_lower(solver);
        found = width <= absolute + fmax(relative, 2 * GSL_DBL_EPSILON) * fabs(*root);
    }
    gsl_root_fsolver_free(solver);
    if (found && !g.failed) return DTP_OK;
    return dtp_fail(DTP_ERROR_CONVERGENCE, "the root between %g and %g was not found", low, high);
}

dtp_status dtp_find_root(dtp_function f, void *context, double low, double high, double absolute,
                         double relative, double *root) {
    guarded g = {f, context, {low, high}, {f(low, context), f(high, context)}, false};
    return root_between(g, absolute, relative, root);
}

dtp_status dtp_find_falling_root(dtp_function f, void *context, double start, double step,
                                 double low, double high, double absolute, double *root) {
    start = fmax(low, fmin(start, high));
    double value = f(start, context);
    guarded g = {f, context, {start, start}, {value, value}, false};
    bool upward = value > 0;
    int ahead = upward;
    while (upward ? g.values[ahead] > 0 : g.values[ahead] < 0) {
        *root = g.ends[ahead];
        if (*root == (upward ? high : low)) return DTP_OK;
        g.ends[!ahead] = g.ends[ahead];
        g.values[!ahead] = g.values[ahead];
        g.ends[ahead] = upward ? fmin(*root + step, high) : fmax(*root - step, low);
        g.values[ahead] = f(g.ends[ahead], context);
        step *= 2;
    }
    return root_between(g, absolute, 0, root);
}

double dtp_find_minimum(dtp_function f, void *context, double low, double guess, double high,
                        double relative) {
    double at_low = f(low, context), at_guess = f(guess, context), at_high = f(high, context);
    if (!(low < guess && guess < high && at_guess < at_low && at_guess < at_high)) {
        if (at_guess <= at_low && at_guess <= at_high) return guess;
        return at_low <= at_high ? low : high;
    }
    guarded g = {f, context, {low, high}, {at_low, at_high}, false};
    gsl_function function = {guarded_value, &g};
    gsl_min_fminimizer *solver = gsl_min_fminimizer_alloc(gsl_min_fminimizer_brent);
    gsl_min_fminimizer_set_with_values(solver, &function, guess, at_guess, low, at_low, high,
                                       at_high);
    for (int step = 0; step < MAX_STEPS / 3; step++) {
        gsl_min_fminimizer_iterate(solver);
        guess = gsl_min_fminimizer_x_minimum(solver);
        double width = gsl_min_fminimizer_x_upper(solver) - gsl_min_fminimizer_x_lower(solver);
        if (width <= relative * fabs(guess)) break;
    }
    gsl_min_fminimizer_free(solver);
    return guess;
}

void dtp_gauss_legendre(double low, double high, dtp_rule *rule) {
    enum { HALF = DTP_RULE_NODES / 2 };
    /* GSL keeps the positive half of this rule ready-made. */
    gsl_integration_glfixed_table *table = gsl_integration_glfixed_table_alloc(DTP_RULE_NODES);
    double radius = (high - low) / 2, centre = low + radius;
    for (int i = 0; i < HALF; i++) {
        rule->node[i] = centre - radius * table->x[i];
        rule->node[HALF + i] = centre + radius * table->x[i];
        rule->weight[i] = rule->weight[HALF + i] = radius * table->w[i];
    }
    gsl_integration_glfixed_table_free(table);
}
