/* The table of denoisers, and those that are only a few lines. */
#include "model/denoiser.h"
#include "core/status.h"
#include "model/signal.h"

#include <math.h>
#include <string.h>

static double apply_soft(const dtp_channel *channel, const double *u, double *x, size_t count) {
    dtp_signal signal = channel->model->signal;
    return signal.kind->shrink(u, x, count, signal.block, channel->threshold);
}

static double apply_identity(const dtp_channel *channel, const double *u, double *x, size_t count) {
    (void)channel;
    memcpy(x, u, count * sizeof *x);
    return (double)count;
}

static double apply_function(const dtp_channel *channel, const double *u, double *x, size_t count) {
    channel->model->function(channel->model->context, u, count, channel->tau, x);
    return NAN;
}

const dtp_denoiser dtp_denoiser_soft = {.name = "soft", .thresholded = true, .apply = apply_soft};
const dtp_denoiser dtp_denoiser_identity = {.name = "identity", .apply = apply_identity};
static const dtp_denoiser callers = {
    .name = "function", .probed = true, .whole_vector = true, .apply = apply_function};

#pragma weak dtp_denoiser_mmse
#pragma weak dtp_denoiser_learned
static const dtp_denoiser *const denoisers[] = {&dtp_denoiser_soft, &dtp_denoiser_identity,
                                                &dtp_denoiser_mmse, &dtp_denoiser_learned, NULL};

const char *dtp_denoiser_name_at(size_t index) {
    if (index >= sizeof denoisers / sizeof(void *) - 1) return NULL;
    return denoisers[index] ? denoisers[index]->name : "(absent)";
}

dtp_status dtp_denoiser_parse(const char *name, const dtp_denoiser **denoiser) {
    size_t index = 0;
    double unused = 0;
    dtp_status status = dtp_find_name("denoiser", dtp_denoiser_name_at, name, &index, &unused);
    if (status == DTP_OK) *denoiser = denoisers[index];
    return status;
}

void dtp_model_use_function(dtp_model *model, dtp_denoise_function function, void *context) {
    model->denoiser = &callers;
    model->function = function;
    model->context = context;
}

/* A fixed point with threshold t solves the LASSO with lambda = t (1 - b), which suggests
 * t <- lambda + b t. But b falls with t at a rate near b alpha^2 / t, so the full step overshoots
 * and oscillates once b alpha^2 passes about 2. The step is shortened by that slope. */
double dtp_next_threshold(const dtp_model *model, double tau, const dtp_channel *last,
                          double onsager) {
    if (!dtp_model_has_threshold(model)) return 0;
    if (model->tuning != DTP_TUNING_LAMBDA) return model->alpha * tau;
    if (!last) return model->lambda + tau * sqrt(model->signal.block);
    double t = last->threshold;
    double alpha = fmin(t / last->tau, 4);
    return t + (model->lambda + onsager * t - t) / (1 + onsager * alpha * alpha / 2);
}
