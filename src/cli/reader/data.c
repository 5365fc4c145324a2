/* A table held in memory, with its columns found by name. */
#include "cli/reader/rows.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_LISTED = 20 };

struct cli_kept_cell {
    double value;
    uint64_t text : 63; /* its place in `texts` */
    uint64_t is_text : 1;
};

cli_data *cli_read_table(const char *path) {
    cli_source source = cli_source_open(path);
    cli_rows rows = cli_rows_start(&source);
    cli_buffer *places = cli_buffer_new(), *cells = cli_buffer_new(), *texts = cli_buffer_new();
    while (cli_rows_next(&rows)) {
        *(cli_row *)cli_buffer_extend(places, sizeof(cli_row)) = rows.row;
        for (const cli_cell *cell = rows.cells; cell < rows.cells + rows.header.width; cell++) {
            struct cli_kept_cell *kept = cli_buffer_extend(cells, sizeof *kept);
            *kept = (struct cli_kept_cell){cell->value, texts->size, cell->kind == CLI_CELL_TEXT};
            cli_copy_cell(cell, cli_buffer_extend(texts, cell->length + 1));
        }
    }
    cli_source_close(&source);
    cli_data *data = cli_alloc(1, sizeof *data);
    *data = (cli_data){.name = source.name,
                       .row_count = rows.count,
                       .column_count = rows.header.width,
                       .names = rows.header.names,
                       .has_header = rows.header.line > 0,
                       .stray_header = rows.header.stray,
                       .rows = places->start,
                       .cells = cells->start,
                       .texts = texts->start};
    data->record = data->rows[0].record;
    return data;
}

static int folded(char c) {
    return c == ' ' || c == '.' || c == '-' ? '_' : tolower((unsigned char)c);
}

static const char *spelled_out(const char *name) {
    if (isascii(*name)) return name;
    return strcmp(name, "\u03B4") == 0 ? "delta" : strcmp(name, "\u03C1") == 0 ? "rho" : name;
}

bool cli_same_name(const char *written, const char *name) {
    written = spelled_out(written);
    name = spelled_out(name);
    for (; *name && folded(*written) == folded(*name); name++) written++;
    return !*written && !*name;
}

/* An exact match comes first, since N and n are often both there. */
size_t cli_column(const cli_data *data, const char *name) {
    size_t found = CLI_NO_COLUMN;
    for (int pass = 0; pass < 2 && found == CLI_NO_COLUMN; pass++)
        for (size_t c = 0; c < data->column_count; c++) {
            if (pass ? !cli_same_name(data->names[c], name) : strcmp(data->names[c], name) != 0)
                continue;
            if (found != CLI_NO_COLUMN)
                cli_fail(CLI_BAD_INPUT, "%s: columns %zu and %zu are both named '%s'", data->name,
                         found + 1, c + 1, name);
            found = c;
        }
    return found;
}

const char *cli_describe_columns(const cli_data *data) {
    if (!data->has_header && !*data->names[0])
        return data->stray_header ? data->stray_header : "it has no header";
    const char *list = "its columns are";
    for (size_t c = 0, listed = 0; c < data->column_count && listed <= MAX_LISTED; c++) {
        if (!*data->names[c]) continue;
        list = cli_text("%s%s %.40s", list, listed ? "," : "",
                        listed < MAX_LISTED ? data->names[c] : "...");
        listed++;
    }
    return list;
}

size_t cli_need_column(const cli_data *data, const char *name) {
    size_t column = cli_column(data, name);
    if (column == CLI_NO_COLUMN)
        cli_fail(CLI_BAD_INPUT, "%s has no column '%s'; %s", data->name, name,
                 cli_describe_columns(data));
    return column;
}

static const struct cli_kept_cell *cell_at(const cli_data *data, size_t row, size_t column) {
    return &data->cells[row * data->column_count + column];
}

const char *cli_cell_text(const cli_data *data, size_t row, size_t column) {
    return data->texts + cell_at(data, row, column)->text;
}

void cli_refuse_cell(const cli_data *data, size_t row, size_t column, const char *reason) {
    const char *name = data->names[column], *text = cli_cell_text(data, row, column);
    cli_fail(CLI_BAD_INPUT, "%s, line %zu: %s is %s, %s", data->name, data->rows[row].line,
             *name ? name : cli_text("column %zu", column + 1),
             *text ? cli_text("'%.60s'", text) : "empty", reason);
}

bool cli_cell_is_real(const cli_data *data, size_t row, size_t column) {
    return !cell_at(data, row, column)->is_text;
}

double cli_cell_real(const cli_data *data, size_t row, size_t column) {
    if (!cli_cell_is_real(data, row, column)) cli_refuse_cell(data, row, column, "not a number");
    return cell_at(data, row, column)->value;
}

uint64_t cli_cell_count(const cli_data *data, size_t row, size_t column) {
    double value = cell_at(data, row, column)->value;
    if (!(value >= 0 && value <= 0x1p53 && value == floor(value)))
        cli_refuse_cell(data, row, column, "not a count");
    return (uint64_t)value;
}

bool cli_cell_outcome(const cli_data *data, size_t row, size_t column) {
    static const char *const words[] = {"success", "true",     "yes",     "stalled", "capped",
                                        "no",      "diverged", "failure", "false"};
    enum { WORDS_FOR_SUCCESS = 3 };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(cli_cell_text(data, row, column), words[i]) == 0)
            return i < WORDS_FOR_SUCCESS;
    double value = cli_cell_is_real(data, row, column) ? cli_cell_real(data, row, column) : -1;
    if (value != 0 && value != 1)
        cli_refuse_cell(data, row, column, "not success or failure, 1 or 0, true or false");
    return value == 1;
}
