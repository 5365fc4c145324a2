#include "logistic_runner.h"

#include <gsl/gsl_cdf.h>

START_TEST(wilson_ends_are_where_the_score_test_rejects)
{
    for (int i = 0; i < 200; i++) {
        double n = floor(draw_log_uniform(2, 1e9)), s = floor(draw_uniform(1, n));
        dtp_rate rate = dtp_wilson((uint64_t)s, (uint64_t)n);
        double z = gsl_cdf_ugaussian_Pinv(0.975);
        assert_close((s - n * rate.low) / sqrt(n * rate.low * (1 - rate.low)), z, 1e-9);
        assert_close((n * rate.high - s) / sqrt(n * rate.high * (1 - rate.high)), z, 1e-9);
        ck_assert_double_eq(dtp_wilson(0, (uint64_t)n).low, 0);
        ck_assert_double_eq(dtp_wilson((uint64_t)n, (uint64_t)n).high, 1);
    }
}
END_TEST

START_TEST(shards_tile_the_trials_evenly)
{
    for (int i = 0; i < 100; i++) {
        dtp_sweep_options whole = {.first_trial = (uint64_t)draw_uniform(0, 50),
                                   .trials = (uint64_t)draw_uniform(1, 200)};
        uint64_t count = (uint64_t)draw_uniform(1, 30), next = whole.first_trial;
        for (uint64_t index = 0; index < count; index++) {
            dtp_sweep_options part = whole;
            assert_ok(dtp_sweep_shard(&part, index, count));
            ck_assert_uint_eq(part.first_trial, next);
            ck_assert_uint_le(part.trials - whole.trials / count, 1);
            next += part.trials;
        }
        ck_assert_uint_eq(next, whole.first_trial + whole.trials);
        assert_refused(dtp_sweep_shard(&whole, count, count), "shard");
    }
}
END_TEST

typedef struct {
    const logistic *law;
    const dtp_sweep_options *options;
    const dtp_shape *cells;
    uint64_t seen, outcomes[3][4];
} listing;

static void check_listed(void *context, const dtp_trial *trial, const dtp_trial_result *result) {
    listing *list = context;
    uint64_t cell = list->seen / list->options->trials, turn = list->seen++ % list->options->trials;
    if (trial->shape.nonzeros != list->cells[cell].nonzeros ||
        trial->index != list->options->first_trial + turn ||
        result->error != toss(list->law, list->options->amp.seed, trial).error)
        ck_abort_msg("row %zu is another trial's", (size_t)list->seen);
    list->outcomes[cell][result->outcome]++;
}

START_TEST(the_list_is_in_order_and_adds_up_to_the_counts_over_several_batches)
{
    logistic law = {.centre = 20, .width = 3};
    dtp_sweep_options options = dtp_sweep_defaults();
    options.runner = &(dtp_runner){run_tosses, &law};
    options.first_trial = 7;
    options.trials = 50001;
    const dtp_shape cells[] = {{100, 50, 15}, {100, 50, 20}, {100, 50, 25}};
    listing list = {.law = &law, .options = &options, .cells = cells};
    dtp_counts counts[3];
    assert_ok(dtp_sweep_each(&options, cells, 3, check_listed, &list));
    assert_ok(dtp_sweep_count(&options, cells, 3, counts));
    ck_assert_uint_eq(list.seen, 3 * options.trials);
    for (size_t i = 0; i < 3; i++) {
        ck_assert_uint_eq(counts[i].successes, list.outcomes[i][DTP_OUTCOME_SUCCESS]);
        ck_assert_uint_eq(counts[i].stalled, list.outcomes[i][DTP_OUTCOME_STALLED]);
        ck_assert_uint_eq(counts[i].capped, list.outcomes[i][DTP_OUTCOME_CAPPED]);
        ck_assert_uint_eq(counts[i].diverged, list.outcomes[i][DTP_OUTCOME_DIVERGED]);
    }
}
END_TEST

START_TEST(a_bad_cell_is_refused_before_any_trial)
{
    logistic law = {.centre = 20, .width = 3};
    dtp_sweep_options options = dtp_sweep_defaults();
    options.runner = &(dtp_runner){run_tosses, &law};
    const dtp_shape cells[] = {{100, 50, 15}, {100, 50, 101}};
    dtp_counts counts[2];
    assert_refused(dtp_sweep_count(&options, cells, 2, counts), "nonzeros");
    ck_assert_uint_eq(law.trials_run, 0);
}
END_TEST

static size_t pilot_cells(logistic *law, dtp_sweep_options options, dtp_shape scan,
                          dtp_shape cells[DTP_PILOT_CELLS]) {
    size_t count = 0;
    options.runner = &(dtp_runner){run_tosses, law};
    assert_ok(dtp_sweep_pilot(&options, &scan, 1, cells, &count));
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_gt(cells[i].nonzeros, i ? cells[i - 1].nonzeros : 0);
        ck_assert_uint_le(cells[i].nonzeros, scan.size);
        ck_assert_uint_eq(cells[i].nonzeros % (size_t)options.amp.model.signal.block, 0);
    }
    return count;
}

/* Transitions anywhere, from half as wide as the usual one to twice. The pilot misses under 1 in
 * 1,000, so 5 misses in 300 are a false alarm less than once in 10,000 runs. */
START_TEST(the_pilot_straddles_the_transition_cheaply)
{
    enum { RUNS = 300 };
    size_t misses = 0, trials = 0;
    double information = 0;
    for (int run = 0; run < RUNS; run++) {
        size_t size = (size_t)draw_log_uniform(300, 20000);
        dtp_shape scan = {size, (size_t)(size * draw_uniform(0.1, 1)), 0}, cells[DTP_PILOT_CELLS];
        logistic law = {.centre = scan.measurements * draw_uniform(0.2, 0.8)};
        law.width = 0.4 * sqrt(law.centre) * draw_log_uniform(0.5, 2);
        dtp_sweep_options options = dtp_sweep_defaults();
        options.amp.seed = (uint64_t)run;
        ck_assert_uint_eq(pilot_cells(&law, options, scan, cells), DTP_PILOT_CELLS);
        misses += !(logistic_rate(&law, cells[0].nonzeros) > 0.5 &&
                    logistic_rate(&law, cells[DTP_PILOT_CELLS - 1].nonzeros) < 0.5);
        for (size_t i = 0; i < DTP_PILOT_CELLS; i++) {
            double rate = logistic_rate(&law, cells[i].nonzeros);
            information += 4 * rate * (1 - rate) / (RUNS * DTP_PILOT_CELLS);
        }
        trials += law.trials_run;
    }
    ck_assert_uint_lt(misses, 5);
    ck_assert_uint_lt(trials, 36 * RUNS);
    ck_assert_double_gt(information, 0.5); /* 1 if every trial were at the centre itself */
}
END_TEST

START_TEST(without_a_transition_the_cells_lie_at_the_edge)
{
    dtp_shape cells[DTP_PILOT_CELLS];
    dtp_sweep_options options = dtp_sweep_defaults();
    pilot_cells(&(logistic){.centre = -1e3, .width = 1}, options, (dtp_shape){500, 250, 0}, cells);
    ck_assert_uint_eq(cells[0].nonzeros, 1);
    pilot_cells(&(logistic){.centre = 1e4, .width = 1}, options, (dtp_shape){500, 250, 0}, cells);
    ck_assert_uint_eq(cells[DTP_PILOT_CELLS - 1].nonzeros, 500);
}
END_TEST

START_TEST(cells_are_distinct_whole_blocks_at_any_size)
{
    dtp_sweep_options options = dtp_sweep_defaults();
    options.amp.model.signal = signal_named("block:4");
    for (size_t blocks = 1; blocks < 30; blocks++) {
        dtp_shape cells[DTP_PILOT_CELLS], scan = {4 * blocks, 2 * blocks, 0};
        logistic law = {.centre = draw_uniform(0, (double)scan.size), .width = 2};
        ck_assert_uint_eq(pilot_cells(&law, options, scan, cells),
                          blocks < DTP_PILOT_CELLS ? blocks : DTP_PILOT_CELLS);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, wilson_ends_are_where_the_score_test_rejects);
    tcase_add_test(tests, shards_tile_the_trials_evenly);
    tcase_add_test(tests, the_list_is_in_order_and_adds_up_to_the_counts_over_several_batches);
    tcase_add_test(tests, a_bad_cell_is_refused_before_any_trial);
    tcase_add_test(tests, the_pilot_straddles_the_transition_cheaply);
    tcase_add_test(tests, without_a_transition_the_cells_lie_at_the_edge);
    tcase_add_test(tests, cells_are_distinct_whole_blocks_at_any_size);
}
