#ifndef CLI_RUNNER_H
#define CLI_RUNNER_H

#include <dtphase/trial.h>

/* Comes before any other work. In dtphase-mpi it returns on rank 0 alone. */
void cli_runner_start(void);

/* What runs this program's trials. NULL: its own threads. */
const dtp_runner *cli_runner(void);

#endif
