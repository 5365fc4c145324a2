#ifndef CLI_READER_NPY_H
#define CLI_READER_NPY_H

#include "cli/reader.h"
#include "cli/reader/source.h"

#define CLI_NPY_MAGIC "\x93NUMPY"

/* Reads what follows the magic string. An array of one dimension is a column. */
cli_array cli_read_npy(cli_source *source);

#endif
