#include "cli/matrix_file.h"
#include "cli/reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

dtp_matrix cli_matrix(const char *name_or_path) {
    dtp_matrix matrix;
    if (dtp_matrix_parse(name_or_path, &matrix) == DTP_OK) return matrix;
    if (strcmp(name_or_path, "-") != 0 && access(name_or_path, F_OK) != 0 && errno == ENOENT)
        cli_fail(CLI_BAD_INPUT, "--matrix '%s' is neither a file nor an ensemble: %s", name_or_path,
                 dtp_last_error());
    cli_array array = cli_read_matrix(name_or_path);
    return dtp_matrix_given(array.entries, array.rows, array.columns);
}
