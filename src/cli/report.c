#include "cli/report.h"

#include <ctype.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, LINE_SIZE = 2048 };

static const char *command_name;
static bool is_quiet;
static struct {
    double started, drawn;
    bool visible;
} bar;

void cli_report_as(const char *command, bool quiet) {
    command_name = command;
    is_quiet = quiet;
}

static void erase_bar(void) {
    if (bar.visible) fputs("\r\033[K", stderr);
    bar.visible = false;
}

/* Control characters in a user's text would break the line or drive the terminal. */
__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments) {
    char line[LINE_SIZE];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = '?';
    erase_bar();
    fprintf(stderr, "dtphase%s%s: %s\n", command_name ? " " : "", command_name ? command_name : "",
            line);
}

void cli_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!is_quiet) say(format, arguments);
    va_end(arguments);
}

void cli_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void cli_fail(int exit_status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(exit_status);
}

void cli_require(dtp_status status) {
    if (status == DTP_OK) return;
    cli_fail(status == DTP_ERROR_DOMAIN        ? CLI_BAD_INPUT
             : status == DTP_ERROR_CONVERGENCE ? CLI_CHECK_FAILED
                                               : CLI_SYSTEM_FAILED,
             "%s", dtp_last_error());
}

static void draw_bar(void *context, double share) {
    (void)context;
    double now = omp_get_wtime();
    if (share >= 1) erase_bar();
    if (!(share > 0 && share < 1) || now - bar.drawn < 0.25) return;
    int filled = (int)(share * BAR_WIDTH);
    long left = (long)((now - bar.started) * (1 - share) / share + 0.5);
    fprintf(stderr, "\r%s [%.*s%*s] %3.0f%%  %ld:%02ld:%02ld left\033[K", command_name, filled,
            "##############################", BAR_WIDTH - filled, "", 100 * share, left / 3600,
            left / 60 % 60, left % 60);
    bar.drawn = now;
    bar.visible = true;
}

const dtp_progress *cli_progress(void) {
    static const dtp_progress progress = {draw_bar, NULL};
    bar.started = bar.drawn = omp_get_wtime();
    return !is_quiet && isatty(STDERR_FILENO) ? &progress : NULL;
}

typedef union block {
    union block *previous;
    max_align_t alignment;
} block;

static block *newest;

static void free_blocks(void) {
    while (newest) {
        block *previous = newest->previous;
        free(newest);
        newest = previous;
    }
}

void *cli_alloc(size_t count, size_t size) {
    cli_require(dtp_memory_check((double)count * (double)size, "this command"));
    block *fresh = calloc(1, sizeof(block) + count * size);
    if (!fresh) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
    if (!newest) atexit(free_blocks);
    fresh->previous = newest;
    newest = fresh;
    return fresh + 1;
}

char *cli_text(const char *format, ...) {
    char *printed = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
    char *text = memcpy(cli_alloc((size_t)length + 1, 1), printed, (size_t)length);
    free(printed);
    return text;
}
