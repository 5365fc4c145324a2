#include "cli/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double MAX_POINTS = 1e7, MAX_ROWS = 1e8;
enum { DECIMAL_DIGITS = 15 };

typedef struct {
    const cli_option *option;
    const char *text;
    bool grid;
} source;

_Noreturn static void refuse(const source *from, const char *reason) {
    cli_fail(CLI_BAD_INPUT, "--%s '%.80s' %s", from->option->name, from->text, reason);
}

_Noreturn static void refuse_form(const source *from) {
    const char *word = from->option->word ? cli_text(" or '%s'", from->option->word) : "";
    if (!from->grid) refuse(from, cli_text("is not one finite number%s", word));
    refuse(from, cli_text("is not a finite number%s or a grid (a,b,c  start:step:stop  "
                          "lin:start:stop:count  log:start:stop:count)",
                          word));
}

static cli_grid split(const source *from, const char *text, char separator) {
    size_t count = 1;
    for (const char *c = text; *c; c++) count += *c == separator;
    double *values = cli_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtod(text, &end) + 0.0; /* -0 becomes 0 */
        if (end == text || !isfinite(values[i])) refuse_form(from);
        end += strspn(end, " ");
        if (*end != (i + 1 < count ? separator : '\0')) refuse_form(from);
        text = end + 1;
    }
    return (cli_grid){values, count};
}

static void check_value(const source *from, double value) {
    const cli_option *option = from->option;
    if (!(value >= option->low && value <= option->high))
        cli_fail(CLI_BAD_INPUT, "--%s %.15g is outside [%.15g, %.15g]%s%s", option->name, value,
                 option->low, option->high, option->hint ? "; " : "",
                 option->hint ? option->hint : "");
    if (option->kind == CLI_COUNT && value != floor(value))
        cli_fail(CLI_BAD_INPUT, "--%s %.15g is not a whole number", option->name, value);
}

/* The decimal that the user means: 0.1 + 2 * 0.1 is the 0.3 that they could have typed. The
 * arithmetic was good to 15 digits of `scale`. */
static double as_typed(double value, double scale) {
    if (value == 0) return 0;
    double lost = floor(log10(fmax(scale, fabs(value)))) - floor(log10(fabs(value)));
    char text[32];
    snprintf(text, sizeof text, "%.*e", (int)fmax(0, DECIMAL_DIGITS - 1 - lost), value);
    return strtod(text, NULL);
}

static double *new_points(const source *from, double count) {
    if (!(count <= MAX_POINTS)) refuse(from, cli_text("has more than %.0f points", MAX_POINTS));
    return cli_alloc((size_t)count, sizeof(double));
}

static cli_grid stepped(const source *from) {
    cli_grid parts = split(from, from->text, ':');
    if (parts.count != 3) refuse_form(from);
    double start = parts.values[0], step = parts.values[1], stop = parts.values[2];
    if (step == 0) refuse(from, "has a step of 0; the form is start:step:stop");
    double steps =
        floor(((stop - start) + copysign(4e-16 * fmax(start, stop), step)) / step + 1e-9);
    if (steps < 0) refuse(from, "steps away from its end; the form is start:step:stop");
    if (steps < 1 && start != stop)
        refuse(from, "has a step longer than its range; the form is start:step:stop");
    double *values = new_points(from, steps + 1);
    size_t last = (size_t)steps;
    values[0] = start;
    for (size_t i = 1; i <= last; i++) values[i] = as_typed(start + (double)i * step, start);
    if (fabs(values[last] - stop) < 1e-6 * fabs(step)) values[last] = stop;
    return (cli_grid){values, last + 1};
}

static cli_grid spaced(const source *from, bool logarithmic) {
    cli_grid parts = split(from, from->text + strlen("lin:"), ':');
    if (parts.count != 3) refuse_form(from);
    double start = parts.values[0], stop = parts.values[1], count = parts.values[2];
    if (count != floor(count) || count < (start == stop ? 1 : 2))
        refuse(from, "needs a whole count of 2 or more, as its last part");
    if (logarithmic && !(start > 0 && stop > 0)) refuse(from, "needs both ends above 0");
    double *values = new_points(from, count);
    size_t last = (size_t)count - 1;
    for (size_t i = 1; i < last; i++) {
        long double share = (long double)i / last;
        double value = (double)(logarithmic ? start * powl((long double)stop / start, share)
                                            : start + share * ((long double)stop - start));
        values[i] = from->option->kind == CLI_COUNT ? round(value)
                                                    : as_typed(value, logarithmic ? 0 : start);
    }
    values[0] = start;
    values[last] = stop;
    return (cli_grid){values, last + 1};
}

cli_grid cli_parse_numbers(const cli_option *option, const char *text, bool grid) {
    source from = {option, text, grid};
    bool logarithmic = strncasecmp(text, "log:", 4) == 0;
    cli_grid numbers;
    if (!grid || !strchr(text, ':'))
        numbers = split(&from, text, ',');
    else if (logarithmic || strncasecmp(text, "lin:", 4) == 0)
        numbers = spaced(&from, logarithmic);
    else
        numbers = stepped(&from);
    if (!grid && numbers.count > 1) refuse_form(&from);
    for (size_t i = 0; i < numbers.count; i++) check_value(&from, numbers.values[i]);
    return numbers;
}

size_t cli_row_count(double product) {
    if (product > MAX_ROWS)
        cli_fail(CLI_BAD_INPUT, "these grids make %.3g rows, and the limit is %.0f", product,
                 MAX_ROWS);
    return (size_t)product;
}
