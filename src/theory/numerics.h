/* GSL's quadrature, minimiser and root finder. GSL's error handler is one global that aborts by
 * default, so the library leaves it alone and these wrappers keep clear of it. */
#ifndef DTP_THEORY_NUMERICS_H
#define DTP_THEORY_NUMERICS_H

#include <dtphase/core.h>

typedef double (*dtp_function)(double x, void *context);

/* Adaptive Gauss-Kronrod quadrature to 1e-13 relative. GSL calls its handler if it cannot get
 * there, so `f` must be smooth, of one sign and accurate to a few units in the last place. */
double dtp_integrate(dtp_function f, void *context, double low, double high, double *error);

/* A root of `f` in [low, high] by Brent's method, within absolute + relative |root|. Fails if the
 * ends have the same sign or `f` is NaN; infinite values are fine. */
dtp_status dtp_find_root(dtp_function f, void *context, double low, double high, double absolute,
                         double relative, double *root);

/* The root of a falling `f`, bracketed by steps from `start` that begin at `step` and double. It
 * is `low` or `high` itself if `f` keeps its sign that far. */
dtp_status dtp_find_falling_root(dtp_function f, void *context, double start, double step,
                                 double low, double high, double absolute, double *root);

/* A minimum of a finite `f` in [low, high] by Brent's method, to `relative` (1e-7 at best). If
 * f(guess) is not below both ends, as when `f` is flat to rounding, it is the best of the three. */
double dtp_find_minimum(dtp_function f, void *context, double low, double guess, double high,
                        double relative);

/* The Gauss-Legendre rule on [low, high], for smooth integrands that are evaluated in bulk. */
enum { DTP_RULE_NODES = 64 };
typedef struct {
    double node[DTP_RULE_NODES], weight[DTP_RULE_NODES];
} dtp_rule;

void dtp_gauss_legendre(double low, double high, dtp_rule *rule);

#endif
