#include "theory/system.h"
#include "core/status.h"
#include "model/denoiser.h"
#include "model/signal.h"

#include <math.h>

dtp_status dtp_system_init(dtp_system *system, const dtp_model *model) {
    dtp_status status = dtp_model_check(model);
    if (status != DTP_OK) return status;
    const dtp_denoiser *denoiser = model->denoiser;
    const dtp_prior *prior = dtp_model_prior(model);
    if (denoiser->whole_vector)
        return dtp_fail(DTP_ERROR_DOMAIN, "state evolution needs a denoiser that works entry by "
                                          "entry, and a caller's function takes the whole vector");
    if (!prior->posterior && denoiser != &dtp_denoiser_soft && denoiser != &dtp_denoiser_identity)
        return dtp_fail(DTP_ERROR_DOMAIN, "denoiser %s has no state evolution with prior %s",
                        denoiser->name, prior->name);
    *system = (dtp_system){.model = *model,
                           .prior = prior,
                           .chi = dtp_chi_law(model->signal.block),
                           .zero_alpha = NAN};
    return DTP_OK;
}

dtp_status dtp_system_place(dtp_system *system, double delta, double rho) {
    system->delta = delta;
    system->rho = rho;
    dtp_status status = dtp_check_range("delta", delta, DTP_MIN_DELTA, 1e6);
    if (status == DTP_OK && rho != 0)
        status = dtp_check_range("a non-zero rho", rho, DTP_MIN_RHO, 1);
    return status;
}

double dtp_system_power(const dtp_system *system) {
    double of_edges = system->model.signal.kind->boxed ? (1 - system->rho) / 2 : 0;
    return of_edges + system->rho * system->prior->second_moment;
}

dtp_response dtp_respond(dtp_system *system, double tau, double alpha) {
    const dtp_denoiser *denoiser = system->model.denoiser;
    if (denoiser == &dtp_denoiser_soft) return dtp_soft_response(system, tau, alpha);
    if (denoiser == &dtp_denoiser_identity) return (dtp_response){.risk = 1};
    if (denoiser == &dtp_denoiser_mmse) return (dtp_response){.risk = dtp_mmse_risk(system, tau)};
    return (dtp_response){.risk = dtp_separable_risk(system, tau)};
}
