/* The one table reader. A fault in a file ends the command, with a message that gives the place.
 * What is read lasts until exit. docs/input.md describes the files. */
#ifndef CLI_READER_H
#define CLI_READER_H

#include "cli/args.h"

#define CLI_NO_COLUMN SIZE_MAX

typedef struct {
    const char *name;  /* without its dashes */
    const char *value; /* "" for a flag */
    const char *words; /* "--name value", quoted for the shell */
} cli_setting;

/* Starts the comment in which a table passes on the settings of the tables it was made from. */
#define CLI_INHERITED "counted with "

/* The command that one of our own tables records, and its settings, inherited ones included. */
typedef struct {
    const char *line;    /* "dtphase sweep --size 1000 ..." */
    const char *command; /* "sweep" */
    const cli_setting *settings;
    size_t setting_count;
} cli_record;

typedef struct {
    size_t line;              /* counted from 1 */
    const cli_record *record; /* NULL in other people's tables; varies in tables joined by cat */
} cli_row;

typedef struct {
    const char *name; /* for messages */
    size_t row_count, column_count;
    const char **names;       /* "" for a column that has none */
    bool has_header;          /* if not, any names come from the comment above the first row */
    const char *stray_header; /* why the line above the first row is no header; or NULL */
    const cli_row *rows;
    const cli_record *record; /* the first row's */
    const struct cli_kept_cell *cells;
    const char *texts;
} cli_data;

/* A table with at least one row. "-" is standard input. */
cli_data *cli_read_table(const char *path);

/* Whether two names differ only in letter case, or in a space, dot or dash for an underscore. */
bool cli_same_name(const char *written, const char *name);

/* The column of this name, in any letter case if none matches exactly, or CLI_NO_COLUMN. */
size_t cli_column(const cli_data *data, const char *name);

/* The same, but a missing column is refused. */
size_t cli_need_column(const cli_data *data, const char *name);

/* "its columns are a, b", or why it has no names, to end a message. */
const char *cli_describe_columns(const cli_data *data);

/* A cell as it was written, without its quotes. */
const char *cli_cell_text(const cli_data *data, size_t row, size_t column);

/* A number, which may be infinite. Empty cells, nan and NA give NaN. Other text is refused. */
double cli_cell_real(const cli_data *data, size_t row, size_t column);

/* Whether cli_cell_real takes the cell. */
bool cli_cell_is_real(const cli_data *data, size_t row, size_t column);

/* A whole number from 0 to 2^53. Anything else is refused. */
uint64_t cli_cell_count(const cli_data *data, size_t row, size_t column);

/* Whether a trial succeeded, from a sweep's word for it, 1 or 0, true or false, or yes or no.
 * Anything else is refused. */
bool cli_cell_outcome(const cli_data *data, size_t row, size_t column);

/* Refuses a cell, as "FILE, line 7: NAME is 'TEXT', REASON". */
_Noreturn void cli_refuse_cell(const cli_data *data, size_t row, size_t column, const char *reason);

/* The value of --NAME in a recorded command; NULL if it has none, or if `record` is NULL. */
const char *cli_recorded(const cli_record *record, const char *name);

typedef struct {
    double delta, rho; /* n/N and k/N */
} cli_point;

/* Every row's point, NaN where the table has no value. They come from the counts `size`,
 * `measurements` and `nonzeros`, from `delta` with `rho_dt` or `rho`, or from two bare columns.
 * --rho-is applies only to tables that do not settle the ratio themselves. */
const cli_point *cli_read_points(const cli_args *args, const cli_data *data);

typedef struct {
    double *entries; /* row by row, all finite */
    size_t rows, columns;
} cli_array;

/* A matrix from a text or .npy file, without its row and column names. */
cli_array cli_read_matrix(const char *path);

/* The same for one row or one column, which is returned as a column. */
cli_array cli_read_vector(const char *path);

#endif
