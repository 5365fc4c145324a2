#ifndef CLI_RUNNER_H
#define CLI_RUNNER_H

#include <dtphase/trial.h>

/* What runs this program's trials. NULL: its own threads. */
const dtp_runner *cli_runner(void);

#endif
