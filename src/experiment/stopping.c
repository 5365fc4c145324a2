#include "experiment/stopping.h"

#include <math.h>

/* The error has diverged at this multiple of the signal and the noise, in squared norm. */
static const double DIVERGED = 1e12;

/* A trial has stalled when its best tau gains less than this in a tenth of the cap. */
static const double LEAST_GAIN = 0.9;
enum { MIN_WINDOW = 50 };

/* It is at a fixed point when tau moves by less than this for so many steps in a row. */
static const double STILL = 1e-6;
enum { STILL_STEPS = 10 };

/* Without noise, success is a relative error under the tolerance. Noise puts that out of reach, so
 * an error under 10 |sigma w| counts too, if it is also under a tenth of the signal. */
static double squared_goal(const dtp_instance *instance, double noise_energy) {
    double tolerance = instance->options.tolerance, energy = instance->signal_energy;
    return fmax(tolerance * tolerance * energy, fmin(100 * noise_energy, energy / 100));
}

dtp_outcome dtp_run_to_outcome(dtp_instance *instance, size_t cap) {
    dtp_iteration *it = &instance->iteration;
    double sigma = instance->options.model.sigma;
    double noise_energy = sigma * sigma * (double)it->problem->measurements;
    double goal = squared_goal(instance, noise_energy);
    size_t window = cap / 10 > MIN_WINDOW ? cap / 10 : MIN_WINDOW, gained_at = 0, still = 0;
    double mark = INFINITY, last_tau = 0;
    while (!(it->squared_error <= goal)) {
        if (!(it->squared_error <= DIVERGED * (instance->signal_energy + noise_energy)))
            return DTP_OUTCOME_DIVERGED;
        if (still == STILL_STEPS || it->steps - gained_at >= window) return DTP_OUTCOME_STALLED;
        if (it->steps == cap) return DTP_OUTCOME_CAPPED;
        dtp_iteration_step(it);
        double tau = it->channel.tau;
        still = fabs(tau - last_tau) < STILL * tau ? still + 1 : 0;
        last_tau = tau;
        if (tau < LEAST_GAIN * mark) {
            mark = tau;
            gained_at = it->steps;
        }
    }
    return DTP_OUTCOME_SUCCESS;
}
