#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum { CLI_NUMBER_SIZE = 48 };

/* Writes what printf's "%.*g" does, but never "-nan" or "-0", and returns its length. */
size_t cli_format_real(char text[CLI_NUMBER_SIZE], double value, int digits);

size_t cli_format_count(char text[CLI_NUMBER_SIZE], uint64_t value);

/* A bound, with one significant digit, on the error of `value` printed to `digits`, given the bound
 * `error` before printing. */
double cli_printed_error(double value, double error, int digits);

#endif
