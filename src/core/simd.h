/* Vector code that still runs on a CPU without AVX2. */
#ifndef DTP_CORE_SIMD_H
#define DTP_CORE_SIMD_H

#include <math.h>

/* Marks a static function to be compiled twice, for the baseline and for AVX2 with FMA; the loader
 * picks one. Only static functions: other clones escape hidden visibility. What it calls must be
 * DTP_INLINE to share the faster instructions. clang 14 needs its name unique in the program. */
#ifdef DTP_CLONE_TARGET
#define DTP_FAST __attribute__((target_clones(DTP_CLONE_TARGET, "default")))
#else
#define DTP_FAST
#endif

#define DTP_INLINE static inline __attribute__((always_inline))

/* With these, a `#pragma omp simd` loop calls glibc's vector functions. Their last bit can differ
 * from the scalar ones', so a result depends on where in a loop it falls: use fixed chunks. */
#if defined(DTP_HAVE_LIBMVEC) && !defined(__clang__)
#define DTP_VECTOR_FUNCTION __attribute__((simd("notinbranch")))
DTP_VECTOR_FUNCTION double exp(double);
DTP_VECTOR_FUNCTION double log(double);
DTP_VECTOR_FUNCTION float logf(float);
DTP_VECTOR_FUNCTION float sinf(float);
DTP_VECTOR_FUNCTION float cosf(float);
#endif

#endif
