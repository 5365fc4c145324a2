/* The plain program runs trials on its own threads. cli/mpi takes this file's place in the other.
 */
#include "cli/runner.h"

void cli_runner_start(void) {}

const dtp_runner *cli_runner(void) { return NULL; }
