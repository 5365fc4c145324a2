#include "cli/help.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

#define PURPOSE "phase transitions of compressed sensing, computed and checked by experiment"
#define CONVENTIONS                                                                                \
    "N unknowns, n measurements, k non-zeros: delta = n/N, rho = k/N, rho_dt = k/n.\n"
#define GRIDS                                                                                      \
    "A GRID is 0.5, or 0.1,0.3, or start:step:stop, or lin:start:stop:count,\n"                    \
    "or log:start:stop:count.\n"

static bool is_served(const cli_use *use, const char *choice) {
    for (size_t i = 0; i < CLI_MAX_UNSERVED && use->unserved[i]; i++)
        if (strcmp(choice, use->unserved[i]) == 0) return false;
    return true;
}

const char *cli_choices(const cli_use *use, const char *separator) {
    const char *list = "", *choice = NULL;
    for (size_t i = 0; (choice = use->option->choice_at(i)); i++)
        if (is_served(use, choice)) list = cli_text("%s%s%s", list, *list ? separator : "", choice);
    return list;
}

const char *cli_use_help(const cli_use *use) {
    const char *help = use->help ? use->help : use->option->help;
    if (use->option->choice_at) help = cli_text("%s: %s", help, cli_choices(use, ", "));
    if (use->required) return cli_text("%s (required)", help);
    return use->fallback ? cli_text("%s (default: %s)", help, use->fallback) : help;
}

const char *cli_use_placeholder(const cli_use *use) {
    static const char *const by_kind[] = {[CLI_FLAG] = NULL,
                                          [CLI_REAL] = "NUMBER",
                                          [CLI_COUNT] = "COUNT",
                                          [CLI_TEXT] = "NAME",
                                          [CLI_PATH] = "FILE"};
    if (use->grid) return "GRID";
    return use->option->placeholder ? use->option->placeholder : by_kind[use->option->kind];
}

static const char *synopsis(const cli_command *command) {
    return cli_text("%s [OPTION...]%s%s", command->name, command->operands ? " " : "",
                    command->operands ? command->operands : "");
}

void cli_exit_with_help(const cli_command *command, poptContext context) {
    const cli_use *uses[CLI_MAX_USES];
    bool takes_grid = false;
    for (size_t i = cli_uses(command, uses); i-- > 0;) takes_grid |= uses[i]->grid;
    printf("dtphase %s: %s\n\n", command->name, command->summary);
    poptSetOtherOptionHelp(context, synopsis(command));
    poptPrintHelp(context, stdout, 0);
    printf("\n%sExample:\n  %s\n", takes_grid ? GRIDS "\n" : "", command->example);
    cli_flush_stdout();
    exit(CLI_DONE);
}

void cli_print_overview(const cli_command *const *commands) {
    printf("dtphase: " PURPOSE "\n\nUsage: dtphase COMMAND [OPTION...]\n\n");
    for (; *commands; commands++) printf("  %-8s %s\n", (*commands)->name, (*commands)->summary);
    printf("\n" CONVENTIONS "'dtphase COMMAND --help' lists a command's options.\n\n"
           "Example:\n  dtphase curve --delta 0.5\n");
}

static void print_roff_line(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                                             : NULL;
        fputs(escape ? escape : (char[]){*text, '\0'}, stdout);
    }
    putchar('\n');
}

void cli_print_manual(const cli_command *const *commands) {
    printf(".TH DTPHASE 1 \"\" \"dtphase %s\"\n.nh\n.ad l\n.SH NAME\ndtphase \\- " PURPOSE "\n"
           ".SH SYNOPSIS\n.B dtphase\n.I COMMAND\n.RI [ OPTION ...]\n"
           ".SH DESCRIPTION\n" CONVENTIONS ".PP\n" GRIDS ".PP\n"
           "Results go to standard output, and messages to standard error.\n.SH COMMANDS\n",
           dtp_version());
    for (; *commands; commands++) {
        const cli_use *uses[CLI_MAX_USES];
        size_t count = cli_uses(*commands, uses);
        printf(".SS dtphase %s\n", synopsis(*commands));
        print_roff_line((*commands)->summary);
        for (size_t i = 0; i < count; i++) {
            const cli_option *option = uses[i]->option;
            const char *placeholder = cli_use_placeholder(uses[i]);
            puts(".TP\n.B");
            print_roff_line(cli_text("%s--%s %s",
                                     option->letter ? cli_text("-%c, ", option->letter) : "",
                                     option->name, placeholder ? placeholder : ""));
            print_roff_line(cli_use_help(uses[i]));
        }
        puts(".PP\nExample:");
        print_roff_line((*commands)->example);
    }
    puts(".SH EXIT STATUS\n0 done; 1 a check failed or a solve did not converge; 2 bad usage or "
         "input; 3 the system failed (disk, memory).");
}

/* "block:B" completes to "block:". */
static const char *completions(const cli_use *use) {
    char *words = cli_text("%s", cli_choices(use, " "));
    for (char *colon = strchr(words, ':'); colon; colon = strchr(colon + 1, ':'))
        memset(colon + 1, ' ', strcspn(colon + 1, " "));
    return words;
}

void cli_print_completion(const cli_command *const *commands) {
    puts("# bash completion for dtphase\n_dtphase() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} words=\n"
         "    case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}\" in");
    const char *names = "--help --version";
    for (; *commands; commands++) {
        const cli_use *uses[CLI_MAX_USES];
        size_t count = cli_uses(*commands, uses);
        const char *name = (*commands)->name, *options = "";
        for (size_t i = 0; i < count; i++) {
            const cli_option *option = uses[i]->option;
            options = cli_text("%s --%s", options, option->name);
            if (option->choice_at)
                printf("    '%s --%s') words='%s' ;;\n", name, option->name, completions(uses[i]));
        }
        printf("    '%s '*) [[ $current == -* ]] && words='%s' ;;\n", name, options);
        names = cli_text("%s %s", names, name);
    }
    printf("    esac\n    ((COMP_CWORD == 1)) && words='%s'\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
           "complete -o default -F _dtphase dtphase dtphase-mpi\n",
           names);
}
