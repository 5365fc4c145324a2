#include "solver/kernels.h"
#include "core/simd.h"

#include <stdbool.h>

typedef float floats __attribute__((vector_size(4 * DTP_LANES), may_alias));
typedef int32_t integers __attribute__((vector_size(4 * DTP_LANES), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * DTP_LANES), may_alias));

/* Rows go through in bands, which share each load of the vectors. The inline functions below get
 * constant formats and band heights, so their inner loops unroll into registers. */
enum { BAND = 4 };

#define UNROLLED _Pragma("GCC unroll 4")

DTP_INLINE floats unpack(dtp_format format, words w, unsigned part) {
    if (format == DTP_FLOATS) return (floats)w;
    if (format == DTP_FIXED_POINT)
        return __builtin_convertvector((integers)(w << (16 * part)), floats);
    unsigned turn = part / 8 * 8;
    return (floats)((w << turn | w >> (32 - turn) % 32) & (1U << (23 + part % 8)));
}

DTP_INLINE float total(floats v) {
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

DTP_INLINE const words *row_at(dtp_rows rows, size_t i) {
    return (const words *)rows.words + i * (rows.stride / DTP_LANES);
}

/* Two sums for each row hide the latency of the multiply-add. They serve two vectors, or else
 * alternate parts. */
DTP_INLINE void dot_band(dtp_rows rows, size_t first, size_t height, dtp_format format, bool pair,
                         const float *x, float *a, const float *y, float *b) {
    const floats *xs = (const floats *)x, *ys = (const floats *)y;
    floats sums[2][BAND] = {{{0}}};
    for (size_t g = 0; g < rows.length / DTP_LANES; g++) {
#pragma GCC unroll 32
        for (unsigned part = 0; part < (unsigned)format; part++) {
            UNROLLED
            for (size_t i = 0; i < height; i++) {
                floats entries = unpack(format, row_at(rows, first + i)[g], part);
                sums[part % 2][i] += entries * xs[g * format + part];
                if (pair) sums[1][i] += entries * ys[g];
            }
        }
    }
    UNROLLED
    for (size_t i = 0; i < height; i++) {
        if (!pair) sums[0][i] += sums[1][i];
        a[i] = total(sums[0][i]);
        if (pair) b[i] = total(sums[1][i]);
    }
}

DTP_INLINE void add_band(dtp_rows rows, size_t first, size_t height, dtp_format format, bool pair,
                         const float *a, float *x, const float *b, float *y) {
    floats *xs = (floats *)x, *ys = (floats *)y;
    float by_a[BAND], by_b[BAND];
    UNROLLED
    for (size_t i = 0; i < height; i++) {
        by_a[i] = a[i];
        by_b[i] = pair ? b[i] : 0;
    }
    for (size_t g = 0; g < rows.length / DTP_LANES; g++) {
        words w[BAND];
        UNROLLED
        for (size_t i = 0; i < height; i++) w[i] = row_at(rows, first + i)[g];
#pragma GCC unroll 32
        for (unsigned part = 0; part < (unsigned)format; part++) {
            floats to_x = xs[g * format + part], to_y = pair ? ys[g] : to_x;
            UNROLLED
            for (size_t i = 0; i < height; i++) {
                to_x += by_a[i] * unpack(format, w[i], part);
                to_y += by_b[i] * unpack(format, w[i], part);
            }
            xs[g * format + part] = to_x;
            if (pair) ys[g] = to_y;
        }
    }
}

DTP_INLINE void dot_rows(dtp_rows rows, bool pair, const float *x, float *a, const float *y,
                         float *b) {
    size_t i = 0;
    for (; i + BAND <= rows.count; i += BAND)
        dot_band(rows, i, BAND, DTP_FLOATS, pair, x, a + i, y, b + i);
    for (; i < rows.count; i++) dot_band(rows, i, 1, DTP_FLOATS, pair, x, a + i, y, b + i);
}

DTP_INLINE void add_rows(dtp_rows rows, bool pair, const float *a, float *x, const float *b,
                         float *y) {
    size_t i = 0;
    for (; i + BAND <= rows.count; i += BAND)
        add_band(rows, i, BAND, DTP_FLOATS, pair, a + i, x, b + i, y);
    for (; i < rows.count; i++) add_band(rows, i, 1, DTP_FLOATS, pair, a + i, x, b + i, y);
}

DTP_INLINE void round_trip_band(dtp_rows rows, size_t first, size_t height, dtp_format format,
                                const float *scales, const float *z, float *r, float *back) {
    float weights[BAND] = {0};
    if (z) dot_band(rows, first, height, format, false, z, weights, NULL, NULL);
    for (size_t i = 0; i < height; i++) {
        r[first + i] += scales[first + i] * weights[i];
        weights[i] = scales[first + i] * r[first + i];
    }
    if (back) add_band(rows, first, height, format, false, weights, back, NULL, NULL);
}

DTP_INLINE void round_trip_rows(dtp_rows rows, dtp_format format, const float *scales,
                                const float *z, float *r, float *back) {
    size_t i = 0;
    for (; i + BAND <= rows.count; i += BAND)
        round_trip_band(rows, i, BAND, format, scales, z, r, back);
    for (; i < rows.count; i++) round_trip_band(rows, i, 1, format, scales, z, r, back);
}

DTP_FAST static void dot_floats(dtp_rows rows, const float *x, float *a, const float *y, float *b) {
    if (y)
        dot_rows(rows, true, x, a, y, b);
    else
        dot_rows(rows, false, x, a, x, a);
}

DTP_FAST static void add_floats(dtp_rows rows, const float *a, float *x, const float *b, float *y) {
    if (y)
        add_rows(rows, true, a, x, b, y);
    else
        add_rows(rows, false, a, x, a, x);
}

DTP_FAST static void round_trip(dtp_rows rows, dtp_format format, const float *scales,
                                const float *z, float *r, float *back) {
    if (format == DTP_FLOATS)
        round_trip_rows(rows, DTP_FLOATS, scales, z, r, back);
    else if (format == DTP_FIXED_POINT)
        round_trip_rows(rows, DTP_FIXED_POINT, scales, z, r, back);
    else
        round_trip_rows(rows, DTP_BITS, scales, z, r, back);
}

/* Part 0 is rounded with part 1 already in its low half, so both are within half a step. */
DTP_FAST static float pack(const float *row, size_t length, int32_t *packed) {
    float largest = 0x1p-60F;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < 2 * length; i++)
        largest = fabsf(row[i]) > largest ? fabsf(row[i]) : largest;
    float steps = 32766 / largest;
    for (size_t g = 0; g < length; g += DTP_LANES) {
#pragma omp simd
        for (size_t lane = 0; lane < DTP_LANES; lane++) {
            int32_t low = (int32_t)rintf(steps * row[2 * g + DTP_LANES + lane]);
            int32_t high = (int32_t)rintf(steps * row[2 * g + lane] - (float)low * 0x1p-16F);
            packed[g + lane] = high * 65536 + low;
        }
    }
    return 0x1p-16F / steps;
}

void dtp_rows_dot(dtp_rows rows, const float *x, float *a, const float *y, float *b) {
    dot_floats(rows, x, a, y, b);
}

void dtp_rows_add(dtp_rows rows, const float *a, float *x, const float *b, float *y) {
    add_floats(rows, a, x, b, y);
}

void dtp_rows_round_trip(dtp_rows rows, dtp_format format, const float *scales, const float *z,
                         float *r, float *back) {
    round_trip(rows, format, scales, z, r, back);
}

float dtp_pack_fixed_point(const float *row, size_t length, int32_t *packed) {
    return pack(row, length, packed);
}
