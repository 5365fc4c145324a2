#ifndef CLI_WEIGHTS_H
#define CLI_WEIGHTS_H

#include <dtphase/learned.h>

/* The network in a weights file. It lasts until exit. */
const dtp_network *cli_load_weights(const char *path);

#endif
