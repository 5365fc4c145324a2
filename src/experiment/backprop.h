/* The training loss on a batch, and its gradient. Single precision, on BLAS. */
#ifndef DTP_EXPERIMENT_BACKPROP_H
#define DTP_EXPERIMENT_BACKPROP_H

#include "model/network.h"

enum { DTP_BATCH = 256 };

/* The loss is the mean of importance ((eta(u) - x)/c)^2. Dividing by c makes every tau count. */
typedef struct {
    double x[DTP_BATCH], u[DTP_BATCH], tau[DTP_BATCH], importance[DTP_BATCH];
} dtp_batch;

/* Activations, and the loss's derivatives by each layer's sums, one row a pair. */
typedef struct {
    float first[DTP_BATCH][DTP_WIDTH], second[DTP_BATCH][DTP_WIDTH];
    float by_first[DTP_BATCH][DTP_WIDTH], by_second[DTP_BATCH][DTP_WIDTH];
    float inputs[DTP_BATCH][DTP_INPUTS];
    float outputs[DTP_OUTPUTS][DTP_BATCH], by_outputs[DTP_OUTPUTS][DTP_BATCH];
    /* The error over c is sigmoid(gate) (w + shift) - target. */
    double w[DTP_BATCH], target[DTP_BATCH];
} dtp_tape;

void dtp_loss_gradient(const dtp_weights *weights, const dtp_batch *batch, dtp_tape *tape,
                       dtp_weights *gradient);

#endif
