/* Vector AMP (Rangan, Schniter and Fletcher): a linear MMSE step and the denoiser take turns, each
 * with an Onsager correction. Row i of A has norm s_i, and the rows are orthogonal. */
#include "core/simd.h"
#include "solver/iteration.h"

enum { VARIANCE_STEPS = 3 };

/* The error v of p, by maximum likelihood from c = y - A p, whose entries are N(0, v s^2 +
 * sigma^2). Each (c^2 - sigma^2)/s^2 estimates v, and they are weighted by their precision at the
 * last v. */
DTP_FAST static double refined_variance(const double *c, const double *s, size_t count,
                                        double noise, double v) {
    double sum = 0, weights = 0;
#pragma omp simd reduction(+ : sum, weights)
    for (size_t i = 0; i < count; i++) {
        double square = s[i] * s[i], gain = square > 0 ? v / (v * square + noise) : 0;
        sum += gain * gain * square * (c[i] * c[i] - noise);
        weights += gain * gain * square * square;
    }
    return weights > 0 ? sum / weights : v;
}

/* Applies the filter v/(v s^2 + sigma^2) to c, and returns the trace of the step's Jacobian. */
DTP_FAST static double filter(double *c, const double *s, size_t count, double noise, double v) {
    double trace = 0;
#pragma omp simd reduction(+ : trace)
    for (size_t i = 0; i < count; i++) {
        double square = s[i] * s[i], gain = square > 0 ? v / (v * square + noise) : 0;
        c[i] *= gain;
        trace += gain * square;
    }
    return trace;
}

static double linear_step(dtp_iteration *it) {
    const dtp_problem *problem = it->problem;
    size_t count = problem->measurements;
    double noise = it->options->model.sigma * it->options->model.sigma;
    problem->pass(problem->self, &(dtp_pass){.x = it->p, .r = it->r, .forward = true});
    /* Far below the noise v cannot be seen, and the step no longer depends on it. */
    double least = 1e-9 * noise + DTP_MIN_TAU * DTP_MIN_TAU;
    double v = it->steps ? it->variance : 1 + noise;
    for (int step = 0; step < (noise > 0 ? VARIANCE_STEPS : 1); step++)
        v = fmax(refined_variance(it->r, problem->row_norms, count, noise, v), least);
    it->variance = v;
    double share = filter(it->r, problem->row_norms, count, noise, v) / (double)problem->size;
    problem->pass(problem->self,
                  &(dtp_pass){.x = it->p, .r = it->r, .u = it->u, .gain = 1 / share});
    return sqrt(v * fmax(1 / share - 1, 0));
}

/* p = (x - a u)/(1 - a), with a the mean of eta'. Near a = 1 that would only magnify rounding. */
DTP_FAST static void correct(dtp_iteration *it, double divergence) {
    size_t size = it->problem->size;
    double a = fmin(divergence / (double)size, 0.999), reach = a / (1 - a);
    double damping = it->options->damping, *p = it->p;
    const double *x = it->x, *u = it->u;
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        p[i] = (1 - damping) * p[i] + damping * (x[i] + reach * (x[i] - u[i]));
}

static dtp_status check(const dtp_amp_options *options) {
    if (options->model.denoiser == &dtp_denoiser_identity)
        return dtp_fail(DTP_ERROR_DOMAIN,
                        "vamp divides by 1 - eta', which is 0 for denoiser identity");
    if (options->model.tuning == DTP_TUNING_LAMBDA)
        return dtp_fail(DTP_ERROR_DOMAIN,
                        "vamp's fixed point is not the LASSO's, so it takes alpha and not lambda");
    return DTP_OK;
}

const dtp_algorithm dtp_algorithm_vamp = {.name = "vamp",
                                          .needs_orthogonal_rows = true,
                                          .check = check,
                                          .linear_step = linear_step,
                                          .correct = correct};
