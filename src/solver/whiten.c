/* With D the column norms and A D^-1 = U S V^T, A x = y becomes V^T D x = S^-1 U^T y. */
#include "core/blas.h"
#include "solver/system.h"

/* Singular values below this share of the largest are rounding. */
static const double RANK_TOLERANCE = 1e-12;

typedef struct {
    double *units, *left, *singular, *right, *y;
} decomposition;

static decomposition layout(size_t rows, size_t columns, size_t most, dtp_arena *arena) {
    decomposition svd = {0};
    svd.units = dtp_arena_take(arena, rows, columns * sizeof(double));
    svd.left = dtp_arena_take(arena, rows, most * sizeof(double));
    svd.singular = dtp_arena_take(arena, most, sizeof(double));
    svd.right = dtp_arena_take(arena, most, columns * sizeof(double));
    svd.y = dtp_arena_take(arena, most, sizeof(double));
    return svd;
}

dtp_status dtp_system_whiten(const dtp_system *system, const double *norms, dtp_arena *arena,
                             dtp_system *white) {
    size_t rows = system->rows, columns = system->columns, rank = 0;
    size_t most = rows < columns ? rows : columns;
    layout(rows, columns, most, arena);
    dtp_status status = dtp_arena_reserve(arena, arena->used, "the singular value decomposition");
    if (status != DTP_OK) return status;
    decomposition svd = layout(rows, columns, most, arena);
    for (size_t i = 0; i < rows * columns; i += columns)
        for (size_t j = 0; j < columns; j++)
            svd.units[i + j] = norms[j] > 0 ? system->matrix[i + j] / norms[j] : 0;
    status = dtp_svd(rows, columns, svd.units, svd.left, svd.singular, svd.right);
    if (status != DTP_OK) return status;
    dtp_dgemv(DTP_TRANSPOSED, rows, most, 1, svd.left, most, system->y, 0, svd.y);
    for (; rank < most && svd.singular[rank] > RANK_TOLERANCE * svd.singular[0]; rank++) {
        svd.y[rank] /= svd.singular[rank];
        for (size_t j = 0; j < columns; j++) svd.right[rank * columns + j] *= norms[j];
    }
    *white = (dtp_system){.matrix = svd.right, .rows = rank, .columns = columns, .y = svd.y};
    return DTP_OK;
}
