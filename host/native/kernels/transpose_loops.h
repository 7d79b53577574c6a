/* Part of loops.h: each lane of some vectors holds a matrix of bits, a row in each vector. These transpose them. */
#ifndef TRANSPOSE_LOOPS_H
#define TRANSPOSE_LOOPS_H

/* Sees the bits of a lane as fields of `size` bits, and swaps the odd fields of `upper` with the even of `lower`. */
TARGET INLINE void swap_fields(vector *upper, vector *lower, const unsigned size)
{
    const uint64_t even_fields = UINT64_MAX / ((UINT64_C(1) << size) + 1);
    const vector change = both(differ(shift_right(*upper, size), *lower), splat(even_fields));
    *lower = differ(*lower, change);
    *upper = differ(*upper, shift_left(change, size));
}

/* Transposes every square of 8 by 8 fields of `size` bits. Its rows are `step` vectors apart. */
TARGET INLINE void transpose_eight(vector *rows, const size_t step, const unsigned size)
{
    vector v[8];
    for (unsigned row = 0; row < 8; row++) v[row] = rows[row * step];
    for (unsigned row = 0; row < 4; row++) swap_fields(&v[row], &v[row + 4], 4 * size);
    for (unsigned row = 0; row < 2; row++) swap_fields(&v[row], &v[row + 2], 2 * size);
    for (unsigned row = 4; row < 6; row++) swap_fields(&v[row], &v[row + 2], 2 * size);
    for (unsigned row = 0; row < 8; row += 2) swap_fields(&v[row], &v[row + 1], size);
    for (unsigned row = 0; row < 8; row++) rows[row * step] = v[row];
}

/* Transposes every square of 16 by 16 bits. */
TARGET INLINE void transpose_16(vector *rows)
{
    for (unsigned row = 0; row < 8; row++) swap_fields(&rows[row], &rows[row + 8], 8);
    transpose_eight(rows, 1, 1);
    transpose_eight(rows + 8, 1, 1);
}

/* Transposes 64 by 64 bits. Of every eight rows of the result, only the first `wanted` are made. */
TARGET INLINE void transpose_64(vector *rows, unsigned wanted)
{
    for (unsigned first = 0; first < 64; first += 8) transpose_eight(rows + first, 1, 1);
    for (unsigned first = 0; first < wanted; first++) transpose_eight(rows + first, 8, 8);
}

#endif
