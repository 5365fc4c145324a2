#include "learned_support.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *written(const dtp_network *network) {
    static char text[1 << 17];
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(dtp_network_write(network, stream));
    fclose(stream);
    return text;
}

static void assert_same(const dtp_network *one, const dtp_network *other) {
    dtp_training a = dtp_network_training(one), b = dtp_network_training(other);
    ck_assert(a.prior == b.prior && a.rho == b.rho && a.steps == b.steps && a.seed == b.seed);
    ck_assert_mem_eq(one->weights.all, other->weights.all, sizeof one->weights);
}

/* Whatever is accepted must be the original, bit for bit. */
static dtp_status read_back(char *text, size_t size, const dtp_network *original) {
    dtp_network *network = NULL;
    FILE *stream = fmemopen(text, size, "r");
    dtp_status status = dtp_network_read(stream, &network);
    fclose(stream);
    if (status == DTP_OK)
        assert_same(network, original);
    else
        ck_assert_ptr_null(network);
    dtp_network_free(network);
    return status;
}

START_TEST(every_bit_survives_the_file)
{
    dtp_network network = random_network(1);
    for (size_t i = 2; i < DTP_WEIGHT_COUNT; i++)
        network.weights.all[i] *= (float)draw_log_uniform(1e-44, 1e38);
    network.weights.all[0] = -FLT_MAX;
    network.weights.all[1] = -0.0F;
    network.training.rho = 0.1 + 0.2;
    network.training.seed = UINT64_MAX;
    char *text = written(&network);
    assert_ok(read_back(text, strlen(text), &network));
}
END_TEST

START_TEST(a_cut_file_is_refused)
{
    dtp_network network = random_network(1);
    char *text = written(&network);
    size_t size = strlen(text);
    for (size_t cut = 1; cut < size - 1; cut += cut < 120 || size - cut < 1000 + 40 ? 3 : 997)
        assert_refused(read_back(text, cut, &network), "weights");
    assert_refused(read_back(text, (size_t)(strstr(text, "checksum") - text), &network),
                   "ends early");
}
END_TEST

/* A change in a ninth digit, or from one kind of space to another, can leave every value as it was.
 * The rest, which is most, must be refused. */
START_TEST(a_changed_byte_is_refused_or_harmless)
{
    enum { HEAD = 120, CHANGES = 400 };
    dtp_network network = random_network(1);
    char *text = written(&network);
    size_t size = strlen(text), refused = 0;
    for (size_t i = 0; i < CHANGES; i++) {
        char *place = text + (i < HEAD ? i : (size_t)draw_uniform(0, (double)size)), kept = *place;
        *place = (char)((unsigned char)kept ^ 1U << (unsigned)draw_uniform(0, 8));
        refused += read_back(text, size, &network) == DTP_ERROR_DOMAIN;
        *place = kept;
    }
    ck_assert_uint_gt(refused, CHANGES * 3 / 4);
}
END_TEST

START_TEST(a_right_checksum_does_not_excuse_wrong_values)
{
    dtp_network network = random_network(1);
    if (_i == 0) network.weights.all[7] = NAN;
    if (_i == 1) network.weights.all[7] = INFINITY;
    if (_i == 2) network.training.rho = 2;
    if (_i == 3) assert_ok(dtp_prior_parse("worst", &network.training.prior));
    char *text = written(&network);
    assert_refused(read_back(text, strlen(text), &network),
                   ((const char *[]){"'nan'", "'inf'", "rho", "worst"})[_i]);
}
END_TEST

START_TEST(files_are_saved_and_loaded_by_name)
{
    char path[] = "/tmp/dtphase-weights-XXXXXX";
    close(mkstemp(path));
    dtp_network network = random_network(1), *loaded = NULL;
    assert_refused(dtp_network_load(path, &loaded), path);
    assert_ok(dtp_network_save(&network, path));
    assert_ok(dtp_network_load(path, &loaded));
    assert_same(loaded, &network);
    dtp_network_free(loaded);
    unlink(path);
    ck_assert_int_eq(dtp_network_load(path, &loaded), DTP_ERROR_SYSTEM);
    ck_assert_int_eq(dtp_network_save(&network, "/dev/full"), DTP_ERROR_SYSTEM);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_bit_survives_the_file);
    tcase_add_test(tests, a_cut_file_is_refused);
    tcase_add_test(tests, a_changed_byte_is_refused_or_harmless);
    tcase_add_loop_test(tests, a_right_checksum_does_not_excuse_wrong_values, 0, 4);
    tcase_add_test(tests, files_are_saved_and_loaded_by_name);
}
