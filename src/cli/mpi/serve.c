#include "cli/mpi/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Each nap is a tenth of the wait so far: a prompt answer is seen promptly, and a long wait costs
 * almost nothing. */
MPI_Status cli_mpi_await(int source, int tag) {
    double start = MPI_Wtime();
    for (;;) {
        MPI_Status about;
        int arrived = 0;
        MPI_Iprobe(source, tag, MPI_COMM_WORLD, &arrived, &about);
        if (arrived) return about;
        double nap = (MPI_Wtime() - start) / 10;
        nanosleep(&(struct timespec){.tv_nsec = nap < 1e-3 ? (long)(1e9 * nap) : 1000000}, NULL);
    }
}

static dtp_status send_result(void *context, size_t position, const dtp_trial_result *result) {
    (void)context;
    cli_result_reply reply = {position, *result};
    MPI_Send(&reply, sizeof reply, MPI_BYTE, CLI_ROOT, CLI_REPLY_RESULT, MPI_COMM_WORLD);
    int stopped = 0;
    MPI_Iprobe(CLI_ROOT, CLI_ORDER_STOP, MPI_COMM_WORLD, &stopped, MPI_STATUS_IGNORE);
    return stopped ? dtp_fail(DTP_ERROR_SYSTEM, "stopped by rank 0") : DTP_OK;
}

static void run_order(const dtp_amp_options *options, const dtp_trial *trials, size_t count) {
    cli_done_reply reply = {.status = dtp_trials_run(options, trials, count, send_result, NULL)};
    if (reply.status != DTP_OK) snprintf(reply.reason, sizeof reply.reason, "%s", dtp_last_error());
    MPI_Send(&reply, sizeof reply, MPI_BYTE, CLI_ROOT, CLI_REPLY_DONE, MPI_COMM_WORLD);
}

void cli_mpi_serve(void) {
    static union {
        int threads;
        dtp_trial trials[CLI_MAX_ORDER];
    } order;
    dtp_amp_options options = dtp_amp_defaults();
    for (;;) {
        MPI_Status about = cli_mpi_await(CLI_ROOT, MPI_ANY_TAG);
        int bytes = 0;
        MPI_Recv(&order, sizeof order, MPI_BYTE, CLI_ROOT, about.MPI_TAG, MPI_COMM_WORLD, &about);
        MPI_Get_count(&about, MPI_BYTE, &bytes);
        if (about.MPI_TAG == CLI_ORDER_QUIT) return;
        if (about.MPI_TAG == CLI_ORDER_TRIALS)
            run_order(&options, order.trials, (size_t)bytes / sizeof(dtp_trial));
        if (about.MPI_TAG != CLI_ORDER_OPTIONS) continue;
        if (order.threads) dtp_set_threads(order.threads);
        cli_mpi_share(&options); /* a failure is rank 0's too, and it reports it */
    }
}
