/* 512-bit vectors with a popcount instruction: Intel since Ice Lake, AMD since Zen 4. */
#include "vectors.h"

#if defined(X86_64) && defined(__GNUC__)
#include <immintrin.h>

#define TARGET COMPILED_FOR("avx512f,avx512bw,avx512vl,avx512dq,avx512vpopcntdq")
#define LANES 8
typedef __m512i vector;

TARGET INLINE vector load(const void *words) { return _mm512_loadu_si512(words); }
TARGET INLINE void store(void *words, vector v) { _mm512_storeu_si512(words, v); }
TARGET INLINE vector zero(void) { return _mm512_setzero_si512(); }
TARGET INLINE vector both(vector a, vector b) { return _mm512_and_si512(a, b); }
TARGET INLINE vector without(vector a, vector b) { return _mm512_andnot_si512(b, a); }
TARGET INLINE vector either(vector a, vector b) { return _mm512_or_si512(a, b); }
TARGET INLINE vector differ(vector a, vector b) { return _mm512_xor_si512(a, b); }
TARGET INLINE vector splat(uint64_t word) { return _mm512_set1_epi64((long long)word); }
TARGET INLINE vector shift_left(vector v, unsigned bits) { return _mm512_slli_epi64(v, bits); }
TARGET INLINE vector shift_right(vector v, unsigned bits) { return _mm512_srli_epi64(v, bits); }
TARGET INLINE vector lane_counts(vector sum) { return sum; }
TARGET INLINE uint64_t total(vector v) { return (uint64_t)_mm512_reduce_add_epi64(v); }

TARGET INLINE vector add_common(vector sum, vector a, vector b)
{
    return _mm512_add_epi64(sum, _mm512_popcnt_epi64(both(a, b)));
}

TARGET INLINE uint64_t gather_bit(const uint8_t *codes, unsigned bit)
{
    return _mm512_test_epi8_mask(_mm512_loadu_si512(codes), _mm512_set1_epi8((char)(1 << bit)));
}

TARGET INLINE void spread(const planes *column, size_t word, uint8_t *codes)
{
    vector sum = zero(), weight = _mm512_set1_epi8(1);
    for (unsigned bit = 0; bit < column->bits; bit++) {
        sum = _mm512_mask_add_epi8(sum, column->words[bit * column->stride + word], sum, weight);
        weight = _mm512_add_epi8(weight, weight);
    }
    _mm512_storeu_si512(codes, sum);
}

#include "loops.h"

const instruction_set avx512_set = INSTRUCTION_SET("avx512", 0.7F, 2.5F);
#endif
