#include "cli/runner.h"

const dtp_runner *cli_runner(void) { return NULL; }
