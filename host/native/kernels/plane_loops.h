/* Part of loops.h: between a byte for each code and bit planes. */
#include "transpose_loops.h"

TARGET static void pack(const uint8_t *codes, size_t words, unsigned bits, uint64_t *out, size_t stride)
{
    for (unsigned bit = 0; bit < bits; bit++)
        for (size_t word = 0; word < words; word++) out[bit * stride + word] = gather_bit(codes + word * 64, bit);
}

/* A lane of 64 rows is eight columns of eight bits. Its transpose is their planes. */
TARGET static void pack_square(const uint8_t *codes, unsigned bits, uint64_t (*out)[SQUARE])
{
    for (unsigned left = 0; left < SQUARE; left += 8 * LANES) {
        vector square[64];
        for (unsigned row = 0; row < 64; row++) square[row] = load(codes + row * SQUARE + left);
        transpose_64(square, bits);
        for (unsigned bit = 0; bit < bits; bit++)
            for (unsigned nth = 0; nth < 8; nth++) {
                uint64_t words[LANES];
                store(words, square[8 * BYTE_OF_WORD(nth) + bit]);
                for (unsigned lane = 0; lane < LANES; lane++) out[bit][left + 8 * lane + nth] = words[lane];
            }
    }
}
