#include "cli/commands.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/runner.h"

#include <gsl/gsl_errno.h>
#include <signal.h>
#include <string.h>

static const cli_command *const commands[] = {&command_diagram, &command_curve,
                                              &command_risk,    &command_verify,
                                              &command_amp,     &command_evolve,
                                              &command_mse,     &command_sweep,
                                              &command_fit,     &command_finite,
                                              &command_recover, &command_train,
                                              &command_plot,    NULL};

/* OpenBLAS asks this as it is loaded, before main can set OPENBLAS_NUM_THREADS. We call it on one
 * thread only, and a pool of its own would spin on our cores and hang under a low `ulimit -v`. */
DTP_API int openblas_num_threads_env(void);
int openblas_num_threads_env(void) { return 1; }

int main(int argc, char **argv) {
    gsl_set_error_handler_off();
    /* A closed pipe or a file size limit is then a failed write like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    cli_runner_start();
    if (argc < 2) cli_fail(CLI_BAD_INPUT, "needs a command; see 'dtphase --help'");
    const char *word = argv[1];
    for (const cli_command *const *command = commands; *command; command++) {
        if (strcmp(word, (*command)->name) != 0) continue;
        argv[1] = argv[0];
        return cli_run(*command, argc - 1, (void *)(argv + 1));
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        cli_print_overview(commands);
    else if (strcmp(word, "--version") == 0)
        printf("dtphase %s\n", dtp_version());
    else if (strcmp(word, "--manual") == 0)
        cli_print_manual(commands);
    else if (strcmp(word, "--completion") == 0)
        cli_print_completion(commands);
    else
        cli_fail(CLI_BAD_INPUT, "unknown command '%s'; see 'dtphase --help'", word);
    cli_flush_stdout();
    return CLI_DONE;
}
