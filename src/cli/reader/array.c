/* Matrices and vectors. Only their numbers are kept, so memory is that of the result. */
#include "cli/reader/npy.h"
#include "cli/reader/rows.h"

#include <math.h>
#include <string.h>

enum { MIN_NUMBERED = 3 };

static _Noreturn void refuse_entry(const cli_rows *rows, size_t column) {
    const cli_cell *cell = &rows->cells[column];
    cli_fail(CLI_BAD_INPUT, "%s, line %zu, column %zu is %s, not a finite number",
             rows->source->name, rows->row.line, column + 1,
             cell->length
                 ? cli_text("'%.*s'", cell->length < 60 ? (int)cell->length : 60, cell->text)
                 : "empty");
}

/* Rows and columns that pandas or R has numbered, with no empty corner to show it, look like data.
 * These count how far the first row and the first column run as plain consecutive integers. */
typedef struct {
    size_t across, down;
    size_t line;  /* of the first row */
    double start; /* its first entry */
} numbering;

static bool is_plainly(const cli_cell *cell, double value) {
    return cell->value == value && strspn(cell->text, "0123456789") == cell->length;
}

static void follow_numbering(const cli_rows *rows, numbering *run) {
    const cli_cell *cells = rows->cells;
    if (rows->count == 1) {
        *run = (numbering){.line = rows->row.line, .start = cells[0].value == 1};
        while (run->across < rows->header.width && is_plainly(&cells[run->across], run->across))
            run->across++;
    }
    run->down += is_plainly(&cells[0], run->start + (double)(rows->count - 1));
}

static void check_numbering(const cli_rows *rows, numbering run) {
    size_t width = rows->header.width;
    if (rows->count > 1 && width >= MIN_NUMBERED && run.across == width && !rows->header.line)
        cli_fail(CLI_BAD_INPUT,
                 "%s, line %zu is 0, 1, 2, ..., which may number the columns; delete it if so, or "
                 "else write its 0 as 0.0",
                 rows->source->name, run.line);
    if (width > 1 && run.down >= MIN_NUMBERED && run.down == rows->count && !rows->header.row_names)
        cli_fail(CLI_BAD_INPUT,
                 "%s, column 1 is %g, %g, %g, ..., which may number the rows; delete it if so, or "
                 "else write its 1 as 1.0",
                 rows->source->name, run.start, run.start + 1, run.start + 2);
}

static cli_array read_text(cli_source *source) {
    cli_rows rows = cli_rows_start(source);
    cli_buffer *entries = cli_buffer_new();
    numbering run = {0};
    size_t first = 0;
    while (cli_rows_next(&rows)) {
        follow_numbering(&rows, &run);
        first = rows.header.row_names;
        double *row = cli_buffer_extend(entries, (rows.header.width - first) * sizeof *row);
        for (size_t c = first; c < rows.header.width; c++) {
            if (!isfinite(rows.cells[c].value)) refuse_entry(&rows, c);
            row[c - first] = rows.cells[c].value;
        }
    }
    check_numbering(&rows, run);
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
