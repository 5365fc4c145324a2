/* Shorthand for tests that run trials. */
#ifndef TESTS_SIMULATE_H
#define TESTS_SIMULATE_H

#include "support.h"

#include <stdlib.h>

static inline dtp_amp_options options_named(const char *matrix, const char *algorithm,
                                            dtp_model model) {
    dtp_amp_options options = dtp_amp_defaults();
    options.model = model;
    assert_ok(dtp_matrix_parse(matrix, &options.matrix));
    assert_ok(dtp_algorithm_parse(algorithm, &options.algorithm));
    return options;
}

/* The caller frees the result. */
static inline dtp_amp_step *traced(const dtp_amp_options *options, dtp_shape shape,
                                   size_t iterations, size_t trials) {
    dtp_amp_step *steps = calloc(trials * (iterations + 1), sizeof *steps);
    assert_ok(dtp_amp_trace(options, shape, iterations, 0, trials, NULL, steps));
    return steps;
}

/* Row `iterations` of the summary. */
static inline dtp_amp_summary last_row(const dtp_amp_options *options, dtp_shape shape,
                                       size_t iterations, size_t trials) {
    dtp_amp_step *steps = traced(options, shape, iterations, trials);
    dtp_amp_summary *rows = calloc(iterations + 1, sizeof *rows);
    assert_ok(dtp_amp_summarise(options, shape, iterations, trials, steps, rows));
    dtp_amp_summary last = rows[iterations];
    free(rows);
    free(steps);
    return last;
}

#endif
