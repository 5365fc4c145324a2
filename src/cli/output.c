#include "cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN = 8 };

/* Temporary files to remove if the program ends first. */
static char unfinished[MAX_OPEN][PATH_MAX];

static void remove_unfinished(void) {
    for (size_t i = 0; i < MAX_OPEN; i++)
        if (unfinished[i][0]) unlink(unfinished[i]);
}

static void on_signal(int number) {
    remove_unfinished();
    raise(number);
}

static void arrange_clean_up(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    static bool arranged;
    if (arranged) return;
    arranged = true;
    atexit(remove_unfinished);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, before;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
}

_Noreturn static void fail_to_write(const char *name) {
    cli_fail(CLI_SYSTEM_FAILED, "cannot write %s: %s", name, strerror(errno));
}

static bool is_stdout(const char *path) {
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool cli_output_is_file(const char *path) {
    struct stat about;
    return !is_stdout(path) && (stat(path, &about) != 0 || S_ISREG(about.st_mode));
}

static void forget(const cli_output *output) {
    for (size_t i = 0; i < MAX_OPEN; i++)
        if (strcmp(unfinished[i], output->temporary) == 0) unfinished[i][0] = '\0';
}

static void open_temporary(cli_output *output, const char *path) {
    char resolved[PATH_MAX];
    output->target = realpath(path, resolved) ? cli_text("%s", resolved) : path;
    mode_t mask = umask(0);
    umask(mask);
    struct stat about = {.st_mode = 0666 & ~mask};
    if (stat(path, &about) == 0 ? access(path, W_OK) != 0 : errno != ENOENT) return;
    size_t slot = 0;
    while (slot < MAX_OPEN - 1 && unfinished[slot][0]) slot++;
    arrange_clean_up();
    snprintf(unfinished[slot], PATH_MAX, "%s/.dtphase-XXXXXX",
             dirname(cli_text("%s", output->target)));
    int descriptor = mkstemp(unfinished[slot]);
    if (descriptor < 0) return;
    output->temporary = cli_text("%s", unfinished[slot]);
    fchmod(descriptor, about.st_mode & 0777);
    output->stream = fdopen(descriptor, "w");
}

cli_output cli_output_open(const char *path) {
    if (is_stdout(path)) return (cli_output){.stream = stdout, .name = "standard output"};
    cli_output output = {.name = cli_text("'%s'", path)};
    if (cli_output_is_file(path))
        open_temporary(&output, path);
    else
        output.stream = fopen(path, "we");
    if (!output.stream) fail_to_write(output.name);
    return output;
}

/* Opening a pipe would wait for its reader, and closing it would end the reader's input. */
void cli_output_check(const char *path) {
    struct stat about;
    if (is_stdout(path) || (stat(path, &about) == 0 && S_ISFIFO(about.st_mode))) return;
    cli_output output = cli_output_open(path);
    bool has_room = !output.temporary || (fputc('\n', output.stream) != EOF);
    if (fclose(output.stream) != 0 || !has_room) fail_to_write(output.name);
    if (!output.temporary) return;
    unlink(output.temporary);
    forget(&output);
}

void cli_output_spare(const char *path, const char *input) {
    struct stat ours, theirs;
    if (path && input && stat(path, &ours) == 0 && S_ISREG(ours.st_mode) &&
        stat(input, &theirs) == 0 && theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino)
        cli_fail(CLI_BAD_INPUT, "the output %s is also an input; give it another name", path);
}

void cli_output_write(cli_output *output, const void *bytes, size_t count) {
    if (fwrite(bytes, 1, count, output->stream) != count) fail_to_write(output->name);
}

void cli_output_commit(cli_output *output) {
    if (fflush(output->stream) != 0 || ferror(output->stream)) fail_to_write(output->name);
    if (output->stream == stdout) return;
    if (output->temporary && fdatasync(fileno(output->stream)) != 0) fail_to_write(output->name);
    if (fclose(output->stream) != 0) fail_to_write(output->name);
    if (!output->temporary) return;
    if (rename(output->temporary, output->target) != 0) fail_to_write(output->name);
    forget(output);
}

void cli_flush_stdout(void) {
    cli_output output = cli_output_open(NULL);
    cli_output_commit(&output);
}
