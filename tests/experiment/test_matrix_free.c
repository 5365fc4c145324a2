/* The matrix-free Gaussian operator against stored Gaussian matrices. */
#include "simulate.h"

#include <gsl/gsl_sort.h>

typedef struct {
    dtp_shape shape;
    double sigma;
    size_t iterations, trials;
    const char *algorithm;
} scenario;

static const scenario scenarios[] = {
    {{20, 10, 3}, 0, 6, 20000, "amp"},      /* a few rows revealed */
    {{20, 10, 3}, 0, 24, 20000, "amp"},     /* through saturation */
    {{24, 12, 3}, 0.2, 24, 20000, "amp"},   /* the same with noise */
    {{6, 20, 3}, 0.1, 12, 20000, "amp"},    /* V spans everything before G is full */
    {{100, 60, 20}, 0.05, 80, 3000, "amp"}, /* the other rows revealed at once */
    {{200, 100, 60}, 0, 500, 1000, "amp"},  /* above the curve, where the iterates converge */
    {{20, 10, 3}, 0.1, 9, 10000, "ista"},
};

static double *errors_at(const dtp_amp_step *steps, const scenario *s, size_t t) {
    double *errors = calloc(s->trials, sizeof *errors);
    for (size_t i = 0; i < s->trials; i++) errors[i] = steps[i * (s->iterations + 1) + t].mse;
    gsl_sort(errors, 1, s->trials);
    return errors;
}

/* The two-sample Kolmogorov-Smirnov statistic, scaled. Equal laws pass 2.7 once in a million. */
static double distance(const dtp_amp_step *one, const dtp_amp_step *other, const scenario *s,
                       size_t t) {
    double *a = errors_at(one, s, t), *b = errors_at(other, s, t), gap = 0;
    for (size_t i = 0, j = 0; i < s->trials && j < s->trials;) {
        double next = fmin(a[i], b[j]);
        while (i < s->trials && a[i] <= next) i++;
        while (j < s->trials && b[j] <= next) j++;
        gap = fmax(gap, fabs((double)i - (double)j));
    }
    free(a);
    free(b);
    return gap / sqrt(2 * (double)s->trials);
}

static dtp_amp_step *run(const scenario *s, const char *matrix, uint64_t seed) {
    dtp_amp_options options =
        options_named(matrix, s->algorithm, model_named(NULL, NULL, NULL, s->sigma));
    options.seed = seed;
    return traced(&options, s->shape, s->iterations, s->trials);
}

/* 28 comparisons in all: a false alarm once in 35,000 runs. */
START_TEST(errors_have_the_same_law)
{
    const scenario *s = &scenarios[_i];
    dtp_amp_step *lazy = run(s, "gaussian", 1), *dense = run(s, "gaussian-dense", 2);
    const size_t times[] = {1, 3, s->iterations / 2, s->iterations};
    for (size_t i = 0; i < 4; i++) ck_assert_double_lt(distance(lazy, dense, s, times[i]), 2.7);
    free(lazy);
    free(dense);
}
END_TEST

START_TEST(the_comparison_sees_a_slightly_wrong_ensemble)
{
    const scenario *s = &scenarios[0];
    dtp_amp_step *lazy = run(s, "gaussian", 1), *wrong = run(s, "shifted:0.4", 2);
    ck_assert_double_gt(distance(lazy, wrong, s, s->iterations), 2.7);
    free(lazy);
    free(wrong);
}
END_TEST

/* Here no row is ever revealed in bulk, so V must stay orthonormal for all 500 steps. The means
 * agree within 5 standard errors, which fails about once in 10,000 with 12 trials a side. */
START_TEST(five_hundred_steps_above_the_curve_stay_exact)
{
    dtp_shape shape = {2600, 1300, 800};
    dtp_amp_options options = options_named("gaussian", "amp", dtp_model_defaults());
    dtp_amp_summary lazy = last_row(&options, shape, 500, 12);
    options = options_named("gaussian-dense", "amp", dtp_model_defaults());
    options.seed++;
    dtp_amp_summary dense = last_row(&options, shape, 500, 12);
    ck_assert_double_eq_tol(lazy.mean.mse, dense.mean.mse,
                            5 * hypot(lazy.mse_stderr, dense.mse_stderr));
    ck_assert_double_lt(lazy.mse_stderr, 0.1 * lazy.mean.mse);
}
END_TEST

/* Noise and smooth denoisers bring the iterates into the span of V, where only rounding is left to
 * orthogonalise. Any loss of orthogonality then grows until the error explodes. The bound is
 * over 5 standard errors out, for a false alarm under once in 10,000. */
START_TEST(smoothly_converging_runs_stay_converged)
{
    const dtp_model models[] = {
        model_named("block:64", NULL, NULL, 0),   model_named("block:64", NULL, NULL, 0.01),
        model_named(NULL, NULL, "mmse", 0.05),    model_named(NULL, NULL, NULL, 0.1),
        model_named("complex", NULL, NULL, 0.02), model_named("box", NULL, NULL, 0.05)};
    dtp_amp_options options = options_named("gaussian", "amp", models[_i]);
    dtp_amp_summary last = last_row(&options, (dtp_shape){3200, 1600, 832}, 600, 3);
    ck_assert_double_lt(last.mean.mse, 2 * last.mse_predicted + 1e-15);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, smoothly_converging_runs_stay_converged, 0, 6);
    tcase_add_loop_test(tests, errors_have_the_same_law, 0, sizeof scenarios / sizeof *scenarios);
    tcase_add_test(tests, the_comparison_sees_a_slightly_wrong_ensemble);
    tcase_add_test(tests, five_hundred_steps_above_the_curve_stay_exact);
}
