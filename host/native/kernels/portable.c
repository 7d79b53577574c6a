/* Any CPU. GCC and Clang work on two words at once, which is SSE2 or NEON where those exist. */
#include "vectors.h"

#define TARGET
#define EACH_BYTE UINT64_C(0x0101010101010101)

#ifdef __GNUC__
#define LANES 2
typedef uint64_t vector __attribute__((vector_size(16)));
INLINE uint64_t total(vector v) { return v[0] + v[1]; }
#else
#define LANES 1
typedef uint64_t vector;
INLINE uint64_t total(vector v) { return v; }
#endif

INLINE vector load(const void *words)
{
    vector v;
    memcpy(&v, words, sizeof v);
    return v;
}

INLINE vector zero(void)
{
    const vector v = {0};
    return v;
}

INLINE void store(void *words, vector v) { memcpy(words, &v, sizeof v); }
INLINE vector both(vector a, vector b) { return a & b; }
INLINE vector without(vector a, vector b) { return a & ~b; }
INLINE vector either(vector a, vector b) { return a | b; }
INLINE vector differ(vector a, vector b) { return a ^ b; }
INLINE vector splat(uint64_t word) { return zero() + word; }
INLINE vector shift_left(vector v, unsigned bits) { return v << bits; }
INLINE vector shift_right(vector v, unsigned bits) { return v >> bits; }

#if defined(__GNUC__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define CELL_COST 0.7F
INLINE vector byte_counts(vector v) { return (vector)vcntq_u8((uint8x16_t)v); }
#else
#define CELL_COST 2.6F
INLINE vector byte_counts(vector v)
{
    v -= v >> 1 & 0x55 * EACH_BYTE;
    v = (v & 0x33 * EACH_BYTE) + (v >> 2 & 0x33 * EACH_BYTE);
    return (v + (v >> 4)) & 0x0F * EACH_BYTE;
}
#endif

INLINE vector add_common(vector sum, vector a, vector b) { return sum + byte_counts(a & b); }

INLINE vector lane_counts(vector sum)
{
    sum = (sum & UINT64_C(0x00FF00FF00FF00FF)) + (sum >> 8 & UINT64_C(0x00FF00FF00FF00FF));
    sum += sum >> 16;
    return (sum + (sum >> 32)) & 0xFFFF;
}

INLINE uint64_t gather_bit(const uint8_t *codes, unsigned bit)
{
    uint64_t word = 0;
    for (unsigned row = 0; row < 64; row += 8)
        word |= (read_bytes(codes + row) >> bit & EACH_BYTE) * UINT64_C(0x0102040810204080) >> 56 << row;
    return word;
}

/* For each byte, its eight bits as eight bytes. */
#define SPREAD_1(n) (((((n) * EACH_BYTE & UINT64_C(0x8040201008040201)) + 0x7F * EACH_BYTE) >> 7) & EACH_BYTE)
#define SPREAD_4(n) SPREAD_1(n), SPREAD_1(n + 1), SPREAD_1(n + 2), SPREAD_1(n + 3)
#define SPREAD_16(n) SPREAD_4(n), SPREAD_4(n + 4), SPREAD_4(n + 8), SPREAD_4(n + 12)
#define SPREAD_64(n) SPREAD_16(n), SPREAD_16(n + 16), SPREAD_16(n + 32), SPREAD_16(n + 48)
static const uint64_t spread_bits[256] = {SPREAD_64(0), SPREAD_64(64), SPREAD_64(128), SPREAD_64(192)};

INLINE void spread(const planes *column, size_t word, uint8_t *codes)
{
    uint64_t eights[8] = {0};
    for (unsigned bit = column->bits; bit--;) {
        const uint64_t rows = column->words[bit * column->stride + word];
        for (unsigned at = 0; at < 8; at++) eights[at] = 2 * eights[at] + spread_bits[rows >> 8 * at & 0xFF];
    }
    for (unsigned at = 0; at < 8; at++) write_bytes(codes + 8 * at, eights[at]);
}

#include "loops.h"

const instruction_set portable_set = INSTRUCTION_SET("portable", CELL_COST, 1.3F);
