/* Progress is judged by the error itself. tau swings about, most of all on the fast transforms, so
 * a rule on tau gives up on trials that would recover. */
#include "experiment/stopping.h"

#include <math.h>

/* Squared errors, as multiples of the signal and the noise: the first ends a trial at once, and
 * one that ends otherwise past the second was diverging slowly. */
static const double DIVERGED = 1e12, DIVERGING = 1e4;

/* A gain is a fall of the error to this share of its value at the last gain. */
static const double GAIN = 0.8;
enum { MIN_PATIENCE = 50, GAINS_PER_CAP = 25 };

/* A trial is at a fixed point when tau moves by less than this for so many steps in a row. */
static const double STILL = 1e-6;
enum { STILL_STEPS = 10 };

/* Without noise, success is a relative error under the tolerance. With noise, |xhat - x|^2/n is of
 * order sigma^2 below the transition and of order 1 above it, so a multiple of sigma parts the two.
 * The goal does not depend on k, or the sparsest signals would fail. */
static double squared_goal(const dtp_instance *instance) {
    double tolerance = instance->options.tolerance, sigma = instance->options.model.sigma;
    double measurements = (double)instance->iteration.problem->measurements;
    return fmax(tolerance * tolerance * instance->signal_energy,
                measurements * fmin(sigma, 0.1) / 5);
}

/* The steps to wait for the next gain. An error of 1e-4 is 41 gains away, so a trial that makes
 * fewer than 25 in the cap will not get there. One that was slow so far has longer plateaus. */
static size_t patience(size_t cap, size_t gained_at) {
    size_t steps = cap / GAINS_PER_CAP > gained_at / 2 ? cap / GAINS_PER_CAP : gained_at / 2;
    return steps > MIN_PATIENCE ? steps : MIN_PATIENCE;
}

dtp_outcome dtp_run_to_outcome(dtp_instance *instance, size_t cap) {
    dtp_iteration *it = &instance->iteration;
    double sigma = instance->options.model.sigma;
    double noise_energy = sigma * sigma * (double)it->problem->measurements;
    double goal = squared_goal(instance);
    double energy = instance->signal_energy + noise_energy;
    double mark = it->squared_error, last_tau = 0;
    size_t gained_at = 0, still = 0;
    while (!(it->squared_error <= goal)) {
        bool stalled = still == STILL_STEPS || it->steps - gained_at >= patience(cap, gained_at);
        bool over = stalled || it->steps == cap;
        if (!(it->squared_error <= (over ? DIVERGING : DIVERGED) * energy))
            return DTP_OUTCOME_DIVERGED;
        if (over) return stalled ? DTP_OUTCOME_STALLED : DTP_OUTCOME_CAPPED;
        dtp_iteration_step(it);
        double tau = it->channel.tau;
        still = fabs(tau - last_tau) < STILL * tau ? still + 1 : 0;
        last_tau = tau;
        if (it->squared_error < GAIN * GAIN * mark) {
            mark = it->squared_error;
            gained_at = it->steps;
        }
    }
    return DTP_OUTCOME_SUCCESS;
}
