/* 256-bit vectors, which count bits by looking up each nibble. */
#include "vectors.h"

#ifdef X86_64
#include <immintrin.h>

#define TARGET COMPILED_FOR("avx2")
#define LANES 4
typedef __m256i vector;

TARGET INLINE vector load(const void *words) { return _mm256_loadu_si256((const vector *)words); }
TARGET INLINE void store(void *words, vector v) { _mm256_storeu_si256((vector *)words, v); }
TARGET INLINE vector zero(void) { return _mm256_setzero_si256(); }
TARGET INLINE vector both(vector a, vector b) { return _mm256_and_si256(a, b); }
TARGET INLINE vector without(vector a, vector b) { return _mm256_andnot_si256(b, a); }
TARGET INLINE vector either(vector a, vector b) { return _mm256_or_si256(a, b); }
TARGET INLINE vector differ(vector a, vector b) { return _mm256_xor_si256(a, b); }
TARGET INLINE vector splat(uint64_t word) { return _mm256_set1_epi64x((long long)word); }
TARGET INLINE vector shift_left(vector v, unsigned bits) { return _mm256_slli_epi64(v, (int)bits); }
TARGET INLINE vector shift_right(vector v, unsigned bits) { return _mm256_srli_epi64(v, (int)bits); }
TARGET INLINE vector lane_counts(vector sum) { return _mm256_sad_epu8(sum, zero()); }

TARGET INLINE uint64_t total(vector v)
{
    const __m128i half = _mm_add_epi64(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
    return (uint64_t)_mm_cvtsi128_si64(_mm_add_epi64(half, _mm_unpackhi_epi64(half, half)));
}

/* The nibbles are split before the AND, so that a tile shares that work between its cells. */
TARGET INLINE vector add_common(vector sum, vector a, vector b)
{
    const vector ones = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const vector nibble = _mm256_set1_epi8(15);
    const vector low = both(both(a, nibble), b);
    const vector high = both(both(_mm256_srli_epi64(a, 4), nibble), _mm256_srli_epi64(b, 4));
    return _mm256_add_epi8(sum, _mm256_add_epi8(_mm256_shuffle_epi8(ones, low), _mm256_shuffle_epi8(ones, high)));
}

TARGET INLINE uint64_t gather_bit(const uint8_t *codes, unsigned bit)
{
    uint64_t word = 0;
    for (unsigned half = 0; half < 64; half += 32) {
        const vector bytes = _mm256_loadu_si256((const vector *)(codes + half));
        word |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_slli_epi64(bytes, (int)(7 - bit))) << half;
    }
    return word;
}

TARGET INLINE void spread(const planes *column, size_t word, uint8_t *codes)
{
    const vector own_byte = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const vector own_bit = _mm256_set1_epi64x((long long)0x8040201008040201U);
    for (unsigned half = 0; half < 64; half += 32) {
        vector sum = zero();
        for (unsigned bit = column->bits; bit--;) {
            const vector rows = _mm256_set1_epi32((int)(uint32_t)(column->words[bit * column->stride + word] >> half));
            const vector minus_one = _mm256_cmpeq_epi8(both(_mm256_shuffle_epi8(rows, own_byte), own_bit), own_bit);
            sum = _mm256_sub_epi8(_mm256_add_epi8(sum, sum), minus_one);
        }
        _mm256_storeu_si256((vector *)(codes + half), sum);
    }
}

#include "loops.h"

const instruction_set avx2_set = INSTRUCTION_SET("avx2", 1.7F, 1.8F);
#endif
