/* AMP with a denoiser of your own. You write eta; the library measures its divergence, for the
 * Onsager term, with a random probe.
 *
 *     cc own_denoiser.c $(pkg-config --cflags --libs dtphase) -lm
 */
#include <dtphase/amp.h>
#include <dtphase/curve.h>
#include <dtphase/probe.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 10000, ITERATIONS = 100 };

/* The garrote, u - t^2/u beyond t = alpha tau. Unlike the soft threshold it leaves large entries
 * almost alone. Trials call it from several threads at once, so it only reads its context. */
static void garrote(void *context, const double *u, size_t size, double tau, double *x) {
    double t = *(const double *)context * tau;
    for (size_t i = 0; i < size; i++) x[i] = fabs(u[i]) > t ? u[i] - t * t / u[i] : 0;
}

static void require(dtp_status status) {
    if (status == DTP_OK) return;
    fprintf(stderr, "%s\n", dtp_last_error());
    exit(EXIT_FAILURE);
}

/* The probe by itself, as a loop of your own would call it. */
static bool probe_is_right(double alpha) {
    static double u[SIZE], x[SIZE];
    double tau = 1, exact = 0, probed = 0;
    for (int i = 0; i < SIZE; i++) {
        u[i] = 10.0 * i / SIZE - 5;
        if (fabs(u[i]) > alpha * tau) exact += 1 + pow(alpha * tau / u[i], 2);
    }
    require(dtp_divergence_probe(garrote, &alpha, u, SIZE, tau, 1, x, &probed));
    printf("divergence: %.1f by the probe, %.1f by calculus\n", probed, exact);
    return fabs(probed / exact - 1) < 0.01;
}

static double final_mse(const dtp_amp_options *options, double delta, double rho) {
    dtp_shape shape;
    dtp_amp_step steps[ITERATIONS + 1];
    require(dtp_shape_round(options, SIZE, delta, rho, &shape));
    require(dtp_amp_trace(options, shape, ITERATIONS, 0, 1, NULL, steps));
    return steps[ITERATIONS].mse;
}

/* Just past the Donoho-Tanner curve, where the soft threshold fails, the garrote recovers. */
static bool garrote_passes_the_curve(double alpha) {
    dtp_curve_point curve;
    require(dtp_curve_at_delta(dtp_signal_signed(), 0.5, &curve));
    double rho = 1.1 * curve.rho;
    dtp_amp_options options = dtp_amp_defaults();
    double with_soft = final_mse(&options, curve.delta, rho);
    dtp_model_use_function(&options.model, garrote, &alpha);
    double with_garrote = final_mse(&options, curve.delta, rho);
    printf("mse at delta %g, rho %.3f: %.1e with the soft threshold, %.1e with the garrote\n",
           curve.delta, rho, with_soft, with_garrote);
    return with_soft > 1e-4 && with_garrote < 1e-8;
}

int main(void) {
    double alpha = 1.6;
    return probe_is_right(alpha) && garrote_passes_the_curve(alpha) ? EXIT_SUCCESS : EXIT_FAILURE;
}
