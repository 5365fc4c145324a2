/* Commands and options are declared as data. Parsing, checking, help, the manual page, completion
 * and the command recorded in each table all read the same declarations. */
#ifndef CLI_ARGS_H
#define CLI_ARGS_H

#include "cli/report.h"

typedef enum { CLI_FLAG, CLI_REAL, CLI_COUNT, CLI_TEXT, CLI_PATH } cli_kind;

typedef struct {
    const char *name;
    char letter;
    cli_kind kind;
    const char *placeholder;
    const char *help;
    double low, high; /* a number's range, ends included */
    const char *hint; /* ends the message for a number out of range */
    const char *word; /* taken in place of a number */
    /* A text's values by index, NULL past the last. cli_choice checks against them. */
    const char *(*choice_at)(size_t index);
    bool unrecorded; /* it does not affect the numbers */
} cli_option;

enum { CLI_MAX_UNSERVED = 3 };

/* An option as one command takes it. A list of uses ends with {0}. */
typedef struct {
    const cli_option *option;
    const char *fallback; /* the default, as a user would type it */
    bool grid;
    bool required;
    bool idle;        /* taken, as by every command, but it has no effect here */
    const char *help; /* in place of the option's own */
    /* Choices that this command cannot serve. Help leaves them out, and the library says why. */
    const char *unserved[CLI_MAX_UNSERVED];
} cli_use;

typedef struct cli_args cli_args;

enum { CLI_MAX_GROUPS = 6, CLI_MAX_USES = 48 };

typedef struct {
    const char *name;
    const char *summary;
    const char *example;
    const char *operands; /* as in the usage line; NULL if it takes none */
    size_t min_operands, max_operands;
    const cli_use *groups[CLI_MAX_GROUPS]; /* an option's first use is the one that counts */
    int (*run)(cli_args *args);            /* returns the exit status */
} cli_command;

typedef struct {
    const double *values;
    size_t count;
} cli_grid;

/* Parses and checks `argv`, whose first word is skipped, applies --threads and --quiet, checks that
 * --output can be written, and runs the command. */
int cli_run(const cli_command *command, int argc, const char **argv);

/* The command's own uses and those that every command has, without repeats. Returns the count. */
size_t cli_uses(const cli_command *command, const cli_use *uses[CLI_MAX_USES]);

/* Whether the user typed the option. */
bool cli_given(const cli_args *args, const cli_option *option);

/* The text typed, or else the default; NULL if there is neither. */
const char *cli_value(const cli_args *args, const cli_option *option);

/* Checked numbers. Without a value, or with the option's word, they are empty, NaN and 0. */
cli_grid cli_values(const cli_args *args, const cli_option *option);
double cli_real(const cli_args *args, const cli_option *option);
size_t cli_count(const cli_args *args, const cli_option *option);

/* The value's index among the option's choices, in any letter case. */
size_t cli_choice(const cli_args *args, const cli_option *option);

/* Sets a default that depends on other options, so that it is recorded. NULL removes the default.
 * A value that the user typed stays. */
void cli_set_default(cli_args *args, const cli_option *option, const char *text);

/* Refuses an option that was typed, as "--NAME REASON", and removes its default. */
void cli_refuse(cli_args *args, const cli_option *option, const char *reason);

/* Refuses two options that were both typed. */
void cli_exclude(const cli_args *args, const cli_option *one, const cli_option *other);

/* The words that are not options, ending with NULL. */
const char *const *cli_operands(const cli_args *args);

/* "dtphase COMMAND ...", on one line and quoted for the shell, with every setting that affects the
 * numbers. */
const char *cli_recorded_command(const cli_args *args);

#endif
