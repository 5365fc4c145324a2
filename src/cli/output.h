/* Files that appear whole or not at all: they are written beside their place and renamed. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/report.h"

#include <stdio.h>

/* A NULL path, or "-", is standard output. Devices and pipes are written directly. */
typedef struct {
    FILE *stream;
    const char *name;      /* for messages */
    const char *target;    /* the path with links followed */
    const char *temporary; /* NULL when written directly */
} cli_output;

/* Whether `path` names an ordinary file, existing or not. */
bool cli_output_is_file(const char *path);

/* Fails now if `path` could not be written later. */
void cli_output_check(const char *path);

/* Refuses an output that would take the place of this input. Either may be NULL. */
void cli_output_spare(const char *path, const char *input);

cli_output cli_output_open(const char *path);
void cli_output_write(cli_output *output, const void *bytes, size_t count);

/* Puts the file in its place, or fails if any write to `stream` did. */
void cli_output_commit(cli_output *output);

void cli_flush_stdout(void);

#endif
