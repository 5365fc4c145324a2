/* What turns dtphase into dtphase-mpi: these definitions replace those of cli/runner.c. */
#include "cli/mpi/protocol.h"
#include "cli/report.h"
#include "cli/runner.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int ranks, default_threads;

/* Ranks on one machine that are not bound to cores of their own share its cores. */
static void share_cores(void) {
    MPI_Comm machine = MPI_COMM_NULL;
    int neighbours = 1;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours);
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
    MPI_Comm_free(&machine);
    int share = CPU_COUNT(&cores) / neighbours;
    if (!getenv("OMP_NUM_THREADS") && share < dtp_threads()) dtp_set_threads(share);
}

static ssize_t forward(void *stream, const char *bytes, size_t count) {
    size_t taken = fwrite(bytes, 1, count, stream);
    return fflush(stream) == 0 ? (ssize_t)taken : 0;
}

/* mpirun reads standard output through a terminal of its own, even on the way to a file, and a
 * terminal would get the table without its recorded command. */
static void hide_terminal(void) {
    FILE *plain = fopencookie(stdout, "w", (cookie_io_functions_t){.write = forward});
    if (!plain) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
    stdout = plain;
}

/* Every way out of the command passes here, so an error on rank 0 ends all ranks. */
static void dismiss_ranks(void) {
    for (int rank = 1; rank < ranks; rank++)
        MPI_Send(NULL, 0, MPI_BYTE, rank, CLI_ORDER_QUIT, MPI_COMM_WORLD);
    MPI_Finalize();
}

void cli_runner_start(void) {
    int support = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    share_cores();
    default_threads = dtp_threads();
    if (rank != CLI_ROOT) {
        cli_mpi_serve();
        MPI_Finalize();
        exit(CLI_DONE);
    }
    atexit(dismiss_ranks);
    if (support < MPI_THREAD_SERIALIZED)
        cli_fail(CLI_SYSTEM_FAILED, "this MPI library was built without support for threads");
    hide_terminal();
}

const dtp_runner *cli_runner(void) {
    static const dtp_runner runner = {cli_mpi_dispatch, &default_threads};
    return ranks > 1 ? &runner : NULL;
}
