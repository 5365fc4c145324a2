/* The soft-threshold risk and the weak (Donoho-Tanner) curves. delta = n/N and rho = k/N. */
#ifndef DTPHASE_CURVE_H
#define DTPHASE_CURVE_H

#include <dtphase/model.h>

DTP_BEGIN_DECLS

#define DTP_MAX_ALPHA 1e6

typedef struct {
    double rho;
    double alpha; /* threshold / tau; NaN for a class with no threshold */
    double risk;  /* M(rho, alpha) */
    double error; /* bound on the absolute error of `risk` */
} dtp_risk_point;

typedef struct {
    double delta;
    double rho;
    double rho_dt; /* k/n = rho/delta, or its limit at delta = 0 */
    double alpha;  /* the best alpha; NaN where the curve has none */
    double error;  /* bound on the absolute error of the computed one of rho and delta */
} dtp_curve_point;

/* M(rho, alpha): the worst signal's mean squared error over tau^2. */
DTP_API dtp_status dtp_risk(dtp_signal signal, double rho, double alpha, dtp_risk_point *point);

/* M at every pair, with one quadrature for each alpha: points[i * alphas + j] is at rho[i] and
 * alpha[j]. */
DTP_API dtp_status dtp_risk_grid(dtp_signal signal, const double *rho, size_t rhos,
                                 const double *alpha, size_t alphas, dtp_risk_point *points);

/* The minimum of M(rho, alpha) over alpha. */
DTP_API dtp_status dtp_risk_minimum(dtp_signal signal, double rho, dtp_risk_point *point);

/* The weak curve, min over alpha of M(rho, alpha) = delta, solved for rho or for delta. */
DTP_API dtp_status dtp_curve_at_delta(dtp_signal signal, double delta, dtp_curve_point *point);
DTP_API dtp_status dtp_curve_at_rho(dtp_signal signal, double rho, dtp_curve_point *point);

DTP_END_DECLS
#endif
