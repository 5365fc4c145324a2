#include "support.h"

static const char *const thresholded[] = {"signed",   "nonneg",    "complex",   "block:3",
                                          "block:17", "block:200", "block:1024"};
enum { CLASSES = sizeof thresholded / sizeof *thresholded };

static long double upper_tail(long double t) { return erfcl(t * M_SQRT1_2l) / 2; }
static long double density(long double t) { return expl(-t * t / 2) / sqrtl(2 * M_PIl); }

/* 2 (phi(a) - a Phi(-a)). The difference cancels at large a, where a continued fraction does not.
 */
static long double first_moment(long double a) {
    if (a < 3) return 2 * (density(a) - a * upper_tail(a));
    long double fraction = 0;
    for (int k = 200; k > 0; k--) fraction = k / (a + fraction);
    return 2 * density(a) * fraction / (a + fraction);
}

START_TEST(risk_matches_reference)
{
    reference_row rows[REFERENCE_ROWS];
    for (size_t i = read_reference("risk.dat", rows); i-- > 0;) {
        const double *row = rows[i].number;
        dtp_risk_point point;
        assert_ok(dtp_risk(signal_named(rows[i].word), row[1], row[2], &point));
        assert_close(point.risk, row[3], 1e-13);
        ck_assert_double_le(fabs(point.risk - row[3]), point.error);
        ck_assert_double_lt(point.error, 1e-12 * row[3]);
    }
}
END_TEST

START_TEST(signed_risk_matches_the_closed_form)
{
    for (int i = 0; i < 2000; i++) {
        double rho = draw_log_uniform(1e-12, 1);
        long double a = draw_uniform(0, 6);
        long double second = 2 * ((1 + a * a) * upper_tail(a) - a * density(a));
        dtp_risk_point point;
        assert_ok(dtp_risk(dtp_signal_signed(), rho, (double)a, &point));
        assert_close(point.risk, (double)(rho * (1 + a * a) + (1 - rho) * second), 1e-14);
    }
}
END_TEST

/* At alpha = 0 the denoiser is the identity, whatever the block. */
START_TEST(risk_is_one_without_a_threshold)
{
    dtp_signal signal = signal_named("block:1");
    for (; signal.block <= DTP_MAX_BLOCK; signal.block++) {
        dtp_risk_point point;
        assert_ok(dtp_risk(signal, 0, 0, &point));
        ck_assert_double_le(fabs(point.risk - 1), point.error);
        ck_assert_double_lt(point.error, 1e-12);
    }
}
END_TEST

START_TEST(curve_matches_reference)
{
    reference_row rows[REFERENCE_ROWS];
    for (size_t i = read_reference("weak.dat", rows); i-- > 0;) {
        double delta = rows[i].number[1], rho = rows[i].number[2], alpha = rows[i].number[3];
        double relative = delta <= 0.999 ? 1e-12 : 1e-10;
        dtp_curve_point point;
        assert_ok(dtp_curve_at_delta(signal_named(rows[i].word), delta, &point));
        assert_close(point.rho, rho, relative);
        if (delta <= 0.999) assert_close(point.alpha, alpha, 1e-10);
        ck_assert_double_le(fabs(point.rho - rho), point.error);
        ck_assert_double_lt(point.error, relative * rho);

        assert_ok(dtp_curve_at_rho(signal_named(rows[i].word), rho, &point));
        assert_close(point.alpha, alpha, 1e-10);
        ck_assert_double_le(fabs(point.delta - delta), point.error);
        ck_assert_double_lt(point.error, 1e-12 * delta);
    }
}
END_TEST

/* The signed curve in closed form, with alpha as its parameter, up to delta = 1 - 1e-9. */
START_TEST(signed_curve_matches_its_parametric_form)
{
    for (int i = 0; i < 500; i++) {
        long double a = draw_log_uniform(3.1e-5, 20);
        long double first = first_moment(a);
        double delta = (double)(2 * density(a) / (a + first));
        dtp_curve_point point;
        assert_ok(dtp_curve_at_delta(dtp_signal_signed(), delta, &point));
        double rho = (double)(first / (a + first));
        assert_close(point.rho, rho, delta <= 0.999 ? 1e-12 : 1e-10);
        if (delta <= 0.999) assert_close(point.alpha, (double)a, 1e-10);
        ck_assert_double_le(fabs(point.rho - rho), point.error);
    }
}
END_TEST

/* The root finder and the minimiser reach the curve by different routes. */
START_TEST(inverse_undoes_the_curve)
{
    dtp_signal signal = signal_named(thresholded[_i]);
    for (int i = 0; i < 200; i++) {
        double delta = i % 2 ? draw_log_uniform(1e-300, 1) : 1 - draw_log_uniform(1e-16, 1);
        dtp_curve_point point, back;
        dtp_risk_point beside;
        assert_ok(dtp_curve_at_delta(signal, delta, &point));
        assert_ok(dtp_curve_at_rho(signal, point.rho, &back));
        assert_close(back.delta, delta, 1e-13);
        if (delta < 0.999) assert_close(back.alpha, point.alpha, 1e-10);
        assert_ok(dtp_risk(signal, point.rho, point.alpha * draw_uniform(0.5, 2), &beside));
        ck_assert_double_ge(beside.risk + beside.error, back.delta - back.error);
    }
}
END_TEST

START_TEST(curve_is_convex_and_rises)
{
    dtp_curve_point p[3] = {0};
    for (int i = 0; i <= 100; i++) {
        p[0] = p[1];
        p[1] = p[2];
        assert_ok(dtp_curve_at_delta(signal_named(thresholded[_i]), i / 100.0, &p[2]));
        if (i >= 2) ck_assert_double_gt(p[2].rho - p[1].rho, p[1].rho - p[0].rho);
    }
}
END_TEST

START_TEST(ends_are_the_limits)
{
    dtp_signal signal = signal_named(thresholded[_i]);
    dtp_curve_point point;
    assert_ok(dtp_curve_at_delta(signal, 0, &point));
    ck_assert(point.rho == 0 && point.rho_dt == 0 && isinf(point.alpha));
    assert_ok(dtp_curve_at_delta(signal, 1, &point));
    ck_assert(point.rho == 1 && point.rho_dt == 1 && point.alpha == 0);
    assert_ok(dtp_curve_at_delta(signal, 5e-324, &point));
    ck_assert(point.rho >= 0 && point.rho <= 5e-324);
    assert_ok(dtp_curve_at_rho(signal, 5e-324, &point));
    ck_assert(point.delta > 0 && point.delta < 1e-318);
    assert_ok(dtp_curve_at_rho(signal, 1 - 0x1p-53, &point));
    assert_close(point.delta, 1, 1e-14);
}
END_TEST

START_TEST(box_curve_is_a_line)
{
    dtp_curve_point point;
    assert_ok(dtp_curve_at_delta(signal_named("box"), 0.75, &point));
    ck_assert(point.rho == 0.5 && isnan(point.alpha));
    assert_ok(dtp_curve_at_delta(signal_named("box"), 0.4, &point));
    ck_assert(point.rho == 0);
    assert_ok(dtp_curve_at_rho(signal_named("box"), 0.5, &point));
    ck_assert(point.delta == 0.75);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    dtp_curve_point point;
    dtp_risk_point risk;
    assert_refused(dtp_curve_at_delta(dtp_signal_signed(), NAN, &point), "delta");
    assert_refused(dtp_curve_at_delta(dtp_signal_signed(), 1.5, &point), "delta");
    assert_refused(dtp_curve_at_delta((dtp_signal){0}, 0.5, &point), "signal");
    assert_refused(dtp_curve_at_rho(dtp_signal_signed(), -1, &point), "rho");
    assert_refused(dtp_risk(dtp_signal_signed(), 0.5, INFINITY, &risk), "alpha");
    assert_refused(dtp_risk(signal_named("box"), 0.5, 1, &risk), "no threshold");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, risk_matches_reference);
    tcase_add_test(tests, signed_risk_matches_the_closed_form);
    tcase_add_test(tests, risk_is_one_without_a_threshold);
    tcase_add_test(tests, curve_matches_reference);
    tcase_add_test(tests, signed_curve_matches_its_parametric_form);
    tcase_add_loop_test(tests, inverse_undoes_the_curve, 0, CLASSES);
    tcase_add_loop_test(tests, curve_is_convex_and_rises, 0, CLASSES);
    tcase_add_loop_test(tests, ends_are_the_limits, 0, CLASSES);
    tcase_add_test(tests, box_curve_is_a_line);
    tcase_add_test(tests, bad_arguments_are_refused);
}
