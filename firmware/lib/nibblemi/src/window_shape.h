/* Skewness and kurtosis, from running sums of powers. */
#ifndef NMI_WINDOW_SHAPE_H
#define NMI_WINDOW_SHAPE_H

#include "window_math.h"

/* A deviation is kept within 255, so that its fourth power fits 32 bits. A larger one doubles the unit. */
typedef struct {
    int64_t sums[4];   /* of the deviations' first to fourth powers */
    int16_t origin;    /* the first sample, from which deviations are measured */
    uint8_t unit_bits; /* a deviation counts in units of 2^unit_bits */
} nmi_window_powers;

static inline void nmi_window_double_unit(nmi_window_powers *powers) {
    powers->unit_bits++;
    powers->sums[0] >>= 1;
    powers->sums[1] >>= 2;
    powers->sums[2] >>= 3;
    powers->sums[3] >>= 4;
}

static inline void nmi_window_add_powers(nmi_window_powers *powers, int16_t sample, uint16_t at) {
    int32_t deviation;
    uint16_t square;
    if (at == 0) powers->origin = sample;
    for (;;) {
        int32_t halves = ((int32_t)sample - powers->origin) * 2 >> powers->unit_bits;
        deviation = (halves + 1) >> 1;
        if (deviation >= -255 && deviation <= 255) break;
        nmi_window_double_unit(powers);
    }
    square = (uint16_t)(deviation * deviation);
    powers->sums[0] += deviation;
    powers->sums[1] += square;
    powers->sums[2] += deviation * square;
    powers->sums[3] += (uint32_t)square * square;
}

/* Fills moments[0] to [4] with the sums of powers about the mean, all multiplied by one power of two. */
static inline void nmi_window_central_moments(const nmi_window_powers *powers, uint16_t length, int64_t *moments) {
    int32_t mean = nmi_window_average((int32_t)powers->sums[0], length, 12);
    moments[0] = length;
    for (uint8_t k = 1; k <= 4; k++) moments[k] = powers->sums[k - 1];
    /* A short window has room for fraction bits. */
    while (moments[0] < 4096)
        for (uint8_t k = 0; k <= 4; k++) moments[k] += moments[k];
    /* Each pass turns one more factor d of every power into d - mean. */
    for (uint8_t pass = 1; pass <= 4; pass++)
        for (uint8_t k = 4; k >= pass; k--) moments[k] -= nmi_window_multiply(moments[k - 1], mean) >> 12;
}

/* m3 / m2^1.5, or 0 for a constant channel. */
static inline int32_t nmi_window_skew(const nmi_window_powers *powers, uint16_t length) {
    int64_t moments[5];
    nmi_window_central_moments(powers, length, moments);
    return nmi_window_ratio(moments[3], (3 * nmi_window_log2(moments[2]) - nmi_window_log2(moments[0])) / 2);
}

/* log2(m4 / m2^2): 1.58 for Gaussian noise, and 0 for a square wave or a constant channel. */
static inline int32_t nmi_window_kurtosis(const nmi_window_powers *powers, uint16_t length) {
    int64_t moments[5];
    nmi_window_central_moments(powers, length, moments);
    if (moments[2] < 1) return 0;
    return nmi_window_level(nmi_window_log2(moments[4]) + nmi_window_log2(moments[0]) -
                            2 * nmi_window_log2(moments[2]));
}

#endif
