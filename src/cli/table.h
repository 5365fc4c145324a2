/* The one table writer: names on line 1, then comments, then rows. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "cli/args.h"

#define CLI_TABLE_FORMAT 1

typedef struct cli_table cli_table;

/* Starts a table as --output, --format and --digits say, with `names` separated by spaces. The
 * command is recorded as it stands now, so set any late defaults first. */
cli_table *cli_table_open(const cli_args *args, const char *names);

/* A line of metadata, before the first row. A terminal does not get it. */
void cli_table_comment(cli_table *table, const char *text);

/* Cells, from left to right. A row ends when it is full. */
void cli_table_real(cli_table *table, double value);
void cli_table_count(cli_table *table, uint64_t value);
void cli_table_text(cli_table *table, const char *text);

/* The three cells `delta rho rho_dt`. */
void cli_table_point(cli_table *table, double delta, double rho);

/* The bound `error` on `value`, widened by the rounding of `value` in print. */
void cli_table_error(cli_table *table, double value, double error);

/* The blank line that ends each scan of a surface. */
void cli_table_end_scan(cli_table *table);

void cli_table_close(cli_table *table);

#endif
