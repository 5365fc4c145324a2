#ifndef CLI_READER_RECORD_H
#define CLI_READER_RECORD_H

#include "cli/reader.h"

/* Undoes cli_recorded_command. The options in `inherited` are added to the command's own. */
const cli_record *cli_parse_record(const char *line, const char *inherited);

#endif
