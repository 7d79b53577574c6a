#include "nmi_bits.h"

void nmi_clear(void *start, size_t size)
{
    uint8_t *byte = start, *const end = byte + size;

    if (NMI_SHORT_CUTS && size >= 8) {
        const uint8_t *const end_of_eights = end - size % 8;
        do {
            byte[0] = byte[1] = byte[2] = byte[3] = byte[4] = byte[5] = byte[6] = byte[7] = 0;
            byte += 8;
        } while (byte != end_of_eights);
    }
    while (byte != end) *byte++ = 0;
}

void nmi_copy(void *to, const void *from, size_t size)
{
    for (size_t at = 0; at < size; at++) ((uint8_t *)to)[at] = ((const uint8_t *)from)[at];
}

uint32_t nmi_read_le(const uint8_t *bytes, unsigned size)
{
    uint32_t value = 0;
    while (size--) value = value << 8 | bytes[size];
    return value;
}

uint8_t *nmi_write_le(uint8_t *bytes, uint32_t value, unsigned size)
{
    for (; size--; value >>= 8) *bytes++ = (uint8_t)value;
    return bytes;
}

/* Bit by bit: even an Uno keeps up with the serial connection, and there is no table to store. */
uint32_t nmi_crc32(uint32_t crc, const uint8_t *bytes, size_t size)
{
    crc = ~crc;
    while (size--) {
        crc ^= *bytes++;
        for (uint8_t bit = 8; bit; bit--) crc = crc & 1 ? crc >> 1 ^ (uint32_t)0xEDB88320UL : crc >> 1;
    }
    return ~crc;
}

uint32_t nmi_hash(uint32_t value)
{
    value += NMI_GOLDEN;
    value = (value ^ value >> 16) * (uint32_t)0x85EBCA6BUL;
    value = (value ^ value >> 13) * (uint32_t)0xC2B2AE35UL;
    return value ^ value >> 16;
}

/* On a 32-bit chip, the compiler's 64-bit division would add 700 bytes to the flash, and some toolchains lack it. */
uint64_t nmi_divide(uint64_t dividend, uint32_t divisor)
{
#if SIZE_MAX > UINT32_MAX || defined __AVR__
    return dividend / divisor;
#else
    uint32_t high = (uint32_t)(dividend >> 32), low = (uint32_t)dividend, rest = high % divisor;
    if (!high) return low / divisor;

    /* Long division: in two steps if the remainder leaves room for half a word, else bit by bit. */
    unsigned step = divisor >> 16 ? 1 : 16;
    for (unsigned left = 32; left; left -= step) {
        uint32_t carried_out = rest >> 31;
        rest = rest << step | low >> (32 - step);
        uint32_t digit = rest / divisor | carried_out;
        rest -= digit * divisor;
        low = low << step | digit;
    }
    return (uint64_t)(high / divisor) << 32 | low;
#endif
}

uint32_t nmi_random_slot(uint32_t row, uint32_t seed)
{
    return nmi_high_product(nmi_hash(nmi_hash(row) ^ nmi_hash(seed)), row + 1);
}

unsigned nmi_code_bits(unsigned levels)
{
    return levels > 1 ? nmi_top_bit(levels - 1) + 1 : 0;
}

uint8_t nmi_shift_to_fit(uint32_t value, unsigned bits)
{
    uint8_t shift = 0;
    while (value >> shift >> bits) shift++;
    return shift;
}
