#include "cli/fit/samples.h"

#include <string.h>
#include <strings.h>

static const char *const our_columns[] = {"size",     "measurements", "nonzeros", "delta",
                                          "rho",      "rho_dt",       "trials",   "successes",
                                          "failures", "rate",         "outcome",  NULL};

static char *trimmed(char *text) {
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' ';) text[--length] = '\0';
    return text;
}

fit_names fit_split_names(const char *list) {
    fit_names names = {cli_alloc(list ? strlen(list) : 0, sizeof(char *)), 0};
    for (char *rest = list ? cli_text("%s", list) : NULL; rest;) {
        const char *name = trimmed(strsep(&rest, ","));
        if (*name) names.at[names.count++] = name;
    }
    return names;
}

typedef struct {
    const char *ours, *theirs;
    bool used;
} renaming;

static renaming parse_pair(const char *pair) {
    char *theirs = cli_text("%s", pair);
    const char *ours = trimmed(strsep(&theirs, "="));
    if (!theirs || !*trimmed(theirs))
        cli_fail(CLI_BAD_INPUT, "--columns '%s' is not ours=theirs, as in trials=reps", pair);
    const char *known = "";
    for (const char *const *name = our_columns; *name; name++) {
        if (strcasecmp(ours, *name) == 0) return (renaming){*name, trimmed(theirs), false};
        known = cli_text("%s%s%s", known, *known ? ", " : "", *name);
    }
    cli_fail(CLI_BAD_INPUT, "--columns %s: the name before = must be one of %s", pair, known);
}

/* A column that had one of our names gives it up. All are found first, so that two can swap. */
static void rename_columns(cli_data *data, renaming *pairs, size_t count) {
    size_t *columns = cli_alloc(count, sizeof *columns);
    for (size_t i = 0; i < count; i++) columns[i] = cli_column(data, pairs[i].theirs);
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; columns[i] != CLI_NO_COLUMN && c < data->column_count; c++)
            if (strcasecmp(data->names[c], pairs[i].ours) == 0) data->names[c] = "";
        for (size_t j = 0; columns[i] != CLI_NO_COLUMN && j < i; j++)
            if (columns[j] == columns[i] && pairs[j].ours != pairs[i].ours)
                cli_fail(CLI_BAD_INPUT, "--columns takes '%s' for both %s and %s", pairs[i].theirs,
                         pairs[j].ours, pairs[i].ours);
    }
    for (size_t i = 0; i < count; i++) {
        if (columns[i] == CLI_NO_COLUMN) continue;
        data->names[columns[i]] = pairs[i].ours;
        pairs[i].used = true;
    }
}

static bool same_cells(const cli_data *one, const cli_data *other) {
    if (one->row_count != other->row_count || one->column_count != other->column_count)
        return false;
    for (size_t row = 0; row < one->row_count; row++)
        for (size_t c = 0; c < one->column_count; c++)
            if (strcmp(cli_cell_text(one, row, c), cli_cell_text(other, row, c)) != 0) return false;
    return true;
}

cli_data *const *fit_read_tables(const char *const *paths, fit_names list) {
    renaming *pairs = cli_alloc(list.count, sizeof *pairs);
    for (size_t i = 0; i < list.count; i++) pairs[i] = parse_pair(list.at[i]);
    size_t count = 0;
    while (paths[count]) count++;
    cli_data **tables = cli_alloc(count + 1, sizeof(cli_data *));
    const cli_data *foreign = NULL;
    for (size_t t = 0; t < count; t++) {
        tables[t] = cli_read_table(paths[t]);
        if (tables[t]->record) continue;
        /* Other people's tables do not say which trials they count, but a copy can be told. */
        for (size_t i = 0; i < t; i++)
            if (!tables[i]->record && same_cells(tables[i], tables[t]))
                cli_fail(CLI_BAD_INPUT, "%s and %s are the same table; give it once",
                         tables[i]->name, tables[t]->name);
        rename_columns(tables[t], pairs, list.count);
        foreign = tables[t];
    }
    for (size_t i = 0; foreign && i < list.count; i++)
        if (!pairs[i].used)
            cli_fail(CLI_BAD_INPUT, "--columns %s: %s has no column '%s'; %s", list.at[i],
                     foreign->name, pairs[i].theirs, cli_describe_columns(foreign));
    return tables;
}
