/* The real curve passes its check, so a stand-in for `verify` shows what `diagram` does if not. */
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/table.h"
#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int disagree(cli_args *args) {
    cli_table *table = cli_table_open(args, "delta rho rho_dt rho_measured rho_stderr pass");
    const double row[] = {0.5, 0.2, 0.4, 0.25, 0.001, 0};
    for (size_t i = 0; i < sizeof row / sizeof *row; i++) cli_table_real(table, row[i]);
    cli_table_close(table);
    return CLI_CHECK_FAILED;
}

const cli_command command_verify = {.name = "verify", .groups = {cli_table_uses}, .run = disagree};

static bool file_has(const char *path, const char *words) {
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    bool found = false;
    for (char line[512]; !found && fgets(line, sizeof line, file);) found = strstr(line, words);
    fclose(file);
    return found;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place) {
    (void)about, (void)type, (void)place;
    return remove(path);
}

START_TEST(a_failed_check_exits_1_with_everything_written)
{
    char folder[] = P_tmpdir "/dtphase-test-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && freopen("summary", "w", stdout));
    ck_assert_int_eq(cli_run(&command_diagram, 1, (const char *[]){"dtphase", NULL}), 1);
    ck_assert(file_has("summary", "NOT VERIFIED: AMP disagrees at 1 of 1"));
    ck_assert(file_has("diagram/phase.svg", "fails the check"));
    ck_assert(file_has("diagram/risk.svg", "</svg>"));
    nftw(folder, remove_entry, 4, FTW_DEPTH);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_failed_check_exits_1_with_everything_written);
}
