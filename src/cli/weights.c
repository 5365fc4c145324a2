#include "cli/weights.h"
#include "cli/report.h"

const dtp_network *cli_load_weights(const char *path) {
    static dtp_network *network;
    dtp_status status = dtp_network_load(path, &network);
    if (status == DTP_ERROR_SYSTEM) cli_fail(CLI_BAD_INPUT, "%s", dtp_last_error());
    cli_require(status);
    return network;
}
