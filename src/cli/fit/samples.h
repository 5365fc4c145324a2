/* The rows of count tables, whoever wrote them, in one form. */
#ifndef CLI_FIT_SAMPLES_H
#define CLI_FIT_SAMPLES_H

#include "cli/reader.h"

typedef struct {
    const char **at;
    size_t count;
} fit_names;

typedef struct {
    const cli_data *data;
    size_t row;
    const char **labels; /* its value of each --by name; NULL past the last */
    double size;         /* 0 if it is not known */
    double delta, rho;
    uint64_t trials, successes;
    bool numbered; /* it says which trials it counts: `trials` of them, from `first` */
    uint64_t first;
    const char *seed;
} fit_sample;

typedef struct {
    fit_sample *at;
    size_t count;
} fit_samples;

/* The items of a list such as "a, b". NULL is the empty list. */
fit_names fit_split_names(const char *list);

/* The tables at `paths`, with the columns renamed as the `list` of ours=theirs says. Both lists of
 * files end with NULL. */
cli_data *const *fit_read_tables(const char *const *paths, fit_names list);

/* Every row that has trials. */
fit_samples fit_read_samples(const cli_args *args, cli_data *const *tables, fit_names by);

#endif
