#ifndef CLI_MATRIX_FILE_H
#define CLI_MATRIX_FILE_H

#include <dtphase/trial.h>

/* What --matrix names: an ensemble, or else a text or .npy file. */
dtp_matrix cli_matrix(const char *name_or_path);

#endif
