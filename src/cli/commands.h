#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/args.h"

extern const cli_command command_diagram, command_curve, command_risk, command_verify, command_amp,
    command_evolve, command_mse, command_sweep, command_fit, command_finite, command_recover,
    command_train, command_plot;

#endif
