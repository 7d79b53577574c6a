/* Bytes and integers, with no help from a C library. */
#ifndef NMI_BITS_H
#define NMI_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nmi_platform.h"

#define NMI_GOLDEN ((uint32_t)0x9E3779B9UL) /* 2^32 over the golden ratio */

/* Four bytes, the first of them lowest. Compilers make one load of this. */
#define NMI_FOUR_BYTES(at) ((at)[0] | (uint32_t)(at)[1] << 8 | (uint32_t)(at)[2] << 16 | (uint32_t)(at)[3] << 24)
#define NMI_EACH_BYTE(byte) ((uint32_t)0x01010101UL * (byte))

void nmi_clear(void *start, size_t size);
void nmi_copy(void *to, const void *from, size_t size);
uint32_t nmi_read_le(const uint8_t *bytes, unsigned size);
uint8_t *nmi_write_le(uint8_t *bytes, uint32_t value, unsigned size);

/* zlib's CRC-32: start from 0, and pass each result on with the next bytes. */
uint32_t nmi_crc32(uint32_t crc, const uint8_t *bytes, size_t size);
uint32_t nmi_hash(uint32_t value);
uint64_t nmi_divide(uint64_t dividend, uint32_t divisor);

/* One of 0 to `row`. */
uint32_t nmi_random_slot(uint32_t row, uint32_t seed);

/* Where row number `row` goes in an even sample, by Vitter's Algorithm R. It is not kept if that is `size` or more. */
static inline uint32_t nmi_sample_slot(uint32_t row, uint32_t size, uint32_t seed)
{
    return row < size ? row : nmi_random_slot(row, seed);
}

/* The position of the highest set bit of a value above 0. */
static inline unsigned nmi_top_bit(uint32_t value)
{
#ifdef __GNUC__
    return (unsigned)(8 * sizeof(long) - 1) - (unsigned)__builtin_clzl(value);
#else
    unsigned bit = 0;
    for (unsigned step = 16; step; step /= 2)
        if (value >> (bit + step)) bit += step;
    return bit;
#endif
}

/* The bits that hold a code below `levels`. */
unsigned nmi_code_bits(unsigned levels);

/* The shift to the right after which `value` fits in `bits` bits. */
uint8_t nmi_shift_to_fit(uint32_t value, unsigned bits);

static inline uint32_t nmi_high_product(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

/* Where the byte at `offset` of a little-endian array of `size`-byte numbers lies in this CPU's own array. */
static inline size_t nmi_native_offset(size_t offset, unsigned size)
{
    const uint16_t one = 1;
    const bool little_endian = *(const uint8_t *)&one;
    return little_endian ? offset : offset ^ (size - 1);
}

#endif
