/* The curve at delta = 0.5, and a check of it by AMP.
 *
 *     cc curve.c $(pkg-config --cflags --libs dtphase) -o curve */
#include <dtphase/dtphase.h>
#include <stdio.h>

static int failed(void) {
    fprintf(stderr, "%s\n", dtp_last_error());
    return 2;
}

int main(void) {
    dtp_curve_point point;
    if (dtp_curve_at_delta(dtp_signal_signed(), 0.5, &point) != DTP_OK) return failed();
    printf("computed rho %.15g +- %.0e\n", point.rho, point.error);

    dtp_verify_options options = dtp_verify_defaults();
    dtp_verify_point claim = {.delta = point.delta, .rho = point.rho};
    if (dtp_verify(&options, &claim, 1, NULL, NULL) != DTP_OK) return failed();
    printf("measured rho %.4f +- %.4f\n", claim.rho_measured, claim.rho_stderr);
    return claim.pass ? 0 : 1;
}
