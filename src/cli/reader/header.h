/* Where a table's rows begin, and which of the lines above them names the columns. */
#ifndef CLI_READER_HEADER_H
#define CLI_READER_HEADER_H

#include "cli/reader/cells.h"

typedef struct {
    const char **names; /* "" for a column that has none */
    size_t width;
    size_t line;       /* 0 if there is no header */
    bool row_names;    /* the first column only labels the rows, as R and pandas write it */
    const char *stray; /* why the line above the rows is no header; or NULL */
} cli_header;

typedef struct {
    const char *text;
    size_t number;
} cli_line;

/* Whether these cells are data, given the `count` lines of text above them. */
bool cli_is_first_row(cli_cells row, char separator, const cli_line *above, size_t count,
                      cli_buffer *store);

/* The header among the lines above the first row. Failing one, the names may be in `comment`. */
cli_header cli_find_header(cli_cells row, char separator, const cli_line *above, size_t count,
                           const char *comment, cli_buffer *store);

/* Whether `line` says what the header does, with any separator. */
bool cli_repeats_header(const cli_header *header, cli_span line, cli_buffer *store);

#endif
