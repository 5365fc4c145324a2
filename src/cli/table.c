#include "cli/table.h"
#include "cli/number.h"
#include "cli/options.h"
#include "cli/output.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Cells wait in batches, so that columns line up without the whole table being held. */
enum { BATCH_CELLS = 8192, MAX_PADDED_WIDTH = 40, GAP = 2 };

typedef struct {
    char number[CLI_NUMBER_SIZE];
    const char *text; /* NULL: the number */
    size_t length;
    bool ends_scan;
} cell;

typedef struct {
    size_t width;
    double value; /* the last real, which outer grids repeat */
    const cell *printed;
} column;

struct cli_table {
    const char *path, *comments;
    cli_output output;
    bool csv;
    int digits;
    column *columns;
    size_t column_count, next_column;
    cell *cells;
    size_t cell_count, batch_bytes;
};

static char *put_row(const cli_table *table, const cell *row, char *end) {
    for (size_t c = 0; c < table->column_count; c++) {
        if (row[c].text)
            memcpy(end, row[c].text, row[c].length);
        else
            memcpy(end, row[c].number, CLI_NUMBER_SIZE); /* a fixed size is copied faster */
        end += row[c].length;
        size_t width = table->columns[c].width;
        if (c + 1 == table->column_count) {
            *end++ = '\n';
            if (row[c].ends_scan) *end++ = '\n';
        } else if (table->csv) {
            *end++ = ',';
        } else {
            memset(end, ' ', MAX_PADDED_WIDTH + GAP);
            end += GAP + (width > row[c].length ? width - row[c].length : 0);
        }
    }
    return end;
}

static void flush(cli_table *table) {
    char *buffer = malloc(table->batch_bytes + (table->cell_count + 2) * CLI_NUMBER_SIZE);
    if (!buffer) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
    const cell *row = table->cells;
    if (!table->output.stream) {
        table->output = cli_output_open(table->path);
        cli_output_write(&table->output, buffer, (size_t)(put_row(table, row, buffer) - buffer));
        if (!isatty(fileno(table->output.stream)))
            cli_output_write(&table->output, table->comments, strlen(table->comments));
        row += table->column_count;
    }
    char *end = buffer;
    for (; row < table->cells + table->cell_count; row += table->column_count)
        end = put_row(table, row, end);
    cli_output_write(&table->output, buffer, (size_t)(end - buffer));
    free(buffer);
    table->cell_count = table->batch_bytes = 0;
    for (size_t c = 0; c < table->column_count; c++) table->columns[c].printed = NULL;
}

static cell *start_cell(cli_table *table) {
    if (table->next_column == 0 && table->cell_count >= BATCH_CELLS) flush(table);
    cell *fresh = &table->cells[table->cell_count++];
    fresh->text = NULL;
    fresh->ends_scan = false;
    return fresh;
}

static void finish_cell(cli_table *table, const cell *done) {
    column *col = &table->columns[table->next_column];
    if (done->length > col->width && done->length <= MAX_PADDED_WIDTH) col->width = done->length;
    table->batch_bytes += done->length;
    if (++table->next_column == table->column_count) table->next_column = 0;
}

static void put_real(cli_table *table, double value, int digits) {
    cell *fresh = start_cell(table);
    column *col = &table->columns[table->next_column];
    if (col->printed && col->value == value) {
        memcpy(fresh->number, col->printed->number, CLI_NUMBER_SIZE);
        fresh->length = col->printed->length;
    } else {
        fresh->length = cli_format_real(fresh->number, value, digits);
        col->value = value;
        col->printed = fresh;
    }
    finish_cell(table, fresh);
}

void cli_table_real(cli_table *table, double value) { put_real(table, value, table->digits); }

void cli_table_point(cli_table *table, double delta, double rho) {
    cli_table_real(table, delta);
    cli_table_real(table, rho);
    cli_table_real(table, rho == 0 ? 0 : rho / delta);
}

void cli_table_error(cli_table *table, double value, double error) {
    put_real(table, cli_printed_error(value, error, table->digits), 1);
}

void cli_table_count(cli_table *table, uint64_t value) {
    cell *fresh = start_cell(table);
    fresh->length = cli_format_count(fresh->number, value);
    finish_cell(table, fresh);
}

/* Text stays one cell on one line, and a spreadsheet does not take it for a formula. */
static const char *quoted(const char *text, bool csv) {
    char *end = NULL;
    strtod(text, &end);
    bool formula = csv && *end && strchr("=+-@", *text);
    bool plain = *text && !formula;
    for (const char *c = text; *c; c++)
        plain &= !iscntrl((unsigned char)*c) && !strchr(" ,;#\"", *c);
    if (plain && !strchr(text, '\'')) return text;
    char *word = cli_alloc(2 * strlen(text) + 4, 1);
    end = stpcpy(word, formula ? "\"'" : "\"");
    for (; *text; text++) {
        if (*text == '"') *end++ = '"';
        *end++ = iscntrl((unsigned char)*text) ? ' ' : *text;
    }
    *end = '"';
    return word;
}

void cli_table_text(cli_table *table, const char *text) {
    cell *fresh = start_cell(table);
    text = quoted(text, table->csv);
    fresh->length = strlen(text);
    if (fresh->length < CLI_NUMBER_SIZE)
        memcpy(fresh->number, text, fresh->length);
    else
        fresh->text = cli_text("%s", text);
    finish_cell(table, fresh);
}

void cli_table_end_scan(cli_table *table) {
    table->cells[table->cell_count - 1].ends_scan = !table->csv;
}

void cli_table_comment(cli_table *table, const char *text) {
    char *line = cli_text("%s", text);
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = ' ';
    table->comments = cli_text("%s# %s\n", table->comments, line);
}

cli_table *cli_table_open(const cli_args *args, const char *names) {
    cli_table *table = cli_alloc(1, sizeof *table);
    table->path = cli_value(args, &opt_output);
    table->csv = cli_choice(args, &opt_format) == CLI_FORMAT_CSV;
    table->digits = (int)cli_count(args, &opt_digits);
    table->column_count = 1;
    for (const char *c = names; *c; c++) table->column_count += *c == ' ';
    table->columns = cli_alloc(table->column_count, sizeof(column));
    table->cells = cli_alloc(BATCH_CELLS + table->column_count, sizeof(cell));
    for (char *rest = cli_text("%s", names); rest;) cli_table_text(table, strsep(&rest, " "));
    table->comments = cli_text("# dtphase %s, table format %d\n", dtp_version(), CLI_TABLE_FORMAT);
    cli_table_comment(table, cli_recorded_command(args));
    if (strstr(names, "rho")) cli_table_comment(table, "delta = n/N, rho = k/N, rho_dt = k/n");
    return table;
}

void cli_table_close(cli_table *table) {
    flush(table);
    cli_output_commit(&table->output);
}
