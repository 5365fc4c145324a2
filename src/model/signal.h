#ifndef DTP_MODEL_SIGNAL_H
#define DTP_MODEL_SIGNAL_H

#include <dtphase/model.h>

struct dtp_signal_class {
    const char *name;
    int block;      /* 0: the name gives it */
    bool one_sided; /* entries are not negative, and so is the estimate */
    bool boxed;     /* the "zeros" are 0 or 1, and the denoiser clips, with no threshold */
    const dtp_prior *prior;
    /* The class's soft threshold, x = eta(u), on whole blocks. Returns the sum of eta'. */
    double (*shrink)(const double *u, double *x, size_t count, int block, double threshold);
};

dtp_status dtp_signal_check(dtp_signal signal);

#endif
