/* Trials that end in one result each. */
#include "experiment/stopping.h"

#include <math.h>
#include <pthread.h>

typedef struct {
    const dtp_trial *trials;
    dtp_trial_sink sink;
    void *context;
    pthread_mutex_t lock;
} job;

static dtp_trial trial_at(void *context, size_t position) {
    return ((const job *)context)->trials[position];
}

static dtp_status run(void *context, size_t position, dtp_instance *instance) {
    job *j = context;
    const dtp_trial *trial = &j->trials[position];
    dtp_iteration *it = &instance->iteration;
    double at_start = it->squared_error;
    dtp_trial_result result = {.outcome = DTP_OUTCOME_CAPPED};
    if (trial->start == DTP_START_COLD)
        result.outcome = dtp_run_to_outcome(instance, trial->iterations);
    else
        while (it->steps < trial->iterations) dtp_iteration_step(it);
    double at_end = result.outcome == DTP_OUTCOME_DIVERGED ? (double)INFINITY : it->squared_error;
    result.iterations = it->steps;
    result.error = at_end > 0 ? sqrt(at_end / instance->signal_energy) : 0;
    result.contraction = it->steps ? log(at_end / at_start) / (double)it->steps : 0;
    pthread_mutex_lock(&j->lock);
    dtp_status status = j->sink(j->context, position, &result);
    pthread_mutex_unlock(&j->lock);
    return status;
}

dtp_status dtp_trials_run(const dtp_amp_options *options, const dtp_trial *trials, size_t count,
                          dtp_trial_sink sink, void *context) {
    job j = {trials, sink, context, PTHREAD_MUTEX_INITIALIZER};
    return dtp_batch_run(options, &(dtp_batch){count, trial_at, run, &j}, NULL);
}

dtp_status dtp_runner_run(const dtp_runner *runner, const dtp_amp_options *options,
                          const dtp_trial *trials, size_t count, dtp_trial_sink sink,
                          void *context) {
    if (!runner) return dtp_trials_run(options, trials, count, sink, context);
    return runner->run(runner->self, options, trials, count, sink, context);
}
