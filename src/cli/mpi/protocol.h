/* Rank 0 runs the command as a single process would, and alone reads, writes and prints. The other
 * ranks only run the trials that it sends them. */
#ifndef CLI_MPI_PROTOCOL_H
#define CLI_MPI_PROTOCOL_H

#include <dtphase/trial.h>
#include <mpi.h>

enum { CLI_ROOT = 0, CLI_REASON_SIZE = 512, CLI_MAX_ORDER = 4096 };

/* Message tags. Each ORDER_TRIALS is answered by REPLY_RESULTs and then by one REPLY_DONE. */
enum {
    CLI_ORDER_OPTIONS, /* an int, the threads to use or 0; cli_mpi_share follows */
    CLI_ORDER_TRIALS,  /* up to CLI_MAX_ORDER of dtp_trial */
    CLI_ORDER_STOP,    /* drop the rest of those trials */
    CLI_ORDER_QUIT,
    CLI_REPLY_RESULT,
    CLI_REPLY_DONE
};

typedef struct {
    size_t position; /* in the order's array */
    dtp_trial_result result;
} cli_result_reply;

typedef struct {
    dtp_status status;
    char reason[CLI_REASON_SIZE];
} cli_done_reply;

/* Waits for a message without keeping a core busy, as MPI's own waits do. */
MPI_Status cli_mpi_await(int source, int tag);

/* Every rank calls this at once. The others get rank 0's options, with their matrix and network,
 * so they need not see its files. Those two are sent only if they are not the last ones. */
dtp_status cli_mpi_share(dtp_amp_options *options);

/* A rank's life, if it is not rank 0. */
void cli_mpi_serve(void);

/* Rank 0's dtp_runner. `self` points to an int: its threads before any --threads. */
dtp_status cli_mpi_dispatch(void *self, const dtp_amp_options *options, const dtp_trial *trials,
                            size_t count, dtp_trial_sink sink, void *context);

#endif
