/* A text file as a stream of rows of equal width. Tables and matrices are both read through it. */
#ifndef CLI_READER_ROWS_H
#define CLI_READER_ROWS_H

#include "cli/reader.h"
#include "cli/reader/header.h"

typedef struct {
    cli_source *source;
    cli_header header;     /* set with the first row */
    cli_row row;           /* the current row, */
    const cli_cell *cells; /* and its header.width cells */

    size_t count;
    char separator;      /* 0 until a row shows it */
    const char *comment; /* the latest, without its marks; or NULL */
    bool expects_record;
    cli_buffer *above, *store, *spare;
    struct {
        const char *point, *comma; /* where each decimal mark was first seen */
        bool sure;                 /* some comma cannot be one between thousands */
    } marks;
} cli_rows;

cli_rows cli_rows_start(cli_source *source);

/* Moves to the next row, if there is one. A file without any is refused. */
bool cli_rows_next(cli_rows *rows);

#endif
