/* A file or a pipe, read once, as bytes or as lines. */
#ifndef CLI_READER_SOURCE_H
#define CLI_READER_SOURCE_H

#include "cli/reader/buffer.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name; /* for messages */
    FILE *stream;
    cli_buffer *window;
    size_t taken; /* bytes of the window that are used up */
    size_t line;  /* the number of the last line given */
} cli_source;

typedef struct {
    const char *start, *end; /* a line's end holds a NUL */
} cli_span;

/* "-" is standard input. */
cli_source cli_source_open(const char *path);
void cli_source_close(cli_source *source);

/* Whether the unread bytes start with `bytes`. If so, they are skipped. */
bool cli_source_skip(cli_source *source, const char *bytes);

/* The next `*count` bytes, or as many as are left, which last until the next call. */
const unsigned char *cli_source_bytes(cli_source *source, size_t *count);

/* The next line, which lasts until the next call. LF, CR LF and CR all end a line. */
bool cli_source_line(cli_source *source, cli_span *line);

/* Adds the next line, if there is one, to the line last given, with blanks for the break. */
void cli_source_join(cli_source *source, cli_span *line);

#endif
