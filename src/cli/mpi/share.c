#include "cli/mpi/protocol.h"

#include <dtphase/learned.h>
#include <limits.h>
#include <stdlib.h>

typedef struct {
    dtp_amp_options options;
    uintptr_t landmark;
    bool new_matrix, new_network;
} parcel;

static void broadcast(void *bytes, size_t count) {
    for (size_t done = 0; done < count; done += INT_MAX)
        MPI_Bcast((char *)bytes + done, count - done < INT_MAX ? (int)(count - done) : INT_MAX,
                  MPI_BYTE, CLI_ROOT, MPI_COMM_WORLD);
}

static bool on_all_ranks(bool holds) {
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    return holds;
}

/* Rank 0 passes its `count` bytes, and the others get a copy to free. */
static bool copy_from_root(bool is_root, void **bytes, size_t *count) {
    broadcast(count, sizeof *count);
    if (!is_root) {
        free(*bytes);
        *bytes = malloc(*count);
    }
    if (!on_all_ranks(*bytes)) return false;
    broadcast(*bytes, *count);
    return true;
}

static bool share_matrix(bool is_root, dtp_matrix *matrix) {
    static void *copy;
    union {
        const void *given;
        void *sent; /* MPI_Bcast only reads it */
    } entries = {matrix->entries};
    size_t count = matrix->rows * matrix->columns * sizeof(double);
    if (!copy_from_root(is_root, is_root ? &entries.sent : &copy, &count)) return false;
    if (!is_root) matrix->entries = copy;
    return true;
}

static bool share_network(bool is_root, dtp_model *model) {
    static dtp_network *copy;
    char *text = NULL;
    size_t count = 0;
    FILE *stream = is_root ? open_memstream(&text, &count) : NULL;
    bool written = stream && dtp_network_write(model->network, stream) == DTP_OK;
    if (stream) fclose(stream);
    void *bytes = text;
    bool shared = copy_from_root(is_root, &bytes, &count) && (written || !is_root);
    if (shared && !is_root) {
        dtp_network_free(copy);
        copy = NULL;
        stream = fmemopen(bytes, count, "r");
        shared = stream && dtp_network_read(stream, &copy) == DTP_OK;
        if (stream) fclose(stream);
        model->network = copy;
    }
    free(bytes);
    return on_all_ranks(shared);
}

/* Signal classes, priors, denoisers, ensembles and algorithms are constants in the library. Every
 * rank runs the same build, but loads it at another address. */
static const void *moved(const void *constant, uintptr_t shift) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address comes from another process */
    return constant ? (const void *)((uintptr_t)constant + shift) : NULL;
}

dtp_status cli_mpi_share(dtp_amp_options *options) {
    static dtp_amp_options last;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool is_root = rank == CLI_ROOT;
    uintptr_t landmark = (uintptr_t)dtp_amp_defaults().algorithm;
    parcel p = {*options, landmark, options->matrix.entries != last.matrix.entries,
                options->model.network != last.model.network};
    broadcast(&p, sizeof p);
    *options = p.options;
    dtp_model *model = &options->model;
    dtp_matrix *matrix = &options->matrix;
    uintptr_t shift = landmark - p.landmark;
    model->signal.kind = moved(model->signal.kind, shift);
    model->prior = moved(model->prior, shift);
    model->denoiser = moved(model->denoiser, shift);
    matrix->ensemble = moved(matrix->ensemble, shift);
    options->algorithm = moved(options->algorithm, shift);
    if (!p.new_matrix) matrix->entries = last.matrix.entries;
    if (!p.new_network) model->network = last.model.network;
    if ((p.new_matrix && matrix->entries && !share_matrix(is_root, matrix)) ||
        (p.new_network && model->network && !share_network(is_root, model)))
        return dtp_fail(DTP_ERROR_MEMORY, "a rank has no memory for the matrix or the weights");
    last = *options;
    return DTP_OK;
}
