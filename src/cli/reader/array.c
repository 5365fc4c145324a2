/* Matrices and vectors. Only their numbers are kept, so memory is that of the result. */
#include "cli/reader/npy.h"
#include "cli/reader/rows.h"

#include <math.h>

static _Noreturn void refuse_entry(const cli_rows *rows, size_t column) {
    const cli_cell *cell = &rows->cells[column];
    cli_fail(CLI_BAD_INPUT, "%s, line %zu, column %zu is %s, not a finite number",
             rows->source->name, rows->row.line, column + 1,
             cell->length
                 ? cli_text("'%.*s'", cell->length < 60 ? (int)cell->length : 60, cell->text)
                 : "empty");
}

/* Whether the row is 0, 1, 2, ..., which is how pandas names columns that have no names. */
static bool is_numbering(const cli_rows *rows) {
    for (size_t c = 0; c < rows->header.width; c++)
        if (rows->cells[c].value != (double)c || rows->cells[c].mark) return false;
    return rows->header.width > 2 && !rows->header.line;
}

static cli_array read_text(cli_source *source) {
    cli_rows rows = cli_rows_start(source);
    cli_buffer *entries = cli_buffer_new();
    size_t first = 0, numbering = 0;
    while (cli_rows_next(&rows)) {
        if (rows.count == 1 && is_numbering(&rows)) numbering = rows.row.line;
        if (rows.count == 2 && numbering)
            cli_fail(CLI_BAD_INPUT,
                     "%s, line %zu is 0, 1, 2, ..., which may number the columns; delete it if so, "
                     "or else write its 0 as 0.0",
                     source->name, numbering);
        first = rows.header.row_names;
        double *row = cli_buffer_extend(entries, (rows.header.width - first) * sizeof *row);
        for (size_t c = first; c < rows.header.width; c++) {
            if (!isfinite(rows.cells[c].value)) refuse_entry(&rows, c);
            row[c - first] = rows.cells[c].value;
        }
    }
    cli_buffer_release(rows.store);
    cli_buffer_release(rows.spare);
    return (cli_array){entries->start, rows.count, rows.header.width - first};
}

static cli_array read_array(const char *path, bool is_vector) {
    cli_source source = cli_source_open(path);
    cli_array array =
        cli_source_skip(&source, CLI_NPY_MAGIC) ? cli_read_npy(&source) : read_text(&source);
    cli_source_close(&source);
    if (!is_vector) return array;
    if (array.rows > 1 && array.columns > 1)
        cli_fail(CLI_BAD_INPUT, "%s is %zu x %zu, but a vector is one column or one row%s",
                 source.name, array.rows, array.columns,
                 array.columns == 2 && source.line ? " (with decimal points, not commas)" : "");
    return (cli_array){array.entries, array.rows * array.columns, 1};
}

cli_array cli_read_matrix(const char *path) { return read_array(path, false); }

cli_array cli_read_vector(const char *path) { return read_array(path, true); }
