/* The divergence of any denoiser, which is what AMP's Onsager term needs. */
#ifndef DTPHASE_PROBE_H
#define DTPHASE_PROBE_H

#include <dtphase/model.h>

DTP_BEGIN_DECLS

/* Sets x = eta(u), and estimates the sum of d eta_i / d u_i from one more call, at u + h z, with z
 * random signs and h = tau/100, or 64 units of rounding in u_i if that is more. */
DTP_API dtp_status dtp_divergence_probe(dtp_denoise_function eta, void *context, const double *u,
                                        size_t size, double tau, uint64_t seed, double *x,
                                        double *divergence);

DTP_END_DECLS
#endif
