#include "support.h"

#include <dtphase/fit.h>

enum { MAX_CELLS = 40 };
static const double z95 = 1.959963984540054;

static dtp_fit fitted(const dtp_fit_cell *cells, size_t count) {
    dtp_fit fit;
    assert_ok(dtp_fit_counts(cells, count, 0.95, &fit));
    return fit;
}

static double chance(double rho, double rho50, double width) {
    return 1 / (1 + exp(2 * log(9) * (rho - rho50) / width));
}

static long double log_likelihood(const dtp_fit_cell *cells, size_t count, double rho50,
                                  long double slope) {
    long double sum = 0;
    for (const dtp_fit_cell *c = cells; c < cells + count; c++) {
        long double odds = slope * ((long double)rho50 - c->rho), rest = log1pl(expl(-fabsl(odds)));
        sum -= c->successes * (rest + fmaxl(-odds, 0));
        sum -= (c->trials - c->successes) * (rest + fmaxl(odds, 0));
    }
    return sum;
}

/* By ternary search on the slope's logarithm, which shares nothing with the library's method. */
static long double profile(const dtp_fit_cell *cells, size_t count, double rho50) {
    long double low = -25, high = 40;
    while (high - low > 1e-9) {
        long double a = (2 * low + high) / 3, b = (low + 2 * high) / 3;
        if (log_likelihood(cells, count, rho50, expl(a)) <
            log_likelihood(cells, count, rho50, expl(b)))
            low = a;
        else
            high = b;
    }
    return log_likelihood(cells, count, rho50, expl(low));
}

static uint64_t draw_successes(uint64_t trials, double p) {
    uint64_t successes = 0;
    while (trials--) successes += draw_uniform(0, 1) < p;
    return successes;
}

/* Two parameters pass through two rates exactly: the log odds are ln 9 and -ln 3. */
START_TEST(two_cells_have_a_closed_form)
{
    dtp_fit fit = fitted((dtp_fit_cell[]){{0.3, 20, 5}, {0.1, 10, 9}}, 2);
    ck_assert_int_eq(fit.status, DTP_FIT_OK);
    assert_close(fit.rho50, 0.1 + 0.2 * 2 / 3, 1e-14);
    assert_close(fit.width, 0.2 * 4 / 3, 1e-14);
}
END_TEST

START_TEST(cells_at_one_rho_are_pooled)
{
    dtp_fit whole = fitted((dtp_fit_cell[]){{0.1, 10, 9}, {0.2, 30, 14}, {0.3, 10, 2}}, 3);
    dtp_fit parts = fitted(
        (dtp_fit_cell[]){{0.2, 10, 10}, {0.3, 10, 2}, {0.9, 0, 0}, {0.1, 10, 9}, {0.2, 20, 4}}, 5);
    ck_assert(whole.rho50 == parts.rho50 && whole.low == parts.low && whole.width == parts.width);
}
END_TEST

START_TEST(separation_gives_the_bracket)
{
    dtp_fit fit = fitted((dtp_fit_cell[]){{0.1, 5, 5}, {0.2, 5, 5}, {0.3, 5, 0}, {0.5, 5, 0}}, 4);
    ck_assert_int_eq(fit.status, DTP_FIT_SEPARATED);
    ck_assert(fit.low == 0.2 && fit.high == 0.3 && fit.rho50 == 0.25 && isnan(fit.width));

    fit = fitted((dtp_fit_cell[]){{0.1, 5, 5}, {0.2, 5, 4}, {0.4, 5, 0}, {0.5, 5, 0}}, 4);
    ck_assert(fit.status == DTP_FIT_SEPARATED && fit.low == 0.1 && fit.high == 0.4);
    assert_close(fit.rho50, 0.275, 1e-15);

    fit = fitted((dtp_fit_cell[]){{0.1, 4, 4}, {0.2, 4, 2}}, 2);
    ck_assert(fit.status == DTP_FIT_SEPARATED && fit.low == 0.1 && fit.rho50 == 0.2);
}
END_TEST

START_TEST(counts_without_a_crossing_say_why)
{
    static const struct {
        dtp_fit_cell cells[3];
        const char *status;
    } cases[] = {{{{0.1, 10, 10}, {0.2, 10, 10}}, "above-half"},
                 {{{0.1, 10, 10}, {0.2, 10, 8}, {0.3, 10, 6}}, "above-half"},
                 {{{0.1, 100, 95}, {0.2, 1, 0}, {0.3, 100, 80}}, "above-half"},
                 {{{0.1, 10, 4}, {0.2, 10, 1}, {0.3, 10, 0}}, "below-half"},
                 {{{0.1, 100, 20}, {0.2, 1, 1}, {0.3, 100, 5}}, "below-half"},
                 {{{0.1, 10, 0}, {0.2, 10, 10}}, "not-falling"},
                 {{{0.1, 10, 5}, {0.2, 10, 5}}, "not-falling"},
                 {{{0.1, 10, 2}, {0.2, 10, 9}, {0.3, 10, 2}}, "not-falling"},
                 {{{0.1, 10, 5}}, "too-few"},
                 {{{0.1, 0, 0}}, "too-few"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dtp_fit fit = fitted(cases[i].cells, 3);
        ck_assert_str_eq(dtp_fit_status_name(fit.status), cases[i].status);
        ck_assert(isnan(fit.rho50) && isnan(fit.low) && isnan(fit.high) && isnan(fit.width));
    }
}
END_TEST

START_TEST(nonsense_is_refused)
{
    dtp_fit fit;
    assert_refused(dtp_fit_counts(&(dtp_fit_cell){NAN, 1, 1}, 1, 0.95, &fit), "rho");
    assert_refused(dtp_fit_counts(&(dtp_fit_cell){0.5, 1, 2}, 1, 0.95, &fit), "more successes");
    assert_refused(dtp_fit_counts(&(dtp_fit_cell){0.5, 1, 1}, 1, 95, &fit), "confidence");
}
END_TEST

/* At any scale, the score is zero at the fit, and each end of the interval loses z^2/2. */
START_TEST(fits_meet_their_definition)
{
    int checked = 0;
    for (int round = 0; round < 150; round++) {
        double rho50 = draw_log_uniform(1e-6, 0.5), width = rho50 * draw_log_uniform(1e-4, 0.5);
        dtp_fit_cell cells[MAX_CELLS];
        size_t count = (size_t)draw_uniform(3, 12);
        for (size_t i = 0; i < count; i++) {
            double rho = rho50 + width * draw_uniform(-1.5, 1.5);
            uint64_t trials = (uint64_t)draw_log_uniform(1, 3000);
            cells[i] =
                (dtp_fit_cell){rho, trials, draw_successes(trials, chance(rho, rho50, width))};
        }
        dtp_fit fit = fitted(cells, count);
        if (fit.status != DTP_FIT_OK) continue;
        checked++;
        double score = 0, tilt = 0;
        for (const dtp_fit_cell *c = cells; c < cells + count; c++) {
            double residual = c->successes - c->trials * chance(c->rho, fit.rho50, fit.width);
            score += residual;
            tilt += residual * (c->rho - fit.rho50) / fit.width;
        }
        ck_assert_double_lt(fabs(score) + fabs(tilt), 1e-7);
        long double best = log_likelihood(cells, count, fit.rho50, 2 * log(9) / fit.width);
        for (int side = 0; side < 2; side++) {
            double end = side ? fit.high : fit.low;
            double deviance = (double)(2 * (best - profile(cells, count, end)));
            if (end == side)
                ck_assert_double_lt(deviance, z95 * z95);
            else
                assert_close(deviance, z95 * z95, 1e-7);
        }
    }
    ck_assert_int_gt(checked, 75);
}
END_TEST

START_TEST(wild_counts_converge)
{
    for (int round = 0; round < 20000; round++) {
        dtp_fit_cell cells[MAX_CELLS];
        size_t count = (size_t)draw_uniform(2, 8);
        for (size_t i = 0; i < count; i++) {
            double rho = round % 2 ? draw_log_uniform(1e-9, 1) : draw_uniform(0, 1);
            double trials = floor(draw_log_uniform(1, 1e12));
            double few = floor(draw_log_uniform(0.01, trials));
            cells[i] = (dtp_fit_cell){rho, (uint64_t)trials,
                                      (uint64_t)(draw_uniform(0, 1) < 0.5 ? few : trials - few)};
        }
        dtp_fit fit = fitted(cells, count);
        ck_assert((fit.low <= fit.rho50 && fit.rho50 <= fit.high) ==
                  (fit.status <= DTP_FIT_SEPARATED));
    }
}
END_TEST

/* If the coverage is 95%, 4,000 experiments miss 200 +- 14 times: a false alarm is 1 in 70,000. */
START_TEST(the_interval_covers_the_truth)
{
    int misses = 0;
    for (int round = 0; round < 4000; round++) {
        dtp_fit_cell cells[9];
        double rho50 = draw_uniform(0.19, 0.21);
        for (int i = 0; i < 9; i++) {
            double rho = 0.16 + 0.01 * i;
            cells[i] = (dtp_fit_cell){rho, 40, draw_successes(40, chance(rho, rho50, 0.05))};
        }
        dtp_fit fit = fitted(cells, 9);
        misses += !(fit.low <= rho50 && rho50 <= fit.high);
    }
    ck_assert_msg(misses >= 140 && misses <= 260, "%d misses", misses);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, two_cells_have_a_closed_form);
    tcase_add_test(tests, cells_at_one_rho_are_pooled);
    tcase_add_test(tests, separation_gives_the_bracket);
    tcase_add_test(tests, counts_without_a_crossing_say_why);
    tcase_add_test(tests, nonsense_is_refused);
    tcase_add_test(tests, fits_meet_their_definition);
    tcase_add_test(tests, wild_counts_converge);
    tcase_add_test(tests, the_interval_covers_the_truth);
}
