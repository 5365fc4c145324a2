/* The weak curve, measured by running AMP. */
#ifndef DTPHASE_VERIFY_H
#define DTPHASE_VERIFY_H

#include <dtphase/trial.h>

DTP_BEGIN_DECLS

typedef struct {
    dtp_signal signal;
    size_t size;   /* 0: chosen for each delta */
    size_t trials; /* contraction runs on each side; 0: until rho_stderr is 0.2% of rho */
    uint64_t seed;
} dtp_verify_options;

DTP_API dtp_verify_options dtp_verify_defaults(void);

typedef struct {
    double delta, rho; /* the claim, set by the caller */
    double rho_measured, rho_stderr;
    double success_below,
        success_above; /* shares of cold starts that recover, either side of rho */
    bool pass;
} dtp_verify_point;

/* The deltas that can be measured. Beyond them the work grows without bound. */
DTP_API void dtp_verify_range(dtp_signal signal, double *least, double *most);

/* Measures each point and judges its claim. A correct curve fails in fewer than 1 call in 1,000. */
DTP_API dtp_status dtp_verify(const dtp_verify_options *options, dtp_verify_point *points,
                              size_t count, const dtp_runner *runner, const dtp_progress *progress);

DTP_END_DECLS
#endif
