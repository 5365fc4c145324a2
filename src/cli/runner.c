/* One process needs nothing. The definitions are weak so that those in cli/mpi replace them. */
#include "cli/runner.h"

__attribute__((weak)) void cli_runner_start(void) {}

__attribute__((weak)) const dtp_runner *cli_runner(void) { return NULL; }
