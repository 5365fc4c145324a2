/* mse' = E[(eta(X + tau Z) - X)^2] and tau'^2 = sigma^2 + mse'/delta. */
#include "theory/evolution.h"
#include "theory/soft_point.h"

#include <math.h>

static dtp_status tune(dtp_system *system) {
    dtp_status status = dtp_follow_curve(system);
    if (status != DTP_OK || system->model.tuning != DTP_TUNING_BEST) return status;
    dtp_fixed_point point;
    status = dtp_soft_point(system, &point);
    system->model.tuning = DTP_TUNING_ALPHA;
    system->model.alpha = point.alpha;
    return status;
}

dtp_status dtp_model_tune(const dtp_model *model, double delta, double rho, dtp_model *tuned) {
    dtp_system system = {.model = *model};
    dtp_status status = dtp_model_check(model);
    if (status == DTP_OK && dtp_model_has_threshold(model)) {
        status = dtp_system_init(&system, model);
        if (status == DTP_OK) status = dtp_system_place(&system, delta, rho);
        if (status == DTP_OK) status = tune(&system);
    }
    *tuned = system.model;
    return status;
}

/* Errors outside the range that the iterations keep tau in are exact recovery and divergence. */
static void settle(const dtp_system *system, double mse, dtp_state *state) {
    static const double least = DTP_MIN_TAU * DTP_MIN_TAU;
    state->mse = mse < least ? 0 : mse / system->delta < 1 / least ? mse : (double)INFINITY;
    state->tau2 = system->model.sigma * system->model.sigma + state->mse / system->delta;
}

dtp_status dtp_evolution_start(dtp_system *system, dtp_state *state) {
    if (!isfinite(system->prior->second_moment))
        return dtp_fail(DTP_ERROR_DOMAIN,
                        "prior %s has infinite power, so it has a fixed point but no trajectory",
                        system->prior->name);
    *state = (dtp_state){0};
    settle(system, dtp_system_power(system), state);
    return tune(system);
}

bool dtp_evolution_step(dtp_system *system, dtp_state *state) {
    if (state->tau2 == 0 || isinf(state->tau2)) return false;
    dtp_state before = *state;
    double tau = fmax(sqrt(state->tau2), DTP_MIN_TAU);
    double threshold = dtp_next_threshold(&system->model, tau,
                                          before.last.model ? &before.last : NULL, before.onsager);
    double alpha = system->model.tuning == DTP_TUNING_ALPHA ? system->model.alpha
                                                            : fmin(threshold / tau, 1e150);
    dtp_response response = dtp_respond(system, tau, alpha);
    settle(system, before.tau2 * response.risk, state);
    state->last = (dtp_channel){&system->model, system->rho, tau, threshold};
    state->onsager = response.slope / system->delta;
    return state->tau2 != before.tau2 || tau != before.last.tau ||
           threshold != before.last.threshold;
}

dtp_status dtp_evolve(const dtp_model *model, double delta, double rho, size_t iterations,
                      double *tau2, double *mse) {
    dtp_system system;
    dtp_state state = {0};
    dtp_status status = dtp_system_init(&system, model);
    if (status == DTP_OK) status = dtp_system_place(&system, delta, rho);
    if (status == DTP_OK) status = dtp_evolution_start(&system, &state);
    if (status != DTP_OK) return status;
    bool moving = true;
    for (size_t t = 0; t <= iterations; t++) {
        tau2[t] = state.tau2;
        mse[t] = state.mse;
        if (moving && t < iterations) moving = dtp_evolution_step(&system, &state);
    }
    return DTP_OK;
}
