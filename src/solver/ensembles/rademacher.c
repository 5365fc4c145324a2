/* Independent entries +-1/sqrt(n), one bit each. */
#include "solver/dense.h"

#include <math.h>

static void layout(dtp_operator *op, dtp_arena *arena) {
    dtp_dense dense = dtp_dense_layout(DTP_SIGNS, op->rows, op->size, arena);
    dtp_operator_keep(op, arena, &dense, sizeof dense);
}

static dtp_status draw(dtp_operator *op, dtp_stream stream) {
    const dtp_dense *dense = op->state;
    dtp_random_words(stream, 0, op->rows * dense->stride, dense->words);
    for (size_t i = 0; i < op->rows; i++) dense->scales[i] = (float)(1 / sqrt((double)op->rows));
    return DTP_OK;
}

static dtp_status fill(const dtp_operator *op, dtp_stream stream, float *entries, size_t stride) {
    float scale = (float)(1 / sqrt((double)op->rows));
    dtp_status status = dtp_fill_gaussian(op, stream, entries, stride);
    for (size_t i = 0; i < op->rows; i++, entries += stride)
        for (size_t j = 0; j < op->size; j++) entries[j] = copysignf(scale, entries[j]);
    return status;
}

static const dtp_storage storage = {
    .threaded = true, .layout = layout, .draw = draw, .apply = dtp_dense_storage_apply};

const dtp_ensemble dtp_ensemble_rademacher = {
    .name = "rademacher", .centred_and_independent = true, .storage = &storage, .fill = fill};
