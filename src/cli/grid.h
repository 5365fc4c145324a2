#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "cli/args.h"

/* One number or, if `grid`, any of 0.1,0.3  start:step:stop  lin:start:stop:count
 * log:start:stop:count. Every value is checked against the option's range. */
cli_grid cli_parse_numbers(const cli_option *option, const char *text, bool grid);

/* The number of rows in a table, given the product of its grids' counts. Refuses too many. */
size_t cli_row_count(double product);

#endif
