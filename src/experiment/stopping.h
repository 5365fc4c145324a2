/* When a trial from a cold start is over, and how it ended. */
#ifndef DTP_EXPERIMENT_STOPPING_H
#define DTP_EXPERIMENT_STOPPING_H

#include "experiment/instance.h"

/* Steps until there is an outcome, `cap` times at most. */
dtp_outcome dtp_run_to_outcome(dtp_instance *instance, size_t cap);

#endif
