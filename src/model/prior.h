/* A prior is the law of the non-zeros, the slab. An entry is drawn from it with probability rho. */
#ifndef DTP_MODEL_PRIOR_H
#define DTP_MODEL_PRIOR_H

#include <dtphase/model.h>

struct dtp_prior {
    const char *name;
    bool signed_values;
    double second_moment;
    /* Maps a standard normal to a draw from the slab. NULL: the slab cannot be simulated. */
    double (*draw)(double normal);
};

extern const dtp_prior dtp_prior_gauss, dtp_prior_half_gauss, dtp_prior_sign, dtp_prior_worst,
    dtp_prior_uniform;

/* The prior in force: the model's, or else its signal class's. */
const dtp_prior *dtp_model_prior(const dtp_model *model);

#endif
