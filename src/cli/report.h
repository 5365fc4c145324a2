/* Messages, progress and ways out. All of it goes to standard error. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <dtphase/core.h>

enum { CLI_DONE = 0, CLI_CHECK_FAILED = 1, CLI_BAD_INPUT = 2, CLI_SYSTEM_FAILED = 3 };

/* Messages start "dtphase COMMAND: ". Quiet drops notes and progress, but not errors. */
void cli_report_as(const char *command, bool quiet);

void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* One line that even --quiet keeps. */
void cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* One line, then exit. Unfinished output files are removed. */
_Noreturn void cli_fail(int exit_status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* cli_fail with the library's message, unless `status` is DTP_OK. */
void cli_require(dtp_status status);

/* A bar with the time left. NULL unless standard error is a terminal. */
const dtp_progress *cli_progress(void);

/* Zeroed memory and formatted text that last until exit. They never return NULL. */
void *cli_alloc(size_t count, size_t size);
char *cli_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
