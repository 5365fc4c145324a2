/* Help, the manual page and bash completion, all made from the commands' declarations. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/args.h"

#include <popt.h>

/* The choices that the command serves. */
const char *cli_choices(const cli_use *use, const char *separator);
const char *cli_use_help(const cli_use *use);
const char *cli_use_placeholder(const cli_use *use);

_Noreturn void cli_exit_with_help(const cli_command *command, poptContext context);

/* Each takes a list that ends with NULL, and writes to standard output. */
void cli_print_overview(const cli_command *const *commands);
void cli_print_manual(const cli_command *const *commands);
void cli_print_completion(const cli_command *const *commands);

#endif
