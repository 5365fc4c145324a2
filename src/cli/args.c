#include "cli/args.h"
#include "cli/grid.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/output.h"

#include <ctype.h>
#include <math.h>
#include <popt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const cli_use *use;
    const char *text;
    cli_grid numbers;
    bool given;
} setting;

struct cli_args {
    const cli_command *command;
    setting settings[CLI_MAX_USES];
    size_t count;
    const char **operands;
};

size_t cli_uses(const cli_command *command, const cli_use *uses[CLI_MAX_USES]) {
    size_t count = 0;
    for (size_t g = 0; g <= CLI_MAX_GROUPS; g++) {
        const cli_use *use = g < CLI_MAX_GROUPS ? command->groups[g] : cli_common_uses;
        for (; use && use->option && count < CLI_MAX_USES; use++) {
            bool repeated = false;
            for (size_t i = 0; i < count; i++) repeated |= uses[i]->option == use->option;
            if (!repeated) uses[count++] = use;
        }
    }
    return count;
}

/* An option that the command does not take has the empty setting past the last. */
static size_t position(const cli_args *args, const cli_option *option) {
    size_t i = 0;
    while (i < args->count && args->settings[i].use->option != option) i++;
    return i;
}

static void assign(setting *s, const char *text) {
    const cli_option *option = s->use->option;
    s->text = text;
    s->numbers = (cli_grid){0};
    if (!text || option->kind == CLI_FLAG) return;
    if (!*text) cli_fail(CLI_BAD_INPUT, "--%s is empty; it needs a value", option->name);
    if (option->word && strcasecmp(text, option->word) == 0) return;
    if (option->kind == CLI_REAL || option->kind == CLI_COUNT)
        s->numbers = cli_parse_numbers(option, text, s->use->grid);
}

bool cli_given(const cli_args *args, const cli_option *option) {
    return args->settings[position(args, option)].given;
}

const char *cli_value(const cli_args *args, const cli_option *option) {
    return args->settings[position(args, option)].text;
}

cli_grid cli_values(const cli_args *args, const cli_option *option) {
    return args->settings[position(args, option)].numbers;
}

double cli_real(const cli_args *args, const cli_option *option) {
    cli_grid grid = cli_values(args, option);
    return grid.count ? grid.values[0] : (double)NAN;
}

size_t cli_count(const cli_args *args, const cli_option *option) {
    cli_grid grid = cli_values(args, option);
    return grid.count ? (size_t)grid.values[0] : 0;
}

/* "k/N" and "k/n" differ only in case, so an exact match comes first. */
size_t cli_choice(const cli_args *args, const cli_option *option) {
    const char *text = cli_value(args, option);
    for (size_t i = 0; option->choice_at(i); i++)
        if (strcmp(text, option->choice_at(i)) == 0) return i;
    for (size_t i = 0; option->choice_at(i); i++)
        if (strcasecmp(text, option->choice_at(i)) == 0) return i;
    cli_fail(CLI_BAD_INPUT, "unknown --%s '%s'; choose from %s", option->name, text,
             cli_choices(args->settings[position(args, option)].use, ", "));
}

void cli_set_default(cli_args *args, const cli_option *option, const char *text) {
    setting *s = &args->settings[position(args, option)];
    if (s->use && !s->given) assign(s, text);
}

void cli_refuse(cli_args *args, const cli_option *option, const char *reason) {
    if (cli_given(args, option)) cli_fail(CLI_BAD_INPUT, "--%s %s", option->name, reason);
    cli_set_default(args, option, NULL);
}

void cli_exclude(const cli_args *args, const cli_option *one, const cli_option *other) {
    if (cli_given(args, one) && cli_given(args, other))
        cli_fail(CLI_BAD_INPUT, "give --%s or --%s, not both", one->name, other->name);
}

const char *const *cli_operands(const cli_args *args) { return args->operands; }

static const char *shell_word(const char *text) {
    bool plain = *text, printable = true;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        plain &= isalnum(*c) || strchr("+,-./:=@_", *c);
        printable &= !iscntrl(*c);
    }
    if (plain) return text;
    char *word = cli_alloc(4 * strlen(text) + 4, 1);
    char *end = stpcpy(word, printable ? "'" : "$'");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (!printable && (iscntrl(*c) || strchr("'\\", *c)))
            end += snprintf(end, 5, "\\%03o", *c);
        else if (*c == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = (char)*c;
    }
    *end = '\'';
    return word;
}

const char *cli_recorded_command(const cli_args *args) {
    char *line = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&line, &length);
    if (!stream) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
    fprintf(stream, "dtphase %s", args->command->name);
    for (const char *const *word = args->operands; *word; word++)
        fprintf(stream, " %s",
                shell_word(**word == '-' && (*word)[1] ? cli_text("./%s", *word) : *word));
    for (const setting *s = args->settings; s->use; s++) {
        const cli_option *option = s->use->option;
        bool is_layout = option == &opt_format || option == &opt_digits;
        if (!s->text || option->unrecorded || s->use->idle) continue;
        if (is_layout && strcmp(s->text, s->use->fallback) == 0) continue;
        fprintf(stream, " --%s", option->name);
        if (option->kind != CLI_FLAG) fprintf(stream, " %s", shell_word(s->text));
    }
    fclose(stream);
    const char *kept = cli_text("%s", line);
    free(line);
    return kept;
}

static void read_words(cli_args *args, int argc, const char **argv) {
    struct poptOption table[CLI_MAX_USES + 1] = {0};
    for (size_t i = 0; i < args->count; i++) {
        const cli_use *use = args->settings[i].use;
        table[i] = (struct poptOption){.longName = use->option->name,
                                       .shortName = use->option->letter,
                                       .argInfo = use->option->kind == CLI_FLAG ? POPT_ARG_NONE
                                                                                : POPT_ARG_STRING,
                                       .val = (int)i + 1,
                                       .descrip = cli_use_help(use),
                                       .argDescrip = cli_use_placeholder(use)};
    }
    static poptContext context; /* stays reachable when an error exits */
    context = poptGetContext(NULL, argc, argv, table, POPT_CONTEXT_NO_EXEC);
    int code = 0;
    while ((code = poptGetNextOpt(context)) > 0) {
        setting *s = &args->settings[code - 1];
        if (s->use->option == &opt_help) cli_exit_with_help(args->command, context);
        char *text = poptGetOptArg(context);
        s->text = cli_text("%s", text ? text : "");
        s->given = true;
        free(text);
    }
    if (code < -1)
        cli_fail(CLI_BAD_INPUT, "%s: %s; see 'dtphase %s --help'",
                 poptBadOption(context, POPT_BADOPTION_NOALIAS), poptStrerror(code),
                 args->command->name);
    args->operands = cli_alloc((size_t)argc + 1, sizeof(char *));
    for (size_t i = 0; poptPeekArg(context); i++)
        args->operands[i] = cli_text("%s", poptGetArg(context));
    context = poptFreeContext(context);
}

static void check_operands(const cli_args *args) {
    const cli_command *command = args->command;
    for (size_t i = 0; i < command->min_operands; i++)
        if (!args->operands[i])
            cli_fail(CLI_BAD_INPUT, "needs %s; for example: %s", command->operands,
                     command->example);
    for (size_t i = 0; args->operands[i]; i++)
        if (i == command->max_operands)
            cli_fail(CLI_BAD_INPUT, "unexpected word '%s'; see 'dtphase %s --help'",
                     args->operands[i], command->name);
}

static void prepare_output(cli_args *args) {
    const char *path = cli_value(args, &opt_output);
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (extension && strcasecmp(extension, ".csv") == 0) cli_set_default(args, &opt_format, "csv");
    if (cli_value(args, &opt_format)) cli_choice(args, &opt_format);
    for (const char **word = args->operands; *word; word++) cli_output_spare(path, *word);
    for (const setting *s = args->settings; s->use; s++)
        if (s->given && s->use->option->kind == CLI_PATH && s->use->option != &opt_output)
            cli_output_spare(path, s->text);
    cli_output_check(path);
}

int cli_run(const cli_command *command, int argc, const char **argv) {
    const cli_use *uses[CLI_MAX_USES];
    cli_args *args = cli_alloc(1, sizeof *args);
    args->command = command;
    args->count = cli_uses(command, uses);
    for (size_t i = 0; i < args->count; i++)
        args->settings[i] = (setting){.use = uses[i], .text = uses[i]->fallback};
    cli_report_as(command->name, false);
    read_words(args, argc, argv);
    cli_report_as(command->name, cli_given(args, &opt_quiet));
    for (setting *s = args->settings; s->use; s++) assign(s, s->text);
    check_operands(args);
    for (const setting *s = args->settings; s->use; s++)
        if (s->use->required && !s->text)
            cli_fail(CLI_BAD_INPUT, "needs --%s; for example: %s", s->use->option->name,
                     command->example);
    if (cli_given(args, &opt_threads)) dtp_set_threads((int)cli_count(args, &opt_threads));
    prepare_output(args);
    return command->run(args);
}
