/* Which samples make one fit, and whether they may be pooled. */
#ifndef CLI_FIT_GROUPS_H
#define CLI_FIT_GROUPS_H

#include "cli/fit/samples.h"

#include <dtphase/fit.h>

typedef struct {
    const fit_sample *sample; /* one that has the group's labels, size and delta */
    const dtp_fit_cell *cells;
    size_t cell_count;
    uint64_t trials;
    bool starts_scan; /* its labels or size are not those of the group before */
} fit_group;

typedef struct {
    fit_group *at;
    size_t count;
} fit_groups;

/* Groups by labels, size and delta, in that order. Refuses to count a trial twice, or to pool
 * samples that differ in a setting that `by` and `pooled` do not name. */
fit_groups fit_group_samples(fit_samples samples, fit_names by, fit_names pooled);

/* "--signal signed ...": the settings that all samples record alike. It may be empty. */
const char *fit_common_settings(fit_samples samples);

#endif
