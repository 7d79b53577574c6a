/* Fixed-point arithmetic for window features. */
#ifndef NMI_WINDOW_MATH_H
#define NMI_WINDOW_MATH_H

#include <stddef.h>
#include <stdint.h>

#define NMI_WINDOW_MAX_LENGTH 65535U
#define NMI_WINDOW_FRACTION_BITS 8
/* Logarithms have 12 fraction bits until they become features. */
#define NMI_WINDOW_LOG_ONE ((int32_t)4096)

/* Empties accumulators. */
static inline void nmi_window_clear(void *accumulators, size_t size) {
    unsigned char *byte = (unsigned char *)accumulators;
    while (size--) *byte++ = 0;
}

/* Goes between two features. Otherwise the compiler saves parts of one for the next, which can double the stack. */
static inline void nmi_window_barrier(void) {
#ifdef __GNUC__
    __asm__("" ::: "memory");
#endif
}

/* The product must fit 63 bits. */
static inline int64_t nmi_window_multiply(int64_t wide, int32_t narrow) {
    uint64_t product = 0;
    uint64_t term = narrow < 0 ? 0 - (uint64_t)wide : (uint64_t)wide;
    uint32_t rest = narrow < 0 ? 0 - (uint32_t)narrow : (uint32_t)narrow;
    for (; rest; rest >>= 1) {
        if (rest & 1) product += term;
        term += term;
    }
    return (int64_t)product;
}

/* sum / count, with up to 15 fraction bits. */
static inline int32_t nmi_window_average(int32_t sum, uint16_t count, uint8_t fraction_bits) {
    int32_t one = (int32_t)1 << fraction_bits;
    return sum / (int32_t)count * one + sum % (int32_t)count * one / (int32_t)count;
}

/* log2 with 12 fraction bits, and 0 for a value below 1. Each squaring of the mantissa gives one bit. */
static inline int32_t nmi_window_log2(int64_t value) {
    int32_t logarithm = 15;
    uint32_t mantissa;
    if (value < 1) return 0;
    for (; value >> 32; value >>= 8) logarithm += 8;
    for (mantissa = (uint32_t)value; mantissa > 0xFFFFU; mantissa >>= 1) logarithm++;
    for (; mantissa < 0x8000U; mantissa <<= 1) logarithm--;
    for (uint8_t bit = 0; bit < 12; bit++) {
        uint32_t square = (uint32_t)(uint16_t)mantissa * (uint16_t)mantissa;
        logarithm *= 2;
        if (square >> 31) {
            logarithm++;
            mantissa = square >> 16;
        } else {
            mantissa = (square << 1) >> 16;
        }
    }
    return logarithm;
}

/* A logarithm as a feature. */
static inline int32_t nmi_window_level(int32_t logarithm) { return (logarithm + 8) >> 4; }

/* numerator / 2^log_denominator as a feature, to 0.3%. The ratio must be under 512. */
static inline int32_t nmi_window_ratio(int64_t numerator, int32_t log_denominator) {
    int32_t logarithm = nmi_window_log2(numerator < 0 ? -numerator : numerator) - log_denominator;
    int32_t whole = logarithm >> 12;
    int32_t fraction = logarithm - whole * NMI_WINDOW_LOG_ONE;
    int32_t power;
    if (numerator == 0 || whole < -10) return 0;
    /* 2^f is close to 1 + f (0.6565 + 0.3435 f). This has 24 fraction bits. */
    power = ((int32_t)1 << 24) + fraction * (2689 + (1407 * fraction >> 12));
    power = ((power >> (15 - whole)) + 1) >> 1;
    return numerator < 0 ? -power : power;
}

#endif
