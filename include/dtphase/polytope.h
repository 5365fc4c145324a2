/* What the angles of the cross-polytope and the simplex say about l1 minimisation with Gaussian
 * measurements. */
#ifndef DTPHASE_POLYTOPE_H
#define DTPHASE_POLYTOPE_H

#include <dtphase/curve.h>

DTP_BEGIN_DECLS

/* The strong curve of "signed" or "nonneg" signals, below which one matrix recovers every support
 * at once. `alpha` is NaN. delta = 0 and 1 give the limits, and a rho above the limit at delta = 1
 * is refused. */
DTP_API dtp_status dtp_strong_curve_at_delta(dtp_signal signal, double delta,
                                             dtp_curve_point *point);
DTP_API dtp_status dtp_strong_curve_at_rho(dtp_signal signal, double rho, dtp_curve_point *point);

DTP_END_DECLS
#endif
