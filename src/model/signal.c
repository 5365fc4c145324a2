#include "model/signal.h"
#include "core/simd.h"
#include "core/status.h"
#include "model/prior.h"

/* Sums of eta' are counted in integers, which vectorise without reordering a real sum. */

DTP_FAST static double shrink_signed(const double *u, double *x, size_t count, int block,
                                     double threshold) {
    (void)block;
    int64_t active = 0;
#pragma omp simd reduction(+ : active)
    for (size_t i = 0; i < count; i++) {
        double excess = fabs(u[i]) - threshold;
        active += excess > 0;
        x[i] = excess > 0 ? copysign(excess, u[i]) : 0;
    }
    return (double)active;
}

DTP_FAST static double shrink_nonneg(const double *u, double *x, size_t count, int block,
                                     double threshold) {
    (void)block;
    int64_t active = 0;
#pragma omp simd reduction(+ : active)
    for (size_t i = 0; i < count; i++) {
        double excess = u[i] - threshold;
        active += excess > 0;
        x[i] = excess > 0 ? excess : 0;
    }
    return (double)active;
}

DTP_FAST static double shrink_box(const double *u, double *x, size_t count, int block,
                                  double threshold) {
    (void)block;
    (void)threshold;
    int64_t inside = 0;
#pragma omp simd reduction(+ : inside)
    for (size_t i = 0; i < count; i++) {
        double raised = u[i] > 0 ? u[i] : 0;
        inside += (u[i] > 0) & (u[i] < 1);
        x[i] = raised < 1 ? raised : 1;
    }
    return (double)inside;
}

/* eta(u) = u (1 - t/|u|)_+, whose divergence on a kept block is B - (B - 1) t/|u|. */
DTP_INLINE double shrink_one_block(const double *u, double *x, int block, double threshold) {
    double square = 0;
    for (int i = 0; i < block; i++) square += u[i] * u[i];
    double norm = sqrt(square);
    double cut = norm > threshold ? threshold / norm : 1;
    for (int i = 0; i < block; i++) x[i] = u[i] * (1 - cut);
    return norm > threshold ? block - (block - 1) * cut : 0;
}

DTP_FAST static double shrink_blocks(const double *u, double *x, size_t count, int block,
                                     double threshold) {
    double divergence = 0;
    if (block == 2) { /* a constant length lets the loop over pairs vectorise */
#pragma omp simd reduction(+ : divergence)
        for (size_t i = 0; i < count / 2; i++)
            divergence += shrink_one_block(u + 2 * i, x + 2 * i, 2, threshold);
        return divergence;
    }
    for (size_t i = 0; i < count; i += (size_t)block)
        divergence += shrink_one_block(u + i, x + i, block, threshold);
    return divergence;
}

static const dtp_signal_class classes[] = {
    {.name = "signed", .block = 1, .prior = &dtp_prior_gauss, .shrink = shrink_signed},
    {.name = "nonneg",
     .block = 1,
     .one_sided = true,
     .prior = &dtp_prior_half_gauss,
     .shrink = shrink_nonneg},
    {.name = "box", .block = 1, .boxed = true, .prior = &dtp_prior_uniform, .shrink = shrink_box},
    {.name = "complex", .block = 2, .prior = &dtp_prior_gauss, .shrink = shrink_blocks},
    {.name = "block:B", .block = 0, .prior = &dtp_prior_gauss, .shrink = shrink_blocks},
};

const char *dtp_signal_name_at(size_t index) {
    return index < sizeof classes / sizeof *classes ? classes[index].name : NULL;
}

dtp_signal dtp_signal_signed(void) { return (dtp_signal){&classes[0], 1}; }

dtp_status dtp_signal_parse(const char *name, dtp_signal *signal) {
    size_t index = 0;
    double block = 0;
    dtp_status status = dtp_find_name("signal", dtp_signal_name_at, name, &index, &block);
    if (status != DTP_OK) return status;
    if (classes[index].block) block = classes[index].block;
    if (!(block >= 1 && block <= DTP_MAX_BLOCK && block == floor(block)))
        return dtp_fail(DTP_ERROR_DOMAIN, "the B of '%.80s' must be a whole number from 1 to %d",
                        name, DTP_MAX_BLOCK);
    *signal = (dtp_signal){&classes[index], (int)block};
    return DTP_OK;
}

dtp_status dtp_signal_check(dtp_signal signal) {
    if (!signal.kind || (signal.kind->block && signal.kind->block != signal.block))
        return dtp_fail(DTP_ERROR_DOMAIN, "the signal did not come from dtp_signal_parse");
    return dtp_check_range("block", signal.block, 1, DTP_MAX_BLOCK);
}
