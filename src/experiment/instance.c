#include "experiment/instance.h"
#include "core/parallel.h"
#include "core/status.h"
#include "model/prior.h"
#include "model/signal.h"

#include <dtphase/evolution.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FOR_SUPPORT, FOR_SLAB, FOR_BOUNDS, FOR_START, FOR_SIMULATION };

/* From this size, threads share one trial, which keeps one in memory and not one for each thread.
 */
enum { LARGE_SIZE = 1 << 19 };

/* The error of a near start: far below the non-zeros, and far above rounding. */
static const double NEAR_ERROR = 1e-8;

dtp_amp_options dtp_amp_defaults(void) {
    return (dtp_amp_options){.model = dtp_model_defaults(),
                             .matrix = {.ensemble = &dtp_ensemble_gaussian},
                             .algorithm = &dtp_algorithm_amp,
                             .damping = 1,
                             .onsager = true,
                             .tolerance = 1e-4,
                             .seed = 1};
}

static size_t nearest_multiple(double value, size_t step) {
    return (size_t)round(value / (double)step) * step;
}

dtp_status dtp_shape_round(const dtp_amp_options *options, size_t size, double delta, double rho,
                           dtp_shape *shape) {
    dtp_status status = dtp_signal_check(options->model.signal);
    if (status == DTP_OK) status = dtp_check_range("size", (double)size, 1, DTP_MAX_SIZE);
    if (status == DTP_OK) status = dtp_check_range("delta", delta, 0, 1e6);
    if (status == DTP_OK) status = dtp_check_range("rho", rho, 0, 1);
    if (status != DTP_OK) return status;
    size_t block = (size_t)options->model.signal.block;
    size_t pair = options->matrix.ensemble && options->matrix.ensemble->paired ? 2 : 1;
    shape->size = nearest_multiple((double)size, block % pair ? block * pair : block);
    shape->measurements = nearest_multiple(delta * (double)shape->size, pair);
    shape->nonzeros = nearest_multiple(rho * (double)shape->size, block);
    if (shape->size == 0)
        return dtp_fail(DTP_ERROR_DOMAIN, "size %zu is less than one block of %zu", size, block);
    if (shape->measurements == 0)
        return dtp_fail(DTP_ERROR_DOMAIN, "delta %g at size %zu leaves no measurements", delta,
                        size);
    return DTP_OK;
}

static dtp_status check_trial(const dtp_amp_options *options, const dtp_trial *trial) {
    dtp_shape shape = trial->shape;
    dtp_status status = dtp_iteration_check(options);
    if (status == DTP_OK) status = dtp_check_range("tolerance", options->tolerance, 1e-14, 1);
    if (status == DTP_OK) status = dtp_check_range("size", (double)shape.size, 1, DTP_MAX_SIZE);
    if (status == DTP_OK)
        status = dtp_check_range("measurements", (double)shape.measurements, 1, DTP_MAX_SIZE);
    if (status == DTP_OK)
        status = dtp_check_range("nonzeros", (double)shape.nonzeros, 0, (double)shape.size);
    if (status == DTP_OK)
        status =
            dtp_check_range("iterations", (double)trial->iterations, 1, DTP_MAX_ITERATIONS + 1);
    if (status == DTP_OK) status = dtp_matrix_check(&options->matrix, shape);
    if (status != DTP_OK) return status;
    size_t block = (size_t)options->model.signal.block;
    if (shape.size % block || shape.nonzeros % block)
        return dtp_fail(DTP_ERROR_DOMAIN, "N and k must be whole blocks of %zu", block);
    if (!dtp_model_prior(&options->model)->draw)
        return dtp_fail(DTP_ERROR_DOMAIN, "prior %s is a limit, and no signal can be drawn from it",
                        dtp_model_prior_name(&options->model));
    if (trial->start == DTP_START_NEAR && options->algorithm->needs_orthogonal_rows)
        return dtp_fail(DTP_ERROR_DOMAIN, "%s has no near start", options->algorithm->name);
    return DTP_OK;
}

static void layout(dtp_instance *instance, const dtp_trial *trial, dtp_arena *arena) {
    instance->support = dtp_arena_take(arena, trial->shape.size, sizeof(uint32_t));
    dtp_iteration_layout(
        &instance->iteration, &instance->options,
        &(dtp_problem){.size = trial->shape.size, .measurements = trial->shape.measurements},
        arena);
    dtp_simulation_layout(&instance->simulation, &instance->options, trial->shape,
                          trial->iterations, arena);
    instance->iteration.problem = &instance->simulation.problem;
}

static double bytes_needed(const dtp_amp_options *options, const dtp_trial *trial) {
    dtp_instance instance = {.options = *options};
    dtp_arena measuring = {0};
    layout(&instance, trial, &measuring);
    return measuring.used;
}

dtp_status dtp_trial_check(const dtp_amp_options *options, const dtp_trial *trial) {
    dtp_status status = check_trial(options, trial);
    return status == DTP_OK ? dtp_memory_check(bytes_needed(options, trial), "one trial") : status;
}

/* A near start needs non-zeros that are all far from the denoiser's kinks. */
static void draw_signal(dtp_instance *instance, const dtp_trial *trial, dtp_stream stream) {
    dtp_signal signal = instance->options.model.signal;
    const dtp_prior *prior = dtp_model_prior(&instance->options.model);
    size_t size = trial->shape.size, k = trial->shape.nonzeros, block = (size_t)signal.block;
    double *x0 = instance->simulation.signal;
    float *normals = instance->simulation.back;
    memset(x0, 0, size * sizeof *x0);
    if (signal.kind->boxed) {
        dtp_random_normals(dtp_substream(stream, FOR_BOUNDS), 0, size, normals);
        for (size_t i = 0; i < size; i++) x0[i] = normals[i] > 0;
    }
    dtp_random_subset(dtp_substream(stream, FOR_SUPPORT), size / block, k / block,
                      instance->support);
    dtp_random_normals(dtp_substream(stream, FOR_SLAB), 0, k, normals);
    for (size_t i = 0; i < k; i++) {
        double value = prior->draw(normals[i]);
        if (trial->start == DTP_START_NEAR) value = signal.kind->boxed ? 0.5 : copysign(1, value);
        x0[instance->support[i / block] * block + i % block] = value;
    }
    instance->signal_energy = 0;
    for (size_t i = 0; i < size; i++) instance->signal_energy += x0[i] * x0[i];
}

static void start_near(dtp_instance *instance, dtp_stream stream) {
    dtp_iteration *it = &instance->iteration;
    float *normals = instance->simulation.back;
    dtp_random_normals(stream, 0, it->problem->size, normals);
    instance->options.damping = 1;
    it->squared_error = 0;
    for (size_t i = 0; i < it->problem->size; i++) {
        double error = NEAR_ERROR * normals[i];
        it->x[i] = it->problem->truth[i] + error;
        it->squared_error += error * error;
    }
}

static dtp_stream stream_of(uint64_t seed, const dtp_trial *trial) {
    const uint64_t labels[] = {trial->shape.size, trial->shape.measurements, trial->shape.nonzeros,
                               trial->index, trial->start};
    dtp_stream stream = dtp_stream_seed(seed);
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        stream = dtp_substream(stream, labels[i]);
    return stream;
}

typedef struct {
    dtp_arena arena;
    dtp_shape last; /* of the trial before, whose tuning and matrix may serve again */
    dtp_model tuned;
} workspace;

typedef struct {
    const dtp_amp_options *options;
    const dtp_batch *batch;
    workspace *workspaces;
} job;

static dtp_status tune(const dtp_model *model, dtp_shape shape, workspace *space) {
    if (memcmp(&shape, &space->last, sizeof shape) == 0) return DTP_OK;
    double size = (double)shape.size;
    return dtp_model_tune(model, (double)shape.measurements / size, (double)shape.nonzeros / size,
                          &space->tuned);
}

static dtp_status run_one(void *context, size_t position, int worker) {
    const job *j = context;
    workspace *space = &j->workspaces[worker];
    dtp_trial trial = j->batch->trial_at(j->batch->context, position);
    dtp_status status = tune(&j->options->model, trial.shape, space);
    if (status == DTP_OK)
        status = dtp_arena_reserve(&space->arena, bytes_needed(j->options, &trial), "one trial");
    if (status != DTP_OK) return status;
    dtp_instance instance = {.options = *j->options};
    instance.options.model = space->tuned;
    layout(&instance, &trial, &space->arena);
    instance.simulation.op.drawn =
        j->options->matrix.ensemble->fixed && trial.shape.measurements == space->last.measurements;
    dtp_stream stream = stream_of(j->options->seed, &trial);
    draw_signal(&instance, &trial, stream);
    dtp_iteration_start(&instance.iteration);
    instance.iteration.squared_error = instance.signal_energy;
    if (trial.start == DTP_START_NEAR) start_near(&instance, dtp_substream(stream, FOR_START));
    status = dtp_simulation_draw(&instance.simulation, j->options->algorithm,
                                 dtp_substream(stream, FOR_SIMULATION));
    if (status == DTP_OK) status = j->batch->run(j->batch->context, position, &instance);
    dtp_simulation_release(&instance.simulation);
    space->last = status == DTP_OK ? trial.shape : (dtp_shape){0};
    return status;
}

dtp_status dtp_batch_run(const dtp_amp_options *options, const dtp_batch *batch,
                         const dtp_progress *progress) {
    double most_bytes = 1;
    bool all_large = true;
    for (size_t i = 0; i < batch->count; i++) {
        dtp_trial trial = batch->trial_at(batch->context, i);
        dtp_status status = check_trial(options, &trial);
        if (status != DTP_OK) return status;
        most_bytes = fmax(most_bytes, bytes_needed(options, &trial));
        all_large &= trial.shape.size >= LARGE_SIZE && options->matrix.ensemble->storage->threaded;
    }
    dtp_status status = dtp_memory_check(most_bytes, "one trial");
    if (status != DTP_OK) return status;
    int workers = all_large ? 1 : (int)fmin(dtp_threads(), dtp_memory_limit() / most_bytes);
    job j = {options, batch, calloc((size_t)workers, sizeof(workspace))};
    if (!j.workspaces) return dtp_fail(DTP_ERROR_MEMORY, "no memory for %d threads", workers);
    status = dtp_parallel_workers(batch->count, workers, run_one, &j, progress);
    for (int i = 0; i < workers; i++) dtp_arena_release(&j.workspaces[i].arena);
    free(j.workspaces);
    return status;
}
