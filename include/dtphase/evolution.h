/* State evolution: AMP's error on large Gaussian matrices, step by step and in the end. */
#ifndef DTPHASE_EVOLUTION_H
#define DTPHASE_EVOLUTION_H

#include <dtphase/curve.h>

DTP_BEGIN_DECLS

/* The least delta, and the least rho other than 0. */
#define DTP_MIN_DELTA 1e-12
#define DTP_MIN_RHO 1e-30

/* A copy of the model with DTP_TUNING_CURVE or DTP_TUNING_BEST turned into DTP_TUNING_ALPHA. Other
 * models are copied as they are. */
DTP_API dtp_status dtp_model_tune(const dtp_model *model, double delta, double rho,
                                  dtp_model *tuned);

/* The trajectory from x = 0. Both arrays have iterations + 1 places, and place t is the state after
 * t steps: the error mse[t], and the variance tau2[t] = sigma^2 + mse[t]/delta of the noise that
 * the next step sees. */
DTP_API dtp_status dtp_evolve(const dtp_model *model, double delta, double rho, size_t iterations,
                              double *tau2, double *mse);

/* Where that trajectory ends. Exact recovery is 0 and divergence is infinity. */
typedef struct {
    double delta, rho, sigma;
    double alpha, lambda; /* NaN without a threshold; lambda is NaN after divergence */
    double tau2, mse;
    double mse_optimal; /* the least that any method reaches; NaN unless the denoiser is "mmse" */
} dtp_fixed_point;

DTP_END_DECLS
#endif
