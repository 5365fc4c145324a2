/* From a line to its cells. */
#ifndef CLI_READER_CELLS_H
#define CLI_READER_CELLS_H

#include "cli/reader/source.h"

#include <stdint.h>

typedef enum {
    CLI_CELL_NUMBER,
    CLI_CELL_MISSING, /* nan, NA, or a spreadsheet's error value */
    CLI_CELL_EMPTY,
    CLI_CELL_TEXT
} cli_cell_kind;

typedef struct {
    double value;     /* NaN unless it is a number */
    const char *text; /* in the line, inside any quotes */
    uint32_t length;
    uint8_t kind;
    char mark; /* a number's decimal mark, or 0 */
    bool quoted;
} cli_cell;

typedef struct {
    const cli_cell *at;
    size_t count;
    size_t filled; /* the count without the empty cells at the end */
    bool unclosed; /* the line ends inside quotes */
} cli_cells;

typedef struct {
    size_t numbers, words;
} cli_tally;

/* The separator ' ' stands for any run of spaces and tabs. The cells are kept in `store`. */
cli_cells cli_split(cli_span line, char separator, cli_buffer *store);

/* The separator that makes the most sense of a line of data. */
char cli_find_separator(cli_span line, cli_buffer *store);

/* Copies a cell's text and a NUL to `text`, which has room for them, and returns `text`. */
char *cli_copy_cell(const cli_cell *cell, char *text);

/* Whether `text` starts a comment, and not a spreadsheet's #N/A or the like. */
bool cli_starts_comment(const char *text);

#endif
